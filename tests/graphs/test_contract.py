"""What both databases promise."""

import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuild.errors import QueryError
from kgbuild.records.graph import Graph

BARACK = {"_label": "Entity", "id": "e1", "name": "Barack Obama", "type": "Person", "aliases": ["Obama"]}
HONOLULU = {"_label": "Entity", "id": "e3", "name": "Honolulu", "type": "Place", "aliases": []}
BORN = {
    "_type": "PLACE_OF_BIRTH",
    "relation_id": 0,
    "confidence": 0.97,
    "support": 1,
    "phrase": "was born in",
    "chunk_ids": ["c1"],
}
FACTS = "MATCH (a:Entity)-[r]->(b:Entity) WHERE r.confidence > 0 RETURN a.name, type(r), b.name, r.confidence"


def column(store, cypher, **parameters):
    return [next(iter(row.values())) for row in store.query(cypher, parameters)]


def assert_shows(store, graph):
    facts = [(fact.subject.name, fact.relation.name, fact.object.name, fact.confidence) for fact in graph.facts]
    assert sorted(tuple(row.values()) for row in store.query(FACTS)) == sorted(facts)
    entities = [(entity.id, entity.name, entity.type, list(entity.aliases)) for entity in graph.entities]
    rows = store.query("MATCH (e:Entity) RETURN e.id, e.name, e.type, e.aliases")
    assert sorted(tuple(row.values()) for row in rows) == sorted(entities)
    rows = store.query("MATCH (c:Chunk)-[:FROM_DOCUMENT]->(d:Document) RETURN c.text, d.path")
    assert sorted(tuple(row.values()) for row in rows) == sorted((c.text, c.document) for c in graph.chunks)
    rows = store.query("MATCH (e:Entity)-[:FROM_CHUNK]->(c:Chunk) RETURN e.id, c.id")
    assert sorted(tuple(row.values()) for row in rows) == sorted(graph.mentions)
    assert column(store, "MATCH (n) RETURN count(n)") == [sum(map(len, (entities, graph.chunks, graph.documents)))]
    assert column(store, "MATCH ()-[r:PREDICTED]->() RETURN count(r)") == [len(graph.predictions)]


def test_follows_the_graph_model(store, graph):
    store.write(graph)
    assert_shows(store, graph)
    assert store.query("MATCH p = (a:Entity)-[r:PLACE_OF_BIRTH]->(b:Entity) RETURN a, r, p") == [
        {"a": BARACK, "r": BORN, "p": {"nodes": [BARACK, HONOLULU], "relationships": [BORN]}}
    ]
    assert column(store, "MATCH (:Entity {id: 'e1'})-[r]->(b {id: 'e3'}) RETURN [b, b]") == [[HONOLULU, HONOLULU]]
    assert column(store, "MATCH (:Entity {id: 'e1'})-[r]->(b {id: 'e3'}) RETURN r") == [BORN]
    assert column(store, "MATCH (:Entity)-[r:PLACE_OF_BIRTH*1..2]->(:Entity) RETURN r") == [[BORN]]
    assert column(store, "MATCH ()-[r:SPOUSE]->() RETURN [r.support, size(r.chunk_ids)]") == [[1, 2]]
    assert column(store, "MATCH (c:Chunk {id: 'c2'}) RETURN c") == [
        {"_label": "Chunk", "id": "c2", "text": "He married Michelle Robinson.", "start_char": 35, "end_char": 64}
    ]
    assert column(store, "MATCH (:Entity)-[r:PREDICTED]->(:Entity) RETURN r") == [
        {"_type": "PREDICTED", "relation": "RESIDENCE", "probability": 0.42, "reasons": [*graph.predictions[0].reasons]}
    ]
    assert {*column(store, "MATCH (d:Document) RETURN d")[0]} == {"_label", "id", "path"}


def test_results_are_plain_and_named_as_written(store, graph):
    store.write(graph)
    cases = {
        "MATCH (a:Entity {name: $n})-[r:SPOUSE]->(b:Entity) RETURN type(r), b.name": {
            "type(r)": "SPOUSE",
            "b.name": "Michelle Obama",
        },
        "MATCH ()-[r:EDUCATED_AT]->() RETURN count(*), sum(r.support), collect(DISTINCT r.phrase) AS `a, b` LIMIT 1;": {
            "count(*)": 2,
            "sum(r.support)": 2,
            "a, b": ["studied at"],
        },
        "RETURN {a: [1, 2], b: null} AS map, date('1961-08-04') AS day": {
            "map": {"a": [1, 2], "b": None},
            "day": "1961-08-04",
        },
        "RETURN toString(1) AS a, toInteger('7') AS b, toInteger(-2.7) AS c, toFloat('0.5') AS d": {
            "a": "1",
            "b": 7,
            "c": -2,
            "d": 0.5,
        },
        "WITH split('a b c', ' ') AS words RETURN DISTINCT head(words), last(words)": {
            "head(words)": "a",
            "last(words)": "c",
        },
        "MATCH (e:Entity {id: 'e3'}) WHERE NOT e.name IN $nobody RETURN head(e.aliases) AS a": {"a": None},
        "WITH 1 AS one RETURN *": {"one": 1},
        "RETURN 1 + 1 AS n UNION RETURN 2 AS n": {"n": 2},
    }
    for cypher, expected in cases.items():
        assert json.dumps(store.query(cypher, {"n": "Barack Obama", "nobody": [], "unused": 1})) == json.dumps(
            [expected]
        )


