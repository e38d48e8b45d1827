"""The learned combination: one network ranks a question's answers, and another says how likely any is to be missing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgbuild.completion.candidates import Candidates
from kgbuild.completion.ragged import Floats, Ints, log_sum_exp, runs
from kgbuild.completion.settings import HIDDEN_SHARE
from kgbuild.factorization.scoring import Array

MAX_PROBABILITY = 0.99


class Weights(NamedTuple):
    """A linear model plus two hidden layers. Each label shifts and scales the hidden units in its own way."""

    linear: Array
    first: Array
    first_bias: Array
    second: Array
    output: Array
    bias: Array
    label_shifts: Array
    label_outputs: Array
    label_biases: Array

    def apply(self, inputs: Array, shifts: Array, outputs: Array, biases: Array) -> Array:
        """[n, features] -> [n], given each row's three label parameters."""
        hidden = (inputs @ self.first + (shifts + self.first_bias)).clip(min=0)
        hidden = hidden + (hidden @ self.second).clip(min=0)
        return inputs @ self.linear + (hidden * (outputs + self.output)).sum(1) + biases + self.bias


@dataclass(frozen=True)
class Network:
    """A correction to a logit. With nothing to learn from, it is zero."""

    centres: Floats
    scales: Floats
    weights: Weights

    def __call__(self, features: Floats, labels: Ints) -> Floats:
        weights = self.weights
        own = (table.take(labels, 0) for table in (weights.label_shifts, weights.label_outputs, weights.label_biases))
        corrections: Floats = weights.apply(self.standardize(features), *own)
        return corrections

    def standardize(self, features: Floats) -> Floats:
        return np.clip((features - self.centres) * self.scales, -8, 8).astype(np.float32, copy=False)


@dataclass(frozen=True)
class Combination:
    ranker: Network
    calibrator: Network

    def logits(self, candidates: Candidates, labels: Ints) -> Floats:
        """The log odds that each answer is a missing fact. `labels` are the questions'."""
        scores = ranked(self.ranker, candidates, labels)
        asked, places, summaries = summarize(candidates, scores)
        learned = scores + self.calibrator(summaries, labels[asked])[places]
        logits: Floats = np.logaddexp(learned, np.log(HIDDEN_SHARE * candidates.unstated + 1e-30))
        return logits

    def probabilities(self, candidates: Candidates, labels: Ints) -> Floats:
        return MAX_PROBABILITY / (1 + np.exp(-self.logits(candidates, labels).astype(float)))


def ranked(ranker: Network, candidates: Candidates, labels: Ints) -> Floats:
    return believed_logits(candidates) + ranker(candidates.features, labels[candidates.questions])


def believed_logits(candidates: Candidates) -> Floats:
    """A noisy-or of the parts. Of the links that a rule gets right, only the hidden share is still to be found."""
    doubt = np.clip((1 - candidates.beliefs).prod(1), 0.02, 1 - 1e-4)
    logits: Floats = np.log(HIDDEN_SHARE * (1 - doubt) / doubt).astype(np.float32)
    return logits


def summarize(candidates: Candidates, scores: Floats) -> tuple[Ints, Ints, Floats]:
    """The questions with any answer, each answer's place among them, and the features of their likely answers."""
    starts, sizes = runs(candidates.questions)
    places = np.repeat(np.arange(len(starts)), sizes)
    totals = log_sum_exp(places, scores, len(starts))
    log_shares = (scores - totals[places]).astype(np.float32)
    weighted = np.column_stack([candidates.features, log_shares]) * np.exp(np.maximum(log_shares, -40))[:, None]
    summaries = np.add.reduceat(weighted, starts) if len(starts) else weighted
    return candidates.questions[starts], places, np.column_stack([summaries, totals]).astype(np.float32)
