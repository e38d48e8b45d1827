"""Kills an ingest at 50 moments, from its start to its end, and checks what readers and the next ingest find.

python -m benchmarks.kills [FOLDER OF DOCUMENTS] [--kills N]
"""

import argparse
import io
import multiprocessing
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil

import kgbuild
from benchmarks.corpora import EXAMPLES
from kgbuild.cli.main import main as run_command

STATES = Path(".kgbuild", "states")
PRELOADED = [
    "kgbuild.analyst",
    "kgbuild.completion.fitting",
    "kgbuild.connectors.parsers.spacy_parser",
    "kgbuild.induction.fitting",
    "kgbuild.operations.building",
]


def contents(home: Path) -> tuple[str, object]:
    """What readers see, through the export and through the database."""
    with kgbuild.open(home / ".kgbuild") as graph:
        graph.export("jsonl", facts := io.StringIO())
        graph.complete(graph.status().best_connected)
        return facts.getvalue(), graph.query("MATCH (d:Document) RETURN d.path ORDER BY d.path")


def saved_analyses(home: Path) -> int:
    with closing(sqlite3.connect(home / ".kgbuild" / "archive.sqlite", timeout=60)) as archive:
        return int(archive.execute("SELECT count(*) FROM analyses").fetchone()[0])


def run_ingest(home: Path, workers: int) -> None:
    os.setsid()
    os.chdir(home)
    sys.stdout = sys.stderr = io.StringIO()
    sys.argv = ["kgbuild", "ingest", "docs", "--workspace", ".kgbuild", "--workers", str(workers)]
    run_command()


def start_ingest(home: Path, workers: int) -> BaseProcess:
    """Forked from a process that has the libraries imported, so that no kill is wasted on an import."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", *PRELOADED])
    writer = context.Process(target=run_ingest, args=(home, workers))
    writer.start()
    while writer.is_alive() and not (home / ".kgbuild" / "kgbuild.holder").exists():
        time.sleep(0.005)
    return writer


def wait_for_stage(writer: BaseProcess, home: Path, stage: int, parsed_before: int) -> None:
    """The stages are starting, parsing and building. Each kill is timed from the beginning of one."""
    has_begun = (lambda: True, lambda: saved_analyses(home) > parsed_before, (home / STATES / "2").exists)[stage]
    while writer.is_alive() and not has_begun():
        time.sleep(0.02)


def stage_seconds(home: Path, workers: int, parsed_before: int) -> list[float]:
    writer, times = start_ingest(home, workers), []
    for stage in range(3):
        wait_for_stage(writer, home, stage, parsed_before)
        times.append(time.perf_counter())
    writer.join()
    return [later - earlier for earlier, later in zip(times, [*times[1:], time.perf_counter()], strict=True)]


def kill(writer: BaseProcess, ending: signal.Signals) -> list[psutil.Process]:
    """Returns the children that outlive it by five seconds, which are then ended."""
    children = []
    with suppress(psutil.NoSuchProcess, ProcessLookupError):
        children = psutil.Process(writer.pid).children(recursive=True)
        (os.killpg if ending == signal.SIGINT else os.kill)(writer.pid, ending)
    writer.join()
    alive = [child for child in psutil.wait_procs(children, 5)[1] if child.status() != psutil.STATUS_ZOMBIE]
    for child in alive:
        child.kill()
    return alive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path, nargs="?", default=EXAMPLES)
    parser.add_argument("--kills", type=int, default=50)
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        start, home = Path(scratch, "start"), Path(scratch, "home")
        shutil.copytree(arguments.documents, start / "docs")
        files = sorted(file for file in (start / "docs").rglob("*") if file.is_file())
        with kgbuild.open(start / ".kgbuild") as graph:
            graph.ingest(*files[::2], parser="spacy")
        old, parsed_before = contents(start), saved_analyses(start)
        seconds = {}
        for workers in (1, 2):
            shutil.rmtree(home, ignore_errors=True)
            seconds[workers] = stage_seconds(shutil.copytree(start, home), workers, parsed_before)
        new, total = contents(home), saved_analyses(home)
        for number in range(arguments.kills):
            # Half fall while the graph is built, where most is written. Few have workers, which are slow to start.
            stage = (0, 2, 1, 2)[number % 4]
            workers = 2 if number % 16 in (0, 2) else 1
            ending = signal.SIGINT if number % 3 == 0 else signal.SIGKILL
            shutil.rmtree(home)
            writer = start_ingest(shutil.copytree(start, home), workers)
            wait_for_stage(writer, home, stage, parsed_before)
            time.sleep(seconds[workers][stage] * (number + 0.5) / arguments.kills)
            survivors = kill(writer, ending)
            seen, finished = contents(home), saved_analyses(home)
            with kgbuild.open(home / ".kgbuild") as graph:
                parsed = graph.ingest(home / "docs", workers=1).parsed
            tally["ended before the signal" if writer.exitcode == 0 else ending.name] += 1
            tally["readers saw the old state"] += seen == old
            tally["readers saw the new state"] += seen == new
            tally["FAULT: readers saw neither"] += seen not in (old, new)
            tally["FAULT: a worker outlived its parent"] += bool(survivors)
            tally["FAULT: a finished file was parsed again"] += parsed != total - finished
            tally["FAULT: the next ingest ended with another graph"] += contents(home) != new
    for outcome, times in sorted(tally.items()):
        print(f"{times:3} {outcome}")
    sys.exit(any(times for outcome, times in tally.items() if outcome.startswith("FAULT")))


if __name__ == "__main__":
    main()
