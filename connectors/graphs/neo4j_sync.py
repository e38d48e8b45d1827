"""Bring a Neo4j database in step with a graph, by sending only what differs.

Each node and edge carries a digest of what was written to it, so the server itself says what it holds: there is no
record elsewhere to go stale, and whatever an interrupted write left undone is simply the next write's difference.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.connectors.graphs.store import Changes, Embeddings
from kgbuild.connectors.graphs.tables import NODE_PROPERTIES, TEXT_PROPERTIES, Table, edge_tables, node_tables
from kgbuild.records.graph import RESERVED_NAMES, Graph

HIDDEN_PROPERTIES = frozenset({"kgbuild", "kgbuild_digest", "embedding"})
"""The workspace's id, on nodes; the digest, on nodes and edges; and a vector too long to print."""
RETIRED = "KgbuildRetired"
"""The label of a node that has left the graph, but stays because someone else's data hangs on it."""
BATCH_ROWS = 5_000
BATCH_VECTORS = 500

Progress = Callable[[str, int, int], None]
"""Told after each batch what is being sent, how many so far, and of how many."""

_SCHEMA = {
    # Composite, so that other people's nodes with these labels, which lack the mark, are not constrained.
    **{
        f"kgbuild_{label.lower()}": f"CONSTRAINT {{}} FOR (n:{label}) REQUIRE (n.kgbuild, n.id) IS UNIQUE"
        for label in NODE_PROPERTIES
    },
    # For looking up a fact's sentences. Names get none, because an index refuses long values.
    "kgbuild_chunk_id": "INDEX {} FOR (n:Chunk) ON (n.id)",
}
_CONTENTS: dict[object, str] = {
    "Entity": "entities",
    "Chunk": "sentences",
    "Document": "documents",
    ("Entity", "Entity"): "facts",
    ("Entity", "Chunk"): "mentions",
    ("Chunk", "Document"): "sources",
}
_LABELS = (*NODE_PROPERTIES, RETIRED)
_REMOVE_TYPE_LABEL = "REMOVE n:$([name IN [n.type] WHERE name <> ''])"


class _Item(NamedTuple):
    """A node or an edge."""

    table: Table
    row: tuple[Any, ...]
    vector: NDArray[np.float32] | None
    digest: int


class _Plan(NamedTuple):
    """What to do for one label, or for the edges between two. What exists is named by Neo4j's element id."""

    table: Table
    new: list[_Item]
    changed: dict[str, _Item]
    """These are updated in place, and so keep what users added to them."""
    gone: list[str]


