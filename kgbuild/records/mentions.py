"""Mentions in a sentence, and the labelled text that teaches a model to find and relate them."""

from bisect import bisect_right
from itertools import pairwise
from typing import Literal, NamedTuple

from kgbuild.records.text import Sentence


class Mention(NamedTuple):
    """A run of words, by index, that stands for an entity."""

    start: int
    end: int
    type: str
    anaphor: bool = False
    """A pronoun or a description, not a name."""
    probability: float = 1.0
    term: str | None = None
    """The user's name for it, if it is one of their terms."""

    def text(self, sentence: Sentence) -> str:
        words = sentence[self.start : self.end]
        gaps = ["", *(" " * (word.start > before.end) for before, word in pairwise(words))]
        return "".join(gap + word.text for gap, word in zip(gaps, words, strict=True))

    def span(self, sentence: Sentence) -> tuple[int, int]:
        """Its characters, counted from the start of the sentence."""
        return sentence[self.start].start - sentence[0].start, sentence[self.end - 1].end - sentence[0].start

    def head(self, sentence: Sentence) -> int:
        """The word that ties it to the rest of the sentence."""
        tied = [word for word in range(self.start, self.end) if not self.start <= sentence[word].head < self.end]
        content = [word for word in tied if sentence[word].upos not in ("PUNCT", "ADP", "DET", "CCONJ", "PART")]
        return (content or tied or [self.start])[-1]


def mention_at(sentence: Sentence, span: tuple[int, int], entity_type: str) -> Mention | None:
    """The words that a span of characters touches."""
    start = bisect_right(sentence, span[0], key=lambda token: token.end)
    end = bisect_right(sentence, span[1] - 1, key=lambda token: token.start)
    return Mention(start, end, entity_type) if start < end else None


class LabelledEntity(NamedTuple):
    type: str
    spans: list[tuple[int, int]]


class LabelledText(NamedTuple):
    text: str
    entities: list[LabelledEntity]
    facts: list[tuple[int, str, int]]
    """Two entities by index, around a relation's identifier, or `*` for a relation outside the schema."""
    coverage: Literal["stated", "document", "pairs"]
    """What is listed: all that each sentence states, all that the document implies, or some true pairs."""
