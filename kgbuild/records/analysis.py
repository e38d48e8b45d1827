"""What one document says, before it is joined with any other.

An analysis depends only on the text, the parser, the pre-trained model and the user's terms, so it is stored once
and never made again.
"""

from dataclasses import dataclass
from typing import NamedTuple


class Passage(NamedTuple):
    """A sentence that mentions an entity."""

    start: int
    end: int


class Referent(NamedTuple):
    """One thing that a document speaks of."""

    name: str
    type: str
    spellings: dict[str, int]
    """How often the document writes each of its names. Pronouns and descriptions are not names."""
    synonyms: tuple[str, ...]
    """Other full names that the document declares, which identify it in other documents too."""
    local: bool
    """True if its name, such as a bare surname, identifies it in this document alone."""
    passages: tuple[int, ...]


class Pair(NamedTuple):
    """Two referents in one sentence, in the order of the text, and what may hold between them."""

    first: int
    second: int
    passage: int
    antecedents: tuple[int, ...]
    """Other passages that name an end which this one gives as a pronoun or description."""
    first_span: tuple[int, int]
    """Offsets into the passage."""
    second_span: tuple[int, int]
    path: str
    """The textual relation: the dependency path from the first to the second, or "" if an entity blocks it."""
    embedding: bytes
    """The path's GloRE embedding in float16, or nothing if there is no path."""
    phrase: str
    """The path's words, readable: "was born in"."""
    predicate: str
    """A wording that may become a discovered relation, or "". It starts with `<` if the second is its subject."""
    features: bytes
    """The autoencoder's sparse features, each hashed to four bytes."""
    scores: dict[int, float]
    """The contextual extractor's logits for the states that it does not rule out."""
    reliability: float
    """How likely both ends are to be resolved to the right referents."""

    def is_within(self, words: int) -> bool:
        """Whether it has a path, with no more than this many words on it."""
        return bool(self.path) and self.path.count(" ") <= 2 * words


@dataclass(frozen=True, slots=True)
class Analysis:
    passages: list[Passage]
    referents: list[Referent]
    pairs: list[Pair]


class LinkedPair(NamedTuple):
    """A pair whose ends are entities of the whole graph, by id."""

    first: str
    second: str
    first_type: str
    second_type: str
    pair: Pair


class Statement(NamedTuple):
    """A relation that the text states, or hints at, between two entities."""

    subject: str
    relation_id: int
    object: str
    confidence: float
    phrase: str
    sources: tuple[tuple[int, bool], ...]
    """Best first: the index of a linked pair that states it, and whether that pair's first end is the subject."""
