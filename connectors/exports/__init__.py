"""The graph in other tools' formats. Only facts are exported: a prediction is never passed off as one."""

from collections.abc import Callable
from dataclasses import replace
from typing import TextIO

from kgbuild.connectors.exports.network import to_networkx, write_graphml
from kgbuild.connectors.exports.rdf import write_turtle
from kgbuild.connectors.exports.rows import write_csv, write_jsonl, write_tsv
from kgbuild.errors import UsageError
from kgbuild.records.graph import Graph

__all__ = ["FORMATS", "export", "to_networkx"]

_WRITERS: dict[str, Callable[[Graph, TextIO], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "graphml": write_graphml,
    "turtle": write_turtle,
    "tsv": write_tsv,
}
FORMATS = tuple(_WRITERS)


def export(graph: Graph, format: str, stream: TextIO) -> None:
    """Write in order of name, so that equal graphs give equal files. The stream should encode UTF-8."""
    if format not in _WRITERS:
        raise UsageError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
    entities = sorted(graph.entities, key=lambda entity: (entity.name, entity.id))
    place = {entity.id: index for index, entity in enumerate(entities)}
    facts = sorted(graph.facts, key=lambda fact: (place[fact.subject.id], fact.relation.name, place[fact.object.id]))
    _WRITERS[format](replace(graph, entities=entities, facts=facts), stream)
