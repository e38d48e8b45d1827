"""Filtered ranks of held-out triples, under the very scores that order predictions."""

from collections.abc import Sequence

import numpy as np

from kgbuild.completion.candidates import candidates_in_batches
from kgbuild.completion.edges import Edges
from kgbuild.completion.graph import Graph
from kgbuild.completion.model import CompletionModel
from kgbuild.completion.ragged import Floats, Ints, between, spans
from kgbuild.completion.records import Evaluation, Link, Metrics
from kgbuild.factorization.embeddings import Embeddings

_SHORTLISTED = 1000.0
"""Lifts every candidate above the entities that only the factorization scores."""


def evaluate(model: CompletionModel, triples: Sequence[Link], *, also_true: Sequence[Link] = ()) -> Evaluation:
    """Facts, the other triples and `also_true` don't count against an answer. Tied answers share their mean rank.

    A triple that is already a fact ranks first.
    """
    ranks = rank_triples(model, triples, also_true)
    return Evaluation(len(triples), int(np.isinf(ranks[0]).sum()), metrics(ranks.ravel()), metrics(ranks[0]))


def rank_triples(model: CompletionModel, triples: Sequence[Link], also_true: Sequence[Link] = ()) -> Floats:
    """[2, triples]: the rank of each object, then of each subject; infinite where the model lacks a part."""
    exam = Exam(model.evidence.graph, model.evidence.embeddings, triples, also_true)
    ranks = np.full(2 * len(triples), np.inf)
    for batch, candidates in candidates_in_batches(model.evidence, exam.sources, exam.labels):
        logits = model.combination.logits(candidates, exam.labels[batch])
        rows, found = exam.ranks(batch, (candidates.questions, candidates.answers), logits)
        ranks[rows] = found
    return ranks.reshape(2, -1)


def metrics(ranks: Floats) -> Metrics:
    count = max(len(ranks), 1)
    return Metrics(float((1 / ranks).sum() / count), *(float((ranks <= top).sum() / count) for top in (1, 3, 10)))


class Exam:
    """The distinct questions that some triples pose, from both ends."""

    def __init__(
        self, graph: Graph, embeddings: Embeddings, triples: Sequence[Link], also_true: Sequence[Link]
    ) -> None:
        vocabulary, facts = graph.vocabulary, graph.facts
        numbered = vocabulary.number(triples)
        known = np.flatnonzero((numbered >= 0).all(1))
        sources, labels, answers = vocabulary.both_ways(numbered[known]).T
        keys, questions = np.unique(sources * facts.label_count + labels, return_inverse=True)
        order = np.argsort(questions)
        self.sources, self.labels = np.divmod(keys, max(facts.label_count, 1))
        self._questions, self._answers = questions[order], answers[order]
        self._rows = np.concatenate([known, known + len(triples)])[order]
        self._true: list[Edges] = [facts, vocabulary.edges(vocabulary.number([*triples, *also_true]))[0]]
        self._embeddings = embeddings

    def ranks(self, batch: slice, shortlist: tuple[Ints, Ints], scores: Floats) -> tuple[Ints, Floats]:
        """The rows that a batch of questions settles, and their ranks. The shortlist is of questions and answers."""
        sources, labels = self.sources[batch], self.labels[batch]
        table = (self._embeddings.queries(sources, labels) @ self._embeddings.entities.T).astype(float)
        table[shortlist] = scores.astype(float) + _SHORTLISTED
        questions, items = spans(*between(self._questions, batch.start + np.arange(len(sources))))
        answers = self._answers[items]
        # Text may already have given a fact that an imported test set holds out.
        is_fact = self._true[0].contains(sources[questions], labels[questions], answers)
        own = np.where(is_fact, np.inf, table[questions, answers])
        for edges in self._true:
            owners, found = edges.follow(sources, labels)
            table[owners, edges.targets[found]] = -np.inf
        ranks = [
            1 + (np.count_nonzero(table[question] > score) + np.count_nonzero(table[question] >= score)) / 2
            for question, score in zip(questions, own, strict=True)
        ]
        return self._rows[items], np.array(ranks)
