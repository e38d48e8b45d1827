"""Sentences with two marked spans, as JSON Lines."""

from pathlib import Path
from typing import Any

from kgbuild.connectors.readers.characters import storable
from kgbuild.connectors.readers.rows import read_json_lines
from kgbuild.errors import InputError
from kgbuild.records.text import MarkedPair

EXAMPLE = '{"text": "Ada met Bob.", "subject": [0, 3], "object": [8, 11]}'


def read_marked_pairs(path: Path) -> list[MarkedPair]:
    """One pair for each object that `read_json_lines` gives, in the same order."""
    pairs = [_pair(f"{path}, line {line}", record) for line, record in read_json_lines(path)]
    if not pairs:
        raise InputError(f"{path} has no pairs. Give one a line, such as {EXAMPLE}")
    return pairs


def _pair(place: str, record: dict[str, Any]) -> MarkedPair:
    if not isinstance(record.get("text"), str):
        raise InputError(f'{place}, has no "text". A line looks like {EXAMPLE}')
    text, relation = storable(record["text"]), record.get("relation")
    subject, object_ = (_span(place, text, end, record.get(end)) for end in ("subject", "object"))
    return MarkedPair(text, subject, object_, None if relation is None else storable(str(relation)))


def _span(place: str, text: str, name: str, value: object) -> tuple[int, int]:
    match value:
        case [int(start), int(end)] if 0 <= start < end <= len(text) and text[start:end].strip():
            return start, end
    raise InputError(
        f'{place}: "{name}" must be the start and end of some words within the {len(text)} characters of the text. '
        f"A line looks like {EXAMPLE}"
    )
