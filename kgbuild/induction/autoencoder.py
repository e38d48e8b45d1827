"""The relation autoencoder of Marcheggiani and Titov (2016). Equation numbers are the paper's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.factorization.scoring import SCORINGS


@dataclass(frozen=True, slots=True)
class Settings:
    """The defaults are the paper's, §5.3, for its hybrid decoder."""

    decoder: str = "hybrid"
    dimension: int = 30
    epochs: int = 5
    batch_size: int = 100
    rate: float = 0.1
    negatives: int = 20
    regularization: float = 0.1
    entropy_weight: float = 0.1
    """α of equation 10."""
    initial_entropy_weight: float | None = None
    """If given, α is annealed from this."""
    seed: int = 0


class Encoded(NamedTuple):
    """What an encoder says of a batch of pairs."""

    logits: Tensor
    """[pairs, states]: equation 1 before its softmax."""
    prior: Tensor | None = None
    """[pairs, states]: logits to stay close to. The paper's prior is uniform."""
    states: Tensor | None = None
    """[pairs, states]: which states the columns are, if each pair has only a few."""


class Decoder(nn.Module):
    def __init__(self, entities: int, states: int, settings: Settings) -> None:
        super().__init__()
        self.scoring = SCORINGS[settings.decoder]
        generator = torch.Generator().manual_seed(settings.seed)
        vectors = 0.1 * torch.randn(entities, settings.dimension, generator=generator)
        self.entities = nn.Embedding.from_pretrained(vectors, freeze=False, sparse=True)
        size = self.scoring.relation_size(settings.dimension)
        self.relations = nn.Parameter(0.1 * torch.randn(states, size, generator=generator))

    def forward(self, ends: Tensor, negatives: Tensor, states: Tensor | None = None) -> Tensor:
        """The bracket of equation 10, summed over both ends: [pairs, 2], [pairs, 2, n] to [pairs, states]."""
        relations = self.relations if states is None else functional.embedding(states, self.relations)
        true = self.entities(ends)
        subjects, objects = true[:, :1], true[:, 1:]
        scores = (self.scoring.relation_query(subjects, objects) @ relations.mT).mT
        # ψ is affine in each end, so a negative's score is the true score plus a query times the difference.
        differences = (self.entities(negatives) - true[:, :, None]).mT
        queries = self.scoring.subject_query(objects, relations), self.scoring.object_query(subjects, relations)
        false = sum(functional.logsigmoid(-scores - queries[end] @ differences[:, end]).sum(2) for end in (0, 1))
        return 2 * functional.logsigmoid(scores[:, :, 0]) + false


def objective(encoded: Encoded, reconstruction: Tensor, entropy_weight: float) -> Tensor:
    """Equation 10, for each pair. With a prior, the entropy is relative to it."""
    log_posterior = encoded.logits.log_softmax(1)
    log_prior = 0 if encoded.prior is None else encoded.prior.log_softmax(1)
    return (log_posterior.exp() * (reconstruction - entropy_weight * (log_posterior - log_prior))).sum(1)


def train_autoencoder(
    encode: Callable[[Tensor], Encoded], weights: list[nn.Parameter], decoder: Decoder, ends: Tensor, settings: Settings
) -> None:
    """Trains `weights` by AdaGrad: the encoder's, the decoder's or both. `encode` takes row numbers of `ends`."""
    generator = torch.Generator().manual_seed(settings.seed)
    optimizer = torch.optim.Adagrad(weights, settings.rate, initial_accumulator_value=1e-3)
    mentions = ends.flatten()
    last, first = settings.entropy_weight, settings.initial_entropy_weight
    seen, total = 0, settings.epochs * len(ends)
    for _ in range(settings.epochs):
        for rows in torch.randperm(len(ends), generator=generator).to(ends.device).split(settings.batch_size):
            # Drawing mentions, not entities, follows the entities' distribution in the collection.
            drawn = torch.randint(len(mentions), (len(rows), 2, settings.negatives), generator=generator)
            encoded = encode(rows)
            reconstruction = decoder(ends[rows], mentions[drawn.to(ends.device)], encoded.states)
            alpha = last if first is None else first + (last - first) * min(1.0, 2 * seen / total)
            penalty = settings.regularization * len(rows) / len(ends) * decoder.relations.square().sum()
            decoder.zero_grad()
            optimizer.zero_grad()
            (penalty - objective(encoded, reconstruction, alpha).sum()).backward()
            with torch.sparse.check_sparse_tensor_invariants(False):
                optimizer.step()
            seen += len(rows)
