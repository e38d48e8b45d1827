import resource
import signal
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from kgbuild.connectors.graphs.ladybug import EmbeddedStore
from kgbuild.errors import DatabaseError, QueryError

COUNT = "MATCH (:Entity)-[r]->(:Entity) RETURN count(r) AS n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "it's a graph.lbug"


@pytest.fixture
def store(file, graph):
    with closing(EmbeddedStore(file)) as opened:
        opened.write(graph)
        yield opened


def test_an_open_reader_sees_the_next_state(store, file, graph):
    assert store.query(COUNT) == [{"n": 7}]
    EmbeddedStore(file).write(replace(graph, predictions=[]))
    assert store.query(COUNT) == [{"n": 6}]
    assert list(file.parent.iterdir()) == [file]


def test_a_full_disk_keeps_the_last_state(store, file, graph):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file.stat().st_size // 2, limits[1]))
    try:
        with pytest.raises(DatabaseError, match="free space"):
            store.write(replace(graph, predictions=[]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert store.query(COUNT) == [{"n": 7}]
    assert list(file.parent.iterdir()) == [file]


def test_a_killed_writers_leavings_are_cleared(store, file, graph):
    scratch = file.with_name(f"{file.name}.building")
    scratch.mkdir()
    (scratch / file.name).write_text("half a database")
    store.write(graph)
    assert list(file.parent.iterdir()) == [file]


def test_a_damaged_file_is_explained(file):
    file.write_bytes(b"not a database" * 1000)
    with pytest.raises(DatabaseError, match="Could not open"):
        EmbeddedStore(file).query(COUNT)


def test_an_unknown_relation_is_explained(store):
    with pytest.raises(QueryError, match=r"no label or relation BORN_IN.*kgbuild relations"):
        store.query("MATCH ()-[:BORN_IN]->(b) RETURN b.name")


def test_ctrl_c_ends_an_endless_query(store):
    nodes = ", ".join(f"(n{i}:Entity)" for i in range(16))
    endless = f"MATCH {nodes} RETURN sum({' + '.join(f'size(n{i}.name)' for i in range(16))})"
    threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        store.query(endless)
    assert store.query(COUNT) == [{"n": 7}]


def test_a_query_imports_nothing_heavy(store, file):
    program = (
        "import pathlib, sys; from kgbuild.connectors.graphs.ladybug import EmbeddedStore;"
        "EmbeddedStore(pathlib.Path(sys.argv[1])).query('MATCH (e:Entity {name: $n}) RETURN e', {'n': 'Hawaii'});"
        "print(sorted({'pyarrow', 'pandas', 'neo4j'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, file], text=True) == "[]\n"
