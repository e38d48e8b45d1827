"""Files with one document a row: CSV and JSON Lines."""

from collections.abc import Sequence
from pathlib import Path

from kgbuild.connectors.readers.characters import clean, clean_line
from kgbuild.connectors.readers.rows import column_of, read_json_lines, read_table
from kgbuild.connectors.readers.wrapping import unwrap
from kgbuild.errors import InputError
from kgbuild.records.text import Document

TEXT_COLUMNS = ("text", "content", "body", "fulltext", "article", "abstract", "sentence", "description", "summary")
ID_COLUMNS = ("id", "docid", "documentid")


def csv_documents(path: Path, text_column: str | None) -> list[Document]:
    names = [text_column] if text_column else TEXT_COLUMNS
    header, rows = read_table(path, lambda cells: column_of(cells, names) is not None, width=2)
    column = column_of(header, names)
    if column is None:
        if not rows:
            return []
        raise _no_text(path, text_column, max((row.cells for row in rows[:10]), key=len))
    for row in rows:
        if any(map(str.strip, row.cells[len(header) :])) and len(header) > 1:
            raise InputError(f"{path}, line {row.line}, has more cells than the header. Put its text in quotes.")
    if len(header) == 1:  # with one column, a comma can only be part of the text
        return _documents([",".join(row.cells) for row in rows], [])
    id_column = column_of(header, ID_COLUMNS)
    ids = [] if id_column is None else [row.cell(id_column) for row in rows]
    return _documents([row.cell(column) for row in rows], ids)


def jsonl_documents(path: Path, text_column: str | None) -> list[Document]:
    records = list(read_json_lines(path))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    column = column_of(keys, [text_column] if text_column else TEXT_COLUMNS)
    if column is None:
        if not records:
            return []
        raise _no_text(path, text_column, keys)
    texts = [record.get(keys[column]) or "" for _, record in records]
    for (line, _), text in zip(records, texts, strict=True):
        if not isinstance(text, str):
            raise InputError(f"{path}, line {line}: {keys[column]!r} is not a string. Name another with --text-column.")
    id_column = column_of(keys, ID_COLUMNS)
    return _documents(texts, [] if id_column is None else [str(own.get(keys[id_column], "")) for _, own in records])


def part_names(ids: Sequence[str], count: int) -> list[str]:
    """The documents' own ids if each has one of its own, or else their numbers."""
    names = [clean_line(name)[:200] for name in ids]
    return names if len(set(names) - {""}) == count else [str(number) for number in range(1, count + 1)]


def _documents(texts: Sequence[str], ids: Sequence[str]) -> list[Document]:
    parts = part_names(ids, len(texts))
    return [Document(unwrap(clean(text)), part) for text, part in zip(texts, parts, strict=True)]


def _no_text(path: Path, text_column: str | None, columns: Sequence[str]) -> InputError:
    listed = ", ".join(repr(clean_line(name)[:40]) for name in columns[:20])
    return InputError(
        f"{path} has no column called {text_column or 'text'!r}; it has {listed}. "
        "Name the one that holds the text with --text-column."
    )
