"""Times every command, as a whole process and as a warm Python method, beside bare spaCy on the same text.

python -m benchmarks.speed DATA [--sizes examples obama large] [--skip train view] [--neo4j URI]
"""

import argparse
import io
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import chdir
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import kgbuild
from benchmarks.corpora import EXAMPLES, KGBUILD, Run, measure, write_articles
from kgbuild.connectors.parsers.choice import fetch_parser
from kgbuild.knowledge_graph import KnowledgeGraph

SIZES = {
    "examples": ((), 0),
    "tenth": (("obama",), 130_000),
    "obama": (("obama",), float("inf")),
    "book": (("obama",), 330_000),
    "large": (("people", "leads"), float("inf")),
}
"""The corpora of each size, and the most words to take.

`tenth` against `obama` shows how time grows. `book` is saved as one paragraph of 2 MB.
"""
REPEATS = 5
PAGE = "Grace Hopper was born in New York City and studied at Vassar College. She joined the Navy in 1943. " * 25
QUERY = "MATCH (:Entity {name: $name})-[r]->(b:Entity) RETURN type(r), b.name"
BARE_SPACY = """
import pathlib, sys, spacy
if __name__ == "__main__":
    files = sorted(pathlib.Path("docs").rglob("*.*"))
    paragraphs = (line for file in files for line in file.read_text("utf-8").splitlines() if line.strip())
    for _ in spacy.load(sys.argv[1]).pipe(paragraphs, n_process=2):
        pass
"""


class Job(NamedTuple):
    name: str
    arguments: list[str]
    method: Callable[[], object] | None = None
    repeats: int = 1


def reading_jobs(graph: KnowledgeGraph, hub: str, other: str) -> list[Job]:
    return [
        Job("--help", ["--help"], None, REPEATS),
        Job("complete", ["complete", "--entity", hub], lambda: graph.complete(hub), REPEATS),
        Job("show", ["show", hub], lambda: graph.show(hub), REPEATS),
        Job("query", ["query", QUERY, "--param", f"name={hub}"], lambda: graph.query(QUERY, name=hub), REPEATS),
        Job("status", ["status"], graph.status, REPEATS),
        Job("relations", ["relations"], graph.relations),
        Job("path", ["path", hub, other], lambda: graph.path(hub, other)),
        Job("similar", ["similar", "X was born in Y"], lambda: graph.similar("X was born in Y")),
        Job("export", ["export", "--format", "jsonl"], lambda: graph.export("jsonl", io.StringIO())),
        Job("evaluate", ["evaluate", "triples.tsv"], lambda: graph.evaluate("triples.tsv")),
        Job("complete --all", ["complete", "--all"], graph.complete),
        Job("view", ["view", "--no-open"], lambda: graph.view(open_browser=False)),
    ]


def changing_jobs(graph: KnowledgeGraph, hub: str, other: str, server: str | None) -> list[Job]:
    """Each method does as much work as its command did, and in the end the graph is as it was."""
    jobs = [
        Job("ingest, nothing changed", ["ingest", "docs"], lambda: graph.ingest("docs"), REPEATS),
        Job("ingest, one new page", ["ingest", "docs", "page1.txt"], lambda: graph.ingest("docs", "page2.txt")),
        Job("remove", ["remove", "page1.txt"], lambda: graph.remove("page2.txt")),
        Job("edit", ["edit", "accept", hub, "P551", other], graph.edit.undo),
        Job("complete --write", ["complete", "--entity", hub, "--write"], lambda: graph.complete(hub, write=True)),
        Job("import", ["import", "kb1.tsv"], lambda: graph.import_triples("kb2.tsv")),
        Job("train", ["train"]),
    ]
    return [*jobs, Job("publish", ["publish", server, "--replace"])] if server else jobs


def warm_seconds(method: Callable[[], object], *, repeat: bool) -> float:
    """The median of further calls where a method can be repeated quickly; otherwise the first call."""

    def timed() -> float:
        start = time.perf_counter()
        method()
        return time.perf_counter() - start

    first = timed()
    return statistics.median(timed() for _ in range(REPEATS)) if repeat else first


def row(name: str, run: Run, warm: float | None = None, remark: str = "") -> str:
    method = "" if warm is None else f"{1000 * warm:,.0f} ms"
    return f"| {name} | {run.seconds:.2f} s | {method} | {run.peak_bytes / 1e9:.2f} GB | {remark} |"


def report(folder: Path, skipped: Collection[str], server: str | None) -> Iterator[str]:
    for number in (1, 2):
        (folder / f"page{number}.txt").write_text(f"{PAGE} This is page {number}.", encoding="utf-8")
        (folder / f"kb{number}.tsv").write_text(f"Grace Hopper\tP166\tMedal {number}\n", encoding="utf-8")
    yield "| What | Process | Python, warm | Peak memory | |\n|---|---|---|---|---|"
    bare = None
    if "spacy" not in skipped and folder.name != "book":  # spaCy refuses a text of that length
        bare = measure([sys.executable, "-c", BARE_SPACY, str(fetch_parser("spacy"))], folder)
        yield row("bare spaCy, two processes", bare)
    whole = measure([KGBUILD, "ingest", "docs", "--parser", "spacy"], folder)
    with kgbuild.open(folder / ".kgbuild") as graph:
        status = graph.status()
        remarks = [f"{status.words:,} words", f"{status.facts:,} facts", f"{status.words / whole.seconds:,.0f} words/s"]
        remarks += [f"{whole.seconds / bare.seconds:.2f} times bare spaCy"] if bare else []
        yield row("ingest", whole, remark=", ".join(remarks))
        hub = str(status.best_connected)
        other = next(fact.object.name for fact in graph.show(hub).facts if fact.object.name != hub)
        graph.export("tsv", triples := io.StringIO())
        Path("triples.tsv").write_text("".join(islice(triples.getvalue().splitlines(True), 1000)), encoding="utf-8")
        for job in (*reading_jobs(graph, hub, other), *changing_jobs(graph, hub, other, server)):
            if job.name not in skipped:
                run = sorted(measure([KGBUILD, *job.arguments], folder) for _ in range(job.repeats))[job.repeats // 2]
                warm = job.method and warm_seconds(job.method, repeat=job.repeats > 1 or job.name == "similar")
                share = f"{run.seconds / whole.seconds:.1%} of the whole ingest" if "new page" in job.name else ""
                yield row(job.name, run, warm, share)


def join_into_one_paragraph(folder: Path) -> None:
    files = sorted(folder.iterdir())
    text = " ".join(word for file in files for word in file.read_text(encoding="utf-8").split())
    for file in files:
        file.unlink()
    (folder / "book.txt").write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["examples", "obama", "large"])
    parser.add_argument("--skip", nargs="+", default=[], help="rows to leave out, by name; `spacy` is the baseline")
    parser.add_argument("--neo4j", metavar="URI", help="time `publish` too, which overwrites kgbuild's graph there")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the corpora and workspaces in this folder")
    arguments = parser.parse_args()
    os.environ.pop("KGBUILD_WORKSPACE", None)
    data, start = arguments.data.resolve(), Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        for size in arguments.sizes:
            folder, (names, most_words) = start / (arguments.keep or scratch) / size, SIZES[size]
            if names:
                write_articles(data, names, folder / "docs", most_words)
            else:
                shutil.copytree(EXAMPLES, folder / "docs")
            if size == "book":
                join_into_one_paragraph(folder / "docs")
            print(f"\n### {size}\n")
            with chdir(folder):
                for line in report(folder, arguments.skip, arguments.neo4j):
                    print(line, flush=True)


if __name__ == "__main__":
    main()
