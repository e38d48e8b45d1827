"""The graph's facts: what the text states and the user has imported, under the user's corrections."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from kgbuild.completion.records import Link
from kgbuild.ledger.corrections import Verdict
from kgbuild.operations.catalogue import Catalogue
from kgbuild.operations.corpus import Corpus
from kgbuild.operations.directory import Directory
from kgbuild.records.analysis import Statement
from kgbuild.records.graph import Evidence, Fact, Relation

ACCEPTED = "accepted by the user"

Outcomes = Mapping[int, tuple[Relation, bool]]


def corrected_link(link: tuple[str, int, str], outcomes: Outcomes) -> Link:
    subject, relation_id, object_ = link
    relation, reverse = outcomes[relation_id]
    return Link(object_, relation.id, subject) if reverse else Link(subject, relation.id, object_)


def corrected_statements(statements: Iterable[Statement], outcomes: Outcomes) -> list[Statement]:
    """Statements that merged relations make alike become one."""
    merged: dict[tuple[str, int, str], Statement] = {}
    for statement in statements:
        subject, relation_id, object_, confidence, phrase, sources = statement
        relation, reverse = outcomes[relation_id]
        if relation.id != relation_id:
            statement = Statement(subject, relation.id, object_, confidence, phrase, sources)
            statement = _reversed(statement) if reverse else statement
        if relation.symmetric and (statement.object, relation.id, statement.subject) in merged:
            statement = _reversed(statement)
        if rival := merged.get(statement[:3]):
            best, other = sorted((rival, statement), key=lambda one: -one.confidence)
            statement = best._replace(sources=best.sources + other.sources)
        merged[statement[:3]] = statement
    return list(merged.values())


def _reversed(statement: Statement) -> Statement:
    sources = tuple((index, not first_is_subject) for index, first_is_subject in statement.sources)
    return statement._replace(subject=statement.object, object=statement.subject, sources=sources)


class FactTable:
    def __init__(self, directory: Directory, catalogue: Catalogue, outcomes: Outcomes) -> None:
        self._directory, self._catalogue, self._outcomes = directory, catalogue, outcomes
        self.facts: dict[Link, Fact] = {}
        self.rejected: dict[Link, None] = {}

    def add_imported(self, links: Iterable[tuple[str, int, str]]) -> None:
        for link in links:
            self._add(corrected_link(link, self._outcomes), 1.0, imported=True)

    def add_stated(self, statements: Iterable[Statement], corpus: Corpus) -> None:
        """A fact that was imported too stays as it was given, and gains the sentences."""
        for statement in statements:
            link = self._stored(Link(*statement[:3]))
            if link.subject != statement.subject:
                statement = _reversed(statement)
            fact = self.facts.get(link)
            confidence = fact.confidence if fact else round(float(statement.confidence), 4)
            evidence = corpus.evidence(statement.sources)
            self._add(link, confidence, phrase=statement.phrase, evidence=evidence, imported=fact is not None)

    def judge(self, verdict: Verdict) -> bool:
        subject, object_ = self._directory.find(verdict.subject), self._directory.find(verdict.object)
        relation = self._catalogue.by_first_name.get(verdict.relation)
        if subject is None or object_ is None or relation is None:
            return False
        link = self._stored(corrected_link((subject.id, relation.id, object_.id), self._outcomes))
        for either in self.ways(link):
            if verdict.true:
                self.rejected.pop(either, None)
            else:
                self.rejected[either] = None
        if verdict.true and link in self.facts:
            self.facts[link] = replace(self.facts[link], confidence=1.0)
        elif verdict.true:
            self._add(link, 1.0, phrase=ACCEPTED, imported=True)
        return True

    def standing(self) -> list[Fact]:
        return [fact for link, fact in sorted(self.facts.items()) if link not in self.rejected]

    def holds(self, link: Link) -> bool:
        return self._stored(link) in self.facts and link not in self.rejected

    def ways(self, link: Link) -> tuple[Link, ...]:
        is_symmetric = self._outcomes[link.relation][0].symmetric
        return (link, Link(link.object, link.relation, link.subject)) if is_symmetric else (link,)

    def _stored(self, link: Link) -> Link:
        """A symmetric link, the way round that the table has it."""
        return next((either for either in self.ways(link) if either in self.facts), link)

    def _add(
        self,
        link: Link,
        confidence: float,
        *,
        phrase: str = "",
        evidence: tuple[Evidence, ...] = (),
        imported: bool,
    ) -> None:
        entities, relation = self._directory.entities, self._outcomes[link.relation][0]
        self.facts[link] = Fact(
            entities[link.subject], relation, entities[link.object], confidence, phrase, evidence, imported
        )
