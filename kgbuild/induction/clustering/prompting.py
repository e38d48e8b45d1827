"""What a masked language model would put between a pair's two names (Genest et al., 2022).

DistilBERT runs here as an ONNX graph with 8-bit products, and its last layer works out the mask alone.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

from kgbuild.extraction.runtime import Floats
from kgbuild.induction.clustering.marking import ParsedPair

LAYERS, HEADS, NORM_EPSILON = 6, 12, 1e-12
CONTEXT_WORDS, NAME_PIECES, CONTEXT_PIECES = 12, 24, 160
BATCH_PIECES = 384
LARGEST_WEIGHT = 63
"""Seven bits: with eight, processors that lack VNNI overflow."""
_RUNTIME = "com.microsoft"


class PromptEncoder:
    def __init__(self, tokenizer: bytes, checkpoint: Mapping[str, Floats]) -> None:
        weights = {name.removeprefix("distilbert."): values for name, values in checkpoint.items()}
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._frame: list[int] = self._tokenizer.encode("[MASK].").ids  # with [CLS] and [SEP] around them
        self._pieces, self._positions = (weights[f"embeddings.{of}_embeddings.weight"] for of in ("word", "position"))
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_Graph(weights).serialized(), options, ["CPUExecutionProvider"])

    def prompt(self, pair: ParsedPair) -> tuple[list[int], int]:
        """The pieces of "CONTEXT SUBJECT [MASK] OBJECT.", and the mask's place. The context is near either end."""
        sentence, mentions = pair.paths.sentence, pair.paths.mentions
        context = " ".join(
            token.text
            for word, token in enumerate(sentence)
            if any(mention.start - CONTEXT_WORDS <= word < mention.end + CONTEXT_WORDS for mention in mentions)
        )
        subject, object_ = (self._split(mentions[end].text(sentence))[:NAME_PIECES] for end in pair.ends)
        opening, mask, stop, closing = self._frame
        before = [opening, *self._split(context)[:CONTEXT_PIECES], *subject]
        return [*before, mask, *object_, stop, closing], len(before)

    def encode(self, pairs: Sequence[ParsedPair]) -> Floats:
        """[pairs, width]. A batch holds prompts of one length, so none is padded."""
        prompts = list(map(self.prompt, pairs))
        lengths = [len(pieces) for pieces, _ in prompts]
        vectors = np.empty((len(pairs), self._pieces.shape[1]), np.float32)
        for length, group in groupby(np.argsort(lengths, kind="stable").tolist(), lengths.__getitem__):
            alike = list(group)
            for rows in np.array_split(alike, -(-len(alike) * length // BATCH_PIECES)):
                pieces, masks = map(np.array, zip(*(prompts[row] for row in rows), strict=True))
                # Attention ignores order once positions are added, so the mask can go first.
                order = (np.arange(length) + masks[:, None]) % length
                inputs = self._pieces[np.take_along_axis(pieces, order, 1)] + self._positions[order]
                vectors[rows] = self._session.run(None, {"inputs": inputs})[0][:, 0]
        return vectors

    def _split(self, text: str) -> list[int]:
        # In lower case, a text's own "[MASK]" is no special piece.
        return list(self._tokenizer.encode(text.lower(), add_special_tokens=False).ids)


class _Graph:
    """Each method adds its nodes and returns the name of their output."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialized(self) -> bytes:
        vectors = self._norm("inputs", "embeddings.LayerNorm")
        for layer in range(LAYERS - 1):
            vectors = self._layer(vectors, vectors, layer)
        first = self._node("Slice", vectors, *map(self._constant, ([0], [1], [1])))
        output = self._layer(first, vectors, LAYERS - 1)
        ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("inputs", output))
        graph = helper.make_graph(self._nodes, "prompts", next(ends), next(ends), self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, ir_version=10, opset_imports=versions).SerializeToString())

    def _layer(self, vectors: str, memory: str, number: int) -> str:
        name = f"transformer.layer.{number}"
        sources = zip("qkv", (vectors, memory, memory), strict=True)
        roles = [self._linear(source, f"{name}.attention.{role}_lin") for role, source in sources]
        read = self._node("MultiHeadAttention", *roles, num_heads=HEADS, domain=_RUNTIME)
        mixed = self._linear(read, f"{name}.attention.out_lin")
        vectors = self._norm(self._node("Add", vectors, mixed), f"{name}.sa_layer_norm")
        wide = self._node("Gelu", self._linear(vectors, f"{name}.ffn.lin1"), domain=_RUNTIME)
        narrow = self._linear(wide, f"{name}.ffn.lin2")
        return self._norm(self._node("Add", vectors, narrow), f"{name}.output_layer_norm")

    def _linear(self, vectors: str, name: str) -> str:
        weight = self._weights[f"{name}.weight"]
        scales = np.abs(weight).max(1) / LARGEST_WEIGHT
        rounded = np.rint(weight / scales[:, None]).astype(np.int8).T
        matrix, scale, bias = map(self._constant, (rounded, scales, self._weights[f"{name}.bias"]))
        return self._node("DynamicQuantizeMatMul", vectors, matrix, scale, "", bias, domain=_RUNTIME)

    def _norm(self, vectors: str, name: str) -> str:
        parts = (self._constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self._node("LayerNormalization", vectors, *parts, epsilon=NORM_EPSILON)

    def _node(self, operation: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, inputs, [output], **attributes))
        return output

    def _constant(self, values: ArrayLike) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
