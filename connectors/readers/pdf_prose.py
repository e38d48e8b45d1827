"""Joins a PDF's lines into paragraphs, across columns and pages, and leaves out what is not prose."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kgbuild.connectors.readers.pdf_layout import Page, Span
from kgbuild.connectors.readers.wrapping import LIST_MARKER, Mender, ends_sentence, runs_on
from kgbuild.records.text import Document

MARGIN_SHARE = 0.2
MARGIN_ROWS = 2
SHORTEST_FULL_LINE = 25
_NUMBER = re.compile(r"\d+|^[ivxlc]+\b|\b[ivxlc]+$")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?:\s?(?:of|/)\s?#)?\W*", re.IGNORECASE)
_LEADER = re.compile(r"(?:\. ?){6,}")
_CAPTION = re.compile(r"(?:figure|fig\.|table) [\dIVX][\d.IVX]*(?:[:.]|$)", re.IGNORECASE)


class _Line(NamedTuple):
    span: Span
    page: int
    margin: float
    """How far to the right the lines of its block reach."""
    opens_block: bool


Paragraph = list[_Line]


def prose_of(pages: Sequence[Page]) -> Document:
    bodies = _without_running_lines(pages)
    spans = [span for body in bodies for span in body]
    size = _commonest((round(span.size, 1), len(span.text)) for span in spans)
    steps = ((below.baseline - above.baseline) / above.size for above, below in pairwise(spans))
    leading = _commonest((round(step, 1), 1) for step in steps if 0.8 < step < 2.6) or 1.2
    is_typewritten = sum(len(span.text) * (1 if span.is_code else -0.25) for span in spans) > 0

    def is_prose(span: Span) -> bool:
        return not (span.is_table_row or (span.is_code and not is_typewritten) or _LEADER.search(span.text))

    lines = [line for page, body in enumerate(bodies) for line in _blocks([*filter(is_prose, body)], page, leading)]
    return _document(_paragraphs(lines, size), Mender("\n".join(line.span.text for line in lines)), len(pages))


def _commonest(weighted: Iterable[tuple[float, int]]) -> float:
    totals: Counter[float] = Counter()
    for value, weight in weighted:
        totals[value] += weight
    return max(totals, key=totals.__getitem__, default=0)


def _without_running_lines(pages: Sequence[Page]) -> list[list[Span]]:
    """A running header or footer lies at a height in the margin at which most pages' text recurs, numbers aside."""
    outer = [list(_outer_lines(page)) for page in pages]
    wordings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for spans in outer:
        for span in spans:
            wordings[round(span.baseline)][_NUMBER.sub("#", span.text)] += 1

    def is_running(span: Span) -> bool:
        level = sum((wordings[round(span.baseline) + shift] for shift in (-1, 0, 1)), Counter[str]())
        recurring = sum(count for count in level.values() if count > 1)
        return 2 * recurring >= level.total()

    heights = {round(span.baseline): span for spans in outer for span in spans}
    running = {height for height, span in heights.items() if is_running(span)}
    bodies = []
    for page, spans in zip(pages, outer, strict=True):
        numbers = {span for span in spans if _PAGE_NUMBER.fullmatch(_NUMBER.sub("#", span.text))}
        furniture = numbers | {span for span in spans if round(span.baseline) in running}
        bodies.append([span for span in page.lines if span not in furniture])
    return bodies if any(bodies) else [page.lines for page in pages]


def _outer_lines(page: Page) -> Iterator[Span]:
    rows = sorted({round(span.baseline) for span in page.lines})
    margin = MARGIN_SHARE * (page.bottom - page.top)
    outer = {row for row in rows[:MARGIN_ROWS] if row < page.top + margin}
    outer |= {row for row in rows[-MARGIN_ROWS:] if row > page.bottom - margin}
    return (span for span in page.lines if round(span.baseline) in outer)


def _blocks(spans: Sequence[Span], page: int, leading: float) -> Iterator[_Line]:
    """A block is lines of one size, evenly spaced one below the other."""
    blocks: list[list[Span]] = []
    for span in spans:
        above = blocks[-1][-1] if blocks else None
        is_below = above and 0 < span.baseline - above.baseline < 1.3 * leading * span.size and span.left < above.right
        if not (above and is_below and _are_alike(above.size, span.size)):
            blocks.append([])
        blocks[-1].append(span)
    for block in blocks:
        margin = max(span.right for span in block)
        yield from (_Line(span, page, margin, opens_block=not at) for at, span in enumerate(block))


def _are_alike(size: float, other: float) -> bool:
    return abs(size - other) < 0.06 * size


def _paragraphs(lines: Sequence[_Line], body_size: float) -> list[Paragraph]:
    """A paragraph goes on past the footnotes and captions that interrupt it."""
    paragraphs: list[Paragraph] = []
    latest: Paragraph = []
    unfinished: Paragraph = []
    for line in lines:
        if latest and _continues(latest[-1], line):
            latest.append(line)
        elif unfinished and _continues(unfinished[-1], line):
            unfinished.append(line)
            latest = unfinished
        else:
            latest = [line]
            paragraphs.append(latest)
        first = latest[0].span
        if first.size > 0.94 * body_size and not _CAPTION.match(first.text):
            is_open = _are_alike(body_size, line.span.size) and _is_full(line, "") and not ends_sentence(line.span.text)
            unfinished = latest if is_open else []
    return paragraphs


def _is_full(line: _Line, next_word: str) -> bool:
    span = line.span
    letter = (span.right - span.left) / len(span.text)
    return len(span.text) >= SHORTEST_FULL_LINE and span.right + (len(next_word) + 8) * letter > line.margin


def _continues(last: _Line, line: _Line) -> bool:
    above, below = last.span, line.span
    if not _are_alike(above.size, below.size) or LIST_MARKER.match(below.text) or line.page > last.page + 1:
        return False
    is_full = _is_full(last, below.text.split()[0]) and above.is_bold == below.is_bold
    if not line.opens_block:
        is_indented = below.left > above.left + below.size / 2 and ends_sentence(above.text)
        return runs_on(above.text, below.text) or (is_full and not is_indented)
    is_new_column = line.page > last.page or below.baseline < above.baseline
    if _CAPTION.match(below.text) or not is_full:
        return is_new_column and runs_on(above.text, below.text) and below.text[0].islower()
    # A line that is a block of its own is full by definition, so there only the wording counts.
    return runs_on(above.text, below.text) or (is_new_column and not last.opens_block and not ends_sentence(above.text))


def _document(paragraphs: Sequence[Paragraph], mender: Mender, page_count: int) -> Document:
    texts: list[str] = []
    starts, offset = [0], 0
    # A paragraph that runs on to the next page comes after the footnotes of the page on which it begins.
    for paragraph in sorted(paragraphs, key=lambda paragraph: (paragraph[0].page, paragraph[-1].page)):
        lines = [line.span.text for line in paragraph]
        text = mender.join("\n".join(lines))
        if not any(map(str.isalpha, text)):
            continue
        for at, line in enumerate(paragraph):
            if line.page >= len(starts):
                start = offset + len(text) - len(mender.join("\n".join(lines[at:])))
                starts += [start] * (line.page + 1 - len(starts))
        texts.append(text)
        offset += len(text) + 1
    text = "\n".join(texts)
    return Document(text, page_starts=(*starts, *[len(text)] * (page_count - len(starts))))
