"""Learning embeddings by a softmax over objects, with N3 (Lacroix et al., 2018) and relation prediction.

Textual relations join through their frozen embedding and one projection layer (Chen et al., 2019, §4.2).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgbuild.factorization.embeddings import Embeddings, Recipe
from kgbuild.factorization.scoring import SCORINGS

ANSWERS_PER_ROW = 4
"""Triples that share a subject and relation share one softmax, this many at a time."""

# Matrix products are over four times faster in bfloat16 on a CPU that has it, and far slower on any other.
_PRODUCT_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Examples(NamedTuple):
    """Each triple is trained in the direction given, so the caller adds inverses as relations of their own."""

    entity_count: int
    relation_count: int
    facts: NDArray[np.int64]
    """[n, 3]: subject, relation, object."""
    mentions: NDArray[np.int64]
    """[m, 3]: subject, twice a row of `path_vectors` (plus one if read backwards), object."""
    path_vectors: NDArray[np.float32]


@dataclass(slots=True)
class _Table:
    """Parameters with AdaGrad's sums. A step touches only the rows of its batch."""

    values: Tensor
    squares: Tensor

    @classmethod
    def of(cls, values: NDArray[np.float32]) -> "_Table":
        return cls(torch.tensor(values), torch.full(values.shape, 1e-20))

    def step(self, rows: Tensor, values: Tensor, gradient: Tensor, rate: float) -> None:
        squares = self.squares.index_select(0, rows).addcmul_(gradient, gradient)
        self.squares.index_copy_(0, rows, squares)
        self.values.index_copy_(0, rows, values.addcmul_(gradient, squares.rsqrt_(), value=-rate))


