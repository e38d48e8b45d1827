"""Each mistake gives one clear message and leaves the workspace as it was."""

import socket
import sqlite3
from contextlib import closing

import pytest

BINARY = bytes(range(256)) * 20


@pytest.fixture
def closed_port():
    """A port of our own that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def clutter(empty_home, write):
    write({"new/grace.txt": "Grace Hopper was born in New York."})
    (empty_home / "empty").mkdir()
    (empty_home / "binary.txt").write_bytes(BINARY)


def ledger_rows(home):
    with closing(sqlite3.connect(home / ".kgbuild" / "ledger.sqlite")) as ledger:
        return list(ledger.iterdump())


FAILED_INGESTS = [
    (("new", "missing"), 1, "no file or folder 'missing'"),
    (("",), 1, "no file or folder ''"),
    (("empty",), 1, "has no documents"),
    (("binary.txt",), 1, "binary"),
    (("new", "--neo4j", "bolt://127.0.0.1:{port}"), 1, "does not answer"),
    (("new", "--neo4j", "localhost"), 2, "bolt://localhost:7687"),
    (("new", "--terms", "missing.csv"), 1, "missing.csv"),
    (("new", "--model", "empty"), 1, "not a kgbuild model"),
    (("new", "--parser", "corenlp"), 2, "no parser called"),
    (("new", "--workers", "2", "--cluster", "tcp://127.0.0.1:{port}"), 2, "not both"),
]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        *((("ingest", *arguments), status, message) for arguments, status, message in FAILED_INGESTS),
        (("query", "MATCH (n RETURN n"), 1, "not valid"),
        (("query", "MATCH (n) DETACH DELETE n"), 1, "read"),
        (("import", "missing.tsv"), 1, "missing.tsv"),
        (("import", "binary.txt"), 1, "binary"),
        (("remove", "docs/ada.txt", "docs/never.txt"), 1, "nothing from docs/never.txt"),
        (("remove", ""), 2, "at least one file"),
        (("train", "--validation", "missing.tsv"), 1, "missing.tsv"),
        (("publish",), 2, "either"),
        (("publish", "bolt://127.0.0.1:{port}"), 1, "does not answer"),
        (("show", "\udcff" + "x" * 10_000), 1, "No entity is called"),
        (("edit", "undo"), 2, "no such correction"),
        (("edit", "merge", "London", "london"), 2, "already"),
        (("edit", "split", "John Smith", "--document", "docs/ada.txt", "--as", "Jack"), 2, "docs/a/smith.txt"),
        (("edit", "rename-relation", "SPOUSE", "predicted"), 2, "can't name a relation"),
        (("edit", "rename-relation", "SPOUSE", "place of birth"), 2, "merge-relations"),
    ],
)
def test_a_mistake_changes_nothing(home, clutter, cli, closed_port, arguments, status, message):
    before = ledger_rows(home), cli("export").out
    done = cli(*(argument.format(port=closed_port) for argument in arguments))
    assert (done.status, done.out) == (status, "")
    assert message in done.err
    assert done.err.count("\n") < 5 and len(done.err) < 600
    assert (ledger_rows(home), cli("export").out) == before


@pytest.mark.parametrize("arguments", [arguments for arguments, _, _ in FAILED_INGESTS])
def test_a_failed_first_ingest_leaves_no_workspace(empty_home, clutter, cli, closed_port, arguments):
    assert cli("ingest", "--parser", "spacy", *(one.format(port=closed_port) for one in arguments)).status
    assert not (empty_home / ".kgbuild").exists()


def test_a_parser_that_cant_be_downloaded(home, clutter, process, closed_port, tmp_path):
    before = ledger_rows(home)
    offline = {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "STANZA_RESOURCES_DIR": str(tmp_path / "cache"),
        "HF_ENDPOINT": f"http://127.0.0.1:{closed_port}",
    }
    done = process("ingest", "new", "--parser", "stanza", env=offline)
    assert done.status == 1
    assert "download" in done.err and "Traceback" not in done.err
    assert ledger_rows(home) == before


def test_a_bad_file_among_good_ones_is_named_and_skipped(home, cli):
    (home / "docs" / "photo.txt").write_bytes(BINARY)
    (home / "docs" / "grace.txt").write_text("Grace Hopper was born in Albany.")
    done = cli("ingest", "docs")
    assert done.status == 1
    assert "photo.txt" in done.err
    assert "Added 1 document, skipped 1 file." in done.out
    assert "kgbuild show " in done.out
    assert "Albany" in cli("show", "Grace Hopper").out


def test_reading_creates_no_workspace(empty_home, cli):
    for arguments in (("status",), ("train",), ("complete", "--all"), ("edit", "undo")):
        assert "kgbuild ingest" in cli(*arguments).err
    assert not any(empty_home.iterdir())


def test_a_folder_with_other_files_is_not_taken_as_a_workspace(empty_home, clutter, cli):
    assert "not a workspace" in cli("ingest", "new", "--workspace", "new").err
    assert [file.name for file in (empty_home / "new").iterdir()] == ["grace.txt"]


def test_a_newer_format_is_refused(home, cli):
    with closing(sqlite3.connect(home / ".kgbuild" / "ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 2")
    for arguments in (("status",), ("ingest", "docs")):
        assert "has format 2, and this kgbuild reads format 1. Upgrade" in cli(*arguments).err


def test_a_damaged_ledger_is_reported_and_left_alone(home, cli):
    (home / ".kgbuild" / "ledger.sqlite").write_bytes(BINARY)
    for arguments in (("status",), ("ingest", "docs")):
        assert "ledger.sqlite can't be read" in cli(*arguments).err
    assert (home / ".kgbuild" / "ledger.sqlite").read_bytes() == BINARY
