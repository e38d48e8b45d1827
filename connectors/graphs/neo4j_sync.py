"""Bring a Neo4j database in step with a graph, by sending only what differs.

Each node and edge carries a digest of what was written to it, so the server itself says what it holds: there is no
record elsewhere to go stale, and whatever an interrupted write left undone is simply the next write's difference.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
    # A text index, because names can be longer than a range index allows.
    "kgbuild_entity_name": "TEXT INDEX {} FOR (n:Entity) ON (n.name)",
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
    table: Table
    row: tuple[Any, ...]


class _Plan(NamedTuple):
    table: Table
    new: dict[int, _Item]
    """By digest."""
    gone: list[str]
    updates: list[tuple[str, dict[str, Any]]]
    """Edges that change in place, and so keep the properties that users added."""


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
        node_plans = [self._plan_nodes(table, embeddings) for table in node_tables(graph)]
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
            self._write_nodes(plan, embeddings)
        for plan in edge_plans:
            self._write_edges(plan)
        plans = [*node_plans, *edge_plans]
        return Changes(sum(len(plan.new) + len(plan.updates) for plan in plans), sum(len(plan.gone) for plan in plans))

    def _plan_nodes(self, table: Table, embeddings: Embeddings) -> _Plan:
        ours = f"MATCH (n:{table.name}) WHERE n.kgbuild = $workspace"
        vectors = embeddings if table.name == "Entity" else {}
        new, stale = self._difference([table], vectors, f"{ours} RETURN collect(n.kgbuild_digest)")
        ids = self._list(f"{ours} AND n.kgbuild_digest IN $stale RETURN collect(n.id)", stale=stale) if stale else []
        return _Plan(table, new, sorted(set(ids) - {item.row[0] for item in new.values()}), [])

    def _plan_edges(self, tables: list[Table]) -> _Plan:
        """For the edges between two labels."""
        start, end = tables[0].ends
        ours = f"MATCH (a:{start})-[r]->(b:{end}) WHERE a.kgbuild = $workspace"
        new, stale = self._difference(tables, {}, f"{ours} RETURN collect(r.kgbuild_digest)")
        plan = _Plan(tables[0], new, [], [])
        if stale:
            by_key = {_edge_key(item): digest for digest, item in new.items()}
            fields = "elementId(r), type(r), a.id, b.id, CASE type(r) WHEN 'PREDICTED' THEN r.relation END"
            found = self._list(f"{ours} AND r.kgbuild_digest IN $stale RETURN collect([{fields}])", stale=stale)
            for element, *key in found:
                if (digest := by_key.pop(tuple(key), None)) is None:
                    plan.gone.append(element)
                else:
                    plan.updates.append((element, _properties(digest, new.pop(digest))))
        return plan

    def _write_nodes(self, plan: _Plan, embeddings: Embeddings) -> None:
        label = plan.table.name
        ids = {item.row[0] for item in plan.new.values()}
        retired = self._list(
            f"MATCH (n:{RETIRED} {{kgbuild: $workspace, was: $label}}) RETURN collect([elementId(n), n.id])",
            label=label,
        )
        # The digest of 0 is stale at once, in case the write ends before the node is whole again.
        self._send(
            "returning nodes",
            f"MATCH (n) WHERE elementId(n) = row REMOVE n:{RETIRED}, n.was SET n:{label}, n.kgbuild_digest = 0",
            [element for element, node_id in retired if node_id in ids],
        )

        def row(digest: int) -> dict[str, Any]:
            properties = _properties(digest, plan.new[digest])
            if label != "Entity":
                return {"properties": properties}
            vector = embeddings.get(properties["id"])
            properties["embedding"] = None if vector is None else vector.tolist()
            is_label = properties["type"].upper() not in {"", *RESERVED_NAMES, RETIRED.upper()}
            return {"properties": properties, "labels": [properties["type"]] if is_label else []}

        statement = f"MERGE (n:{label} {{kgbuild: $workspace, id: row.properties.id}})"
        if label == "Entity":
            statement += f" {_REMOVE_TYPE_LABEL} SET n:Entity:__Entity__:$(row.labels)"
        size = BATCH_VECTORS if embeddings and label == "Entity" else BATCH_ROWS
        self._send(_CONTENTS[label], f"{statement} SET n += row.properties", list(plan.new), row, size)

    def _write_edges(self, plan: _Plan) -> None:
        start, end = plan.table.ends
        self._send("changed edges", "MATCH ()-[r]->() WHERE elementId(r) = row[0] SET r += row[1]", plan.updates)
        # CREATE, because MERGE slows down as its nodes gain edges.
        self._send(
            _CONTENTS[start, end],
            f"MATCH (a:{start} {{kgbuild: $workspace, id: row[1]}}) "
            f"MATCH (b:{end} {{kgbuild: $workspace, id: row[2]}}) CREATE (a)-[r:$(row[0])]->(b) SET r = row[3]",
            list(plan.new),
            lambda digest: [*_edge_key(plan.new[digest])[:3], _properties(digest, plan.new[digest])],
        )

    def _retire(self, table: Table, ids: list[str]) -> None:
        """Strip nodes of all that kgbuild gave them but their id and name."""
        dropped = sorted({*table.properties, *HIDDEN_PROPERTIES} - {"id", "name", "kgbuild"})
        self._send(
            f"old {table.name}",
            f"MATCH (n:{table.name} {{kgbuild: $workspace, id: row}}) {_REMOVE_TYPE_LABEL} "
            f"REMOVE n:{table.name}:__Entity__, {', '.join(f'n.{name}' for name in dropped)} "
            f"SET n:{RETIRED}, n.was = '{table.name}'",
            ids,
        )

    def _delete_unused_retired_nodes(self) -> None:
        unused = self._list(
            f"MATCH (n:{RETIRED} {{kgbuild: $workspace}}) WHERE NOT EXISTS {{ (n)--() }} AND size(labels(n)) = 1 "
            "AND all(key IN keys(n) WHERE key IN ['id', 'name', 'kgbuild', 'was']) RETURN collect(elementId(n))"
        )
        self._send("old nodes", "MATCH (n) WHERE elementId(n) = row DELETE n", unused)

    def _difference(self, tables: list[Table], embeddings: Embeddings, held: str) -> tuple[dict[int, _Item], list[int]]:
        """What the server lacks, by digest, and the digests that it should not have."""
        counts = Counter(self._list(held))
        new, current = {}, set()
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
                    new[digest] = _Item(table, row)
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


def _properties(digest: int, item: _Item) -> dict[str, Any]:
    """A null removes its property."""
    return dict(zip(item.table.properties, item.row[len(item.table.ends) :], strict=True), kgbuild_digest=digest)


def _edge_key(item: _Item) -> tuple[str, str, str, str | None]:
    """Two entities have at most one edge of a type, or one predicted edge for a relation."""
    return (item.table.name, item.row[0], item.row[1], item.row[2] if item.table.name == "PREDICTED" else None)
