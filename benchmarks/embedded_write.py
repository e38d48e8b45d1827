"""Time the embedded database's build, and one query in a new process, from a small graph to a large one."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.synthetic_graph import synthetic_graph
from kgbuild.connectors.graphs.ladybug import EmbeddedStore

SIZES = ((500, 30), (500, 100), (50_000, 100), (500_000, 100))
QUERY = """import pathlib, sys
from kgbuild.connectors.graphs.ladybug import EmbeddedStore
cypher = "MATCH (a:Entity {name: $n})-[r]->(b:Entity) RETURN type(r), b.name"
assert EmbeddedStore(pathlib.Path(sys.argv[1])).query(cypher, {"n": "Entity 50"})"""


def main() -> None:
    for facts, relations in SIZES:
        graph = synthetic_graph(facts, relations)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "graph.lbug")
            start = time.process_time()
            EmbeddedStore(file).write(graph)
            build = time.process_time() - start
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([sys.executable, "-P", "-c", QUERY, file], check=True)
            query = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
            size = file.stat().st_size / 1e6
        print(
            f"{facts:,} facts of {relations} relations: build {build:.2f} CPU-s, query {query:.2f} CPU-s, {size:.0f} MB"
        )


if __name__ == "__main__":
    main()
