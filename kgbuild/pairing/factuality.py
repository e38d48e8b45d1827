"""Whether a sentence asserts what a path says, or only denies, asks, supposes or plans it."""

from kgbuild.pairing.paths import Paths, Route

NEGATIONS = frozenset("""not n't never no neither nor without none nobody nowhere""".split())
HEDGES = frozenset(
    """allegedly reportedly supposedly purportedly possibly perhaps maybe falsely wrongly mistakenly incorrectly
    erroneously almost nearly unsuccessfully""".split()
)
MODALS = frozenset("""may might could should will 'll wo shall must would 'd""".split())
NARRATIVE_ADVERBS = frozenset({"later", "eventually", "subsequently", "go"})
"""With one of these, "would" tells the past: "she would later marry him"."""
CONDITIONS = frozenset({"if", "whether", "unless", "lest", "provided", "assuming"})
UNCOMMITTED = frozenset(
    """accuse agree aim allege allegation ask assume attempt believe bid campaign candidate chance claim consider
    conspiracy decline deny denial disprove dispute doubt dream due expect fail false fear hope hypothesis
    imagine intend intention invite likely lie myth offer plan poise pledge possibility possible predict prepare
    pretend prevent promise proposal propose refuse refute reject rumor rumour schedule seek set slate speculate
    speculation suggest suppose suspect talk theory think threaten try unclear unlikely untrue urge vow want
    wish wonder""".split()
)
FAILED_ROLES = frozenset(
    {"alleged", "prospective", "potential", "possible", "proposed", "rumored", "rumoured", "would"}
)
COMPARISONS = frozenset({"behind", "than", "unlike", "versus", "vs", "except", "besides", "outside"})
EMBEDDING_RELATIONS = ("xcomp", "ccomp", "csubj", "advcl", "acl", "conj")


def is_asserted(paths: Paths, route: Route, first: int, second: int) -> bool:
    """Only the words on a path count, so "Ann, a lawyer, did not go" still says that Ann is a lawyer."""
    sentence = paths.sentence
    if any(word.text == "?" for word in sentence[-2:]) and not any(
        m.end >= len(sentence) - 1 and m.type == "Work" for m in paths.mentions
    ):
        return False
    if paths.mentions[first].type == paths.mentions[second].type and _is_comparison(paths, route, first):
        return False
    ends = (paths.heads[first], paths.heads[second])
    linked = [end for end in ends if paths.dependents(end, "cop") and any("nsubj" in step for step in route.steps)]
    predicates = [
        word for word in route.words if sentence[word].upos in ("VERB", "AUX") or paths.dependents(word, "cop")
    ]
    if (predicates or linked) and any(_is_excluded(paths, end) for end in ends):
        return False
    if any(_has(paths, word, FAILED_ROLES) for word in (*route.words, *ends) if word not in predicates):
        return False
    return all(_holds(paths, word) for word in (*predicates, *linked))


def _is_comparison(paths: Paths, route: Route, end: int) -> bool:
    """Two of a kind in "the largest state after Texas" or "ranked behind Ohio" are only set side by side."""
    markers = {paths.sentence[marker].text.lower() for marker in route.markers}
    is_naming = any(paths.sentence[word].lemma in ("name", "rename") for word in route.words)
    return bool(markers & COMPARISONS) or ("after" in markers and paths.mentions[end].type == "Place" and not is_naming)


def _has(paths: Paths, word: int, wanted: frozenset[str]) -> bool:
    return any(paths.sentence[child].text.lower() in wanted for child in paths.children[word])


def _is_excluded(paths: Paths, end: int) -> bool:
    """The end stands after "not", "neither", "nor", "instead of" or "rather than"."""
    mention = paths.mentions[paths.heads.index(end)]
    before = [
        token.text.lower()
        for token in paths.sentence[: mention.start][-4:]
        if token.upos != "DET" or token.text.lower() in NEGATIONS
    ]
    if before[-2:] in (["instead", "of"], ["rather", "than"]):
        return True
    marked = mention.start > 0 and paths.sentence[mention.start - 1].upos == "ADP"
    return any(word in NEGATIONS for word in before[-2 if marked else -1 :])


def _holds(paths: Paths, predicate: int) -> bool:
    sentence = paths.sentence
    token = sentence[predicate]
    own = {
        sentence[child].text.lower() for child in paths.children[predicate] if sentence[child].deprel != "cc:preconj"
    }
    if (own & NEGATIONS and not own & {"only", "until", "just"}) or own & HEDGES or own & CONDITIONS:
        return False
    auxiliaries = paths.dependents(predicate, "aux", "aux:pass", "cop")
    modals = {sentence[word].text.lower() for word in auxiliaries} & MODALS
    if modals and not (modals == {"would"} and (own | {token.lemma}) & NARRATIVE_ADVERBS):
        return False
    if _is_inverted(paths, predicate, auxiliaries) or _is_conditioned(paths, predicate):
        return False
    if _is_headline_future(paths, predicate):
        return False
    return token.head < 0 or _survives_embedding(paths, predicate, bool(auxiliaries))


def _is_inverted(paths: Paths, predicate: int, auxiliaries: list[int]) -> bool:
    """As in "had she married him" and "did she marry him"."""
    subjects = paths.dependents(predicate, "nsubj", "nsubj:pass")
    return bool(auxiliaries and subjects) and auxiliaries[0] < subjects[0] < predicate


def _is_headline_future(paths: Paths, predicate: int) -> bool:
    """As in "Acme to buy Norvex", which has an infinitive and no finite verb."""
    is_infinitive = any(word.text.lower() == "to" for word in paths.sentence[max(predicate - 2, 0) : predicate])
    return is_infinitive and not any(word.xpos in ("VBD", "VBZ", "VBP", "MD") for word in paths.sentence)


def _is_conditioned(paths: Paths, predicate: int) -> bool:
    return any(_has(paths, clause, CONDITIONS) for clause in paths.dependents(predicate, "advcl"))


def _survives_embedding(paths: Paths, predicate: int, has_auxiliary: bool) -> bool:
    token = paths.sentence[predicate]
    governor = paths.sentence[token.head]
    markers = {paths.sentence[word].text.lower() for word in paths.dependents(predicate, "mark")}
    if not token.deprel.startswith(EMBEDDING_RELATIONS) or (token.deprel == "acl:relcl" and "that" not in markers):
        return True
    if "to" in markers and (governor.lemma == "be" or governor.text in ("going", "about")):
        return False
    if token.deprel == "conj":
        independent = (
            has_auxiliary
            or paths.dependents(predicate, "nsubj", "nsubj:pass")
            or _has(paths, predicate, frozenset({"but"}))
        )
        return bool(independent) or token.xpos == "VBD" or _holds(paths, token.head)
    if token.deprel in ("advcl", "acl") and not markers & {"to", "that", "of", "from", "about", "on"}:
        return True  # "after she left" and "founded in 1990" are taken for granted
    if governor.lemma.lower() in UNCOMMITTED:
        return False
    return _holds(paths, token.head)
