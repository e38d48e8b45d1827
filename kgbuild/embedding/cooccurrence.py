"""Global co-occurrence of textual and knowledge-base relations: Chen et al. (2019), §3.1."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.pairing.paths import MAX_PATH_TOKENS, reverse_path

LEAST_OCCURRENCES = 2


class RelationGraph(NamedTuple):
    paths: list[str]
    distributions: NDArray[np.float32]
    """[paths, states + 1]: each row sums to one. The last column is *none*."""
    occurrences: NDArray[np.float32]


def is_informative(path: str) -> bool:
    """The paper's filters 2 and 3: not too long, and not the same from both ends, as "X and Y" is."""
    tokens = path.split()
    return 0 < len(tokens) <= MAX_PATH_TOKENS and path != reverse_path(path) and tokens not in (["<conj"], [">conj"])


def relation_graph(
    sightings: Iterable[tuple[str, int]], states: int, least_occurrences: int = LEAST_OCCURRENCES
) -> RelationGraph:
    """Each sighting is a path and a state that held between its ends. State -1 is *none*."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for path, state in sightings:
        counts[path][state] += 1
    paths = sorted(path for path, own in counts.items() if own.total() >= least_occurrences and is_informative(path))
    table = np.zeros((len(paths), states + 1), dtype=np.float32)
    for row, path in zip(table, paths, strict=True):
        row[list(counts[path])] = list(counts[path].values())
    occurrences = table.sum(1)
    return RelationGraph(paths, table / occurrences[:, None], occurrences)
