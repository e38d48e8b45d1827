import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.induction.clustering.metrics import agreement


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-1, 3)), min_size=1, max_size=20))
def test_b_cubed_is_the_mean_over_pairs(rows):
    relations, clusters = zip(*rows, strict=True)
    precision = np.mean([rows.count(row) / clusters.count(row[1]) for row in rows])
    recall = np.mean([rows.count(row) / relations.count(row[0]) for row in rows])
    found = agreement(relations, clusters)
    assert (found.b3_precision, found.b3_recall) == pytest.approx((precision, recall))
    assert found.b3_f1 == pytest.approx(2 / (1 / precision + 1 / recall))


def test_a_relation_split_in_two():
    found = agreement("aabb", [0, 0, 1, 2])
    assert (found.homogeneity, found.completeness, found.v_measure, found.ari) == pytest.approx((1, 2 / 3, 0.8, 4 / 7))
    assert (found.pairs, found.relations, found.clusters) == (4, 2, 3)
