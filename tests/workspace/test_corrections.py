import pytest

from kgbuild.errors import UnknownNameError


def test_corrections_outlive_new_documents_and_training_and_can_be_undone(kg, cli, write, triples):
    original = triples(kg)
    for correction in (
        ("merge", "Helen Carter", "Mary Somerville"),
        ("split", "John Smith", "--document", "docs/b", "--as", "John Smith (of Boston)"),
        ("rename-relation", "P19", "born in"),
        ("merge-relations", "PLACE_OF_DEATH", "EDUCATED_AT", "--reverse"),
        ("reject", "Ada Byron", "BORN_IN", "London"),
        ("accept", "John Smith (of Boston)", "RESIDENCE", "Leeds"),
    ):
        assert cli("edit", *correction).status == 0
    fuller = "Ada Augusta Byron was born in London. Ada Byron lived in {}."
    write({f"docs/ada{number}.txt": fuller.format(town) for number, town in enumerate(("York", "Bath", "Ely"))})
    kg.ingest("docs")
    kg.train()

    facts, ada = triples(kg), kg.show("Ada Byron").entity.name
    assert kg.show("Helen Carter").entity.name == "Mary Somerville"
    assert {"John Smith (of Boston)", "Mary Somerville"} in [{s, o} for s, relation, o in facts if relation == "SPOUSE"]
    assert {
        ("John Smith", "BORN_IN", "Leeds"),
        ("Boston", "EDUCATED_AT", "John Smith (of Boston)"),
        ("John Smith (of Boston)", "RESIDENCE", "Leeds"),
    } <= facts
    assert (ada, "BORN_IN", "London") not in facts
    assert "London" not in [one.object for one in kg.complete(ada, relation="BORN_IN")]
    assert kg.query("MATCH ()-[r:BORN_IN]->() RETURN DISTINCT r.relation_id AS id") == [{"id": 0}]
    assert [one["applies"] for one in cli("edit", "list", "--json").json] == [True] * 6

    assert "rename PLACE_OF_BIRTH to BORN_IN" in cli("edit", "undo", 3).out
    assert ("John Smith", "PLACE_OF_BIRTH", "Leeds") in triples(kg)
    assert (ada, "PLACE_OF_BIRTH", "London") not in triples(kg)
    while kg.edit.list():
        kg.edit.undo()
    kg.remove("docs/ada0.txt", "docs/ada1.txt", "docs/ada2.txt")
    assert triples(kg) == original


def test_a_correction_waits_while_its_entity_is_away(kg, triples):
    kg.edit.reject("Helen Carter", "SPOUSE", "John Smith")
    kg.remove("docs/b")
    with pytest.raises(UnknownNameError):
        kg.show("Helen Carter")
    assert not kg.edit.list()[0].applies
    kg.ingest("docs")
    assert kg.edit.list()[0].applies
    assert not [fact for fact in triples(kg) if "Helen Carter" in fact and "SPOUSE" in fact]


def test_an_ambiguous_alias_means_the_best_connected_entity_and_says_so(kg, cli, write):
    write(
        {
            "docs/byron.txt": "Ada Byron was born in London. Byron died in Paris.",
            "docs/tom.txt": "Tom Byron is a poet. Byron died in Rome.",
        }
    )
    kg.ingest("docs")
    done = cli("show", "byron")
    assert done.out.startswith("Ada Byron (Person")
    assert 'Taking "byron" as Ada Byron (Person). It may also mean Tom Byron' in done.err
