"""Recall@10 and speed of the index on a million textual relations: `python -m benchmarks.path_index WORKSPACE`.

No corpus here has that many, so the workspace's own paths are crossed: the start of one with the end of another.
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from kgbuild.connectors.models import load_model
from kgbuild.embedding.index import PathIndex
from kgbuild.ledger.workspace import Workspace
from kgbuild.operations.state import State
from kgbuild.pairing.paths import MAX_PATH_TOKENS

PATHS, QUERIES, TOP = 1_000_000, 500, 10


def crossed(real: list[str]) -> list[str]:
    draw, paths = random.Random(0), dict.fromkeys(real)
    while len(paths) < PATHS:
        one, other = (path.split() for path in draw.sample(real, 2))
        # Edges stand at the even places and words between them.
        steps = one[: draw.randrange(0, len(one), 2)] + other[draw.randrange(0, len(other), 2) :]
        paths[" ".join(steps[:MAX_PATH_TOKENS])] = None
    return list(paths)


def main(folder: Path) -> None:
    workspace = Workspace(folder.resolve())
    real = [row.path for row in State(workspace, workspace.built_settings()).snapshot.paths(range(PATHS)).values()]
    vectors = normalize(load_model().embed_paths(crossed(real)))
    start = time.perf_counter()
    index = PathIndex.build(vectors)
    print(f"{len(vectors):,} paths, {len(real):,} of them real; built in {time.perf_counter() - start:.1f} s")
    queries = vectors[random.Random(1).sample(range(len(real)), QUERIES)]
    start = time.perf_counter()
    found = [index.search(query, TOP) for query in queries]
    seconds = (time.perf_counter() - start) / QUERIES
    # Paths that differ only in unknown words have one vector, so a hit is judged by its cosine and not its row.
    tenths = [np.partition(vectors @ query, -TOP)[-TOP] for query in queries]
    hits = sum(cosine >= tenth - 1e-6 for own, tenth in zip(found, tenths, strict=True) for _, cosine in own)
    print(f"recall@{TOP} {hits / TOP / QUERIES:.3f}, {1000 * seconds:.1f} ms a search")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