class Trainer:
    """Holds the parameters between calls, so that training can go on with more facts."""

    def __init__(self, examples: Examples, recipe: Recipe) -> None:
        self.recipe = recipe
        self.scoring = SCORINGS[recipe.scoring]
        self.random = np.random.default_rng(0)
        size = self.scoring.relation_size(recipe.dimension)
        self.entities, self.relations, self.projection = (
            _Table.of(self.random.standard_normal(shape, np.float32) * recipe.initial_scale)
            for shape in (
                (examples.entity_count, recipe.dimension),
                (examples.relation_count, size),
                (examples.path_vectors.shape[1], 2 * size),
            )
        )

    def embeddings(self) -> Embeddings:
        tables = (self.entities, self.relations, self.projection)
        return Embeddings(self.recipe.scoring, *(table.values.numpy().copy() for table in tables))

    def train(self, examples: Examples, epochs: int) -> None:
        """The learning rate falls to nothing over the second half of the epochs."""
        for epoch in range(epochs if len(examples.facts) else 0):
            rows = self._rows(examples)
            batches = list(self._batches(rows))
            ends = rows[:, [0, *range(2, rows.shape[1])]]
            # How likely each entity is to be among a batch's candidates, by its facts or by the uniform draw.
            uses = np.bincount(ends[ends >= 0], minlength=examples.entity_count) / len(batches)
            drawn = min(1.0, self.recipe.negatives / examples.entity_count)
            inclusion = torch.tensor(1 - np.exp(-uses) * (1 - drawn), dtype=torch.float32)
            for index, batch in enumerate(batches):
                left = 1 - (epoch + index / len(batches)) / epochs
                self._step(batch, examples, inclusion, self.recipe.rate * min(1.0, 2 * left))

    def _rows(self, examples: Examples) -> NDArray[np.int64]:
        """[rows, 2 + ANSWERS_PER_ROW]: subject, relation, objects padded with -1. Paths come after relations."""
        mentions = self.random.permutation(examples.mentions)[: int(len(examples.facts) * self.recipe.text_share)]
        triples = self.random.permutation(
            np.vstack([examples.facts, mentions + np.array([0, examples.relation_count, 0])])
        )
        keys = triples[:, 1] * examples.entity_count + triples[:, 0]
        order = np.argsort(keys, kind="stable")
        triples, keys = triples[order], keys[order]
        columns = (np.arange(len(keys)) - np.searchsorted(keys, keys)) % ANSWERS_PER_ROW
        rows = np.full(((columns == 0).sum(), 2 + ANSWERS_PER_ROW), -1)
        rows[:, :2] = triples[columns == 0, :2]
        rows[np.cumsum(columns == 0) - 1, 2 + columns] = triples[:, 2]
        return rows

    def _batches(self, rows: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
        for batch in np.array_split(self.random.permutation(rows), -(-len(rows) // self.recipe.batch_size)):
            yield batch[np.argsort(batch[:, 1], kind="stable")]

    def _step(self, batch: NDArray[np.int64], examples: Examples, inclusion: Tensor, rate: float) -> None:
        recipe = self.recipe
        present = batch[:, 2:] >= 0
        ends = np.column_stack([batch[:, 0], np.where(present, batch[:, 2:], batch[:, 2:3])])
        drawn = self.random.choice(examples.entity_count, min(recipe.negatives, examples.entity_count), replace=False)
        rows = torch.from_numpy(_padded_union(ends, drawn, examples.entity_count))
        places = torch.searchsorted(rows, torch.from_numpy(ends))
        fact_count = int((batch[:, 1] < examples.relation_count).sum())
        weights = torch.tensor(present, dtype=torch.float32)
        weights[fact_count:] *= recipe.text_weight
        totals = weights.sum(1)

        entities = self.entities.values.index_select(0, rows).requires_grad_()
        relations = self.relations.values.clone().requires_grad_()
        projection = self.projection.values.clone().requires_grad_()
        labels = torch.from_numpy(batch[:fact_count, 1])
        textual = _project(examples, batch[fact_count:, 1] - examples.relation_count, projection)
        subjects = entities.index_select(0, places[:, 0])
        queries = self.scoring.object_query(subjects, torch.cat([relations.index_select(0, labels), textual]))

        loss = (totals[fact_count:] @ textual.abs().pow(3).sum(1)) * recipe.regularization
        if recipe.relation_weight:
            pairs = self.scoring.relation_query(subjects[:fact_count], entities.index_select(0, places[:fact_count, 1]))
            logits = (pairs.to(_PRODUCT_TYPE) @ relations.to(_PRODUCT_TYPE).T).float()
            losses = torch.nn.functional.cross_entropy(logits, labels, reduction="none")
            loss = loss + recipe.relation_weight * (losses @ totals[:fact_count])
        query_gradient, entity_gradient = _softmax_gradients(
            queries.detach(), entities.detach(), places[:, 1:], weights, inclusion[rows]
        )
        (loss + torch.vdot(queries.flatten(), query_gradient.flatten())).backward()

        entity_uses = torch.bincount(places.flatten(), torch.column_stack([totals, weights]).flatten(), len(rows))
        relation_uses = torch.bincount(labels, totals[:fact_count], len(relations))
        assert entities.grad is not None and relations.grad is not None and projection.grad is not None
        entity_gradient = self._add_n3(entities.grad.add_(entity_gradient), entities.detach(), entity_uses)
        relation_gradient = self._add_n3(relations.grad, relations.detach(), relation_uses)
        self.entities.step(rows, entities.detach(), entity_gradient, rate)
        self.relations.step(torch.arange(len(relations)), relations.detach(), relation_gradient, rate)
        self.projection.step(torch.arange(len(projection)), projection.detach(), projection.grad, rate)

    def _add_n3(self, gradient: Tensor, values: Tensor, uses: Tensor) -> Tensor:
        """Adds the gradient of λ Σ|x|³, counted once for each use of a row. ComplEx's |x| is the complex modulus."""
        parts = values.unflatten(1, (2 if self.recipe.scoring == "complex" else 1, -1))
        moduli = parts.square().sum(1, keepdim=True).sqrt_().mul_(3 * self.recipe.regularization * uses[:, None, None])
        gradient.view_as(parts).addcmul_(parts, moduli)
        return gradient


def _padded_union(ends: NDArray[np.int64], drawn: NDArray[np.int64], entity_count: int) -> NDArray[np.int64]:
    """The batch's candidates, filled up to a round number: each new shape of product costs a compiled kernel."""
    chosen = np.zeros(entity_count, bool)
    chosen[ends] = chosen[drawn] = True
    spare = np.flatnonzero(~chosen)
    chosen[np.roll(spare, -drawn[0])[: -int(chosen.sum()) % 64]] = True
    return np.flatnonzero(chosen)


def _project(examples: Examples, paths: NDArray[np.int64], projection: Tensor) -> Tensor:
    """Emb: a textual relation's vector is a projection of its frozen embedding, with one half for each direction."""
    both: Tensor = (torch.from_numpy(examples.path_vectors[paths // 2]) @ projection).unflatten(1, (2, -1))
    return both[torch.arange(len(paths)), torch.from_numpy(paths % 2)]


def _softmax_gradients(
    queries: Tensor, candidates: Tensor, answers: Tensor, weights: Tensor, inclusion: Tensor
) -> tuple[Tensor, Tensor]:
    """Gradients of the weighted -log p(answer | query), for queries [B, d] and candidates [n, d].

    A sampled candidate stands for 1 / inclusion entities, so the sum estimates the softmax over all of them.
    Written out because autograd would make several more passes over the [B, n] matrix.
    """
    queries, candidates = queries.to(_PRODUCT_TYPE), candidates.to(_PRODUCT_TYPE)
    corrections = -inclusion.log().to(_PRODUCT_TYPE)
    logits = torch.addmm(corrections, queries, candidates.T)
    logits.scatter_(1, answers, logits.gather(1, answers) - corrections[answers])
    totals = weights.sum(1, keepdim=True)
    errors = logits.softmax(1).scatter_add_(1, answers, (-weights / totals).to(_PRODUCT_TYPE))
    return (errors @ candidates) * totals, errors.T @ (queries * totals.to(_PRODUCT_TYPE))
