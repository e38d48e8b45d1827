"""The wordings that can become a discovered relation: those that read as a whole statement, "subject VERB object"."""

from kgbuild.pairing.paths import Paths, Route, reverse_path

# Without a complement, these say nothing of their two ends.
LIGHT_VERBS = frozenset(
    """add allow announce argue ask be become begin believe bring call come consider continue do feel find follow
    get give go have hold include keep know let make name note put receive refer remain report say see seem send
    set show state take tell think use want write""".split()
)
VAGUE_PREPOSITIONS = frozenset(
    """after along although among as because before despite due during following including like since than
    throughout unlike until upon while within without according""".split()
)
SETTINGS = ("in", "on", "at")


def predicate_of(paths: Paths, route: Route) -> str:
    """`defeat`, `move to` or `be bury in`, after `<` if the route's second end is the subject. Otherwise nothing."""
    if route.blocked or len(route.words) != 1 or paths.sentence[route.words[0]].upos != "VERB":
        return ""
    backwards = not route.steps[0].startswith("<nsubj")
    subject, complement = reverse_path(" ".join(route.steps)).split() if backwards else route.steps
    verb = paths.lemma(route.words[0]).replace("_", " ")
    role, _, preposition = complement.partition(":")
    if subject not in ("<nsubj", "<nsubj:pass") or not verb.replace(" ", "").isalpha():
        return ""
    if subject == "<nsubj:pass" and preposition == "by":
        backwards, role, preposition = not backwards, ">obj", ""
    elif subject == "<nsubj:pass":
        verb = f"be {verb}" if preposition else ""
    unfinished = paths.dependents(route.words[0], "xcomp", "ccomp", *(["obj"] if preposition else ["iobj"]))
    if preposition in SETTINGS:  # "met with Y in Z" is not "met in Z"
        others = [word for word in paths.dependents(route.words[0], "obl") for word in paths.dependents(word, "case")]
        unfinished += [word for word in others if paths.sentence[word].lemma in ("with", "to", "against", "as")]
    if not verb or unfinished or role not in (">obj", ">obl") or (role == ">obl" and not preposition.isalpha()):
        return ""
    if preposition in VAGUE_PREPOSITIONS or (verb in LIGHT_VERBS and preposition in ("", *SETTINGS)):
        return ""
    return f"{'<' * backwards}{verb} {preposition}".strip()
