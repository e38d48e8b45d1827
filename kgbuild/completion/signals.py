"""What each source of evidence says about a batch of questions. A *question* is an entity and a label.

An answer is keyed by its question's place in the batch × entities + the answering entity.
"""

from typing import NamedTuple

import numpy as np

from kgbuild.completion.analogies import Firings, Table
from kgbuild.completion.edges import Edges
from kgbuild.completion.evidence import Evidence
from kgbuild.completion.ragged import Floats, Ints, distinct, maxima, runs, sums, values_at


class Signal(NamedTuple):
    keys: Ints
    """Sorted."""
    values: Floats
    """[keys, columns]"""
    strength: Floats
    """Decides which answers the source puts forward."""

    def at(self, keys: Ints) -> Floats:
        return values_at(self.keys, self.values, keys)


def path_signal(evidence: Evidence, sources: Ints, labels: Ints) -> Signal:
    """Columns: `_tally`; the best rule of length 1, 2, 3 and more; three sums over paths; the priors' noisy-or."""
    facts, rules = evidence.graph.facts, evidence.paths
    is_rule = rules.strengths > 0
    parts = [(np.zeros(0, np.int64),) * 2 + (np.zeros(0, np.float32),) * 2 + (np.zeros(0, np.int64),)]
    for walks in rules.walk(facts, sources, labels, evidence.search.breadth):
        fired = np.flatnonzero(is_rule[walks.nodes])
        keys = walks.questions[fired] * facts.entity_count + walks.entities[fired, -1]
        lengths = np.full(len(fired), min(walks.entities.shape[1] - 2, 3))
        parts.append((keys, walks.nodes[fired], walks.chances[fired], walks.soundness[fired], lengths))
    keys, nodes, chances, soundness, lengths = (np.concatenate(column) for column in zip(*parts, strict=True))
    codes = keys * len(is_rule) + nodes
    order = np.argsort(codes)
    starts, paths = runs(codes[order])
    firsts, owners = order[starts], np.repeat(np.arange(len(starts)), paths)
    chances, soundness = sums(owners, chances[order]), maxima(owners, soundness[order], len(starts))
    confidences, priors = rules.confidences[nodes[firsts]] * soundness, rules.priors[nodes[firsts]] * soundness
    keys, owners, columns = _tally(keys[firsts], confidences)
    count = len(keys)
    values = np.column_stack(
        [
            *columns,
            maxima(owners * 4 + lengths[firsts], confidences, 4 * count).reshape(count, 4),
            sums(owners, confidences * np.log(paths), count),
            sums(owners, confidences * chances, count),
            sums(owners, chances, count),
            -np.expm1(sums(owners, np.log1p(-priors), count)),
        ]
    )
    return Signal(keys, values, columns[0] + columns[2] / 10 + values[:, -1])


def analogy_signal(table: Table, firings: Firings, entity_count: int) -> Signal:
    """Columns: those of `_tally`."""
    keys = firings.questions * entity_count + firings.answers
    order = np.argsort(keys)
    keys, _, columns = _tally(keys[order], table.confidences(firings.rows[order]))
    return Signal(keys, np.column_stack(columns), columns[0] + columns[2] / 10)


def edge_signal(edges: Edges, sources: Ints, labels: Ints | int, limit: int | None = None) -> Signal:
    """One column: the edge's weight."""
    questions, found = edges.follow(sources, labels, limit)
    weights = edges.weights[found]
    return Signal(questions * edges.entity_count + edges.targets[found], weights[:, None], weights)


def closeness_signal(evidence: Evidence, sources: Ints) -> Signal:
    """Columns: the chance that a random walk from each source is at an entity after 2, 3 and 4 steps.

    A walk ends where its chance is too thin to share out, which bounds the work around hubs.
    """
    neighbours, count = evidence.associates, evidence.graph.facts.entity_count
    keys: Ints = np.arange(len(sources)) * count + sources
    chances: Floats = np.ones(len(sources))
    steps = []
    for _hop in range(evidence.search.hops):
        shares = chances / np.maximum(neighbours.degrees[keys % count], 1)
        thick = np.flatnonzero(shares * 16 * evidence.search.breadth >= 1)
        owners, edges = neighbours.leaving(keys[thick] % count)
        keys, places = np.unique(
            (keys[thick] // count * count)[owners] + neighbours.targets[edges], return_inverse=True
        )
        chances = sums(places, shares[thick][owners])
        steps.append((keys, chances))
    keys = distinct(np.concatenate([step[0] for step in steps[1:]]))
    values = np.zeros((len(keys), 3), np.float32)
    for column, (reached, chances) in enumerate(steps[1:]):
        values[np.searchsorted(keys, reached), column] = chances
    return Signal(keys, values, values.sum(1))


def _tally(keys: Ints, confidences: Floats) -> tuple[Ints, Ints, list[Floats]]:
    """For sorted keys, one for each rule fired: the best and second-best confidence, their sum and their number."""
    starts, sizes = runs(keys)
    owners, count = np.repeat(np.arange(len(starts)), sizes), len(starts)
    first = maxima(owners, confidences, count)
    second = maxima(owners, np.where(confidences < first[owners], confidences, np.float32(0)), count)
    return keys[starts], owners, [first, second, sums(owners, confidences, count), sizes.astype(np.float32)]
