"""Sharing a server with other workspaces and other people's data."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from kgbuild.connectors.graphs.neo4j import Neo4jStore
from kgbuild.connectors.graphs.store import Changes
from kgbuild.errors import DatabaseError
from kgbuild.records.graph import Entity, Graph

EMPTY = Graph([], [], [])


@pytest.fixture
def store(neo4j):
    with closing(Neo4jStore(neo4j, "workspace-1")) as opened:
        yield opened


@pytest.fixture
def run(neo4j_driver):
    return lambda cypher: [record.values() for record in neo4j_driver.execute_query(cypher).records]


def test_entities_have_type_labels_and_embeddings(store, graph, run):
    store.write(graph, {"e1": np.array([0.5, -1], np.float32)})
    describe = "MATCH (e:Entity {id: 'e1'}) RETURN labels(e), e.embedding"
    [[labels, embedding]] = run(describe)
    assert ({*labels}, embedding) == ({"Entity", "Person", "__Entity__"}, [0.5, -1])

    assert store.write(graph, {"e1": np.array([0.25, -1], np.float32)}) == Changes(1, 0)
    for new_type, expected in (("Role", {"Role"}), ("Document", set()), ("Entity", set()), ("a`b", {"a`b"})):
        store.write(replace(graph, entities=[replace(graph.entities[0], type=new_type), *graph.entities[1:]]))
        [[labels, embedding]] = run(describe)
        assert ({*labels}, embedding) == ({"Entity", "__Entity__", *expected}, None)


def test_only_differences_are_sent(store, graph, run):
    nodes = len(graph.entities) + len(graph.chunks) + len(graph.documents)
    edges = len(graph.facts) + len(graph.predictions) + len(graph.mentions) + len(graph.chunks)
    assert store.write(graph) == Changes(nodes + edges, 0)
    assert store.write(graph) == Changes(0, 0)
    facts = [replace(graph.facts[0], confidence=0.5), *graph.facts[1:-1]]
    assert store.write(replace(graph, facts=facts)) == Changes(1, 1)
    assert store.write(EMPTY) == Changes(0, nodes + edges - 1)
    assert run("MATCH (n) RETURN count(n)") == [[0]]


def test_lost_and_doubled_edges_are_mended(store, graph, run):
    store.write(graph)
    run("MATCH (a)-[r:SPOUSE]->(b) CREATE (a)-[twin:SPOUSE]->(b) SET twin = properties(r)")
    run("MATCH (e:Entity {name: 'Honolulu'}) DETACH DELETE e")
    store.write(graph)
    assert run("MATCH ()-[r:SPOUSE|PLACE_OF_BIRTH|LOCATED_IN]->() RETURN count(r), count(DISTINCT type(r))") == [[3, 3]]


def test_foreign_data_stays_untouched(store, graph, run):
    run("CREATE (:Entity:__Entity__ {id: 'e1', mine: 1})-[:FROM_CHUNK]->(:Chunk {id: 'c1', mine: 2})")
    store.write(graph)
    run(
        "MATCH (a:Entity {name: 'Barack Obama'})-[born:PLACE_OF_BIRTH]->(b), (c:Chunk {id: 'c2'}), (d {id: 'e4'}) "
        "CREATE (a)-[:SPOUSE {mine: 3}]->(b), (a)-[:LIKES {mine: 4}]->(c) SET d.mine = 5, born.checked = true"
    )
    theirs = (
        "MATCH (n) WHERE n.mine IS NOT NULL RETURN n.mine AS mine, [n.id] AS ids UNION "
        "MATCH (a)-[r]->(b) WHERE r.mine IS NOT NULL OR a.mine = 1 RETURN r.mine AS mine, [a.id, b.id] AS ids"
    )
    before = sorted(run(theirs), key=str)
    assert len(before) == 6

    store.write(replace(graph, facts=[replace(graph.facts[0], confidence=0.5)]))
    assert run("MATCH ()-[r:PLACE_OF_BIRTH]->() RETURN r.confidence, r.checked") == [[0.5, True]]

    store.write(EMPTY)
    assert sorted(run(theirs), key=str) == before
    assert run("MATCH (n:Entity|Chunk|Document|Person|__Entity__) RETURN n.mine ORDER BY n.mine") == [[1], [2]]
    assert run("MATCH (n:KgbuildRetired) RETURN count(n), count(n.text)") == [[4, 0]]

    store.write(graph)
    assert run("MATCH (:Person {id: 'e1'})-[:LIKES]->(c:Chunk) RETURN c.text") == [["He married Michelle Robinson."]]
    assert run("MATCH (n:KgbuildRetired) RETURN count(n)") == [[0]]


def test_no_text_takes_back_what_was_sent(neo4j, store, graph, run):
    everything = "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN properties(n), properties(r)"
    secrets = ("born in", "married", "obama.txt", "secret/")
    store.write(graph)
    assert all(secret in str(run(everything)) for secret in secrets)
    with closing(Neo4jStore(neo4j, "workspace-1", text=False)) as discreet:
        discreet.write(graph)
        assert discreet.write(graph) == Changes(0, 0)
    assert not any(secret in str(run(everything)) for secret in secrets)
    assert run("MATCH ()-[r:PLACE_OF_BIRTH]->(b)-[:FROM_CHUNK]->(c) RETURN b.name, c.end_char") == [["Honolulu", 34]]


def test_a_database_holds_one_workspace(neo4j, store, graph, run):
    store.write(graph)
    run("MATCH (e:Entity {id: 'e1'}) CREATE (:Note)-[:ABOUT]->(e)")
    theirs = Graph([graph.entities[0], Entity("x", "Chicago", "Place")], [], [])
    with closing(Neo4jStore(neo4j, "workspace-2")) as second:
        with pytest.raises(DatabaseError, match=r"another kgbuild workspace.*--replace"):
            second.write(theirs)
        assert store.write(graph) == Changes(0, 0)
        second.replace()
        second.write(theirs)
    assert run("MATCH (n) WHERE NOT n:Note RETURN n.name ORDER BY n.name") == [["Barack Obama"], ["Chicago"]]
    assert run("MATCH (:Note)-[:ABOUT]->(e:Entity) RETURN e.name") == [["Barack Obama"]]
    with pytest.raises(DatabaseError, match="another kgbuild workspace"):
        store.check()


def test_reading_subqueries_and_schema_procedures_run(store, graph):
    store.write(graph)
    assert store.query("CALL () { MATCH (e:Place) RETURN count(e) AS n } RETURN n") == [{"n": 2}]
    assert {"label": "Chunk"} in store.query("CALL db.labels()")
