"""One numbered state of a workspace: its graph, its models and its embedded database, each opened on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuild.ledger.ledger import Settings
from kgbuild.ledger.snapshot import Snapshot
from kgbuild.ledger.workspace import Workspace

if TYPE_CHECKING:
    from kgbuild.completion.model import CompletionModel
    from kgbuild.connectors.graphs.store import GraphStore
    from kgbuild.embedding.index import PathIndex
    from kgbuild.induction.labeller import Labeller

SNAPSHOT = "graph.sqlite"
DATABASE = "graph.ladybug"
LABELLER = "labeller.safetensors"
COMPLETION = "completion.safetensors"
PATH_INDEX = "paths.faiss"


class State:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace = workspace
        self.settings = settings
        self.folder: Path = workspace.state_folder(settings.state)

    def has(self, *files: str) -> bool:
        return all((self.folder / file).is_file() for file in files)

    @property
    def is_whole(self) -> bool:
        return self.has(SNAPSHOT, DATABASE, COMPLETION)

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.folder / SNAPSHOT)

    @cached_property
    def completion(self) -> "CompletionModel":
        from safetensors.numpy import load_file

        from kgbuild.completion.model import CompletionModel

        return CompletionModel.from_arrays(load_file(self.folder / COMPLETION))

    @cached_property
    def labeller(self) -> "Labeller":
        from kgbuild.induction.labeller import Labeller

        return Labeller.from_bytes((self.folder / LABELLER).read_bytes())

    @cached_property
    def path_index(self) -> "PathIndex":
        from kgbuild.embedding.index import PathIndex

        return PathIndex.from_bytes((self.folder / PATH_INDEX).read_bytes())

    @cached_property
    def database(self) -> "GraphStore":
        """The server if one is attached, or else the embedded database."""
        if self.settings.server:
            from kgbuild.connectors.graphs.neo4j import Neo4jStore

            return Neo4jStore(self.settings.server, self.settings.workspace_id)
        from kgbuild.connectors.graphs.ladybug import EmbeddedStore

        return EmbeddedStore(self.folder / DATABASE)

    def close(self) -> None:
        for name in ("snapshot", "database"):
            if opened := vars(self).pop(name, None):
                opened.close()
