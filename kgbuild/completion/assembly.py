"""Putting the evidence together, after training or, for a small change, without it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgbuild.completion.analogy_mining import mine_analogies
from kgbuild.completion.combination import Combination, Network
from kgbuild.completion.edges import Edges
from kgbuild.completion.evidence import Evidence
from kgbuild.completion.graph import Graph, index_graph
from kgbuild.completion.model import CompletionModel
from kgbuild.completion.paths import PathRules, Record, Rule
from kgbuild.completion.priors import prior_rules, with_priors
from kgbuild.completion.ragged import Floats, Ints, unit
from kgbuild.completion.records import Knowledge
from kgbuild.completion.settings import Search
from kgbuild.completion.text import Mentions, index_text
from kgbuild.factorization.embeddings import Embeddings

COMPONENTS = 64


def assemble(
    graph: Graph, mentions: Mentions, embeddings: Embeddings, rules: Mapping[Rule, Record], search: Search
) -> Evidence:
    vectors = unit(embeddings.entities)
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, -COMPONENTS:]
    return Evidence(
        graph,
        search,
        embeddings,
        unit(vectors @ components),
        PathRules.of(graph.facts.label_count, rules),
        mine_analogies(graph, search),
        index_text(graph, mentions),
        _company(graph.facts),
    )


def refresh(model: CompletionModel, knowledge: Knowledge) -> CompletionModel:
    """The model on a changed graph. Rules fire on the new facts; a new entity is embedded from its neighbours."""
    old, graph = model.evidence, index_graph(knowledge)
    was, now = old.graph.vocabulary, graph.vocabulary
    entities = np.array([was.entity_numbers.get(entity, -1) for entity in now.entities], np.int64)
    forward = [was.forward_labels.get(relation) for relation in now.relations]
    labels = np.array([-1 if label is None else label + way for label in forward for way in (0, 1)], np.int64)
    renumbered = {label: number for number, label in enumerate(labels.tolist())}
    rules = {
        tuple(renumbered[label] for label in rule): record
        for rule, record in old.paths.as_dict().items()
        if record.hits and all(label in renumbered for label in rule)
    }
    embeddings = replace(
        old.embeddings,
        entities=_take(old.embeddings.entities, entities),
        relations=_take(old.embeddings.relations, labels),
    )
    _embed_newcomers(embeddings, graph.facts, entities)
    rules = with_priors(rules, prior_rules(knowledge.relations, now))
    evidence = assemble(graph, Mentions.of(knowledge, now), embeddings, rules, old.search)
    networks = (_relabel(network, labels) for network in (model.combination.ranker, model.combination.calibrator))
    return CompletionModel(evidence, Combination(*networks))


def _take(table: Floats, rows: Ints) -> NDArray[np.float32]:
    """Row -1 is zeros."""
    return np.concatenate([table, np.zeros((1, *table.shape[1:]))], dtype=np.float32)[rows]


def _embed_newcomers(embeddings: Embeddings, facts: Edges, old_numbers: Ints) -> None:
    """Each points where its facts expect it, and is as long as a modest old entity."""
    newcomers, old = np.flatnonzero(old_numbers < 0), embeddings.entities[(old_numbers >= 0) & (facts.degrees > 0)]
    edges = np.flatnonzero(old_numbers[facts.targets] < 0)
    np.add.at(embeddings.entities, facts.targets[edges], embeddings.queries(facts.sources[edges], facts.labels[edges]))
    length = np.quantile(np.linalg.norm(old, axis=1), 0.25) if len(old) else 0
    embeddings.entities[newcomers] = unit(embeddings.entities[newcomers]) * length


def _relabel(network: Network, labels: Ints) -> Network:
    tables = {
        name: _take(table, labels) for name, table in network.weights._asdict().items() if name.startswith("label")
    }
    return replace(network, weights=network.weights._replace(**tables))


def _company(facts: Edges) -> NDArray[np.float32]:
    keys, _, sizes = facts.groups
    entities, labels = np.divmod(keys, max(facts.label_count, 1))
    has = sparse.csr_array((np.ones(len(keys)), (entities, labels)), shape=(facts.entity_count, facts.label_count))
    together = (has.T @ has).toarray()
    totals = together.diagonal() + 2
    np.fill_diagonal(together, np.bincount(labels[sizes > 1], minlength=facts.label_count) + 0.5)
    company: NDArray[np.float32] = (together / totals[:, None]).astype(np.float32)
    return company
