import random

import pytest

from kgbuild.completion.fitting import fit
from kgbuild.completion.records import Knowledge, KnownFact, Link
from kgbuild.records.graph import Entity, Relation

RELATIONS = [
    Relation(0, "PLACE_OF_BIRTH", "known", "P19", False, True, ("Person",), ("Place",)),
    Relation(1, "COUNTRY", "known", "P17", False, False, ("Place",), ("Place",)),
    Relation(2, "COUNTRY_OF_CITIZENSHIP", "known", "P27", False, False, ("Person",), ("Place",)),
    Relation(3, "SPOUSE", "known", "P26", True, False, ("Person",), ("Person",)),
    Relation(4, "CHILD", "known", "P40", False, False, ("Person",), ("Person",)),
    Relation(7, "CHEERS_FOR", "discovered"),
]
IDS = {relation.name: relation.id for relation in RELATIONS}


@pytest.fixture(scope="session")
def link():
    return lambda subject, name, object_: Link(subject, IDS[name], object_)


@pytest.fixture(scope="session")
def knowledge_of():
    """Names that start with "person" are people, and the rest places."""

    def build(links, others=(), **more):
        names = sorted({*others, *(end for one in links for end in (one.subject, one.object))})
        entities = [Entity(name, name, "Person" if name.startswith("person") else "Place") for name in names]
        return Knowledge(entities, RELATIONS, [KnownFact(*one) for one in links], **more)

    return build


@pytest.fixture(scope="session")
def world(link):
    """Facts, and facts held out. People are citizens where they were born, and cheer for the next town's team."""
    chance = random.Random(0)
    facts = [link(f"town{town}", "COUNTRY", f"land{town % 6}") for town in range(24)]
    held_out = []
    for number in range(300):
        person, town = f"person{number}", chance.randrange(24)
        facts.append(link(person, "PLACE_OF_BIRTH", f"town{town}"))
        (held_out if number % 10 == 0 else facts).append(link(person, "COUNTRY_OF_CITIZENSHIP", f"land{town % 6}"))
        (held_out if number % 10 == 1 else facts).append(link(person, "CHEERS_FOR", f"team{(town + 1) % 24}"))
        if number % 4 == 0:
            facts.append(link(person, "SPOUSE", f"person{number + 1}"))
    return facts, held_out


@pytest.fixture(scope="session")
def model(world, knowledge_of):
    return fit(knowledge_of(world[0]))
