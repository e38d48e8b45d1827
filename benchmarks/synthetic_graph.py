"""A seeded graph of any size, with hubs and common relations as real ones have."""

import numpy as np

from kgbuild.records.graph import ENTITY_TYPES, Chunk, Entity, Evidence, Fact, Graph, Relation

FACTS_PER_ENTITY = 5
FACTS_PER_SENTENCE = 2
SENTENCES_PER_DOCUMENT = 50


def synthetic_graph(size: int, relation_count: int = 100, sentences: bool = True) -> Graph:
    """`size` distinct facts. Without `sentences`, they still cite one, but the graph has no text layer."""
    random = np.random.default_rng(0)
    entities = [
        Entity(f"{random.integers(2**63):016x}", f"Entity {n}", ENTITY_TYPES[n % len(ENTITY_TYPES)], (f"Alias {n}",))
        for n in range(size // FACTS_PER_ENTITY)
    ]
    relations = [Relation(n, f"RELATION_{n}", "known") for n in range(relation_count)]
    text = "Sentence {} has about the length of one in an encyclopedia, which is a little over a hundred characters."
    chunks = [
        Chunk(f"{random.integers(2**63):016x}", f"docs/{n // SENTENCES_PER_DOCUMENT}.txt", 0, 110, text.format(n))
        for n in range(size // FACTS_PER_SENTENCE + 1)
    ]
    skewed = random.random((2 * size, 3)) ** [2, 2, 4] * [len(entities), len(relations), len(entities)]
    triples = list(dict.fromkeys(map(tuple, skewed.astype(int).tolist())))[:size]
    facts = []
    for n, (subject, relation, target) in enumerate(triples):
        evidence = (Evidence(chunks[n // FACTS_PER_SENTENCE], (0, 8), (20, 25)),)
        facts.append(Fact(entities[subject], relations[relation], entities[target], 0.9, "was born in", evidence))
    if not sentences:
        return Graph(entities, relations, facts)
    mentions = dict.fromkeys((end.id, f.evidence[0].chunk.id) for f in facts for end in (f.subject, f.object))
    return Graph(entities, relations, facts, sorted({chunk.document for chunk in chunks}), chunks, list(mentions))
