"""Groups a document's names by the thing that they name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from kgbuild.entities.dates import normalize_date
from kgbuild.entities.discourse import Occurrence, Reading, Thing
from kgbuild.entities.lexicon import COUNTRIES
from kgbuild.entities.names import acronyms_of, identity_key, is_acronym, name_key, name_words
from kgbuild.entities.opening import OPENING_SENTENCES, find_opening
from kgbuild.entities.people import TITLES, PersonName, is_fuller_form, is_part_of, person_name, usual_word

LEAST_SAMENESS, LEAST_OPENING_SAMENESS = 0.9, 0.25
HABITUAL_USES = 3
ALIAS_CUES = re.compile(
    r"\b(known|called|referred to|née|formerly|renamed|nicknamed|abbreviated|name|aka|alias)( \S+){0,3}$"
    r"|(\bborn|^,? ?or|^\() ?\"?$"
)
DEMONYM_ENDING = re.compile(r"s$|-(based|backed|born|led|made|owned)$")
PARTIES = {"Democrat": "Democratic Party", "Democratic": "Democratic Party", "Republican": "Republican Party"}
GENERATIONS = {"elder": "sr", "senior": "sr", "older": "sr"}
DESIGNATORS = frozenset(
    """academy agency airlines army assembly association bank board church club college commission committee
    company corporation council court department firm foundation fund government group holdings hospital house
    industries institute league ministry motors museum navy office parliament party records school senate
    society state systems technologies trust union university""".split()
)


def canonical_name(occurrence: Occurrence) -> str | None:
    """The one name of a term, a date, a role, a party or a country, however it is spelled."""
    mention = occurrence.mention
    if mention.term:
        return mention.term
    if mention.type == "Date":
        return normalize_date(occurrence.text)
    last = occurrence.sentence[mention.end - 1]
    if mention.type == "Role" and last.xpos == "NNS":
        return occurrence.text.removesuffix(last.text) + last.lemma
    if mention.type == "Organization":
        return PARTIES.get(occurrence.text.title().removesuffix("s").removesuffix(" Party"))
    if mention.type == "Place":
        return COUNTRIES.get(occurrence.text) or COUNTRIES.get(DEMONYM_ENDING.sub("", occurrence.text))
    return None


def group_names(readings: Sequence[Reading], occurrences: Sequence[Sequence[Occurrence]]) -> Thing | None:
    """Gives each name its thing, and returns the thing that the document is about, if it opens with one."""
    things: dict[tuple[str, str], Thing] = {}
    names = [occurrence for row in occurrences for occurrence in row if not occurrence.mention.anaphor]
    for name in names:
        fixed = canonical_name(name)
        key = name_key(fixed) if fixed else identity_key(name.text)
        apart = name.mention.type if name.mention.type in ("Role", "Work") else "fixed" if fixed else ""
        things.setdefault((key, apart), Thing(key)).add(name)
    free = [thing for (_, apart), thing in things.items() if apart not in ("fixed", "Role")]
    opening = find_opening(names)
    _join_mistyped_works(things)
    _join_full_names([thing for thing in free if thing.occurrences and thing.type == "Person"], opening)
    _join_parts_of_names([thing for thing in free if thing.occurrences], opening)
    _join_everyday_name(free, opening)
    _join_declared_aliases(readings, occurrences, opening)
    _join_short_forms([thing for thing in free if thing.occurrences and thing.type != "Person"])
    return opening.thing if opening else None


def _join_mistyped_works(things: dict[tuple[str, str], Thing]) -> None:
    """A work often shares its name with a person or a place, and seldom with anything else."""
    for (key, apart), work in things.items():
        other = things.get((key, ""))
        if apart != "Work" or not other:
            continue
        if other.type not in ("Person", "Place") or len(other.occurrences) >= 3 * len(work.occurrences):
            other.absorb(work)


def _join_full_names(people: Sequence[Thing], opening: Occurrence | None) -> None:
    by_surname = defaultdict(list)
    for person in people:
        if len((name := person_name(max((seen.text for seen in person.occurrences), key=len))).words) > 1:
            by_surname[name.words[-1]].append((name, person))
    topic = opening.thing if opening else None
    for family in by_surname.values():
        family.sort(key=lambda member: (-len(member[0].words), not member[0].suffix, -len(member[0].nicknames)))
        uses = {person: sum(person_name(seen.text) == name for seen in person.occurrences) for name, person in family}
        for number, (short, person) in enumerate(family):
            sentences = {occurrence.place[0] for occurrence in person.occurrences}
            fuller = [
                other
                for full, other in family[:number]
                if other.occurrences
                and is_fuller_form(short, full)
                and (short.suffix == full.suffix or (other is topic and not _goes_by_suffix(full, people)))
                # Those who are always given a middle name, or are named beside the shorter form, are someone else.
                and (uses[other] < HABITUAL_USES or all(len(word) == 1 for word in full.words[1:-1]))
                and not any(seen.place[0] in sentences for seen in other.occurrences)
            ]
            if topic in fuller or len(fuller) == 1:
                (topic if topic and topic in fuller else fuller[0]).absorb(person)
    if opening and topic in people and topic:
        forms = person_name(opening.text).maiden_forms()
        for person in people:
            if person is not topic and person.occurrences and person.key in forms:
                topic.absorb(person)


def _goes_by_suffix(full: PersonName, people: Sequence[Thing]) -> bool:
    """Whether the text keeps saying "Trump Jr.", so that the name without it is the father's."""
    names = (person_name(seen.text) for person in people for seen in person.occurrences)
    return sum(name[:2] == (full.words[-1:], full.suffix) for name in names) >= HABITUAL_USES


