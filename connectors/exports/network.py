"""The graph for network analysis. networkx is imported only when it is used, because it is slow to load."""

import io
import json
import re
from typing import TYPE_CHECKING, Any, TextIO

from kgbuild.connectors.exports.labels import unique_labels
from kgbuild.records.graph import Entity, Fact, Graph

if TYPE_CHECKING:
    import networkx

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_networkx(graph: Graph) -> "networkx.MultiDiGraph":
    """Nodes are keyed by name, and the edges between two nodes by relation."""
    import networkx

    labels = unique_labels(graph.entities)
    network = networkx.MultiDiGraph()
    network.add_nodes_from((labels[entity.id], {"id": entity.id, **_node_data(entity)}) for entity in graph.entities)
    network.add_edges_from(
        (labels[fact.subject.id], labels[fact.object.id], fact.relation.name, _edge_data(fact)) for fact in graph.facts
    )
    return network


def write_graphml(graph: Graph, stream: TextIO) -> None:
    """`label` is what Gephi and yEd show. Edges are numbered, because GraphML's ids are unique in the whole file."""
    import networkx

    network = networkx.MultiDiGraph()
    for entity in graph.entities:
        network.add_node(entity.id, **_for_xml({"label": entity.name, **_node_data(entity)}))
    for number, fact in enumerate(graph.facts):
        data = _for_xml({"label": fact.relation.name, **_edge_data(fact)})
        network.add_edge(fact.subject.id, fact.object.id, f"fact{number}", **data)
    encoded = io.BytesIO()
    networkx.write_graphml(network, encoded)
    stream.write(encoded.getvalue().decode())


def _node_data(entity: Entity) -> dict[str, Any]:
    return {"name": entity.name, "type": entity.type, "aliases": list(entity.aliases)}


def _edge_data(fact: Fact) -> dict[str, Any]:
    return {
        "relation": fact.relation.name,
        "relation_id": fact.relation.id,
        "wikidata": fact.relation.wikidata,
        "confidence": float(fact.confidence),
        "support": fact.support,
        "phrase": fact.phrase,
        "sentences": [item.chunk.text for item in fact.evidence],
    }


def _for_xml(data: dict[str, Any]) -> dict[str, Any]:
    """GraphML has no lists or nulls, and XML no control characters."""
    flat = {key: json.dumps(item, ensure_ascii=False) if isinstance(item, list) else item for key, item in data.items()}
    return {
        key: _NOT_XML.sub("\ufffd", item) if isinstance(item, str) else item
        for key, item in flat.items()
        if item is not None
    }
