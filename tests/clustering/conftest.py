"""Small sets of pairs whose relations are plain to see."""

import json

import numpy as np
import pytest
from scipy.sparse import csr_array

from kgbuild.induction.clustering.arguments import Arguments

PEOPLE = ["Ada Byron", "Omar Haddad", "Mei Lin", "John Smith", "Rosa Vidal", "Ivan Petrov", "Grace Okafor", "Tom Reed"]
WORDINGS = {
    "born": ("{s} was born in {o}.", "{o} is the birthplace of {s}."),
    "plays": ("{s} plays the {o} in an orchestra.", "The {o} is the instrument of {s}."),
    "works": ("{s} works for {o} as an engineer.", "{o} employs {s}."),
}
OBJECTS = {
    "born": ["Paris", "Lisbon", "Oslo", "Cairo", "Lima", "Dublin", "Vienna", "Madrid"],
    "plays": ["violin", "cello", "flute", "piano", "oboe", "harp", "trumpet", "clarinet"],
    "works": ["Google", "Siemens", "Toyota", "Microsoft", "Boeing", "Intel", "Nokia", "Samsung"],
}


@pytest.fixture(scope="session")
def marked():
    def line(text, subject, object_, **more):
        spans = [[text.index(name), text.index(name) + len(name)] for name in (subject, object_)]
        return {"text": text, "subject": spans[0], "object": spans[1], **more}

    return line


@pytest.fixture(scope="session")
def lines(marked):
    return [
        marked(
            WORDINGS[relation][number % 4 == 3].format(s=person, o=things[number]),
            person,
            things[number],
            relation=relation,
        )
        for number, person in enumerate(PEOPLE)
        for relation, things in OBJECTS.items()
    ]


@pytest.fixture
def jsonl(empty_home):
    def write(lines, name="pairs.jsonl"):
        (empty_home / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        return empty_home / name

    return write


@pytest.fixture(scope="session")
def planted():
    """Features, arguments and relations of 1,500 pairs. Each of three relations has its own wordings and objects."""
    random = np.random.default_rng(0)
    relations = random.integers(3, size=1500)
    ends = np.column_stack([random.integers(15, size=1500), 15 + 5 * relations + random.integers(5, size=1500)])
    wordings = 4 * relations + random.integers(4, size=1500)
    features = csr_array(np.eye(12, dtype=np.float32)[wordings])
    return features, Arguments([str(entity) for entity in range(30)], ends), relations
