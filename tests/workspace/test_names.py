"""Properties of the tables that give entities and relations their names."""

import re
from contextlib import closing
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.ledger.corrections import EntityKey, MergeEntities, MergeRelations, RenameRelation, SplitEntity
from kgbuild.ledger.ledger import Ledger
from kgbuild.operations.catalogue import Catalogue, edge_type
from kgbuild.operations.directory import Directory
from kgbuild.records.analysis import Referent
from kgbuild.records.graph import RESERVED_NAMES, Relation

quick = settings(derandomize=True, max_examples=60, deadline=None)
KNOWN = [Relation(number, name, "known", f"P{number + 1}") for number, name in enumerate(("A", "B", "C"))]
relation_names = st.sampled_from("ABC")
people = st.sampled_from(["Ada Byron", "Tom Hill", "Eve Stone", "Max Planck"])


def new_ledger():
    ledger = Ledger(Path(":memory:"))
    ledger.prepare_to_write()
    return closing(ledger)


@quick
@given(st.text())
def test_any_text_gives_an_edge_type(text):
    assert re.fullmatch(r"[^\W\d_]\w*", edge_type(text))


@quick
@given(
    st.lists(
        st.sampled_from(["a", "P2", "P9", "entity", "/x/y", "x/y/", "http://e.org/y", "http://f.org/y"]) | st.text()
    ),
    st.lists(
        st.builds(RenameRelation, relation_names, st.sampled_from(["A", "B", "Y"]))
        | st.builds(MergeRelations, relation_names, relation_names, st.booleans())
    ),
)
def test_relations_keep_distinct_names_and_stable_ids(spellings, corrections):
    with new_ledger() as ledger:
        catalogue = Catalogue(KNOWN, ledger)
        catalogue.link_imports(spellings, {})
        later = Catalogue([*KNOWN, Relation(3, "NEWLY_KNOWN", "known")], ledger)
        later.link_imports(reversed(spellings), {})
    assert later.imported_as() == catalogue.imported_as()
    for correction in corrections:
        assert (later.rename if isinstance(correction, RenameRelation) else later.merge)(correction)
    standing = {relation for relation, _ in later.outcomes().values()}
    assert len({relation.name for relation in standing} - RESERVED_NAMES) == len(standing)
    assert len({relation.id for relation in standing}) == len(standing)


def test_iris_that_end_alike_stay_apart_and_plain_spellings_join():
    with new_ledger() as ledger:
        catalogue = Catalogue(KNOWN, ledger)
        catalogue.link_imports(["http://e.org/y", "http://f.org/y", "worksWith", "works with", "wdt:P2"], {})
    assert [relation.name for relation in catalogue.imported_as().values()] == [
        "Y",
        "Y_2",
        "WORKS_WITH",
        "WORKS_WITH",
        "B",
    ]


@quick
@given(st.lists(st.lists(people, unique=True), max_size=4), st.lists(st.tuples(st.booleans(), people, people)))
def test_every_referent_keeps_an_entity_and_every_entity_a_referent(documents, corrections):
    referents = {
        f"{number}.txt": [Referent(name, "Person", {name: 1}, (), False, (0,)) for name in names]
        for number, names in enumerate(documents)
    }
    directory = Directory(referents)
    ids = {entity.name: entity.id for entity in directory.entities.values()}
    for is_merge, name, other in corrections:
        key, other_key = (EntityKey(ids.get(one, ""), one, "Person") for one in (name, other))
        if is_merge:
            directory.merge(MergeEntities(key, other_key))
        else:
            directory.split(SplitEntity(key, ("0.txt",), other))
    assert {id_ for own in directory.of_referents.values() for id_ in own} == directory.entities.keys()


def test_a_correction_follows_an_entity_that_gets_a_fuller_name_but_never_a_bare_surname():
    def directory(*documents):
        return Directory({f"{number}.txt": [referent] for number, referent in enumerate(documents)})

    def key_of(referent):
        (entity,) = directory(referent).entities.values()
        return EntityKey(entity.id, entity.name, entity.type)

    full = "World Health Organization"
    acronym = Referent("WHO", "Organization", {"WHO": 1}, (), False, (0,))
    spelt_out = Referent(full, "Organization", {full: 3, "WHO": 1}, ("WHO",), False, (0,))
    heir = directory(acronym, spelt_out, spelt_out).find(key_of(acronym))
    assert heir.name == full and heir.id != key_of(acronym).id

    surname = Referent("Smith", "Person", {"Smith": 1}, (), True, (0,))
    jane = Referent("Jane Smith", "Person", {"Jane Smith": 1, "Smith": 1}, (), False, (0,))
    assert directory(jane, surname).find(key_of(surname)) is None
