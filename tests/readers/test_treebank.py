import pytest

from kgbuild.connectors.readers.documents import read_documents
from kgbuild.errors import InputError

SENTENCE = """1-2 Acme's _ _ _ _ _ _ _ ner=S-ORG
1 Acme Acme PROPN NNP _ 3 nmod:poss _ _
2 's 's PART POS _ 1 case _ _
3 founder founder NOUN NN _ 8 nsubj _ _
4 Ada Ada PROPN NNP _ 3 appos _ NER=B-PERSON
5 King King PROPN NNP _ 4 flat _ NER=I-PERSON
5.1 is be AUX VBZ _ _ _ 3:cop _
6-7 won't _ _ _ _ _ _ _ _
6 will will AUX MD _ 8 aux _ _
7 not not PART RB _ 8 advmod _ _
8 sell _ VERB _ _ 0 root _ SpaceAfter=No
9 . . PUNCT . _ 8 punct _ _

""".replace(" ", "\t")


def test_the_parse_is_aligned_to_the_text(write):
    (document,) = read_documents(write("a.conllu", SENTENCE * 2))
    assert (document.text, document.part) == ("\n".join(["Acme's founder Ada King won't sell."] * 2), None)
    words = document.sentences[1]
    assert words[0].start == document.text.index("\n") + 1
    assert [document.text[word.start : word.end] for word in words] == [word.text for word in words]
    assert " ".join(word.text for word in words) == "Acme 's founder Ada King won't won't sell ."
    assert " ".join(word.lemma for word in words) == "Acme 's founder Ada King will not sell ."
    assert [word.head for word in words] == [2, 0, 7, 2, 3, 7, 7, -1, 7]
    assert [word.ner for word in words[:6]] == ["B-ORG", "O", "O", "B-PERSON", "I-PERSON", "O"]


def test_newdoc_begins_a_document(write):
    documents = read_documents(write("a.conllu", f"# newdoc id = x\n{SENTENCE * 2}# newdoc id = y\n{SENTENCE}"))
    assert [(document.part, len(document.sentences)) for document in documents] == [("x", 2), ("y", 1)]


@pytest.mark.parametrize("broken", ["3\troot", "_\t_", "99\troot", "x\troot"], ids=["cycle", "none", "range", "text"])
def test_what_is_no_tree_is_refused(write, broken):
    with pytest.raises(InputError, match=r"not a dependency tree|not valid CoNLL-U"):
        read_documents(write("a.conllu", SENTENCE.replace("0\troot", broken)))
