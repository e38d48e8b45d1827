"""Joins the extractor's score with GloRE's, as in Chen et al. (2019), §4.1, into a calibrated probability."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

if TYPE_CHECKING:
    from kgbuild.embedding.encoders import PathModel

Floats = NDArray[np.float32]
SIGNALS = ("extractor", "glore", "has_path", "reliability", "support", "two_sentences", "opening", "common_noun")
LOGIT_RANGE = 6.0


@dataclass(frozen=True)
class Combination:
    projection: Floats
    """[states + 1, embedding size]: from an embedding to each known state and, last, *none*."""
    offsets: Floats
    weights: Floats
    """One for each of `SIGNALS`."""
    biases: Floats
    """One for each known relation."""

    @classmethod
    def of(cls, glore: "PathModel", weights: Floats, biases: Floats) -> Self:
        """Copies GloRE's last layer, so that facts can be labelled without torch."""
        return cls(glore.relations.weight.detach().numpy(), glore.relations.bias.detach().numpy(), weights, biases)

    def path_logits(self, embeddings: Floats, states: NDArray[np.int64], fitting: NDArray[np.bool_]) -> Floats:
        """The log odds of each row's state, among *none* and the states that fit the row's entity types."""
        logits = embeddings @ self.projection.T + self.offsets
        odds = np.exp(logits - logits.max(1, keepdims=True)) + 1e-12
        own = odds[np.arange(len(states)), states]
        others = (odds[:, :-1] * fitting).sum(1) + odds[:, -1] - own
        result: Floats = np.log(own / np.maximum(others, 1e-9)).clip(-LOGIT_RANGE, LOGIT_RANGE)
        return result

    def log_odds(self, embeddings: Floats, first_state: int) -> Floats:
        """[embeddings, states]: the log odds of each state from the given one on, against *none* and its reverse."""
        logits = embeddings @ self.projection[first_state:].T + self.offsets[first_state:]
        reverses = logits[:, np.arange(logits.shape[1] - 1) ^ 1]
        odds: Floats = logits[:, :-1] - np.logaddexp(logits[:, -1:], reverses)
        return odds

    def logits(self, signals: Floats, relations: NDArray[np.int64]) -> Floats:
        return signals @ self.weights + self.biases[relations]

    def to_bytes(self) -> bytes:
        return save({name: np.ascontiguousarray(array, np.float32) for name, array in asdict(self).items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**load(content))