@dataclass(frozen=True, slots=True)
class Synchronizer:
    run: Callable[[str, dict[str, object]], Sequence[Sequence[Any]]]
    """Runs one statement in a transaction of its own."""
    workspace: str
    text: bool
    progress: Progress

    def other_workspace(self) -> str | None:
        for label in _LABELS:
            if found := self._run(f"MATCH (n:{label}) WHERE n.kgbuild <> $workspace RETURN n.kgbuild LIMIT 1"):
                return str(found[0][0])
        return None

    def take_over(self) -> None:
        """Mark another workspace's nodes as this one's. Those that both have keep the edges that users gave them."""
        for label in _LABELS:
            nodes = self._list(f"MATCH (n:{label}) WHERE n.kgbuild <> $workspace RETURN collect(elementId(n))")
            self._send("old nodes", "MATCH (n) WHERE elementId(n) = row SET n.kgbuild = $workspace", nodes)

    def write(self, graph: Graph, embeddings: Embeddings) -> Changes:
        existing = self._list("SHOW INDEXES YIELD name RETURN collect(name)")
        for name, definition in _SCHEMA.items():
            if name not in existing:
                self._run(f"CREATE {definition.format(f'{name} IF NOT EXISTS')}")
        node_plans = [
            self._plan_nodes(table, embeddings if table.name == "Entity" else {}) for table in node_tables(graph)
        ]
        edges = edge_tables(graph)
        edge_plans = [
            self._plan_edges([table for table in edges if table.ends == ends])
            for ends in dict.fromkeys(table.ends for table in edges)
        ]
        # Removals go first, so that they still happen on a server that is full.
        for plan in edge_plans:
            self._send("old edges", "MATCH ()-[r]->() WHERE elementId(r) = row DELETE r", plan.gone)
        for plan in node_plans:
            self._retire(plan.table, plan.gone)
        self._delete_unused_retired_nodes()
        for plan in node_plans:
            self._write_nodes(plan)
        for plan in edge_plans:
            self._write_edges(plan)
        plans = [*node_plans, *edge_plans]
        return Changes(sum(len(plan.new) + len(plan.changed) for plan in plans), sum(len(plan.gone) for plan in plans))

    def _plan_nodes(self, table: Table, embeddings: Embeddings) -> _Plan:
        self._restore(table)
        ours = f"MATCH (n:{table.name}) WHERE n.kgbuild = $workspace WITH n, coalesce(n.kgbuild_digest, 0) AS digest"
        new, stale = self._difference([table], embeddings, f"{ours} RETURN collect(digest)")
        describe = f"{ours} WHERE digest IN $stale RETURN collect([elementId(n), n.id])"
        return _planned(table, new, self._list(describe, stale=stale) if stale else [])

    def _plan_edges(self, tables: list[Table]) -> _Plan:
        """For the edges between two labels."""
        start, end = tables[0].ends
        ours = f"MATCH (a:{start})-[r]->(b:{end}) WHERE a.kgbuild = $workspace"
        new, stale = self._difference(tables, {}, f"{ours} RETURN collect(r.kgbuild_digest)")
        key = "a.id, b.id, type(r), CASE type(r) WHEN 'PREDICTED' THEN r.relation END"
        describe = f"{ours} AND r.kgbuild_digest IN $stale RETURN collect([elementId(r), {key}])"
        return _planned(tables[0], new, self._list(describe, stale=stale) if stale else [])

    def _write_nodes(self, plan: _Plan) -> None:
        label = plan.table.name
        size = (
            BATCH_VECTORS
            if any(item.vector is not None for item in (*plan.new, *plan.changed.values()))
            else BATCH_ROWS
        )
        relabel = f"{_REMOVE_TYPE_LABEL} SET n:$(row[2]) " if label == "Entity" else ""
        self._send(
            f"changed {_CONTENTS[label]}",
            f"MATCH (n) WHERE elementId(n) = row[0] {relabel}SET n += row[1]",
            list(plan.changed.items()),
            lambda change: [change[0], _properties(change[1]), _labels(change[1])],
            size,
        )
        self._send(
            _CONTENTS[label],
            "CREATE (n:$(row[1])) SET n = row[0]",
            plan.new,
            lambda item: [{**_properties(item), "kgbuild": self.workspace}, _labels(item)],
            size,
        )

    def _write_edges(self, plan: _Plan) -> None:
        start, end = plan.table.ends
        self._send(
            f"changed {_CONTENTS[start, end]}",
            "MATCH ()-[r]->() WHERE elementId(r) = row[0] SET r += row[1]",
            list(plan.changed.items()),
            lambda change: [change[0], _properties(change[1])],
        )
        # Each end is looked up once, and a node's edges go together. MERGE would slow down as nodes gain edges.
        wanted: dict[str, set[str]] = {start: set(), end: set()}
        for item in plan.new:
            wanted[start].add(item.row[0])
            wanted[end].add(item.row[1])
        elements = {label: self._elements(label, sorted(ids)) for label, ids in wanted.items()}
        self._send(
            _CONTENTS[start, end],
            "MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1] "
            "CREATE (a)-[r:$(row[2])]->(b) SET r = row[3]",
            sorted(plan.new, key=lambda item: item.row[0]),
            lambda item: [
                elements[start].get(item.row[0]),
                elements[end].get(item.row[1]),
                item.table.name,
                _properties(item),
            ],
        )

    def _elements(self, label: str, ids: list[str]) -> dict[str, str]:
        """Neo4j's own id for each of these nodes."""
        find = f"UNWIND $ids AS id MATCH (n:{label} {{kgbuild: $workspace, id: id}}) RETURN collect([id, elementId(n)])"
        batches = (self._list(find, ids=ids[start : start + BATCH_ROWS]) for start in range(0, len(ids), BATCH_ROWS))
        return dict(chain.from_iterable(batches))

    def _restore(self, table: Table) -> None:
        """Retired nodes that are in the graph again get their label back. Having no digest, they are then rewritten."""
        retired = f"MATCH (n:{RETIRED} {{kgbuild: $workspace, was: '{table.name}'}})"
        if elements := dict(self._list(f"{retired} RETURN collect([n.id, elementId(n)])")):
            returning = [elements[row[0]] for row in table.rows if row[0] in elements]
            restore = f"MATCH (n) WHERE elementId(n) = row REMOVE n:{RETIRED}, n.was SET n:{table.name}"
            self._send("returning nodes", restore, returning)

    def _retire(self, table: Table, elements: list[str]) -> None:
        """Strip nodes of all that kgbuild gave them but their id and name."""
        dropped = sorted({*table.properties, *HIDDEN_PROPERTIES} - {"id", "name", "kgbuild"})
        self._send(
            f"old {_CONTENTS[table.name]}",
            f"MATCH (n) WHERE elementId(n) = row {_REMOVE_TYPE_LABEL} "
            f"REMOVE n:{table.name}:__Entity__, {', '.join(f'n.{name}' for name in dropped)} "
            f"SET n:{RETIRED}, n.was = '{table.name}'",
            elements,
        )

    def _delete_unused_retired_nodes(self) -> None:
        unused = self._list(
            f"MATCH (n:{RETIRED} {{kgbuild: $workspace}}) WHERE NOT EXISTS {{ (n)--() }} AND size(labels(n)) = 1 "
            "AND all(key IN keys(n) WHERE key IN ['id', 'name', 'kgbuild', 'was']) RETURN collect(elementId(n))"
        )
        self._send("old nodes", "MATCH (n) WHERE elementId(n) = row DELETE n", unused)

    def _difference(self, tables: list[Table], embeddings: Embeddings, held: str) -> tuple[list[_Item], list[int]]:
        """What the server lacks, and the digests that it should not have."""
        counts = Counter(self._list(held))
        new, current = [], set()
        for table in tables:
            for row in self._rows(table):
                content = hashlib.blake2b(repr((table.name, row)).encode(), digest_size=8)
                if (vector := embeddings.get(row[0])) is not None:
                    content.update(vector.tobytes())
                digest = int.from_bytes(content.digest(), signed=True)
                # An edge is there twice if a batch was committed, never confirmed, and sent again.
                if counts.get(digest) == 1:
                    current.add(digest)
                else:
                    new.append(_Item(table, row, vector, digest))
        return new, [digest for digest in counts if digest not in current]

    def _rows(self, table: Table) -> Iterator[tuple[Any, ...]]:
        withheld = [not self.text and name in TEXT_PROPERTIES for name in (*table.ends, *table.properties)]
        if not any(withheld):
            return iter(table.rows)
        return (tuple(None if hide else value for value, hide in zip(row, withheld, strict=True)) for row in table.rows)

    def _send(
        self,
        what: str,
        statement: str,
        items: list[Any],
        row: Callable[[Any], object] = lambda item: item,
        size: int = BATCH_ROWS,
    ) -> None:
        for start in range(0, len(items), size):
            self._run(f"UNWIND $rows AS row {statement}", rows=[row(item) for item in items[start : start + size]])
            self.progress(what, min(start + size, len(items)), len(items))

    def _list(self, cypher: str, **parameters: object) -> list[Any]:
        """One collected list, which arrives many times faster than as many records."""
        return list(self._run(cypher, **parameters)[0][0])

    def _run(self, cypher: str, **parameters: object) -> Sequence[Sequence[Any]]:
        return self.run(cypher, {"workspace": self.workspace, **parameters})


