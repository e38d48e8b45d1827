"""The links that a graph most likely lacks."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from kgbuild.completion.candidates import candidates_in_batches
from kgbuild.completion.model import CompletionModel
from kgbuild.completion.ragged import Floats, Ints
from kgbuild.completion.reasons import explain
from kgbuild.completion.records import Proposal
from kgbuild.factorization.scoring import SCORINGS, score
from kgbuild.records.graph import Direction

MIN_STRENGTH = 0.1
"""A graph from text is too sparse to trust a pattern that a reader can't see, so its links need a reason this good."""
MAX_QUESTIONS = 30_000
"""`predict_all` asks this many questions at most: the most promising."""


def predict(
    model: CompletionModel,
    entity: str,
    *,
    relation: int | None = None,
    direction: Direction = "both",
    top: int = 10,
    min_probability: float = 0.0,
) -> list[Proposal]:
    """One entity's missing links, best first. Naming a relation brings its weak guesses and rival values too."""
    number = model.evidence.graph.vocabulary.entity(entity)
    if number is None:
        return []
    labels = _wanted_labels(model, relation, direction)
    if relation is None:
        sources, labels, _ = model.evidence.questions(np.array([number]), labels)
    else:
        sources = np.full(len(labels), number)
    triples, probabilities = _answer(model, sources, labels, top, min_probability)
    return list(islice(_proposals(model, triples, probabilities, top, direction, guesses=relation is not None), top))


def predict_all(
    model: CompletionModel, *, relation: int | None = None, top: int = 100, min_probability: float = 0.0
) -> list[Proposal]:
    """The whole graph's missing links, best first."""
    sources, labels, promise = model.evidence.all_questions(_wanted_labels(model, relation, "both"))
    asked = np.sort(np.argsort(-promise, kind="stable")[:MAX_QUESTIONS])
    triples, probabilities = _answer(model, sources[asked], labels[asked], top, min_probability)
    return list(islice(_proposals(model, triples, probabilities, top, "both", guesses=False), top))


def _wanted_labels(model: CompletionModel, relation: int | None, direction: Direction) -> Ints:
    vocabulary = model.evidence.graph.vocabulary
    forward = np.array([label for r, label in vocabulary.forward_labels.items() if relation in (None, r)], np.int64)
    backward = vocabulary.inverses[forward]
    return {"out": forward, "in": backward, "both": np.union1d(forward, backward)}[direction]


def _answer(model: CompletionModel, sources: Ints, labels: Ints, top: int, least: float) -> tuple[Ints, Floats]:
    """Source, label and answer [n, 3] with their probabilities, best first; enough to leave `top` after weeding."""
    triples, probabilities = [], []
    for batch, candidates in candidates_in_batches(model.evidence, sources, labels):
        found = model.combination.probabilities(candidates, labels[batch])
        kept = np.argsort(-found, kind="stable")[: min(np.count_nonzero(found >= least), 1000 + 4 * top)]
        asked = batch.start + candidates.questions[kept]
        triples.append(np.column_stack([sources[asked], labels[asked], candidates.answers[kept]]))
        probabilities.append(found[kept])
    order = np.argsort(-np.concatenate(probabilities), kind="stable")
    return np.vstack(triples)[order], np.concatenate(probabilities)[order]


def _proposals(
    model: CompletionModel, triples: Ints, probabilities: Floats, top: int, direction: Direction, *, guesses: bool
) -> Iterator[Proposal]:
    """Each link once, and only if it has a reason."""
    graph, embeddings = model.evidence.graph, model.evidence.embeddings
    if not guesses:
        sources, labels, answers = triples.T
        usual = ~graph.is_full(sources, labels) & ~graph.is_full(answers, graph.inverses[labels])
        triples, probabilities = triples[usual], probabilities[usual]
    only_one = graph.single | (graph.usual == 1)
    taken: set[tuple[int, ...]] = set()
    start, step = 0, min(2 * top + 1, 256)
    while start < min(len(triples), 100 + 10 * top):
        batch = triples[start : start + step]
        explained = zip(batch.tolist(), probabilities[start:], explain(model.evidence, *batch.T), strict=False)
        for (source, label, answer), probability, (reasons, strength) in explained:
            inverse = int(graph.inverses[label])
            claims: set[tuple[int, ...]] = {(source, label, answer), (answer, inverse, source)}
            claims |= {claim[:2] for claim in claims if only_one[claim[1]] and not guesses}
            is_guess = strength < MIN_STRENGTH and not graph.imported[label]
            if not reasons or claims & taken or (is_guess and not guesses):
                continue
            taken |= claims
            if label % 2 or (label == inverse and direction == "in"):
                source, label, answer = answer, inverse, source
            vectors = embeddings.entities[source], embeddings.relations[label], embeddings.entities[answer]
            factorization_score = float(score(SCORINGS[embeddings.scoring], *vectors))
            yield Proposal(
                graph.vocabulary.link(source, label, answer), float(probability), factorization_score, reasons
            )
        start, step = start + step, min(4 * step, 256)
