import pytest

from kgbuild.pairing.factuality import is_asserted
from kgbuild.pairing.features import pair_features
from kgbuild.pairing.paths import reverse_path
from kgbuild.pairing.predicates import predicate_of


@pytest.mark.parametrize(
    "text",
    [
        "Ann was born in Lyon.",
        "Ann, who was born in Lyon, sings.",
        "Ann is a singer who was born in Lyon.",
        "Born in Lyon, Ann became a singer.",
        "His sister, Ann, was born in Lyon.",
        "Mary and Ann were born in Lyon.",
        "Ann sings and was born in Lyon.",
    ],
)
def test_wordings_of_one_statement_share_a_path(paths_of, text):
    paths = paths_of(text, "Ann", "Lyon")
    assert paths.path(paths.route(0, 1)) == "<nsubj:pass bear >obl:in"
    assert paths.path(paths.route(1, 0)) == reverse_path("<nsubj:pass bear >obl:in")


def test_another_entity_blocks_a_path_but_a_conjunct_does_not(paths_of):
    paths = paths_of("Acme was founded by Ann and Bob of Lyon.", "Acme", "Ann", "Bob", "Lyon")
    assert paths.path(paths.route(0, 2)) == paths.path(paths.route(0, 1)) == "<nsubj:pass found >obl:by"
    assert paths.phrase(paths.route(0, 2)) == "was founded by"
    assert paths.path(paths.route(0, 3)) == ""


def test_the_eight_features(paths_of):
    paths = paths_of("Mary Lane, director of research at Acme, resigned.", "Mary Lane", "Acme")
    features = set(pair_features(paths, 0, 1))
    assert {"BOW:director", "BOW:research", "E1:Mary_Lane", "E2:Acme", "Trigger:director"} <= features
    assert {"PoS:,_NN_IN_NN_IN", "PairType:Thing_Thing", "E1Type:Thing", "E2Type:Thing", "Path:director_at"} <= features


@pytest.mark.parametrize(
    ("text", "predicate"),
    [
        ("Spain defeated Italy.", "defeat"),
        ("Spain was defeated by Italy.", "<defeat"),
        ("Spain negotiated with Italy.", "negotiate with"),
        ("Spain took over Italy.", "take over"),
        ("Spain sent ships to Italy.", ""),
        ("Spain urged Italy to leave.", ""),
        ("Spain criticized the policy of Italy.", ""),
    ],
)
def test_only_whole_statements_are_predicates(paths_of, text, predicate):
    paths = paths_of(text, "Spain", "Italy")
    assert predicate_of(paths, paths.route(0, 1)) == predicate


UNASSERTED = {
    "negated": [
        "Mary did not marry Peter.",
        "Mary never married Peter.",
        "Mary is not the wife of Peter.",
        "Mary married John, not Peter.",
        "Neither Mary nor Jane married Peter.",
        "It is not true that Mary married Peter.",
    ],
    "denied": [
        "Jane denied that Mary married Peter.",
        "Mary denied marrying Peter.",
        "The paper falsely claimed that Mary married Peter.",
        "Jane dismissed the rumor that Mary married Peter.",
    ],
    "asked": [
        "Did Mary marry Peter?",
        "Is Mary the wife of Peter?",
        "Jane asked whether Mary married Peter.",
        "Mary married Peter?",
    ],
    "hypothetical": [
        "If Mary had married Peter, she would be rich.",
        "Mary might have married Peter.",
        "Had Mary married Peter, she would be rich.",
        "Suppose that Mary married Peter.",
        "Mary allegedly married Peter.",
    ],
    "planned": [
        "Mary plans to marry Peter.",
        "Mary will marry Peter in June.",
        "Mary is expected to marry Peter.",
        "Mary agreed to marry Peter.",
        "Mary is going to marry Peter.",
        "Mary is to marry Peter in June.",
        "Mary to marry Peter in June",
    ],
}


@pytest.mark.parametrize("text", [text for texts in UNASSERTED.values() for text in texts])
def test_what_is_not_asserted_is_no_fact(paths_of, read, text):
    paths = paths_of(text, "Mary", "Peter")
    assert not is_asserted(paths, paths.route(0, 1), 0, 1)
    assert not [fact for fact in read(text).facts if {fact[0], fact[2]} == {"Mary", "Peter"}]


@pytest.mark.parametrize(
    "text",
    [
        "Mary married Peter, but did not move.",
        "Mary, who married Peter, never returned.",
        "Mary, the wife of Peter, might leave.",
        "Mary would later marry Peter.",
        "Jane said that Mary married Peter.",
        "Mary did not move after marrying Peter.",
        "Mary not only married Peter but also hired him.",
    ],
)
def test_a_doubt_elsewhere_in_the_sentence_does_no_harm(paths_of, text):
    paths = paths_of(text, "Mary", "Peter")
    assert is_asserted(paths, paths.route(0, 1), 0, 1)
