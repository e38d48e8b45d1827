import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.factorization.scoring import SCORINGS, score, score_objects, score_pairs, score_subjects

DEFINITIONS = {
    "rescal": lambda s, r, o: s @ r.reshape(4, 4) @ o,
    "e": lambda s, r, o: s @ r[:4] + o @ r[4:],
    "hybrid": lambda s, r, o: s @ r[:16].reshape(4, 4) @ o + s @ r[16:20] + o @ r[20:],
    "distmult": lambda s, r, o: (s * r * o).sum(),
    "e+distmult": lambda s, r, o: s @ r[:4] + o @ r[4:8] + (s * r[8:] * o).sum(),
    "complex": lambda s, r, o: ((s[:2] + 1j * s[2:]) * (r[:2] + 1j * r[2:]) * (o[:2] - 1j * o[2:])).sum().real,
}


@pytest.mark.parametrize("convert", [np.asarray, torch.from_numpy], ids=["numpy", "torch"])
@pytest.mark.parametrize("name", SCORINGS)
@settings(derandomize=True, max_examples=5, deadline=None)
@given(seed=st.integers(0, 1000))
def test_every_way_to_score_follows_the_definition(name, convert, seed):
    scoring, define, random = SCORINGS[name], DEFINITIONS[name], np.random.default_rng(seed)
    ends, others = random.normal(size=(3, 4)), random.normal(size=(3, 5, 4))
    relations = random.normal(size=(2, scoring.relation_size(4)))
    forward = np.array([[[define(ends[b], r, o) for o in others[b]] for r in relations] for b in range(3)])
    backward = np.array([[[define(s, r, ends[b]) for s in others[b]] for r in relations] for b in range(3)])
    ends, others, relations = convert(ends), convert(others), convert(relations)

    np.testing.assert_allclose(score_objects(scoring, ends, relations, others), forward)
    np.testing.assert_allclose(score_subjects(scoring, ends, relations, others), backward)
    np.testing.assert_allclose(score_objects(scoring, ends, relations, others[0])[0], forward[0])
    np.testing.assert_allclose(score_pairs(scoring, ends, relations, others[:, 0]), forward[:, :, 0])
    np.testing.assert_allclose(score(scoring, ends, relations[0], others[:, 0]), forward[:, 0, 0])
