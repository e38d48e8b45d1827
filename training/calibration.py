"""Fits the combination of signals on text that the extractor has not been trained on.

Re-DocRED judges whole documents, with their pronouns, but leaves out most offices, genres and homes. The model-labelled
sentences have those. The fit is to both.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.gold import Corpus, Gold, link
from kgbuild.analyst import Analyst
from kgbuild.embedding.combination import Combination
from kgbuild.extraction.states import relation_of
from kgbuild.induction.candidates import claims_of, known_signals
from kgbuild.pretrained_model import PretrainedModel
from kgbuild.records.mentions import LabelledText
from kgbuild.records.text import Document
from training import datasets

SENTENCE_WEIGHT = 0.1
RELATION_SCALE = 0.5
"""Scales the relations' own columns, and so how far a relation's bias may stray from the common one."""


class Judged(NamedTuple):
    """For each claim of each text: its best candidate's signals, its relation, and whether the labels have it."""

    signals: np.ndarray
    relations: np.ndarray
    right: np.ndarray
    weights: np.ndarray


class HeldOut(NamedTuple):
    documents: Corpus
    gold: Gold
    sentences: Corpus
    labels: list[LabelledText]

    @classmethod
    def analyse(cls, data: Path, analyst: Analyst) -> "HeldOut":
        rows, labels = datasets.redocred(data)[1], datasets.model_labelled(data)[1]
        documents = link(analyst.analyse([Document(row["text"]) for row in rows]))
        return cls(documents, Gold(data, rows), link(analyst.analyse([Document(one.text) for one in labels])), labels)

    def judge(self, model: PretrainedModel) -> list[Judged]:
        return [judge_documents(self.documents, self.gold, model), judge_sentences(self.sentences, self.labels, model)]


def judge_documents(corpus: Corpus, gold: Gold, model: PretrainedModel) -> Judged:
    def claim(pair: int, state: int, triple: tuple[str, int, str]) -> tuple | None:
        ends = corpus.entities[triple[0]], corpus.entities[triple[2]]
        found = gold.claim(corpus.documents[pair], model.relations[triple[1]].wikidata, *ends)
        is_judged = found and all(end.type != "Role" for end in ends)  # Re-DocRED marks no roles
        return (found, found in gold.facts) if is_judged else None

    return _judge(corpus, model, claim, 1.0)


def judge_sentences(corpus: Corpus, sentences: Sequence[LabelledText], model: PretrainedModel) -> Judged:
    def claim(pair: int, state: int, triple: tuple[str, int, str]) -> tuple:
        labelled, own = sentences[corpus.documents[pair]], corpus.pairs[pair].pair
        entities = {span[1]: number for number, entity in enumerate(labelled.entities) for span in entity.spans}
        ends = [entities.get(corpus.starts[pair] + span[1]) for span in (own.first_span, own.second_span)]
        relation, forward = model.relations[triple[1]], relation_of(state)[1]
        ways = [ends, ends[::-1]] if relation.symmetric else [ends if forward else ends[::-1]]
        return (corpus.documents[pair], triple), any((s, relation.wikidata, o) in labelled.facts for s, o in ways)

    return _judge(corpus, model, claim, SENTENCE_WEIGHT)


def _judge(corpus: Corpus, model: PretrainedModel, claim, weight: float) -> Judged:
    candidates, signals = known_signals(corpus.pairs, model)
    logits = model.combination.logits(signals, candidates.states // 2)
    symmetric = {relation.id for relation in model.relations if relation.symmetric}
    best = {}
    for triple, rows in claims_of(corpus.pairs, candidates, symmetric).items():
        for row in rows:
            if judged := claim(candidates.pairs[row], int(candidates.states[row]), triple):
                key, right = judged
                if key not in best or logits[row] > logits[best[key][0]]:
                    best[key] = row, right
    rows, right = map(list, zip(*best.values(), strict=True))
    return Judged(signals[rows], candidates.states[rows] // 2, np.array(right), np.full(len(rows), weight))


def fit_combination(parts: Sequence[Judged], model: PretrainedModel, silenced: Sequence[int] = ()) -> Combination:
    """`silenced` signals get no weight, for measuring what the others do alone."""
    signals, relations, right, counts = map(np.concatenate, zip(*parts, strict=True))
    signals[:, list(silenced)] = 0
    own = RELATION_SCALE * np.eye(len(model.relations))[relations]
    fitted = LogisticRegression(C=1.0, max_iter=1000).fit(np.hstack([signals, own]), right, counts)
    weights, biases = np.split(fitted.coef_[0].astype(np.float32), [signals.shape[1]])
    return replace(model.combination, weights=weights, biases=RELATION_SCALE * biases + fitted.intercept_[0])