def test_a_relation_without_facts_gives_no_rows(store, graph):
    store.write(graph)
    assert store.query("MATCH (a:Entity)-[r:EMPLOYER]->(b:Entity) RETURN a.name, r.confidence") == []


def test_each_write_replaces_the_last(store, graph):
    renamed = replace(graph.entities[0], name="B. Obama", type="Role")
    fact = replace(graph.facts[0], subject=renamed, confidence=0.5)
    smaller = Graph(
        [renamed, fact.object], graph.relations, [fact], graph.documents[:1], graph.chunks[:1], [("e1", "c1")]
    )
    for state in (graph, smaller, Graph([], graph.relations, []), graph):
        store.write(state)
        assert_shows(store, state)


def test_odd_names_stay_text(store, graph_of_names):
    graph = graph_of_names()
    store.write(graph)
    assert_shows(store, graph)
    for entity in graph.entities:
        assert column(store, "MATCH (e:Entity {name: $name}) RETURN e.id", name=entity.name) == [entity.id]
        assert column(store, "MATCH (e:Entity) WHERE $name IN e.aliases RETURN e.id", name=entity.name) == [entity.id]
    assert column(store, "MATCH ()-[r:`3D_MODEL`]->() RETURN count(r)") == [3]


@settings(derandomize=True, max_examples=8, deadline=None, suppress_health_check=list(HealthCheck))
@given(names=st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1), unique=True, max_size=6))
def test_any_series_of_graphs_is_shown_exactly(store, graph_of_names, names):
    graph = graph_of_names(names)
    store.write(graph)
    assert_shows(store, graph)


def test_refuses_all_but_reading(store, graph, tmp_path):
    store.write(graph)
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("a,b\n1,2\n")
    refused = [
        "CREATE (:Entity {id: 'x'})",
        "MATCH (e:Entity) SET e.name = 'x'",
        "MATCH (e:Entity {id: 'nobody'}) DETACH DELETE e",
        "WITH 1 AS x MERGE (:Entity {id: 'x'})",
        "DROP TABLE SPOUSE",
        "RETURN 1; RETURN 2",
        f"COPY (MATCH (e:Entity) RETURN e.name) TO '{target}'",
        f"LOAD FROM '{source}' RETURN *",
        f"WITH 1 AS x load/* */from '{source}' RETURN *",
        f"WITH 1 AS x LOAD WITH HEADERS (a STRING, b STRING) FROM '{source}' RETURN *",
        f"WITH 1 AS x LOAD CSV FROM '{source.as_uri()}' AS line RETURN line",
        f"EXPORT DATABASE '{target}'",
        f"ATTACH '{target}' AS other (dbtype lbug)",
        "INSTALL no_such_extension",
        f"CALL read_csv_serial('{source}') RETURN *",
        "CALL threads = 1",
        "WITH 1 AS x CALL dbms.listConfig() YIELD name RETURN name",
        "SHOW USERS",
        "BEGIN TRANSACTION",
    ]
    for cypher in refused:
        with pytest.raises(QueryError, match="may only read the graph"):
            store.query(cypher)
    assert not target.exists()
    assert_shows(store, graph)


def test_allows_harmless_uses_of_those_words(store, graph):
    store.write(graph)
    text = "LOAD FROM source; COPY x TO y // CALL apoc.load.json('a') DELETE"
    assert column(store, f'RETURN "{text}" AS text // CREATE; it\'s a comment') == [text]
    assert column(store, "RETURN $set AS `LOAD CSV; x`", set="DELETE") == ["DELETE"]
    assert column(store, "MATCH (load:Entity {id: 'e3'}) WITH load AS copy RETURN copy.name") == ["Honolulu"]
    assert column(store, "WITH {call: 1, delete: 2} AS export RETURN export.call + export.delete AS n") == [3]


@pytest.mark.parametrize(
    ("cypher", "parameters", "message"),
    [
        ("MATCH (e:Entity RETURN e", {}, "not valid"),
        ("MATCH (e:Entity) RETURN nobody.name", {}, "nobody"),
        ("RETURN 1 / 0", {}, "(?i)zero"),
        ("RETURN $x", {"x": object()}, "parameter"),
        ("RETURN $x", {"x": 2**80}, "parameter"),
        ("RETURN $x", {"x": "\udc80"}, "parameter"),
    ],
)
def test_a_bad_query_is_explained_and_harms_nothing(store, graph, cypher, parameters, message):
    store.write(graph)
    with pytest.raises(QueryError, match=message):
        store.query(cypher, parameters)
    assert column(store, "MATCH (e:Entity) RETURN count(e)") == [6]


def test_a_name_may_be_longer_than_an_index_key(store, graph_of_names):
    name = "".join(f"{number}é" for number in range(20_000))
    store.write(graph_of_names([name]))
    assert column(store, "MATCH (e:Entity {name: $name}) RETURN e.id", name=name) == ["e0"]
