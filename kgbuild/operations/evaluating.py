"""Held-out triples, in their own identifiers, against the workspace's link prediction."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from kgbuild.completion.evaluation import evaluate
from kgbuild.completion.records import Evaluation, Link
from kgbuild.connectors.readers.tables import read_triples
from kgbuild.errors import InputError
from kgbuild.ledger.snapshot import Snapshot
from kgbuild.operations.lookup import candidates, relation_named
from kgbuild.operations.state import State


def read_links(snapshot: Snapshot, file: Path) -> list[Link]:
    """A part that the graph lacks gets an id that nothing has, so its triple counts as a miss and is not dropped."""
    identifiers = snapshot.identifiers()

    @cache
    def entity_id(name: str) -> str:
        if name in identifiers:
            return identifiers[name]
        # An identifier that was never imported must not pass for another one that is spelled almost alike.
        return next(
            (entity.id for entity in candidates(snapshot, name) if entity.type != "Thing" or entity.name == name), ""
        )

    relation = cache(lambda name: relation_named(snapshot, name))

    def link(subject: str, name: str, object_: str) -> Link:
        found, reverse = relation(name) or (None, False)
        ends = (entity_id(subject), entity_id(object_))
        return Link(ends[reverse], found.id if found else -1, ends[not reverse])

    links = [link(*triple) for triple in read_triples(file)]
    if not any(link.subject and link.object and link.relation >= 0 for link in links):
        raise InputError(f"No triple of {file} names things that the graph has. Use the identifiers that you imported.")
    return links


def evaluate_links(state: State, file: Path, also_true: Sequence[Path]) -> Evaluation:
    known = [link for other in also_true for link in read_links(state.snapshot, other)]
    return evaluate(state.completion, read_links(state.snapshot, file), also_true=known)
