import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.connectors.models import load_model
from kgbuild.embedding import index
from kgbuild.embedding.cooccurrence import relation_graph
from kgbuild.embedding.encoders import ENCODERS, PathModel
from kgbuild.embedding.training import train_embedding
from kgbuild.pretraining.linking import Linker
from kgbuild.records.text import Triple

BORN, DIED = "<nsubj:pass bear >obl:in", "<nsubj die >obl:in"


def test_counts_are_filtered_and_normalised():
    filtered = ["<nsubj meet >nsubj", ">conj", " ".join(["<obj x"] * 5 + [">obj"])]
    sightings = [(BORN, 0)] * 3 + [(BORN, -1), (DIED, 1)] + [(path, 0) for path in filtered * 2]
    graph = relation_graph(sightings, states=2)
    assert graph.paths == [BORN]
    assert graph.distributions.tolist() == [[0.75, 0, 0.25]]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from([BORN, DIED, ">appos"]), st.integers(-1, 3))))
def test_each_path_has_a_distribution(sightings):
    graph = relation_graph(sightings, states=4)
    assert np.allclose(graph.distributions.sum(1), 1)
    assert graph.occurrences.tolist() == [sum(path == seen for seen, _ in sightings) for path in graph.paths]


@pytest.mark.parametrize("encoder", ENCODERS)
def test_both_encoders_learn_the_distributions_and_survive_storage(encoder):
    graph = relation_graph([(BORN, 0)] * 3 + [(BORN, -1)] + [(DIED, 1)] * 4, states=2)
    torch.manual_seed(0)
    model = PathModel(sorted({*BORN.split(), *DIED.split()}), 3, encoder)
    train_embedding(model, graph, epochs=60)
    model = PathModel.from_bytes(model.to_bytes())
    predicted = model.relations(torch.from_numpy(model.embed(graph.paths))).softmax(1).detach()
    assert np.allclose(predicted, graph.distributions, atol=0.1)


def test_the_shipped_embedding_puts_paraphrases_together():
    paths = ["<nsubj study >obl:at", BORN, "<nsubj marry >obj", "<nsubj:pass found >obl:by"]
    queries = [
        "<nsubj graduate >obl:from",
        "<nsubj:pass bear >obl:at",
        "<nsubj wed >obj",
        "<nsubj:pass establish >obl:by",
    ]
    built = index.PathIndex.build(load_model().embed_paths(paths))
    assert [built.search(vector, 1)[0][0] for vector in load_model().embed_paths(queries)] == [0, 1, 2, 3]


@pytest.mark.parametrize("exact_up_to", [100, 100_000])
def test_the_index_finds_a_vector_itself(monkeypatch, exact_up_to):
    monkeypatch.setattr(index, "EXACT_UP_TO", exact_up_to)
    vectors = np.random.default_rng(0).normal(size=(4000, 8)).astype(np.float32)
    found = index.PathIndex.from_bytes(index.PathIndex.build(vectors).to_bytes()).search(3 * vectors[17], 5)
    assert found[0] == (17, pytest.approx(1))
    assert len(found) == 5


def test_distant_supervision_links_whole_names_only():
    linker = Linker([Triple("New York City", "P17", "United States"), Triple("York", "P17", "England")])
    text = "New York City's port[2] is in the United States. York is old. New York City is far from England."
    (labelled,) = linker.label(text, "pairs")
    assert [labelled.text[slice(*entity.spans[0])] for entity in labelled.entities] == [
        "New York City",
        "United States",
    ]
    assert labelled.facts == [(0, "P17", 1)]
    assert [len(found.facts) for found in linker.label(text, "document")] == [1, 0]
