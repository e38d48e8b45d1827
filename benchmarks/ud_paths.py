"""How often a parser gives the gold tree's path between two proper nouns: `python -m benchmarks.ud_paths DATA`."""

import argparse
import lzma
import tempfile
from collections import Counter
from itertools import combinations, groupby
from pathlib import Path

from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.connectors.readers.documents import read_documents
from kgbuild.pairing.paths import Paths
from kgbuild.parsing.sentences import parse_documents
from kgbuild.records.mentions import mention_at
from kgbuild.records.text import Document, Sentence

MOST_STEPS = 3


def name_spans(sentence: Sentence) -> list[tuple[int, int]]:
    runs = [list(run) for proper, run in groupby(sentence, lambda token: token.upos == "PROPN") if proper]
    return [(run[0].start - sentence[0].start, run[-1].end - sentence[0].start) for run in runs]


def paths_between(sentences: list[Sentence], spans: list[tuple[int, int]], offset: int) -> dict[tuple, str]:
    found = {}
    for sentence in sentences:
        here = {span: mention_at(sentence, (span[0] + offset, span[1] + offset), "Thing") for span in spans}
        here = {span: mention for span, mention in here.items() if mention}
        paths = Paths(sentence, list(here.values()))
        for (first, one), (second, other) in combinations(enumerate(here), 2):
            found[one, other] = paths.path(paths.route(first, second))
    return found


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--split", default="test")
    options.add_argument("--parser", default="spacy")
    options.add_argument("--differences", type=int, default=10, help="how many of the commonest to list")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "gold.conllu")
        file.write_bytes(lzma.decompress((arguments.data / f"ud/en_ewt-{arguments.split}.conllu.xz").read_bytes()))
        gold = [
            (document.text[sentence[0].start : sentence[-1].end], sentence)
            for document in read_documents(file)
            for sentence in document.sentences
            if len(name_spans(sentence)) > 1
        ]
    parses = parse_documents(load_parser(arguments.parser), [Document(text) for text, _ in gold])
    compared = []
    for (_, sentence), parsed in zip(gold, parses, strict=True):
        spans = name_spans(sentence)
        theirs = paths_between(parsed, spans, 0)
        wanted = paths_between([sentence], spans, sentence[0].start)
        compared += [(path, theirs.get(ends, "")) for ends, path in wanted.items() if path]
    worded = [both for both in compared if 1 < len(both[0].split()) < 2 * MOST_STEPS]
    for name, some in (("all paths", compared), (f"paths of 2 to {MOST_STEPS} edges", worded)):
        print(f"{name}: {sum(gold == other for gold, other in some) / len(some):.3f} the same, of {len(some)}")
    shapes = Counter(tuple(" ".join(path.split()[::2]) for path in both) for both in compared if both[0] != both[1])
    for (wanted_shape, found_shape), times in shapes.most_common(arguments.differences):
        print(f"{times:4}  gold {wanted_shape}  |  parser {found_shape or '(none)'}")


if __name__ == "__main__":
    main()
