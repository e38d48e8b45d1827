"""The encoders of textual relations: Chen et al. (2019), §3.2."""

import json
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load, save
from torch import Tensor, nn

from kgbuild.pairing.paths import MAX_PATH_TOKENS

WIDTH, EMBEDDING_SIZE = 96, 48
PADDING, UNKNOWN = 0, 1
BATCH = 512


class TransformerEncoder(nn.Module):
    """GloRE++, with 2 layers for the paper's 6: it has a hundredth of the paper's textual relations to learn from."""

    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.1 * torch.randn(MAX_PATH_TOKENS, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, 6, 2 * WIDTH, dropout=0.0, batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, 2, nn.LayerNorm(WIDTH), enable_nested_tensor=False)

    def forward(self, tokens: Tensor) -> Tensor:
        encoded: Tensor = self.layers(tokens + self.positions[: tokens.shape[1]])
        return encoded.mean(1)


class RecurrentEncoder(nn.Module):
    """GloRE+."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.GRU(WIDTH, WIDTH, batch_first=True)

    def forward(self, tokens: Tensor) -> Tensor:
        last: Tensor = self.layers(tokens)[1]
        return last[0]


ENCODERS = {"transformer": TransformerEncoder, "rnn": RecurrentEncoder}


class PathModel(nn.Module):
    """Embeds paths, and predicts from an embedding the relations that co-occur with the path."""

    def __init__(self, vocabulary: Sequence[str], outputs: int, encoder: str = "transformer") -> None:
        super().__init__()
        self.vocabulary = {token: number for number, token in enumerate(vocabulary, UNKNOWN + 1)}
        self.encoder_name = encoder
        self.tokens = nn.Embedding(len(vocabulary) + UNKNOWN + 1, WIDTH)
        self.encoder = ENCODERS[encoder]()
        self.projection = nn.Linear(WIDTH, EMBEDDING_SIZE)
        self.relations = nn.Linear(EMBEDDING_SIZE, outputs)
        """Equation 2, before its softmax."""

    def forward(self, tokens: Tensor) -> Tensor:
        """[paths, length] to [paths, embedding size]. The paths of a batch have one length."""
        embeddings: Tensor = self.projection(self.encoder(self.tokens(tokens)))
        return embeddings

    def by_length(self, paths: Sequence[str]) -> list[tuple[Tensor, Tensor]]:
        """For each length, the paths' positions and their tokens."""
        groups: dict[int, list[list[int]]] = {}
        for position, path in enumerate(paths):
            tokens = [self._number(token) for token in path.split()]
            groups.setdefault(len(tokens), []).append([position, *tokens])
        return [(table[:, 0], table[:, 1:]) for table in map(torch.tensor, groups.values())]

    def _number(self, token: str) -> int:
        """An edge with an unseen preposition counts as the bare edge."""
        return self.vocabulary.get(token) or self.vocabulary.get(token.partition(":")[0], UNKNOWN)

    @torch.no_grad()
    def embed(self, paths: Sequence[str]) -> NDArray[np.float32]:
        embeddings = torch.zeros(len(paths), EMBEDDING_SIZE)
        for positions, tokens in self.by_length(paths):
            embeddings[positions] = torch.cat([self(batch) for batch in tokens.split(BATCH)])
        return embeddings.numpy()

    def to_bytes(self) -> bytes:
        description = json.dumps([list(self.vocabulary), self.relations.out_features, self.encoder_name]).encode()
        weights = {name: weight.half() for name, weight in self.state_dict().items()}
        return save(weights | {"description": torch.frombuffer(bytearray(description), dtype=torch.uint8)})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        weights = load(content)
        model = cls(*json.loads(weights.pop("description").numpy().tobytes()))
        model.load_state_dict(weights)
        return model.eval()
