"""Scoring functions ψ(subject, relation, object), on torch tensors and numpy arrays alike.

An entity is a vector of size d and a relation a flat vector of size `relation_size(d)`. Each ψ is linear in the
relation and affine in either entity, so scoring all objects, subjects or relations is a query vector times a matrix.
Leading dimensions broadcast. Equation numbers are those of Marcheggiani and Titov (2016).
"""

import sys
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, Protocol, TypeAlias

Array: TypeAlias = Any
"""A torch tensor or a numpy array. Training passes the first and prediction the second, without importing torch."""


class Scoring(Protocol):
    def relation_size(self, dimension: int) -> int:
        """The length of a relation's vector."""

    def object_query(self, subjects: Array, relations: Array) -> Array:
        """[..., d]: its product with an object is ψ, less any term that ignores the object."""

    def subject_query(self, objects: Array, relations: Array) -> Array:
        """[..., d]: its product with a subject is ψ, less any term that ignores the subject."""

    def relation_query(self, subjects: Array, objects: Array) -> Array:
        """[..., relation size]: its product with a relation is ψ. Both arguments have one shape."""


class Rescal:
    """Equation 3: ψ = sᵀ C o."""

    def relation_size(self, dimension: int) -> int:
        return dimension * dimension

    def object_query(self, subjects: Array, relations: Array) -> Array:
        return self._contract("...i,...ij->...j", subjects, relations)

    def subject_query(self, objects: Array, relations: Array) -> Array:
        return self._contract("...j,...ij->...i", objects, relations)

    def relation_query(self, subjects: Array, objects: Array) -> Array:
        return (subjects[..., :, None] * objects[..., None, :]).reshape(*subjects.shape[:-1], subjects.shape[-1] ** 2)

    def _contract(self, equation: str, entities: Array, relations: Array) -> Array:
        dimension = entities.shape[-1]
        matrices = relations.reshape(*relations.shape[:-1], dimension, dimension)
        return _library(entities).einsum(equation, entities, matrices)


class SelectionalPreferences:
    """Equation 4, which is model E of Riedel et al. (2013): ψ = s·c₁ + o·c₂."""

    def relation_size(self, dimension: int) -> int:
        return 2 * dimension

    def object_query(self, subjects: Array, relations: Array) -> Array:
        return _halves(relations)[1] + 0 * subjects  # broadcasts

    def subject_query(self, objects: Array, relations: Array) -> Array:
        return _halves(relations)[0] + 0 * objects

    def relation_query(self, subjects: Array, objects: Array) -> Array:
        return _join(subjects, objects)


class DistMult:
    """Yang et al. (2015): ψ = Σ sᵢ rᵢ oᵢ."""

    def relation_size(self, dimension: int) -> int:
        return dimension

    def object_query(self, subjects: Array, relations: Array) -> Array:
        return subjects * relations

    def subject_query(self, objects: Array, relations: Array) -> Array:
        return objects * relations

    def relation_query(self, subjects: Array, objects: Array) -> Array:
        return subjects * objects


class ComplEx:
    """Trouillon et al. (2016): ψ = Re Σ sᵢ rᵢ conj(oᵢ). A vector holds its real parts, then its imaginary ones."""

    def relation_size(self, dimension: int) -> int:
        return dimension

    def object_query(self, subjects: Array, relations: Array) -> Array:
        (a, b), (c, d) = _halves(subjects), _halves(relations)
        return _join(a * c - b * d, a * d + b * c)

    def subject_query(self, objects: Array, relations: Array) -> Array:
        return self.relation_query(relations, objects)

    def relation_query(self, subjects: Array, objects: Array) -> Array:
        (a, b), (c, d) = _halves(subjects), _halves(objects)
        return _join(a * c + b * d, a * d - b * c)


class Sum:
    """Scoring functions added over shared entities, as in equation 5. A relation holds each one's vector in turn."""

    def __init__(self, *terms: Scoring) -> None:
        self.terms = terms

    def relation_size(self, dimension: int) -> int:
        return sum(term.relation_size(dimension) for term in self.terms)

    def object_query(self, subjects: Array, relations: Array) -> Array:
        return sum(term.object_query(subjects, part) for term, part in self._parts(relations, subjects.shape[-1]))

    def subject_query(self, objects: Array, relations: Array) -> Array:
        return sum(term.subject_query(objects, part) for term, part in self._parts(relations, objects.shape[-1]))

    def relation_query(self, subjects: Array, objects: Array) -> Array:
        return _join(*(term.relation_query(subjects, objects) for term in self.terms))

    def _parts(self, relations: Array, dimension: int) -> Iterator[tuple[Scoring, Array]]:
        sizes = [term.relation_size(dimension) for term in self.terms]
        for term, size, end in zip(self.terms, sizes, accumulate(sizes), strict=True):
            yield term, relations[..., end - size : end]


SCORINGS: dict[str, Scoring] = {
    "rescal": Rescal(),
    "e": SelectionalPreferences(),
    "hybrid": Sum(Rescal(), SelectionalPreferences()),
    "distmult": DistMult(),
    "e+distmult": Sum(SelectionalPreferences(), DistMult()),
    "complex": ComplEx(),
}


def score(scoring: Scoring, subjects: Array, relations: Array, objects: Array) -> Array:
    """ψ of triples: [..., d], [..., relation size], [..., d] -> [...]."""
    return (scoring.relation_query(subjects, objects) * relations).sum(-1)


def score_pairs(scoring: Scoring, subjects: Array, relations: Array, objects: Array) -> Array:
    """ψ of pairs under all K relations: [B, d], [K, relation size], [B, d] -> [B, K]."""
    return scoring.relation_query(subjects, objects) @ relations.T


def score_objects(scoring: Scoring, subjects: Array, relations: Array, candidates: Array) -> Array:
    """ψ of n candidate objects under all K relations: [B, d], [K, relation size], [B, n, d] or [n, d] -> [B, K, n]."""
    offsets = score_pairs(scoring, subjects, relations, _library(subjects).zeros_like(subjects))
    return scoring.object_query(subjects[:, None], relations[None]) @ candidates.mT + offsets[..., None]


def score_subjects(scoring: Scoring, objects: Array, relations: Array, candidates: Array) -> Array:
    """ψ of n candidate subjects under all K relations: [B, d], [K, relation size], [B, n, d] or [n, d] -> [B, K, n]."""
    offsets = score_pairs(scoring, _library(objects).zeros_like(objects), relations, objects)
    return scoring.subject_query(objects[:, None], relations[None]) @ candidates.mT + offsets[..., None]


def _library(array: Array) -> Any:
    return sys.modules[type(array).__module__.partition(".")[0]]


def _halves(vectors: Array) -> tuple[Array, Array]:
    half = vectors.shape[-1] // 2
    return vectors[..., :half], vectors[..., half:]


def _join(*parts: Array) -> Array:
    return _library(parts[0]).concatenate(parts, axis=-1)
