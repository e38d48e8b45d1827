import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.completion.edges import Edges
from kgbuild.completion.path_mining import count_rules
from kgbuild.completion.ragged import best, ration, spans

QUICK = settings(derandomize=True, max_examples=40, deadline=None)


@QUICK
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 1), st.integers(0, 5)), min_size=15))
def test_a_rules_counts_are_those_of_plain_enumeration(triples):
    edges = Edges.of(6, 2, np.array(list(triples)), np.ones(len(triples)))[0]
    subjects = {x for x, label, _ in triples if label == 0}
    steps = [(x, y) for x, label, y in triples if label == 1]
    cases = {(x, z) for x, y in steps for via, z in steps if via == y and len({x, y, z}) == 3 and x in subjects}
    hits = [x for x, z in cases if (x, 0, z) in triples]
    record = count_rules(edges, [(0, 1, 1)], samples=100, breadth=100).get((0, 1, 1))
    assert (record and record[:2]) == ((len(hits), len(cases)) if len(set(hits)) > 1 else None)


@QUICK
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 50)), min_size=1), st.integers(1, 40))
def test_rations_are_spent_exactly_on_distinct_positions(rows, allowance):
    owners, sizes = np.array(sorted(rows)).T
    taken = ration(owners, sizes, allowance)
    assert np.bincount(owners, taken).tolist() == np.minimum(np.bincount(owners, sizes), allowance).tolist()
    positions = spans(np.cumsum(sizes) - sizes, sizes, taken)[1]
    assert len(set(positions)) == taken.sum()


@QUICK
@given(st.lists(st.tuples(st.integers(0, 3), st.floats(-1e3, 1e3, width=32)), min_size=1))
def test_best_takes_each_owners_highest(rows):
    owners, values = map(np.array, zip(*rows, strict=True))
    expected = [value for owner in range(4) for value in sorted(values[owners == owner], reverse=True)[:2]]
    assert values[best(owners, values, 2)].tolist() == expected
