"""Everything known about a graph that bears on a missing link."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgbuild.completion.analogies import Analogies
from kgbuild.completion.edges import Edges
from kgbuild.completion.graph import Graph
from kgbuild.completion.paths import PathRules
from kgbuild.completion.ragged import Floats, Ints, best, distinct, maxima, means
from kgbuild.completion.settings import Search
from kgbuild.completion.text import Text
from kgbuild.factorization.embeddings import Embeddings

QUESTIONS_PER_ENTITY = 32
MIN_INTEREST = 0.003


@dataclass(frozen=True)
class Evidence:
    graph: Graph
    search: Search
    embeddings: Embeddings
    directions: NDArray[np.float32]
    """The entity embeddings' main components, at unit length, for cosines."""
    paths: PathRules
    analogies: Analogies
    text: Text
    company: NDArray[np.float32]
    """[labels, labels]: the share of entities with one label that have the other, or that have it twice."""

    @cached_property
    def pool(self) -> tuple[Ints, NDArray[np.float32]]:
        """The entities that the factorization may propose, and their embeddings."""
        degrees = self.graph.facts.degrees
        pool = np.sort(np.argsort(-degrees, kind="stable")[: min(self.search.pool, np.count_nonzero(degrees))])
        return pool, self.embeddings.entities[pool]

    @cached_property
    def associates(self) -> Edges:
        """Whom each entity shares a fact or a sentence with, under the one label 0."""
        codes = distinct(np.concatenate([self.graph.neighbours.codes, self.text.together.codes]))
        return Edges(self.graph.facts.entity_count, 1, codes, np.ones(len(codes), np.float32))

    @cached_property
    def holders(self) -> Ints:
        """How many entities have each label."""
        facts = self.graph.facts
        return np.bincount(facts.labels[facts.groups[1]], minlength=facts.label_count)

    @cached_property
    def _interest(self) -> Floats:
        """[labels, labels]: how far having one label is cause to ask about the other."""
        interest, paths = self.company.copy(), self.paths
        nodes = np.flatnonzero(paths.priors)
        priors = paths.priors[nodes]
        while (deep := paths.parents[nodes] >= len(interest)).any():
            nodes = np.where(deep, paths.parents[nodes], nodes)
        np.maximum.at(interest, (paths.labels[nodes], paths.parents[nodes]), priors / 2)
        return interest

    def affinities(self, entities: Ints, labels: Ints) -> tuple[Floats, Floats]:
        """How usual each label is for an entity like this one: the mean and the most over the labels that it has."""
        facts = self.graph.facts
        owners, groups = facts.groups_of(entities)
        shares = self.company[facts.labels[facts.groups[1][groups]], labels[owners]]
        return means(owners, shares, len(entities)), maxima(owners, shares, len(entities))

    def questions(self, entities: Ints, wanted: Ints | None = None) -> tuple[Ints, Ints, Floats]:
        """What is worth asking about these entities, among the wanted labels: sources, labels and their interest."""
        facts, hints = self.graph.facts, self.text.hints.edges
        interest = np.zeros((len(entities), facts.label_count), np.float32)
        owners, groups = facts.groups_of(entities)
        present, starts = np.unique(owners, return_index=True)
        if len(present):
            interest[present] = np.maximum.reduceat(self._interest[facts.groups[0][groups] % facts.label_count], starts)
        owners, edges = hints.leaving(entities)
        np.maximum.at(interest, (owners, hints.labels[edges]), hints.weights[edges])
        if wanted is not None:
            interest *= np.isin(np.arange(facts.label_count), wanted)
        rows, labels = np.nonzero(interest >= MIN_INTEREST)
        possible = self.graph.is_open(entities[rows], labels)
        rows, labels = rows[possible], labels[possible]
        kept = best(rows, interest[rows, labels], QUESTIONS_PER_ENTITY)
        return entities[rows[kept]], labels[kept], interest[rows[kept], labels[kept]]

    def all_questions(self, wanted: Ints | None = None) -> tuple[Ints, Ints, Floats]:
        """Every entity's questions, each with a rough measure of how likely it is to have a missing answer."""
        facts = self.graph.facts
        batches = np.array_split(np.arange(facts.entity_count), facts.entity_count // 2048 + 1)
        columns = zip(*(self.questions(batch, wanted) for batch in batches), strict=True)
        sources, labels, interest = (np.concatenate(column) for column in columns)
        sizes = np.sqrt(1 + self.associates.degrees[sources] + 4 * facts.span(sources, labels)[1])
        return sources, labels, sizes * (interest + 10 * self._leads(sources, labels) ** 2)

    def _leads(self, sources: Ints, labels: Ints) -> Floats:
        """The confidence of the best new answer to each question from a few short rules: a cheap look ahead."""
        facts, rules = self.graph.facts, self.paths.strongest(count=4, length=2, least=0.15)
        leads = np.zeros(len(sources), np.float32)
        for start in range(0, len(sources), 2**15):
            for walks in rules.walk(facts, sources[start : start + 2**15], labels[start : start + 2**15], breadth=8):
                asked = start + walks.questions
                new = ~facts.contains(sources[asked], labels[asked], walks.entities[:, -1])
                np.maximum.at(leads, asked[new], rules.strengths[walks.nodes[new]])
        return leads
