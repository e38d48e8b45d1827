"""The graph model: which nodes and edges, with which properties, stand for a graph in any database."""

import hashlib
from typing import Any, NamedTuple

from kgbuild.records.graph import Graph

NODE_PROPERTIES = {
    "Entity": ("id", "name", "type", "aliases"),
    "Chunk": ("id", "text", "start_char", "end_char"),
    "Document": ("id", "path"),
}
FACT_PROPERTIES = ("relation_id", "confidence", "support", "phrase", "chunk_ids")
PREDICTION_PROPERTIES = ("relation", "probability", "reasons")
TEXT_PROPERTIES = frozenset({"text", "path", "phrase", "reasons"})
"""Those that may quote a document or name its file."""


class Table(NamedTuple):
    """The nodes of one label, or the edges of one type."""

    name: str
    properties: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    """An edge's row has the ids of its two ends before its properties."""
    ends: tuple[str, ...] = ()
    """The labels at the start and the end of an edge."""


def document_id(path: str) -> str:
    return hashlib.blake2b(path.encode(), digest_size=8).hexdigest()


def node_tables(graph: Graph) -> list[Table]:
    rows: dict[str, list[tuple[Any, ...]]] = {
        "Entity": [(entity.id, entity.name, entity.type, entity.aliases) for entity in graph.entities],
        "Chunk": [(chunk.id, chunk.text, chunk.start, chunk.end) for chunk in graph.chunks],
        "Document": [(document_id(path), path) for path in graph.documents],
    }
    return [Table(label, properties, rows[label]) for label, properties in NODE_PROPERTIES.items()]


def edge_tables(graph: Graph) -> list[Table]:
    facts: dict[str, list[tuple[Any, ...]]] = {relation.name: [] for relation in graph.relations}
    for fact in graph.facts:
        chunk_ids = tuple(dict.fromkeys(item.chunk.id for item in fact.evidence))
        properties = (fact.relation.id, float(fact.confidence), fact.support, fact.phrase, chunk_ids)
        facts[fact.relation.name].append((fact.subject.id, fact.object.id, *properties))
    predictions = [
        (link.subject_id, link.object_id, link.relation, float(link.probability), link.reasons)
        for link in graph.predictions
    ]
    document_ids = {path: document_id(path) for path in graph.documents}
    sources = [(chunk.id, document_ids[chunk.document]) for chunk in graph.chunks]
    return [
        *(Table(name, FACT_PROPERTIES, rows, ("Entity", "Entity")) for name, rows in facts.items()),
        Table("PREDICTED", PREDICTION_PROPERTIES, predictions, ("Entity", "Entity")),
        Table("FROM_CHUNK", (), graph.mentions, ("Entity", "Chunk")),
        Table("FROM_DOCUMENT", (), sources, ("Chunk", "Document")),
    ]
