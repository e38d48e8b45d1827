"""A short list of answers for each question, each described by features from every part of the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.completion.evidence import Evidence
from kgbuild.completion.ragged import Floats, Ints, Mask, best, distinct, find, maxima, means, spans
from kgbuild.completion.signals import Signal, analogy_signal, closeness_signal, edge_signal, path_signal

PARTS = {"factorization": 10, "paths": 14, "analogies": 12, "text": 3, "structure": 17}
"""How many feature columns each part has, in order."""
BATCH = 256
FEW_HOLDERS = 20
COMPARED = 12
"""An embedding is compared with this many of the entities that have the link."""


@dataclass(frozen=True)
class Candidates:
    questions: Ints
    """Sorted places in the batch."""
    answers: Ints
    features: NDArray[np.float32]
    beliefs: Floats
    """[n, parts]: the confidence that each part gives by itself, before anything is learned."""
    unstated: Floats
    """The confidence of a hint or a prior rule. Text rarely states what they find, so hidden facts can't test them."""
    proposers: Mask
    """[n, parts]: which parts put each answer forward."""


class _Scores(NamedTuple):
    """The factorization's view of each question."""

    queries: NDArray[np.float32]
    proposed: Ints
    peaks: Floats
    """The best score of an answer that is not yet known."""
    normalizers: Floats
    novel_shares: Floats
    """The log of the probability that is left for answers not yet known."""


def candidates_in_batches(evidence: Evidence, sources: Ints, labels: Ints) -> Iterator[tuple[slice, Candidates]]:
    for start in range(0, max(len(sources), 1), BATCH):
        batch = slice(start, start + BATCH)
        yield batch, find_candidates(evidence, sources[batch], labels[batch])


