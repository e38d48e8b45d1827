"""The textual relation embedding: co-occurrence counts from every source, and both of the paper's encoders."""

import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import spacy
import torch

from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers import spacy_model
from kgbuild.embedding.cooccurrence import RelationGraph, relation_graph
from kgbuild.embedding.encoders import WIDTH, PathModel
from kgbuild.embedding.training import train_embedding
from kgbuild.entities.names import name_key
from kgbuild.pretraining.linking import Linker
from kgbuild.pretraining.sightings import sightings_of
from kgbuild.records.mentions import LabelledText
from kgbuild.records.text import Triple
from training import datasets
from training.parses import Parses

DISTANT_PER_RELATION = 500
EPOCHS = 12
# Inside a sentence, these are nearly always coincidence: any two countries are in "diplomatic relation".
UNSTATED = {"P530", "P190", "P47"}


def distant_sentences(data: Path) -> list[LabelledText]:
    """Wikipedia's opening sections linked to Wikidata, without the test documents or any link that CoDEx-S tests."""
    names = dict(row[:2] for row in datasets.tab_rows(data / "triples/codex-s/names"))
    tested = {
        frozenset(name_key(names.get(end, end)) for end in (subject, object_))
        for split in ("valid", "test")
        for subject, _, object_ in datasets.tab_rows(data / f"triples/codex-s/{split}")
    }
    triples = [
        Triple(*row)
        for row in datasets.tab_rows(data / "triples/wikidata-named")
        if row[1] not in UNSTATED and frozenset(map(name_key, row[::2])) not in tested
    ]
    titles = {row["title"] for row in datasets.rows(data / "documents/redocred-dev")}
    linker, by_relation = Linker(triples), defaultdict(list)
    for row in datasets.rows(data / "wikipedia/leads"):
        for labelled in linker.label(row["text"], "pairs") if row["title"] not in titles else ():
            by_relation[labelled.facts[0][1]].append(labelled)
    sample = random.Random(0).sample
    return [labelled for own in by_relation.values() for labelled in sample(own, min(len(own), DISTANT_PER_RELATION))]


def build_graph(data: Path, work: Path, withheld: set[str], distant: bool = True) -> RelationGraph:
    known = load_model().relations
    relations = {relation.wikidata: relation for relation in known}
    documents = list(map(datasets.as_labelled_document, datasets.redocred(data)[0]))
    texts = datasets.model_labelled(data)[0] + documents + datasets.training_pairs(data)
    examples = Parses(work).examples(texts + (distant_sentences(data) if distant else []))
    hidden = {relations[name].id for name in withheld & relations.keys()}
    sightings = [
        seen for example in examples for seen in sightings_of(example, relations) if seen[1] // 2 not in hidden
    ]
    return relation_graph(sightings, 2 * len(known))


def train_encoder(graph: RelationGraph, encoder: str) -> tuple[PathModel, float]:
    """Words start from spaCy's vectors, in place of the paper's GloVe, reduced to the encoder's width."""
    counts = Counter(token for path in graph.paths for token in path.split())
    vocabulary = spacy.load(spacy_model.fetch()).vocab
    common = [vocabulary.strings[key] for key in list(vocabulary.vectors.key2row)[:12_000]]
    tokens = sorted({*counts, *(word for word in common if word.isalpha() and word.islower())})
    torch.manual_seed(0)
    model = PathModel(tokens, graph.distributions.shape[1], encoder)
    words = [token for token in tokens if token[0] not in "<>" and vocabulary.has_vector(token.partition("_")[0])]
    vectors = np.array([vocabulary.get_vector(word.partition("_")[0]) for word in words])
    reduced = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0][:, :WIDTH] * len(words) ** 0.5
    model.tokens.weight.data[[model.vocabulary[word] for word in words]] = torch.from_numpy(reduced)
    return model, train_embedding(model, graph, EPOCHS)
