"""Parse and encode the documents that have no analysis yet: in this process, in local workers or on a cluster."""

import hashlib
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, as_completed, wait
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import fetch_parser, load_parser
from kgbuild.errors import ModelError
from kgbuild.operations.change import Change
from kgbuild.pretrained_model import PretrainedModel
from kgbuild.records.analysis import Pair, Referent
from kgbuild.records.packing import pack, unpack_document
from kgbuild.records.text import Term

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from kgbuild.analyst import Analyst

BATCH_WORDS = 20_000
SMALLEST_BATCH_WORDS = 500
BATCHES_PER_WORKER = 12
"""At least this many, so that workers end together and an interruption loses little."""
WORDS_WORTH_A_WORKER = 10_000
"""About what a worker parses in the time that it takes to start."""
LARGE_CORPUS_WORDS = 2_000_000
"""Past this, even one page is parsed by a worker, which gives its memory back before the graph is derived."""
LONG_RUN_SECONDS = 300

Analysed = list[tuple[str, bytes]]


class Recipe(NamedTuple):
    """All that an analysis depends on, beside its text."""

    parser: str
    model_folder: str | None
    fingerprint: str
    terms: tuple[Term, ...]

    @property
    def key(self) -> str:
        parts = (version("kgbuild"), Pair._fields, Referent._fields, self.parser, self.fingerprint, self.terms)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Crew:
    """Who analyses: a number of local processes, a cluster, or by default what suits the amount of text."""

    workers: int | None = None
    cluster: str | None = None


def recipe_of(change: Change) -> Recipe:
    terms = {term for listed in change.ledger.terms().values() for term in listed}
    settings = change.settings
    return Recipe(settings.parser or "", settings.model, change.model.fingerprint, tuple(sorted(terms, key=repr)))


def analyse_missing(change: Change, recipe: Recipe, crew: Crew) -> None:
    key = recipe.key
    done = change.archive.analysed(key)
    words = {entry.digest: entry.words for entry in change.ledger.documents() if entry.digest not in done}
    if not words:
        return
    if change.settings.recipe not in ("", key) and not done:
        change.reporter.note("The parser, the model or the terms have changed, so every document is parsed again.")
    if not crew.cluster:
        fetch_parser(recipe.parser)
    total = sum(words.values())
    is_large = sum(entry.words for entry in change.documents_before) + total > LARGE_CORPUS_WORDS
    forecast = _Forecast(change, total, is_due=recipe.parser == "stanza")
    with change.reporter.step("Parsing", total) as advance:

        def save(analysed: Analysed) -> None:
            change.archive.save_analyses(key, analysed)
            change.parsed += len(analysed)
            amount = sum(words[digest] for digest, _ in analysed)
            advance(amount)
            forecast.advance(amount)

        def batches(workers: int) -> Iterator[list[tuple[str, bytes]]]:
            for digests in _batches(words, workers):
                yield [(digest, change.archive.packed_text(digest)) for digest in digests]

        def spread(executor: Executor, workers: int) -> None:
            running: set[Future[Analysed]] = set()
            for batch in batches(workers):
                finished, running = wait(running, None if len(running) >= 3 * workers else 0, FIRST_COMPLETED)
                running.add(executor.submit(analyse_batch, recipe, batch))
                for future in finished:
                    save(future.result())
            for future in as_completed(running):
                save(future.result())

        if crew.cluster:
            from kgbuild.connectors.cluster import cluster_workers

            with cluster_workers(crew.cluster) as (executor, workers):
                spread(executor, workers)
        elif (workers := min(crew.workers or _suitable_workers(total), len(words))) > 1 or is_large:
            from kgbuild.connectors.workers import local_workers

            with local_workers(workers) as executor:
                spread(executor, workers)
        else:
            for batch in batches(1):
                save(analyse_batch(recipe, batch))


_one_at_a_time = threading.Lock()


def analyse_batch(recipe: Recipe, texts: list[tuple[str, bytes]]) -> Analysed:
    """A worker's task, wherever it runs: packed documents in, packed analyses out, both by digest."""
    with _one_at_a_time:  # a Dask worker may have several threads, and an analyst serves one
        analyses = _analyst(recipe).analyse([unpack_document(packed) for _, packed in texts])
        return [(digest, pack(analysis)) for (digest, _), analysis in zip(texts, analyses, strict=True)]


def embed_wording(recipe: Recipe, wording: str) -> "NDArray[np.float32]":
    with _one_at_a_time:
        vector: NDArray[np.float32] = _model(recipe).embed_paths([_analyst(recipe).path_of(wording)])[0]
    return vector


_parser = lru_cache(maxsize=1)(load_parser)


@lru_cache(maxsize=1)
def _analyst(recipe: Recipe) -> "Analyst":
    from kgbuild.analyst import Analyst

    return Analyst(_parser(recipe.parser), _model(recipe), recipe.terms)


@lru_cache(maxsize=1)
def _model(recipe: Recipe) -> PretrainedModel:
    model = load_model(Path(recipe.model_folder) if recipe.model_folder else None)
    if model.fingerprint != recipe.fingerprint:
        raise ModelError(
            "A worker has another pre-trained model than this machine. Give every worker the same version of kgbuild, "
            "and the same model at the same path if you use --model."
        )
    return model


def _suitable_workers(words: int) -> int:
    if words < 2 * WORDS_WORTH_A_WORKER:
        return 1
    from kgbuild.connectors.workers import affordable_workers

    return min(affordable_workers(), words // WORDS_WORTH_A_WORKER)


def _batches(words: Mapping[str, int], workers: int) -> Iterator[list[str]]:
    """Digests, the longest documents first so that none is left to run alone at the end."""
    limit = min(max(sum(words.values()) // (BATCHES_PER_WORKER * workers), SMALLEST_BATCH_WORDS), BATCH_WORDS)
    batch, size = [], 0
    for digest in sorted(words, key=words.__getitem__, reverse=True):
        batch.append(digest)
        size += words[digest]
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Forecast:
    """Says once how long a long Stanza run will take, from its speed so far."""

    def __init__(self, change: Change, words: int, is_due: bool) -> None:
        self._reporter, self._words, self._is_due = change.reporter, words, is_due
        self._start, self._done = time.monotonic(), 0

    def advance(self, words: int) -> None:
        self._done += words
        elapsed = time.monotonic() - self._start
        remaining = elapsed * (self._words - self._done) / max(self._done, 1)
        if self._is_due and elapsed > LONG_RUN_SECONDS / 10 and remaining > LONG_RUN_SECONDS:
            self._is_due = False
            self._reporter.note(f"Stanza needs about {remaining / 60:.0f} more minutes. `--parser spacy` is faster.")
