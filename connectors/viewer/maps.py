"""t-SNE maps of textual relations and of entities, as the two papers draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_POINTS = 600
MIN_POINTS = 5


class TextualRelation(NamedTuple):
    phrase: str
    relation: str
    """The name of the relation that its facts have."""
    vector: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Maps:
    textual_relations: Sequence[TextualRelation] = ()
    """Commonest first: only the first `MAX_POINTS` are drawn."""
    entities: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)
    """Vectors by entity id. The best connected entities are drawn."""


def lay_out(vectors: Sequence[NDArray[np.float32]]) -> list[list[float]]:
    """A place in the unit square for each vector, or no places if too few differ to make a map."""
    distinct, rows = np.unique(np.array(vectors, np.float32), axis=0, return_inverse=True)
    if len(distinct) < MIN_POINTS:
        return []
    from sklearn.manifold import TSNE  # takes a second to import

    tsne = TSNE(perplexity=min(20.0, len(distinct) / 4), metric="cosine", max_iter=500, angle=0.8, random_state=0)
    places = tsne.fit_transform(distinct)
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return list(places[rows].astype(float).round(4).tolist())
