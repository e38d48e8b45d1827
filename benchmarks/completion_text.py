"""Whether text helps, as in Table 2 of Chen et al. (2019), on CoDEx-S: `python -m benchmarks.completion_text DATA`.

Textual relations are the dependency paths between CoDEx's entities in their own Wikipedia texts. Only GloRE reads them.
"""

import random
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.completion import Benchmark, load_benchmark
from kgbuild.completion.evaluation import Exam, metrics, rank_triples
from kgbuild.completion.fitting import examples_of, fit
from kgbuild.completion.graph import index_graph
from kgbuild.completion.records import Knowledge, Link, Mention
from kgbuild.completion.text import Mentions
from kgbuild.connectors.models import load_model
from kgbuild.connectors.parsers.choice import load_parser
from kgbuild.entities.spans import TermFinder
from kgbuild.factorization.embeddings import Recipe
from kgbuild.factorization.training import Trainer
from kgbuild.pairing.paths import Paths
from kgbuild.parsing.sentences import parse_documents
from kgbuild.records.mentions import Mention as Span
from kgbuild.records.text import Document, Term
from training.datasets import rows, tab_rows

RECIPE = Recipe(dimension=128, epochs=12, batch_size=512, rate=0.2, regularization=0.02, relation_weight=0.0)
MODELS = [("distmult", False), ("distmult", True), ("e", False), ("e+distmult", False), ("e+distmult", True)]


def with_texts(data: Path, knowledge: Knowledge) -> Knowledge:
    """In an entity's own text, "he", "she" and the last word of its title also stand for it."""
    names = dict(row[:2] for row in tab_rows(data / "triples/codex-s/names"))
    texts = [row for row in rows(data / "triples/codex-s/texts") if row["text"]]
    finder = TermFinder([Term(row["id"], "Thing", (names[row["id"]],)) for row in rows(data / "triples/codex-s/texts")])
    mentions, numbers = [], {}
    parsed = parse_documents(load_parser("spacy"), [Document(row["text"]) for row in texts])
    for row, sentences in zip(texts, parsed, strict=True):
        own = {"He", "he", "She", "she", "His", "his", "Her", "her", row["title"].partition(" (")[0].split()[-1]}
        for number, sentence in enumerate(sentences):
            spans = finder.find(sentence)
            covered = {word for span in spans for word in range(span.start, span.end)}
            words = [word for word, token in enumerate(sentence) if token.text in own and word not in covered]
            spans = sorted([*spans, *(Span(word, word + 1, "Thing", term=row["id"]) for word in words)])
            paths = Paths(sentence, spans)
            for (first, one), (second, other) in combinations(enumerate(spans), 2):
                if one.term != other.term and (path := paths.path(paths.route(first, second))):
                    path_row = numbers.setdefault(path, len(numbers))
                    mentions.append(Mention(one.term, other.term, f"{row['id']}/{number}", path_row))
    return replace(knowledge, mentions=mentions, path_vectors=load_model().embed_paths(list(numbers)))


def factorization_ranks(benchmark: Benchmark, scoring: str) -> np.ndarray:
    graph = index_graph(benchmark.knowledge)
    examples = examples_of(graph, Mentions.of(benchmark.knowledge, graph.vocabulary))
    trainer = Trainer(examples, replace(RECIPE, scoring=scoring))
    trainer.train(examples, RECIPE.epochs)
    exam, nothing = Exam(graph, trainer.embeddings(), benchmark.test, benchmark.valid), np.zeros(0, int)
    places, ranks = exam.ranks(slice(0, len(exam.sources)), (nothing, nothing), nothing)
    return ranks[np.argsort(places)][: len(benchmark.test)]


def run(benchmark: Benchmark) -> None:
    """Objects only, as in the paper: MRR and Hits@10 over all triples, those with a mention, and those without."""
    pairs = {frozenset(mention[:2]) for mention in benchmark.knowledge.mentions}
    mentioned = np.array([frozenset(link[::2]) in pairs for link in benchmark.test])
    print(f"{len(benchmark.knowledge.mentions)} mentions; {mentioned.sum()} of {len(mentioned)} test triples have one")

    def report(title: str, ranks: np.ndarray) -> None:
        parts = map(metrics, (ranks, ranks[mentioned], ranks[~mentioned]))
        print(f"{title:28}", *(f"{100 * part.mrr:.1f} {100 * part.hits_at_10:.1f}" for part in parts), sep=" | ")

    facts = random.Random(0).sample(benchmark.knowledge.facts, len(benchmark.knowledge.facts))
    benchmark = benchmark._replace(valid=[*benchmark.valid, *(Link(*fact[:3]) for fact in facts)])  # all filtered
    for share in (1, 4):
        print(f"{len(facts) // share} training facts")
        texts = replace(benchmark.knowledge, facts=facts[: len(facts) // share])
        choices = {True: texts, False: replace(texts, mentions=())}
        for scoring, text in MODELS:
            report("Emb-" * text + scoring, factorization_ranks(benchmark._replace(knowledge=choices[text]), scoring))
        for text in (False, True):
            ranks = rank_triples(fit(choices[text]), benchmark.test, benchmark.valid)
            report("kgbuild" + " with text" * text, ranks[0])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    loaded = load_benchmark(folder, "codex-s")
    run(loaded._replace(knowledge=with_texts(folder, loaded.knowledge)))
