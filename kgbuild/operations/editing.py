"""Corrections: each is checked against the current graph, entered in the ledger, and applied by a new state."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.ledger.corrections import (
    Correction,
    EntityKey,
    MergeEntities,
    MergeRelations,
    RenameRelation,
    SplitEntity,
    Verdict,
    is_among,
)
from kgbuild.ledger.snapshot import Snapshot
from kgbuild.operations.catalogue import edge_type
from kgbuild.operations.change import Change
from kgbuild.operations.lookup import find_entity, find_relation
from kgbuild.operations.state import State
from kgbuild.records.graph import RESERVED_NAMES, Entity
from kgbuild.records.results import ListedCorrection


class Editor:
    """`KnowledgeGraph.edit`. Each correction is returned with the number by which `undo` takes it back."""

    def __init__(
        self,
        changing: Callable[[str], AbstractContextManager[Change]],
        corrections: Callable[[], list[ListedCorrection]],
    ) -> None:
        self._changing = changing
        self.list = corrections
        """Every correction, oldest first."""

    def merge(self, source: str, target: str) -> ListedCorrection:
        """Make two entities one, under the target's name."""
        with self._editing() as (change, snapshot):
            kept = find_entity(snapshot, target, change.reporter, literal=True)
            merged = find_entity(snapshot, source, change.reporter, literal=True, besides=kept)
            if merged == kept:
                raise UsageError(f"Both names mean {kept.name} already.")
            return _enter(change, MergeEntities(_key(merged), _key(kept)))

    def split(self, entity: str, documents: str | Path | Sequence[str | Path], name: str) -> ListedCorrection:
        """In these documents or folders, the entity is another one, called `name`."""
        paths = [documents] if isinstance(documents, str | Path) else documents
        name = " ".join(name.encode(errors="replace").decode().replace("\0", " ").split())
        with self._editing() as (change, snapshot):
            found = find_entity(snapshot, entity, change.reporter, literal=True)
            if not name or name == found.name or not paths:
                raise UsageError("A split needs a document, and a name of its own, such as 'John Smith (chemist)'.")
            mentioning = snapshot.documents_that_mention(found.id)
            labels = []
            for path in paths:
                # A document may be named as evidence cites it, or by its path from the current folder.
                spellings = (change.workspace.label_of_argument(Path(path)), Path(path).as_posix())
                fitting = [label for label in spellings if any(is_among(one, [label]) for one in mentioning)]
                if not fitting:
                    raise UsageError(
                        f"No document at {path} mentions {found.name}. These do: {', '.join(mentioning[:5])}."
                    )
                labels.append(fitting[0])
            return _enter(change, SplitEntity(_key(found), tuple(labels), name))

    def rename_relation(self, relation: str, name: str) -> ListedCorrection:
        """Give a relation another edge type. Its id stays."""
        with self._editing() as (change, snapshot):
            found, new = find_relation(snapshot, relation)[0], edge_type(name)
            if not re.search(r"[^\W_]", name) or new in RESERVED_NAMES:
                raise UsageError(f"{name!r} can't name a relation. Choose other words, such as WORKS_FOR.")
            if any(other.name == new for other in snapshot.overview.relations):
                raise UsageError(f"There is a relation {new} already. To join two, use `kgbuild edit merge-relations`.")
            return _enter(change, RenameRelation(snapshot.overview.first_names[found.id], new))

    def merge_relations(self, source: str, target: str, *, reverse: bool = False) -> ListedCorrection:
        """Give one relation's facts to another; with `reverse`, their subjects and objects change places."""
        with self._editing() as (change, snapshot):
            (merged, merged_back), (kept, kept_back) = find_relation(snapshot, source), find_relation(snapshot, target)
            if merged == kept:
                raise UsageError(f"Both names mean {kept.name} already.")
            names = snapshot.overview.first_names
            return _enter(change, MergeRelations(names[merged.id], names[kept.id], reverse ^ merged_back ^ kept_back))

    def reject(self, subject: str, relation: str, object: str) -> ListedCorrection:
        """The link is false: it is no longer a fact, and is never predicted."""
        return self._judge(subject, relation, object, true=False)

    def accept(self, subject: str, relation: str, object: str) -> ListedCorrection:
        """The link is true: it becomes a fact with confidence 1."""
        return self._judge(subject, relation, object, true=True)

    def undo(self, number: int | None = None) -> ListedCorrection:
        """Take a correction back; by default the last."""
        with self._editing() as (change, snapshot):
            listed = {correction.number: correction for correction in snapshot.overview.corrections}
            number = max(listed, default=0) if number is None else number
            if number not in listed:
                raise UsageError("There is no such correction to undo. `kgbuild edit list` shows them.")
            change.ledger.remove_correction(number)
            _settle(change)
            return listed[number]

    def _judge(self, subject: str, relation: str, object_: str, *, true: bool) -> ListedCorrection:
        with self._editing() as (change, snapshot):
            found, reverse = find_relation(snapshot, relation)
            names = (object_, subject) if reverse else (subject, object_)
            one, other = (find_entity(snapshot, name, change.reporter, literal=True) for name in names)
            if not true:
                links = {(f.subject.id, f.relation.id) for f in snapshot.facts_between(one.id, other.id)}
                if (one.id, found.id) not in links and not (found.symmetric and (other.id, found.id) in links):
                    change.reporter.warn("That is not a fact of the graph. From now on it won't be predicted either.")
            return _enter(change, Verdict(_key(one), snapshot.overview.first_names[found.id], _key(other), true))

    @contextmanager
    def _editing(self) -> Iterator[tuple[Change, Snapshot]]:
        with self._changing("edit") as change, closing(State(change.workspace, change.settings)) as state:
            yield change, state.snapshot


def _key(entity: Entity) -> EntityKey:
    return EntityKey(entity.id, entity.name, entity.type)


def _enter(change: Change, correction: Correction) -> ListedCorrection:
    number = change.ledger.add_correction(correction)
    _settle(change)
    with closing(State(change.workspace, change.settings)) as state:
        return next(listed for listed in state.snapshot.overview.corrections if listed.number == number)


def _settle(change: Change) -> None:
    from kgbuild.operations.settling import settle

    settle(change)
