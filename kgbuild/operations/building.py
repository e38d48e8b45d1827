"""Write a new state's folder: the snapshot, the embedded database, the index of paths and the models."""

import gc
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from safetensors.numpy import save

from kgbuild.completion.assembly import refresh
from kgbuild.completion.records import Link
from kgbuild.connectors.graphs.ladybug import EmbeddedStore
from kgbuild.embedding.index import PathIndex
from kgbuild.entities.names import name_key
from kgbuild.ledger.snapshot import write_snapshot
from kgbuild.operations import state
from kgbuild.operations.change import Change
from kgbuild.operations.deriving import Derived, derive

MANY_SENTENCES = 100_000


def build_state(
    change: Change,
    folder: Path,
    recipe: str,
    previous: state.State,
    *,
    retrain: bool,
    thorough: bool,
    validation: Sequence[Link],
) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # what a killed writer left
    folder.mkdir(parents=True)
    with _without_cycle_collection():
        with change.reporter.step("Learning relations" if retrain else "Collecting facts"):
            labeller = previous.labeller if previous.has(state.LABELLER) else None
            derived = derive(change, recipe, labeller, retrain=retrain)
        description = "Training link prediction" if retrain else "Writing the graph"
        # The database does most of its work outside Python, so it is written beside the rest.
        with change.reporter.step(description), ThreadPoolExecutor(1) as beside:
            database = beside.submit(EmbeddedStore(folder / state.DATABASE).write, derived.graph)
            if retrain and len(derived.graph.chunks) > MANY_SENTENCES:
                database.result()  # with torch loaded, both at once would take too much memory
            _write_files(folder, derived)
            knowledge = derived.knowledge
            del derived
            if retrain:
                from kgbuild.completion.fitting import fit

                gc.enable()  # torch's graphs have cycles
                completion = fit(knowledge, validation=validation, thorough=thorough)
            else:
                completion = refresh(previous.completion, knowledge)
            (folder / state.COMPLETION).write_bytes(save(completion.to_arrays()))
            database.result()
    _flush(folder)


def _write_files(folder: Path, derived: Derived) -> None:
    graph, overview, paths, identifiers, knowledge, labeller = derived
    write_snapshot(folder / state.SNAPSHOT, graph, overview, paths, identifiers, name_key)
    if labeller:
        (folder / state.LABELLER).write_bytes(labeller.to_bytes())
    if paths:
        (folder / state.PATH_INDEX).write_bytes(PathIndex.build(knowledge.path_vectors).to_bytes())


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Millions of records are made and none is garbage: looking through them again and again doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        (gc.enable if was_enabled else gc.disable)()


def _flush(folder: Path) -> None:
    """The ledger must never name a state that a power cut could still take."""
    for file in folder.iterdir():
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
