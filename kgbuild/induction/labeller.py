"""The autoencoder's trained encoder, which gives each fact its relation."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from safetensors.numpy import load, save
from scipy.special import expit

from kgbuild.embedding.combination import Floats
from kgbuild.induction.candidates import (
    BLOCK,
    FEATURE_WEIGHTS,
    Candidates,
    Wording,
    claims_of,
    feature_indices,
    prior_candidates,
)
from kgbuild.induction.consistency import contradicted
from kgbuild.pretrained_model import PretrainedModel
from kgbuild.records.analysis import LinkedPair, Statement
from kgbuild.records.graph import Relation

LEAST_CONFIDENCE = 0.53
LEAST_HINT = 0.1
MOST_SHIFT = 1.0
"""The corpus may move a logit this far from the pre-trained one, and no further, so that it stays calibrated."""


@dataclass(frozen=True)
class Labeller:
    relations: list[Relation] = field(default_factory=list)
    """The discovered relations."""
    wordings: dict[str, Wording] = field(default_factory=dict)
    weights: Floats = field(default_factory=lambda: np.zeros(FEATURE_WEIGHTS, dtype=np.float32))
    """w of equation 1. At zero, the encoder is the pre-trained model."""

    def statements(
        self, pairs: Sequence[LinkedPair], model: PretrainedModel
    ) -> tuple[list[Statement], list[Statement]]:
        """The facts, and the hints that are too weak to be facts."""
        candidates, confidences = self._confidences(pairs, model)
        numbers = candidates.pairs.tolist()
        symmetric = {relation.id for relation in model.relations if relation.symmetric}
        claims, statements = claims_of(pairs, candidates, symmetric), []
        for claim in sorted(claims):
            best, *others = sorted(claims.pop(claim), key=lambda row: -confidences[row])
            stating = [numbers[best], *(numbers[row] for row in others if confidences[row] >= LEAST_CONFIDENCE)]
            sources = tuple((number, pairs[number].first == claim[0]) for number in stating)
            phrase = next(filter(None, (pairs[number].pair.phrase for number in stating)), "")
            statements.append(Statement(*claim, round(confidences[best], 3), phrase, sources))
        outvoted = contradicted([one for one in statements if one.confidence >= LEAST_CONFIDENCE], model.relations)
        kept = [statement for statement in statements if statement[:3] not in outvoted]
        return (
            [statement for statement in kept if statement.confidence >= LEAST_CONFIDENCE],
            [statement for statement in kept if statement.confidence < LEAST_CONFIDENCE],
        )

    def _confidences(self, pairs: Sequence[LinkedPair], model: PretrainedModel) -> tuple[Candidates, list[float]]:
        """The candidates that are at least hints, and the encoder's probability of each."""
        candidates = prior_candidates(pairs, model, self.wordings)
        sums = np.zeros(len(candidates.pairs))
        for start in range(0, len(sums), BLOCK):
            rows = np.arange(start, min(start + BLOCK, len(sums)))
            indices, counts = feature_indices(pairs, candidates.where(rows))
            sums[rows] = np.bincount(np.repeat(rows - start, counts), self.weights[indices], minlength=len(rows))
        shifts = MOST_SHIFT * np.tanh(sums / MOST_SHIFT)
        # Any relation reconstructs a pair better than *none* does, so only a pair's standing among its state's counts.
        _, states, sizes = np.unique(candidates.states, return_inverse=True, return_counts=True)
        shifts -= (np.bincount(states, shifts) / sizes)[states]
        # However plain the wording, a fact is no surer than the entities at its ends.
        ceilings = [pairs[number].pair.reliability for number in candidates.pairs]
        confidences = np.minimum(expit(candidates.logits + shifts), ceilings)
        return candidates.where(confidences >= LEAST_HINT), confidences[confidences >= LEAST_HINT].tolist()

    def to_bytes(self) -> bytes:
        description = json.dumps([[(relation.id, relation.name) for relation in self.relations], self.wordings])
        used = np.flatnonzero(self.weights).astype(np.int32)
        return save(
            {"description": np.frombuffer(description.encode(), np.uint8), "used": used, "weights": self.weights[used]}
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = load(content)
        relations, wordings = json.loads(arrays["description"].tobytes())
        labeller = cls(
            [Relation(number, name, "discovered") for number, name in relations],
            {text: Wording(*wording) for text, wording in wordings.items()},
        )
        labeller.weights[arrays["used"]] = arrays["weights"]
        return labeller
