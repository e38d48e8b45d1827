"""Joins the referents of all documents into entities. The result does not depend on the documents' order."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import blake2b
from itertools import combinations
from typing import NamedTuple

from kgbuild.entities.coreference import full_forms
from kgbuild.entities.lexicon import COUNTRIES
from kgbuild.entities.names import identity_key, office_key
from kgbuild.entities.people import TITLES, PersonName, is_fuller_form, person_name
from kgbuild.records.analysis import Referent
from kgbuild.records.graph import ENTITY_TYPES, Entity

DOMINANCE = 4
"""A bare surname means one of its bearers if that one is named this many times as often as all the others."""
MAX_SPELLINGS_COMPARED = 20


class Key(NamedTuple):
    name: str
    scope: str
    """What keeps it apart from others of its name: a type, a document, or nothing."""


Uses = list[tuple[str, Referent]]
"""Referents, each with its document."""
Members = dict[Key, Uses]


def resolve_entities(referents: Mapping[str, Sequence[Referent]]) -> tuple[list[Entity], dict[str, list[str]]]:
    """The entities, and for each document the id of each of its referents."""
    keys = _keys(referents)
    members: Members = defaultdict(list)
    for document in sorted(referents):
        for key, referent in zip(keys[document], referents[document], strict=True):
            members[key].append((document, referent))
    groups = _Groups(members)
    _join_synonyms(members, groups)
    _join_surnames(members, groups)
    _join_given_names(referents, members, groups)
    joined: dict[Key, list[Referent]] = defaultdict(list)
    for key in sorted(members):
        joined[groups.root(key)] += [referent for _, referent in members[key]]
    entities = {root: _entity(root, own) for root, own in joined.items()}
    ids = {document: [entities[groups.root(key)].id for key in own] for document, own in keys.items()}
    return sorted(entities.values(), key=lambda entity: entity.id), ids


def _keys(referents: Mapping[str, Sequence[Referent]]) -> dict[str, list[Key]]:
    """One name is one entity whatever its type, but for roles, dates, and works named after a person or place."""
    people_and_places = {
        identity_key(name)
        for name in {one.name for own in referents.values() for one in own if one.type in ("Person", "Place")}
    }
    name_key = cache(_name_key)

    def key(document: str, referent: Referent) -> Key:
        name = name_key(_most_exact(referent), referent.type)
        if referent.local:
            return Key(name, f"in {document}")
        if referent.type == "Person" and " " not in name:
            return Key(name, "Person")
        apart = referent.type in ("Role", "Date") or (referent.type == "Work" and name in people_and_places)
        return Key(name, referent.type if apart else "")

    return {document: [key(document, referent) for referent in own] for document, own in referents.items()}


def _name_key(name: str, entity_type: str) -> str:
    if entity_type == "Person":
        return person_name(name).key
    return office_key(name) if entity_type == "Role" else identity_key(name)


def _most_exact(referent: Referent) -> str:
    """Two documents that say "George Bush" are told apart by the middle names that each gives once."""
    if referent.type != "Person" or not referent.synonyms:
        return referent.name
    short = person_name(referent.name)
    fuller = [name for name in referent.synonyms if len(short.words) > 1 and is_fuller_form(short, person_name(name))]
    written = [name for name in fuller if name in referent.spellings]
    return max([referent.name, *written], key=lambda name: len(person_name(name).key))


class _Groups:
    """Disjoint sets of keys. A set's root is its most widely used key, so that ids change seldom."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._parents: dict[Key, Key] = {}
        self.joined: set[Key] = set()

    def root(self, key: Key) -> Key:
        while key in self._parents:
            key = self._parents[key]
        return key

    def join(self, one: Key, other: Key) -> None:
        roots = sorted(
            {self.root(one), self.root(other)}, key=lambda key: (-len(self._members[key]), len(key.name), key)
        )
        self._parents.update(dict.fromkeys(roots[1:], roots[0]))
        self.joined.update(roots)


def _join_synonyms(members: Members, groups: _Groups) -> None:
    """A name joins the one that declares it, unless as many documents treat the two as different things."""
    declared: dict[Key, Counter[Key]] = defaultdict(Counter)
    for key, own in members.items():
        for _, referent in own:
            if not referent.synonyms:
                continue
            for name in {_name_key(name, referent.type) for name in (referent.name, *referent.synonyms)} - {key.name}:
                declared[Key(name, "Person" if referent.type == "Person" and " " not in name else "")][key] += 1
    # Longer names go first, so that the forms of one person count together when a shorter name is decided.
    for synonym in sorted(declared.keys() & members.keys(), key=lambda key: (-key.name.count(" "), key)):
        using = dict(members[synonym])
        owners: Counter[Key] = Counter()
        names = {}
        for owner, count in sorted(declared[synonym].items()):
            sharing = [(own, using[document]) for document, own in members[owner] if document in using]
            first = members[owner][0][1]
            if (
                count > sum(_are_told_apart(own, other, synonym) for own, other in sharing)
                and first.name not in COUNTRIES
                and not _is_wrong_guess(members[owner], synonym, members[synonym])
            ):
                owners[groups.root(owner)] += count
                names[groups.root(owner)] = person_name(_most_exact(first))
        ordered = sorted(names.values(), key=lambda name: (len(name.words), len(name.key)))
        one_person = all(is_fuller_form(short, full) for short, full in combinations(ordered, 2))
        for owner, count in owners.items():
            if one_person or count > 2 * (owners.total() - count):
                groups.join(owner, synonym)


