"""Fitting a model: hide some facts, learn from the rest, and see which evidence finds the hidden ones again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kgbuild.completion.assembly import assemble
from kgbuild.completion.edges import Edges
from kgbuild.completion.evidence import Evidence
from kgbuild.completion.graph import Graph, index_graph
from kgbuild.completion.learning import Lessons, gather_lessons, learn_combination
from kgbuild.completion.model import CompletionModel
from kgbuild.completion.path_mining import mine_paths
from kgbuild.completion.priors import prior_rules, with_priors
from kgbuild.completion.records import Knowledge, Link
from kgbuild.completion.settings import HIDDEN_SHARE, Settings, choose_settings
from kgbuild.completion.text import Mentions
from kgbuild.factorization.training import Examples, Trainer

MIN_VALIDATION = 200
"""With fewer usable validation triples, facts are hidden instead."""


def fit(knowledge: Knowledge, *, validation: Sequence[Link] = (), thorough: bool = False) -> CompletionModel:
    """Takes seconds, or minutes if `thorough`. Validation triples teach the combination and never become facts."""
    evidence, lessons, settings = study(knowledge, validation, thorough)
    combination = learn_combination(lessons, evidence.graph.facts.label_count, settings.passes)
    return CompletionModel(evidence, combination)


def study(knowledge: Knowledge, validation: Sequence[Link], thorough: bool) -> tuple[Evidence, Lessons, Settings]:
    """The evidence of the whole graph, and the lessons that hidden facts give."""
    graph = index_graph(knowledge)
    settings = choose_settings(knowledge, thorough=thorough)
    mentions = Mentions.of(knowledge, graph.vocabulary)
    priors = prior_rules(knowledge.relations, graph.vocabulary)

    def examine(part: Graph, trainer: Trainer, epochs: int) -> Evidence:
        trainer.train(examples_of(part, mentions), epochs)
        rules = with_priors(mine_paths(part, settings.mining, settings.search.breadth), priors)
        return assemble(part, mentions, trainer.embeddings(), rules, settings.search)

    recipe, whole = settings.recipe, examples_of(graph, mentions)
    held = graph.vocabulary.edges(graph.vocabulary.number(validation))[0].without(graph.facts)
    if len(held.codes) >= 2 * MIN_VALIDATION:
        evidence = examine(graph, Trainer(whole, recipe), recipe.epochs)
        return evidence, Lessons.join(gather_lessons(evidence, held, settings.questions)), settings
    lessons = []
    for hidden in _folds(graph, settings.folds):
        rest, trainer = replace(graph, facts=graph.facts.without(hidden)), Trainer(whole, recipe)
        lessons += gather_lessons(examine(rest, trainer, recipe.epochs), hidden, settings.questions // settings.folds)
    return examine(graph, trainer, recipe.epochs // 4 + 1), Lessons.join(lessons), settings


def examples_of(graph: Graph, mentions: Mentions) -> Examples:
    facts = graph.facts
    return Examples(
        facts.entity_count, facts.label_count, facts.triples(), mentions.textual_triples(), mentions.vectors
    )


def _folds(graph: Graph, count: int) -> Iterator[Edges]:
    facts = graph.facts
    is_folded = graph.inverses[facts.labels] == facts.labels
    once = facts.triples()[np.where(is_folded, facts.sources <= facts.targets, facts.labels % 2 == 0)]
    shuffled, size = np.random.default_rng(0).permutation(once), int(len(once) * HIDDEN_SHARE)
    for fold in range(count):
        yield graph.vocabulary.edges(shuffled[fold * size : (fold + 1) * size])[0]
