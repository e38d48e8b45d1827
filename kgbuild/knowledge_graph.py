"""The library's front door. Each method checks its arguments and hands over to `kgbuild.operations`.

Operations are imported where they are used, so that a command loads only what it needs.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO, TypeVar

from kgbuild.errors import KgbuildError, UsageError, WorkspaceError
from kgbuild.ledger.workspace import Workspace
from kgbuild.operations.change import Change, changing
from kgbuild.operations.state import State
from kgbuild.records.progress import Reporter

if TYPE_CHECKING:
    import networkx

    from kgbuild.completion.records import Evaluation
    from kgbuild.operations.editing import Editor
    from kgbuild.records.clustering import Agreement
    from kgbuild.records.graph import Direction, Fact, Prediction
    from kgbuild.records.pretraining import Pretrained
    from kgbuild.records.results import Profile, RelationSummary, Status, Summary, Wording

Result = TypeVar("Result")
PathLike = str | os.PathLike[str]


class KnowledgeGraph:
    """A workspace's graph. Nothing is created until something is ingested or imported."""

    def __init__(self, workspace: PathLike | None = None, reporter: Reporter | None = None) -> None:
        self._workspace = Workspace(Path(workspace or os.environ.get("KGBUILD_WORKSPACE") or ".kgbuild").expanduser())
        self._reporter = reporter or Reporter()
        self._state: State | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._state:
            self._state.close()
        self._state = None

    def ingest(
        self,
        *paths: PathLike,
        parser: str | None = None,
        neo4j: str | None = None,
        workers: int | None = None,
        cluster: str | None = None,
        terms: PathLike | None = None,
        model: PathLike | None = None,
        text_column: str | None = None,
        prune: bool = False,
    ) -> Summary:
        """Bring the graph into step with files and folders. The parser, server, terms and model are remembered."""
        from kgbuild.operations import reading, sources
        from kgbuild.operations.analysing import Crew

        _require(bool(paths), "Name at least one file or folder to ingest.")
        _require(workers is None or workers > 0, "The number of workers must be at least 1.")
        _require(not (workers and cluster), "Choose local workers or a cluster, not both.")
        named = reading.existing_paths(paths)
        with self._changing("ingest", create=True) as change:
            parser = parser or os.environ.get("KGBUILD_PARSER") or None
            sources.choose_tools(change, parser, _path(model), _path(terms), neo4j)
            return sources.ingest(change, named, Crew(workers, cluster), text_column=text_column, prune=prune)

    def import_triples(self, triples: PathLike, names: PathLike | None = None) -> Summary:
        """Add an existing knowledge base, from TSV, CSV or N-Triples. `names` maps its identifiers to names."""
        from kgbuild.operations.sources import import_triples

        with self._changing("import", create=True) as change:
            return import_triples(change, Path(triples), _path(names))

    def remove(self, *paths: PathLike) -> Summary:
        """Forget documents, by file or folder, or a file of triples or terms. No file of the user's is deleted."""
        from kgbuild.operations.sources import remove

        _require(bool(paths) and all(map(str, paths)), "Name at least one file or folder to remove.")
        with self._changing("remove") as change:
            return remove(change, [Path(path) for path in paths])

    def train(self, validation: PathLike | None = None) -> Summary:
        """Fit the workspace's models again, more thoroughly than an ingest does."""
        from kgbuild.operations.evaluating import read_links
        from kgbuild.operations.settling import settle

        with self._changing("train") as change:
            links = self._read(lambda state: read_links(state.snapshot, Path(validation))) if validation else []
            return settle(change, train=True, validation=links)

    def pretrain(
        self,
        *corpus: PathLike,
        output: PathLike,
        kb: PathLike | None = None,
        names: PathLike | None = None,
        pairs: Sequence[PathLike] = (),
        encoder: str | None = None,
        parser: str | None = None,
    ) -> Pretrained:
        """Write a model, for `ingest` to use, that has learned from a corpus and a knowledge base, or marked pairs."""
        from kgbuild.operations.pretraining import pretrain
        from kgbuild.operations.reading import existing_paths

        return pretrain(
            existing_paths(corpus),
            Path(output),
            self._reporter,
            kb=_path(kb),
            names=_path(names),
            pairs=list(map(Path, pairs)),
            encoder=encoder,
            parser=_parser(parser),
        )

    def induce(
        self,
        pairs: PathLike,
        relations: int,
        *,
        method: str = "full",
        decoder: str = "hybrid",
        triples: PathLike | None = None,
        model: PathLike | None = None,
        parser: str | None = None,
        seed: int = 0,
        entropy: float | None = None,
        anneal_from: float | None = None,
    ) -> list[dict[str, Any]]:
        """Cluster a file of marked pairs, and return each line with a `relation_id`. No workspace is needed."""
        from kgbuild.operations.inducing import Request, induce

        request = Request(relations, method, decoder, seed, entropy, anneal_from)
        return induce(
            Path(pairs), request, self._reporter, triples=_path(triples), model=_path(model), parser=_parser(parser)
        )

    def publish(
        self, uri: str | None = None, *, text: bool = True, replace: bool = False, detach: bool = False
    ) -> None:
        """Send the graph to Neo4j and keep it in step from now on; or, with `detach`, stop."""
        from kgbuild.operations import publishing

        _require(bool(uri) != detach, "Give either a server's address or --detach.")
        with self._changing("publish") as change:
            if uri:
                publishing.publish(change, uri, text=text, replace=replace)
            else:
                publishing.detach(change)

    @property
    def edit(self) -> Editor:
        """Corrections, which outlive every later ingest and training."""
        from kgbuild.operations.editing import Editor

        return Editor(self._changing, lambda: self._read(lambda state: list(state.snapshot.overview.corrections)))

    def query(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]:
        """Run Cypher that only reads, on the attached server or else the embedded database."""

        def run(state: State) -> list[dict[str, Any]]:
            rows = state.database.query(cypher, parameters)
            if not state.settings.database_is_current:
                self._reporter.warn("The server is behind the workspace. The next ingest or publish catches it up.")
            return rows

        return self._read(run)

    def complete(
        self,
        entity: str | None = None,
        relation: str | None = None,
        direction: Direction = "both",
        top: int = 10,
        min_probability: float = 0.0,
        *,
        write: bool = False,
    ) -> list[Prediction]:
        """An entity's missing links, or with no entity the whole graph's, best first. `write` stores them as edges."""
        from kgbuild.operations.completing import OPPOSITE, Question, complete

        _require(direction in OPPOSITE, 'The direction must be "out", "in" or "both".')
        _require(top > 0, "`top` must be at least 1.")
        _require(0 <= min_probability <= 1, "The least probability must lie between 0 and 1.")
        question = Question(entity, relation, direction, top, min_probability)
        if not write:
            return [shown for shown, _ in self._read(lambda state: complete(state, question, self._reporter))]
        from kgbuild.operations.settling import settle

        with self._changing("complete --write") as change:
            found = self._read(lambda state: complete(state, question, self._reporter))
            change.ledger.put_predictions(stored for _, stored in found)
            settle(change, edited=bool(found))
        return [shown for shown, _ in found]

    def show(self, name: str) -> Profile:
        """An entity, by name, alias or id, with its facts and their sentences."""
        from kgbuild.operations.describing import profile
        from kgbuild.operations.lookup import find_entity

        return self._read(lambda state: profile(state.snapshot, find_entity(state.snapshot, name, self._reporter)))

    def path(self, source: str, target: str) -> list[Fact]:
        """The facts that lead from one entity to another; none if the two are not connected."""
        from kgbuild.operations.describing import connection
        from kgbuild.operations.lookup import find_entity

        def connect(state: State) -> list[Fact]:
            one, other = (find_entity(state.snapshot, name, self._reporter) for name in (source, target))
            _require(one != other, f"Both names mean {one.name}.")
            return connection(state.snapshot, one, other)

        return self._read(connect)

    def relations(self) -> list[RelationSummary]:
        """The relations that have facts, with their commonest phrases and examples."""
        from kgbuild.operations.describing import relations

        return self._read(lambda state: relations(state.snapshot))

    def status(self) -> Status:
        """The workspace's size and settings."""
        from kgbuild.operations.describing import status

        return self._read(status)

    def similar(self, wording: str, top: int = 10) -> list[Wording]:
        """The textual relations nearest to a wording such as "X was born in Y"."""
        from kgbuild.operations.wordings import similar

        _require(top > 0, "`top` must be at least 1.")
        return self._read(lambda state: similar(state, wording, top))

    def evaluate(self, triples: PathLike, also_true: Sequence[PathLike] = ()) -> Evaluation:
        """Filtered ranking metrics on held-out triples. Those of `also_true` don't count against an answer."""
        from kgbuild.operations.evaluating import evaluate_links

        with self._reporter.step("Ranking"):
            return self._read(lambda state: evaluate_links(state, Path(triples), list(map(Path, also_true))))

    def evaluate_clustering(self, file: PathLike) -> Agreement:
        """B³, V-measure and ARI of each line's `relation_id` against its `relation`."""
        from kgbuild.operations.inducing import evaluate_clustering

        return evaluate_clustering(Path(file))

    def export(self, format: str, output: PathLike | TextIO) -> None:
        """Write the facts to a file or a stream as jsonl, csv, tsv, graphml or turtle."""
        from kgbuild.connectors.exports import export
        from kgbuild.operations.outputs import writing

        graph = self._read(lambda state: state.snapshot.graph())
        if isinstance(output, str | os.PathLike):
            with writing(Path(output)) as stream:
                export(graph, format, stream)
        else:
            export(graph, format, output)

    def view(self, output: PathLike | None = None, *, open_browser: bool = True) -> Path:
        """Write the graph as one HTML page, by default inside the workspace, and open it."""
        import webbrowser

        from kgbuild.operations.outputs import page, writing

        content, folder = self._read(lambda state: (page(state, self._reporter), state.folder))
        file = Path(output).resolve() if output else folder / "graph.html"
        with writing(file) as stream:
            stream.write(content)
        if open_browser:
            webbrowser.open(file.as_uri())
        return file

    def to_networkx(self) -> networkx.MultiDiGraph:
        """Nodes are keyed by name, and the edges between two nodes by relation."""
        from kgbuild.connectors.exports import to_networkx

        return to_networkx(self._read(lambda state: state.snapshot.graph()))

    def _changing(self, command: str, *, create: bool = False) -> AbstractContextManager[Change]:
        return changing(self._workspace, command, self._reporter, create=create)

    def _read(self, read: Callable[[State], Result]) -> Result:
        """Read one whole state. If a writer replaces it meanwhile, start again on the new one."""
        while True:
            settings = self._workspace.built_settings()
            if self._state is None or self._state.settings != settings:
                self.close()
                self._state = State(self._workspace, settings)
            try:
                return read(self._state)
            except (OSError, sqlite3.Error, KgbuildError) as error:
                if self._workspace.built_settings().state != settings.state:
                    continue
                if isinstance(error, KgbuildError):
                    raise
                raise WorkspaceError(
                    f"The graph in {self._workspace.folder} can't be read: {error}. `kgbuild train` builds it again."
                ) from error


def _path(path: PathLike | None) -> Path | None:
    return Path(path) if path else None


def _parser(name: str | None) -> str:
    return name or os.environ.get("KGBUILD_PARSER") or "auto"


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise UsageError(message)
