"""The learned combination: one network ranks a question's answers, and another says how likely any is to be missing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgbuild.completion.candidates import Candidates
from kgbuild.completion.ragged import Floats, Ints, blocks, log_sum_exp, runs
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
        tables = (weights.label_shifts, weights.label_outputs, weights.label_biases)
        return np.concatenate(
            [
                weights.apply(self.standardize(features[block]), *(table.take(labels[block], 0) for table in tables))
                for block in blocks(len(labels))
            ]
        )

    def standardize(self, features: Floats) -> Floats:
        return np.clip((features - self.centres) * self.scales, -8, 8).astype(np.float32, copy=False)


class Ranking(NamedTuple):
    asked: Ints
    """The questions that have any candidate."""
    places: Ints
    """Each candidate's question, among those."""
    logits: Floats
    """The odds that the parts give a question's candidates, shared out anew by the ranker."""
    summaries: Floats
    """For each question, the features of its likely answers."""


@dataclass(frozen=True)
class Combination:
    ranker: Network
    calibrator: Network

    def logits(self, candidates: Candidates, labels: Ints) -> Floats:
        """The log odds that each answer is a missing fact. `labels` are the questions'."""
        asked, places, scores, summaries = ranked(self.ranker, candidates, labels)
        learned = scores + self.calibrator(summaries, labels[asked])[places]
        floors = np.log(HIDDEN_SHARE * candidates.unstated + 1e-30)
        # A soft maximum, not a sum: what was learned may rest on the same rule.
        logits: Floats = np.logaddexp(3 * learned, 3 * floors) / 3
        return logits

    def probabilities(self, candidates: Candidates, labels: Ints) -> Floats:
        odds_against: Floats = np.exp(-self.logits(candidates, labels).astype(float))
        return MAX_PROBABILITY / (1 + odds_against)


def ranked(ranker: Network, candidates: Candidates, labels: Ints) -> Ranking:
    starts, sizes = runs(candidates.questions)
    places = np.repeat(np.arange(len(starts)), sizes)
    believed = believed_logits(candidates)
    scores = believed + ranker(candidates.features, labels[candidates.questions])
    log_shares = (scores - log_sum_exp(places, scores, len(starts))[places]).astype(np.float32)
    totals = log_sum_exp(places, believed, len(starts)).astype(np.float32)
    weighted = np.column_stack([candidates.features, log_shares])
    weighted *= np.exp(np.maximum(log_shares, -40))[:, None]
    summaries = np.column_stack([np.add.reduceat(weighted, starts) if len(starts) else weighted, totals])
    return Ranking(candidates.questions[starts], places, log_shares + totals[places], summaries)


def believed_logits(candidates: Candidates) -> Floats:
    """A noisy-or of the parts. Of the links that a rule gets right, only the hidden share is still to be found."""
    doubt = np.clip((1 - candidates.beliefs).prod(1), 0.02, 1 - 1e-4)
    logits: Floats = np.log(HIDDEN_SHARE * (1 - doubt) / doubt).astype(np.float32)
    return logits
