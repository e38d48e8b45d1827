"""The manual's Cypher, and what it says of the two databases, checked on both."""

import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from kgbuild.connectors.graphs.ladybug import EmbeddedStore
from kgbuild.connectors.graphs.neo4j import Neo4jStore
from kgbuild.errors import QueryError

ROOT = Path(__file__).parents[2]
STATEMENTS = [
    (page.name, statement)
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    for block in re.findall(r"```cypher\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    for statement in block.split(";\n")
    if statement.strip()
]
PARAMETERS = {"name": "Barack Obama", "n": "Barack Obama"}


@pytest.fixture
def stores(neo4j, graph, tmp_path):
    embeddings = {entity.id: np.array([1, row], np.float32) for row, entity in enumerate(graph.entities)}
    with closing(EmbeddedStore(tmp_path / "graph.lbug")) as embedded, closing(Neo4jStore(neo4j, "docs")) as server:
        embedded.write(graph)
        server.write(graph, embeddings)
        yield embedded, server


def test_each_documented_query_gives_the_same_rows_on_both(stores):
    embedded, server = stores
    assert len(STATEMENTS) > 10
    for page, cypher in STATEMENTS:
        rows = server.query(cypher, PARAMETERS)
        if page in ("graph-model.md", "neo4j.md"):
            assert rows, cypher
        if not cypher.startswith("// Neo4j only"):
            assert sorted(embedded.query(cypher, PARAMETERS), key=str) == sorted(rows, key=str), cypher


def test_the_documented_differences(stores):
    def answer(store, cypher):
        try:
            return store.query(cypher)[0]["x"]
        except QueryError:
            return QueryError

    ends = "(a:Entity {id: 'e1'}), (b:Entity {id: 'e3'})"
    differences = {
        "RETURN ['a', 'b'][1] + substring('cd', 1, 1) AS x": ["ac", "bd"],
        "MATCH (a)-[:SPOUSE]->()<-[:SPOUSE]-(b) RETURN count(*) AS x": [1, 0],
        "MATCH (n:Entity:Chunk) RETURN count(n) AS x": [11, 0],
        "MATCH (c:Chunk) RETURN labels(c) AS x": ["Chunk", ["Chunk"]],
        "MATCH (a:Entity {id: 'e6'}) OPTIONAL MATCH (a)-[r:SPOUSE]->() RETURN type(r) AS x": ["SPOUSE", None],
        "MATCH (e:entity) RETURN count(e) AS x": [6, 0],
        "MATCH (e:Entity) RETURN e.age AS x": [QueryError, None],
        "MATCH (e:Person) RETURN count(e) AS x": [QueryError, 2],
        "MATCH (x:Entity) RETURN x.id AS x ORDER BY x": [QueryError, "e1"],
        "RETURN round(1.4) AS x": [QueryError, 1],
        "WITH 1 AS order RETURN order AS x": [QueryError, 1],
        f"MATCH {ends} MATCH p = (a)-[* SHORTEST 1..4]-(b) RETURN length(p) AS x": [1, QueryError],
        f"MATCH {ends} MATCH p = shortestPath((a)-[*..4]-(b)) RETURN length(p) AS x": [QueryError, 1],
        "RETURN [n IN [1] | n + 1] AS x": [QueryError, [2]],
    }
    assert {cypher: [answer(store, cypher) for store in stores] for cypher in differences} == differences
