"""Builds the shipped model: `python -m training.build DATA WORK`.

Each step's result stays in WORK, so an interrupted build resumes. WORK/held-out is the clustering benchmark's model.
"""

import sys
from pathlib import Path

import numpy as np

from kgbuild.analyst import Analyst
from kgbuild.connectors.models import SHIPPED, load_model, save_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.embedding.combination import SIGNALS, Combination
from kgbuild.embedding.encoders import ENCODERS, PathModel
from kgbuild.pretrained_model import COMBINATION, FILES, GLORE, RELATIONS
from training import glore
from training.calibration import HeldOut, fit_combination
from training.extractor import train_round, withheld_relations


def embedding_files(data: Path, work: Path, name: str, withheld: set[str], encoders: list[str]) -> dict[str, bytes]:
    """The encoder of least validation loss, in a combination that trusts the extractor alone."""
    checkpoint = work / f"{name}-{GLORE}"
    if not checkpoint.exists():
        graph = glore.build_graph(data, work, withheld)
        trained = {encoder: glore.train_encoder(graph, encoder) for encoder in encoders}
        print(f"{len(graph.paths)} paths; validation loss:", {encoder: loss for encoder, (_, loss) in trained.items()})
        checkpoint.write_bytes(min(trained.values(), key=lambda result: result[1])[0].to_bytes())
    weights = np.isin(SIGNALS, ["extractor", "reliability"]).astype(np.float32)
    model = PathModel.from_bytes(checkpoint.read_bytes())
    combination = Combination.of(model, weights, np.zeros(len(load_model().relations), dtype=np.float32))
    return {
        RELATIONS: load_model().read(RELATIONS),
        GLORE: checkpoint.read_bytes(),
        COMBINATION: combination.to_bytes(),
    }


def calibrate(data: Path, folder: Path) -> None:
    model = load_model(folder)
    held_out = HeldOut.analyse(data, Analyst(load_parser("spacy"), model))
    for _ in range(2):  # the weights decide which sentence stands for each claim
        model.combination = fit_combination(held_out.judge(model), model)
    print("weights:", dict(zip(SIGNALS, model.combination.weights.round(2).tolist(), strict=True)))
    save_model({COMBINATION: model.combination.to_bytes()}, folder)


def build(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    withheld = withheld_relations(data)
    first = train_round(data, work, "held-out", start=None, withheld=withheld, epochs=2, pair_share=1.0)
    save_model(first | embedding_files(data, work, "held-out", withheld, ["transformer"]), work / "held-out")
    second = train_round(data, work, "final", start="held-out", withheld=set(), epochs=4, pair_share=0.15)
    save_model(second | embedding_files(data, work, "final", set(), list(ENCODERS)), work / "final")
    calibrate(data, work / "final")
    save_model({name: (work / "final" / name).read_bytes() for name in FILES}, SHIPPED)


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
