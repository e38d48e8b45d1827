"""Imported triples, and link prediction on them."""

import shutil

import pytest

import kgbuild

ODD_NAMES = ["back`tick", 'O\'Brien "Bob"', "back\\slash", "AC/DC", "C++", "C", "3M", "long " * 1999 + "name"]


def staff(numbers):
    """Whoever works for a firm works in its town."""
    return [(f"p{n}", "works_in", f"t{n % 12 % 5}") for n in numbers]


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.fixture(scope="session")
def imported_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    jobs = [(f"p{n}", "works_for", f"f{n % 12}") for n in range(80)]
    seats = [(f"f{n}", "based_in", f"t{n % 5}") for n in range(12)]
    (folder / "train.tsv").write_text(tsv([*jobs, *seats, *staff(range(10, 80))]))
    (folder / "test.tsv").write_text(tsv([*staff(range(9)), ("nobody", "works_in", "t0")]))
    (folder / "names.tsv").write_text(tsv([("p0", "Pat Zero"), ("t0", "Springfield"), ("t1", "Springfield")]))
    with kgbuild.open(folder / ".kgbuild") as graph:
        graph.import_triples(folder / "train.tsv", folder / "names.tsv")
    return folder


@pytest.fixture
def firms(imported_home, empty_home):
    shutil.copytree(imported_home, empty_home, dirs_exist_ok=True)
    with kgbuild.open() as graph:
        yield graph


def test_complete_finds_the_missing_link_and_says_why(firms, cli):
    best = firms.complete("pat zero")[0]
    assert (best.subject, best.relation, best.object) == ("Pat Zero", "WORKS_IN", "Springfield")
    assert any("Pat Zero WORKS_FOR f0" in reason for reason in best.reasons)
    assert cli("complete", "--entity", "p0", "--relation", "works_in", "--json").json[0]["object_id"] == best.object_id
    assert all(one.object == "Pat Zero" for one in firms.complete("p0", direction="in"))
    assert {one["relation"] for one in cli("complete", "--all", "--top", 5, "--json").json} == {"WORKS_IN"}
    assert cli("complete").status == 2


def test_identifiers_that_share_a_name_stay_apart(firms):
    assert firms.show("t0").entity.id != firms.show("t1").entity.id


def test_evaluate_counts_unknown_entities_as_misses(firms, cli):
    done = cli("evaluate", "test.tsv", "--json")
    assert [row["triples"] for row in done.json] == [10, 10]
    assert 0.7 < done.json[1]["mrr"] <= 0.9
    assert "1 triple" in done.err


def test_validation_triples_do_not_become_facts(firms):
    before = firms.status().facts
    assert firms.train(validation="test.tsv").facts == before


def test_a_written_prediction_lasts_until_it_is_judged_or_loses_its_grounds(firms, triples):
    def stored():
        return [row["name"] for row in firms.query("MATCH (a)-[:PREDICTED]->() RETURN a.name AS name ORDER BY name")]

    first, second = (firms.complete(name, top=1, write=True)[0] for name in ("p2", "p3"))
    assert stored() == ["p2", "p3"]
    assert (first.subject, first.relation, first.object) not in triples(firms)
    firms.edit.accept(first.subject, first.relation, first.object)
    assert (first.subject, first.relation, first.object) in triples(firms)
    assert stored() == [second.subject]
    firms.edit.reject("p3", "works_for", "f3")
    assert stored() == []


def test_imports_join_the_text_survive_ingests_and_can_be_removed(kg, write, triples, cli):
    before = triples(kg)
    rows = [("Q1", "P19", "London"), ("ada byron", "residence", "Ockham"), ("Q1", "tutored by", "Mary Somerville")]
    write({"docs/kb.csv": "".join(",".join(row) + "\n" for row in rows), "names.tsv": "Q1\tAda Byron\n"})
    assert cli("import", "docs/kb.csv", "--names", "names.tsv").status == 0
    assert not kg.import_triples("docs/kb.csv").rebuilt
    write({"docs/grace.txt": "Grace Hopper is a name."})
    assert not kg.ingest("docs").skipped
    assert triples(kg) - before == {
        ("Ada Byron", "RESIDENCE", "Ockham"),
        ("Ada Byron", "TUTORED_BY", "Mary Somerville"),
    }
    born = next(fact for fact in kg.show("Q1").facts if fact.relation.name == "PLACE_OF_BIRTH")
    assert (born.imported, born.confidence, born.support) == (True, 1.0, 2)
    kg.remove("docs/kb.csv")
    assert triples(kg) == before


def test_odd_names_work_in_queries_and_as_entities(empty_home, write, cli):
    write({"odd.tsv": tsv((name, "is `odd`", "Thing One") for name in ODD_NAMES)})
    with kgbuild.open() as graph:
        graph.import_triples("odd.tsv")
        for name in ODD_NAMES:
            assert graph.query("MATCH (a:Entity {name: $n})-[:IS_ODD]->() RETURN a.name AS n", n=name) == [{"n": name}]
            assert graph.show(name).entity.name == name
            assert cli("complete", "--entity", name).status == 0
