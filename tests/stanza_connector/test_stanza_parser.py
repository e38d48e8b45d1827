import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.connectors.parsers import stanza_model, stanza_parser
from kgbuild.connectors.parsers.stanza_parser import MAX_SENTENCE_WORDS, StanzaParser
from kgbuild.errors import ModelError

BIRTH = "Ada Byron was born in New York."


@pytest.fixture(scope="module")
def parser(tiny_models):
    return StanzaParser(tiny_models)


def assert_aligned_trees(piece, sentences):
    words = [word for sentence in sentences for word in sentence]
    assert all(word.text and word.text == piece[word.start : word.end] for word in words)
    assert "".join("".join(word.text for word in words).split()) == "".join(piece.split())
    for sentence in sentences:
        assert len(sentence) <= MAX_SENTENCE_WORDS
        assert [word.deprel for word in sentence if word.head == -1] and all(
            word.head < len(sentence) for word in sentence
        )


def test_a_sentence_comes_with_its_tree_lemmas_and_names(parser):
    ((sentence,),) = parser.parse([BIRTH])
    assert [(word.text, word.lemma, word.upos, word.head, word.deprel, word.ner) for word in sentence] == [
        ("Ada", "Ada", "PROPN", 3, "nsubj:pass", "B-PERSON"),
        ("Byron", "Byron", "PROPN", 0, "flat", "I-PERSON"),
        ("was", "be", "AUX", 3, "aux:pass", "O"),
        ("born", "bear", "VERB", -1, "root", "O"),
        ("in", "in", "ADP", 5, "case", "O"),
        ("New", "New", "PROPN", 3, "obl", "B-GPE"),
        ("York", "York", "PROPN", 5, "flat", "I-GPE"),
        (".", ".", "PUNCT", 3, "punct", "O"),
    ]


def test_the_words_of_a_multi_word_token_have_their_own_spans_and_tags(parser):
    ((sentence,),) = parser.parse(["Ada Byron's father founded Acme."])
    assert [(word.text, word.start, word.ner) for word in sentence[1:3]] == [("Byron", 4, "I-PERSON"), ("'s", 9, "O")]


def test_pieces_and_sentences_keep_their_order_in_batches_of_any_size(parser, monkeypatch):
    pieces = [f"{BIRTH} She died in Paris.", "", "He didn't visit London.", " ", f"She died in Bristol. {BIRTH}"]
    together = list(parser.parse(iter(pieces)))
    assert [[sentence[0].start for sentence in own] for own in together] == [[0, 32], [], [0], [], [0, 21]]
    monkeypatch.setattr(stanza_parser, "BATCH_CHARACTERS", 1)
    assert list(parser.parse(pieces)) == together


@pytest.mark.parametrize("piece", ["London Paris " * 400, f"She died in {'o' * 1500} in Paris."], ids=["list", "word"])
def test_an_endless_sentence_or_word_is_bounded_and_keeps_its_text(parser, piece):
    assert_aligned_trees(piece, *parser.parse([piece]))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.sampled_from([*BIRTH.split(), " ", " ", "é", "😀", "'s", "didn't", "<PAD>", "_", "\u00a0"])).map(
        "".join
    )
)
def test_any_text_gives_aligned_trees(parser, piece):
    assert_aligned_trees(piece, *parser.parse([piece]))


def test_a_damaged_model_says_what_to_do(tiny_models, tmp_path):
    folder = shutil.copytree(tiny_models, tmp_path / "models")
    (folder / "en/pos/tiny.pt").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"delete .* or use --parser spacy"):
        StanzaParser(folder)


@pytest.mark.skipif(not stanza_model.is_on_disk(), reason="Stanza's pretrained models are not on disk")
def test_the_pretrained_models_parse_new_text():
    piece = "Barack Obama was born in Honolulu. Google's founders didn't meet there."
    (sentences,) = StanzaParser(stanza_model.folder()).parse([piece])
    assert_aligned_trees(piece, sentences)
    words = {word.text: word for sentence in sentences for word in sentence}
    assert (words["Barack"].deprel, words["Honolulu"].deprel, words["born"].head) == ("nsubj:pass", "obl", -1)
    assert [words[text].ner for text in ("Obama", "Honolulu", "Google", "'s")] == ["I-PERSON", "B-GPE", "B-ORG", "O"]
