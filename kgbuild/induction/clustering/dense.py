"""The autoencoder on pre-trained vectors, started from k-means."""

import warnings
from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from kgbuild.extraction.runtime import ContextualExtractor, Floats
from kgbuild.induction.autoencoder import Decoder, Encoded, Settings, draw_negatives, train_autoencoder
from kgbuild.induction.clustering.arguments import Arguments, Indices, device
from kgbuild.induction.clustering.guidance import train_on_triples
from kgbuild.induction.clustering.space import entity_vectors, mention_sums, pair_vectors
from kgbuild.induction.clustering.views import Views, view_name

SETTINGS = Settings(epochs=10, batch_size=200, regularization=1.0, entropy_weight=0.5)
DECODER_EPOCHS = 2
RESTARTS = 10
SHARPNESS = 20.0
"""Turns cosines into logits."""
ENTITY_LENGTH, BIAS = 2.0, 2.0
ADVICE_DRAWS = 8
GUIDANCE = 3.0
"""What a known relation adds to a pair's logit if the triples' decoder is sure of it."""


def k_means(vectors: Floats, relations: int, seed: int) -> KMeans:
    # Repeated lines can leave fewer distinct pairs than relations, and then some relations stay unused.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(relations, n_init=RESTARTS, random_state=seed).fit(vectors)


def cluster_views(
    views: Views, arguments: Arguments, extractor: ContextualExtractor, relations: int, settings: Settings
) -> Indices:
    """Each pair's relation."""
    vectors = pair_vectors(views)
    start = k_means(vectors, relations, settings.seed)
    centres, advice = start.cluster_centers_, np.zeros((len(vectors), 0), np.float32)
    if len(arguments.triples):
        advice = _advice(arguments, extractor, settings)
        centres = centres[_known_first(start.labels_, advice, relations)]
    logits = SHARPNESS * vectors @ normalize(centres).T
    logits[:, : advice.shape[1]] += GUIDANCE * advice
    decoder = _text_decoder(mention_sums(views, arguments), relations, settings)
    inputs, prior, ends = map(_tensor, (SHARPNESS * vectors, logits, arguments.ends))
    weights = nn.Parameter(inputs.new_zeros(inputs.shape[1], relations))

    def encode(rows: Tensor) -> Encoded:
        """The decoder sees only the two entities, so the start is kept as the prior: it remembers the wording."""
        return Encoded(prior[rows] + inputs[rows] @ weights, prior[rows])

    # An untrained decoder would only teach the encoder noise.
    train_autoencoder(encode, [decoder.relations], decoder, ends, replace(settings, epochs=DECODER_EPOCHS))
    train_autoencoder(encode, [weights, decoder.relations], decoder, ends, settings)
    return encode(_tensor(np.arange(len(ends)))).logits.argmax(1).cpu().numpy()


def _tensor(array: Floats | Indices) -> Tensor:
    return torch.from_numpy(array).to(device())


def _text_decoder(entities: Floats, relations: int, settings: Settings) -> Decoder:
    """Most entities are seen once, which is too little to learn an embedding from. Theirs come from text, and stay."""
    decoder = Decoder(len(entities), relations, settings).to(device())
    vectors = _tensor(ENTITY_LENGTH * entity_vectors(entities, settings.dimension - 1))
    # Negatives outnumber true entities, so ψ needs a bias. A constant coordinate gives it one.
    decoder.entities = nn.Embedding.from_pretrained(nn.functional.pad(vectors, (0, 1), value=BIAS))
    nn.init.zeros_(decoder.relations)
    return decoder


def _advice(arguments: Arguments, extractor: ContextualExtractor, settings: Settings) -> Floats:
    """[pairs, known relations]: the probability of each, against the others and against none of them.

    A triple has no sentence, so its decoder knows every entity by name alone.
    """
    names = np.array([view_name(name, extractor) for name in arguments.names])
    decoder = _text_decoder(names, len(arguments.known_relations), settings)
    train_on_triples(decoder, arguments, settings)
    ends, generator = _tensor(arguments.ends), torch.Generator().manual_seed(settings.seed)
    draws = [draw_negatives(ends, 0, replace(settings, shared_negatives=True), generator) for _ in range(ADVICE_DRAWS)]
    with torch.no_grad():
        batches = ends.split(settings.batch_size)
        parts = [torch.stack([decoder(batch, drawn) for drawn in draws]).mean(0) for batch in batches]
    # What a decoder reaches that can't tell the true entity from its n negatives: it gives each the odds 1 : n.
    indifferent = -2 * (np.log1p(settings.negatives) + settings.negatives * np.log1p(1 / settings.negatives))
    return nn.functional.pad(torch.cat(parts), (0, 1), value=indifferent).softmax(1)[:, :-1].cpu().numpy()


def _known_first(clusters: Indices, advice: Floats, relations: int) -> Indices:
    """An order of the clusters in which each known relation gets the one whose pairs fit it best."""
    fits = np.zeros((relations, advice.shape[1]))
    np.add.at(fits, clusters, advice - advice.mean(0))
    _, matched = linear_sum_assignment(fits.T, maximize=True)
    return np.concatenate([matched, np.delete(np.arange(relations), matched)])
