"""The graph follows its files, and depends on nothing else."""

import json
import shutil
from pathlib import Path

import pytest

import kgbuild
from kgbuild.connectors.models import SHIPPED
from kgbuild.errors import InputError, UnknownNameError

GRACE = ("Grace Hopper", "PLACE_OF_BIRTH", "Albany")


def test_touched_files_and_other_routes_to_a_folder_change_nothing(kg, home):
    (home / "link").symlink_to("docs")
    (home / "docs" / "ada.txt").touch()
    for path in ("docs", home / "docs", "docs/a/..", "link", "link/ada.txt", "."):
        summary = kg.ingest(path)
        assert (summary.documents, summary.parsed, summary.rebuilt) == (8, 0, False)


def test_only_new_and_changed_files_are_parsed_and_a_small_change_does_not_retrain(kg, write, triples):
    write({"docs/grace.txt": "Grace Hopper was born in Albany."})
    summary = kg.ingest("docs")
    assert (summary.added, summary.parsed, summary.trained) == (1, 1, False)
    assert GRACE in triples(kg)
    write({"docs/grace.txt": "Grace Hopper was born in Denver."})
    summary = kg.ingest("docs")
    assert (summary.changed, summary.parsed, summary.trained) == (1, 1, False)
    assert GRACE not in triples(kg)
    assert kg.query("MATCH (e:Entity) WHERE e.name IN ['Albany', 'Denver'] RETURN e.name AS name") == [
        {"name": "Denver"}
    ]


@pytest.mark.parametrize("by_command", [False, True])
def test_a_lost_file_takes_all_that_only_it_held(kg, home, triples, by_command):
    if by_command:
        summary = kg.remove("docs/ada.txt")
    else:
        (home / "docs" / "ada.txt").unlink()
        summary = kg.ingest("docs")
    assert (summary.removed, summary.parsed) == (1, 0)
    assert ("Ada Byron", "PLACE_OF_BIRTH", "London") in triples(kg)
    with pytest.raises(UnknownNameError):
        kg.show("Paris")
    assert not kg.query("MATCH (c:Chunk) WHERE c.text CONTAINS 'Paris' RETURN c")
    assert all(example.object != "Paris" for one in kg.similar("X died in Y", 100) for example in one.examples)
    assert not [file for file in (home / ".kgbuild").rglob("*") if file.is_file() and b"Paris" in file.read_bytes()]


def test_a_missing_folder_or_an_unreadable_file_removes_nothing(kg, home, triples):
    before = triples(kg)
    (home / "docs" / "ada.txt").write_bytes(bytes(range(256)) * 9)
    assert list(kg.ingest("docs").skipped) == ["docs/ada.txt"]
    shutil.rmtree(home / "docs")
    with pytest.raises(InputError, match="no file or folder"):
        kg.ingest("docs")
    assert triples(kg) == before


def test_a_large_loss_needs_prune(kg, home):
    for name in ("ada.txt", "william.txt", "mary.txt", "bristol.txt"):
        (home / "docs" / name).unlink()
    with pytest.raises(InputError, match=r"4 of the 8 documents .* --prune"):
        kg.ingest("docs")
    assert kg.status().documents == 8
    assert kg.ingest("docs", prune=True).documents == 4


def test_moved_files_are_neither_lost_nor_parsed_again(kg, home):
    (home / "docs" / "people").mkdir()
    for file in list((home / "docs").glob("*.txt")):
        file.rename(home / "docs" / "people" / file.name)
    summary = kg.ingest("docs")
    assert (summary.documents, summary.removed, summary.parsed, summary.trained) == (8, 4, 0, False)


def test_files_of_one_name_in_two_folders_are_two_documents(kg):
    paths = {row["path"] for row in kg.query("MATCH (d:Document) RETURN d.path AS path")}
    assert {"docs/a/smith.txt", "docs/b/smith.txt"} <= paths


def test_removing_everything_leaves_an_empty_graph_that_still_answers(kg):
    summary = kg.remove("docs")
    assert (summary.documents, summary.entities, summary.facts) == (0, 0, 0)
    assert (kg.complete(), kg.relations(), kg.similar("X died in Y")) == ([], [], [])
    assert kg.query("MATCH (e:Entity) RETURN count(e) AS n") == [{"n": 0}]


def test_rows_are_documents_and_their_column_is_remembered(kg, write, exported):
    write({"rows.jsonl": json.dumps({"story": "Grace Hopper was born in Albany.", "note": "Alan Turing died in Ely."})})
    kg.ingest("rows.jsonl", text_column="story")
    Path("rows.jsonl").touch()
    assert not kg.ingest("rows.jsonl").rebuilt
    (fact,) = (fact for fact in exported(kg) if fact["subject"] in ("Grace Hopper", "Alan Turing"))
    assert fact["evidence"][0]["document"].startswith("rows.jsonl#")


def test_terms_are_remembered_and_apply_to_documents_whose_files_are_gone(kg, home, write):
    write({"drugs.txt": "We know that aspirin inhibits cyclooxygenase.", "docs/terms.csv": "aspirin,Drug\n"})
    kg.ingest("drugs.txt")
    (home / "drugs.txt").unlink()
    summary = kg.ingest("docs", terms="docs/terms.csv")
    assert (summary.documents, summary.parsed) == (9, 9)
    assert kg.show("aspirin").entity.type == "Drug"
    assert not kg.ingest("docs").rebuilt


def test_order_workers_and_hash_seed_make_no_difference(kg, process, exported):
    backwards = sorted((file for file in Path("docs").rglob("*") if file.is_file()), reverse=True)
    options = ("--workspace", "other", "--parser", "spacy", "--workers", 2)
    done = process("ingest", *backwards, *options, env={"PYTHONHASHSEED": "7"})
    assert done.status == 0, done.err
    with kgbuild.open("other") as other:
        assert exported(other) == [
            fact | {"confidence": pytest.approx(fact["confidence"], abs=0.005)} for fact in exported(kg)
        ]


def test_two_ingests_equal_one_and_relations_keep_their_ids(kg, exported):
    entities = "MATCH (e:Entity) RETURN e.id, e.name, e.type, e.aliases ORDER BY e.id"
    with kgbuild.open("other") as other:
        other.ingest("docs/ada.txt", "docs/a", parser="spacy")
        early = {one.name: one.id for one in other.relations()}
        assert other.ingest("docs").trained
        assert other.query(entities) == kg.query(entities)
        assert other.train().trained
        assert exported(other) == exported(kg)
        assert early.items() <= {one.name: one.id for one in other.relations()}.items()


def test_another_model_is_remembered_and_reparses(kg, home, triples):
    before = triples(kg)
    relations = shutil.copytree(SHIPPED, home / "model") / "relations.tsv"
    relations.write_text(relations.read_text().replace("PLACE_OF_BIRTH", "BORN_IN"))
    assert kg.ingest("docs", model="model").parsed == 8
    assert triples(kg) == {(s, relation.replace("PLACE_OF_BIRTH", "BORN_IN"), o) for s, relation, o in before}
    assert not kg.ingest("docs").rebuilt
    assert kg.status().model == str(home / "model")
