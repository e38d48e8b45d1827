"""One writer's turn at a workspace."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuild.errors import WorkspaceError
from kgbuild.ledger.archive import Archive
from kgbuild.ledger.ledger import Ledger, Settings
from kgbuild.ledger.workspace import Workspace
from kgbuild.records.progress import Reporter

if TYPE_CHECKING:
    from kgbuild.pretrained_model import PretrainedModel


class Change:
    """Edits to the ledger and the settings count for nothing until `commit`."""

    def __init__(self, workspace: Workspace, ledger: Ledger, archive: Archive, reporter: Reporter) -> None:
        self.workspace = workspace
        self.ledger = ledger
        self.archive = archive
        self.reporter = reporter
        self.settings = ledger.settings() or Settings(workspace_id=uuid.uuid4().hex)
        self.documents_before = ledger.documents()
        self.parsed = 0
        self.triples_touched = 0
        self.skipped: dict[str, str] = {}

    @cached_property
    def model(self) -> "PretrainedModel":
        from kgbuild.connectors.models import load_model

        return load_model(Path(self.settings.model) if self.settings.model else None)

    def commit(self) -> None:
        self.ledger.commit(self.settings)


@contextmanager
def changing(workspace: Workspace, command: str, reporter: Reporter, *, create: bool = False) -> Iterator[Change]:
    """Without `create`, the workspace must have a graph already."""
    if not create:
        workspace.built_settings()
    try:
        with workspace.held(command), closing(Ledger(workspace.ledger_file)) as ledger:
            ledger.prepare_to_write()
            with closing(Archive(workspace.archive_file)) as archive:
                yield Change(workspace, ledger, archive, reporter)
    except (OSError, sqlite3.DatabaseError) as error:
        raise WorkspaceError(
            f"Could not write to the workspace {workspace.folder}: {error}. Check the disk's free space and your "
            "permissions, and run the command again. The last whole graph and all finished parsing are kept."
        ) from error
