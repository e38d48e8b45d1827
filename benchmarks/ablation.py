"""What each paper's method adds, on `redocred-dev`: `python -m benchmarks.ablation DATA`.

Every variant's weights are fitted on the held-out part of the training data.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.gold import Corpus, Gold, link
from kgbuild.analyst import Analyst
from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.embedding.combination import SIGNALS
from kgbuild.induction.fitting import fit_labeller
from kgbuild.induction.labeller import Labeller
from kgbuild.records.text import Document
from training import datasets
from training.calibration import HeldOut, fit_combination

RANKS = (100, 300, 500, 700, 1000)


def proposed_by_paths(corpus: Corpus, model) -> Corpus:
    """The pairs with GloRE's own candidates in place of the extractor's."""

    def scores(embedding: bytes) -> dict[int, float]:
        vector = np.frombuffer(embedding, np.float16).astype(np.float32)[None]
        odds = model.combination.log_odds(vector, 0)[0] if embedding else np.zeros(0)
        return dict.fromkeys(np.flatnonzero(odds > -3).tolist(), 0.0)

    pairs = [
        linked._replace(pair=linked.pair._replace(scores=scores(linked.pair.embedding))) for linked in corpus.pairs
    ]
    return corpus._replace(pairs=pairs)


def main(data: Path) -> None:
    model = load_model()
    analyst, shipped = Analyst(load_parser("spacy"), model), model.combination
    held_out, documents = HeldOut.analyse(data, analyst), datasets.rows(data / "documents/redocred-dev")
    corpus, gold = link(analyst.analyse([Document(row["text"]) for row in documents])), Gold(data, documents)

    def report(name: str, labeller: Labeller, tested: Corpus) -> None:
        facts, hints = labeller.statements(tested.pairs, model)
        right = np.cumsum([claim in gold.facts for claim in gold.claims(tested, facts + hints, model.relations)])
        at = {f"P@{rank}": round(float(right[rank - 1] / rank), 3) for rank in RANKS if rank <= len(right)}
        best = (2 * right / (np.arange(1, len(right) + 1) + len(gold.facts))).max()
        print(f"{name:28}", at, f"best F1 {best:.3f}", gold.figures(gold.claims(tested, facts, model.relations)))

    trained = fit_labeller(corpus.pairs, model, relations=model.relations)
    report("both, autoencoder trained", trained, corpus)
    report("both, autoencoder at prior", replace(trained, weights=np.zeros_like(trained.weights)), corpus)
    model.combination = fit_combination(held_out.judge(model), model, [SIGNALS.index("glore")])
    report("extractor alone", Labeller(), corpus)
    model.combination = replace(shipped, weights=np.isin(SIGNALS, ["glore", "reliability"]).astype(np.float32))
    proposed = {name: proposed_by_paths(getattr(held_out, name), model) for name in ("documents", "sentences")}
    model.combination = fit_combination(held_out._replace(**proposed).judge(model), model)
    report("GloRE alone", Labeller(), proposed_by_paths(corpus, model))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
