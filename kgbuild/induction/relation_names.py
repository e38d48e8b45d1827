"""Names a discovered relation after the way that the text says it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

AUXILIARIES = frozenset({"be", "is", "are", "was", "were", "been", "being", "get", "got", "'s"})


def relation_name(predicate: str, phrases: Sequence[str]) -> str:
    """`MET_WITH` for `meet with`: its verb takes the commonest form in which it reads as a statement."""
    lemma, *rest = predicate.removeprefix("be ").split()
    passive = predicate.startswith("be ")
    forms = Counter(
        word
        for phrase in sorted(phrases)
        for words in [phrase.lower().split()]
        for word in words
        if word not in {*AUXILIARIES, *rest, "by"} and not word.endswith("ing")
        # "Was beaten by" is no evidence for the active form, and "to defeat" none for the past.
        if passive or (not ("by" in words and word.endswith(("n", "ne"))) and word != lemma)
    )
    verb = forms.most_common(1)[0][0] if forms else _third_person(lemma)
    plain = unicodedata.normalize("NFKD", " ".join([verb, *rest])).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Z]+", plain.upper())) or "RELATED_TO"


def _third_person(lemma: str) -> str:
    if re.search("[^aeiou]y$", lemma):
        return f"{lemma[:-1]}ies"
    return f"{lemma}es" if lemma.endswith(("s", "x", "z", "ch", "sh", "o")) else f"{lemma}s"
