from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.entities.dates import normalize_date
from kgbuild.entities.names import name_key
from kgbuild.entities.resolution import resolve_entities
from kgbuild.records.analysis import Referent
from kgbuild.records.text import Term


def people(result):
    return {name for name, entity in result.entities.items() if entity.type == "Person"}


@settings(derandomize=True)
@given(
    st.dates(date(1000, 1, 1)), st.sampled_from(["%B %d, %Y", "%d %B %Y", "%b. %d %Y", "%dth of %B, %Y", "%Y-%m-%d"])
)
def test_spellings_of_a_date_agree(day, spelling):
    assert normalize_date(day.strftime(spelling)) == day.isoformat()


@pytest.mark.parametrize(
    ("text", "name"), [("May 2004", "2004-05"), ("1990s", "1990s"), ("01/02/2024", "01/02/2024"), ("May 5", None)]
)
def test_a_date_is_no_more_exact_than_its_text(text, name):
    assert normalize_date(text) == name


def test_name_keys():
    assert name_key("The Beyoncé Co.") == name_key("beyonce co")
    assert len({name_key(name) for name in ("C", "C++", "C#", "!!!", "???")}) == 5


def test_spans_are_repaired(read):
    result = read("Dr. Helen Carter[3] (/ˈhɛlən/; born 4 May 1950) joined the World Bank. Carter's son is Tom Hale.")
    assert {"Helen Carter", "World Bank", "Tom Hale", "1950-05-04"} <= result.entities.keys()
    assert result.entities["1950-05-04"].aliases == ("4 May 1950",)


def test_one_node_for_each_person_across_documents(read):
    result = read(
        "Joseph Martin Delgado II is an American politician. Delgado was born in Tucson.",
        "Joe Delgado married Maria Delgado in 1990. President Delgado later visited Peru.",
        "President Delgado visited Chile.",
        "Maria Delgado is a lawyer. Delgado was born in Denver. Her husband is Joe Delgado.",
    )
    assert people(result) == {"Joe Delgado", "Maria Delgado"}
    assert {"Joseph Martin Delgado II", "President Delgado", "Delgado"} <= set(result.entities["Joe Delgado"].aliases)
    births = {(subject, place) for subject, relation, place in result.facts if relation == "PLACE_OF_BIRTH"}
    assert births == {("Joe Delgado", "Tucson"), ("Maria Delgado", "Denver")}


def test_a_bare_surname_chains_nobody(read):
    result = read("John Smith lives in Leeds.", "Jane Smith lives in York.", "Smith was born in Hull.")
    assert people(result) == {"John Smith", "Jane Smith", "Smith"}


def test_a_father_stays_apart(read):
    result = read("Peter Novak is a chemist. His father, Peter Novak Sr., was born in Brno. Novak was born in Ohio.")
    assert ("Peter Novak Sr.", "PLACE_OF_BIRTH", "Brno") in result.facts
    assert ("Peter Novak", "PLACE_OF_BIRTH", "Ohio") in result.facts
    assert ("Peter Novak", "PLACE_OF_BIRTH", "Brno") not in result.facts


def test_acronyms_countries_and_demonyms(read):
    result = read(
        "The Rural Water Agency (RWA) is based in the U.S.",
        "Anna Berg is an American engineer. She works for the RWA in the United States.",
    )
    assert set(result.entities["United States"].aliases) == {"U.S.", "American"}
    assert result.entities["Rural Water Agency"].aliases == ("RWA",)


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Anna Berg is a chemist. She was born in Oslo.", ("Anna Berg", "PLACE_OF_BIRTH", "Oslo")),
        ("Anna Berg married Paul Lund. He was born in Oslo.", ("Paul Lund", "PLACE_OF_BIRTH", "Oslo")),
        ("Norvex is a software company. The company is based in Oslo.", ("Norvex", "HEADQUARTERS_LOCATION", "Oslo")),
        ("Norvex is a software company. It was founded by Anna Berg.", ("Norvex", "FOUNDED_BY", "Anna Berg")),
        ("Norvex Inc. makes pumps. We are headquartered in Oslo.", ("Norvex Inc.", "HEADQUARTERS_LOCATION", "Oslo")),
        (
            'Norvex Inc. (the "Company") sued Talbot Ltd in 2019. The Company is headquartered in Oslo.',
            ("Norvex Inc.", "HEADQUARTERS_LOCATION", "Oslo"),
        ),
    ],
)
def test_a_fact_that_needs_two_sentences_cites_both(read, text, fact):
    assert " ".join(read(text).facts[fact]) == text


