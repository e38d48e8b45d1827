"""Kills, a full disk, rival writers, and workers that die."""

import gc
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import psutil
import pytest

import kgbuild
from kgbuild.errors import KgbuildError
from kgbuild.records.progress import Reporter

NEW_DOCUMENTS = 24
TOWNS = ("Leeds", "York", "Dublin", "Lyon", "Turin", "Porto")
NAMES = ("Alan Reed", "Nora Hale", "Omar Diaz", "Ruth Cole")


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def analyses(home):
    with closing(sqlite3.connect(home / ".kgbuild" / "archive.sqlite", timeout=60)) as archive:
        return archive.execute("SELECT count(*) FROM analyses").fetchone()[0]


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="session")
def more(ingested_home, tmp_path_factory, exported):
    """More documents, enough for several batches, and the facts that an undisturbed ingest of them ends with."""
    folder = shutil.copytree(ingested_home, tmp_path_factory.mktemp("more"), dirs_exist_ok=True)
    (folder / "more").mkdir()
    for number in range(NEW_DOCUMENTS):
        name, town = NAMES[number % len(NAMES)], TOWNS[number // len(NAMES)]
        filler = "The rain fell for days, and the river rose slowly over the fields. " * 12
        (folder / "more" / f"{number}.txt").write_text(f"{name} lived in {town}. {filler}")
    with kgbuild.open(folder / ".kgbuild") as graph:
        graph.ingest(folder / "more")
        return folder / "more", exported(graph)


@pytest.fixture
def expected(home, more):
    shutil.copytree(more[0], home / "more")
    return more[1]


@pytest.mark.parametrize(
    ("ending", "workers", "moment"),
    [(signal.SIGKILL, 2, "parsing"), (signal.SIGINT, 2, "parsing"), (signal.SIGKILL, 1, "writing")],
)
def test_an_interrupted_ingest_resumes(kg, home, expected, exported, cli, ending, workers, moment):
    before = exported(kg)
    command = ["kgbuild", "ingest", "more", "--workers", str(workers)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as writer:
        try:
            if moment == "parsing":
                wait_until(lambda: analyses(home) > 8)
            else:
                wait_until((home / ".kgbuild" / "states" / "2" / "graph.sqlite").exists)
            children = psutil.Process(writer.pid).children(recursive=True)
            assert f"`kgbuild ingest` (process {writer.pid} " in cli("train").err
            assert exported(kg) == before
            # Ctrl-C goes to the whole group; a kill only to the parent, whose workers must notice.
            (os.killpg if ending == signal.SIGINT else os.kill)(writer.pid, ending)
            assert "Traceback" not in writer.communicate()[1]
        finally:
            writer.kill()
    assert writer.returncode == (130 if ending == signal.SIGINT else -ending)
    assert len(children) >= (workers if workers > 1 else 0)
    wait_until(lambda: all(map(has_ended, children)))
    assert exported(kg) == before
    finished = analyses(home) - 8
    assert kg.ingest("more").parsed == NEW_DOCUMENTS - finished < NEW_DOCUMENTS
    assert exported(kg) == expected
    assert [folder.name for folder in (home / ".kgbuild" / "states").iterdir()] == ["2"]


@contextmanager
def no_file_larger_than(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_disk_that_fills_at_any_point_loses_nothing(kg, expected, exported):
    before = exported(kg)
    for size in (0, 4_096, 60_000, 250_000):
        with no_file_larger_than(size), pytest.raises(KgbuildError) as failure:
            kg.ingest("more")
        assert "free space" in str(failure.value)
        # A real disk regains the half-built state's space by now. Ladybug needs some to let go of a failed file.
        del failure
        gc.collect()
        assert exported(kg) == before
    assert kg.ingest("more").parsed == 0
    assert exported(kg) == expected


def test_a_reader_sees_whole_states_while_they_are_replaced(kg):
    seen, failures, is_over = set(), [], threading.Event()

    def read():
        try:
            while not is_over.wait(0.05):
                with kgbuild.open() as reader:
                    seen.add(reader.query("MATCH (d:Document) RETURN count(d) AS n")[0]["n"])
                    reader.complete("London")
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=read)
    thread.start()
    try:
        kg.remove("docs/a", "docs/b")
        wait_until(lambda: 6 in seen or failures)
        kg.ingest("docs")
    finally:
        is_over.set()
        thread.join()
    assert (failures, seen) == ([], {6, 8})


def test_a_lost_state_is_built_again_without_parsing(kg, home, cli, exported):
    before = exported(kg)
    shutil.rmtree(home / ".kgbuild" / "states")
    assert "`kgbuild train` builds it again" in cli("show", "London").err
    assert kg.train().parsed == 0
    assert exported(kg) == before


def test_a_cluster_that_loses_a_worker_gives_the_local_facts(home, expected, exported, tmp_path):
    from distributed import Client, LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--local-directory", tmp_path]
        workers = [subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) for _ in range(2)]

        class Killing(Reporter):
            @contextmanager
            def step(self, description, total=None):
                yield lambda _: workers[0].kill() if description == "Parsing" else None

        try:
            with Client(address) as client:
                client.wait_for_workers(2, timeout=300)
            with kgbuild.open(reporter=Killing()) as graph:
                assert graph.ingest("more", cluster=address).parsed == NEW_DOCUMENTS
                assert workers[0].wait(60) == -signal.SIGKILL
                assert exported(graph) == expected
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
