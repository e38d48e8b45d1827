import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.connectors.parsers.clear_to_ud import to_universal
from kgbuild.parsing.pieces import MAX_PIECE_CHARACTERS, split_into_pieces
from kgbuild.parsing.sentences import MAX_SENTENCE_WORDS


@pytest.mark.parametrize(
    ("text", "word", "relation", "head"),
    [
        ("Ann was born in Paris.", "Paris", "obl", "born"),
        ("Ann was born in Paris.", "in", "case", "Paris"),
        ("Ann was born in Paris.", "Ann", "nsubj:pass", "born"),
        ("Ann is the mayor of Lyon.", "Lyon", "nmod", "mayor"),
        ("Ann is the mayor of Lyon.", "is", "cop", "mayor"),
        ("The tower is in Paris.", "tower", "nsubj", "Paris"),
        ("She visited Rome, Oslo and Bern.", "Bern", "conj", "Rome"),
        ("She visited Rome, Oslo and Bern.", "and", "cc", "Bern"),
        ("She left after winning the race.", "winning", "advcl", "left"),
        ("She left because of the rain.", "rain", "obl", "left"),
        ("According to Ann, it rained.", "Ann", "obl", "rained"),
    ],
)
def test_spacy_trees_become_universal(parse, text, word, relation, head):
    (sentence,) = parse(text)
    token = next(token for token in sentence if token.text == word)
    assert (token.deprel, sentence[token.head].text) == (relation, head)


WORDS = st.tuples(
    st.sampled_from(["be", "to", "x"]),
    st.sampled_from(["NOUN", "VERB", "ADP", "AUX"]),
    st.sampled_from(["prep", "pobj", "pcomp", "conj", "cc", "attr", "acomp", "agent", "nsubj", "expl", "npadvmod"]),
)


@settings(derandomize=True, max_examples=300)
@given(st.lists(WORDS, min_size=1, max_size=10), st.randoms(use_true_random=False))
def test_any_tree_converts_to_a_tree(words, random):
    order = random.sample(range(len(words)), len(words))
    heads = [-1] * len(words)
    for rank, word in enumerate(order[1:], 1):
        heads[word] = random.choice(order[:rank])
    lemmas, upos, labels = map(list, zip(*words, strict=True))
    labels[order[0]] = "ROOT"
    converted, _ = to_universal(lemmas, upos, heads, labels)
    assert converted.count(-1) == 1
    for word in range(len(words)):
        for _ in words:
            word = converted[word] if word >= 0 else word
        assert word == -1


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("She won.[12][13] He lost.[citation needed]", "She won. He lost."),
        ("Ann Lee[a] (/ˈæn ˈliː/ (listen); born 1950) sang.", "Ann Lee (born 1950) sang."),
        ("Lyon ([ljɔ̃]) is a city.", "Lyon is a city."),
        ("AC/DC played  at\u00a060 km/h and/or faster.", "AC/DC played at 60 km/h and/or faster."),
    ],
)
def test_marks_are_hidden_from_the_parser(text, clean):
    assert [piece.text for piece in split_into_pieces(text)] == [clean]


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from(["Ann", " ", "  ", "[1]", "\n", "(", ")", "/ˈæ/", ";", ".", "é", "\t", "["])).map("".join)
)
def test_every_character_of_a_piece_points_at_its_source(text):
    for piece in split_into_pieces(text):
        assert "  " not in piece.text
        for position, character in enumerate(piece.text):
            source = text[piece.origin(position)]
            assert source == character or (source.isspace() and character == " ")


def test_tokens_are_aligned_to_the_text_with_its_marks(parse):
    text = "Ann Lee[1] was born in Lyon.[2]  She sang.\n\nBo left."
    sentences = parse(text)
    assert len(sentences) == 3
    assert all(text[token.start : token.end] == token.text for sentence in sentences for token in sentence)


def test_endless_text_is_cut_to_size(parse):
    text = "and the red fox ran " * 600
    assert all(len(piece.text) <= MAX_PIECE_CHARACTERS for piece in split_into_pieces(text))
    sentences = parse(text)
    assert sum(map(len, sentences)) == 3000
    assert all(len(sentence) <= MAX_SENTENCE_WORDS for sentence in sentences)
    assert all(-1 <= token.head < len(sentence) for sentence in sentences for token in sentence)


def test_a_sentence_does_not_end_inside_a_title(parse):
    assert (
        len(parse("Hamm also narrates the documentary series All or Nothing. He starred in Summer: First Day of Camp."))
        == 2
    )
