"""The working state of one document's coreference: each occurrence of a mention, and the things that they name."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from kgbuild.records.mentions import Mention
from kgbuild.records.text import Sentence


class Reading(NamedTuple):
    """A sentence with its mentions, and how likely each pair of them is to be one thing."""

    sentence: Sentence
    mentions: list[Mention]
    same: dict[tuple[int, int], float]

    def sameness(self, one: int, other: int) -> float:
        return self.same.get((min(one, other), max(one, other)), 0.0)


@dataclass(eq=False)
class Thing:
    key: str
    occurrences: list["Occurrence"] = field(default_factory=list)
    """Those that name it, in the order of the text."""
    types: Counter[str] = field(default_factory=Counter)
    genders: Counter[str] = field(default_factory=Counter)
    descriptions: set[str] = field(default_factory=set)
    """Nouns that the text calls it by."""

    @property
    def type(self) -> str:
        return self.types.most_common(1)[0][0]

    @property
    def gender(self) -> str | None:
        return self.genders.most_common(1)[0][0] if self.genders else None

    def add(self, occurrence: "Occurrence") -> None:
        occurrence.thing = self
        self.occurrences.append(occurrence)
        self.types[occurrence.mention.type] += 1

    def absorb(self, other: "Thing") -> None:
        for occurrence in other.occurrences:
            self.add(occurrence)
        self.occurrences.sort(key=lambda occurrence: occurrence.place)
        other.occurrences = []


@dataclass(eq=False)
class Occurrence:
    place: tuple[int, int]
    """The sentence's number, and the mention's in it."""
    sentence: Sentence
    mention: Mention
    text: str
    thing: Thing | None = None
    reliability: float = 1.0
    antecedent: int | None = None
    """The sentence that names it, for an anaphor whose own sentence does not."""

    @property
    def word_before(self) -> str:
        return self.sentence[self.mention.start - 1].text if self.mention.start else ""

    @property
    def word_after(self) -> str:
        return self.sentence[self.mention.end].text if self.mention.end < len(self.sentence) else ""

    @property
    def prominence(self) -> float:
        """How likely a later pronoun is to mean it, from its place in the sentence alone."""
        word = self.sentence[self.mention.head(self.sentence)]
        if word.deprel in ("appos", "flat"):
            word = self.sentence[word.head]
        if word.deprel.startswith("nsubj"):
            return 1.0 if self.sentence[word.head].head < 0 else 0.6
        return 0.4 if word.deprel in ("nmod:poss", "obj", "root") else 0.2
