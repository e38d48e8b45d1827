"""The end of every change: build the state that the ledger now describes, switch to it, and send it to the server."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from kgbuild.operations.analysing import Crew, analyse_missing, recipe_of
from kgbuild.operations.change import Change
from kgbuild.operations.publishing import catch_up, check_server
from kgbuild.operations.state import State
from kgbuild.records.results import Summary

if TYPE_CHECKING:
    from kgbuild.completion.records import Link

RETRAINING_SHARE = 0.25
"""The models are trained again once this share of what they were trained on has come, gone or changed."""
WORDS_PER_TRIPLE = 20


def settle(
    change: Change,
    *,
    edited: bool = True,
    crew: Crew | None = None,
    train: bool = False,
    validation: "Sequence[Link]" = (),
) -> Summary:
    """Without `edited`, a new state is built only if the documents or their recipe have changed."""
    settings, recipe = change.settings, recipe_of(change)
    before = {entry.path: entry for entry in change.documents_before}
    now = {entry.path: entry for entry in change.ledger.documents()}
    previous = State(change.workspace, settings)
    is_stale = edited or now != before or recipe.key != settings.recipe or not previous.is_whole
    retrain = False
    if is_stale:
        check_server(change)
        size, difference = _sizes(change)
        settings.untrained_change += difference
        is_due = settings.untrained_change > RETRAINING_SHARE * settings.trained_size
        retrain = train or is_due or recipe.key != settings.recipe or not previous.is_whole
        analyse_missing(change, recipe, crew or Crew())
        from kgbuild.operations.building import build_state

        folder = change.workspace.state_folder(settings.state + 1)
        try:
            build_state(change, folder, recipe.key, previous, retrain=retrain, thorough=train, validation=validation)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        if retrain:
            settings.trained_size, settings.untrained_change = size, 0
        settings.state += 1
    old_recipe, settings.recipe, settings.fingerprint = settings.recipe, recipe.key, recipe.fingerprint
    change.commit()

    change.workspace.keep_only_state(settings.state)
    change.archive.forget_texts({entry.digest for entry in before.values()} - {entry.digest for entry in now.values()})
    if old_recipe != recipe.key:
        change.archive.forget_recipe(old_recipe)
    with closing(State(change.workspace, settings)) as state:
        catch_up(change, state)
        counts = state.snapshot.overview.counts
    return Summary(
        **{name: counts[name] for name in ("documents", "entities", "facts", "relations")},
        added=len(now.keys() - before.keys()),
        changed=sum(now[path] != before[path] for path in now.keys() & before.keys()),
        removed=len(before.keys() - now.keys()),
        parsed=change.parsed,
        rebuilt=is_stale,
        trained=retrain,
        skipped=change.skipped,
    )


def _sizes(change: Change) -> tuple[int, int]:
    """How much there is to train on, and how much of that this change touches, both in words."""
    before = {entry.digest: entry.words for entry in change.documents_before}
    now = {entry.digest: entry.words for entry in change.ledger.documents()}
    words = before | now
    triples = sum(change.ledger.triple_files().values())
    touched = sum(words[digest] for digest in before.keys() ^ now.keys()) + WORDS_PER_TRIPLE * change.triples_touched
    return sum(now.values()) + WORDS_PER_TRIPLE * triples, touched
