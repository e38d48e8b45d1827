"""Fits the relation autoencoder to a workspace, starting from the pre-trained model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from kgbuild.embedding.combination import Floats
from kgbuild.extraction.states import state_of
from kgbuild.induction.autoencoder import Decoder, Encoded, Settings, train_autoencoder
from kgbuild.induction.candidates import FEATURE_WEIGHTS, Candidates, feature_indices, prior_candidates
from kgbuild.induction.discovery import discover
from kgbuild.induction.labeller import MOST_SHIFT, Labeller
from kgbuild.pretrained_model import PretrainedModel
from kgbuild.records.analysis import LinkedPair
from kgbuild.records.graph import Relation

SETTINGS = Settings(dimension=16, epochs=2, batch_size=512, negatives=5, entropy_weight=2.0)
ENCODER_RATE = 0.01
LEAST_PAIRS = 200
"""On fewer, the decoder has nothing to learn from, and the encoder stays at the prior."""
STATES_PER_PAIR, FEATURES_PER_PAIR = 3, 24
IMPOSSIBLE = -30.0


def fit_labeller(
    pairs: Sequence[LinkedPair],
    model: PretrainedModel,
    *,
    relations: Sequence[Relation],
    anchors: Sequence[tuple[str, int, str]] = (),
    previous: Labeller | None = None,
) -> Labeller:
    """`relations` are all that the workspace has ever had, and `anchors` its imported facts."""
    earlier = previous or Labeller()
    new, wordings = discover(pairs, [*relations, *earlier.relations], anchors, earlier.wordings)
    untrained = Labeller([*earlier.relations, *new], dict(sorted(wordings.items())))
    candidates = prior_candidates(pairs, model, wordings)
    if len(np.unique(candidates.pairs)) < LEAST_PAIRS:
        return untrained
    return replace(untrained, weights=_train_encoder(pairs, candidates, anchors))


class _Encoder(nn.Module):
    """Equation 1 over each pair's likeliest states and *none*, with the pre-trained logit as one more feature."""

    def __init__(self, states: Tensor, prior: Tensor, features: Tensor) -> None:
        super().__init__()
        self.states, self.prior, self.features = states, prior, features
        self.weights = nn.Parameter(torch.zeros(FEATURE_WEIGHTS + 1))

    def forward(self, rows: Tensor) -> Encoded:
        features = self.features[rows].long()
        sums = (self.weights[features] * (features < FEATURE_WEIGHTS)).sum(2)
        prior = self.prior[rows]
        return Encoded(prior + MOST_SHIFT * torch.tanh(sums / MOST_SHIFT), prior, self.states[rows])


def _train_encoder(
    pairs: Sequence[LinkedPair], candidates: Candidates, anchors: Sequence[tuple[str, int, str]]
) -> Floats:
    numbers, rows = np.unique(candidates.pairs, return_inverse=True)
    ends = [pairs[number][:2] for number in numbers.tolist()]
    mentioned = {entity for both in ends for entity in both}
    # §5.5: known triples train the decoder, which then guides the encoder. Here they are pairs of a certain state.
    known = sorted(anchor for anchor in anchors if anchor[0] in mentioned or anchor[2] in mentioned)[: len(ends)]
    certain = [(both, state_of(relation, both[0] == s)) for s, relation, o in known for both in ((s, o), (o, s))]
    ends += [both for both, _ in certain]

    # Column 0 is *none*, whose logit is zero. State -1 stands for it, and for an unused column.
    shape = len(ends), 1 + STATES_PER_PAIR
    states, prior = np.full(shape, -1), np.full(shape, IMPOSSIBLE, dtype=np.float32)
    features = np.full((*shape, FEATURES_PER_PAIR), FEATURE_WEIGHTS, dtype=np.int32)
    prior[:, 0], states[len(numbers) :, 0] = 0, [state for _, state in certain]
    order = np.lexsort((-candidates.logits, rows))
    columns = 1 + np.argsort(order) - np.searchsorted(rows, rows)
    kept = columns <= STATES_PER_PAIR
    states[rows[kept], columns[kept]], prior[rows[kept], columns[kept]] = (
        candidates.states[kept],
        candidates.logits[kept],
    )
    indices, counts = feature_indices(pairs, candidates)
    owners = np.repeat(np.arange(len(counts)), counts)
    slots = np.arange(len(indices)) - np.searchsorted(owners, owners)
    used = kept[owners] & (slots < FEATURES_PER_PAIR)
    features[rows[owners[used]], columns[owners[used]], slots[used]] = indices[used]

    entities, entity_numbers = np.unique(ends, return_inverse=True)
    used_states, state_numbers = np.unique(states, return_inverse=True)
    encoder = _Encoder(*map(torch.from_numpy, (state_numbers.reshape(shape), prior, features)))
    decoder = Decoder(len(entities), len(used_states), SETTINGS)
    numbered_ends = torch.from_numpy(entity_numbers.reshape(-1, 2))
    # A random decoder would only teach the encoder noise, so it first learns from the prior alone.
    train_autoencoder(encoder, list(decoder.parameters()), decoder, numbered_ends, SETTINGS)
    train_autoencoder(
        encoder, [encoder.weights], decoder, numbered_ends, replace(SETTINGS, rate=ENCODER_RATE, epochs=1)
    )
    return encoder.weights.detach().numpy()[:FEATURE_WEIGHTS]
