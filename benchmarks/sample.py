"""Facts drawn at random from a workspace, each with its sentences, to be judged by reading.

`python -m benchmarks.sample WORKSPACE --seed 1 [--discovered]`
"""

import argparse
import io
import json
import random

import kgbuild


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("workspace")
    options.add_argument("--seed", type=int, required=True)
    options.add_argument("--size", type=int, default=200)
    options.add_argument("--discovered", action="store_true", help="only facts of discovered relations")
    arguments = options.parse_args()
    export = io.StringIO()
    with kgbuild.open(arguments.workspace) as graph:
        graph.export("jsonl", export)
    facts = [json.loads(line) for line in export.getvalue().splitlines()]
    facts = [fact for fact in facts if not (arguments.discovered and fact["wikidata"])]
    for number, fact in enumerate(random.Random(arguments.seed).sample(facts, arguments.size), 1):
        sentences = " … ".join(evidence["text"] for evidence in fact["evidence"][:2])
        print(number, fact["subject"], fact["relation"], fact["object"], fact["confidence"], sentences, sep=" | ")


if __name__ == "__main__":
    main()
