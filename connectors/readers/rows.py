"""Rows of delimited text and of JSON Lines, each with the line on which it starts."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from kgbuild.connectors.readers.characters import clean_line
from kgbuild.connectors.readers.files import MAX_FILE_MEGABYTES, read_text, suffix_of
from kgbuild.errors import InputError

SAMPLE_ROWS = 50
SAMPLE_CHARACTERS = 200_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    header: list[str]
    """Empty if the file has none."""
    rows: list[Row]


def column_key(name: str) -> str:
    """Folds the ways to write a column's name: `Subject ID`, `subject_id`."""
    return re.sub(r"[\W_]", "", clean_line(name).casefold())


def column_of(header: Sequence[str], names: Sequence[str]) -> int | None:
    """The column with the first of these names that the header has."""
    keys = [column_key(cell[:200]) for cell in header]
    return next((keys.index(key) for key in map(column_key, names) if key in keys), None)


def read_table(path: Path, is_header: Callable[[list[str]], bool], width: int) -> Table:
    """The rows below the header, without empty ones. `width` is how many cells a row without a header should have."""
    text = read_text(path)
    csv.field_size_limit(MAX_FILE_MEGABYTES * 1_000_000)
    delimiter = _delimiter(text[:SAMPLE_CHARACTERS], suffix_of(path), is_header, width)
    try:
        rows = list(_rows(text, delimiter, strict=True))
    except csv.Error as error:
        if delimiter != "\t":
            raise InputError(f"{path}, {error}. Put the cell in quotes, and double each quote inside it.") from error
        rows = []
    if delimiter == "\t" and (not rows or any("\t" in cell and "\n" in cell for row in rows for cell in row.cells)):
        # Most tab-separated files know no quoting, so a quote in them is text.
        rows = list(_rows(text, delimiter, quoting=csv.QUOTE_NONE))
    at = _header_row(rows, is_header)
    if at is None:
        return Table([], rows)
    return Table(rows[at].cells, [row for row in rows[at + 1 :] if row.cells != rows[at].cells])


def _header_row(rows: Sequence[Row], is_header: Callable[[list[str]], bool]) -> int | None:
    """A title or notes may stand above a header, in rows with fewer cells."""
    widest = 0
    for at, row in enumerate(rows[:10]):
        filled = sum(bool(cell.strip()) for cell in row.cells)
        if (filled > widest or (filled == widest == 1 and at < 3)) and is_header(row.cells):
            return at
        if not row.cells[0].startswith("#"):
            widest = max(widest, filled)
    return None


def _delimiter(sample: str, suffix: str, is_header: Callable[[list[str]], bool], width: int) -> str:
    """The one that shows a header of several columns, or else cuts most rows to the expected width."""
    usual = "," if suffix == ".csv" else "\t"

    def fitness(delimiter: str) -> tuple[bool, float, bool]:
        rows = list(islice(_rows(sample, delimiter), SAMPLE_ROWS))
        at = _header_row(rows, is_header)
        if at is not None:
            return True, len(rows[at].cells), delimiter == usual
        share = sum(len(row.cells) >= width for row in rows) / max(len(rows), 1)
        # In a plain list, an odd comma is part of a name.
        is_credible = share > 0.5 or delimiter in (usual, "\t") or suffix == ".csv"
        return False, share if is_credible else -1, delimiter == usual

    return max("\t;,|", key=fitness)


def _rows(text: str, delimiter: str, **dialect: Any) -> Iterator[Row]:
    lines = (line[0] for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}, has a quote that is stray or never closed") from error


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.lstrip("\ufeff"), strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}, is not a JSON object. JSON Lines has one whole object a line.")
        yield number, record