def _join_parts_of_names(things: Sequence[Thing], opening: Occurrence | None) -> None:
    """Resolves each surname or given name where it stands, because one document can use it for several people."""
    by_word: dict[str, list[tuple[Occurrence, Thing]]] = defaultdict(list)
    for thing in things:
        if thing.type == "Person":
            for full in {occurrence.text: occurrence for occurrence in thing.occurrences}.values():
                name = person_name(full.text)
                for word in {name.words[-1], *name.given_names}:
                    by_word[word].append((full, thing))
    named = {thing: list(thing.occurrences) for thing in things}
    for thing in things:
        short = person_name(named[thing][0].text)
        bearers = [
            (other, name)
            for full, other in by_word[short.words[-1]]
            if other is not thing and len((name := person_name(full.text)).words) > 1 and is_part_of(short, name)
        ]
        # A name that the text has long been using is not short for one that turns up later.
        established = named[thing][HABITUAL_USES:][:1]
        bearers = [bearer for bearer in bearers if all(named[bearer[0]][0].place < seen.place for seen in established)]
        if opening and opening.thing is thing:
            bearers = [one for one in bearers if named[one[0]][0].place[0] < opening.place[0] + OPENING_SENTENCES]
        if opening and opening.thing and opening.thing is not thing and len(named[thing]) >= HABITUAL_USES:
            formal = person_name(opening.text)  # many go by a middle or maiden name
            if opening.thing.type == "Person" and len(short.words) == 1 and short.words[0] in formal.words[1:-1]:
                bearers.append((opening.thing, formal))
        if not bearers or (len(short.words) > 1 and short.gender) or "Person" not in thing.types:
            continue
        mostly_person = thing.types["Person"] >= 0.7 * len(thing.occurrences)
        moved = [seen for seen in thing.occurrences if mostly_person or seen.mention.type == "Person"]
        for seen in moved:
            if fitting := _fitting_bearers(seen, bearers, named):
                bearer = _likeliest_bearer(seen, fitting, named, opening)
                thing.occurrences.remove(seen)
                thing.types[seen.mention.type] -= 1
                bearer.add(seen)
    for thing in things:
        thing.occurrences.sort(key=lambda occurrence: occurrence.place)


def _join_everyday_name(things: Sequence[Thing], opening: Occurrence | None) -> None:
    """In the life of Rafael Edward Cruz, "Ted Cruz" is he. "Rafael Cruz" has been judged as a fuller form already."""
    if not opening or not (topic := opening.thing) or topic.type != "Person":
        return
    formal = person_name(opening.text)
    forms = formal.everyday_forms(usual_word(Counter(seen.text for seen in topic.occurrences)))
    sentences = {seen.place[0] for seen in topic.occurrences}
    for thing in things:
        is_namesake = thing is not topic and thing.key in forms and thing.occurrences and thing.type == "Person"
        # A middle name is often a parent's, who is then named beside the child.
        is_beside = all(seen.place[0] in sentences for seen in thing.occurrences)
        if is_namesake and not is_beside and not is_fuller_form(person_name(thing.key), formal):
            topic.absorb(thing)


def _fitting_bearers(
    short: Occurrence, bearers: list[tuple[Thing, PersonName]], named: dict[Thing, list[Occurrence]]
) -> list[Thing]:
    """The word before a surname narrows its bearers: "Mrs.", "the elder", or a title that one of them is given."""
    before = short.word_before.lower().rstrip(".")
    gender = TITLES.get(before)
    fitting = [(bearer, name) for bearer, name in bearers if not gender or name.gender in (gender, None)]
    if before in GENERATIONS:
        fitting = [(bearer, name) for bearer, name in fitting if name.suffix == GENERATIONS[before]]
    elif before in TITLES:
        titled = [
            (bearer, name) for bearer, name in fitting if short.word_before in {f.word_before for f in named[bearer]}
        ]
        fitting = titled or fitting
    return list(dict.fromkeys(bearer for bearer, _ in fitting))


