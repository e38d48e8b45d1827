"""What a factorization is trained with, and what it learns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgbuild.factorization.scoring import SCORINGS


@dataclass(frozen=True, slots=True)
class Recipe:
    scoring: str = "complex"
    """A key of `SCORINGS`."""
    dimension: int = 64
    epochs: int = 20
    batch_size: int = 1024
    negatives: int = 512
    """Entities drawn for each batch, beside those that it names."""
    rate: float = 0.1
    initial_scale: float = 1e-3
    regularization: float = 0.05
    relation_weight: float = 1.0
    """The weight of predicting a pair's relation (Chen, Minervini, Riedel and Stenetorp, 2021)."""
    text_weight: float = 0.25
    """The weight of a textual relation beside a fact's: τ of Toutanova et al. (2015)."""
    text_share: float = 1.0
    """The most mentions that an epoch takes for each fact."""


@dataclass(frozen=True, slots=True)
class Embeddings:
    scoring: str
    entities: NDArray[np.float32]
    """[entities, d]"""
    relations: NDArray[np.float32]
    """[relations, relation size]"""
    projection: NDArray[np.float32]
    """[path embedding size, 2 × relation size]: from a textual relation to its vectors, forwards and backwards."""

    def queries(self, subjects: NDArray[np.int64], relations: NDArray[np.int64]) -> NDArray[np.float32]:
        """[n, d]: times `entities`, these rank the objects."""
        queries: NDArray[np.float32] = SCORINGS[self.scoring].object_query(
            self.entities[subjects], self.relations[relations]
        )
        return queries

    def reverse_queries(self, objects: NDArray[np.int64], relations: NDArray[np.int64]) -> NDArray[np.float32]:
        """[n, d]: times `entities`, these rank the subjects."""
        queries: NDArray[np.float32] = SCORINGS[self.scoring].subject_query(
            self.entities[objects], self.relations[relations]
        )
        return queries
