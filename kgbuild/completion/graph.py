"""The graph by number. A *label* is a relation read one way: twice its number, plus one if read backwards."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kgbuild.completion.edges import Edges
from kgbuild.completion.ragged import Floats, Ints, Mask, best_first, distinct
from kgbuild.completion.records import Knowledge, Link
from kgbuild.records.graph import ENTITY_TYPES, USUAL_COUNTS, Relation

MAX_RELATIONS = 1500
"""Only this many relations, the most frequent, are modelled."""
SINGLE_VALUE_EVIDENCE = 100
"""A relation is single-valued once it has this many subjects and none of them has two objects."""
SURPLUS_WEIGHT = 0.25


@dataclass(frozen=True)
class Vocabulary:
    entities: list[str]
    """Sorted ids."""
    relations: list[int]
    inverses: Ints
    """Each label read the other way. A symmetric relation from text has one label, which is its own inverse."""

    def entity(self, entity_id: str) -> int | None:
        place = bisect_left(self.entities, entity_id)
        return place if self.entities[place : place + 1] == [entity_id] else None

    @cached_property
    def entity_numbers(self) -> dict[str, int]:
        return {entity: number for number, entity in enumerate(self.entities)}

    @cached_property
    def forward_labels(self) -> dict[int, int]:
        return {relation: 2 * number for number, relation in enumerate(self.relations)}

    def number(self, links: Iterable[tuple[str, int, str]]) -> Ints:
        """[n, 3], with -1 for whatever is unknown."""
        entities, labels = self.entity_numbers, self.forward_labels
        rows = [(entities.get(first, -1), labels.get(r, -1), entities.get(second, -1)) for first, r, second in links]
        return np.array(rows, np.int64).reshape(-1, 3)

    def link(self, source: int, label: int, target: int) -> Link:
        subject, object_ = (target, source) if label % 2 else (source, target)
        return Link(self.entities[subject], self.relations[label // 2], self.entities[object_])

    def both_ways(self, triples: Ints) -> Ints:
        return np.vstack([triples, np.column_stack([triples[:, 2], self.inverses[triples[:, 1]], triples[:, 0]])])

    def edges(self, triples: Ints, weights: Floats | None = None) -> tuple[Edges, Ints]:
        """Edges both ways for the triples that are wholly known, and the triple behind each edge."""
        known = np.flatnonzero((triples >= 0).all(1))
        doubled = np.tile(np.ones(len(known)) if weights is None else weights[known], 2)
        edges, rows = Edges.of(len(self.entities), len(self.inverses), self.both_ways(triples[known]), doubled)
        return edges, np.tile(known, 2)[rows]


@dataclass(frozen=True)
class Graph:
    vocabulary: Vocabulary
    facts: Edges
    rejected: Edges
    types: Ints
    accepts: Mask
    """[labels, types]: what a label may lead to."""
    single: Mask
    """The labels that lead to one entity at most."""
    usual: Ints
    """The most entities that each label from text usually leads to, or 0."""
    imported: Mask
    """The labels whose facts are mostly imported."""
    one_way: Mask
    """The labels that can't hold both ways between two entities."""

    @property
    def inverses(self) -> Ints:
        return self.vocabulary.inverses

    @cached_property
    def neighbours(self) -> Edges:
        """Whom each entity has any fact with, under the one label 0."""
        codes = distinct(self.facts.sources * self.facts.entity_count + self.facts.targets)
        return Edges(self.facts.entity_count, 1, codes, np.ones(len(codes), np.float32))

    @cached_property
    def reflexive(self) -> Mask:
        """The labels that have joined an entity to itself."""
        loops = self.facts.labels[self.facts.sources == self.facts.targets]
        return np.bincount(loops, minlength=self.facts.label_count) > 0

    def is_open(self, sources: Ints, labels: Ints) -> Mask:
        """Whether these entities may gain an edge with these labels."""
        result: Mask = self.accepts[self.inverses[labels], self.types[sources]]
        single = np.flatnonzero(result & self.single[labels])
        result[single] = self.facts.span(sources[single], labels[single])[1] == 0
        return result

    def is_full(self, sources: Ints, labels: Ints) -> Mask:
        """Whether these entities already have as many edges with these labels as is usual."""
        return (self.usual[labels] > 0) & (self.facts.span(sources, labels)[1] >= self.usual[labels])

    def allows(self, sources: Ints, labels: Ints, targets: Ints) -> Mask:
        """Whether these edges may be proposed."""
        result: Mask = self.is_open(sources, labels) & self.is_open(targets, self.inverses[labels])
        result &= (sources != targets) | self.reflexive[labels]
        result &= ~self.facts.contains(sources, labels, targets) & ~self.rejected.contains(sources, labels, targets)
        check = np.flatnonzero(result & self.one_way[labels])
        result[check] = ~self.facts.contains(targets[check], labels[check], sources[check])
        return result


