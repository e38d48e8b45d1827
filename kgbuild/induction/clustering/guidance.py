"""§5.5: a decoder that is trained on known triples, and then fixed, guides the encoder."""

from dataclasses import replace
from functools import partial
from math import ceil

import torch
from torch import Tensor

from kgbuild.induction.autoencoder import Decoder, Encoded, Settings, train_autoencoder
from kgbuild.induction.clustering.arguments import Arguments

LEAST_STEPS = 50
"""A handful of triples makes one step an epoch."""


def train_on_triples(decoder: Decoder, arguments: Arguments, settings: Settings) -> None:
    """Equation 10 with an encoder that is certain of each triple's relation."""
    triples = torch.from_numpy(arguments.triples).to(decoder.relations.device)

    def certain(rows: Tensor) -> Encoded:
        return Encoded(decoder.relations.new_zeros(len(rows), 1), states=triples[rows, 1:2])

    epochs = max(settings.epochs, LEAST_STEPS // ceil(len(triples) / settings.batch_size))
    alone = replace(settings, epochs=epochs, shared_negatives=False, dispersion_weight=0.0)
    collection = torch.cat([triples[:, ::2], torch.from_numpy(arguments.ends).to(triples.device)])
    train_autoencoder(certain, list(decoder.parameters()), decoder, triples[:, ::2], alone, collection=collection)


def fix_known(decoder: Decoder, arguments: Arguments) -> None:
    """From now on, only relations and entities that no triple names can change (the paper's footnote 4)."""
    triples = torch.from_numpy(arguments.triples).to(decoder.relations.device)
    for weights, known in ((decoder.relations, triples[:, 1]), (decoder.entities.weight, triples[:, ::2].flatten())):
        weights.register_hook(partial(torch.mul, weights.new_ones(len(weights), 1).index_fill_(0, known, 0)))
