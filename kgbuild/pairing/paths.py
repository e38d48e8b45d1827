"""Shortest dependency paths between mentions: the textual relations of Chen et al. (2019), §3.1."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from kgbuild.pairing.collapsing import children_of, collapse
from kgbuild.records.mentions import Mention
from kgbuild.records.text import Sentence

MAX_PATH_TOKENS = 10
_TURNED = str.maketrans("<>", "><")


class Route(NamedTuple):
    steps: tuple[str, ...] = ()
    """Edge labels, each after `<` if it leads up to a governor and `>` if down."""
    words: tuple[int, ...] = ()
    """The words between the steps."""
    markers: tuple[int, ...] = ()
    """The prepositions that the steps fold in."""
    blocked: bool = False
    """Another entity lies on it, or the two ends are not connected."""


UNCONNECTED = Route(blocked=True)


class Paths:
    """The paths of one sentence."""

    def __init__(self, sentence: Sentence, mentions: Sequence[Mention]) -> None:
        self.sentence, self.mentions = sentence, mentions
        self.children = children_of(sentence)
        self.heads = [mention.head(sentence) for mention in mentions]
        # A role such as "director" is often the very word that states the relation.
        self._blockers = {head for head, mention in zip(self.heads, mentions, strict=True) if mention.type != "Role"}
        self._neighbours: list[list[tuple[int, str, tuple[int, ...]]]] = [[] for _ in sentence]
        for governor, dependent, label, marker in collapse(sentence, mentions, self.children):
            markers = (marker,) if marker >= 0 else ()
            self._neighbours[dependent].append((governor, f"<{label}", markers))
            self._neighbours[governor].append((dependent, f">{label}", markers))
        self._searched: dict[int, dict[int, Route]] = {}

    def route(self, first: int, second: int) -> Route:
        """The shortest route between two mentions, by index. One that avoids other entities is preferred."""
        if first not in self._searched:
            self._searched[first] = self._search(self.heads[first])
        return self._searched[first].get(self.heads[second], UNCONNECTED)

    def _search(self, start: int) -> dict[int, Route]:
        routes = {start: Route()}
        open_words, entities = deque([start]), deque[int]()
        while open_words or entities:
            word = (open_words or entities).popleft()
            steps, words, markers, blocked = routes[word]
            if word != start:
                words, blocked = (*words, word), blocked or word in self._blockers
            for neighbour, step, marker in self._neighbours[word]:
                if neighbour not in routes:
                    routes[neighbour] = Route((*steps, step), words, markers + marker, blocked)
                    (entities if blocked or neighbour in self._blockers else open_words).append(neighbour)
        return routes

    def dependents(self, word: int, *relations: str) -> list[int]:
        return [child for child in self.children[word] if self.sentence[child].deprel in relations]

    def lemma(self, word: int) -> str:
        """A word's lemma with its particle: `take_over`."""
        words = (word, *self.dependents(word, "compound:prt"))
        return "_".join(self.sentence[part].lemma.lower().replace(" ", "_") for part in words)

    def path(self, route: Route) -> str:
        """A route as text, such as `<nsubj:pass bear >obl:in`. It is empty if blocked or too long."""
        if route.blocked or not route.steps or len(route.steps) + len(route.words) > MAX_PATH_TOKENS:
            return ""
        parts = [f"{step} {self.lemma(word)}" for step, word in zip(route.steps, route.words, strict=False)]
        return " ".join([*parts, route.steps[-1]])

    def phrase(self, route: Route) -> str:
        """A route's words as the sentence has them, such as "was born in"."""
        helpers = [child for word in route.words for child in self.dependents(word, "cop", "aux:pass", "compound:prt")]
        return " ".join(self.sentence[word].text for word in sorted({*route.words, *route.markers, *helpers}))


def reverse_path(path: str) -> str:
    return " ".join(reversed(path.translate(_TURNED).split(" ")))
