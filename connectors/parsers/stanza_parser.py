"""Stanza as a parser."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import stanza

from kgbuild.connectors.parsers.stanza_model import PROCESSORS
from kgbuild.connectors.words import bio_tag, word_spans
from kgbuild.errors import ModelError
from kgbuild.records.text import Sentence, Token

BATCH_CHARACTERS = 60_000
MAX_SENTENCE_WORDS = 150
"""The parser's memory grows with the square of a sentence's length: 1,000 words take 3 GB."""
WORDS_AT_ONCE = 1_500
"""The size of the dependency parser's own batches, each of sentences of like length."""
TOKENIZING, TAGGING = PROCESSORS[:2], PROCESSORS[2:]


class _Word(NamedTuple):
    form: str
    start: int
    end: int


class StanzaParser:
    def __init__(self, folder: Path) -> None:
        try:
            self._pipeline = stanza.Pipeline(
                "en",
                dir=str(folder),
                processors=",".join(PROCESSORS),
                download_method=None,
                verbose=False,
                use_gpu=False,
                depparse_batch_size=WORDS_AT_ONCE,
            )
        except Exception as error:  # a damaged file can fail anywhere in torch's loader
            raise ModelError(
                f"Stanza's models in {folder} can't be loaded ({type(error).__name__}). They need torch below 2.16. "
                f"If you have that, delete {folder / 'en'} to download them again, or use --parser spacy."
            ) from error

    def parse(self, pieces: Iterable[str]) -> Iterator[list[Sentence]]:
        batch: list[str] = []
        size = 0
        for piece in pieces:
            batch.append(piece)
            size += len(piece)
            if size >= BATCH_CHARACTERS:
                yield from self._parse_batch(batch)
                batch, size = [], 0
        yield from self._parse_batch(batch)

    def _parse_batch(self, pieces: list[str]) -> list[list[Sentence]]:
        parsed: list[list[Sentence]] = [[] for _ in pieces]
        sentences = sorted(self._tokenize(pieces), key=lambda sentence: len(sentence[1]))
        if not sentences:
            return parsed
        # Each word goes in as a token of its own, so that "Google" is tagged apart from its "'s".
        plain = [[{"id": at, "text": word.form} for at, word in enumerate(words, 1)] for _, words in sentences]
        tagged = self._pipeline(stanza.Document(plain), processors=TAGGING)
        for (number, words), sentence in zip(sentences, tagged.sentences, strict=True):
            parsed[number].append(
                tuple(_token(pieces[number], *both) for both in zip(words, sentence.words, strict=True))
            )
        return [sorted(own, key=lambda sentence: sentence[0].start) for own in parsed]

    def _tokenize(self, pieces: list[str]) -> Iterator[tuple[int, list[_Word]]]:
        """Sentences of bounded length, each with the number of its piece."""
        numbers = [number for number, piece in enumerate(pieces) if piece.strip()]
        documents = self._pipeline.bulk_process([pieces[number] for number in numbers], processors=TOKENIZING)
        for number, document in zip(numbers, documents, strict=True):
            for sentence in document.sentences:
                words = [word for token in sentence.tokens for word in _words(pieces[number], token)]
                for start in range(0, len(words), MAX_SENTENCE_WORDS):
                    yield number, words[start : start + MAX_SENTENCE_WORDS]


def _words(piece: str, token: "stanza.models.common.doc.Token") -> list[_Word]:
    forms = [word.text for word in token.words]
    spans = word_spans(piece[token.start_char : token.end_char], token.start_char, forms)
    return [_Word(form, *span) for form, span in zip(forms, spans, strict=True)]


def _token(piece: str, place: _Word, word: "stanza.models.common.doc.Word") -> Token:
    # Stanza rewrites some forms, such as very long ones, so the text comes from the source.
    text = piece[place.start : place.end]
    tags = word.lemma or text, word.upos or "X", word.xpos or ""
    return Token(text, place.start, place.end, *tags, word.head - 1, word.deprel, bio_tag(word.parent.ner))
