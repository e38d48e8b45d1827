"""The knowledge graph as plain values."""

from dataclasses import dataclass, field
from typing import Literal

ENTITY_TYPES = ("Person", "Organization", "Place", "Date", "Work", "Product", "Event", "Award", "Role", "Concept")
RESERVED_NAMES = frozenset({"ENTITY", "CHUNK", "DOCUMENT", "PREDICTED", "FROM_CHUNK", "FROM_DOCUMENT"})
USUAL_COUNTS = {
    **dict.fromkeys(["P17", "P26", "P27", "P30", "P36", "P102", "P140", "P159", "P172", "P495"], (1, 0)),
    "P40": (0, 2),
}
"""By Wikidata id, how many objects a subject usually has at most, and how many subjects an object; 0 if any number.

More can be true, as with two citizenships, but in a graph from text they are mostly misreadings.
"""

Direction = Literal["out", "in", "both"]


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    name: str
    type: str
    """One of `ENTITY_TYPES`, a type from the user's terms, or `Thing` for an entity known only from imports."""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Relation:
    id: int
    name: str
    """The edge type: upper snake case, unique, and not in `RESERVED_NAMES`."""
    kind: Literal["known", "discovered", "imported"]
    wikidata: str | None = None
    symmetric: bool = False
    single_valued: bool = False
    """A subject has one true object at most, as with a date of birth."""
    subject_types: tuple[str, ...] = ()
    """The entity types that fit; empty if any does."""
    object_types: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Chunk:
    """One sentence of a document."""

    id: str
    document: str
    """The document's path."""
    start: int
    end: int
    text: str
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
    """A sentence behind a fact. Spans are offsets into its text; a sentence cited only for a name has none."""

    chunk: Chunk
    subject_span: tuple[int, int] | None = None
    object_span: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    subject: Entity
    relation: Relation
    object: Entity
    confidence: float
    phrase: str = ""
    evidence: tuple[Evidence, ...] = ()
    imported: bool = False

    @property
    def support(self) -> int:
        """How many sentences state it."""
        return sum(item.subject_span is not None for item in self.evidence)


@dataclass(frozen=True, slots=True)
class Prediction:
    """A link that the graph lacks, by the names of its parts."""

    subject: str
    relation: str
    object: str
    probability: float
    factorization_score: float
    reasons: tuple[str, ...]
    subject_id: str
    object_id: str


@dataclass(frozen=True, slots=True)
class Graph:
    """A whole state of a workspace, as databases, exports and the viewer receive it."""

    entities: list[Entity]
    relations: list[Relation]
    facts: list[Fact]
    documents: list[str] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    mentions: list[tuple[str, str]] = field(default_factory=list)
    """An entity's id and the id of a chunk that mentions it."""
    predictions: list[Prediction] = field(default_factory=list)
