"""Decides which wordings of a corpus are relations, and which relation each one is.

A discovered relation's name must be true of every fact that bears it. Embeddings and shared arguments put "defeated"
beside "lost to" and "acquired" beside "sued", so neither is enough for two wordings to share a relation.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from itertools import count

import numpy as np

from kgbuild.embedding.index import PathIndex
from kgbuild.extraction.states import relation_of
from kgbuild.induction.candidates import Wording, open_logit, typed_path
from kgbuild.induction.relation_names import relation_name
from kgbuild.records.analysis import LinkedPair
from kgbuild.records.graph import RESERVED_NAMES, Relation

FIRST_DISCOVERED_ID = 1000
"""Lower ids are left to the known relations of this model and of later ones."""
NEIGHBOURS = 20
KNOWN_SHARE = 0.7
LEAST_ANCHORS, ANCHORED_SHARE = 2, 0.6
INTERCHANGEABLE = ({"in", "at", "on"}, {"to", "into", "onto"}, {"", "against"}, {"", "with"})
PARAPHRASES = {
    wording.lstrip("<"): (row[0], not wording.startswith("<"))
    for line in files("kgbuild.induction").joinpath("paraphrases.txt").read_text("utf-8").splitlines()
    for row in [line.split("|")]
    for wording in row
}

Uses = Mapping[str, Sequence[LinkedPair]]


def discover(
    pairs: Sequence[LinkedPair],
    relations: Sequence[Relation],
    anchors: Iterable[tuple[str, int, str]],
    previous: Mapping[str, Wording],
) -> tuple[list[Relation], dict[str, Wording]]:
    """The new relations, and what each wording means. A wording that had a discovered relation keeps it."""
    uses: dict[str, list[LinkedPair]] = defaultdict(list)
    for linked in pairs:
        if linked.pair.predicate and linked.first != linked.second:
            uses[linked.pair.predicate.lstrip("<")].append(linked)
    discovered = {relation.id for relation in relations if relation.kind == "discovered"}
    wordings = _repeating_known(uses)
    wordings |= {text: wording for text, wording in previous.items() if wording.relation in discovered}
    wordings |= _anchored(pairs, anchors)
    stated = {
        text: kept for text in sorted(uses) if (kept := [use for use in uses[text] if (open_logit(use) or -1) > 0])
    }
    least_pairs = max(2, round(math.log10(1 + sum(map(len, stated.values())))))
    by_name = {relation.name: relation.id for relation in relations}
    numbers = count(max(FIRST_DISCOVERED_ID, max((relation.id for relation in relations), default=0) + 1))
    new = []
    for family, members in _families([*stated, *wordings]).items():
        settled = next((text for text in members if text in wordings), None)
        if settled is None:
            # The listed verbs are known to be relations. Any other has to recur.
            if family not in PARAPHRASES and len({use[:2] for use in stated[family]}) < least_pairs:
                continue
            settled = max(members, key=lambda text: len(stated[text]))
            name = relation_name(settled, [use.pair.phrase for use in uses[settled]])
            if name in RESERVED_NAMES:
                continue
            if name not in by_name:
                new.append(Relation(by_name.setdefault(name, next(numbers)), name, "discovered"))
            wordings[settled] = Wording(by_name[name], True)
        relation, forward, _ = wordings[settled]
        for text, aligned in members.items():
            wordings.setdefault(text, Wording(relation, forward == (aligned == members[settled])))
    return new, wordings | _placed_by_neighbours(stated, wordings)


def _families(texts: Iterable[str]) -> dict[str, dict[str, bool]]:
    """Paraphrases, each with whether it runs the same way as its family."""
    families: dict[str, dict[str, bool]] = defaultdict(dict)
    for text in sorted(set(texts)):
        family, aligned = PARAPHRASES.get(text, (text, True))
        families[family][text] = aligned
    return families


def _repeating_known(uses: Uses) -> dict[str, Wording]:
    """Predicates to which the extractor nearly always gives one known relation."""
    wordings = {}
    for text, own in uses.items():
        votes = Counter(
            (relation, forward != use.pair.predicate.startswith("<"))
            for use in own
            for state, logit in use.pair.scores.items()
            if state >= 0 and logit > 0
            for relation, forward in [relation_of(state)]
        )
        for (relation, forward), agreeing in votes.most_common(1):
            if agreeing >= max(2, KNOWN_SHARE * len(own)):
                wordings[text] = Wording(relation, forward)
    return wordings


def _anchored(pairs: Sequence[LinkedPair], anchors: Iterable[tuple[str, int, str]]) -> dict[str, Wording]:
    """Wordings that mostly join entities between which the user has imported one relation."""
    between, subjects = defaultdict(list), defaultdict(set)
    for subject, relation, object_ in anchors:
        between[subject, object_].append((relation, True))
        between[object_, subject].append((relation, False))
        subjects[relation].add(subject)
    joined = defaultdict(set)
    for linked in pairs if between else ():
        predicate = linked.pair.predicate
        if predicate:
            joined[predicate.lstrip("<")].add((linked.second, linked.first) if predicate[0] == "<" else linked[:2])
        elif " " in linked.pair.path:
            joined[typed_path(linked)].add(linked[:2])
    wordings = {}
    for text, ends in joined.items():
        votes = Counter(vote for both in sorted(ends) for vote in between.get(both, ()))
        for (relation, forward), agreeing in votes.most_common(1):
            # The imports are incomplete, so only a subject that they cover can count against a wording.
            covered = sum(both[not forward] in subjects[relation] for both in ends)
            if agreeing >= max(LEAST_ANCHORS, ANCHORED_SHARE * covered):
                wordings[text] = Wording(relation, forward, anchored=True)
    return wordings


def _placed_by_neighbours(stated: Uses, wordings: Mapping[str, Wording]) -> dict[str, Wording]:
    """A rare wording joins the nearest one that differs from it only in an interchangeable preposition."""
    placed = [text for text in stated if text in wordings]
    if not placed:
        return {}
    vectors = {
        text: np.array([np.frombuffer(use.pair.embedding, np.float16) for use in own], dtype=np.float32).mean(0)
        for text, own in stated.items()
    }
    index = PathIndex.build(np.array([vectors[text] for text in placed]))
    return {
        rare: wordings[placed[row]]
        for rare in stated.keys() - wordings.keys()
        for row, _ in reversed(index.search(vectors[rare], NEIGHBOURS))
        if _is_variant(rare, placed[row])
    }


def _is_variant(one: str, other: str) -> bool:
    (verb, _, preposition), (other_verb, _, other_preposition) = (
        text.removeprefix("be ").partition(" ") for text in (one, other)
    )
    same_verb = verb == other_verb and one.startswith("be ") == other.startswith("be ")
    return same_verb and any({preposition, other_preposition} <= group for group in INTERCHANGEABLE)