def test_coordination_apposition_and_relative_clauses(read):
    facts = read("Norvex was founded by Anna Berg and Paul Lund, a lawyer who studied at Yale University.").facts
    assert {
        ("Norvex", "FOUNDED_BY", "Anna Berg"),
        ("Norvex", "FOUNDED_BY", "Paul Lund"),
        ("Paul Lund", "OCCUPATION", "lawyer"),
        ("Paul Lund", "EDUCATED_AT", "Yale University"),
    } <= facts.keys()
    assert ("Anna Berg", "EDUCATED_AT", "Yale University") not in facts


def test_terms_are_entities_in_any_spelling(read):
    terms = [Term("aspirin", "Drug", ("acetylsalicylic acid",)), Term("COX-1", "Enzyme"), Term("stomach ulcer")]
    result = read("Aspirin inhibits COX-1. Acetylsalicylic acid causes stomach ulcers.", terms=terms)
    assert result.facts.keys() == {("aspirin", "INHIBITS", "COX-1"), ("aspirin", "CAUSES", "stomach ulcer")}
    assert result.entities["aspirin"].type == "Drug"


NAMES = ["Ann Lee", "Ann B. Lee", "Bo Lee", "Lee", "Acme", "Acme Inc.", "AI", "Paris"]
REFERENTS = st.builds(
    lambda name, kind, synonyms: Referent(name, kind, {name: 1}, tuple(synonyms), False, (0,)),
    st.sampled_from(NAMES),
    st.sampled_from(["Person", "Organization", "Work"]),
    st.lists(st.sampled_from(NAMES), max_size=2),
)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.lists(REFERENTS, max_size=4), max_size=5))
def test_resolution_ignores_the_order_of_documents(documents):
    named = {f"{number}.txt": referents for number, referents in enumerate(documents)}
    entities, ids = resolve_entities(named)
    assert (entities, ids) == resolve_entities(dict(reversed(named.items())))
    assert {id_ for own in ids.values() for id_ in own} == {entity.id for entity in entities}


def test_a_heading_and_the_formal_name_are_one_person(read):
    result = read("Tom Hale\nThomas Arthur Hale III is a painter. He was born in Leeds.")
    assert people(result) == {"Tom Hale"}
    assert ("Tom Hale", "PLACE_OF_BIRTH", "Leeds") in result.facts


def test_middle_names_tell_two_people_of_one_name_apart(read):
    result = read(
        "Paul Arthur Lund is a judge. Paul Lund lives in Leeds. Paul Lund was born in York.",
        "Paul Victor Lund is a singer. Paul Lund lives in Hull. Paul Lund was born in Bath.",
    )
    assert len({linked.first for linked in result.pairs if linked.first_type == "Person"}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Anna Berg is a painter. Tom Hale named her ambassador to Peru.",
        "Tom Hale awarded Anna Berg the Order of Merit.",
        "Tom Hale stood beside the Japanese minister Kenji Sato.",
        "Tom Hale is an actor. He received a Golden Globe Award nomination.",
        "As Prime Minister of Canada, Anna Berg spoke with Tom Hale.",
    ],
)
def test_nobody_gets_anothers_office_award_or_nationality(read, text):
    facts = read(text).facts
    relations = {relation for subject, relation, _ in facts if subject == "Tom Hale"}
    assert facts and not relations & {"POSITION_HELD", "AWARD_RECEIVED", "COUNTRY_OF_CITIZENSHIP"}


def test_wordings_of_one_office_are_one_node(read):
    result = read(
        "Defense Secretary Ann Lee visited Peru.",
        "Tom Hale served as Secretary of Defense.",
        "Mia Cole served as Deputy Secretary of Defense.",
    )
    offices = {holder: office for holder, relation, office in result.facts if relation == "POSITION_HELD"}
    assert offices["Ann Lee"] == offices["Tom Hale"] == "Secretary of Defense" != offices["Mia Cole"]


def test_a_biography_knows_its_subject_by_a_middle_name(read):
    result = read(
        "Rafael Edward Munoz is an American lawyer. Munoz was born in Calgary. Munoz studied at Princeton University. "
        "His father, Rafael Munoz, left Cuba. In 2012 Ted Munoz joined Acme Corporation. Ted Munoz lives in Houston."
    )
    assert ("Ted Munoz", "PLACE_OF_BIRTH", "Calgary") in result.facts


