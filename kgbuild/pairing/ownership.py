"""Attributes that stand near a person and are someone else's."""

from kgbuild.pairing.paths import Paths, Route

BESTOWING = frozenset("appoint award bestow choose confer give grant make name nominate pick present select".split())


def is_anothers(paths: Paths, route: Route, first: int, second: int) -> bool:
    return (
        _is_bestowed(paths, route, first, second)
        or _is_listed_beside(paths, route)
        or _is_the_subjects_capacity(paths, route, first, second)
        or _describes_another(paths, route, first, second)
        or _describes_another(paths, route, second, first)
    )


def _is_bestowed(paths: Paths, route: Route, giver: int, gift: int) -> bool:
    """As in "Obama named her ambassador". One who "made her debut as a singer" bestows nothing."""
    types = paths.mentions[giver].type, paths.mentions[gift].type
    if types not in (("Person", "Role"), ("Person", "Award")) or route.steps[:1] != ("<nsubj",) or not route.words:
        return False
    verb = paths.sentence[route.words[0]]
    is_idiom = verb.lemma in ("make", "give") and ">obl:as" in route.steps
    return verb.upos == "VERB" and verb.lemma in BESTOWING and not is_idiom


def _is_listed_beside(paths: Paths, route: Route) -> bool:
    """In "with his wife and President Obama", Obama is not the wife."""
    if route.steps != ("<nmod:poss", ">conj"):
        return False
    return any(word.upos == "CCONJ" for word in paths.sentence[route.words[0] + 1 :][:1])


def _is_the_subjects_capacity(paths: Paths, route: Route, first: int, second: int) -> bool:
    """In "As Labour's candidate, she lost to Tom Hale", what follows "as" says nothing of Tom Hale."""
    labels = [step[1:] for step in route.steps]
    for end, (own, following) in ((first, labels[:2]), (second, labels[:-3:-1])) if len(labels) > 1 else ():
        if paths.mentions[end].type == "Person" and following == "obl:as" and own.startswith("obl:"):
            return own != "obl:agent"
    return False


def _describes_another(paths: Paths, route: Route, person: int, modifier: int) -> bool:
    """As "Japanese" does in "Obama met the Japanese leader Abe", or "Republican" in "his Republican rival"."""
    if paths.mentions[person].type != "Person" or paths.mentions[modifier].type not in ("Place", "Organization"):
        return False
    word = paths.sentence[paths.heads[modifier]]
    if word.deprel not in ("amod", "compound"):
        return False
    named = {head for head, mention in zip(paths.heads, paths.mentions, strict=True) if mention.type == "Person"}
    passes_a_person = not named.isdisjoint(route.words)
    return passes_a_person or (word.deprel == "amod" and any(step[1:] in ("obj", "nmod:poss") for step in route.steps))
