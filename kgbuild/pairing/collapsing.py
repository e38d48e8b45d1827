"""A sentence's tree as a graph in which wordings that mean the same look the same.

Function words fold into edge labels, mentions become single nodes, and a word that shares a role with another
(a conjunct, an apposition, the noun behind "who") gets its own edge for that role.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kgbuild.records.mentions import Mention
from kgbuild.records.text import Sentence

FUNCTION_RELATIONS = frozenset({"punct", "case", "mark", "cc", "det", "aux", "aux:pass", "cop", "compound:prt"})
# Treebanks and parsers disagree on these, and the difference says nothing about a relation.
MODIFIERS = frozenset({"compound", "amod", "nummod", "flat", "nmod:desc", "nmod:unmarked", "nmod:tmod", "nmod:npmod"})
MERGED_RELATIONS = {"list": "appos", "parataxis": "ccomp"}
KEPT_SUBTYPES = frozenset({"nsubj:pass", "nmod:poss", "acl:relcl"})
RELATIVE_PRONOUNS = frozenset({"who", "whom", "which", "that", "where"})


class Edge(NamedTuple):
    governor: int
    dependent: int
    label: str
    marker: int = -1
    """The preposition that the label folds in."""


def children_of(sentence: Sentence) -> list[list[int]]:
    """Each word's dependents. An extra last list holds the roots."""
    children: list[list[int]] = [[] for _ in range(len(sentence) + 1)]
    for word, token in enumerate(sentence):
        children[token.head].append(word)
    return children


def collapse(sentence: Sentence, mentions: Sequence[Mention], children: list[list[int]]) -> list[Edge]:
    node = list(range(len(sentence)))
    for mention in mentions:
        node[mention.start : mention.end] = [mention.head(sentence)] * (mention.end - mention.start)
    graph = _Graph(sentence, children, node)
    graph.resolve_relative_clauses()
    graph.share_subjects()
    graph.share_objects()
    dates = {node[mention.start] for mention in mentions if mention.type == "Date"}
    graph.share_governors(dates)
    return [edge for edge in graph.edges if edge.governor != edge.dependent]


class _Graph:
    def __init__(self, sentence: Sentence, children: list[list[int]], node: list[int]) -> None:
        self.sentence, self.children, self.node = sentence, children, node
        self.edges = [
            self._edge(word)
            for word, token in enumerate(sentence)
            if token.head >= 0 and token.deprel not in FUNCTION_RELATIONS and node[word] != node[token.head]
        ]

    def _child(self, word: int, *relations: str) -> int:
        """The last dependent in one of these relations that is no part of the word's own mention, or -1."""
        for child in reversed(self.children[word]):
            if self.sentence[child].deprel in relations and self.node[child] != self.node[word]:
                return child
        return -1

    def _marked(self, label: str, marker: int) -> str:
        return label if marker < 0 else f"{label}:{self.sentence[marker].text.lower()}"

    def _edge(self, word: int) -> Edge:
        token, marker = self.sentence[word], -1
        label = token.deprel if token.deprel in KEPT_SUBTYPES else token.deprel.partition(":")[0]
        label = MERGED_RELATIONS.get(label, label)
        if token.deprel == "flat":
            return Edge(self.node[word], self.node[token.head], "mod")  # a title heads the name that follows it
        if token.deprel in MODIFIERS:
            label = "mod"
        elif label in ("obl", "nmod", "acl", "advcl"):
            marker = self._child(word, "case", "mark")
        elif label == "nsubj" and self._child(token.head, "cop") >= 0:
            marker = self._child(token.head, "case")
        return Edge(self.node[token.head], self.node[word], self._marked(label, marker), marker)

    def _subjects(self, word: int) -> list[Edge]:
        return [edge for edge in self.edges if edge.governor == word and edge.label.startswith("nsubj")]

    def _subject_label(self, verb: int) -> str:
        token = self.sentence[verb]
        perfect = self._child(verb, "aux") >= 0 or (
            token.deprel == "conj" and self._child(token.head, "aux:pass", "cop") < 0
        )
        passive = self._child(verb, "aux:pass") >= 0 or (token.xpos == "VBN" and not perfect)
        return "nsubj:pass" if passive and self._child(verb, "obj") < 0 else "nsubj"

    def resolve_relative_clauses(self) -> None:
        for clause in [edge for edge in self.edges if edge.label in ("acl:relcl", "acl")]:
            noun, verb = clause.governor, clause.dependent
            own = [edge for edge in self.edges if edge.governor == verb]
            pronouns = [edge for edge in own if self.sentence[edge.dependent].text.lower() in RELATIVE_PRONOUNS]
            if pronouns and clause.label == "acl:relcl":
                role = pronouns[0]._replace(label="obl:in") if pronouns[0].label == "advmod" else pronouns[0]
            elif self.sentence[verb].xpos in ("VBN", "VBG", "VBD") and not self._subjects(verb):
                role = Edge(verb, noun, self._subject_label(verb))
            else:
                continue
            # In "X is a firm based in Y", it is X that is based in Y.
            same = [edge.dependent for edge in self._subjects(noun) if edge.label == "nsubj"]
            self.edges.remove(clause)
            self.edges += [role._replace(dependent=word) for word in (noun, *same)]

    def share_subjects(self) -> None:
        for edge in [edge for edge in self.edges if edge.label.startswith(("conj", "xcomp", "advcl"))]:
            if self._subjects(edge.dependent):
                continue
            verbal = self.sentence[edge.dependent].upos == "VERB"
            if not verbal and edge.label != "conj" and self._child(edge.dependent, "cop") < 0:
                continue
            controller = self._child(edge.governor, "obj", "iobj") if edge.label == "xcomp" else -1
            subjects = (
                [self.node[controller]] if controller >= 0 else [e.dependent for e in self._subjects(edge.governor)]
            )
            label = self._subject_label(edge.dependent) if verbal else "nsubj"
            self.edges += [Edge(edge.dependent, subject, label) for subject in subjects]

    def share_objects(self) -> None:
        """Gives X to both words of "wrote and directed X" and "founder and head of X"."""
        for edge in [edge for edge in self.edges if edge.label == "conj" and 0 < edge.dependent - edge.governor <= 2]:
            self.edges += [
                shared._replace(governor=edge.governor)
                for shared in self.edges
                if shared.governor == edge.dependent < shared.dependent and shared.label.startswith(("ob", "nmod"))
            ]

    def share_governors(self, dates: set[int]) -> None:
        for edge in [edge for edge in self.edges if edge.label in ("conj", "appos")]:
            if edge.label == "appos" and edge.dependent in dates:
                continue
            marker = self._child(edge.dependent, "case")
            for role in [role for role in self.edges if role.dependent == edge.governor and role.label != "conj"]:
                if marker >= 0 and role.marker >= 0:
                    role = role._replace(label=self._marked(role.label.partition(":")[0], marker), marker=marker)
                if (shared := role._replace(dependent=edge.dependent)) not in self.edges:
                    self.edges.append(shared)
