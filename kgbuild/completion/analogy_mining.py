"""Counting the members that groups share, as one sparse product."""

import numpy as np
from scipy import sparse

from kgbuild.completion.analogies import Analogies, Table
from kgbuild.completion.graph import Graph
from kgbuild.completion.paths import DOUBT
from kgbuild.completion.ragged import Ints, best, best_first, runs, spans
from kgbuild.completion.settings import Search

MIN_HITS = 2
MIN_CONFIDENCE = 0.01
MAX_MEMBERSHIPS = 500
"""An entity counts in this many of its groups at most, since the product grows with the square of that."""
BATCH = 4096


def mine_analogies(graph: Graph, search: Search) -> Analogies:
    facts = graph.facts
    keys, starts, sizes = facts.groups
    groups, edges = spans(starts, np.where(sizes >= MIN_HITS, sizes, 0))
    counted = best(facts.targets[edges], sizes[groups].astype(np.float32), MAX_MEMBERSHIPS)
    members = _incidence(groups[counted], facts.targets[edges][counted], (len(keys), facts.entity_count))
    memberships = members.T.tocsr()
    sources, labels = np.divmod(keys, max(facts.label_count, 1))
    has_label = _incidence(sources, labels, (facts.entity_count, facts.label_count))

    by_premise, by_conclusion = [np.zeros((0, 4), np.int64)], [np.zeros((0, 4), np.int64)]
    large = np.flatnonzero(sizes >= MIN_HITS)
    for start in range(0, len(large), BATCH):
        batch = large[start : start + BATCH]
        shared = (members[batch] @ memberships).tocoo()
        kept = np.flatnonzero((shared.data >= MIN_HITS) & (batch[shared.row] != shared.col))
        rows, others, hits = shared.row[kept], shared.col[kept], shared.data[kept]
        concluded = graph.inverses[labels[others]]
        cases = (members[batch] @ has_label).toarray()[rows, concluded]
        rules = np.column_stack([batch[rows] * facts.label_count + concluded, others, hits, cases])
        by_premise.append(_strongest(rules[hits < sizes[batch[rows]]], search.candidates // 3))
        rules = np.column_stack([batch[rows], others, hits, sizes[others]])
        by_conclusion.append(_affordable(rules[hits < sizes[others]], 6 * search.breadth))
    return Analogies(_table(np.vstack(by_premise)), _table(np.vstack(by_conclusion)))


def _incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=shape)


def _ranked(rules: Ints) -> tuple[Ints, Ints]:
    """The confident rows of [key, group, hits, cases], by key and best first, with their places."""
    confidences = rules[:, 2] / (rules[:, 3] + DOUBT)
    kept = np.flatnonzero(confidences >= MIN_CONFIDENCE)
    order, places = best_first(rules[kept, 0] - rules[:, 0].min(initial=2**62), confidences[kept])
    return rules[kept[order]], places


def _strongest(rules: Ints, count: int) -> Ints:
    rules, places = _ranked(rules)
    return rules[places < count]


def _affordable(rules: Ints, allowance: int) -> Ints:
    """Each key's best rules, until they have proposed `allowance` entities."""
    rules, _ = _ranked(rules)
    spent = np.cumsum(rules[:, 3]) - rules[:, 3]
    starts, sizes = runs(rules[:, 0])
    return rules.compress(spent - np.repeat(spent[starts], sizes) < allowance, axis=0)


def _table(rules: Ints) -> Table:
    return Table(rules[:, 0].copy(), *(rules[:, column].astype(np.int32) for column in (1, 2, 3)))
