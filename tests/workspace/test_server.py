"""A workspace with a real Neo4j server attached."""

from pathlib import Path

import pytest

import kgbuild
from kgbuild.errors import DatabaseError
from kgbuild.records.progress import Reporter

FACTS = "MATCH (a:Entity)-[r]->(b:Entity) RETURN a.name AS a, type(r) AS r, b.name AS b"


def served(driver):
    return {tuple(record.values()) for record in driver.execute_query(FACTS).records}


def test_the_server_is_named_remembered_and_sent_only_differences(kg, cli, neo4j, neo4j_driver, write, triples):
    neo4j_driver.execute_query("CREATE (:Note {text: 'not ours'})")
    done = cli("ingest", "docs", "--neo4j", neo4j)
    assert neo4j in done.err and "sentences" in done.err
    assert served(neo4j_driver) == triples(kg)
    assert kg.query("MATCH (e:Person {name: 'Ada Byron'}) RETURN size(e.embedding) > 0 AS has") == [{"has": True}]
    assert cli("ingest", "docs").err == ""

    Path("docs/works/engines.txt").unlink()
    assert "Wrote 0 nodes and edges" in cli("ingest", "docs").err
    assert served(neo4j_driver) == triples(kg)
    assert not kg.query("MATCH (e:Entity {name: 'Charles Babbage'}) RETURN e")
    assert len(neo4j_driver.execute_query("MATCH (n:Note) RETURN n").records) == 1


def test_a_refused_password_changes_nothing_and_is_never_kept(kg, home, cli, neo4j, neo4j_server, write, monkeypatch):
    kg.publish(neo4j)
    password = neo4j_server["NEO4J_PASSWORD"].encode()
    assert not [file for file in (home / ".kgbuild").rglob("*") if file.is_file() and password in file.read_bytes()]
    write({"docs/grace.txt": "Grace Hopper was born in Albany."})
    monkeypatch.setenv("NEO4J_PASSWORD", "not the password")
    done = cli("ingest", "docs")
    assert done.status == 1
    assert "refused the user name or password" in done.err and "--detach" in done.err
    assert "not the password" not in done.err
    assert kg.status().documents == 8
    assert cli("publish", "--detach").status == 0
    assert kg.status().database == "embedded"
    assert kg.query("MATCH (d:Document) RETURN count(d) AS n") == [{"n": 8}]


def test_a_second_workspace_is_refused_until_it_replaces_the_first(kg, cli, neo4j, neo4j_driver, write):
    kg.publish(neo4j, text=False)
    assert not neo4j_driver.execute_query("MATCH (n) WHERE n.text IS NOT NULL OR n.path IS NOT NULL RETURN n").records
    write({"kb.tsv": "AC/DC\tplays\tRock\n"})
    with kgbuild.open("other") as other:
        other.import_triples("kb.tsv")
        with pytest.raises(DatabaseError, match="--replace"):
            other.publish(neo4j)
        assert other.status().database == "embedded"
        other.publish(neo4j, replace=True)
    assert served(neo4j_driver) == {("AC/DC", "PLAYS", "Rock")}


def test_a_write_that_fails_loses_nothing_and_the_next_run_catches_up(
    kg, cli, neo4j, neo4j_driver, write, triples, monkeypatch
):
    class LosingTheServer(Reporter):
        def note(self, message):
            monkeypatch.setenv("NEO4J_DATABASE", "vanished")

    kg.publish(neo4j)
    write({"docs/grace.txt": "Grace Hopper was born in Albany."})
    with kgbuild.open(reporter=LosingTheServer()) as graph, pytest.raises(DatabaseError):
        graph.ingest("docs")
    monkeypatch.delenv("NEO4J_DATABASE")
    assert not kg.status().database_is_current
    assert "behind" in cli("query", "RETURN 1").err
    assert not kg.ingest("docs").rebuilt
    assert ("Grace Hopper", "PLACE_OF_BIRTH", "Albany") in served(neo4j_driver) == triples(kg)
