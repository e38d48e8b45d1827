"""How much work a graph gets. Nothing here is for the user to tune."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from kgbuild.completion.records import Knowledge
from kgbuild.factorization.embeddings import Recipe

HIDDEN_SHARE = 0.1
"""The share of facts that is hidden to learn the combination, and so the scale of every probability."""


@dataclass(frozen=True, slots=True)
class Search:
    """Limits on answering one question, such as "where was Obama born?"."""

    candidates: int
    """How many answers each source of evidence may put forward."""
    pool: int
    """The factorization chooses among this many entities, the best connected."""
    breadth: int
    """The most paths followed for one rule, and the most facts read of one entity."""
    hops: int
    """The length of the random walks that measure closeness."""


@dataclass(frozen=True, slots=True)
class Mining:
    length: int
    """The longest path in a rule."""
    rules: int
    """The most rules of each length for one label."""
    samples: int
    """Facts and questions sampled for one label."""


@dataclass(frozen=True, slots=True)
class Settings:
    recipe: Recipe
    search: Search
    mining: Mining
    folds: int
    """How many tenths are hidden in turn."""
    questions: int
    """The most questions with a hidden answer that the combination learns from."""
    passes: int
    """How many times it goes through them."""


def choose_settings(knowledge: Knowledge, *, thorough: bool) -> Settings:
    """A graph that is mostly imported is complete enough to repay a wide search."""
    facts, relations = max(len(knowledge.facts), 1), max(len({fact.relation for fact in knowledge.facts}), 1)
    degrees = Counter(end for fact in knowledge.facts for end in (fact.subject, fact.object))
    imported = 2 * sum(fact.imported for fact in knowledge.facts) > facts
    dense = facts >= 6 * len(degrees)
    if imported and thorough:
        # Long paths are few only where a step seldom lands on a hub, as in a taxonomy.
        far = not dense and sum(degree**2 for degree in degrees.values()) < 100 * facts and relations <= 100
        recipe = Recipe(
            dimension=512 if dense else 256,
            epochs=int(np.clip(6_000_000 // facts, 4, 40)),
            batch_size=int(np.clip(facts // 40, 64, 1024)),
            rate=0.15 if dense else 0.3,
            regularization=0.08 if not dense else 0.04 if facts > 100_000 else 0.015,
            relation_weight=min(2.0, relations / 120),
        )
        search = Search(candidates=40, pool=50_000, breadth=256, hops=4 if far else 2)
        mining = Mining(length=5 if far else 3, rules=150 if far else 60, samples=max(100, 60_000 // relations))
    else:
        rows = facts if imported else 3 * facts  # text brings two mentions for each fact
        recipe = Recipe(
            dimension=64 if dense else 32,
            epochs=int(np.clip((4_000_000 if thorough else 360_000) // rows, 3, 40 if thorough else 12)),
            batch_size=512,
            negatives=256,
            rate=0.3,
            regularization=0.02 if dense else 0.05,
            relation_weight=0.0,
            text_share=2.0,
            text_weight=0.5,
        )
        search = Search(candidates=10, pool=2048, breadth=48, hops=2)
        mining = Mining(length=3, rules=12, samples=max(50, (100_000 if thorough else 20_000) // relations))
    return Settings(
        recipe,
        search,
        mining,
        folds=int(np.clip((100_000 if thorough else 6_000) // facts, 1, 5)),
        questions=40_000 if thorough else int(np.clip(facts // 5, 4_000, 10_000)),
        passes=16 if thorough else 8,
    )
