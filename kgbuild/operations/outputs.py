"""The graph as files for other tools and for the browser."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from kgbuild.errors import InputError
from kgbuild.operations.state import State
from kgbuild.records.progress import Reporter

VIEWED_PREDICTIONS = 1_000
LEAST_VIEWED_PROBABILITY = 0.1


@contextmanager
def writing(file: Path) -> Iterator[TextIO]:
    """A file that was there is replaced only by a whole one. A pipe or a device is simply written to."""
    is_stream = file.exists() and not file.is_file()
    target = file if is_stream else file.resolve()
    draft = target if is_stream else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        if not is_stream:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{file} can't be written: {error.strerror}. Name another file.") from error
    finally:
        if not is_stream and draft.exists():
            draft.unlink()


def page(state: State, reporter: Reporter) -> str:
    """The viewer, with the stored predictions and the whole graph's best."""
    from kgbuild.connectors.viewer import Maps, TextualRelation, render
    from kgbuild.connectors.viewer.maps import MAX_POINTS
    from kgbuild.operations.completing import Question, complete
    from kgbuild.operations.corpus import path_vectors

    with reporter.step("Drawing the graph"):
        graph, paths = state.snapshot.graph(), state.snapshot.commonest_paths_of_facts(MAX_POINTS)
        question = Question(None, top=VIEWED_PREDICTIONS, min_probability=LEAST_VIEWED_PROBABILITY)
        predictions = [*graph.predictions, *(prediction for prediction, _ in complete(state, question, reporter))]
        distinct = {(one.subject_id, one.relation, one.object_id): one for one in predictions}
        wordings = [
            TextualRelation(row.phrase, state.snapshot.relations[row.relation_id].name, vector)
            for row, vector in zip(paths, path_vectors(paths), strict=True)
            if row.relation_id is not None
        ]
        maps = Maps(wordings, state.completion.entity_embeddings())
        return render(replace(graph, predictions=list(distinct.values())), maps)
