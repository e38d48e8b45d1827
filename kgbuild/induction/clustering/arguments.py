"""The entities that the decoder reconstructs. Two mentions are one entity if their names fold alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kgbuild.entities.names import name_key
from kgbuild.records.text import MarkedPair, Triple

Indices = NDArray[np.int64]


class Arguments(NamedTuple):
    names: Sequence[str]
    """Each entity's first spelling. Those that only a known triple names come last."""
    ends: Indices
    """[pairs, 2]: subject and object."""
    triples: Indices = np.zeros((0, 3), np.int64)
    """[known triples, 3]: subject, relation, object."""
    known_relations: Sequence[str] = ()
    """The triples' relations, which are the autoencoder's first states."""


def number_arguments(pairs: Sequence[MarkedPair], known: Sequence[Triple] = ()) -> Arguments:
    entities: dict[str, tuple[int, str]] = {}

    def number(name: str) -> int:
        return entities.setdefault(name_key(name), (len(entities), name))[0]

    ends = [[number(pair.text[start:end]) for start, end in (pair.subject, pair.object)] for pair in pairs]
    relations = {name: state for state, name in enumerate(sorted({triple.relation for triple in known}))}
    triples = [[number(subject), relations[relation], number(object_)] for subject, relation, object_ in known]
    names = [name for _, name in entities.values()]
    return Arguments(names, np.array(ends, np.int64), np.array(triples, np.int64).reshape(-1, 3), list(relations))


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
