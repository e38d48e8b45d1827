"""A Neo4j server as a workspace's graph database. Other people's data may share it."""

import logging
import os
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import DriverError, Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from kgbuild.connectors.graphs import values
from kgbuild.connectors.graphs.neo4j_sync import HIDDEN_PROPERTIES, Progress, Synchronizer
from kgbuild.connectors.graphs.statement import WRITE_REFUSED, read_only_statement
from kgbuild.connectors.graphs.store import Changes, Embeddings, Row
from kgbuild.connectors.graphs.tables import NODE_PROPERTIES
from kgbuild.errors import DatabaseError, QueryError, UsageError
from kgbuild.records.graph import Graph

SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
CONNECT_SECONDS = 10
RETRY_SECONDS = 5
_CATCH_UP = "The workspace has lost nothing, and the next run catches the server up."

# Without a handler, the driver prints each retry beside our one message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Neo4jStore:
    """Credentials come from NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.

    With `text` false, sentences, phrases, predictions' reasons and document paths are not sent.
    """

    def __init__(self, uri: str, workspace_id: str, text: bool = True, progress: Progress = lambda *_: None) -> None:
        _check_address(uri)
        self._uri = uri
        self._database = os.environ.get("NEO4J_DATABASE") or None
        password = os.environ.get("NEO4J_PASSWORD")
        self._driver = neo4j.GraphDatabase.driver(
            uri,
            auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=CONNECT_SECONDS,
            max_transaction_retry_time=RETRY_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
        self._synchronizer = Synchronizer(self._run, workspace_id, text, progress)

    def check(self, replace: bool = False) -> None:
        """Raise unless the server answers, takes the password, and holds no other workspace (or may lose it)."""
        with self._explaining():
            # Not retried, so that a server that is down is reported at once.
            with self._driver.session(database=self._database) as session:
                session.run("RETURN 1").consume()
            if not replace and self._synchronizer.other_workspace():
                raise DatabaseError(
                    f"The Neo4j database at {self._uri} holds another kgbuild workspace. Use another server or "
                    f"NEO4J_DATABASE, or overwrite that workspace's graph with `kgbuild publish {self._uri} --replace`."
                )

    def replace(self) -> None:
        """Take the database over from another workspace, whose graph the next `write` overwrites."""
        self.check(replace=True)
        with self._explaining():
            self._synchronizer.take_over()

    def write(self, graph: Graph, embeddings: "Embeddings | None" = None) -> Changes:
        self.check()
        with self._explaining(_CATCH_UP):
            return self._synchronizer.write(graph, embeddings or {})

    def query(self, cypher: str, parameters: Mapping[str, object] | None = None) -> list[Row]:
        statement = read_only_statement(cypher, parameters)
        reader = self._driver.session(database=self._database, default_access_mode=neo4j.READ_ACCESS)
        with self._explaining(), reader:
            try:
                # Read mode only routes a query. Its plan tells whether it writes.
                if reader.run(f"EXPLAIN {statement.cypher}", statement.parameters).consume().query_type != "r":
                    raise QueryError(WRITE_REFUSED)
                records = reader.run(statement.cypher, statement.parameters)
                return [values.plain(dict(record), _unwrap) for record in records]
            except Neo4jError as error:
                if ".Statement." not in str(error.code):
                    raise
                raise QueryError(f"The query is not valid on Neo4j. {error.message}") from error

    def close(self) -> None:
        self._driver.close()

    def _run(self, cypher: str, parameters: dict[str, object]) -> list[neo4j.Record]:
        return self._driver.execute_query(cypher, parameters, database_=self._database).records

    @contextmanager
    def _explaining(self, comfort: str = "") -> Iterator[None]:
        try:
            yield
        except (Neo4jError, DriverError, OSError) as error:
            raise DatabaseError(f"Neo4j at {self._uri} {_cause(error)} {comfort}".strip()) from error


def _check_address(uri: str) -> None:
    """No message repeats the address, which might hold a password."""
    if any(mark in uri for mark in "@?#;"):
        raise UsageError(
            "A Neo4j address may hold only a host and a port. Put credentials in NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    try:
        parts = urlsplit(uri)
        host = (parts.hostname or "").encode("idna")
        is_valid = parts.scheme in SCHEMES and host and parts.port != 0 and parts.path in ("", "/")
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UsageError(
            "A Neo4j address looks like bolt://localhost:7687 or neo4j+s://HOST. Name a database in NEO4J_DATABASE."
        )


def _cause(error: Exception) -> str:
    if isinstance(error, Neo4jError):
        return _refusal(str(error.code), str(error.message))
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error)):
        return "has a certificate that this machine does not trust. If you signed it yourself, use neo4j+ssc://."
    return (
        "does not answer. Check the address (neo4j+s:// if it uses TLS) and that the server runs. "
        "Aura pauses an idle free instance: resume it in the Aura console."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error is not None:
        yield error
        for cause in (*getattr(error, "exceptions", ()), error.__cause__):
            yield from _causes(cause)


def _refusal(code: str, message: str) -> str:
    match code.rpartition(".")[2]:
        case "Unauthorized" | "AuthenticationRateLimit":
            return "refused the user name or password. Set NEO4J_USERNAME and NEO4J_PASSWORD."
        case "CredentialsExpired":
            return "wants its first password changed. Change it in Neo4j Browser, and set NEO4J_PASSWORD."
        case "DatabaseNotFound":
            return "has no database of the name in NEO4J_DATABASE. Correct that variable, or unset it."
        case "DatabaseUnavailable":
            return "has the database stopped or paused. Start it, or resume it in the Aura console."
        case "Forbidden" | "ForbiddenOnReadOnlyDatabase" | "WriteOnReadOnlyAccessDatabase":
            return "does not allow that. Check the user's rights, and that a full disk has not made it read-only."
    if "logical size limit" in message:
        return (
            f"has reached its quota of nodes or relationships, and said: {message} "
            "Move to a larger instance, or go back to the embedded database with `kgbuild publish --detach`."
        )
    return f"refused the work, and said: {message}"


def _unwrap(value: Any) -> Any:
    match value:
        case Node():
            label = min(value.labels, key=lambda name: (name not in NODE_PROPERTIES, name), default=None)
            return values.node(label, _visible(value))
        case Relationship():
            return values.edge(value.type, _visible(value))
        case Path():
            return values.path(list(value.nodes), list(value.relationships))
        case Date() | DateTime() | Time():
            return value.to_native()
        case Duration():
            return value.iso_format()
    return value


def _visible(element: Node | Relationship) -> dict[str, Any]:
    hidden = HIDDEN_PROPERTIES if "kgbuild_digest" in element else ()
    return {key: item for key, item in element.items() if key not in hidden}
