"""Each format, read back by the tool that it is for."""

import csv
import io
import json
from dataclasses import replace

import networkx
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.connectors.exports import FORMATS, export, to_networkx
from kgbuild.errors import UsageError
from kgbuild.records.graph import Entity, Graph

WDT = rdflib.Namespace("http://www.wikidata.org/prop/direct/")


def exported(graph, format):
    stream = io.StringIO()
    export(graph, format, stream)
    return stream.getvalue()


def test_jsonl_has_the_documented_line(graph):
    lines = [json.loads(line) for line in exported(graph, "jsonl").splitlines()]
    assert len(lines) == len(graph.facts)
    assert lines[1] == {
        "subject": "Barack Obama",
        "subject_type": "Person",
        "subject_aliases": ["Obama"],
        "relation": "PLACE_OF_BIRTH",
        "relation_id": 0,
        "wikidata": "P19",
        "object": "Honolulu",
        "object_type": "Place",
        "object_aliases": [],
        "confidence": 0.97,
        "evidence": [{"document": "docs/obama.txt", "start": 0, "end": 34, "text": graph.chunks[0].text}],
    }
    assert lines[0]["evidence"][0]["page"] == 3
    assert (lines[-1]["relation"], lines[-1]["wikidata"]) == ("VISITED", None)


def test_csv_cites_the_best_sentence(graph):
    rows = list(csv.DictReader(io.StringIO(exported(graph, "csv"))))
    assert [rows[0][name] for name in ("subject", "relation", "object", "confidence", "page", "sentence")] == [
        *("Barack Obama", "EDUCATED_AT", "Harvard Law School", "0.8", "3", "Obama studied at Harvard Law School.")
    ]
    assert (rows[3]["relation"], rows[3]["support"], rows[3]["sentence"]) == ("LOCATED_IN", "0", "")


def test_csv_holds_no_formula(graph_of_names):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
    rows = list(csv.DictReader(io.StringIO(exported(graph_of_names([*formulas, "C++"]), "csv"))))
    for column in ("subject", "subject_type", "object", "document", "sentence"):
        assert {row[column] for row in rows} == {"C++", *(f"'{formula}" for formula in formulas)}


def test_graphml_loads_in_networkx(graph):
    network = networkx.parse_graphml(exported(graph, "graphml"), force_multigraph=True)
    assert (len(network), network.size()) == (6, 6)
    assert json.loads(network.nodes["e1"]["aliases"]) == ["Obama"]
    [edge] = network["e1"]["e3"].values()
    assert (edge["relation"], edge["confidence"], edge["wikidata"]) == ("PLACE_OF_BIRTH", 0.97, "P19")
    assert len({key for *_, key in network.edges(keys=True)}) == 6


def test_turtle_answers_sparql_with_wikidatas_properties(graph):
    triples = rdflib.Graph().parse(data=exported(graph, "turtle"), format="turtle")
    query = "SELECT ?name { ?person skos:altLabel 'Obama' ; wdt:P19/wdt:P131/rdfs:label ?name }"
    assert [str(row.name) for row in triples.query(query, initNs={"wdt": WDT, "skos": rdflib.SKOS})] == ["Hawaii"]
    assert (None, rdflib.URIRef("urn:kgbuild:relation:VISITED"), None) in triples
    assert (None, WDT.P551, None) not in triples  # only predicted


def test_tsv_loads_in_pykeen(graph_of_names, tmp_path, monkeypatch):
    monkeypatch.setenv("PYSTOW_HOME", str(tmp_path))  # PyKEEN makes folders when imported
    from pykeen.triples import TriplesFactory

    graph = graph_of_names()
    (tmp_path / "facts.tsv").write_text(exported(graph, "tsv"), encoding="utf-8")
    loaded = TriplesFactory.from_path(tmp_path / "facts.tsv")
    assert set(map(tuple, loaded.triples.tolist())) == {(a, r, b) for a, b, r in to_networkx(graph).edges(keys=True)}
    assert (loaded.num_triples, loaded.num_entities) == (len(graph.facts), len(graph.entities))


def test_networkx_is_keyed_by_name_and_keeps_namesakes_apart(graph):
    namesakes = [Entity("x", "Hawaii", "Work"), Entity("y", "Hawaii", "Work")]
    network = to_networkx(replace(graph, entities=[*graph.entities, *namesakes]))
    assert networkx.shortest_path(network, "Barack Obama", "Hawaii (Place)")[0] == "Barack Obama"
    assert {"Hawaii (Work) [x]", "Hawaii (Work) [y]"} < set(network)
    assert network["Barack Obama"]["Honolulu"]["PLACE_OF_BIRTH"]["sentences"] == [graph.chunks[0].text]


@pytest.mark.parametrize("format", FORMATS)
def test_order_does_not_matter(graph, format):
    shuffled = replace(graph, entities=graph.entities[::-1], facts=graph.facts[::-1])
    assert exported(shuffled, format) == exported(graph, format) != exported(Graph([], [], []), format)


def test_an_unknown_format_lists_the_known(graph):
    with pytest.raises(UsageError, match="jsonl, csv"):
        exported(graph, "xlsx")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(st.sampled_from("a \"'\\<&\n\r\t\x01\x85\u2028é🚀;,"), min_size=1), min_size=1, unique=True))
def test_any_name_survives(graph_of_names, names):
    graph = graph_of_names(names)
    assert {json.loads(line)["subject"] for line in exported(graph, "jsonl").splitlines()} == set(names)
    assert {row["subject"] for row in csv.DictReader(io.StringIO(exported(graph, "csv")))} == set(names)
    triples = rdflib.Graph().parse(data=exported(graph, "turtle"), format="turtle")
    assert set(map(str, triples.objects(None, rdflib.RDFS.label))) == set(names)
    assert networkx.parse_graphml(exported(graph, "graphml")).size() == len(names)
