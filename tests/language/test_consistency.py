import pytest

from kgbuild.connectors.models import load_model
from kgbuild.induction.consistency import contradicted
from kgbuild.records.analysis import Statement

RELATIONS = load_model().relations
IDS = {relation.name: relation.id for relation in RELATIONS}


def said(subject, relation, object_, confidence, sentences=1):
    return Statement(subject, IDS[relation], object_, confidence, "", ((0, True),) * sentences)


@pytest.mark.parametrize(
    ("relation", "confidence", "against", "falls"),
    [
        ("PLACE_OF_BIRTH", 0.6, 2, True),
        ("PLACE_OF_BIRTH", 0.6, 1, False),
        ("PLACE_OF_BIRTH", 0.85, 20, False),
        ("COUNTRY_OF_CITIZENSHIP", 0.6, 3, False),
        ("COUNTRY_OF_CITIZENSHIP", 0.6, 20, True),
        ("RESIDENCE", 0.6, 20, False),
    ],
)
def test_a_doubtful_second_value(relation, confidence, against, falls):
    weak = said("Ann", relation, "Peru", confidence)
    statements = [weak, said("Ann", relation, "Chile", 0.95, against)]
    assert contradicted(statements, RELATIONS) == ({weak[:3]} if falls else set())


@pytest.mark.parametrize(("relation", "falls"), [("LOCATED_IN", True), ("COUNTRY", False)])
def test_a_region_is_no_country(relation, falls):
    weak = said("Madison", "COUNTRY", "Wisconsin", 0.6)
    towns = [said(town, relation, "Wisconsin", 0.9) for town in "ABCD"]
    statements = [weak, said("Wisconsin", "COUNTRY", "United States", 0.9), *towns]
    assert contradicted(statements, RELATIONS) == ({weak[:3]} if falls else set())


@pytest.mark.parametrize(("sentences", "outer_size", "falls"), [(1, 12, True), (5, 12, False), (1, 50, False)])
def test_a_large_place_in_another_of_its_size(sentences, outer_size, falls):
    weak = said("Texas", "LOCATED_IN", "Ohio", 0.7, sentences)
    sizes = {"Texas": 12, "Ohio": outer_size}
    towns = [said(f"{state}{town}", "LOCATED_IN", state, 0.9) for state in sizes for town in range(sizes[state])]
    assert contradicted([weak, *towns], RELATIONS) == ({weak[:3]} if falls else set())


@pytest.mark.parametrize(
    "text",
    [
        "Illinois is the fourth most productive state in the country, behind California and Texas.",
        "Washington is the most populous state in the West after California.",
    ],
)
def test_a_comparison_places_nothing(read, text):
    assert [fact for fact in read(text).facts if "California" in fact] == []


def test_one_country_does_not_lie_in_another(read):
    facts = read("She was born in Mexico, United States.", "He was born in Cardiff, Wales, United Kingdom.").facts
    assert {subject for subject, _, object_ in facts if object_.startswith("United")} == {"Cardiff", "Wales"}
