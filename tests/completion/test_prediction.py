import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load, save

from kgbuild.completion.assembly import refresh
from kgbuild.completion.fitting import fit
from kgbuild.completion.model import CompletionModel
from kgbuild.completion.prediction import predict, predict_all
from kgbuild.completion.records import (
    AnalogyReason,
    Knowledge,
    KnownFact,
    Link,
    Mention,
    RuleReason,
    SentenceReason,
    SimilarityReason,
)
from kgbuild.records.graph import Entity, Relation


def imported(triples, **relation):
    entities = [Entity(name, name, "Thing") for name in {end for s, _, o in triples for end in (s, o)}]
    relations = [Relation(number, f"R{number}", "imported", **relation) for number in {r for _, r, _ in triples}]
    return Knowledge(entities, relations, [KnownFact(*triple, imported=True) for triple in triples])


def cited(reason):
    if isinstance(reason, AnalogyReason):
        return (reason.shared, *reason.examples)
    return reason.examples if isinstance(reason, SimilarityReason) else reason.facts


def test_the_whole_graphs_best_are_the_held_out_facts(model, world):
    proposals = predict_all(model, top=60)
    assert len({proposal.link for proposal in proposals} & set(world[1])) >= 54
    assert [p.probability for p in proposals] == sorted((p.probability for p in proposals), reverse=True)
    assert np.mean([proposal.probability for proposal in proposals]) > 0.4


@pytest.mark.parametrize("end", ["subject", "object"])
def test_a_rule_cites_its_chain_from_subject_to_object(model, world, end):
    missing = world[1][0]
    found = next(p for p in predict(model, getattr(missing, end), top=20) if p.link == missing)
    birth, country = next(r.facts for r in found.reasons if isinstance(r, RuleReason) and len(r.facts) == 2)
    assert (birth.subject, birth.object, country.object) == (missing.subject, country.subject, missing.object)


def test_reasons_cite_only_facts_and_count_analogies_exactly(model, world):
    facts = {*world[0], *(Link(*fact[::-1]) for fact in world[0] if fact.relation == 3)}
    proposals = predict_all(model, top=300)
    assert all(p.reasons and facts.issuperset(one for r in p.reasons for one in cited(r)) for p in proposals)
    best = predict(model, "person1")[0]
    reason = next(reason for reason in best.reasons if isinstance(reason, AnalogyReason))
    peers = [fact.subject for fact in facts if fact[1:] == reason.shared[1:]]
    assert reason.hits == sum(best.link._replace(subject=peer) in facts for peer in peers)


def test_direction_relation_and_threshold_filter(model):
    assert not predict(model, "land0", direction="out", relation=2)
    assert {p.link[1:] for p in predict(model, "land0", direction="in", relation=2)} == {(2, "land0")}
    assert all(p.probability >= 0.3 for p in predict(model, "person0", min_probability=0.3))
    assert predict(model, "nobody") == predict(model, "person0", relation=99) == predict(model, "person0", top=0) == []


NAMES = st.sampled_from([f"{kind}{number}" for kind in ("person", "town") for number in range(5)])
LINKS = st.builds(Link, NAMES, st.sampled_from([0, 1, 2, 3, 4, 7]), NAMES)


@settings(derandomize=True, max_examples=12, deadline=None)
@given(facts=st.lists(LINKS, max_size=60), rejected=st.lists(LINKS, max_size=20))
def test_nothing_known_rejected_mistyped_or_second_is_proposed(knowledge_of, facts, rejected):
    knowledge = knowledge_of(facts, rejected=rejected)
    links = [proposal.link for proposal in predict_all(fit(knowledge), top=1000)]
    barred = {*facts, *rejected, *(Link(*one[::-1]) for one in (*facts, *rejected) if one.relation == 3)}
    assert barred.isdisjoint(links)
    types = {entity.id: entity.type for entity in knowledge.entities}
    for relation in knowledge.relations[:5]:
        for subject, _, object_ in (one for one in links if one.relation == relation.id):
            assert types[subject] in relation.subject_types and types[object_] in relation.object_types
    born = [one.subject for one in links if one.relation == 0]
    assert len(born) == len({*born} - {fact.subject for fact in facts if fact.relation == 0})


def test_graphs_with_nothing_to_go_on_propose_nothing(knowledge_of, link):
    assert predict_all(fit(Knowledge([], [], []))) == []
    assert predict(fit(knowledge_of([], others=["person1"])), "person1") == []
    assert predict_all(fit(knowledge_of([link("person1", "PLACE_OF_BIRTH", "town1")]))) == []


def test_three_facts_lean_on_priors(knowledge_of, link):
    facts = [link("person1", "SPOUSE", "person2"), link("person2", "CHILD", "person3"), link("town", "COUNTRY", "land")]
    best = predict(fit(knowledge_of(facts)), "person1")[0]
    assert best.link == link("person1", "CHILD", "person3")
    assert best.reasons[0].prior and best.reasons[0].facts == tuple(facts[:2])
    assert 0.1 < best.probability < 0.9


