"""Converts spaCy's English trees, which follow ClearNLP, to Universal Dependencies.

UD makes content words the heads: a noun governs its preposition, and a predicate its copula.
"""

from collections.abc import Sequence

RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "agent": "obl",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
NOMINALS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM", "X", "DET"})


def to_universal(
    lemmas: Sequence[str], upos: Sequence[str], heads: Sequence[int], labels: Sequence[str]
) -> tuple[list[int], list[str]]:
    """The UD heads and relations of one sentence. A root's head is -1."""
    tree = _Tree(lemmas, upos, heads, labels)
    for word, label in enumerate(labels):
        if label == "npadvmod":
            tree.labels[word] = "nmod:unmarked" if upos[heads[word]] in NOMINALS else "obl:unmarked"
        elif label == "nmod":
            tree.labels[word] = "compound"
        elif label == "aux" and lemmas[word] == "to":
            tree.labels[word] = "mark"
    for word in reversed(range(len(labels))):
        if labels[word] in ("pobj", "pcomp"):
            tree.promote_over_preposition(word)
    for word, lemma in enumerate(lemmas):
        if lemma == "be" and tree.children[word]:
            tree.demote_copula(word)
    tree.flatten_coordination()
    return tree.heads, [RENAMED.get(label, label) for label in tree.labels]


class _Tree:
    def __init__(self, lemmas: Sequence[str], upos: Sequence[str], heads: Sequence[int], labels: Sequence[str]) -> None:
        self.lemmas, self.upos, self.heads, self.labels = lemmas, upos, list(heads), list(labels)
        # The extra last list holds the roots, whose head is -1.
        self.children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
        for word, head in enumerate(heads):
            self.children[head].append(word)

    def attach(self, word: int, head: int) -> None:
        self.children[self.heads[word]].remove(word)
        self.children[head].append(word)
        self.heads[word] = head

    def swap(self, word: int, label: str, demoted_label: str) -> None:
        """Puts a word in the place of its head, over that head and its other dependents."""
        demoted = self.heads[word]
        self.attach(word, self.heads[demoted])
        for child in [*self.children[demoted], demoted]:
            self.attach(child, word)
        self.labels[word], self.labels[demoted] = label, demoted_label

    def promote_over_preposition(self, word: int) -> None:
        preposition = self.heads[word]
        if preposition < 0 or self.labels[word] not in ("pobj", "pcomp"):
            return
        if self.upos[preposition] in NOMINALS:
            self.labels[word] = "nmod"
            return
        if self.labels[preposition] == "prt":
            self.attach(word, self.heads[preposition])
            self.labels[word] = "dobj"
            return
        clausal = self.labels[word] == "pcomp" and self.upos[word] in ("VERB", "AUX")
        label, governor = self.labels[preposition], self.heads[preposition]
        if label in ("prep", "pcomp") and governor == preposition - 1 and self.labels[governor] == "prep":
            self.swap(word, self.labels[word], "fixed")  # "according to", "out of": the first word is the marker
            self.promote_over_preposition(word)
            return
        if label in ("prep", "agent", "dative", "advmod") and governor >= 0:
            label = (("obl", "advcl"), ("nmod", "acl"))[self.upos[governor] in NOMINALS][clausal]
        self.swap(word, label, "mark" if clausal else "case")

    def demote_copula(self, copula: int) -> None:
        dependents = {self.labels[child]: child for child in sorted(self.children[copula], reverse=True)}
        if "expl" in dependents:
            if "attr" in dependents:
                self.labels[dependents["attr"]] = "nsubj"
            return
        following = [child for child in sorted(self.children[copula]) if child > copula and self.labels[child] == "obl"]
        predicate = dependents.get("attr", dependents.get("acomp", following[0] if following else None))
        if predicate is not None:
            self.swap(predicate, self.labels[copula], "cop")

    def flatten_coordination(self) -> None:
        """ClearNLP chains conjuncts. UD hangs them all on the first, and each "and" on the conjunct after it."""
        for word, label in enumerate(self.labels):
            if label == "cc":
                later = [other for other in self.children[self.heads[word]] if other > word]
                if conjuncts := [other for other in later if self.labels[other] == "conj"]:
                    self.attach(word, min(conjuncts))
        for word, label in enumerate(self.labels):
            while label == "conj" and self.heads[word] >= 0 and self.labels[self.heads[word]] == "conj":
                self.attach(word, self.heads[self.heads[word]])
