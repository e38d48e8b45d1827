"""`induce` on fewrel-16, beside k-means and PromptORE's recipe: `python -m benchmarks.clustering DATA MODEL`.

MODEL is the `held-out` folder of `training.build`, which never saw these relations, nor those of `--pairs tuning`.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.clustering_peers import PromptOre
from kgbuild.connectors.language_model import load_prompt_encoder
from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.extraction.runtime import ContextualExtractor
from kgbuild.induction.clustering.arguments import number_arguments
from kgbuild.induction.clustering.dense import SETTINGS, cluster_views, k_means
from kgbuild.induction.clustering.metrics import agreement
from kgbuild.induction.clustering.space import pair_vectors
from kgbuild.induction.clustering.views import Views, join_views, view_pairs
from kgbuild.operations.inducing import parsed_batches
from kgbuild.records.progress import Reporter
from kgbuild.records.text import MarkedPair
from training.datasets import marked_pairs
from training.extractor import TUNING_RELATIONS

SEEDS = (0, 1, 2)


def chosen_pairs(data: Path, which: str) -> list[MarkedPair]:
    if which == "tuning":
        pairs = [pair for pair in marked_pairs(data, "fewrel-64") if pair.relation in TUNING_RELATIONS]
    else:
        pairs = marked_pairs(data, "fewrel-16")
    seen, chosen = Counter(), []
    for pair in pairs:
        seen[pair.relation] += 1
        if which == "all" or seen[pair.relation] <= 100:
            chosen.append(pair)
    random.Random(0).shuffle(chosen)
    return chosen


def report(name: str, pairs: Sequence[MarkedPair], cluster: Callable[[int], np.ndarray], seeds=SEEDS) -> None:
    """One row: means over the seeds, B³'s standard deviation, and the time of one run."""
    began = time.process_time()
    runs = [agreement([pair.relation for pair in pairs], cluster(seed).tolist()) for seed in seeds]
    seconds = (time.process_time() - began) / len(seeds)
    b3, v_measure, ari, clusters = np.array([(run.b3_f1, run.v_measure, run.ari, run.clusters) for run in runs]).T
    print(
        f"{name:<44} B³ {100 * b3.mean():.1f} ± {100 * b3.std():.1f}  V {100 * v_measure.mean():.1f}  "
        f"ARI {100 * ari.mean():.1f}  {clusters.mean():.0f} clusters  {seconds:.1f} CPU-s",
        flush=True,
    )


def compare(method: str, pairs: Sequence[MarkedPair], views: Views, extractor: ContextualExtractor) -> None:
    count, arguments = len({pair.relation for pair in pairs}), number_arguments(pairs)
    report(f"{method}: k-means", pairs, lambda seed: k_means(pair_vectors(views), count, seed).labels_)
    report(
        f"{method}: autoencoder",
        pairs,
        lambda seed: cluster_views(views, arguments, extractor, count, replace(SETTINGS, seed=seed)),
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("model", type=Path)
    options.add_argument("--pairs", choices=["first", "all", "tuning"], default="first")
    options.add_argument("--promptore", action="store_true", help="also run PromptORE's recipe, which is slow")
    chosen = options.parse_args()
    pairs = chosen_pairs(chosen.data, chosen.pairs)
    parser, extractor, prompter = load_parser("spacy"), load_model(chosen.model).extractor, load_prompt_encoder()
    began = time.process_time()
    views = join_views(view_pairs(batch, extractor, prompter) for batch in parsed_batches(pairs, parser, Reporter()))
    print(f"{len(pairs):,} pairs parsed and encoded in {time.process_time() - began:.1f} CPU-s")
    compare("full", pairs, views, extractor)
    compare("light", pairs, views._replace(mask=views.mask[:, :0]), extractor)
    if chosen.promptore:
        peer, began = PromptOre(), time.process_time()
        vectors, count = peer.vectors(pairs), len({pair.relation for pair in pairs})
        print(f"BERT encoded them in {time.process_time() - began:.1f} CPU-s")
        report("PromptORE's recipe", pairs, lambda seed: k_means(vectors, count, seed).labels_)


if __name__ == "__main__":
    main()