def index_graph(knowledge: Knowledge) -> Graph:
    relations = _modelled_relations(knowledge)
    entities = sorted(knowledge.entities, key=lambda entity: entity.id)
    imported = {fact.relation for fact in knowledge.facts if fact.imported}
    inverses = np.arange(2 * len(relations)) ^ 1
    folded = _both_labels([relation.symmetric and relation.id not in imported for relation in relations])
    inverses[folded] ^= 1
    vocabulary = Vocabulary([entity.id for entity in entities], [relation.id for relation in relations], inverses)

    mixed = imported & {relation.id for relation in relations if relation.symmetric}
    mirrored = [
        fact._replace(subject=fact.object, object=fact.subject)
        for fact in knowledge.facts
        if fact.relation in mixed and not fact.imported
    ]
    known = [*knowledge.facts, *mirrored]
    confidences = np.array([fact.confidence for fact in known]).round(2)
    facts = vocabulary.edges(vocabulary.number(fact[:3] for fact in known), confidences)[0]
    type_names, types = np.unique(np.array([entity.type for entity in entities], str), return_inverse=True)
    accepts = _accepted_types(relations, type_names.tolist(), types, facts)
    accepts[1::2] &= ~folded[1::2, None]
    origins = Counter((fact.relation, fact.imported) for fact in knowledge.facts)
    is_imported = _both_labels([origins[relation.id, True] > origins[relation.id, False] for relation in relations])
    one_way = _both_labels([relation.kind == "known" and not relation.symmetric for relation in relations])
    rejected = vocabulary.edges(vocabulary.number(knowledge.rejected))[0]
    single = _single_labels(relations, facts)
    usual = np.array([USUAL_COUNTS.get(r.wikidata or "", (0, 0)) for r in relations], np.int64).ravel() * ~is_imported
    facts = _doubt_surplus(vocabulary, facts, np.where(single & ~is_imported, 1, usual))
    return Graph(vocabulary, facts, rejected, types, accepts, single, usual, is_imported, one_way & ~is_imported)


def _doubt_surplus(vocabulary: Vocabulary, facts: Edges, usual: Ints) -> Edges:
    """Past a label's usual count, the less confident and rarer values weigh little in a chain."""
    sources, labels, targets = facts.triples().T
    popularity = np.log(facts.span(targets, vocabulary.inverses[labels])[1])
    sizes = facts.groups[2]
    order, places = best_first(np.repeat(np.arange(len(sizes)), sizes), facts.weights + popularity / 20)
    limits = usual[labels[order]]
    surplus = vocabulary.edges(facts.triples()[order[(limits > 0) & (places >= limits)]])[0]
    weights = np.where(surplus.contains(sources, labels, targets), SURPLUS_WEIGHT * facts.weights, facts.weights)
    return replace(facts, weights=weights)


def _both_labels(by_relation: list[bool]) -> Mask:
    return np.repeat(np.array(by_relation, bool), 2)


def _modelled_relations(knowledge: Knowledge) -> list[Relation]:
    """A known relation counts even without a fact: a prior rule or a sentence may still propose it."""
    counts = Counter(fact.relation for fact in knowledge.facts)
    used = [relation for relation in knowledge.relations if counts[relation.id] or relation.kind == "known"]
    used.sort(key=lambda relation: (-counts[relation.id], relation.id))
    return sorted(used[:MAX_RELATIONS], key=lambda relation: relation.id)


def _accepted_types(relations: Sequence[Relation], names: list[str], types: Ints, facts: Edges) -> Mask:
    """The declared types, and those seen where none is declared or where the type is the user's own."""
    accepts = np.zeros((facts.label_count, len(names)), bool)
    accepts[facts.labels, types[facts.targets]] = True
    built_in = np.isin(names, ENTITY_TYPES)
    for label, declared in enumerate(side for r in relations for side in (r.object_types, r.subject_types)):
        if declared:
            accepts[label] = np.isin(names, declared) | (accepts[label] & ~built_in)
    return accepts


def _single_labels(relations: Sequence[Relation], facts: Edges) -> Mask:
    subjects = np.bincount(facts.groups[0] % facts.label_count, minlength=facts.label_count)
    single: Mask = (subjects >= SINGLE_VALUE_EVIDENCE) & (
        subjects == np.bincount(facts.labels, minlength=len(subjects))
    )
    single &= _both_labels([relation.kind == "imported" for relation in relations])
    single[::2] |= np.array([relation.single_valued for relation in relations], bool)
    return single
