"""Link prediction on a public benchmark: `python -m benchmarks.completion DATA NAME [--quick] [--ablate] [--split S]`.

It fits as `kgbuild train --validation` does, or with `--quick` as `kgbuild import` does.
"""

import argparse
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgbuild.completion.candidates import PARTS, Candidates, candidates_in_batches
from kgbuild.completion.evaluation import Exam, metrics
from kgbuild.completion.fitting import study
from kgbuild.completion.learning import Lessons, learn_combination
from kgbuild.completion.records import Knowledge, KnownFact, Link
from kgbuild.records.graph import Entity, Relation
from training.datasets import tab_rows

ABLATIONS = {
    "without the factorization": {"paths", "analogies", "structure"},
    "without path rules": {"factorization", "analogies", "structure"},
    "without analogies": {"factorization", "paths", "structure"},
    "without structure": {"factorization", "paths", "analogies"},
    "path rules alone": {"paths"},
    "analogies alone": {"analogies"},
}


class Benchmark(NamedTuple):
    knowledge: Knowledge
    valid: list[Link]
    test: list[Link]


def load_benchmark(data: Path, name: str) -> Benchmark:
    """Only the training split's entities are known, as after `kgbuild import`."""
    splits = [tab_rows(data / "triples" / name / split) for split in ("train", "valid", "test")]
    ids = {relation: number for number, relation in enumerate(sorted({row[1] for row in splits[0]}))}
    train, valid, test = ([Link(s, ids.get(r, -1), o) for s, r, o in split] for split in splits)
    knowledge = Knowledge(
        [Entity(end, end, "Thing") for end in {end for link in train for end in (link.subject, link.object)}],
        [Relation(number, relation, "imported") for relation, number in ids.items()],
        [KnownFact(*link, imported=True) for link in train],
    )
    return Benchmark(knowledge, valid, test)


def restrict(candidates: Candidates, parts: Collection[str]) -> tuple[Candidates, np.ndarray]:
    """What these parts alone propose and know, and which rows that leaves."""
    used = np.array([part in parts for part in PARTS])
    kept = candidates.proposers[:, used].any(1)
    columns = np.repeat(used, list(PARTS.values()))
    rows = Candidates(*(column[kept] for column in vars(candidates).values()))
    return replace(rows, features=rows.features * columns, beliefs=rows.beliefs * used), kept


def report(title: str, ranks: np.ndarray) -> None:
    both, objects = metrics(ranks), metrics(ranks[: len(ranks) // 2])
    print(
        f"{title:28}", *(f"{name} {value:.4f}" for name, value in both._asdict().items()), f"objects {objects.mrr:.4f}"
    )


def run(benchmark: Benchmark, triples: Sequence[Link], *, thorough: bool, ablate: bool) -> None:
    start = time.process_time()
    evidence, lessons, settings = study(benchmark.knowledge, benchmark.valid if thorough else (), thorough)
    labels = evidence.graph.facts.label_count
    combination = learn_combination(lessons, labels, settings.passes)
    print(f"{settings}\nfitted in {time.process_time() - start:.0f} CPU-seconds")

    # Past the shortlist the factorization orders the answers; where it is left out, they tie.
    blank = replace(evidence.embeddings, relations=np.zeros_like(evidence.embeddings.relations))
    true = benchmark.valid + benchmark.test
    exam, blind = (Exam(evidence.graph, embeddings, triples, true) for embeddings in (evidence.embeddings, blank))
    batches = list(candidates_in_batches(evidence, exam.sources, exam.labels))

    def ranks(parts: Collection[str], logits) -> np.ndarray:
        found = np.full(2 * len(triples), np.inf)
        for batch, candidates in batches:
            kept = restrict(candidates, parts)[0]
            judge = exam if "factorization" in parts else blind
            rows, places = judge.ranks(batch, (kept.questions, kept.answers), logits(kept, exam.labels[batch]))
            found[rows] = places
        return found

    report("all parts", ranks(PARTS, combination.logits))
    report("factorization alone", ranks({"factorization"}, lambda candidates, _: candidates.features[:, 0]))
    for title, parts in ABLATIONS.items() if ablate else ():
        candidates, kept = restrict(lessons.candidates, parts)
        narrowed = Lessons(candidates, lessons.right[kept], lessons.labels, lessons.weights)
        report(title, ranks(parts, learn_combination(narrowed, labels, settings.passes).logits))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=["fb15k-237", "wn18rr", "codex-s", "umls"])
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    arguments = parser.parse_args()
    loaded = load_benchmark(arguments.data, arguments.name)
    run(loaded, getattr(loaded, arguments.split), thorough=not arguments.quick, ablate=arguments.ablate)
