"""What a user is told when a server or the way to it fails. A relay on loopback stands for the network."""

import asyncio
import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import trustme

from kgbuild.connectors.graphs import neo4j as connector
from kgbuild.connectors.graphs.neo4j import Neo4jStore
from kgbuild.connectors.graphs.store import Changes
from kgbuild.errors import DatabaseError, UsageError


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(connector, "RETRY_SECONDS", 0)
    monkeypatch.setattr(connector, "CONNECT_SECONDS", 2)


@contextmanager
def relay(uri, tls=None, alter=lambda data: data):
    """Gives a port that leads to the server. `alter` sees all that passes, and hangs up by returning nothing."""

    async def pump(reader, writer):
        with suppress(OSError), closing(writer):
            while data := alter(await reader.read(2**16)):
                writer.write(data)

    async def serve(reader, writer):
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", urlsplit(uri).port)
        await asyncio.gather(pump(reader, server_writer), pump(server_reader, writer))

    with asyncio.Runner() as runner:
        server = runner.run(asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls))
        loop = runner.get_loop()
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()


def failure(uri, action=Neo4jStore.check):
    with closing(Neo4jStore(uri, "workspace-1")) as store, pytest.raises(DatabaseError) as caught:
        action(store)
    assert uri in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    "uri",
    [
        "bolt://neo4j:hunter2@127.0.0.1:1",
        "bolt://127.0.0.1:1?password=hunter2",
        "bolt://127.0.0.1:1/hunter2",
        "bolt://neo4j:hunter2",
        "http://127.0.0.1:1",
        "127.0.0.1:1",
        "bolt://a..b",
        "",
    ],
)
def test_a_wrong_address_is_refused_and_not_repeated(uri):
    with pytest.raises(UsageError) as caught:
        Neo4jStore(uri, "workspace-1")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j", "neo4j+s"])
def test_a_server_that_is_down(scheme):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        uri = f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}"
        assert "does not answer" in failure(uri)
        assert "resume it" in failure(uri, lambda store: store.query("RETURN 1"))


def test_a_server_that_accepts_and_stays_silent():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "does not answer" in failure(f"bolt://127.0.0.1:{silent.getsockname()[1]}")


def test_wrong_credentials(neo4j, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    assert "NEO4J_DATABASE" in failure(neo4j)
    monkeypatch.delenv("NEO4J_DATABASE")
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    message = failure(neo4j)
    assert "NEO4J_PASSWORD" in message
    assert "hunter2" not in message
    monkeypatch.delenv("NEO4J_PASSWORD")
    assert "NEO4J_PASSWORD" in failure(neo4j)


def test_tls_with_routing(neo4j, graph, tmp_path, monkeypatch):
    authority = trustme.CA()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with relay(neo4j, tls) as port:
        uri = f"neo4j+s://127.0.0.1:{port}"
        assert "certificate" in failure(uri)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        with closing(Neo4jStore(uri, "workspace-1")) as store:
            store.write(graph)
            assert store.query("MATCH (e:Entity) RETURN count(e) AS n") == [{"n": 6}]


@pytest.mark.parametrize("last_words", [b"He married", b"studied at\x89chunk_ids", b"FROM_DOCUMENT"])
def test_an_interrupted_write_is_caught_up(neo4j, graph, last_words):
    with relay(neo4j, alter=lambda data: b"" if last_words in data else data) as port:
        assert "catches the server up" in failure(f"bolt://127.0.0.1:{port}", lambda store: store.write(graph))
    with closing(Neo4jStore(neo4j, "workspace-1")) as store:
        assert 0 < store.write(graph).written <= 29  # the entities had arrived
        assert store.write(graph) == Changes(0, 0)
        assert store.query("MATCH ()-[r]->() RETURN count(r) AS n") == [{"n": 22}]


def test_no_text_never_crosses_the_network(neo4j, graph):
    traffic = bytearray()
    with (
        relay(neo4j, alter=lambda data: traffic.extend(data) or data) as port,
        closing(Neo4jStore(f"bolt://127.0.0.1:{port}", "workspace-1", text=False)) as store,
    ):
        store.write(graph)
    assert b"Barack Obama" in traffic
    assert not any(secret in traffic for secret in (b"born in", b"married", b"obama.txt", b"secret/"))


def test_a_full_quota(neo4j, neo4j_driver, graph):
    """Community has no quota, so a constraint makes it refuse, and the relay puts Aura's words in the refusal."""
    neo4j_driver.execute_query("CREATE CONSTRAINT full FOR (n:Entity) REQUIRE n.type IS UNIQUE")
    ours, auras = b"already exists with label", b"logical size limit"
    try:
        with relay(neo4j, alter=lambda data: data.replace(ours, auras.ljust(len(ours)))) as port:
            message = failure(f"bolt://127.0.0.1:{port}", lambda store: store.write(graph))
    finally:
        neo4j_driver.execute_query("DROP CONSTRAINT full")
    assert "quota" in message
    assert "--detach" in message
