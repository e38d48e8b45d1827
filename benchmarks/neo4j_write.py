"""Time a first write to a new Neo4j server of its own, then one with nothing changed, then a small change."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmarks.synthetic_graph import synthetic_graph
from kgbuild.connectors.graphs.neo4j import Neo4jStore
from kgbuild.records.graph import Graph

SCRIPT = [sys.executable, str(Path(__file__).parents[1] / "scripts" / "neo4j")]


def measure(graph: Graph) -> None:
    batches: list[float] = []
    clock = time.perf_counter()

    def note_batch(what: str, done: int, total: int) -> None:
        nonlocal clock
        if what == "facts":
            batches.append(time.perf_counter() - clock)
        clock = time.perf_counter()

    changed = replace(
        graph, facts=[replace(f, confidence=0.5) if n % 1000 == 0 else f for n, f in enumerate(graph.facts)]
    )
    with closing(Neo4jStore(os.environ["NEO4J_URI"], "benchmark", progress=note_batch)) as store:
        for name, state in (("first write", graph), ("nothing changed", graph), ("one fact in 1,000", changed)):
            start = time.perf_counter()
            written = store.write(state).written
            seconds = time.perf_counter() - start
            rate = f", {len(graph.facts) / seconds:,.0f} facts a second" if name == "first write" else ""
            print(f"{name}: {written:,} nodes and edges in {seconds:.1f} s{rate}", flush=True)
        [held] = store.query("MATCH (:Entity)-[r]->(:Entity) RETURN count(r) AS facts")
    print(
        f"facts on the server: {held['facts']:,}; their batches alone: {len(graph.facts) / sum(batches):,.0f} a second"
    )
    # The very first batch also looks up every end and compiles its statement, so the medians are stricter.
    print(f"first batch {batches[0]:.2f} s, last {batches[-1]:.2f} s")
    early, late = statistics.median(batches[:10]), statistics.median(batches[-10:])
    print(f"median of the first ten {early:.2f} s, of the last ten {late:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=500_000)
    parser.add_argument("--sentences", action="store_true", help="also write sentences, mentions and documents")
    arguments = parser.parse_args()
    graph = synthetic_graph(arguments.facts, sentences=arguments.sentences)
    with tempfile.TemporaryDirectory() as home:
        try:
            exports = subprocess.check_output([*SCRIPT, "start", "--home", home, "--port", "0"], text=True)
            os.environ.update(line.removeprefix("export ").split("=", 1) for line in exports.splitlines())
            os.environ.pop("NEO4J_DATABASE", None)
            measure(graph)
        finally:
            subprocess.run([*SCRIPT, "stop", "--home", home], check=True)


if __name__ == "__main__":
    main()
