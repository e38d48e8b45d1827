import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.connectors.readers.documents import read_documents
from kgbuild.connectors.readers.wrapping import unwrap
from kgbuild.errors import InputError

CLEAN = "Early life\n\nSøren Muñoz met Zoë at the Café Noir.\nShe said “welcome” to him in 1991.\n"
SENTENCES = [
    "Barack Obama studied law at Harvard Law School in Cambridge.",
    "He married Michelle Robinson at Trinity United Church of Christ in 1992.",
    "Their two daughters grew up in Chicago, close to the university where he taught.",
    "Voters sent him to the Senate.",
    "Joe Biden, who had long represented Delaware, became his running mate.",
]
GERMAN = (
    "Die alte Stadt liegt an einem breiten Fluss und hat seit vielen Jahren einen kleinen Hafen, in dem jeden Morgen "
    "die Boote der Fischer anlegen. Im Sommer kommen zahlreiche Gäste, weil sie den Markt besuchen wollen. "
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("met Zoë", "met\0Zoë"),
        CLEAN.replace("Zoë", "\x1b[32mZoë\x1b[0m"),
        unicodedata.normalize("NFD", CLEAN),
    ],
    ids=["utf-8", "bom", "utf-16", "utf-16-be", "cp1252", "crlf", "cr", "no-break", "nul", "colours", "decomposed"],
)
def test_every_way_of_saving_gives_the_clean_text(text_of, content):
    assert text_of("NOTES.TXT", content) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(SENTENCES),
        "\n".join(sentence.rstrip(".") for sentence in SENTENCES),
        "\n".join(sentence.lower().replace(".", " .") for sentence in SENTENCES),
        "aspirin relieves a mild headache\nibuprofen reduces a high fever\n",
        "Barack Obama\nMichelle Obama\nJoe Biden\n",
        "Early Life and Career of Barack Obama in Hawaii\nHe was born in Honolulu.",
        f"Career\n{SENTENCES[0]}\nFamily\n{SENTENCES[1]}",
        f"  {' '.join(SENTENCES)}  \n\n\n\tTwo  spaces stay.\n",
        "He named three aides.\n- David Axelrod, a strategist,\n- Valerie Jarrett, a lawyer, and\n- Rahm Emanuel.",
    ],
)
def test_text_that_is_not_wrapped_is_unchanged(text_of, text):
    assert text_of("a.txt", text) == text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.permutations(SENTENCES).map(" ".join), min_size=1, max_size=3), st.integers(30, 120))
def test_wrapping_is_undone_and_headings_keep_their_lines(paragraphs, width):
    def with_headings(texts):
        return "\n\n".join(f"Early life\n{text}" for text in texts)

    assert unwrap(with_headings(textwrap.fill(text, width) for text in paragraphs)) == with_headings(paragraphs)


def test_a_name_that_is_broken_over_two_lines_is_joined():
    assert unwrap("Barack Obama studied law at Harvard Law\nSchool in Cambridge.") == SENTENCES[0]


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("Hono-\nlulu", "Honolulu"),
        ("Hono\u00ad\n  lulu", "Honolulu"),
        ("African-\nAmerican", "African-American"),
        ("Chicago-\nbased", "Chicago-based"),
        ("low-\nlying", "low-lying"),
        ("pre-\nand", "pre- and"),
    ],
)
def test_divided_words_are_mended_and_compounds_kept(broken, mended):
    frame = "The low-lying coast is where we saw the {} people on that morning."
    assert unwrap(frame.format(broken)) == frame.format(mended)


def test_an_empty_file_has_no_documents(write):
    assert read_documents(write("a.txt", " \n")) == []


@pytest.mark.parametrize(
    ("text", "code"), [(GERMAN * 2, "de"), ("这座古老的城市位于一条宽阔的河边，每天早上都有渔船靠岸。" * 5, "zh")]
)
def test_another_language_is_refused(write, text, code):
    with pytest.raises(InputError, match=f"not in English.*'{code}'"):
        read_documents(write("a.txt", text))


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        " ".join(SENTENCES * 2) + " " + GERMAN,
        "Zbigniew Wójcik, Małgorzata Szczęsna, Grzegorz Brzeziński, " * 12,
        "Aspirin inhibits platelet aggregation. Insulin lowers blood sugar. Smoking causes lung cancer. " * 6,
    ],
    ids=["short", "quotation", "names", "terse"],
)
def test_what_is_not_clearly_foreign_is_read(text_of, text):
    assert text_of("a.txt", text) == text
