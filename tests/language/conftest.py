"""The real parser and the shipped model, run in memory on texts of the tests' own."""

from typing import NamedTuple

import pytest

from kgbuild.analyst import Analyst
from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.entities.resolution import resolve_entities
from kgbuild.induction.fitting import fit_labeller
from kgbuild.pairing.paths import Paths
from kgbuild.parsing.sentences import parse_documents
from kgbuild.records.analysis import LinkedPair
from kgbuild.records.mentions import mention_at
from kgbuild.records.text import Document


class Read(NamedTuple):
    entities: dict
    facts: dict
    """Each triple of names, with the sentences that it cites."""
    pairs: list
    labeller: object


@pytest.fixture(scope="session")
def spacy_parser():
    return load_parser("spacy")


@pytest.fixture(scope="session")
def parse(spacy_parser):
    return lambda text: next(parse_documents(spacy_parser, [Document(text)]))


@pytest.fixture(scope="session")
def paths_of(parse):
    """The paths of a sentence whose mentions are the given names."""

    def paths(text, *names):
        (sentence,) = parse(text)
        spans = [(text.index(name), text.index(name) + len(name)) for name in names]
        return Paths(sentence, [mention_at(sentence, span, "Thing") for span in spans])

    return paths


@pytest.fixture(scope="session")
def read(spacy_parser):
    model = load_model()

    def read(*texts, terms=(), previous=None):
        analyses = list(Analyst(spacy_parser, model, terms).analyse(list(map(Document, texts))))
        entities, ids = resolve_entities({str(number): one.referents for number, one in enumerate(analyses)})
        by_id, pairs, cited = {entity.id: entity for entity in entities}, [], []
        for number, analysis in enumerate(analyses):
            for pair in analysis.pairs:
                first, second = (by_id[ids[str(number)][end]] for end in (pair.first, pair.second))
                pairs.append(LinkedPair(first.id, second.id, first.type, second.type, pair))
                cited.append([texts[number][slice(*analysis.passages[at])] for at in (*pair.antecedents, pair.passage)])
        labeller = fit_labeller(pairs, model, relations=model.relations, previous=previous)
        names = {relation.id: relation.name for relation in (*model.relations, *labeller.relations)}
        facts = {
            (by_id[fact.subject].name, names[fact.relation_id], by_id[fact.object].name): cited[fact.sources[0][0]]
            for fact in labeller.statements(pairs, model)[0]
        }
        return Read({entity.name: entity for entity in entities}, facts, pairs, labeller)

    return read
