"""Rules about particular entities: the members of one group tend to be in another.

"Those born in Honolulu are citizens of the United States" answers a question from either end.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.completion.graph import Graph
from kgbuild.completion.paths import DOUBT
from kgbuild.completion.ragged import Floats, Ints, between, find, spans


@dataclass(frozen=True)
class Table:
    """Rules under a sorted key, each with the other group that it involves."""

    keys: Ints
    groups: NDArray[np.int32]
    hits: NDArray[np.int32]
    cases: NDArray[np.int32]

    def confidences(self, rows: Ints) -> Floats:
        return (self.hits[rows] / (self.cases[rows] + DOUBT)).astype(np.float32)


class Firings(NamedTuple):
    questions: Ints
    answers: Ints
    rows: Ints
    premises: Ints
    """The group that the source, or else the answer, shares with others."""


@dataclass(frozen=True)
class Analogies:
    by_premise: Table
    """Keyed by premise group × labels + the label concluded."""
    by_conclusion: Table
    """Keyed by the group concluded."""

    def from_source(self, graph: Graph, sources: Ints, labels: Ints, breadth: int) -> Firings:
        """What entities like the source have under the label."""
        facts, keys = graph.facts, graph.facts.groups[0]
        questions, edges = facts.leaving(sources, breadth)
        premises = np.searchsorted(keys, facts.targets[edges] * facts.label_count + graph.inverses[facts.labels[edges]])
        owners, rows = spans(*between(self.by_premise.keys, premises * facts.label_count + labels[questions]))
        answers = keys[self.by_premise.groups[rows]] // facts.label_count
        return Firings(questions[owners], answers, rows, premises[owners])

    def from_answers(self, graph: Graph, sources: Ints, labels: Ints, breadth: int) -> Firings:
        """Entities like those that the source has under the label."""
        keys, starts, sizes = graph.facts.groups
        conclusions, found = find(keys, sources * graph.facts.label_count + labels)
        firsts, counts = between(self.by_conclusion.keys, conclusions)
        questions, rows = spans(firsts, counts * found)
        premises = self.by_conclusion.groups[rows].astype(np.int64)
        owners, edges = spans(starts[premises], sizes[premises], 4 * breadth)
        return Firings(questions[owners], graph.facts.targets[edges], rows[owners], premises[owners])
