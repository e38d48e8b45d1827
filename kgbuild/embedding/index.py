"""Nearest textual relations by the cosine of their embeddings."""

from typing import Self

import faiss
import numpy as np
from numpy.typing import NDArray

EXACT_UP_TO = 200_000
"""Below this, a full scan takes a few milliseconds and nothing has to be built."""
VECTORS_PER_CELL, CELLS_SEARCHED = 1_000, 48


class PathIndex:
    def __init__(self, index: faiss.Index) -> None:
        # FAISS and torch each bring an OpenMP runtime, and the two can crash if both start threads.
        faiss.omp_set_num_threads(1)
        self._index = index

    @classmethod
    def build(cls, vectors: NDArray[np.float32]) -> Self:
        count, size = vectors.shape
        kind = "Flat" if count <= EXACT_UP_TO else f"IVF{count // VECTORS_PER_CELL},Flat"
        built = cls(faiss.index_factory(size, kind, faiss.METRIC_INNER_PRODUCT))
        units = _units(vectors)
        if not built._index.is_trained:
            faiss.extract_index_ivf(built._index).nprobe = CELLS_SEARCHED
            built._index.train(units[:: VECTORS_PER_CELL // 50])
        built._index.add(units)
        return built

    def search(self, vector: NDArray[np.float32], top: int) -> list[tuple[int, float]]:
        """Rows with their cosines, nearest first."""
        cosines, rows = self._index.search(_units(vector[None]), max(1, min(top, self._index.ntotal)))
        return [(row, cosine) for row, cosine in zip(rows[0].tolist(), cosines[0].tolist(), strict=True) if row >= 0][
            :top
        ]

    def to_bytes(self) -> bytes:
        return bytes(faiss.serialize_index(self._index))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(faiss.deserialize_index(np.frombuffer(content, dtype=np.uint8)))


def _units(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    units = np.array(vectors, dtype=np.float32, order="C")
    faiss.normalize_L2(units)
    return units
