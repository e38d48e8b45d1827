"""Fits the combination of signals on documents that the extractor has not been trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.gold import Corpus, Gold
from kgbuild.embedding.combination import Combination
from kgbuild.induction.candidates import claims_of, known_signals
from kgbuild.pretrained_model import PretrainedModel

RELATION_SCALE = 0.35
"""Scales the relations' own columns, and so how far a relation's bias may stray from the common one."""


def judged_claims(corpus: Corpus, gold: Gold, model: PretrainedModel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each claim of each document: its best candidate's signals, its relation, and whether gold has it."""
    candidates, signals = known_signals(corpus.pairs, model)
    logits = model.combination.logits(signals, candidates.states // 2)
    symmetric = {relation.id for relation in model.relations if relation.symmetric}
    best = {}
    for (subject, relation, object_), rows in claims_of(corpus.pairs, candidates, symmetric).items():
        for row in rows:
            ends = corpus.entities[subject], corpus.entities[object_]
            claim = gold.claim(corpus.documents[candidates.pairs[row]], model.relations[relation].wikidata, *ends)
            if claim and (claim not in best or logits[row] > logits[best[claim]]):
                best[claim] = row
    rows = list(best.values())
    return signals[rows], candidates.states[rows] // 2, np.array([claim in gold.facts for claim in best])


def fit_combination(corpus: Corpus, gold: Gold, model: PretrainedModel, silenced: Sequence[int] = ()) -> Combination:
    """`silenced` signals get no weight, for measuring what the others do alone."""
    signals, relations, right = judged_claims(corpus, gold, model)
    signals[:, list(silenced)] = 0
    own = RELATION_SCALE * np.eye(len(model.relations))[relations]
    fitted = LogisticRegression(C=1.0, max_iter=1000).fit(np.hstack([signals, own]), right)
    weights, biases = np.split(fitted.coef_[0].astype(np.float32), [signals.shape[1]])
    return replace(model.combination, weights=weights, biases=RELATION_SCALE * biases + fitted.intercept_[0])
