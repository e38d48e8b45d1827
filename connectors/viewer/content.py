"""What the page holds: the whole graph, or a stated part of one that is too large for a browser."""

import heapq
from collections import Counter, defaultdict
from typing import Any

from kgbuild.connectors.viewer.maps import MAX_POINTS, Maps, lay_out
from kgbuild.records.graph import Evidence, Fact, Graph

MAX_FACTS = 20_000
MAX_PREDICTIONS = 5_000
SENTENCES_PER_FACT = 4
PHRASES_PER_RELATION = 6


def page_content(graph: Graph, maps: Maps) -> dict[str, Any]:
    """Entities and sentences are listed once, and named elsewhere by their place in that list."""
    degrees = Counter(end.id for fact in graph.facts for end in (fact.subject, fact.object))
    facts = heapq.nlargest(
        MAX_FACTS,
        graph.facts,
        key=lambda fact: (fact.support, min(degrees[fact.subject.id], degrees[fact.object.id]), fact.confidence),
    )
    facts.sort(key=lambda fact: (fact.support, fact.confidence), reverse=True)
    linked = {end.id for fact in facts for end in (fact.subject, fact.object)}
    entities = sorted(graph.entities, key=lambda entity: (-degrees[entity.id], entity.name))
    if len(entities) > MAX_FACTS:
        entities = [entity for entity in entities if entity.id in linked]
    place = {entity.id: index for index, entity in enumerate(entities)}
    predictions = heapq.nlargest(
        MAX_PREDICTIONS,
        (link for link in graph.predictions if link.subject_id in place and link.object_id in place),
        key=lambda link: link.probability,
    )
    chunks = {item.chunk.id: item.chunk for fact in facts for item in _cited(fact)}
    chunk_place = {chunk_id: index for index, chunk_id in enumerate(chunks)}
    mapped = [entity.id for entity in entities if degrees[entity.id] and entity.id in maps.entities][:MAX_POINTS]
    wordings = maps.textual_relations[:MAX_POINTS]
    return {
        "totals": {"entities": len(graph.entities), "facts": len(graph.facts), "predictions": len(graph.predictions)},
        "entities": [
            {"name": entity.name, "type": entity.type, "aliases": entity.aliases, "degree": degrees[entity.id]}
            for entity in entities
        ],
        "sentences": [{"text": c.text, "document": c.document, "page": c.page} for c in chunks.values()],
        "facts": [
            {
                "from": place[fact.subject.id],
                "relation": fact.relation.name,
                "to": place[fact.object.id],
                "score": round(float(fact.confidence), 3),
                "support": fact.support,
                "imported": fact.imported,
                "evidence": [[chunk_place[e.chunk.id], e.subject_span, e.object_span] for e in _cited(fact)],
            }
            for fact in facts
        ],
        "predictions": [
            {
                "from": place[link.subject_id],
                "relation": link.relation,
                "to": place[link.object_id],
                "score": round(float(link.probability), 3),
                "reasons": link.reasons,
            }
            for link in predictions
        ],
        "relations": _relations(graph),
        "phraseMap": [
            {"label": item.phrase, "group": item.relation, "at": at}
            for item, at in zip(wordings, lay_out([item.vector for item in wordings]), strict=False)
        ],
        "entityMap": [
            {"entity": place[entity_id], "at": at}
            for entity_id, at in zip(mapped, lay_out([maps.entities[key] for key in mapped]), strict=False)
        ],
    }


def _cited(fact: Fact) -> tuple[Evidence, ...]:
    return fact.evidence[:SENTENCES_PER_FACT]


def _relations(graph: Graph) -> list[dict[str, Any]]:
    """Those that have facts, counted over the whole graph, largest first."""
    phrases: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for fact in graph.facts:
        phrases[fact.relation.name][fact.phrase] += 1
    used = [relation for relation in graph.relations if relation.name in phrases]
    return [
        {
            "name": relation.name,
            "kind": relation.kind,
            "wikidata": relation.wikidata,
            "facts": phrases[relation.name].total(),
            "phrases": [item for item in phrases[relation.name].most_common() if item[0]][:PHRASES_PER_RELATION],
        }
        for relation in sorted(used, key=lambda relation: (-phrases[relation.name].total(), relation.name))
    ]
