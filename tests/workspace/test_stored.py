"""Workspaces that earlier versions stored, with earlier pre-trained models. scripts/store_workspace.py makes them."""

import json
import tarfile
from pathlib import Path

import pytest

import kgbuild
from kgbuild.ledger.ledger import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_workspace_opens_and_grows(version, empty_home, write, exported, triples):
    with tarfile.open(Path(__file__).with_name("stored") / f"format-{version}.tar.xz") as archive:
        archive.extractall(empty_home, filter="data")
    with kgbuild.open() as graph:
        assert exported(graph) == list(map(json.loads, Path("facts.jsonl").read_text().splitlines()))
        assert graph.query("MATCH (:Entity {name: 'Ada Byron'})-[:BORN_IN]->(b) RETURN b.name AS n") == [
            {"n": "London"}
        ]
        assert graph.complete()
        ids = {relation.name: relation.id for relation in graph.relations()}

        write({"docs/grace.txt": "Grace Hopper was born in Albany."})
        assert graph.ingest("docs").added == 1
        facts = triples(graph)
        assert {("Grace Hopper", "BORN_IN", "Albany"), ("Mary Somerville", "TUTORED", "Ada Byron")} <= facts
        assert ("Ada Byron", "PLACE_OF_DEATH", "Paris") not in facts
        assert graph.show("aspirin").entity.type == "Drug"
        assert all(ids.get(relation.name, relation.id) == relation.id for relation in graph.relations())
