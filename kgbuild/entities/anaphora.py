"""Resolves pronouns and descriptions, and says how sure each resolution is."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Sequence

from kgbuild.entities.discourse import Occurrence, Reading, Thing
from kgbuild.entities.names import name_words
from kgbuild.entities.people import TITLES, person_name
from kgbuild.extraction.tags import PERSONAL_PRONOUNS

MEMORY_SENTENCES = 5
DECAY = 0.4
TOPIC_SALIENCE = 0.35
UNKNOWN_SALIENCE = 0.012
"""The pull of something that the tagger missed or that has no name."""
RIVAL_PULL = 1.5
"""The pull of a fitting name earlier in the same sentence, which the extractor may have failed to link."""
LEAST_SAMENESS = 0.5
FIRST_PERSON = {
    "we": "Organization",
    "our": "Organization",
    "us": "Organization",
    "i": "Person",
    "my": "Person",
    "me": "Person",
}
NEUTER_PRONOUNS = frozenset({"it", "its"})
PLURAL_PRONOUNS = frozenset({"they", "their", "them"})
GENDERED_NOUNS = {
    **dict.fromkeys(["wife", "mother", "daughter", "sister", "actress", "girlfriend", "grandmother", "aunt"], "female"),
    **dict.fromkeys(["husband", "father", "son", "brother", "boyfriend", "grandfather", "uncle", "stepfather"], "male"),
}
CONFUSABLE_TYPES = ({"Work", "Product"}, {"Organization", "Place"}, {"Product", "Concept"})


def resolve_anaphors(
    readings: Sequence[Reading], occurrences: Sequence[Sequence[Occurrence]], topic: Thing | None
) -> None:
    everything = [occurrence for row in occurrences for occurrence in row]
    for occurrence in everything:
        _describe(occurrence)
    pronouns = Counter(filter(None, (PERSONAL_PRONOUNS.get(occurrence.text.lower()) for occurrence in everything)))
    if topic and topic.type == "Person" and pronouns.total() >= 4:
        gender, count = pronouns.most_common(1)[0]
        topic.genders[gender] += 5 if count >= 0.75 * pronouns.total() else 0
        topic.genders = +topic.genders
    speakers = {kind: _speaker(everything, topic, kind) for kind in ("Organization", "Person")}
    memory: deque[Sequence[Occurrence]] = deque(maxlen=MEMORY_SENTENCES)
    for reading, row in zip(readings, occurrences, strict=True):
        for anaphor in (occurrence for occurrence in row if occurrence.mention.anaphor):
            if anaphor.thing or _resolve_within(anaphor, reading, row):
                continue
            if kind := FIRST_PERSON.get(anaphor.text.lower()):
                quoted = any(word.text == '"' for word in reading.sentence) or _follows_quotation(memory)
                _settle(anaphor, None if quoted else speakers[kind], 0.85)
            else:
                _resolve_from_memory(anaphor, row, memory, topic)
        memory.append(row)


def _describe(name: Occurrence) -> None:
    """Notes the nouns that a name is given ("is a band", "his wife, X"), and what they say of gender."""
    if not name.thing:
        return
    sentence, head = name.sentence, name.mention.head(name.sentence)
    word = sentence[head]
    nouns = [other for other in sentence if other.head == head and other.deprel in ("appos", "compound")]
    nouns += [sentence[word.head]] if word.deprel in ("appos", "nsubj") else []
    described = {noun.lemma.lower() for noun in nouns if noun.upos == "NOUN"}
    name.thing.descriptions |= described | set(name_words(name.text))
    if name.mention.type == "Person":
        signs = [person_name(name.text).gender, TITLES.get(name.word_before.lower().rstrip("."))]
        name.thing.genders.update(filter(None, [*signs, *map(GENDERED_NOUNS.get, sorted(described))]))


def _speaker(everything: Sequence[Occurrence], topic: Thing | None, kind: str) -> Thing | None:
    """Who says "we" or "I": the thing that is called so in a sentence, else an organization that leads the text."""
    for occurrence in everything:
        opening = " ".join(word.text.lower() for word in occurrence.sentence[: occurrence.mention.start][-3:])
        introduced = ("i am", "i 'm", "my name is") if kind == "Person" else ("we are", "we 're", "welcome to", "we at")
        if occurrence.thing and occurrence.thing.type == kind and opening.endswith(introduced):
            return occurrence.thing
    return topic if topic and topic.type == kind == "Organization" else None


def _follows_quotation(memory: Sequence[Sequence[Occurrence]]) -> bool:
    return any(sum(word.text == '"' for word in row[0].sentence) % 2 for row in memory if row)


def _fit(anaphor: Occurrence, thing: Thing) -> float:
    """How well a thing agrees with an anaphor, from 0 to about 1."""
    word, wanted = anaphor.text.lower(), anaphor.mention.type
    if gender := PERSONAL_PRONOUNS.get(word):
        return 0.0 if thing.type != "Person" else 1.0 if thing.gender == gender else 0.0 if thing.gender else 0.6
    if thing.type in ("Date", "Role") or (thing.type == "Person" and word in NEUTER_PRONOUNS | PLURAL_PRONOUNS):
        return 0.0
    typed = 1.0 if thing.type == wanted else 0.25 if {thing.type, wanted} in CONFUSABLE_TYPES else 0.0
    if word in NEUTER_PRONOUNS or word in FIRST_PERSON:
        return typed
    if word in PLURAL_PRONOUNS:
        return 0.3 * (thing.type == "Organization")
    noun = anaphor.sentence[anaphor.mention.start].lemma.lower()
    return 3.0 * max(typed, 0.3) if noun in thing.descriptions else 0.3 * typed


def _own_subjects(anaphor: Occurrence, row: Sequence[Occurrence]) -> list[Thing | None]:
    """In "Obama made him secretary", "him" is not Obama: that would be "himself"."""
    sentence = anaphor.sentence
    word = sentence[anaphor.mention.start]
    if word.text not in ("him", "her") or word.xpos != "PRP" or word.deprel not in ("obj", "iobj", "nsubj"):
        return []
    verb = sentence[word.head].head if word.deprel == "nsubj" else word.head
    heads = ((other, sentence[other.mention.head(sentence)]) for other in row if other is not anaphor)
    return [other.thing for other, head in heads if head.deprel == "nsubj" and head.head == verb]


def _resolve_within(anaphor: Occurrence, reading: Reading, row: Sequence[Occurrence]) -> bool:
    excluded = _own_subjects(anaphor, row)
    scored = [
        (reading.sameness(anaphor.place[1], other.place[1]), other)
        for other in row
        if other is not anaphor and other.thing and other.thing not in excluded and _fit(anaphor, other.thing)
    ]
    sameness, best = max(scored, key=lambda item: item[0], default=(0.0, anaphor))
    if sameness < LEAST_SAMENESS:
        return False
    doubt = max((score for score, other in scored if other.thing is not best.thing), default=0.0)
    anaphor.thing, anaphor.antecedent = best.thing, best.antecedent
    anaphor.reliability = best.reliability * sameness / (sameness + doubt + 0.3 * (1 - sameness))
    return True


def _resolve_from_memory(
    anaphor: Occurrence, row: Sequence[Occurrence], memory: Sequence[Sequence[Occurrence]], topic: Thing | None
) -> None:
    salience: dict[Thing, float] = {topic: TOPIC_SALIENCE} if topic else {}
    personal = anaphor.text.lower() in PERSONAL_PRONOUNS
    for distance, earlier in enumerate(reversed(memory)):
        for seen in earlier:
            if seen.thing:
                # Things other than people are talked about as objects as often as subjects.
                prominence = seen.prominence if personal else seen.prominence**0.5
                salience[seen.thing] = salience.get(seen.thing, 0.0) + prominence * seen.reliability * DECAY**distance
    excluded = _own_subjects(anaphor, row)
    # The extractor has judged the names in this sentence to be something else.
    beside = {other.thing for other in row if not other.mention.anaphor and other.place > anaphor.place}
    pulls = {
        thing: (value * _fit(anaphor, thing) * (0.2 if thing in beside else 1)) ** 2
        for thing, value in salience.items()
        if thing not in excluded
    }
    best = max(pulls, key=pulls.__getitem__, default=None)
    if best and pulls[best]:
        earlier_here = [other for other in row[: anaphor.place[1]] if other.thing not in (None, best, *excluded)]
        rivals = sum(
            RIVAL_PULL * other.prominence * _fit(anaphor, other.thing) for other in earlier_here if other.thing
        )
        _settle(anaphor, best, pulls[best] / (sum(pulls.values()) + rivals + UNKNOWN_SALIENCE))
        if personal and anaphor.reliability > 0.8 and not best.genders:
            best.genders[PERSONAL_PRONOUNS[anaphor.text.lower()]] += 1


def _settle(anaphor: Occurrence, thing: Thing | None, reliability: float) -> None:
    if thing:
        named = bisect_right(thing.occurrences, anaphor.place[0], key=lambda name: name.place[0])
        sentence = thing.occurrences[max(named - 1, 0)].place[0]
        anaphor.thing, anaphor.reliability = thing, reliability
        anaphor.antecedent = None if sentence == anaphor.place[0] else sentence
