from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

from kgbuild.induction.autoencoder import Decoder, Encoded, Settings, train_autoencoder
from kgbuild.induction.clustering.guidance import fix_known
from kgbuild.induction.clustering.metrics import agreement
from kgbuild.induction.clustering.sparse import LogLinearEncoder, published_settings, scalable_settings, train_sparse
from kgbuild.records.progress import Reporter


def test_the_published_settings_are_those_of_the_paper():
    assert published_settings("rescal", 0) == Settings(
        "rescal",
        dimension=30,
        epochs=5,
        batch_size=100,
        rate=0.1,
        negatives=20,
        regularization=0.1,
        entropy_weight=0.25,
    )
    assert [published_settings(decoder, 0).entropy_weight for decoder in ("e", "hybrid")] == [0.01, 0.1]


def test_the_encoder_is_equation_1_and_an_epoch_bears_its_whole_penalty():
    dense = np.array([[1, 0, 1, 0], [0, 0, 0, 0], [1, 1, 0, 0], [1, 0, 0, 1]], np.float32)
    features = csr_array(dense)
    encoder = LogLinearEncoder(features, 3, 0)
    torch.testing.assert_close(encoder(features).logits, torch.from_numpy(dense) @ encoder.weights)
    penalty = encoder(features[:3]).penalty + encoder(features[3:]).penalty
    assert penalty.item() == pytest.approx(encoder.weights.square().sum().item())


@pytest.mark.parametrize(
    "settings", [published_settings("hybrid", 0), scalable_settings("hybrid", 0, 1500)], ids=["paper", "sparse"]
)
def test_planted_relations_are_found(planted, settings):
    features, arguments, relations = planted
    labels = train_sparse(features, arguments, 3, settings, Reporter()).label(features)
    assert agreement(relations.tolist(), labels.tolist()).b3_f1 > 0.7


@pytest.mark.parametrize("decoder", ["rescal", "e", "hybrid"])
def test_known_triples_teach_the_encoder_their_relations(planted, decoder):
    features, arguments, relations = planted
    triples = np.column_stack([arguments.ends[:, 0], relations, arguments.ends[:, 1]])[:300]
    guided = arguments._replace(ends=arguments.ends[300:], triples=triples, known_relations="abc")
    encoder = train_sparse(features[300:], guided, 3, replace(published_settings(decoder, 0), epochs=2), Reporter())
    assert (encoder.label(features) == relations).mean() > 0.9


def test_what_the_triples_taught_stays_fixed(planted):
    arguments = planted[1]._replace(triples=np.array([[0, 0, 5]]))
    decoder = Decoder(30, 2, Settings())
    fix_known(decoder, arguments)
    before = [weights.clone() for weights in decoder.parameters()]
    ends, weights = torch.from_numpy(arguments.ends), list(decoder.parameters())
    train_autoencoder(lambda rows: Encoded(torch.zeros(len(rows), 2)), weights, decoder, ends, Settings(epochs=1))
    unchanged = [(old == new).all(1).nonzero().flatten().tolist() for old, new in zip(before, weights, strict=True)]
    assert unchanged == [[0], [0, 5]]
