"""A fitted model, and its form as named arrays."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from kgbuild.completion.combination import Combination
from kgbuild.completion.evidence import Evidence

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class CompletionModel:
    evidence: Evidence
    combination: Combination

    def to_arrays(self) -> Arrays:
        """Contiguous numeric arrays, as safetensors takes them."""
        return _flatten(self, "model")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "CompletionModel":
        model: CompletionModel = _restore(cls, "model", arrays)
        return model

    def entity_embeddings(self) -> dict[str, NDArray[np.float32]]:
        """ComplEx vectors by entity id: the real parts, then the imaginary ones."""
        return dict(zip(self.evidence.graph.vocabulary.entities, self.evidence.embeddings.entities, strict=True))

    def relation_embeddings(self) -> dict[int, NDArray[np.float32]]:
        """The same by relation id. With two entities' vectors, these give a link's `factorization_score`."""
        return dict(zip(self.evidence.graph.vocabulary.relations, self.evidence.embeddings.relations[::2], strict=True))


def _is_record(kind: Any) -> bool:
    return is_dataclass(kind) or hasattr(kind, "_fields")


def _flatten(value: Any, name: str) -> Arrays:
    if isinstance(value, np.ndarray):
        return {name: np.ascontiguousarray(value)}
    if not _is_record(type(value)):
        return {f"{name}:json": np.frombuffer(json.dumps(value).encode(), np.uint8)}
    parts = (_flatten(getattr(value, field), f"{name}.{field}") for field in type(value).__annotations__)
    return {key: array for part in parts for key, array in part.items()}


def _restore(kind: Any, name: str, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if _is_record(kind):
        return kind(*(_restore(hint, f"{name}.{field}", arrays) for field, hint in get_type_hints(kind).items()))
    return arrays[name] if name in arrays else json.loads(arrays[f"{name}:json"].tobytes())
