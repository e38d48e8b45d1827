"""Turns CoreNLP's JSON into facts in kgbuild's export format, and into CoNLL-U."""

from collections.abc import Iterator
from typing import Any

import conllu

Json = dict[str, Any]

# A slot's nearest Wikidata property comes first, then the others that the slot also covers.
# A leading minus turns the fact around.
SLOTS = {
    **dict.fromkeys(("per:city_of_birth", "per:stateorprovince_of_birth", "per:country_of_birth"), "P19"),
    **dict.fromkeys(("per:city_of_death", "per:stateorprovince_of_death", "per:country_of_death"), "P20"),
    **dict.fromkeys(("per:cities_of_residence", "per:statesorprovinces_of_residence"), "P551 P937"),
    "per:countries_of_residence": "P551 P27",
    "per:date_of_birth": "P569",
    "per:date_of_death": "P570",
    "per:origin": "P27 P172",
    "per:spouse": "P26",
    "per:children": "P40",
    "per:parents": "-P40",
    "per:siblings": "P3373",
    "per:other_family": "P1038",
    "per:schools_attended": "P69",
    "per:religion": "P140",
    "per:title": "P106 P39",
    "per:employee_or_member_of": "P108 P463 P102 P54 P241 P264 -P6 -P35 -P488",
    "org:top_members_employees": "-P108 P488 P169 -P463",
    "org:founded_by": "P112",
    "org:date_founded": "P571",
    "org:date_dissolved": "P576",
    "org:city_of_headquarters": "P159 P131",
    "org:stateorprovince_of_headquarters": "P131 P159",
    "org:country_of_headquarters": "P17 P159 P131",
    "org:parents": "P749 P127 P361",
    "org:subsidiaries": "-P749 -P127 -P361",
    "org:member_of": "P463 P361 P118",
    "org:members": "-P463 -P361 -P118",
    "org:shareholders": "P127",
    "org:political_religious_affiliation": "P1142 P140",
}
PRONOUNS = frozenset({"he", "him", "his", "she", "her", "it", "its", "they", "them", "their"})
ONTONOTES = {
    **{kind: kind for kind in ("PERSON", "DATE", "TIME", "MONEY", "PERCENT", "ORDINAL")},
    **dict.fromkeys(("CITY", "STATE_OR_PROVINCE", "COUNTRY"), "GPE"),
    **dict.fromkeys(("NATIONALITY", "RELIGION", "IDEOLOGY"), "NORP"),
    **dict.fromkeys(("DURATION", "SET"), "DATE"),
    "ORGANIZATION": "ORG",
    "LOCATION": "LOC",
    "NUMBER": "CARDINAL",
    "MISC": "PRODUCT",  # OntoNotes splits it into products, works and events, which CoreNLP can't tell apart
}
_PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP TO",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
UPOS = {tag: upos for upos, tags in _PENN_TAGS.items() for tag in tags.split()}


def readings(document: Json, path: str) -> Iterator[list[Json]]:
    """Each extracted triple as the facts that it may mean, the likeliest first. Unresolved pronouns are left out."""
    for sentence in document["sentences"]:
        for triple in sentence["kbp"]:
            ends = triple["subject"], triple["object"]
            if triple["relation"] in SLOTS and PRONOUNS.isdisjoint(map(str.lower, ends)):
                yield [_fact(ends, choice, sentence, path) for choice in SLOTS[triple["relation"]].split()]


def _fact(ends: tuple[str, str], choice: str, sentence: Json, path: str) -> Json:
    subject, object_ = reversed(ends) if choice.startswith("-") else ends
    tokens = sentence["tokens"]
    text = "".join(token["originalText"] + token["after"] for token in tokens).rstrip()
    start, end = tokens[0]["characterOffsetBegin"], tokens[-1]["characterOffsetEnd"]
    return {
        "subject": subject,
        "subject_aliases": [],
        "wikidata": choice.lstrip("-"),
        "object": object_,
        "object_aliases": [],
        "evidence": [{"document": path, "start": start, "end": end, "text": text}],
    }


def as_conllu(document: Json) -> str:
    return "".join(conllu.TokenList(list(_rows(sentence))).serialize() for sentence in document["sentences"])


def _rows(sentence: Json) -> Iterator[conllu.Token]:
    edges = {edge["dependent"]: edge for edge in sentence["basicDependencies"]}
    first_words = {mention["tokenBegin"] + 1 for mention in sentence["entitymentions"]}
    before = None
    for token in sentence["tokens"]:
        number, kind = token["index"], ONTONOTES.get(token["ner"])
        deprel = edges[number]["dep"].lower()
        misc = {"NER": f"{'B' if number in first_words or kind != before else 'I'}-{kind}" if kind else "O"}
        before = kind
        yield conllu.Token(
            id=number,
            form=token["originalText"],
            lemma=token["lemma"],
            upos=_upos(token, deprel),
            xpos=token["pos"],
            feats=None,
            head=edges[number]["governor"],
            deprel=deprel,
            deps=None,
            misc=misc if token["after"] else misc | {"SpaceAfter": "No"},
        )


def _upos(token: Json, deprel: str) -> str:
    """CoreNLP gives Penn Treebank tags, some of which stand for several universal ones."""
    upos = UPOS.get(token["pos"], "X")
    if upos == "VERB" and deprel in ("aux", "aux:pass", "cop"):
        return "AUX"
    if upos == "ADP" and deprel == "mark":
        return "PART" if token["pos"] == "TO" else "SCONJ"
    if upos == "DET" and not deprel.startswith(("det", "cc")):
        return "PRON"
    return "PART" if token["lemma"] == "not" else upos
