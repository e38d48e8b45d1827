"""The evidence behind a prediction, found by the same searches that gave its features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kgbuild.completion.candidates import compare_with_groups
from kgbuild.completion.evidence import Evidence
from kgbuild.completion.ragged import Floats, Ints, Mask, best
from kgbuild.completion.records import AnalogyReason, Reason, RuleReason, SentenceReason, SimilarityReason

MAX_REASONS = 3
EXAMPLES = 3
CROWD = 4
"""A chain convinces less once it could as well have led to more than this many entities, from either end."""
MIN_COSINE = 0.3
RELIABLE = 0.6
FAINT = 0.25
"""A reason with less than this share of the best one's strength is left out."""

Found = Iterator[tuple[int, float, Reason]]
"""A prediction's place, the strength of a reason for it, and the reason."""


class Explanation(NamedTuple):
    reasons: tuple[Reason, ...]
    strength: float
    """How much the best reason would convince a reader, from 0 to 1."""


def explain(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> list[Explanation]:
    found: list[list[tuple[float, Reason]]] = [[] for _ in sources]
    for search in (_rules, _sentences, _analogies, _similarities):
        for place, strength, reason in search(evidence, sources, labels, answers):
            found[place].append((strength, reason))
    return [_strongest(reasons) for reasons in found]


def _strongest(found: list[tuple[float, Reason]]) -> Explanation:
    found.sort(key=lambda item: -item[0])
    peak = found[0][0] if found else 0.0
    reasons = dict.fromkeys(reason for strength, reason in found if strength >= FAINT * peak)
    return Explanation(tuple(reasons)[:MAX_REASONS], peak)


def _trusted(confidences: Floats, hits: Ints, imported: Mask) -> Floats:
    """Among many rules, some hold a few times by chance, and in text some follow a repeated misreading."""
    trust: Floats = (1 - 4 / np.maximum(hits, 4.2)) * np.where(imported | (confidences >= RELIABLE), 1, 0.15)
    return confidences * trust


def _rules(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> Found:
    rules, facts, vocabulary = evidence.paths, evidence.graph.facts, evidence.graph.vocabulary
    for walks in rules.walk(facts, sources, labels, evidence.search.breadth):
        arrived = np.flatnonzero(
            (walks.entities[:, -1] == answers[walks.questions]) & (rules.strengths[walks.nodes] > 0)
        )
        nodes, backwards = walks.nodes[arrived], np.ones(len(arrived))
        for entities in walks.entities[arrived].T[:0:-1]:
            backwards /= facts.span(entities, vocabulary.inverses[rules.labels[nodes]])[1]
            nodes = rules.parents[nodes]
        imported = evidence.graph.imported[labels[walks.questions]]
        local = _trusted(rules.confidences[walks.nodes], rules.records[walks.nodes, 0], imported)
        if walks.entities.shape[1] == 2:
            # In text, two relations that go together are mostly two readings of one sentence.
            local *= np.where(imported, 1, 0.1)
        strengths = np.maximum(local, rules.priors[walks.nodes])
        strengths *= walks.soundness**2
        strengths[arrived] *= np.minimum(CROWD * np.maximum(walks.chances[arrived], backwards), 1)
        for row in arrived[best(walks.questions[arrived], strengths[arrived], 2)]:
            place, node, entities = walks.questions[row], walks.nodes[row], walks.entities[row].tolist()
            chain = tuple(map(vocabulary.link, entities, rules.rule(node)[1:], entities[1:]))
            prior = bool(rules.priors[node] > rules.confidences[node])
            hits, cases = rules.records[node].reshape(2, 2)[int(prior)].tolist()
            yield place, strengths[row], RuleReason(chain[::-1] if labels[place] % 2 else chain, hits, cases, prior)


def _sentences(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> Found:
    # A path's cosine says less than the extractor's confidence.
    for cited, trust in ((evidence.text.hints, 0.35), (evidence.text.readings, 0.1)):
        for place in np.flatnonzero(cited.edges.contains(sources, labels, answers)).tolist():
            weight, chunk = cited.citation(sources[place], labels[place], answers[place])
            yield place, trust * weight, SentenceReason(chunk)


def _analogies(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> Found:
    graph, analogies, facts = evidence.graph, evidence.analogies, evidence.graph.facts
    keys, starts, sizes = facts.groups
    for table, fire, entities, ends, ways in (
        (analogies.by_premise, analogies.from_source, sources, answers, graph.inverses[labels]),
        (analogies.by_conclusion, analogies.from_answers, answers, sources, labels),
    ):
        firings = fire(graph, sources, labels, evidence.search.breadth)
        arrived = np.flatnonzero(firings.answers == answers[firings.questions])
        for firing in arrived[best(firings.questions[arrived], table.confidences(firings.rows[arrived]), 1)]:
            place, row, premise = firings.questions[firing], firings.rows[firing], firings.premises[firing]
            members = facts.targets[starts[premise] : starts[premise] + sizes[premise]]
            peers = members[facts.contains(ends[place], ways[place], members)]
            peers = peers[np.argsort(-facts.degrees[peers], kind="stable")[:EXAMPLES]]
            # What nearly everyone has, such as the commonest citizenship, says nothing about these peers.
            usual = sizes[table.groups[row]] / evidence.holders[graph.inverses[ways[place]]]
            trusted = _trusted(table.confidences(row), table.hits[row], graph.imported[labels[place]])
            strength = max(float(trusted - usual), 0.01) / 2
            reason = AnalogyReason(
                graph.vocabulary.entities[entities[place]],
                graph.vocabulary.link(*divmod(int(keys[premise]), facts.label_count), entities[place]),
                tuple(graph.vocabulary.link(ends[place], ways[place], peer) for peer in peers),
                int(table.hits[row]),
                int(table.cases[row]),
            )
            yield place, strength, reason


def _similarities(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> Found:
    vocabulary = evidence.graph.vocabulary
    for entities, ends, ways in ((answers, sources, labels), (sources, answers, vocabulary.inverses[labels])):
        owners, cosines, members = compare_with_groups(evidence, entities, ends, ways)
        near = best(owners, cosines, EXAMPLES)
        near = near[cosines[near] >= MIN_COSINE]
        for place in set(owners[near].tolist()):
            rows = near[owners[near] == place]
            examples = tuple(vocabulary.link(ends[place], ways[place], member) for member in members[rows])
            yield place, cosines[rows[0]] / 50, SimilarityReason(vocabulary.entities[entities[place]], examples)
