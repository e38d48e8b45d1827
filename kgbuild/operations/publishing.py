"""Keep a Neo4j server in step with the workspace. Nothing else in kgbuild writes to one."""

from contextlib import closing
from typing import TYPE_CHECKING

from kgbuild.errors import DatabaseError
from kgbuild.operations.change import Change
from kgbuild.operations.state import State

if TYPE_CHECKING:
    from kgbuild.connectors.graphs.neo4j import Neo4jStore

NEVER_SENT = -1


def attach(change: Change, uri: str, *, text: bool, replace: bool = False) -> None:
    """Takes effect with the next commit, and only if the server can be used."""
    change.settings.server, change.settings.server_has_text = uri, text
    change.settings.server_state = NEVER_SENT
    with closing(_store(change, uri)) as store:
        if replace:
            store.replace()
        else:
            store.check()


def publish(change: Change, uri: str, *, text: bool, replace: bool) -> None:
    attach(change, uri, text=text, replace=replace)
    change.commit()
    with closing(State(change.workspace, change.settings)) as state:
        catch_up(change, state)


def detach(change: Change) -> None:
    if server := change.settings.server:
        change.settings.server = None
        change.commit()
        change.reporter.note(f"Queries use the embedded database now. What was sent to {server} stays there.")
    else:
        change.reporter.note("This workspace has no server to detach.")


def check_server(change: Change) -> None:
    """Before long work, so that a server that is down costs nothing and changes nothing."""
    if change.settings.server and change.settings.server_state != NEVER_SENT:
        try:
            with closing(_store(change, change.settings.server)) as store:
                store.check()
        except DatabaseError as error:
            raise DatabaseError(f"{error} To go on without the server, run `kgbuild publish --detach`.") from error


def catch_up(change: Change, state: State) -> None:
    settings = change.settings
    if not settings.server or settings.database_is_current:
        return
    counts = state.snapshot.overview.counts
    text = "their sentences and the documents' paths" if settings.server_has_text else "no sentences or paths"
    change.reporter.note(
        f"Bringing Neo4j at {settings.server} into step: {counts['entities']:,} entities and {counts['facts']:,} "
        f"facts, with {text}."
    )
    with change.reporter.step("Writing to Neo4j"), closing(_store(change, settings.server)) as store:
        written, removed = store.write(state.snapshot.graph(), state.completion.entity_embeddings())
    change.reporter.note(f"Wrote {written:,} nodes and edges, and removed {removed:,}.")
    settings.server_state = settings.state
    change.commit()


def _store(change: Change, uri: str) -> "Neo4jStore":
    from kgbuild.connectors.graphs.neo4j import Neo4jStore

    return Neo4jStore(uri, change.settings.workspace_id, change.settings.server_has_text)
