"""Tables 1 and 3 of Marcheggiani and Titov (2016) on fewrel-16: `python -m benchmarks.clustering_paper DATA`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.clustering import chosen_pairs, report
from benchmarks.clustering_peers import agglomerative, rel_lda
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.induction.autoencoder import Settings
from kgbuild.induction.clustering.arguments import Arguments, number_arguments
from kgbuild.induction.clustering.sparse import feature_matrix, published_settings, scalable_settings, train_sparse
from kgbuild.operations.inducing import DECODERS, parsed_batches
from kgbuild.records.progress import Reporter
from kgbuild.records.text import MarkedPair, Triple

RELATIONS = 16


def labels(trained_on: csr_array, tested_on: csr_array, arguments: Arguments, settings: Settings, seed: int):
    return train_sparse(trained_on, arguments, RELATIONS, replace(settings, seed=seed), Reporter()).label(tested_on)


def unsupervised(pairs: Sequence[MarkedPair], features: csr_array) -> None:
    cluster = partial(labels, features, features, number_arguments(pairs))
    for name, decoder in DECODERS.items():
        settings = published_settings(decoder, 0)
        report(f"{name}, as published", pairs, partial(cluster, settings))
        report(f"{name}, without entropy", pairs, partial(cluster, replace(settings, entropy_weight=0.0)))
    report("hybrid, --method sparse", pairs, partial(cluster, scalable_settings("hybrid", 0, len(pairs))))
    report("Rel-LDA", pairs, partial(rel_lda, features, RELATIONS))
    report("agglomerative", pairs, lambda _: agglomerative(features), seeds=[0])


def semi_supervised(pairs: Sequence[MarkedPair], features: csr_array) -> None:
    """§5.5: a quarter's triples train the decoder, a quarter's text trains the encoder, and the rest tests it."""
    quarter, half = len(pairs) // 4, len(pairs) // 2
    known = [Triple(text[slice(*one)], name, text[slice(*other)]) for text, one, other, name in pairs[:quarter]]
    seen = features[:, np.unique(features[quarter:half].indices)]
    cluster = partial(labels, seen[quarter:half], seen[half:])
    guided, alone = number_arguments(pairs[quarter:half], known), number_arguments(pairs[quarter:half])
    for name, decoder in DECODERS.items():
        report(f"{name}, semi-supervised", pairs[half:], partial(cluster, guided, published_settings(decoder, 0)))
    report("hybrid, unsupervised", pairs[half:], partial(cluster, alone, published_settings("hybrid", 0)))


def main(data: Path) -> None:
    pairs = chosen_pairs(data, "all")
    features = feature_matrix(chain.from_iterable(parsed_batches(pairs, load_parser("spacy"), Reporter())), RELATIONS)
    unsupervised(pairs, features)
    semi_supervised(pairs, features)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
