"""A document's mentions, resolved to the things that it speaks of."""

from collections import Counter
from collections.abc import Mapping, Sequence

from kgbuild.entities.anaphora import resolve_anaphors
from kgbuild.entities.discourse import Occurrence, Reading, Thing
from kgbuild.entities.lexicon import COMMON_SURNAMES, GIVEN_NAMES
from kgbuild.entities.names import identity_key, is_acronym, name_key, name_words
from kgbuild.entities.naming import DESIGNATORS, canonical_name, group_names
from kgbuild.entities.people import TITLES, is_part_of, likely_forms, person_name, usual_word
from kgbuild.records.analysis import Referent
from kgbuild.records.mentions import Mention
from kgbuild.records.text import Sentence

DEFINED_TERMS = frozenset({"company", "corporation", "firm", "bank", "group", "fund", "trust", "issuer", "registrant"})
BIOGRAPHY_MENTIONS = 40
"""A document that names a person this often is about them, whatever it opens with."""


def resolve_mentions(readings: Sequence[Reading]) -> tuple[list[list[Occurrence]], dict[Thing, Referent]]:
    """Each mention's occurrence, and a referent for each thing. A referent's passages are numbers of readings."""
    occurrences = [
        [
            Occurrence((number, index), sentence, mention, mention.text(sentence))
            for index, mention in enumerate(_as_description(tagged, sentence) for tagged in mentions)
        ]
        for number, (sentence, mentions, _) in enumerate(readings)
    ]
    topic = group_names(readings, occurrences)
    _learn_defined_terms(occurrences)
    resolve_anaphors(readings, occurrences, topic)
    things = dict.fromkeys(occurrence.thing for row in occurrences for occurrence in row if occurrence.thing)
    return occurrences, {thing: _referent(thing, thing is topic) for thing in things}


def _as_description(mention: Mention, sentence: Sentence) -> Mention:
    """ "The Company" has a capital, and is no name."""
    defined = name_key(mention.text(sentence)) in DEFINED_TERMS and mention.type != "Work" and not mention.term
    return mention._replace(start=mention.end - 1, anaphor=True, type="Organization") if defined else mention


def _learn_defined_terms(occurrences: Sequence[Sequence[Occurrence]]) -> None:
    """After `Acme (the "Company")`, every "Company" with a capital is Acme."""
    defined: dict[str, Occurrence] = {}
    for row in occurrences:
        for occurrence in row:
            if occurrence.thing and occurrence.thing.type == "Organization":
                after = [word.text for word in occurrence.sentence[occurrence.mention.end :][:10]]
                inside = after[after.index("(") :][:5] if "(" in after else []
                for word in inside if '"' in inside else ():
                    if word.istitle() and word.lower() in DEFINED_TERMS:
                        defined.setdefault(word, occurrence)
            elif occurrence.mention.anaphor and (name := defined.get(occurrence.text)):
                occurrence.thing = name.thing
                occurrence.antecedent = name.place[0] if name.place[0] != occurrence.place[0] else None


def full_forms(spellings: Mapping[str, int], entity_type: str) -> list[str]:
    """The spellings that are neither an acronym nor a part of another, commonest first."""

    def is_short(spelling: str) -> bool:
        if entity_type == "Person":
            name = person_name(spelling)
            titled = len(name.words) == 2 and name.words[0] in TITLES and spelling.partition(" ")[2] in spellings
            lone = len(name.words) == 1 and any(name.words[0] in person_name(other).words[1:] for other in spellings)
            return titled or lone or any(is_part_of(name, person_name(other)) for other in spellings if not name.gender)
        words = set(name_words(spelling))
        return is_acronym(spelling) or any(words < set(name_words(other)) for other in spellings)

    def rank(spelling: str) -> tuple[bool, int, bool, bool, int, str]:
        lacks_surname = called is not None and person_name(spelling).words[-1] != called
        # A biography gives the formal name twice as a matter of form, which does not make it the usual one.
        is_formal = entity_type == "Person" and any(len(word) > 1 for word in person_name(spelling).words[1:-1])
        uses = 1 if is_formal and spellings[spelling] == 2 else spellings[spelling]
        return lacks_surname, -uses, " " not in spelling, spelling.islower(), len(spelling), spelling

    called = usual_word(spellings) if entity_type == "Person" else None
    ranked = sorted(spellings, key=rank)
    return [spelling for spelling in ranked if not is_short(spelling)] or [min(ranked, key=len)]


def _referent(thing: Thing, is_topic: bool) -> Referent:
    spellings = Counter(occurrence.text for occurrence in thing.occurrences)
    fixed = next(filter(None, map(canonical_name, thing.occurrences)), None)
    forms = [fixed] if fixed else full_forms(spellings, thing.type)
    words = name_words(forms[0])
    # A passing remark may be wrong about an alias, so only a document's own subject has aliases beyond the document.
    synonyms = [*(forms[1:] if is_topic or thing.type == "Person" else ()), *filter(is_acronym, spellings)]
    local = False
    if thing.type == "Person" and not fixed:
        called = usual_word(spellings)
        for name in map(person_name, forms):
            if is_topic or spellings.total() >= BIOGRAPHY_MENTIONS:
                synonyms += likely_forms(name.everyday_forms(called), spellings) + name.maiden_forms()
            elif len(name.words) > 2 and not name.suffix and all(len(word) == 1 for word in name.words[1:-1]):
                synonyms.append(f"{name.words[0]} {name.words[-1]}")
        titled = [
            f"{seen.word_before} {seen.text}"
            for seen in thing.occurrences
            if seen.word_before.istitle() and seen.word_before.lower().rstrip(".") in TITLES.keys() - {"lady"}
        ]
        spellings.update(titled)
        local = len(words) == 1 and (words[0] in COMMON_SURNAMES or words[0] in GIVEN_NAMES)
    elif not fixed and thing.type != "Role":
        local = len(words) == 1 and words[0] in DESIGNATORS
    own = identity_key(forms[0])
    return Referent(
        forms[0],
        thing.type,
        dict(spellings),
        tuple(sorted({synonym for synonym in synonyms if identity_key(synonym) != own})),
        local,
        tuple(sorted({occurrence.place[0] for occurrence in thing.occurrences})),
    )
