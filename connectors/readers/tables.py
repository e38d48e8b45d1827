"""Triples, names and terms, as people and spreadsheets write them."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from kgbuild.connectors.readers.characters import clean_line
from kgbuild.connectors.readers.files import read_text, suffix_of
from kgbuild.connectors.readers.rows import Row, Table, column_key, column_of, read_table
from kgbuild.errors import InputError
from kgbuild.records.text import Term, Triple

Columns = Sequence[Sequence[str]]
"""The names that each column may have in a header."""
TRIPLE_COLUMNS: Columns = (
    ("subject", "head", "source", "from", "subj", "src", "entity1", "subjectid", "headid", "sourceid", "s", "h"),
    ("relation", "predicate", "relationship", "property", "rel", "edge", "relationid", "type", "label", "p", "r"),
    ("object", "tail", "target", "to", "obj", "dst", "entity2", "objectid", "tailid", "targetid", "value", "o", "t"),
)
NAME_COLUMNS: Columns = (
    ("id", "identifier", "entityid", "entity", "qid", "key", "iri", "uri"),
    ("name", "label", "entityname", "title"),
)
TERM_COLUMNS: Columns = (
    ("term", "name", "terms", "entity", "phrase", "concept"),
    ("type", "category", "kind", "class", "entitytype", "label"),
    ("aliases", "alias", "synonyms", "synonym"),
)
RDF_SUFFIXES = (".nt", ".ttl")
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def read_triples(path: Path) -> list[Triple]:
    """The file's triples, in its order. RDF labels are names, not facts: `read_names` gives them."""
    if suffix_of(path) in RDF_SUFFIXES:
        triples = [triple for triple, _ in _statements(path) if triple.relation != LABEL]
    else:
        triples = [Triple(*cells) for cells in _records(path, TRIPLE_COLUMNS, "a subject, a relation and an object")]
    if not triples:
        raise InputError(f"{path} has no triples. Give one a line: a subject, a relation and an object.")
    return triples


def read_names(path: Path) -> dict[str, str]:
    """Names by identifier. Of several, the first counts."""
    if suffix_of(path) in RDF_SUFFIXES:
        labels = (triple for triple, is_english in _statements(path) if triple.relation == LABEL and is_english)
        pairs = [[label.subject, label.object] for label in labels]
    else:
        pairs = list(_records(path, NAME_COLUMNS, "an identifier and a name"))
    if not pairs:
        raise InputError(f"{path} has no names. Give one a line: an identifier and a name.")
    names: dict[str, str] = {}
    for identifier, name in pairs:
        names.setdefault(identifier, name)
    return names


def read_terms(path: Path) -> list[Term]:
    """A term that is listed twice has its first type and all its aliases. "drug" and "Drug" are one type."""
    header, rows = _clean_table(path, _is_term_header, width=2)
    name_column, type_column, alias_column = (
        [column_of(header, names) for names in TERM_COLUMNS] if header else range(3)
    )
    types: dict[str, str] = {}
    aliases: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for row in rows:
        name = row.cell(name_column)
        if not name:
            raise InputError(f"{path}, line {row.line}, has no term. Give a term, then its type and aliases if any.")
        listed = [] if alias_column is None else [row.cell(alias_column), *row.cells[len(header) or 3 :]]
        types[name] = types.get(name) or spellings.setdefault(row.cell(type_column).casefold(), row.cell(type_column))
        aliases.setdefault(name, []).extend(filter(None, map(str.strip, re.split(r"[|;]|, ", "|".join(listed)))))
    if not types:
        raise InputError(f"{path} has no terms. Give one a line, then its type and aliases if any.")
    return [Term(name, kind or Term(name).type, tuple(dict.fromkeys(aliases[name]))) for name, kind in types.items()]


def _is_term_header(cells: list[str]) -> bool:
    name, *others = (column_of(cells, names) for names in TERM_COLUMNS)
    if len([cell for cell in cells if cell.strip()]) == 1:
        return column_of(cells, ("term", "terms", "name")) is not None
    return name is not None and (others != [None, None] or column_key(cells[name]) in ("term", "name"))


def _clean_table(path: Path, is_header: Callable[[list[str]], bool], width: int) -> Table:
    """Clean cells, without comments. Without a header, columns are counted from the first that has a value."""
    header, rows = read_table(path, is_header, width)
    rows = [Row(row.line, [*map(clean_line, row.cells)]) for row in rows if not row.cells[0].startswith(("# ", "```"))]
    rows = [row for row in rows if any(row.cells)]
    if header or not rows or any(row.cells[0] for row in rows):
        return Table(header, rows)
    margin = min(next(at for at, cell in enumerate(row.cells) if cell) for row in rows)
    return Table([], [Row(row.line, row.cells[margin:]) for row in rows])


def _records(path: Path, wanted: Columns, description: str) -> Iterator[list[str]]:
    def columns_of(cells: list[str]) -> list[int]:
        found = [column for names in wanted if (column := column_of(cells, names)) is not None]
        # No relation is called "relation", so this is a header whatever the other two columns are called.
        is_triple_header = len(cells) == len(wanted) == 3 and column_key(cells[1]) in wanted[1][:3]
        return found if len(found) == len(wanted) else [0, 1, 2] if is_triple_header else []

    header, rows = _clean_table(path, lambda cells: bool(columns_of(cells)), len(wanted))
    columns = columns_of(header) or range(len(wanted))
    if not header:
        rows = list(dropwhile(lambda row: sum(map(bool, row.cells)) == 1, rows)) or rows  # a title
    for row in rows:
        cells = [row.cell(column) for column in columns]
        if not all(cells) or any(row.cells[len(header) or len(wanted) :]):
            raise InputError(
                f"{path}, line {row.line}, should have {description}, but has {str(row.cells)[:200]}. "
                f"Mend the line, or name the columns in a header: {', '.join(names[0] for names in wanted)}."
            )
        yield cells


def _statements(path: Path) -> Iterator[tuple[Triple, bool]]:
    """Each statement, and whether its object is in English or in no language."""
    from pyoxigraph import RdfFormat, parse

    try:
        for quad in parse(read_text(path), RdfFormat.N_TRIPLES if suffix_of(path) == ".nt" else RdfFormat.TURTLE):
            parts = [
                clean_line(getattr(part, "value", str(part))) for part in (quad.subject, quad.predicate, quad.object)
            ]
            if all(parts):
                yield Triple(*parts), (getattr(quad.object, "language", None) or "en").split("-")[0] == "en"
    except SyntaxError as error:
        raise InputError(f"{path} is not valid RDF: {clean_line(error.msg)[:200]}. Mend that line.") from error
