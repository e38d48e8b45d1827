"""Turn English documents into a knowledge graph, and propose its missing links."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kgbuild.errors import KgbuildError

if TYPE_CHECKING:
    from kgbuild.knowledge_graph import KnowledgeGraph, PathLike
    from kgbuild.records.progress import Reporter

__all__ = ["KgbuildError", "open"]


def open(workspace: PathLike | None = None, *, reporter: Reporter | None = None) -> KnowledgeGraph:
    """The graph in a workspace folder: by default `KGBUILD_WORKSPACE`, or else `./.kgbuild`."""
    from kgbuild.knowledge_graph import KnowledgeGraph

    return KnowledgeGraph(workspace, reporter)
