"""Sets a page's words into lines, in reading order. Distances are in points, and grow rightwards and downwards."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median_high
from typing import NamedTuple

from kgbuild.connectors.readers.wrapping import ends_sentence

# In ems, which are multiples of the font's size.
GUTTER, CELL_GAP, INDENT, NARROWEST_COLUMN = 1.2, 1.5, 2.5, 8
PROSE_CHARACTERS = 20
_LABEL = re.compile(r"\W|\(?\w{1,3}[.)]|\[\w+\]|[\dA-Z][\d.]*")


class Span(NamedTuple):
    """A word, or a run of words on one baseline."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_code: bool
    is_bold: bool
    is_table_row: bool = False


class Page(NamedTuple):
    lines: list[Span]
    top: float
    bottom: float


Run = list[Span]


def lines_of(words: Sequence[Span]) -> list[Span]:
    """Keeps the order in which the words were drawn, except on a page with columns, which may be drawn row by row."""
    runs = list(_runs(words))
    spans = [_line(run) for run in runs]
    edges = _column_edges(spans)
    if not edges:
        return [_line(row) for row in _rows(runs)]
    places = [(bisect_right(edges, span.left), bisect_right(edges, span.right - span.size)) for span in spans]
    # A line across the columns, such as a title, ends the columns above it.
    dividers = sorted(span.baseline for span, (first, last) in zip(spans, places, strict=True) if last > first)
    keyed = sorted(
        (_region(span, first, last, dividers), round(span.baseline), span.left, run)
        for span, (first, last), run in zip(spans, places, runs, strict=True)
    )
    regions = groupby(keyed, key=lambda item: item[0])
    return [_line(row) for _, region in regions for row in _rows([item[-1] for item in region])]


def _region(span: Span, first: int, last: int, dividers: Sequence[float]) -> tuple[int, int]:
    above = bisect_left(dividers, span.baseline - span.size / 2)
    is_on_divider = above < len(dividers) and dividers[above] < span.baseline + span.size / 2
    return (2 * above + 1, 0) if last > first or is_on_divider else (2 * above, first)


def _are_level(one: Span, other: Span) -> bool:
    return abs(one.baseline - other.baseline) < 0.6 * max(one.size, other.size)


def _runs(words: Sequence[Span]) -> Iterator[Run]:
    """Words that follow each other closely."""
    run: Run = []
    for word in words:
        if run and not (_are_level(run[-1], word) and -word.size < word.left - run[-1].right < GUTTER * word.size):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _rows(runs: Sequence[Run]) -> Iterator[Run]:
    row: Run = []
    for run in runs:
        if row and not _are_level(row[-1], run[0]):
            yield sorted(row, key=lambda word: word.left)
            row = []
        row.extend(run)
    if row:
        yield sorted(row, key=lambda word: word.left)


def _line(words: Run) -> Span:
    size = median_high(word.size for word in words)
    baseline = median_high(word.baseline for word in words)
    # What is small and raised points to a footnote.
    kept = [word for word in words if word.size > 0.85 * size or word.baseline > baseline - 0.2 * size]
    after_label = words[1:] if _LABEL.fullmatch(words[0].text) and len(words) > 2 else words
    gaps = [following.left - word.right for word, following in pairwise(after_label)]
    # Justification stretches all the gaps of a line; a table has a few that are far wider than the rest.
    is_justified = len(gaps) > 2 and max(gaps) < min(3 * min(gaps), 2 * CELL_GAP * size)
    return Span(
        " ".join(word.text for word in kept),
        words[0].left,
        words[-1].right,
        baseline,
        size,
        all(word.is_code for word in words),
        all(word.is_bold for word in words),
        max(gaps, default=0) > CELL_GAP * size and not is_justified,
    )


def _column_edges(spans: Sequence[Span]) -> list[float]:
    """Where each column but the first begins: at lines of prose that have other prose to their left."""
    long = sorted((span for span in spans if len(span.text) >= PROSE_CHARACTERS), key=lambda span: span.baseline)
    baselines = [span.baseline for span in long]

    def has_left_neighbour(span: Span) -> bool:
        near = slice(*(bisect_left(baselines, span.baseline + shift) for shift in (-span.size, span.size)))
        return any(other.right < span.left for other in long[near])

    beside = sorted(filter(has_left_neighbour, long), key=lambda span: span.left)
    edges: list[float] = []
    for at, span in enumerate(beside):
        if edges and span.left < edges[-1] + NARROWEST_COLUMN * span.size:
            continue
        aligned = beside[at : bisect_right(beside, span.left + INDENT * span.size, key=lambda other: other.left)]
        prose = sum(other.text[0].islower() or ends_sentence(other.text) for other in aligned)
        if len(aligned) >= max(2, len(beside) / 5) and 3 * prose >= len(aligned):
            edges.append(span.left - span.size / 2)
    return edges
