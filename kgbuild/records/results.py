"""What the methods of `KnowledgeGraph` return."""

from dataclasses import dataclass, field

from kgbuild.records.graph import Entity, Fact


@dataclass(frozen=True, slots=True)
class Summary:
    """What a command changed, and the graph's size afterwards."""

    documents: int
    entities: int
    facts: int
    relations: int
    added: int = 0
    """Documents, like `changed`, `removed` and `parsed`."""
    changed: int = 0
    removed: int = 0
    parsed: int = 0
    rebuilt: bool = False
    trained: bool = False
    skipped: dict[str, str] = field(default_factory=dict)
    """The cause for each file that could not be read."""


@dataclass(frozen=True, slots=True)
class Status:
    workspace: str
    format: int
    documents: int
    words: int
    sentences: int
    """Those that mention an entity."""
    entities: int
    facts: int
    imported_facts: int
    relations: int
    discovered_relations: int
    predictions: int
    """Those stored as edges."""
    corrections: int
    terms: int
    parser: str | None
    parser_model: str | None
    model: str
    database: str
    database_is_current: bool
    best_connected: str | None
    """The name of the entity with the most facts."""


@dataclass(frozen=True, slots=True)
class Profile:
    entity: Entity
    facts: list[Fact]
    """Those with the entity as their subject come first."""


@dataclass(frozen=True, slots=True)
class Example:
    subject: str
    object: str
    sentence: str | None
    document: str | None


@dataclass(frozen=True, slots=True)
class RelationSummary:
    id: int
    name: str
    kind: str
    wikidata: str | None
    symmetric: bool
    facts: int
    subject_type: str | None
    """The commonest, as with `object_type`; together they show the direction."""
    object_type: str | None
    phrases: tuple[str, ...]
    examples: tuple[Example, ...]


@dataclass(frozen=True, slots=True)
class Wording:
    """A textual relation: one dependency path, from X to Y."""

    path: str
    phrase: str
    count: int
    relation: str | None
    """The relation that most of its facts have, if it gave any."""
    examples: tuple[Example, ...]
    similarity: float = 1.0


@dataclass(frozen=True, slots=True)
class ListedCorrection:
    number: int
    description: str
    applies: bool
    """False while the graph lacks something that it names."""
