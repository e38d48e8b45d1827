"""Labelled text, once parsed, as sentences with their mentions and facts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgbuild.extraction.tags import PERSONAL_PRONOUNS
from kgbuild.records.mentions import LabelledEntity, LabelledText, Mention, mention_at
from kgbuild.records.text import MarkedPair, Sentence

PRONOUNS = frozenset({*PERSONAL_PRONOUNS, "it", "its", "they", "them", "their", "i", "my", "me", "we", "our", "us"})
DETERMINERS = frozenset({"the", "this", "that"})
UNLISTED = -1
# Of two inverse properties, kgbuild stores one.
INVERSES = {
    "P150": "P131", "P527": "P361", "P710": "P1344", "P1923": "P1344", "P156": "P155", "P1366": "P1365",
    "P355": "P749", "P1376": "P36", "P22": "P40", "P25": "P40", "P8810": "P40", "P674": "P1441", "P974": "P403",
}  # fmt: skip
SYNONYMS = {"P364": "P407", "P991": "P1346"}


class Example(NamedTuple):
    sentence: Sentence
    mentions: list[Mention]
    entities: list[int]
    """Each mention's entity, or `UNLISTED` for a pronoun that the labels leave out."""
    facts: set[tuple[int, str, int]]
    coverage: str


def stored_form(subject: int, relation: str, object_: int) -> tuple[int, str, int]:
    if relation in INVERSES:
        return object_, INVERSES[relation], subject
    return subject, SYNONYMS.get(relation, relation), object_


def as_labelled(pair: MarkedPair) -> LabelledText:
    entities = [LabelledEntity("Concept", [span]) for span in (pair.subject, pair.object)]
    return LabelledText(pair.text, entities, [(0, pair.relation or "*", 1)], "pairs")


def examples_of(labelled: LabelledText, sentences: Sequence[Sentence]) -> Iterator[Example]:
    facts = {stored_form(*fact) for fact in labelled.facts}
    spans = [(span, number) for number, entity in enumerate(labelled.entities) for span in entity.spans]
    for sentence in sentences:
        found: dict[Mention, int] = {}
        free = [True] * len(sentence)
        for span, number in sorted(spans, key=lambda item: item[0][0] - item[0][1]):
            mention = mention_at(sentence, span, labelled.entities[number].type)
            if mention and all(free[mention.start : mention.end]):
                free[mention.start : mention.end] = [False] * (mention.end - mention.start)
                found[_as_anaphor(mention, sentence) if labelled.coverage == "stated" else mention] = number
        if labelled.coverage == "stated":
            pronouns = [word for word, token in enumerate(sentence) if token.text.lower() in PERSONAL_PRONOUNS]
            found |= {Mention(word, word + 1, "Person", anaphor=True): UNLISTED for word in pronouns if free[word]}
        mentions, present = sorted(found), set(found.values())
        own = {fact for fact in facts if fact[0] in present and fact[2] in present}
        yield Example(sentence, mentions, [found[mention] for mention in mentions], own, labelled.coverage)


def _as_anaphor(mention: Mention, sentence: Sentence) -> Mention:
    first, last = sentence[mention.start].text, sentence[mention.end - 1].text
    pronoun = mention.end - mention.start == 1 and first.lower() in PRONOUNS and not first[1:].isupper()
    if pronoun or (first.lower() in DETERMINERS and last.islower()):
        return mention._replace(start=mention.end - 1, anaphor=True)
    return mention
