import pytest

from kgbuild.completion.candidates import PARTS
from kgbuild.completion.evaluation import evaluate, rank_triples
from kgbuild.completion.fitting import fit, study
from kgbuild.completion.prediction import predict


def test_held_out_facts_rank_first(model, world):
    result = evaluate(model, world[1])
    assert (result.triples, result.unknown) == (60, 0)
    assert result.objects_only.hits_at_1 > 0.95 and result.both_sides.mrr > 0.9


def test_ranks_are_the_order_of_predictions(model):
    proposals = predict(model, "land0", relation=2, top=3)
    ranks = [rank_triples(model, [proposal.link])[1, 0] for proposal in proposals]
    assert ranks[0] == 1 and ranks == sorted(ranks)
    assert rank_triples(model, [proposals[1].link], also_true=[proposals[0].link])[1, 0] == ranks[1] - 1


def test_an_unknown_triple_is_a_miss_and_is_not_dropped(model, world, link):
    result = evaluate(model, [world[1][0], link("nobody", "COUNTRY", "land0")])
    assert (result.unknown, result.objects_only.mrr) == (1, 0.5)
    assert evaluate(model, []).both_sides.mrr == 0


def test_ties_share_their_mean_rank(knowledge_of, link):
    model = fit(knowledge_of([], others=[f"town{number}" for number in range(9)]))
    model.evidence.embeddings.entities[:] = 0
    assert evaluate(model, [link("town0", "COUNTRY", "town1")]).both_sides.mrr == pytest.approx(1 / 5)


def test_validation_teaches_the_combination_and_never_becomes_fact(world, knowledge_of):
    facts, validation = [f for n, f in enumerate(world[0]) if n % 4], world[0][::4]
    others = {end for fact in validation for end in (fact.subject, fact.object)}
    evidence, lessons, _ = study(knowledge_of(facts, others), validation, thorough=False)
    assert len(evidence.graph.facts.codes) == 2 * len(facts)
    assert lessons.right.sum() > len(validation)
    assert lessons.candidates.features.shape[1] == sum(PARTS.values())