def _planned(table: Table, lacking: list[_Item], stale: list[list[Any]]) -> _Plan:
    """Pair what the server lacks with what is stale there, which comes as an element id and then a key."""
    if not stale:
        return _Plan(table, lacking, {}, [])
    new = {_key(item): item for item in lacking}
    changed, gone = {}, []
    for element, *key in stale:
        if item := new.pop(tuple(key), None):
            changed[element] = item
        else:
            gone.append(element)
    return _Plan(table, list(new.values()), changed, gone)


def _key(item: _Item) -> tuple[Any, ...]:
    """A node has its id. Two nodes have at most one edge of a type, or one predicted edge for a relation."""
    if not item.table.ends:
        return item.row[:1]
    return (*item.row[:2], item.table.name, item.row[2] if item.table.name == "PREDICTED" else None)


def _properties(item: _Item) -> dict[str, Any]:
    """A null removes its property."""
    properties = dict(zip(item.table.properties, item.row[len(item.table.ends) :], strict=True))
    if item.table.name == "Entity":
        properties["embedding"] = None if item.vector is None else item.vector.tolist()
    return {**properties, "kgbuild_digest": item.digest}


def _labels(item: _Item) -> list[str]:
    if item.table.name != "Entity":
        return [item.table.name]
    entity_type = item.row[item.table.properties.index("type")]
    is_reserved = entity_type.upper() in {"", *RESERVED_NAMES, RETIRED.upper()}
    return ["Entity", "__Entity__", *([] if is_reserved else [entity_type])]
