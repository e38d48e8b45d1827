import pytest

from kgbuild.connectors.models import load_model
from kgbuild.induction.fitting import fit_labeller
from kgbuild.induction.labeller import Labeller
from kgbuild.induction.relation_names import relation_name
from kgbuild.records.graph import Relation
from kgbuild.records.text import Term

MATCHES = "Spain defeated Italy. France defeated Peru. Chile beat Norway. Kenya lost to Ghana. Japan sued Canada."
PARTS = [Term(name, "Part") for name in ("pump", "rotor", "valve", "boiler", "turbine", "fan", "motor", "belt")]


def test_paraphrases_share_a_relation_and_look_alikes_do_not(read):
    assert read(MATCHES).facts.keys() == {
        ("Spain", "DEFEATED", "Italy"),
        ("France", "DEFEATED", "Peru"),
        ("Chile", "DEFEATED", "Norway"),
        ("Ghana", "DEFEATED", "Kenya"),
        ("Japan", "SUED", "Canada"),
    }


def test_an_unlisted_wording_must_recur(read):
    text = "The pump cools the rotor. The fan cools the motor. The valve bypasses the boiler."
    assert read(text, terms=PARTS).facts.keys() == {("pump", "COOLS", "rotor"), ("fan", "COOLS", "motor")}


def test_a_rare_wording_joins_its_neighbour(read):
    text = "The belt runs on the motor. The fan runs on the turbine. The pump runs at the boiler."
    assert ("pump", "RUNS_ON", "boiler") in read(text, terms=PARTS).facts


def test_ids_and_names_survive_retraining_and_storage(read):
    first = Labeller.from_bytes(read(MATCHES).labeller.to_bytes())
    second = read("Russia invaded Poland. Peru beat Chile. Cuba beat Haiti. Mali beat Chad.", previous=first)
    assert second.labeller.relations[: len(first.relations)] == first.relations
    assert ("Peru", "DEFEATED", "Chile") in second.facts
    assert len({relation.id for relation in second.labeller.relations}) == len(first.relations) + 1


def test_imported_facts_anchor_a_wording(read):
    result = read("The pump feeds the boiler. The valve feeds the turbine. The fan feeds the motor.", terms=PARTS)
    ids, model = {name: entity.id for name, entity in result.entities.items()}, load_model()
    source = Relation(1000, "HAS_SOURCE", "imported")
    anchors = [(ids["boiler"], source.id, ids["pump"]), (ids["turbine"], source.id, ids["valve"])]
    labeller = fit_labeller(result.pairs, model, relations=[*model.relations, source], anchors=anchors)
    facts = {fact[:3] for fact in labeller.statements(result.pairs, model)[0]}
    assert facts == {*anchors, (ids["motor"], source.id, ids["fan"])}


@pytest.mark.parametrize(
    ("predicate", "phrases", "name"),
    [
        ("meet with", ["met with", "meeting with", "meet with"], "MET_WITH"),
        ("be bury in", ["was buried in"], "BURIED_IN"),
        ("overthrow", ["was overthrown by", "was overthrown by", "overthrew"], "OVERTHREW"),
        ("supply", ["supplying"], "SUPPLIES"),
    ],
)
def test_names_read_as_statements(predicate, phrases, name):
    assert relation_name(predicate, phrases) == name