def test_a_relative_in_passing_does_not_take_over_a_surname(read):
    filler = "It rained all week. The roads were closed. Nothing moved. The river rose. "
    result = read(
        f"{filler}The prize went to Jorge Vidal. Vidal is a chemist. Vidal lives in Lima. Vidal founded Acme. "
        f"The guests included Maria Vidal. {filler}Vidal studied at Yale University."
    )
    assert ("Jorge Vidal", "EDUCATED_AT", "Yale University") in result.facts


def test_a_stage_name_and_a_birth_name_take_nobody_elses(read):
    result = read(
        "Paul John Reed, known professionally as Paul Marlow, is an actor. "
        "Marlow was born in Leeds. Marlow lives in York.",
        "Dwight Alan Moss, also known as The Stone, is a wrestler. The Stone was born in Hull.",
        "Paul Reed is a judge. Paul Reed met Chris Stone in Bath.",
        "Stone is a wrestler.",
    )
    assert people(result) >= {"Paul Marlow", "Paul Reed", "Chris Stone"}
    assert "Dwight Alan Moss" not in result.entities["Chris Stone"].aliases


def test_a_middle_name_does_not_make_a_father_of_his_son(read):
    result = read("Jonathan Daniel Hale is an actor. Hale was born to Daniel Hale in Leeds. Hale lives in York.")
    assert people(result) == {"Jonathan Daniel Hale", "Daniel Hale"}


def test_debris_before_the_prose_is_not_the_subject(read):
    result = read(
        "Photo by Getty Images\n\nLi Weimin is a politician. The son of Li Zhong, he joined the army. "
        "Li studied at Peking University. Li visited Peru. Li visited Chile. Li met Anna Berg."
    )
    assert ("Li Weimin", "EDUCATED_AT", "Peking University") in result.facts


def test_the_opening_name_is_not_short_for_one_named_later(read):
    result = read(
        "Francis is a bishop. It rained all week. The roads were closed. Nothing moved. "
        "He admires Francis Xavier. Francis was born in Lima."
    )
    assert ("Francis", "PLACE_OF_BIRTH", "Lima") in result.facts


def test_a_middle_name_is_not_guessed_for_one_whose_everyday_name_is_given(read):
    result = read(
        "Thomas Patrick Hale is an athlete. Hale lives in Leeds. Hale studied at Yale. In 2010 Tom Hale won a medal.",
        "Patrick Hale is a judge. He was born in Hull.",
        "Anna Berg met Thomas Hale in Oslo.",
    )
    assert len(people(result)) == 3 and ("Patrick Hale", "PLACE_OF_BIRTH", "Hull") in result.facts


def test_a_son_who_goes_by_junior_is_not_his_father(read):
    result = read(
        "Peter John Novak Jr. is a chemist. Novak Jr. was born in Ohio. He studied at Yale, where Novak Jr. rowed. "
        "Later Novak Jr. moved to Lima. The firm was founded by Peter Novak.",
        "Peter Novak is a banker. He was born in Brno.",
    )
    births = {subject: place for subject, relation, place in result.facts if relation == "PLACE_OF_BIRTH"}
    assert births["Peter Novak"] == "Brno" and len(births) == 2


def test_a_guessed_name_does_not_take_someone_with_a_formal_name_of_their_own(read):
    result = read(
        "George Richard Lund is a writer. Lund lives in Leeds. Lund was born in York.",
        "Enrique Lund Morales, known professionally as Rick Lund, is a singer. Rick Lund was born in Lima.",
    )
    assert len({subject for subject, relation, _ in result.facts if relation == "PLACE_OF_BIRTH"}) == 2


@pytest.mark.parametrize(
    "headline", ["Norvik shares rise on strong profits", "Norvik to buy Halden Marine for $410 million"]
)
def test_a_headline_may_shorten_a_company_before_the_story_names_it(read, headline):
    result = read(f"{headline}\n\nNorvik Energy makes turbines in Bergen. Norvik was founded in 1974.")
    assert "Norvik" not in result.entities
    assert ("Norvik Energy", "INCEPTION", "1974") in result.facts


def test_a_company_named_in_prose_before_a_longer_name_stays_apart(read):
    result = read("Sony makes cameras in Tokyo. Sony Music signs singers in London. Sony was founded in 1946.")
    assert {"Sony", "Sony Music"} <= result.entities.keys()


def test_a_town_in_a_headline_stays_apart_from_a_company_named_after_it(read):
    result = read("Snow closes roads in Chicago\n\nChicago Tribune reported the storm. Ann Lee was born in Chicago.")
    assert {"Chicago", "Chicago Tribune"} <= result.entities.keys()
