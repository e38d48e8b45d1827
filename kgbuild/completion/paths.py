"""Path rules, such as COUNTRY(x, z) ← LOCATED_IN(x, y), COUNTRY(y, z), and the walk that fires them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgbuild.completion.edges import Edges
from kgbuild.completion.ragged import Floats, Ints, best, between, ration, runs, spans

Rule = tuple[int, ...]
"""The label that a rule predicts, then the labels along its path."""

DOUBT = 5
"""Failures added to every rule's count, so that two hits in two cases are not certainty."""


class Record(NamedTuple):
    """How often a rule held, in this graph and in Wikidata."""

    hits: int = 0
    cases: int = 0
    prior_hits: int = 0
    prior_cases: int = 0


class Walks(NamedTuple):
    """Paths of one length that visit no entity twice."""

    questions: Ints
    nodes: Ints
    entities: Ints
    """[n, length + 1]"""
    chances: Floats
    """The chance that a random walk along the rule's labels takes this path."""
    soundness: Floats
    """The product of the confidences of its facts."""


@dataclass(frozen=True)
class PathRules:
    """A trie, level by level. Node `label` is the root of the rules that predict that label."""

    parents: Ints
    labels: Ints
    records: Ints
    """[nodes, 4], as in `Record`; zeros where a node only leads to longer rules."""

    @classmethod
    def of(cls, label_count: int, rules: Mapping[Rule, Record]) -> "PathRules":
        prefixes = {rule[:end] for rule in rules for end in range(2, len(rule) + 1)}
        nodes = [(label,) for label in range(label_count)] + sorted(prefixes, key=lambda rule: (len(rule), rule))
        numbers = {rule: number for number, rule in enumerate(nodes)}
        return cls(
            np.array([numbers.get(rule[:-1], -1) for rule in nodes], np.int64),
            np.array([rule[-1] for rule in nodes], np.int64),
            np.array([rules.get(rule, Record()) for rule in nodes], np.int64).reshape(-1, 4),
        )

    @cached_property
    def confidences(self) -> Floats:
        return (self.records[:, 0] / (self.records[:, 1] + DOUBT)).astype(np.float32)

    @cached_property
    def priors(self) -> Floats:
        return (self.records[:, 2] / (self.records[:, 3] + DOUBT)).astype(np.float32)

    @cached_property
    def strengths(self) -> Floats:
        return np.maximum(self.confidences, self.priors)

    def strongest(self, count: int, length: int, least: float) -> "PathRules":
        """Each label's `count` best rules, among those that are this short and this strong."""
        strong = {node: self.rule(node) for node in np.flatnonzero(self.strengths >= least).tolist()}
        nodes = np.array([node for node, rule in strong.items() if len(rule) <= length + 1], np.int64)
        heads = np.array([strong[node][0] for node in nodes], np.int64)
        rules = {strong[node]: Record(*self.records[node]) for node in nodes[best(heads, self.strengths[nodes], count)]}
        return PathRules.of(int(np.count_nonzero(self.parents < 0)), rules)

    def rule(self, node: int) -> Rule:
        return () if node < 0 else (*self.rule(int(self.parents[node])), int(self.labels[node]))

    def as_dict(self) -> dict[Rule, Record]:
        return {self.rule(node): Record(*row) for node, row in enumerate(self.records.tolist()) if any(row)}

    def walk(self, facts: Edges, sources: Ints, labels: Ints, breadth: int) -> Iterator[Walks]:
        """Follows the rules of each question, one step at a time, keeping about `breadth` paths for each rule."""
        ones = np.ones(len(sources), np.float32)
        walks = Walks(np.arange(len(sources)), labels, sources[:, None], ones, ones)
        while len((walks := self._step(facts, walks, breadth)).nodes):
            yield walks

    def _step(self, facts: Edges, walks: Walks, breadth: int) -> Walks:
        starts, sizes = runs(walks.questions * len(self.labels) + walks.nodes)
        bundles, children = spans(*between(self.parents, walks.nodes[starts]))
        branches, rows = spans(starts[bundles], sizes[bundles])
        firsts, fanouts = facts.span(walks.entities[:, -1][rows], self.labels[children][branches])
        alive = np.flatnonzero(fanouts)
        branches, rows, firsts, fanouts = branches[alive], rows[alive], firsts[alive], fanouts[alive]
        steps, edges = spans(firsts, fanouts, ration(branches, fanouts, breadth))
        targets, rows = facts.targets[edges], rows[steps]
        fresh = np.flatnonzero(np.logical_and.reduce([column[rows] != targets for column in walks.entities.T]))
        steps, rows = steps[fresh], rows[fresh]
        return Walks(
            walks.questions[rows],
            children[branches[steps]],
            np.column_stack([walks.entities.take(rows, 0), targets[fresh]]),
            np.divide(walks.chances[rows], fanouts[steps], dtype=np.float32),
            walks.soundness[rows] * facts.weights[edges[fresh]],
        )