def _is_wrong_guess(owners: Uses, synonym: Key, bearers: Uses) -> bool:
    """A short name that was only guessed for one person is not theirs if its bearer has another formal name."""

    def written(uses: Uses) -> set[PersonName]:
        return {person_name(name) for _, referent in uses if referent.type == "Person" for name in referent.spellings}

    own = written(owners)
    if not own or synonym.name in {name.key for name in own}:
        return False
    formal = [name for name in written(bearers) if len(name.words) > 2 and name.words[0] not in TITLES]
    return bool(formal) and not any(is_fuller_form(a, b) or is_fuller_form(b, a) for a in formal for b in own)


def _are_told_apart(owner: Referent, other: Referent, synonym: Key) -> bool:
    """A document that has both names may not know that they are one. One that sets them side by side does."""
    declares = any(synonym.name == _name_key(name, owner.type) for name in owner.synonyms)
    return declares or not set(owner.passages).isdisjoint(other.passages)


def _is_open_name(key: Key, members: Members, groups: _Groups) -> bool:
    """One word for a person whom no document identifies further, as one would by giving a stage name's bearer."""
    if not key.scope or members[key][0][1].type != "Person" or key in groups.joined:
        return False
    return not any(" " in synonym for _, referent in members[key] for synonym in referent.synonyms)


def _join_surnames(members: Members, groups: _Groups) -> None:
    """A surname that its own document leaves open joins a person only where no other can well be meant."""
    bearers: dict[str, Counter[Key]] = defaultdict(Counter)
    for key, uses in members.items():
        for _, referent in uses:
            name = person_name(referent.name) if referent.type == "Person" else None
            if name and len(name.words) > 1:
                bearers[name.words[-1]][groups.root(key)] += 1
                for spelling in referent.spellings:
                    title, _, rest = spelling.partition(" ")
                    if rest in referent.spellings and title != rest:
                        bearers[f"{title} {name.words[-1]}"][groups.root(key)] += 1
    for key in sorted(members):
        if not _is_open_name(key, members, groups):
            continue
        own = [referent for _, referent in members[key]]
        titles = sorted(
            {spelling.partition(" ")[0] for referent in own for spelling in referent.spellings if " " in spelling}
        )
        candidates = next(filter(None, (bearers.get(f"{title} {key.name}") for title in titles)), bearers[key.name])
        if not candidates or own[0].local:
            continue
        bearer, count = max(sorted(candidates.items()), key=lambda item: item[1])
        # A name used alone far more than with any given name is a name of its own, as Plato's is.
        if count >= DOMINANCE * (candidates.total() - count) and len(own) <= DOMINANCE * count:
            groups.join(bearer, key)


def _join_given_names(referents: Mapping[str, Sequence[Referent]], members: Members, groups: _Groups) -> None:
    """ "Sasha", in a sentence with Barack Obama or in his biography, is the Sasha Obama of other documents."""
    declared = {
        Key(synonym, ""): key
        for key in sorted(members)
        for _, referent in members[key]
        if referent.type == "Person"
        for synonym in referent.synonyms
    }
    for key in sorted(members):
        if not _is_open_name(key, members, groups):
            continue
        meant = Counter(
            groups.root(full if full in members else declared[full])
            for document, own in members[key]
            for full in {
                Key(f"{key.name} {person_name(other.name).words[-1]}", "")
                for number, other in enumerate(referents[document])
                if other.type == "Person" and (number == 0 or own.passages[0] in other.passages)
            }
            if full in members or full in declared
        )
        if len(meant) == 1 and 2 * meant.total() >= len(members[key]):
            groups.join(next(iter(meant)), key)


def _entity(root: Key, referents: list[Referent]) -> Entity:
    types: dict[str, int] = defaultdict(int)
    spellings: dict[str, int] = defaultdict(int)
    for referent in referents:
        types[referent.type] += len(referent.passages)
        for spelling, count in referent.spellings.items():
            spellings[spelling] += count
    # A type that the user gave outranks the tagger's.
    entity_type = max(sorted(types), key=lambda kind: (kind not in ENTITY_TYPES, types[kind]))
    names = {referent.name: spellings.get(referent.name, 0) for referent in referents}
    commonest = dict(sorted(names.items(), key=lambda item: (-item[1], item[0]))[:MAX_SPELLINGS_COMPARED])
    name = full_forms(commonest, entity_type)[0] if len(names) > 1 else referents[0].name
    if entity_type == "Role":
        name = next((other for other in commonest if " of " in other), name)
    if entity_type == "Place":
        name = next((COUNTRIES[other] for other in commonest if other in COUNTRIES), name)
    identifier = blake2b("\n".join(root).encode(), digest_size=8).hexdigest()
    return Entity(identifier, name, entity_type, tuple(sorted(spellings.keys() - {name})))