def find_candidates(evidence: Evidence, sources: Ints, labels: Ints) -> Candidates:
    graph, search, analogies = evidence.graph, evidence.search, evidence.analogies
    count = graph.facts.entity_count
    scores = _score_pool(evidence, sources, labels)
    paths = path_signal(evidence, sources, labels)
    alike = [
        analogy_signal(analogies.by_premise, analogies.from_source(graph, sources, labels, search.breadth), count),
        analogy_signal(analogies.by_conclusion, analogies.from_answers(graph, sources, labels, search.breadth), count),
    ]
    said = [edge_signal(cited.edges, sources, labels) for cited in (evidence.text.hints, evidence.text.readings)]
    together = edge_signal(evidence.text.together, sources, 0, 4 * search.breadth)
    walkers, walker_of = np.unique(sources, return_inverse=True)
    closeness = closeness_signal(evidence, walkers)

    def strongest(signal: Signal, limit: int) -> Ints:
        places, answers = np.divmod(signal.keys, count)
        fitting = graph.accepts[labels[places], graph.types[answers]]
        new = np.flatnonzero(fitting & ~graph.facts.contains(sources[places], labels[places], answers))
        return signal.keys[new[best(places[new], signal.strength[new], limit)]]

    proposals = [
        scores.proposed,
        strongest(paths, search.candidates),
        np.concatenate([strongest(signal, search.candidates // 2) for signal in alike]),
        np.concatenate([strongest(signal, search.candidates) for signal in (*said, together)]),
        np.concatenate([np.arange(len(sources)) * count + sources, _nearest(evidence, closeness, walker_of)]),
    ]
    keys = distinct(np.concatenate(proposals))
    keys = keys[graph.allows(sources[keys // count], labels[keys // count], keys % count)]
    questions, answers = np.divmod(keys, count)
    edges = sources[questions], labels[questions], answers

    by_paths, by_source, by_answers, hints, readings = (signal.at(keys) for signal in (paths, *alike, *said))
    imported = graph.imported[edges[1]]
    embedded = _embedding_features(evidence, scores, questions, *edges)
    columns = [
        *embedded,
        *_rule_features(by_paths, questions),
        *_rule_features(by_source, questions),
        *_rule_features(by_answers, questions),
        _scale(hints[:, 0] * imported),
        readings[:, 0],
        np.log1p(evidence.text.together.weight(edges[0], 0, answers)),
        *_scale(closeness.at(walker_of[questions] * count + answers), 1e-4).T,
        *(column[questions] for column in _standing(evidence, sources, labels)),
        *_standing(evidence, answers, graph.inverses[edges[1]]),
        graph.neighbours.contains(edges[0], 0, answers),
        edges[0] == answers,
        *(_scale(np.diagonal(evidence.company)[side]) for side in (edges[1], graph.inverses[edges[1]])),
    ]
    beliefs = [
        np.exp(np.minimum(embedded[1], 0)) / 20,
        np.maximum(by_paths[:, 0], by_paths[:, -1]),
        np.maximum(by_source[:, 0], by_answers[:, 0]) / 2,
        hints[:, 0] * imported,
        np.full(len(keys), 1e-3),
    ]
    proposers = np.column_stack([find(np.sort(proposed), keys)[1] for proposed in proposals])
    room = _room(evidence, edges[0], edges[1]) * _room(evidence, answers, graph.inverses[edges[1]])
    unstated = (1 - (1 - hints[:, 0]) * (1 - by_paths[:, -1])) * room * ~imported
    features = np.array(columns, np.float32).T.copy()
    return Candidates(questions, answers, features, np.column_stack(beliefs), unstated, proposers)


def _score_pool(evidence: Evidence, sources: Ints, labels: Ints) -> _Scores:
    graph, (pool, vectors) = evidence.graph, evidence.pool
    queries = evidence.embeddings.queries(sources, labels)
    scores = queries @ vectors.T
    tops = scores.max(1, initial=0)
    weights = np.exp(np.maximum(scores - tops[:, None], -40))
    totals = weights.sum(1) + 1e-30
    questions, edges = graph.facts.follow(sources, labels)
    places, pooled = find(pool, graph.facts.targets[edges])
    weights[questions[pooled], places[pooled]] = 0
    if graph.accepts.shape[1] > 1:
        weights *= graph.accepts[labels][:, graph.types[pool]]
    limit = min(evidence.search.candidates * 3 // 2, len(pool))
    least = np.partition(weights, -limit, axis=1)[:, -limit, None] if limit else 0
    questions, places = np.divmod(np.flatnonzero(weights >= np.maximum(least, 1e-15)), max(len(pool), 1))
    # Ties, as for an entity without facts, would otherwise bring in the whole pool.
    kept = best(questions, weights[questions, places], limit)
    return _Scores(
        queries,
        questions[kept] * graph.facts.entity_count + pool[places[kept]],
        np.log(weights.max(1, initial=1e-15)) + tops,
        np.log(totals) + tops,
        np.log(weights.sum(1) / totals + 1e-15),
    )


def _nearest(evidence: Evidence, closeness: Signal, walker_of: Ints) -> Ints:
    """The entities closest to each question's source. Only long walks find any that the rules do not."""
    count = evidence.graph.facts.entity_count
    walkers, answers = np.divmod(closeness.keys, count)
    near = best(walkers, closeness.strength, evidence.search.candidates if evidence.search.hops > 2 else 0)
    sizes = np.bincount(walkers[near], minlength=len(walker_of))
    questions, rows = spans((np.cumsum(sizes) - sizes)[walker_of], sizes[walker_of])
    return questions * count + answers[near[rows]]


def _embedding_features(
    evidence: Evidence, scores: _Scores, questions: Ints, sources: Ints, labels: Ints, answers: Ints
) -> list[Floats]:
    embeddings, inverses = evidence.embeddings, evidence.graph.inverses[labels]
    vectors = embeddings.entities.take(answers, 0)
    forward = np.einsum("ij,ij->i", scores.queries.take(questions, 0), vectors)
    _, firsts, places = np.unique(questions, return_index=True, return_inverse=True)
    backward = np.einsum(
        "ij,ij->i", embeddings.reverse_queries(sources[firsts], inverses[firsts]).take(places, 0), vectors
    )
    return [
        forward,
        forward - scores.normalizers[questions],
        forward - scores.peaks[questions],
        scores.novel_shares[questions],
        backward,
        backward - maxima(questions, backward, len(scores.queries), -1e4)[questions],
        *_likeness(evidence, answers, sources, labels),
        *_likeness(evidence, sources, answers, inverses),
    ]


def _likeness(evidence: Evidence, entities: Ints, sources: Ints, labels: Ints) -> tuple[Floats, Floats]:
    """The highest and the mean cosine between each entity and the members of a group."""
    owners, cosines, _ = compare_with_groups(evidence, entities, sources, labels)
    return maxima(owners, cosines, len(entities)), means(owners, cosines, len(entities))


def compare_with_groups(evidence: Evidence, entities: Ints, sources: Ints, labels: Ints) -> tuple[Ints, Floats, Ints]:
    """For some members of each group: which entity they are compared with, the cosine, and the member."""
    facts, directions = evidence.graph.facts, evidence.directions
    owners, edges = facts.follow(sources, labels, COMPARED)
    members = facts.targets[edges]
    return owners, np.einsum("ij,ij->i", directions.take(entities[owners], 0), directions.take(members, 0)), members


def _rule_features(values: Floats, questions: Ints) -> list[Floats]:
    """Each column on a log scale, then the best confidence and the sum beside those of the question's best answer."""
    scaled = _scale(values.T)
    return [
        *scaled,
        *(scaled[i] - maxima(questions, scaled[i], questions.max(initial=0) + 1)[questions] for i in (0, 2)),
    ]


def _standing(evidence: Evidence, entities: Ints, labels: Ints) -> list[Floats]:
    """How well connected each entity is, and how usual the label is for it."""
    facts = evidence.graph.facts
    pairs, places = np.unique(entities * facts.label_count + labels, return_inverse=True)
    entities, labels = np.divmod(pairs, facts.label_count)
    sizes = facts.span(entities, labels)[1]
    affinities = map(_scale, evidence.affinities(entities, labels))
    return [column[places] for column in (np.log1p(facts.degrees[entities]), np.log1p(sizes), sizes == 0, *affinities)]


def _room(evidence: Evidence, entities: Ints, labels: Ints) -> Floats:
    """Less than one where an entity already has a label that few have twice, and enough have it to show that."""
    taken = evidence.graph.facts.span(entities, labels)[1] > 0
    rooms = np.clip(2 * np.diagonal(evidence.company), FEW_HOLDERS / (FEW_HOLDERS + evidence.holders), 1)
    return np.where(taken, rooms[labels], 1)


def _scale(values: Floats, unit: float = 0.01) -> Floats:
    scaled: Floats = np.log1p(values / unit)
    return scaled
