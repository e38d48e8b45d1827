"""Missing links, with their reasons put into words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kgbuild.completion.prediction import predict, predict_all
from kgbuild.completion.records import AnalogyReason, Link, Proposal, Reason, RuleReason, SentenceReason
from kgbuild.ledger.ledger import WrittenPrediction
from kgbuild.ledger.snapshot import Snapshot
from kgbuild.operations.lookup import find_entity, find_relation
from kgbuild.operations.state import State
from kgbuild.records.graph import Direction, Prediction
from kgbuild.records.progress import Reporter

OPPOSITE: dict[Direction, Direction] = {"out": "in", "in": "out", "both": "both"}


class Question(NamedTuple):
    entity: str | None
    """None asks about the whole graph."""
    relation: str | None = None
    direction: Direction = "both"
    top: int = 10
    min_probability: float = 0.0


def complete(state: State, question: Question, reporter: Reporter) -> list[tuple[Prediction, WrittenPrediction]]:
    """Each prediction as the user sees it, and as the ledger would keep it."""
    entity, name, direction, top, least = question
    relation, reverse = find_relation(state.snapshot, name) if name else (None, False)
    relation_id = relation.id if relation else None
    if entity is None:
        proposals = predict_all(state.completion, relation=relation_id, top=top, min_probability=least)
    else:
        entity_id = find_entity(state.snapshot, entity, reporter).id
        direction = OPPOSITE[direction] if reverse else direction
        proposals = predict(
            state.completion, entity_id, relation=relation_id, direction=direction, top=top, min_probability=least
        )
    wording = _Wording(state.snapshot, proposals)
    return [wording.of(proposal) for proposal in proposals]


def _cited_facts(reasons: Iterable[Reason]) -> tuple[Link, ...]:
    links: list[Link] = []
    for reason in reasons:
        if isinstance(reason, RuleReason):
            links += reason.facts
        elif not isinstance(reason, SentenceReason):
            links += (reason.shared, *reason.examples) if isinstance(reason, AnalogyReason) else reason.examples
    return tuple(links)


def _cited_chunks(reasons: Iterable[Reason]) -> tuple[str, ...]:
    return tuple(reason.chunk for reason in reasons if isinstance(reason, SentenceReason))


class _Wording:
    def __init__(self, snapshot: Snapshot, proposals: Sequence[Proposal]) -> None:
        reasons = [reason for proposal in proposals for reason in proposal.reasons]
        links = (*(proposal.link for proposal in proposals), *_cited_facts(reasons))
        entities = snapshot.entities({end for link in links for end in (link.subject, link.object)})
        self._names = {id_: entity.name for id_, entity in entities.items()}
        self._relations = snapshot.relations
        self._chunks = snapshot.chunks(_cited_chunks(reasons))

    def of(self, proposal: Proposal) -> tuple[Prediction, WrittenPrediction]:
        link, reasons = proposal.link, proposal.reasons
        scores = (round(proposal.probability, 4), round(proposal.factorization_score, 4))
        worded = tuple(dict.fromkeys(self._reason(reason, link) for reason in reasons))
        return (
            Prediction(*self._parts(link), *scores, worded, link.subject, link.object),
            WrittenPrediction(*link, *scores, worded, _cited_facts(reasons), _cited_chunks(reasons)),
        )

    def _parts(self, link: Link) -> tuple[str, str, str]:
        return self._names[link.subject], self._relations[link.relation].name, self._names[link.object]

    def _fact(self, link: Link) -> str:
        return " ".join(self._parts(link))

    def _reason(self, reason: Reason, link: Link) -> str:
        if isinstance(reason, SentenceReason):
            chunk = self._chunks[reason.chunk]
            return f'{chunk.document} suggests it: "{chunk.text}"'
        if isinstance(reason, RuleReason):
            where = "Wikidata" if reason.prior else "this graph"
            chain = ", and ".join(map(self._fact, reason.facts))
            return f"{chain} (such a chain has this link in {reason.hits:,} of {reason.cases:,} cases in {where})"
        fixed = link.object if reason.entity == link.subject else link.subject
        peers = ", ".join(self._names[one.object if one.subject == fixed else one.subject] for one in reason.examples)
        if isinstance(reason, AnalogyReason):
            return (
                f"{self._fact(reason.shared)}, and {reason.hits:,} of {reason.cases:,} entities with that fact "
                f"have this link ({peers})"
            )
        return f"Entities like {self._names[reason.entity]} have this link ({peers})"
