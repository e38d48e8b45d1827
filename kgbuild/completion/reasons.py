"""The evidence behind a prediction, found by the same searches that gave its features."""

from collections.abc import Iterator

import numpy as np

from kgbuild.completion.candidates import compare_with_groups
from kgbuild.completion.evidence import Evidence
from kgbuild.completion.ragged import Ints, best
from kgbuild.completion.records import AnalogyReason, Reason, RuleReason, SentenceReason, SimilarityReason

MAX_REASONS = 3
EXAMPLES = 3
MIN_COSINE = 0.3
FAINT = 0.25
"""A reason with less than this share of the best one's strength is left out."""

Found = Iterator[tuple[int, float, Reason]]
"""A prediction's place, the strength of a reason for it, and the reason."""


def explain(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> list[tuple[Reason, ...]]:
    found: list[list[tuple[float, Reason]]] = [[] for _ in sources]
    for search in (_rules, _sentences, _analogies, _similarities):
        for place, strength, reason in search(evidence, sources, labels, answers):
            found[place].append((strength, reason))
    ranked = (sorted(reasons, key=lambda item: -item[0]) for reasons in found)
    return [
        tuple(dict.fromkeys(reason for strength, reason in reasons if strength >= FAINT * reasons[0][0]))[:MAX_REASONS]
        for reasons in ranked
    ]


def _rules(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> Found:
    rules, vocabulary = evidence.paths, evidence.graph.vocabulary
    for walks in rules.walk(evidence.graph.facts, sources, labels, evidence.search.breadth):
        strengths = np.maximum(rules.confidences[walks.nodes], rules.priors[walks.nodes]) * walks.soundness
        arrived = np.flatnonzero((walks.entities[:, -1] == answers[walks.questions]) & (strengths > 0))
        for row in arrived[best(walks.questions[arrived], strengths[arrived], 2)]:
            place, node, entities = walks.questions[row], walks.nodes[row], walks.entities[row].tolist()
            chain = tuple(map(vocabulary.link, entities, rules.rule(node)[1:], entities[1:]))
            prior = bool(rules.priors[node] > rules.confidences[node])
            hits, cases = rules.records[node].reshape(2, 2)[int(prior)].tolist()
            yield place, strengths[row], RuleReason(chain[::-1] if labels[place] % 2 else chain, hits, cases, prior)


def _sentences(evidence: Evidence, sources: Ints, labels: Ints, answers: Ints) -> Found:
    # A path's cosine says less than the extractor's confidence.
    for cited, trust in ((evidence.text.hints, 1.0), (evidence.text.readings, 0.1)):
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
            reason = AnalogyReason(
                graph.vocabulary.entities[entities[place]],
                graph.vocabulary.link(*divmod(int(keys[premise]), facts.label_count), entities[place]),
                tuple(graph.vocabulary.link(ends[place], ways[place], peer) for peer in peers),
                int(table.hits[row]),
                int(table.cases[row]),
            )
            yield place, float(table.confidences(row)) / 2, reason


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
