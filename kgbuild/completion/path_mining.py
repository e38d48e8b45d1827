"""Finding path rules: sample the paths between the ends of facts, then count how often each kind holds."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from kgbuild.completion.edges import Edges
from kgbuild.completion.graph import Graph
from kgbuild.completion.paths import PathRules, Record, Rule
from kgbuild.completion.ragged import Floats, Ints, best, between, distinct, ration, spans
from kgbuild.completion.settings import Mining

BATCH = 512
MIN_SUBJECTS = 2
"""A rule must have held for this many subjects."""
MIN_CONFIDENCE = 0.002


class _Halves(NamedTuple):
    """Paths out from one end of some facts."""

    facts: Ints
    entities: Ints
    labels: Ints


def mine_paths(graph: Graph, mining: Mining, breadth: int) -> dict[Rule, Record]:
    facts, random = graph.facts, np.random.default_rng(0)
    sampled = facts.triples()[best(facts.labels, random.random(len(facts.codes)), mining.samples // 2)]
    rules = [
        rule
        for length in range(1, mining.length + 1)
        for rule in _promising_rules(graph, sampled, length, mining.rules, breadth)
    ]
    return count_rules(facts, rules, mining.samples, breadth)


def count_rules(facts: Edges, rules: list[Rule], samples: int, breadth: int) -> dict[Rule, Record]:
    """Counts cases only for subjects that have the relation, since a graph is silent on the rest (AMIE's PCA)."""
    trie = PathRules.of(facts.label_count, dict.fromkeys(rules, Record()))
    sources, labels = np.divmod(facts.groups[0], max(facts.label_count, 1))
    chosen = best(labels, np.random.default_rng(0).random(len(labels)), samples)
    size = len(trie.labels)
    hits, cases, subjects = np.zeros((3, size), np.int64)
    for start in range(0, len(chosen), BATCH):
        batch = chosen[start : start + BATCH]
        for walks in trie.walk(facts, sources[batch], labels[batch], breadth):
            codes = distinct((walks.questions * size + walks.nodes) * facts.entity_count + walks.entities[:, -1])
            firings, targets = np.divmod(codes, facts.entity_count)
            asked = batch[firings // size]
            right = firings[facts.contains(sources[asked], labels[asked], targets)]
            cases += np.bincount(firings % size, minlength=size)
            hits += np.bincount(right % size, minlength=size)
            subjects += np.bincount(distinct(right) % size, minlength=size)
    kept = np.flatnonzero((subjects >= MIN_SUBJECTS) & (hits >= MIN_CONFIDENCE * cases))
    counted = {trie.rule(node): Record(int(hits[node]), int(cases[node])) for node in kept.tolist()}
    # The first steps of a rule are counted with it, and are a rule too unless they are the predicted label itself.
    return {rule: record for rule, record in counted.items() if rule[1:] != rule[:1]}


def _promising_rules(graph: Graph, sampled: Ints, length: int, count: int, breadth: int) -> list[Rule]:
    """For each label, the kinds of path that most surely lead from a subject to its object."""
    found = [
        _connecting_paths(graph, sampled, np.arange(start, min(start + BATCH, len(sampled))), length, breadth)
        for start in range(0, len(sampled), BATCH)
    ]
    if not found:
        return []
    codes, rows, chances = (np.concatenate(column) for column in zip(*found, strict=True))
    codes, kinds = np.unique(codes, return_inverse=True)
    reach = sparse.csr_array((chances, (kinds, rows)), shape=(len(codes), len(sampled)))
    repeated = np.flatnonzero(np.diff(reach.indptr) >= MIN_SUBJECTS)
    rules = np.column_stack(np.unravel_index(codes[repeated], (graph.facts.label_count,) * (length + 1)))
    return list(map(tuple, rules[best(rules[:, 0], reach.sqrt().sum(1)[repeated], count)].tolist()))


def _connecting_paths(graph: Graph, sampled: Ints, batch: Ints, length: int, breadth: int) -> tuple[Ints, Ints, Floats]:
    """Walks out from both ends and looks for an edge between: each path's rule, its triple and its chance."""
    facts, triples = graph.facts, sampled[batch]
    width = breadth if length <= 2 else max(breadth // 6, 12)
    ahead = _wander(facts, triples[:, 0], length // 2, width)
    behind = _wander(facts, triples[:, 2], (length - 1) // 2, width)
    left, right = spans(*between(behind.facts, ahead.facts))
    met, middles = facts.joining(ahead.entities[:, -1][left], behind.entities[:, -1][right])
    left, right = left[met], right[met]
    rows = ahead.facts[left]
    entities = np.hstack([ahead.entities[left], behind.entities[right, ::-1]])
    labels = np.column_stack([ahead.labels[left], middles, graph.inverses[behind.labels[right, ::-1]]])
    useful = (np.diff(np.sort(entities), axis=1) != 0).all(1) & ((length > 1) | (labels[:, 0] != triples[rows, 1]))
    entities, labels, rows = entities[useful], labels[useful], rows[useful]
    fanouts = facts.span(entities[:, :-1].ravel(), labels.ravel())[1].reshape(labels.shape)
    codes = np.ravel_multi_index((triples[rows, 1], *labels.T), (facts.label_count,) * (length + 1))
    return np.asarray(codes), batch[rows], 1 / fanouts.prod(1, dtype=float)


def _wander(facts: Edges, sources: Ints, steps: int, width: int) -> _Halves:
    """About `width` paths from each source, spread over its labels so that a large group doesn't crowd out the rest."""
    halves = _Halves(np.arange(len(sources)), sources[:, None], np.zeros((len(sources), 0), np.int64))
    _, starts, sizes = facts.groups
    for _step in range(steps):
        rows, groups = facts.groups_of(halves.entities[:, -1])
        taken = ration(halves.facts[rows], np.minimum(sizes[groups], width // 4), width)
        owners, edges = spans(starts[groups], sizes[groups], taken)
        rows = rows[owners]
        halves = _Halves(
            halves.facts[rows],
            np.column_stack([halves.entities[rows], facts.targets[edges]]),
            np.column_stack([halves.labels[rows], facts.labels[edges]]),
        )
    return halves
