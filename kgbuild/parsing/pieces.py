"""Cuts text into the pieces that a parser reads, without the marks that would mislead it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

MAX_PIECE_CHARACTERS = 5_000
MAX_WORD_CHARACTERS = 100

_PHONETIC = "ɐ-˿æðθŋ"
_CITATION = (
    r"\[(?:\d{1,4}(?:[,–-] ?\d{1,4})*|[a-z]{1,2}|(?:note|nb|fn|n|lower-alpha) \d+|[a-z ]{1,30}(?:needed|\?)"
    r"|update|edit|sic)\](?::\s?\d+(?:[–-]\d+)?)?"
)
_PRONUNCIATION = (
    rf"(?<![\w/])/(?=[^/]{{0,60}}[{_PHONETIC}])[^/]{{1,80}}/|\[(?=[^\[\]]{{0,60}}[{_PHONETIC}])[^\[\]]{{1,80}}\]"
    r"|\(\s?listen\s?\)"
)
_NOISE = re.compile(
    rf"\s?\((?:\s|[;,]|{_PRONUNCIATION}){{0,12}}\)|(?<=\()(?:\s|[;,]|{_PRONUNCIATION})+"
    rf"|\s?(?:{_CITATION}|{_PRONUNCIATION})|[\u00ad\u200b\ufeff]|(?<!\S)\S{{{MAX_WORD_CHARACTERS},}}"
)
_SPARE_SPACE = re.compile(r"^ +|(?<= ) +")
_SPACE = re.compile(r"\s")
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")
_LINE = re.compile(r"[^\n]+")
_LAST_SENTENCE_END = re.compile(r".*[a-z]{3}[.!?][\"”’)]?(?:\[\d+\])*\s")
_LAST_SPACE = re.compile(r".*\s")


class Piece(NamedTuple):
    text: str
    positions: list[int]
    """Where each unbroken run of the source begins in `text`."""
    origins: list[int]
    """Where it begins in the source."""

    def origin(self, position: int) -> int:
        run = bisect_right(self.positions, position) - 1
        return self.origins[run] + position - self.positions[run]


def split_into_pieces(text: str) -> list[Piece]:
    pieces = (_clean(text[start:end], start) for start, end in _bounded_lines(text))
    return [piece for piece in pieces if any(map(str.isalpha, piece.text))]


def _bounded_lines(text: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(text):
        start, end = line.span()
        while end - start > MAX_PIECE_CHARACTERS:
            limit = start + MAX_PIECE_CHARACTERS
            found = _LAST_SENTENCE_END.match(text, start, limit) or _LAST_SPACE.match(text, start, limit)
            cut = found.end() if found else limit
            yield start, cut
            start = cut
        yield start, end


def _clean(line: str, offset: int) -> Piece:
    piece = Piece(_SPACE.sub(" ", line).translate(_PLAIN_QUOTES), [0], [offset])
    return _without(_SPARE_SPACE, _without(_NOISE, piece))


def _without(unwanted: re.Pattern[str], piece: Piece) -> Piece:
    edges = [0, *(edge for match in unwanted.finditer(piece.text) for edge in match.span()), len(piece.text)]
    text, positions, origins = "", [], []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        inner = piece.positions[bisect_right(piece.positions, start) : bisect_right(piece.positions, end - 1)]
        for position in (start, *inner):
            positions.append(len(text) + position - start)
            origins.append(piece.origin(position))
        text += piece.text[start:end]
    return Piece(text.rstrip(), positions, origins)