def _likeliest_bearer(
    short: Occurrence, bearers: list[Thing], named: dict[Thing, list[Occurrence]], opening: Occurrence | None
) -> Thing:
    if len(bearers) == 1:
        return bearers[0]
    before = sorted(
        ((full, bearer) for bearer in bearers for full in named[bearer] if full.place < short.place),
        key=lambda item: item[0].place,
    )
    if opening and opening.thing in bearers:
        rivals = [full for full, bearer in before[-2:] if bearer is not opening.thing and full.prominence >= 0.6]
        rivals = [full for full in rivals if not person_name(full.text).suffix]  # "Sr." would be said again
        short.reliability = 0.5 if any(short.place[0] - rival.place[0] == 1 for rival in rivals) else 0.97
        return opening.thing or bearers[0]
    recent = {bearer for full, bearer in before if short.place[0] - full.place[0] <= 3}
    *_, rival, usual = sorted(bearers, key=lambda bearer: len(bearer.occurrences))
    if not recent and len(usual.occurrences) > max(len(named[usual]) + 1, len(rival.occurrences)):
        # A relative named in passing does not take over a surname that the text has been using for another.
        short.reliability = 0.9
        return usual
    short.reliability = 0.9 if len(recent) == 1 or len({bearer for _, bearer in before}) == 1 else 0.4
    return before[-1][1] if before else bearers[0]


def _join_declared_aliases(
    readings: Sequence[Reading], occurrences: Sequence[Sequence[Occurrence]], opening: Occurrence | None
) -> None:
    for reading, row in zip(readings, occurrences, strict=True):
        for (first, second), sameness in reading.same.items():
            one, other = row[first], row[second]
            # A document's first words often give a formal name, and then the one that it will use.
            least = LEAST_OPENING_SAMENESS if one is opening else LEAST_SAMENESS
            if sameness < least or not one.thing or not other.thing or one.thing is other.thing:
                continue
            between = " ".join(word.text.lower() for word in reading.sentence[one.mention.end : other.mention.start])
            alike = one.thing.type == other.thing.type and one.thing.type not in ("Date", "Role")
            is_declared = bool(ALIAS_CUES.search(between))
            if one.thing.type == "Person" and one is not opening:
                # After a bare surname come the parts that an actor plays, and after "née" another family's name.
                is_declared = is_declared and " " in one.text and between not in ("(", "( née", ", née")
            # An alias is brought in once. Only the opening name can be followed by one that the text already uses.
            is_new = one is opening or other.thing.occurrences[0] is other
            is_nearest = all(
                passed.thing is one.thing or passed.mention.anaphor or passed.mention.type != one.mention.type
                for passed in row[first + 1 : second]
            )
            if (
                alike
                and len(other.text) > 1
                and is_declared
                and is_new
                and is_nearest
                and not (canonical_name(one) and canonical_name(other))
            ):
                one.thing.absorb(other.thing)


def _join_short_forms(things: Sequence[Thing]) -> None:
    """Acronyms, defined terms, and the likes of "Harvard" or "the Packers", where one name here can be meant."""
    longer: dict[str, dict[Thing, None]] = defaultdict(dict)
    for thing in things:
        words = name_words(thing.occurrences[0].text)
        if len(words) > 1 and thing.type != "Work":
            for acronym in acronyms_of(thing.occurrences[0].text):
                longer[acronym.upper()][thing] = None
        if len(words) > 1 and thing.type == "Organization":
            forms = [words[-1]] if words[-1].endswith("s") or words[-1] in DESIGNATORS else []
            forms += [" ".join(words[:-1])] if words[-1] in DESIGNATORS else []
            forms += [words[0]] if words[0] in DESIGNATORS or len(words) == 2 else []
            for form in forms:
                longer[form][thing] = None
    for thing in things:
        if not thing.occurrences:
            continue
        abbreviated = is_acronym(thing.occurrences[0].text)
        meant = [other for other in longer[thing.key.upper() if abbreviated else thing.key] if other.occurrences]
        if len(meant) != 1 or meant[0] is thing:
            continue
        # "Sony" before or beside "Sony Music" is another firm. Only a headline puts the short form first.
        sentences = [seen.place[0] for seen in meant[0].occurrences]
        is_later = all(
            (seen.place[0] > sentences[0] or _is_in_headline(seen)) and seen.place[0] not in sentences
            for seen in thing.occurrences
        )
        is_designated = meant[0].key.rpartition(" ")[2] in DESIGNATORS or not meant[0].key.startswith(thing.key)
        is_organization = thing.types["Organization"] == max(thing.types.values())
        if abbreviated or (is_organization and (is_later or is_designated)):
            meant[0].absorb(thing)


def _is_in_headline(occurrence: Occurrence) -> bool:
    """A title that is only the name, such as "Sony", is no headline: it gives the name in full."""
    sentence, mention = occurrence.sentence, occurrence.mention
    return occurrence.place[0] == 0 and sentence[-1].upos != "PUNCT" and mention.end - mention.start < len(sentence)
