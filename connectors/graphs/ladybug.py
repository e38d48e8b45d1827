"""The embedded graph database: one Ladybug file, built anew for each state and opened only to read."""

import re
import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import ladybug

from kgbuild.connectors.graphs import values
from kgbuild.connectors.graphs.statement import WRITE_REFUSED, Statement, read_only_statement
from kgbuild.connectors.graphs.store import Changes, Embeddings, Row
from kgbuild.connectors.graphs.tables import Table, edge_tables, node_tables
from kgbuild.errors import DatabaseError, QueryError
from kgbuild.records.graph import Graph

# Left alone, Ladybug takes most of the machine's memory and reserves 8 TB of addresses.
_LIMITS: dict[str, Any] = {"buffer_pool_size": 2**31, "max_db_size": 2**36}
_PROPERTY_TYPES = {
    **dict.fromkeys(("id", "name", "type", "text", "path", "phrase", "relation"), "STRING"),
    **dict.fromkeys(("aliases", "chunk_ids", "reasons"), "STRING[]"),
    **dict.fromkeys(("start_char", "end_char", "relation_id", "support"), "INT64"),
    **dict.fromkeys(("confidence", "probability"), "DOUBLE"),
}
_NEO4J_FUNCTIONS = (
    "type(r) AS label(r)",
    "toString(x) AS CAST(x AS STRING)",
    "toInteger(x) AS CAST(floor(abs(CAST(x AS DOUBLE))) * sign(CAST(x AS DOUBLE)) AS INT64)",
    "toFloat(x) AS CAST(x AS DOUBLE)",
    "split(x, separator) AS string_split(x, separator)",
    "head(x) AS x[nullif(sign(size(x)), 0)]",  # null for an empty list, where x[1] fails
    "last(x) AS x[nullif(size(x), 0)]",
)


class EmbeddedStore:
    """Many processes may query while one writes: each sees a whole state, old or new."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._connection: ladybug.Connection | None = None
        self._opened_version = (0, 0)

    def write(self, graph: Graph, embeddings: "Embeddings | None" = None) -> Changes:
        """Embeddings are left out: only Neo4j has the functions that use them."""
        tables = [*node_tables(graph), *edge_tables(graph)]
        scratch = self._file.with_name(f"{self._file.name}.building")
        shutil.rmtree(scratch, ignore_errors=True)  # what a killed writer left
        try:
            scratch.mkdir(parents=True)
            _build(scratch / self._file.name, tables)
            self.close()
            (scratch / self._file.name).replace(self._file)
        except (OSError, RuntimeError) as error:
            raise DatabaseError(
                f"Could not write the graph database {self._file}: {error} Check the disk's free space, and try again."
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return Changes(written=sum(len(table.rows) for table in tables), removed=0)

    def query(self, cypher: str, parameters: Mapping[str, object] | None = None) -> list[Row]:
        statement = read_only_statement(cypher, parameters)
        connection = self._connect()
        # Ladybug holds back signals while it works, so Ctrl-C needs a thread that only waits.
        with ThreadPoolExecutor(1) as worker:
            try:
                return worker.submit(_rows, connection, statement).result()
            except KeyboardInterrupt:
                connection.interrupt()
                raise
            except (RuntimeError, TypeError, ValueError) as error:
                raise QueryError(_explained(str(error))) from error

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection.database.close()
            self._connection = None

    def _connect(self) -> ladybug.Connection:
        try:
            status = self._file.stat()
            version = (status.st_ino, status.st_mtime_ns)
            if self._connection is None or version != self._opened_version:
                self.close()
                self._connection = ladybug.Connection(ladybug.Database(self._file, read_only=True, **_LIMITS))
                self._opened_version = version
        except (OSError, RuntimeError) as error:
            raise DatabaseError(
                f"Could not open the graph database {self._file}: {error} `kgbuild train` builds it again."
            ) from error
        return self._connection


def _build(file: Path, tables: list[Table]) -> None:
    import pyarrow  # slow to import, and queries don't need it

    arrow_types = {
        "STRING": pyarrow.string(),
        "STRING[]": pyarrow.list_(pyarrow.string()),
        "INT64": pyarrow.int64(),
        "DOUBLE": pyarrow.float64(),
    }
    pool = pyarrow.system_memory_pool()  # Arrow's own keeps what it frees
    with ladybug.Database(file, auto_checkpoint=False, **_LIMITS) as database, ladybug.Connection(database) as writer:
        macros = [f"CREATE MACRO {function}" for function in _NEO4J_FUNCTIONS]
        writer.execute(";".join(["BEGIN TRANSACTION", *macros, *map(_definition, tables), "COMMIT"]))
        for table in tables:
            if table.rows:
                kinds = ["STRING"] * len(table.ends) + [_PROPERTY_TYPES[name] for name in table.properties]
                columns = {
                    f"column{index}": pyarrow.array(
                        [row[index] for row in table.rows], arrow_types[kind], memory_pool=pool
                    )
                    for index, kind in enumerate(kinds)
                }
                writer.execute(f"COPY `{table.name}` FROM $rows", {"rows": pyarrow.table(columns)})
        writer.execute("CHECKPOINT")  # closing would do it too, but hides a full disk


def _definition(table: Table) -> str:
    columns = [f"{name} {_PROPERTY_TYPES[name]}" for name in table.properties]
    if table.ends:
        start, end = table.ends
        return f"CREATE REL TABLE `{table.name}`({', '.join([f'FROM {start} TO {end}', *columns])})"
    return f"CREATE NODE TABLE `{table.name}`({', '.join(columns)}, PRIMARY KEY (id))"


def _rows(connection: ladybug.Connection, statement: Statement) -> list[Row]:
    with cast(ladybug.QueryResult, connection.execute(statement.cypher, statement.parameters)) as result:
        columns = result.get_column_names()
        if len(statement.columns) == len(columns):  # Ladybug's own names are such as COUNT_STAR()
            columns = statement.columns
        return [dict(zip(columns, values.plain(row, _unwrap), strict=True)) for row in result]


def _unwrap(value: Any) -> Any:
    match value:
        case {"_NODES": nodes, "_RELS": edges}:  # a path, or the edges of a variable-length pattern
            return values.path(nodes, edges) if len(nodes) > len(edges) else edges
        case {"_LABEL": label}:
            # A pattern that fits several tables has the properties of them all, with nulls.
            properties = {key: item for key, item in value.items() if item is not None and key in _PROPERTY_TYPES}
            return values.edge(label, properties) if "_SRC" in value else values.node(label, properties)
    return value


def _explained(message: str) -> str:
    if "read-only" in message:
        return WRITE_REFUSED
    if missing := re.search(r"Table (.+) does not exist", message):
        return (
            f"The graph has no label or relation {missing[1]}. Its labels are Entity, Chunk and Document, "
            "and `kgbuild relations` lists its relations."
        )
    if "Buffer manager" in message:
        return "The query needs more than 2 GB of memory. Narrow its patterns, or run it on Neo4j."
    return f"The query is not valid on the embedded database. {message}"
