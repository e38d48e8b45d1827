"""Cluster marked pairs, and measure a clustering. Neither needs a workspace."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import choose_parser, load_parser
from kgbuild.connectors.readers.pairs import read_marked_pairs
from kgbuild.connectors.readers.rows import read_json_lines
from kgbuild.connectors.readers.tables import read_triples
from kgbuild.errors import InputError, ModelError, UsageError
from kgbuild.records.clustering import Agreement
from kgbuild.records.progress import Reporter
from kgbuild.records.text import MarkedPair, Parser

if TYPE_CHECKING:
    from kgbuild.induction.autoencoder import Settings
    from kgbuild.induction.clustering.arguments import Arguments, Indices
    from kgbuild.induction.clustering.marking import ParsedPair
    from kgbuild.induction.clustering.prompting import PromptEncoder
    from kgbuild.pretrained_model import PretrainedModel

METHODS = ("full", "light", "sparse", "paper")
DECODERS = {"hybrid": "hybrid", "rescal": "rescal", "preferences": "e"}
MAX_RELATIONS, MAX_SEED, MAX_ENTROPY = 1000, 2**32 - 1, 1000
PAIRS_AT_ONCE = 500
"""Parses are kept for no more than these, so memory grows only by each pair's vectors or features."""


@dataclass(frozen=True, slots=True)
class Request:
    relations: int
    method: str
    decoder: str
    seed: int
    entropy: float | None = None
    anneal_from: float | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.relations <= MAX_RELATIONS:
            raise UsageError(f"The number of relations must lie between 1 and {MAX_RELATIONS}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise UsageError(f"The seed must lie between 0 and {MAX_SEED}.")
        if not all(0 <= weight <= MAX_ENTROPY for weight in (self.entropy, self.anneal_from) if weight is not None):
            raise UsageError(f"The entropy's weights must lie between 0 and {MAX_ENTROPY}.")
        for kind, name, names in (("method", self.method, METHODS), ("decoder", self.decoder, DECODERS)):
            if name not in names:
                raise UsageError(f"There is no {kind} called {name!r}. Choose one of {', '.join(names)}.")

    def applied_to(self, settings: Settings) -> Settings:
        return replace(
            settings,
            decoder=DECODERS[self.decoder],
            seed=self.seed,
            entropy_weight=settings.entropy_weight if self.entropy is None else self.entropy,
            initial_entropy_weight=self.anneal_from,
        )


def induce(
    file: Path, request: Request, reporter: Reporter, *, triples: Path | None, model: Path | None, parser: str
) -> list[dict[str, Any]]:
    if file.is_fifo():
        raise InputError(f"{file} is a pipe, and pairs are read twice. Save them to a file first.")
    pairs, known, pretrained = read_marked_pairs(file), read_triples(triples) if triples else [], load_model(model)
    if request.relations > len(pairs):
        raise UsageError(f"{file} has too few pairs for {request.relations} relations. Ask for {len(pairs)} at most.")
    if (named := len({triple.relation for triple in known})) > request.relations:
        raise UsageError(f"{triples} has {named} relations. Ask for at least as many, or leave some out of the file.")
    lines = [line for _, line in read_json_lines(file)]
    chosen = load_parser(
        choose_parser(parser, lambda _: reporter.note("Stanza's models can't be had, so spaCy parses."))
    )

    from kgbuild.induction.clustering.arguments import number_arguments

    arguments, batches = number_arguments(pairs, known), parsed_batches(pairs, chosen, reporter)
    if request.method in ("full", "light"):
        states = _cluster_vectors(batches, arguments, request, pretrained, reporter)
    else:
        states = _cluster_features(batches, arguments, request, reporter)
    names = dict(enumerate(arguments.known_relations))
    return [
        line | {"relation_id": state} | ({"known_relation": names.get(state)} if names else {})
        for line, state in zip(lines, states.tolist(), strict=True)
    ]


def parsed_batches(pairs: Sequence[MarkedPair], parser: Parser, reporter: Reporter) -> Iterator[list[ParsedPair]]:
    from kgbuild.induction.clustering.marking import parse_pairs

    with reporter.step("Reading", len(pairs)) as advance:
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            batch = list(parse_pairs(parser, pairs[start : start + PAIRS_AT_ONCE]))
            yield batch
            advance(len(batch))


def _cluster_vectors(
    batches: Iterator[list[ParsedPair]],
    arguments: Arguments,
    request: Request,
    model: PretrainedModel,
    reporter: Reporter,
) -> Indices:
    from kgbuild.induction.clustering.dense import SETTINGS, cluster_views
    from kgbuild.induction.clustering.views import join_views, view_pairs

    prompter = _prompter(reporter) if request.method == "full" else None
    views = join_views(view_pairs(batch, model.extractor, prompter) for batch in batches)
    with reporter.step("Clustering"):
        return cluster_views(views, arguments, model.extractor, request.relations, request.applied_to(SETTINGS))


def _prompter(reporter: Reporter) -> PromptEncoder | None:
    from kgbuild.connectors.language_model import load_prompt_encoder

    try:
        return load_prompt_encoder()
    except ModelError as error:
        reporter.warn(f"{error} Going on as with --method light, which is less accurate.")
        return None


def _cluster_features(
    batches: Iterator[list[ParsedPair]], arguments: Arguments, request: Request, reporter: Reporter
) -> Indices:
    from kgbuild.induction.clustering.sparse import feature_matrix, published_settings, scalable_settings, train_sparse

    features = feature_matrix(chain.from_iterable(batches), request.relations)
    settings = published_settings(DECODERS[request.decoder], request.seed)
    if request.method == "sparse":
        settings = scalable_settings(settings.decoder, settings.seed, len(arguments.ends))
    return train_sparse(features, arguments, request.relations, request.applied_to(settings), reporter).label(features)


def evaluate_clustering(file: Path) -> Agreement:
    """Lines without a `relation` were clustered but are not judged, as in the paper's §5.1."""
    from kgbuild.induction.clustering.metrics import agreement

    relations, clusters = [], []
    for number, line in read_json_lines(file):
        if line.get("relation_id") is None:
            raise InputError(f'{file}, line {number}, has no "relation_id". Evaluate what `kgbuild induce` prints.')
        if line.get("relation") is not None:
            relations.append(json.dumps(line["relation"]))
            clusters.append(json.dumps(line["relation_id"]))
    if not relations:
        raise InputError(f'No line of {file} has a "relation" to compare its "relation_id" with.')
    return agreement(relations, clusters)
