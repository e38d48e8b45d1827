"""Text on its way in. Offsets count characters of a document's extracted text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol


@dataclass(frozen=True, slots=True)
class Document:
    """Prose from a file. No sentence runs over a line break: readers join hard-wrapped lines."""

    text: str
    part: str | None = None
    """The row, for a file that holds many documents."""
    page_starts: tuple[int, ...] = ()
    """The offset at which each page begins, for a file that has pages."""
    sentences: "tuple[Sentence, ...] | None" = None
    """The parse, for a file that brings its own."""


class Token(NamedTuple):
    """A syntactic word in Universal Dependencies."""

    text: str
    start: int
    end: int
    lemma: str
    upos: str
    xpos: str
    head: int
    """An index into the sentence, or -1 for the root."""
    deprel: str
    ner: str
    """An OntoNotes tag in BIO form, such as `B-PERSON`, or `O`."""


Sentence = tuple[Token, ...]


class Parser(Protocol):
    """Turns pieces of text, each of bounded length and with no line break, into sentences."""

    def parse(self, pieces: Iterable[str]) -> Iterator[list[Sentence]]:
        """Each piece's sentences, in order, with offsets into that piece."""


@dataclass(frozen=True, slots=True)
class Term:
    """A phrase that the user declares to be an entity."""

    name: str
    type: str = "Term"
    aliases: tuple[str, ...] = ()


class Triple(NamedTuple):
    """A fact of an existing knowledge base, in its own identifiers."""

    subject: str
    relation: str
    object: str


class MarkedPair(NamedTuple):
    """A sentence with two marked spans, and their relation if it is known."""

    text: str
    subject: tuple[int, int]
    object: tuple[int, int]
    relation: str | None = None
