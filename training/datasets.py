"""The public data and the project's own labels, with the parts that are kept back from training."""

import json
import lzma
import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from zlib import crc32

from kgbuild.pretraining.examples import as_labelled
from kgbuild.records.mentions import LabelledEntity, LabelledText
from kgbuild.records.text import MarkedPair

HERE = Path(__file__).parent
PAIRS_PER_RELATION = {"fewrel-64": 450, "knowledgenet": 450, "zsre": 110, "tekgen": 60, "trex": 120, "wiki-zsl": 120}
DOCUMENT_TYPES = {"PER": "Person", "ORG": "Organization", "TIME": "Date"}


@cache
def rows(path: Path) -> list[dict]:
    with lzma.open(f"{path}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def tab_rows(path: Path) -> list[list[str]]:
    with lzma.open(f"{path}.tsv.xz", "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


def marked_pairs(data: Path, name: str) -> list[MarkedPair]:
    return [
        MarkedPair(row["text"], tuple(row["subject"]), tuple(row["object"]), row["relation"])
        for row in rows(data / "pairs" / name)
    ]


def is_kept_back(knowledgenet_text: str) -> bool:
    return crc32(knowledgenet_text.encode()) % 4 == 0


def training_pairs(data: Path) -> list[LabelledText]:
    """A capped sample of each source, without any sentence of a test set."""
    tested = {_letters(row["text"]) for row in rows(data / "pairs/fewrel-16")}
    documents = _letters(" ".join(row["text"] for row in rows(data / "documents/redocred-dev")))
    tested_runs = {documents[start : start + 60] for start in range(len(documents))}
    chosen = []
    for name, most in PAIRS_PER_RELATION.items():
        by_relation = defaultdict(list)
        for pair in marked_pairs(data, name):
            letters = _letters(pair.text)
            unseen = letters not in tested and letters[:60] not in tested_runs
            if unseen and len(pair.text) < 330 and not (name == "knowledgenet" and is_kept_back(pair.text)):
                by_relation[pair.relation].append(pair)
        for pairs in by_relation.values():
            chosen += random.Random(0).sample(pairs, min(most, len(pairs)))
    return list(map(as_labelled, chosen))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def model_labelled(data: Path) -> tuple[list[LabelledText], list[LabelledText]]:
    """Training and validation sentences. A label points at a sentence of the public data, or holds one of our own."""
    parts: tuple[list[LabelledText], list[LabelledText]] = [], []
    for row in rows(HERE / "labels") + rows(HERE / "written"):
        text = row.get("text") or rows(data / row["source"])[row["row"]]["text"][slice(*row["span"])]
        entities = [LabelledEntity(kind, list(map(tuple, spans))) for kind, spans in row["entities"]]
        labelled = LabelledText(text, entities, list(map(tuple, row["facts"])), "stated")
        parts[crc32(text.encode()) % 16 == 1].append(labelled)
    return parts


def redocred(data: Path) -> tuple[list[dict], list[dict]]:
    """`redocred-train`, as 280 documents to train on and 120 to calibrate on."""
    documents = rows(data / "documents/redocred-train")
    return documents[120:], documents[:120]


def as_labelled_document(row: dict) -> LabelledText:
    def kept(entity: dict) -> list[tuple[int, int]]:
        spans = [tuple(span) for span in entity["mentions"]]
        if entity["type"] in ("TIME", "NUM"):
            return [span for span in spans if re.search(r"\b\d{4}s?\b", row["text"][slice(*span)])]
        return spans

    entities = [LabelledEntity(DOCUMENT_TYPES.get(entity["type"], "Thing"), kept(entity)) for entity in row["entities"]]
    return LabelledText(row["text"], entities, list(map(tuple, row["facts"])), "document")
