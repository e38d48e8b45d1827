"""The relation autoencoder of Marcheggiani and Titov (2016). Equation numbers are the paper's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.factorization.scoring import SCORINGS, score_objects, score_pairs, score_subjects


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
    """If given, α is annealed from this, over the first half of training."""
    dispersion_weight: float = 0.0
    """Of Simon et al.'s (2019) loss against collapse."""
    shared_negatives: bool = False
    """One draw serves a whole batch. The objective's expectation is the same, at a fraction of the cost."""
    seed: int = 0


class Encoded(NamedTuple):
    """What an encoder says of a batch of pairs."""

    logits: Tensor
    """[pairs, states]: equation 1 before its softmax."""
    prior: Tensor | None = None
    """[pairs, states]: logits to stay close to. The paper's prior is uniform."""
    states: Tensor | None = None
    """[pairs, states]: which states the columns are, if each pair has only a few."""
    penalty: Tensor | float = 0.0
    """The batch's share of the squared norm of the encoder's weights."""


class _LogSigmoid(torch.autograd.Function):
    """log σ. torch's own goes through log1p, which takes a processor over ten times as long as all of this."""

    @staticmethod
    def forward(context: Any, scores: Tensor) -> Tensor:
        context.save_for_backward(scores)
        # Far below zero, σ would underflow, and log σ(x) is x.
        return scores.clamp_min(-30).sigmoid_().log_().clamp_max_(scores)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        scores: Tensor = context.saved_tensors[0]
        return scores.neg().sigmoid_().mul_(gradients[0])


log_sigmoid: Callable[[Tensor], Tensor] = _LogSigmoid.apply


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
        """The bracket of equation 10, summed over both ends: [pairs, 2], [pairs, 2, n] to [pairs, states].

        Negatives of shape [2, n] are shared by all the pairs.
        """
        if negatives.dim() == 2:
            return self._against_shared(self.entities(ends), self.entities(negatives))
        relations = self.relations if states is None else functional.embedding(states, self.relations)
        true = self.entities(ends)
        subjects, objects = true[:, :1], true[:, 1:]
        scores = (self.scoring.relation_query(subjects, objects) @ relations.mT).mT
        # ψ is affine in each end, so a negative's score is the true score plus a query times the difference.
        differences = (self.entities(negatives) - true[:, :, None]).mT
        queries = self.scoring.subject_query(objects, relations), self.scoring.object_query(subjects, relations)
        false = sum(log_sigmoid(-scores - queries[end] @ differences[:, end]).sum(2) for end in (0, 1))
        return 2 * log_sigmoid(scores[:, :, 0]) + false

    def _against_shared(self, true: Tensor, negatives: Tensor) -> Tensor:
        """Each negative meets each relation once, and one matrix product then scores it against every pair."""
        subjects, objects = true.unbind(1)
        scores = score_pairs(self.scoring, subjects, self.relations, objects).float()
        # ψ is linear in the relation, so the relations' negatives give -ψ.
        false = (
            score_objects(self.scoring, negatives[0], -self.relations, objects),
            score_subjects(self.scoring, negatives[1], -self.relations, subjects),
        )
        return 2 * log_sigmoid(scores) + sum(log_sigmoid(end).sum(0).T for end in false)


def objective(encoded: Encoded, reconstruction: Tensor, entropy_weight: float) -> Tensor:
    """Equation 10, for each pair. With a prior, the entropy is relative to it."""
    log_posterior = encoded.logits.log_softmax(1)
    log_prior = 0 if encoded.prior is None else encoded.prior.log_softmax(1)
    return (log_posterior.exp() * (reconstruction - entropy_weight * (log_posterior - log_prior))).sum(1)


def dispersion(logits: Tensor) -> Tensor:
    """Simon et al. (2019): how far a batch's use of the states is from uniform, as a KL divergence."""
    shares = logits.softmax(1).mean(0)
    return (shares * (shares * len(shares)).clamp_min(1e-12).log()).sum()


def annealed(settings: Settings, progress: float) -> float:
    """α once this share of training is done."""
    last, first = settings.entropy_weight, settings.initial_entropy_weight
    return last if first is None else first + (last - first) * min(1.0, 2 * progress)


def draw_negatives(mentions: Tensor, pairs: int, settings: Settings, generator: torch.Generator) -> Tensor:
    """Drawing mentions, not entities, follows the entities' distribution in the collection (§4.3.2)."""
    shape = (2, settings.negatives) if settings.shared_negatives else (pairs, 2, settings.negatives)
    return mentions.take(torch.randint(mentions.numel(), shape, generator=generator).to(mentions.device))


def train_autoencoder(
    encode: Callable[[Tensor], Encoded],
    weights: list[nn.Parameter],
    decoder: Decoder,
    ends: Tensor,
    settings: Settings,
    *,
    collection: Tensor | None = None,
    advance: Callable[[int], None] = lambda pairs: None,
) -> None:
    """Trains `weights` by AdaGrad: the encoder's, the decoder's or both.

    `encode` takes row numbers of `ends`. Negatives come from `collection`, or else from `ends`.
    """
    generator = torch.Generator().manual_seed(settings.seed)
    optimizer = torch.optim.Adagrad(weights, settings.rate, initial_accumulator_value=1e-3)
    # bfloat16 is several times as fast on a processor that has it, and far slower on any other.
    halved = settings.shared_negatives and torch.cpu._is_avx512_bf16_supported()
    seen, total = 0, settings.epochs * len(ends)
    for _ in range(settings.epochs):
        for rows in torch.randperm(len(ends), generator=generator).to(ends.device).split(settings.batch_size):
            negatives = draw_negatives(ends if collection is None else collection, len(rows), settings, generator)
            encoded = encode(rows)
            with torch.autocast("cpu", torch.bfloat16, enabled=halved):
                reconstruction = decoder(ends[rows], negatives, encoded.states)
            penalty = encoded.penalty + len(rows) / len(ends) * decoder.relations.square().sum()
            loss = settings.regularization * penalty
            if settings.dispersion_weight:
                loss = loss + settings.dispersion_weight * len(rows) * dispersion(encoded.logits)
            decoder.zero_grad()
            optimizer.zero_grad()
            (loss - objective(encoded, reconstruction, annealed(settings, seen / total)).sum()).backward()
            with torch.sparse.check_sparse_tensor_invariants(False):
                optimizer.step()
            seen += len(rows)
            advance(len(rows))