@pytest.mark.parametrize(("entities", "count"), [(8, 10), (40, 150), (200, 1500)])
def test_a_random_graph_gets_no_confident_prediction(entities, count):
    chance = random.Random(count)
    ends = (map(str, chance.sample(range(entities), 2)) for _ in range(count))
    model = fit(imported([(subject, chance.randrange(4), object_) for subject, object_ in ends]))
    assert all(proposal.probability < 0.15 for proposal in predict_all(model, top=3))


def test_an_imported_symmetric_fact_is_known_only_as_given():
    triples = [(f"{one}{n}", 0, f"{other}{n}") for n in range(40) for one, other in ("ab", "ba")]
    model = fit(imported(triples[1:], symmetric=True))
    assert predict(model, "a0")[0].link == triples[0]


def test_a_hint_is_proposed_with_its_sentence(world, knowledge_of, link):
    hints = [Mention("person2", "person77", "chunk-é", relation=4, confidence=0.45)]
    best = predict(fit(knowledge_of(world[0], mentions=hints)), "person77", relation=4)[0]
    assert (best.link, best.reasons[0]) == (link("person2", "CHILD", "person77"), SentenceReason("chunk-é"))


def test_paths_are_read_as_imported_relations():
    triples = [(f"a{n}", n % 2, f"b{n // 2}") for n in range(300)]
    mentions = [Mention(subject, object_, f"about {subject}", path=relation) for subject, relation, object_ in triples]
    knowledge = replace(imported(triples), mentions=mentions, path_vectors=np.eye(2, 8, dtype=np.float32))
    best = predict(fit(replace(knowledge, facts=knowledge.facts[1:])), "b0")[0]
    assert (best.link, best.reasons[0]) == (triples[0], SentenceReason("about a0"))


def test_the_order_of_the_input_does_not_matter(model, world, knowledge_of):
    knowledge = knowledge_of(world[0][::-1])
    again = fit(replace(knowledge, entities=knowledge.entities[::-1], relations=knowledge.relations[::-1]))
    assert save(again.to_arrays()) == save(model.to_arrays())


def test_a_stored_model_predicts_alike_with_numpy_alone(model, tmp_path):
    content = save(model.to_arrays())
    assert predict(CompletionModel.from_arrays(load(content)), "person0") == predict(model, "person0")
    (tmp_path / "model").write_bytes(content)
    script = """
import sys
from safetensors.numpy import load_file
from kgbuild.completion import evaluation, model, prediction
assert prediction.predict(model.CompletionModel.from_arrays(load_file(sys.argv[1])), "person0")
assert not {"torch", "scipy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)


def test_embeddings_give_the_factorization_score(model):
    best = predict(model, "land0")[0]
    entities, relations = model.entity_embeddings(), model.relation_embeddings()
    vectors = entities[best.link.subject], relations[best.link.relation], entities[best.link.object]
    s, r, o = (real + 1j * imaginary for real, imaginary in (np.split(vector, 2) for vector in vectors))
    assert best.factorization_score == pytest.approx((s * r * o.conj()).sum().real, abs=1e-4)


def test_refreshing_follows_added_and_removed_facts(model, world, knowledge_of, link):
    facts = [fact for fact in world[0] if "person0" not in fact and fact.relation != 3]
    knowledge = knowledge_of([*facts, link("person-new", "PLACE_OF_BIRTH", "town3")])
    fresh = refresh(model, replace(knowledge, relations=[r for r in knowledge.relations if r.id != 3]))
    assert {proposal.link for proposal in predict(fresh, "person-new", top=2)} == {
        link("person-new", "COUNTRY_OF_CITIZENSHIP", "land3"),
        link("person-new", "CHEERS_FOR", "team4"),
    }
    assert all("person0" not in proposal.link for proposal in predict_all(fresh))
    assert predict(refresh(model, knowledge_of(world[0])), "person0") == predict(model, "person0")


def test_a_doubtful_second_country_neither_shows_nor_leads_anywhere(knowledge_of, link):
    facts = [link(person, "PLACE_OF_BIRTH", "town") for person in ("person1", "person2")]
    facts += [link("town", "COUNTRY", "land1"), link("person2", "COUNTRY_OF_CITIZENSHIP", "land3")]
    knowledge = knowledge_of(facts, others=["land2"])
    model = fit(replace(knowledge, facts=[*knowledge.facts, KnownFact(*link("town", "COUNTRY", "land2"), 0.6)]))
    assert [proposal.link for proposal in predict_all(model)] == [link("person1", "COUNTRY_OF_CITIZENSHIP", "land1")]
    assert predict(model, "person2", relation=2)[0].link.object == "land1"


def test_one_imported_fact_does_not_let_guesses_through(knowledge_of, link):
    chance = random.Random(0)
    links = {link(f"person{chance.randrange(200)}", "CHEERS_FOR", f"team{chance.randrange(60)}") for _ in range(1200)}
    knowledge = knowledge_of(sorted(links))

    def shown(imported_count):
        facts = [fact._replace(imported=number < imported_count) for number, fact in enumerate(knowledge.facts)]
        model = fit(replace(knowledge, facts=facts))
        return sum(len(predict(model, f"person{number}")) for number in range(10))

    assert shown(0) == shown(1) < shown(len(links))
