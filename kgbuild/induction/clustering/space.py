"""The pre-trained views as one small vector for each pair, and one for each entity."""

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from kgbuild.extraction.runtime import Floats
from kgbuild.induction.clustering.arguments import Arguments
from kgbuild.induction.clustering.views import Views

DIMENSION = 64
WHITENING = 0.25
"""How far a view's directions are evened out, from 0 to 1."""
WEIGHTS = {"mask": 4.0, "pair": 1.0, "object": 1.0, "path": 1.0, "subject": 0.5}
"""Each view's part in the product of two pairs' vectors."""


def pair_vectors(views: Views) -> Floats:
    """[pairs, DIMENSION], of unit length."""
    # The extractor's pair vector says which end comes first, which is no part of a relation.
    undirected = views._replace(pair=_centred_by(views.subject_first[:, 0] > 0, views.pair))._asdict()
    parts = [
        weight**0.5 * _reduced(undirected[name], DIMENSION) for name, weight in WEIGHTS.items() if undirected[name].size
    ]
    return _principal(np.hstack(parts), DIMENSION, 0.0)


def mention_sums(views: Views, arguments: Arguments) -> Floats:
    """[mentioned entities, width]"""
    sums = np.zeros((arguments.ends.max() + 1, views.subject.shape[1]), np.float32)
    np.add.at(sums, arguments.ends[:, 0], views.subject)
    np.add.at(sums, arguments.ends[:, 1], views.object)
    return sums


def entity_vectors(vectors: Floats, dimension: int) -> Floats:
    """How often an entity is mentioned must not count."""
    return _reduced(normalize(vectors), dimension)


def _reduced(vectors: Floats, dimension: int) -> Floats:
    return _principal(normalize(_centred(vectors)), dimension, WHITENING)


def _centred(vectors: Floats) -> Floats:
    return np.asarray(vectors - vectors.mean(0))


def _centred_by(groups: np.typing.NDArray[np.bool_], vectors: Floats) -> Floats:
    centred = vectors.copy()
    for group in np.unique(groups):
        centred[groups == group] = _centred(vectors[groups == group])
    return centred


def _principal(vectors: Floats, dimension: int, whitening: float) -> Floats:
    """Unit vectors of principal components. Too few vectors leave the last ones zero."""
    directions, sizes, _ = randomized_svd(_centred(vectors), dimension, n_iter=2, random_state=0)
    components = normalize(directions * sizes ** (1 - whitening))
    return np.pad(components, ((0, 0), (0, dimension - components.shape[1])))
