"""A graph from text, with a tenth of its facts hidden: `python -m benchmarks.completion_hidden WORKSPACE`.

Build the workspace first, with `kgbuild ingest`. The sentences that state a hidden fact are hidden with it.
"""

import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgbuild.completion.evaluation import evaluate
from kgbuild.completion.fitting import fit
from kgbuild.completion.prediction import predict, predict_all
from kgbuild.completion.records import Knowledge, Link, Proposal
from kgbuild.ledger.workspace import Workspace
from kgbuild.operations.change import changing
from kgbuild.operations.deriving import derive
from kgbuild.operations.state import State
from kgbuild.records.progress import Reporter

ENTITIES_ASKED = 1000


def frequency_mrr(knowledge: Knowledge, hidden: list[Link]) -> float:
    """Ranks each end by how often it is that end of the relation; filtered, with ties at their mean rank."""
    symmetric = {relation.id for relation in knowledge.relations if relation.symmetric}

    def ways(subject: str, relation: int, object_: str) -> list[tuple[str, int, str]]:
        return [(subject, relation, object_), (object_, relation if relation in symmetric else ~relation, subject)]

    counts, true = defaultdict(Counter), defaultdict(set)
    for fact in knowledge.facts:
        for _, label, answer in ways(*fact[:3]):
            counts[label][answer] += 1
    for link in [*(fact[:3] for fact in knowledge.facts), *hidden]:
        for source, label, answer in ways(*link):
            true[source, label].add(answer)
    reciprocals = []
    for source, label, answer in (way for link in hidden for way in ways(*link)):
        rivals = np.array([count for other, count in counts[label].items() if other not in true[source, label]])
        own = counts[label][answer]
        ties = (rivals == own).sum() if own else len(knowledge.entities) - len(true[source, label]) - len(rivals)
        reciprocals.append(1 / (1 + (rivals > own).sum() + ties / 2))
    return float(np.mean(reciprocals))


def report_calibration(title: str, proposals: list[Proposal], true: set[Link]) -> None:
    """Expected calibration error over ten bins of equal width."""
    said = np.array([proposal.probability for proposal in proposals])
    right = np.array([proposal.link in true for proposal in proposals])
    bins = (said * 10).astype(int)
    error = np.abs(np.bincount(bins, said - right)).sum() / len(said)
    print(f"{title}: {len(said)} shown, calibration error {error:.3f}")
    for chosen in (bins == number for number in np.unique(bins)):
        print(f"  {chosen.sum():6} at {said[chosen].mean():.3f}: {right[chosen].mean():.3f} were hidden facts")


def run(knowledge: Knowledge) -> None:
    facts = sorted(knowledge.facts)
    random.Random(7).shuffle(facts)
    hidden = [Link(*fact[:3]) for fact in facts[: len(facts) // 10]]
    knowledge = replace(knowledge, facts=facts[len(hidden) :])
    start = time.process_time()
    model = fit(knowledge)
    print(f"{len(facts)} facts, {len(knowledge.entities)} entities; fitted in {time.process_time() - start:.1f} CPU-s")
    print(f"{evaluate(model, hidden).both_sides}\nMRR by frequency {frequency_mrr(knowledge, hidden):.4f}")

    symmetric = {relation.id for relation in knowledge.relations if relation.symmetric}
    true = {*hidden, *(Link(*link[::-1]) for link in hidden if link.relation in symmetric)}
    degrees = Counter(end for fact in knowledge.facts for end in (fact.subject, fact.object))
    for title, entities in {
        "top ten of random entities": random.Random(1).sample(sorted(degrees), min(ENTITIES_ASKED, len(degrees))),
        "top ten of the 100 best connected": [entity for entity, _ in degrees.most_common(100)],
    }.items():
        start = time.process_time()
        proposals = [proposal for entity in entities for proposal in predict(model, entity)]
        report_calibration(
            f"{title} ({(time.process_time() - start) / len(entities) * 1000:.1f} ms each)", proposals, true
        )
    start = time.process_time()
    proposals = predict_all(model, top=500)
    report_calibration(f"the whole graph's best ({time.process_time() - start:.1f} s)", proposals, true)


def knowledge_of(workspace: Path) -> Knowledge:
    """Derived from the ledger as an ingest derives it. Nothing is committed."""
    with changing(Workspace(workspace), "benchmark", Reporter()) as change:
        labeller = State(change.workspace, change.settings).labeller
        return derive(change, change.settings.recipe, labeller, retrain=False).knowledge


if __name__ == "__main__":
    run(knowledge_of(Path(sys.argv[1])))
