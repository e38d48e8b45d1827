"""What every graph database offers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from kgbuild.records.graph import Graph

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Embeddings: TypeAlias = "Mapping[str, NDArray[np.float32]]"
"""Vectors by entity id. An entity may lack one."""

Row: TypeAlias = dict[str, Any]
"""One result of a query, by column, in values that JSON can hold."""


class Changes(NamedTuple):
    """How many nodes and edges a write touched."""

    written: int
    removed: int


class GraphStore(Protocol):
    def write(self, graph: Graph, embeddings: "Embeddings | None" = None) -> Changes:
        """Make the database show `graph`. Queries may name each of `graph.relations`, even one with no facts."""

    def query(self, cypher: str, parameters: Mapping[str, object] | None = None) -> list[Row]:
        """Run one statement that only reads the graph."""

    def close(self) -> None: ...
