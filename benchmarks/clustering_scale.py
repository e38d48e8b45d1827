"""The sparse autoencoder at the paper's scale, on synthetic pairs: `python -m benchmarks.clustering_scale [PAIRS]`."""

import argparse
import resource
import time
from dataclasses import replace

import numpy as np
import torch
from scipy.sparse import csr_array

from kgbuild.induction.clustering.arguments import Arguments
from kgbuild.induction.clustering.metrics import b_cubed
from kgbuild.induction.clustering.sparse import scalable_settings, train_sparse
from kgbuild.records.progress import Reporter

RELATIONS, ENTITY_TYPES = 100, 20
WORDINGS, NOISE = 4, 8
"""A pair's features: some that its relation prefers, some that any may have, and one for each entity."""


def synthetic_pairs(count: int) -> tuple[csr_array, Arguments, np.ndarray]:
    """Each relation joins its own two types of entity. Entities and features follow Zipf's law."""
    random = np.random.default_rng(0)

    def zipf(kinds: int, columns: int) -> np.ndarray:
        return (kinds ** random.random((count, columns), np.float32)).astype(np.int32).clip(1, kinds) - 1

    relations = random.integers(RELATIONS, size=count, dtype=np.int32)
    types = np.column_stack(np.divmod(random.permutation(ENTITY_TYPES**2)[:RELATIONS], ENTITY_TYPES))
    entities, words = count // 8, count // 16
    ends = zipf(entities // ENTITY_TYPES, 2) * ENTITY_TYPES + types[relations]
    wordings = zipf(words // RELATIONS, WORDINGS) * RELATIONS + relations[:, None]
    columns = np.hstack([wordings, words + zipf(words, NOISE), 2 * words + ends + [0, entities]], dtype=np.int32)
    starts = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    features = csr_array((np.ones(columns.size, np.float32), columns.ravel(), starts), (count, 2 * (words + entities)))
    return features, Arguments([""] * entities, ends), relations


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pairs", type=int, nargs="?", default=2_000_000)
    options.add_argument("--epochs", type=int, default=5)
    chosen = options.parse_args()
    features, arguments, relations = synthetic_pairs(chosen.pairs)
    settings = replace(scalable_settings("hybrid", 0, chosen.pairs), epochs=chosen.epochs)
    began, began_cpu = time.perf_counter(), time.process_time()
    labels = train_sparse(features, arguments, RELATIONS, settings, Reporter()).label(features)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - began_cpu
    precision, recall = b_cubed(relations, labels)
    print(f"{chosen.pairs:,} pairs, {features.shape[1]:,} features, {len(arguments.names):,} entities, {settings}")
    print(f"{seconds:.0f} s, {cpu_seconds:.0f} CPU-s on {torch.get_num_threads()} threads")
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB at the peak")
    print(f"B³ {200 * precision * recall / (precision + recall):.1f}")


if __name__ == "__main__":
    main()
