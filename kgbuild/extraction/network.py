"""The extractor's network, for training. It ships as ONNX.

A sentence is encoded once, however many pairs it holds. Each pair then reads the words through its own attention,
which does the work of entity markers at a small part of their cost.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.extraction.inputs import PAIR_FEATURE_ROWS, POSITIONS, SYNTACTIC_ROLES, WORD_FEATURE_ROWS
from kgbuild.extraction.tags import TAGS

WIDTH, HEADS, LAYERS, VOCABULARY = 384, 12, 6, 30522
PAIR_WIDTH, PAIR_HEADS = 256, 4
ROLES = POSITIONS * SYNTACTIC_ROLES
NORM_EPSILON = 1e-12


def _split_heads(vectors: Tensor, heads: int) -> Tensor:
    return torch.unflatten(vectors, -1, (heads, -1)).transpose(1, 2)


class BertLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, NORM_EPSILON), nn.LayerNorm(WIDTH, NORM_EPSILON)

    def forward(self, vectors: Tensor, padding: Tensor | None) -> Tensor:
        query, key, value = _split_heads(self.attention(vectors), 3 * HEADS).split(HEADS, dim=1)
        scores = query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5
        weights = (scores if padding is None else scores + padding).softmax(-1)
        vectors = self.first_norm(vectors + self.mix((weights @ value).transpose(1, 2).flatten(2)))
        output: Tensor = self.second_norm(vectors + self.narrow(functional.gelu(self.widen(vectors))))
        return output


class SentenceEncoder(nn.Module):
    """MiniLM, with the parser's view of each word added to its input and a mention tagger on its output."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces = nn.Embedding(VOCABULARY, WIDTH).requires_grad_(False)
        self.positions = nn.Embedding(512, WIDTH).requires_grad_(False)
        self.features = nn.Embedding.from_pretrained(torch.zeros(WORD_FEATURE_ROWS, WIDTH), freeze=False)
        self.norm = nn.LayerNorm(WIDTH, NORM_EPSILON)
        self.layers = nn.ModuleList(BertLayer() for _ in range(LAYERS))
        self.tagger = nn.Linear(WIDTH, TAGS)

    def forward(
        self, pieces: Tensor, features: Tensor, firsts: Tensor, padding: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """[batch, pieces], [batch, pieces, 4], [batch, words] to word vectors and tag logits, [batch, words, ·]."""
        vectors = self.norm(
            self.pieces(pieces) + self.positions.weight[: pieces.shape[1]] + self.features(features).sum(2)
        )
        for layer in self.layers:
            vectors = layer(vectors, padding)
        words = vectors.gather(1, firsts[:, :, None].expand(-1, -1, WIDTH))
        return words, self.tagger(words)

    def load_stock(self, stock: Mapping[str, Tensor]) -> None:
        """Takes the weights of a BERT checkpoint as Hugging Face names them."""
        weights = {
            "pieces.weight": stock["embeddings.word_embeddings.weight"],
            "positions.weight": stock["embeddings.position_embeddings.weight"]
            + stock["embeddings.token_type_embeddings.weight"][0],
        }
        names = {
            "mix": "attention.output.dense",
            "first_norm": "attention.output.LayerNorm",
            "widen": "intermediate.dense",
            "narrow": "output.dense",
            "second_norm": "output.LayerNorm",
        }
        for part in ("weight", "bias"):
            weights[f"norm.{part}"] = stock[f"embeddings.LayerNorm.{part}"]
            for layer in range(LAYERS):
                theirs = f"encoder.layer.{layer}"
                joined = [stock[f"{theirs}.attention.self.{role}.{part}"] for role in ("query", "key", "value")]
                weights[f"layers.{layer}.attention.{part}"] = torch.cat(joined)
                weights |= {
                    f"layers.{layer}.{ours}.{part}": stock[f"{theirs}.{name}.{part}"] for ours, name in names.items()
                }
        self.load_state_dict(weights, strict=False)


class PairAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.memory = nn.Linear(PAIR_WIDTH, PAIR_WIDTH), nn.Linear(WIDTH, 2 * PAIR_WIDTH)
        self.role_bias = nn.Embedding(ROLES, PAIR_HEADS)
        self.mix = nn.Linear(PAIR_WIDTH, PAIR_WIDTH)
        self.widen, self.narrow = nn.Linear(PAIR_WIDTH, 2 * PAIR_WIDTH), nn.Linear(2 * PAIR_WIDTH, PAIR_WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(PAIR_WIDTH), nn.LayerNorm(PAIR_WIDTH)
        with torch.no_grad():
            # Each head starts with a place to look: the path, the words between, the two mentions, their dependents.
            bias = self.role_bias.weight.zero_().view(SYNTACTIC_ROLES, POSITIONS, PAIR_HEADS)
            bias[1, :, 0] = bias[:, 3:6, 1] = bias[:, [2, 6], 2] = 4
            bias[2:, :, 3] = 2

    def forward(self, pairs: Tensor, words: Tensor, roles: Tensor, padding: Tensor | None) -> Tensor:
        query = _split_heads(self.query(pairs), PAIR_HEADS)
        key, value = _split_heads(self.memory(words), 2 * PAIR_HEADS).split(PAIR_HEADS, dim=1)
        scores = query @ key.transpose(2, 3) * (PAIR_WIDTH // PAIR_HEADS) ** -0.5
        scores = scores + self.role_bias(roles).permute(0, 3, 1, 2)
        weights = (scores if padding is None else scores + padding).softmax(-1)
        pairs = self.first_norm(pairs + self.mix((weights @ value).transpose(1, 2).flatten(2)))
        output: Tensor = self.second_norm(pairs + self.narrow(functional.gelu(self.widen(pairs))))
        return output


class PairScorer(nn.Module):
    """Scores every state of every pair twice: does the sentence state it, and would a document's reader list it?"""

    def __init__(self, states: int) -> None:
        super().__init__()
        self.ends = nn.Linear(4 * WIDTH, PAIR_WIDTH)
        self.product = nn.Linear(WIDTH, PAIR_WIDTH)
        self.features = nn.Embedding.from_pretrained(torch.zeros(PAIR_FEATURE_ROWS, PAIR_WIDTH), freeze=False)
        self.norm = nn.LayerNorm(PAIR_WIDTH)
        self.layers = nn.ModuleList(PairAttention() for _ in range(2))
        self.stated, self.implied = nn.Linear(PAIR_WIDTH, states), nn.Linear(PAIR_WIDTH, states)
        nn.init.constant_(self.stated.bias, -6)
        nn.init.zeros_(self.implied.weight)
        nn.init.zeros_(self.implied.bias)

    def forward(
        self, words: Tensor, spans: Tensor, roles: Tensor, features: Tensor, padding: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Word vectors and `PairInputs`, batched, to two sets of logits and a vector, each [batch, pairs, ·]."""
        ends = words.gather(1, spans.flatten(1)[:, :, None].expand(-1, -1, WIDTH)).unflatten(1, (-1, 4))
        product = (ends[:, :, 0] + ends[:, :, 1]) * (ends[:, :, 2] + ends[:, :, 3])
        pairs = self.norm(self.ends(ends.flatten(2)) + self.product(product) + self.features(features).sum(2))
        for layer in self.layers:
            pairs = layer(pairs, words, roles, padding)
        stated = self.stated(pairs)
        return stated, stated + self.implied(pairs), pairs
