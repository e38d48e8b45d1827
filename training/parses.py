"""Parses kept on disk, so that an interrupted build does not parse again."""

import json
import sqlite3
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from kgbuild.connectors.parsers import spacy_model
from kgbuild.connectors.parsers.spacy_parser import SpacyParser
from kgbuild.parsing.sentences import parse_documents
from kgbuild.pretraining.examples import Example, examples_of
from kgbuild.records.mentions import LabelledText
from kgbuild.records.text import Document, Sentence, Token


class Parses:
    def __init__(self, work: Path) -> None:
        self._store = sqlite3.connect(work / "parses.sqlite", timeout=600)
        self._store.execute("CREATE TABLE IF NOT EXISTS parses (text TEXT PRIMARY KEY, sentences TEXT)")

    @cached_property
    def _parser(self) -> SpacyParser:
        return SpacyParser(spacy_model.fetch())

    def _stored(self, text: str) -> tuple[str] | None:
        return self._store.execute("SELECT sentences FROM parses WHERE text = ?", [text]).fetchone()

    def sentences(self, texts: Sequence[str]) -> list[list[Sentence]]:
        new = [text for text in dict.fromkeys(texts) if not self._stored(text)]
        for start in range(0, len(new), 500):
            batch = new[start : start + 500]
            parsed = list(map(json.dumps, parse_documents(self._parser, list(map(Document, batch)))))
            with self._store:
                self._store.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", zip(batch, parsed, strict=True))
        return [[tuple(map(Token._make, words)) for words in json.loads(self._stored(text)[0])] for text in texts]

    def examples(self, texts: Sequence[LabelledText]) -> list[Example]:
        parsed = zip(texts, self.sentences([labelled.text for labelled in texts]), strict=True)
        return [example for labelled, sentences in parsed for example in examples_of(labelled, sentences)]
