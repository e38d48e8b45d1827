"""The commands that only read."""

import json
import os
import pty
import stat
import subprocess
from pathlib import Path

import pytest

import kgbuild
from kgbuild.errors import UnknownNameError, UsageError

BIRTHPLACE = "MATCH (:Entity {name: $name})-[r:PLACE_OF_BIRTH]->(b:Entity) RETURN b.name AS place, r.support AS support"


def test_every_fact_cites_sentences_that_are_in_its_documents(kg, exported):
    facts = exported(kg)
    born = next(fact for fact in facts if (fact["subject"], fact["relation"]) == ("Ada Byron", "PLACE_OF_BIRTH"))
    assert (born["object"], born["wikidata"], born["subject_type"]) == ("London", "P19", "Person")
    assert {item["document"] for item in born["evidence"]} == {"docs/ada.txt", "docs/london.md"}
    for fact in facts:
        assert fact["evidence"]
        for item in fact["evidence"]:
            if item["document"].endswith(".txt"):
                assert Path(item["document"]).read_text()[item["start"] : item["end"]] == item["text"]


def test_evidence_marks_both_ends_and_cites_a_pronouns_antecedent(kg):
    died = next(fact for fact in kg.show("Ada Byron").facts if fact.relation.name == "PLACE_OF_DEATH")
    stated, antecedent = died.evidence
    assert [stated.chunk.text[slice(*span)] for span in (stated.subject_span, stated.object_span)] == ["She", "Paris"]
    assert "Ada Byron" in antecedent.chunk.text
    assert died.support == 1


def test_query_takes_parameters(kg, cli):
    assert kg.query(BIRTHPLACE, name="Ada Byron") == [{"place": "London", "support": 2}]
    assert cli("query", BIRTHPLACE, "--param", "name=Ada Byron").out == "place\tsupport\nLondon\t2\n"
    assert cli("query", "RETURN $n + 1 AS n", "--param", "n=2", "--json").json == [{"n": 3}]
    assert cli("query", "RETURN 1", "--param", "n").status == 2


def test_names_work_in_any_letter_case_and_by_id(kg):
    entity = kg.show("ada BYRON").entity
    assert entity.name == "Ada Byron"
    assert kg.show(entity.id).entity == entity


def test_an_everyday_name_finds_the_formal_one(kg, write):
    write({"hale.txt": "Edward Thomas Hale is an actor. Hale was born in Leeds. Hale lives in York."})
    kg.ingest("hale.txt")
    assert kg.show("Tom Hale").entity.name == "Edward Thomas Hale"


def test_an_unknown_name_gets_the_nearest(kg):
    with pytest.raises(UnknownNameError, match=r"nearest names are: Ada Byron"):
        kg.complete("Ada Biron")
    with pytest.raises(UnknownNameError, match=r"nearest names are: PLACE_OF_BIRTH"):
        kg.complete("Ada Byron", relation="PLACE_OF_BRITH")


def test_show_prints_facts_with_their_sentences(home, cli):
    printed = cli("show", "Ada Byron").out
    assert "Ada Byron  PLACE_OF_BIRTH  London" in printed
    assert '"Ada Byron was born in London." (docs/' in printed
    assert {"subject", "relation", "object", "evidence"} <= cli("show", "Ada Byron", "--json").json[0].keys()


def test_path_joins_two_entities(kg, cli):
    steps = cli("path", "Charles Babbage", "Paris", "--json").json
    assert [(step["subject"], step["object"]) for step in steps] == [
        ("Charles Babbage", "London"),
        ("Ada Byron", "London"),
        ("Ada Byron", "Paris"),
    ]


def test_relations_have_a_direction_phrases_and_examples(kg, cli):
    born = next(one for one in kg.relations() if one.name == "PLACE_OF_BIRTH")
    assert (born.wikidata, born.subject_type, born.object_type, born.facts) == ("P19", "Person", "Place", 5)
    assert "born in" in born.phrases[0]
    assert born.examples[0].sentence == "Ada Byron was born in London."
    assert "PLACE_OF_BIRTH\tknown P19\t5\tPerson → Place" in cli("relations").out


def test_similar_finds_the_same_wording_first(kg, cli):
    nearest = kg.similar("X was born in Y", top=3)[0]
    assert (nearest.relation, nearest.count) == ("PLACE_OF_BIRTH", 6)
    assert nearest.similarity > 0.99
    assert "born in Y" in cli("similar", "X was born in Y").out
    with pytest.raises(UsageError, match="one X and one Y"):
        kg.similar("was born in")


def test_status(kg, cli, exported):
    status = cli("status", "--json").json
    assert (status["documents"], status["facts"], status["parser"]) == (8, len(exported(kg)), "spacy")
    assert Path(status["parser_model"]).is_dir()
    assert "database\tembedded" in cli("status").out


def test_networkx_and_the_viewer_hold_the_facts(kg, cli):
    assert kg.to_networkx().has_edge("Ada Byron", "London", "PLACE_OF_BIRTH")
    assert "Ada Byron was born in London." in Path(cli("view", "--output", "graph.html").out.strip()).read_text()


def test_a_failed_export_keeps_the_old_file(home, cli):
    assert cli("export", "--output", "facts.jsonl").status == 0
    before = (home / "facts.jsonl").read_text()
    assert json.loads(before.splitlines()[0])["subject"]
    assert cli("export", "--format", "yaml", "--output", "facts.jsonl").status == 2
    assert (home / "facts.jsonl").read_text() == before
    assert "can't be written" in cli("export", "--output", "missing/facts.jsonl").err


def test_the_workspace_is_private_and_hidden_from_git(ingested_home):
    assert stat.S_IMODE((ingested_home / ".kgbuild").stat().st_mode) == 0o700
    assert (ingested_home / ".kgbuild" / ".gitignore").read_text() == "*\n"


def test_the_workspace_can_be_named_in_three_ways(ingested_home, empty_home, cli, monkeypatch):
    workspace = ingested_home / ".kgbuild"
    assert cli("status").status == 1
    assert cli("status", "--workspace", workspace).status == 0
    assert cli("--workspace", workspace, "edit", "list").status == 0
    monkeypatch.setenv("KGBUILD_WORKSPACE", str(workspace))
    with kgbuild.open() as graph:
        assert graph.status().documents == 8


@pytest.mark.parametrize(
    "arguments",
    [
        ("show", "London"),
        ("complete", "--entity", "London"),
        ("query", "RETURN 1"),
        ("relations",),
        ("status",),
        ("export",),
        ("path", "London", "Paris"),
        ("ingest", "docs"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_no_model_is_loaded_to_read_or_to_find_nothing_changed(ingested_home, process, arguments):
    done = process(*arguments, cwd=ingested_home, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert done.status == 0
    assert "typer" in imported
    assert not imported & {"torch", "spacy", "stanza", "onnxruntime", "faiss"}


def test_a_terminal_gets_a_table_in_which_text_is_not_markup(ingested_home):
    screen, terminal = pty.openpty()
    command = ["kgbuild", "query", "RETURN $text AS text", "--param", "text=[red]a[/red] :cat: \x1b[2J"]
    subprocess.run(command, cwd=ingested_home, stdout=terminal, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "─" in shown
    assert "[red]a[/red] :cat:" in shown
    assert "\x1b[2J" not in shown
