import numpy as np
import pytest

from kgbuild.factorization.embeddings import Recipe
from kgbuild.factorization.scoring import SCORINGS
from kgbuild.factorization.training import Examples, Trainer

PEOPLE = np.arange(80)
NO_TEXT = np.zeros((0, 3), np.int64), np.zeros((0, 0), np.float32)


def triples(people, relation, first_club):
    """Eighty people in four groups, each group with a club of its own."""
    forward = np.column_stack([people, np.full(len(people), 2 * relation), first_club + people % 4])
    return np.vstack([forward, forward[:, ::-1] + np.array([0, 1, 0])])


def scores(examples, **recipe):
    """How the first eight people, whose second club is held out, score every entity as that club."""
    trainer = Trainer(examples, Recipe(dimension=16, batch_size=64, rate=0.3, initial_scale=0.1, **recipe))
    trainer.train(examples, 30)
    embeddings = trainer.embeddings()
    return embeddings.queries(PEOPLE[:8], np.full(8, 2)) @ embeddings.entities.T


@pytest.mark.parametrize("scoring", SCORINGS)
def test_each_factorization_learns_what_it_can_express(scoring):
    facts = np.vstack([triples(PEOPLE, 0, 80), triples(PEOPLE[8:], 1, 84)])
    found = scores(
        Examples(88, 4, facts, *NO_TEXT), scoring=scoring, negatives=16, relation_weight=float(scoring != "e")
    )
    if scoring == "e":  # it knows which entities are such clubs, but not whose
        assert (found.argmax(1) >= 84).all()
    else:
        assert (found[:, 84:].argmax(1) == PEOPLE[:8] % 4).all()


@pytest.mark.parametrize("scoring", ["distmult", "e+distmult", "complex"])
def test_textual_relations_place_entities_that_have_no_fact(scoring):
    examples = Examples(88, 4, triples(PEOPLE[8:], 1, 84), triples(PEOPLE, 0, 80), np.ones((1, 4), np.float32) / 2)
    assert (scores(examples, scoring=scoring)[:, 84:].argmax(1) == PEOPLE[:8] % 4).all()
    assert (scores(examples, scoring=scoring, text_share=0)[:, 84:].argmax(1) != PEOPLE[:8] % 4).any()
