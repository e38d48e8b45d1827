"""kgbuild against PyKEEN on CoDEx-S, in CPU time: `python -m benchmarks.completion_race DATA [MOST_SECONDS]`.

PyKEEN trains until its validation MRR stops rising, and its clock stops while it is evaluated.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx
from pykeen.regularizers import PowerSumRegularizer
from pykeen.training import LCWATrainingLoop
from pykeen.triples import TriplesFactory

from benchmarks.completion import load_benchmark
from kgbuild.completion.evaluation import evaluate
from kgbuild.completion.fitting import fit
from training.datasets import tab_rows

EPOCHS_BETWEEN_CHECKS = 10
PATIENCE = 2


def race_kgbuild(data: Path) -> None:
    knowledge, valid, test = load_benchmark(data, "codex-s")
    start = time.process_time()
    model = fit(knowledge)
    seconds = time.process_time() - start
    print(f"kgbuild import: {seconds:.1f} s, test MRR {evaluate(model, test, also_true=valid).both_sides.mrr:.4f}")


def race_pykeen(data: Path, most_seconds: float) -> None:
    first, *others = (np.array(tab_rows(data / "triples/codex-s" / split)) for split in ("train", "valid", "test"))
    train = TriplesFactory.from_labeled_triples(first, create_inverse_triples=True)
    ids = {"entity_to_id": train.entity_to_id, "relation_to_id": train.relation_to_id}
    valid, test = (TriplesFactory.from_labeled_triples(split, **ids).mapped_triples for split in others)

    def initialize(weights: torch.Tensor) -> torch.Tensor:
        return torch.nn.init.normal_(weights, std=1e-3)

    model = ComplEx(
        triples_factory=train,
        embedding_dim=128,
        loss="crossentropy",
        entity_initializer=initialize,
        relation_initializer=initialize,
        regularizer=PowerSumRegularizer,
        regularizer_kwargs={"p": 3.0, "weight": 0.01},
        random_seed=0,
    )
    loop = LCWATrainingLoop(
        model=model, triples_factory=train, optimizer=torch.optim.Adagrad(model.parameters(), lr=0.1)
    )

    def mrr(triples: torch.Tensor) -> float:
        known = [train.mapped_triples, valid, test]
        found = RankBasedEvaluator().evaluate(model, triples, 256, additional_filter_triples=known, use_tqdm=False)
        return found.get_metric("mrr")

    seconds, history = 0.0, []
    while seconds < most_seconds and (not history or len(history) - np.argmax(history) <= PATIENCE):
        epochs, start = (len(history) + 1) * EPOCHS_BETWEEN_CHECKS, time.process_time()
        loop.train(train, num_epochs=epochs, batch_size=256, continue_training=bool(history), use_tqdm=False)
        seconds += time.process_time() - start
        history.append(mrr(valid))
        print(f"PyKEEN, {epochs} epochs: {seconds:.0f} s, validation MRR {history[-1]:.4f}, test MRR {mrr(test):.4f}")


if __name__ == "__main__":
    race_kgbuild(Path(sys.argv[1]))
    race_pykeen(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 1200)
