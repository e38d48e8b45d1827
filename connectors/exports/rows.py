"""Formats with one fact to a row."""

import csv
import json
from typing import TextIO

from kgbuild.connectors.exports.labels import unique_labels
from kgbuild.records.graph import Chunk, Fact, Graph

_FACT_COLUMNS = ("subject", "subject_type", "relation", "wikidata", "object", "object_type", "confidence")
_SOURCE_COLUMNS = ("support", "document", "page", "sentence")
# JSON allows these inside strings, but many readers of lines split at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_jsonl(graph: Graph, stream: TextIO) -> None:
    for fact in graph.facts:
        record = {**_fields(fact), "evidence": [_citation(item.chunk) for item in fact.evidence]}
        stream.write(json.dumps(record, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n")


def write_csv(graph: Graph, stream: TextIO) -> None:
    """Each fact with its best sentence. All text is quoted, for spreadsheets that split at semicolons."""
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow((*_FACT_COLUMNS, *_SOURCE_COLUMNS))
    for fact in graph.facts:
        fields = _fields(fact)
        chunk = fact.evidence[0].chunk if fact.evidence else None
        source = (chunk.document, chunk.page, chunk.text) if chunk else (None, None, None)
        writer.writerow(map(_inert, (*(fields[name] for name in _FACT_COLUMNS), fact.support, *source)))


def write_tsv(graph: Graph, stream: TextIO) -> None:
    """Subject, relation and object, with no header, as PyKEEN reads them."""
    labels = unique_labels(graph.entities)
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerows((labels[fact.subject.id], fact.relation.name, labels[fact.object.id]) for fact in graph.facts)


def _fields(fact: Fact) -> dict[str, object]:
    return {
        "subject": fact.subject.name,
        "subject_type": fact.subject.type,
        "subject_aliases": fact.subject.aliases,
        "relation": fact.relation.name,
        "relation_id": fact.relation.id,
        "wikidata": fact.relation.wikidata,
        "object": fact.object.name,
        "object_type": fact.object.type,
        "object_aliases": fact.object.aliases,
        "confidence": round(float(fact.confidence), 4),
    }


def _citation(chunk: Chunk) -> dict[str, object]:
    page = {} if chunk.page is None else {"page": chunk.page}
    return {"document": chunk.document, **page, "start": chunk.start, "end": chunk.end, "text": chunk.text}


def _inert(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠"))
    return f"'{cell}" if is_formula else cell
