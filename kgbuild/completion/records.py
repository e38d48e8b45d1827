"""What completion takes and gives. Entities and relations go by id."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.records.graph import Entity, Relation


class Link(NamedTuple):
    subject: str
    relation: int
    object: str


class KnownFact(NamedTuple):
    """A symmetric fact from text is known both ways round; an imported one only as it is given."""

    subject: str
    relation: int
    object: str
    confidence: float = 1.0
    imported: bool = False


class Mention(NamedTuple):
    """Two entities in a sentence that gave no fact about them.

    A sentence that gave a fact must be left out: it would give the fact away when that is hidden for calibration.
    """

    subject: str
    object: str
    chunk: str
    path: int | None = None
    """The row of `Knowledge.path_vectors` for the dependency path from the subject to the object."""
    relation: int | None = None
    """The relation that it hints at, from the subject to the object."""
    confidence: float = 0.0


@dataclass(frozen=True, slots=True)
class Knowledge:
    """The order of entities, relations and facts does not matter."""

    entities: Sequence[Entity]
    relations: Sequence[Relation]
    facts: Sequence[KnownFact]
    mentions: Sequence[Mention] = ()
    path_vectors: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """Frozen GloRE embeddings."""
    rejected: Sequence[Link] = ()
    """Links that must never be proposed."""


class RuleReason(NamedTuple):
    """A chain of facts that joins the two ends. A symmetric fact may come either way round."""

    facts: tuple[Link, ...]
    """In order from the predicted subject to the predicted object."""
    hits: int
    cases: int
    """Of `cases` such chains, `hits` came with the predicted relation."""
    prior: bool
    """Whether those were counted in Wikidata rather than in this graph."""


class AnalogyReason(NamedTuple):
    """Entities that share a fact with one end have the link."""

    entity: str
    """The end that is like them."""
    shared: Link
    """Its fact, which they have too."""
    examples: tuple[Link, ...]
    hits: int
    cases: int
    """Of `cases` entities with that fact, `hits` have the link."""


class SimilarityReason(NamedTuple):
    """Entities whose embeddings are near one end's have the link."""

    entity: str
    examples: tuple[Link, ...]


class SentenceReason(NamedTuple):
    """A sentence that hints at the link."""

    chunk: str


Reason = RuleReason | AnalogyReason | SimilarityReason | SentenceReason


class Proposal(NamedTuple):
    link: Link
    probability: float
    factorization_score: float
    reasons: tuple[Reason, ...]
    """Never empty; the strongest first."""


class Metrics(NamedTuple):
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


class Evaluation(NamedTuple):
    """Filtered ranking metrics."""

    triples: int
    unknown: int
    """Triples that name something the model lacks. They count as misses."""
    both_sides: Metrics
    objects_only: Metrics
