"""The graph as RDF, with Wikidata's own properties for the relations that have one."""

from collections.abc import Iterator
from typing import TextIO
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from kgbuild.records.graph import Graph

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "entity": "urn:kgbuild:entity:",
    "relation": "urn:kgbuild:relation:",
    "type": "urn:kgbuild:type:",
}


def write_turtle(graph: Graph, stream: TextIO) -> None:
    stream.write((serialize(_triples(graph), format=RdfFormat.TURTLE, prefixes=PREFIXES) or b"").decode())


def _triples(graph: Graph) -> Iterator[Triple]:
    for entity in graph.entities:
        subject = _iri("entity", entity.id)
        yield Triple(subject, _iri("rdf", "type"), _iri("type", entity.type))
        yield Triple(subject, _iri("rdfs", "label"), Literal(entity.name))
        for alias in entity.aliases:
            yield Triple(subject, _iri("skos", "altLabel"), Literal(alias))
    for fact in graph.facts:
        relation = fact.relation
        predicate = _iri("wdt", relation.wikidata) if relation.wikidata else _iri("relation", relation.name)
        yield Triple(_iri("entity", fact.subject.id), predicate, _iri("entity", fact.object.id))


def _iri(prefix: str, name: str) -> NamedNode:
    return NamedNode(PREFIXES[prefix] + quote(name, safe=""))
