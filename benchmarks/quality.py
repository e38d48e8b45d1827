"""Precision and recall on `redocred-dev`, from raw text, through the product: `python -m benchmarks.quality DATA`."""

import argparse
import json
import tempfile
from pathlib import Path

import kgbuild
from benchmarks.gold import Gold
from kgbuild.records.graph import Entity
from training.datasets import rows


def claims_in_export(gold: Gold, facts: list[dict]) -> dict[tuple, float]:
    found = {}
    for fact in sorted(facts, key=lambda fact: -fact["confidence"]):
        ends = [Entity("", fact[end], "", tuple(fact[f"{end}_aliases"])) for end in ("subject", "object")]
        for evidence in fact["evidence"]:
            if claim := gold.claim(int(Path(evidence["document"]).stem), fact["wikidata"], *ends):
                found.setdefault(claim, fact["confidence"])
    return found


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--parser", default="spacy")
    options.add_argument("--parses", type=Path, help="a folder of the documents as CoNLL-U, from benchmarks.corenlp")
    options.add_argument("--export", type=Path, help="keep the facts in this file")
    arguments = options.parse_args()
    documents = rows(arguments.data / "documents/redocred-dev")
    gold = Gold(arguments.data, documents)
    with tempfile.TemporaryDirectory() as scratch, kgbuild.open(Path(scratch, "workspace")) as graph:
        gold.scorer.write(documents, Path(scratch, "docs"))
        graph.ingest(arguments.parses or Path(scratch, "docs"), parser=arguments.parser)
        export = arguments.export or Path(scratch, "facts.jsonl")
        graph.export("jsonl", export)
        facts = gold.scorer.read_jsonl(export)
    error = gold.figures(claims_in_export(gold, facts))["ece"]
    print(json.dumps(gold.scorer.score(documents, facts) | {"expected_calibration_error": error}))


if __name__ == "__main__":
    main()
