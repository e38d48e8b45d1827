"""Runs the trained extractor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kgbuild.extraction.inputs import WordEncoder, pair_inputs
from kgbuild.extraction.states import EXTRA_STATES
from kgbuild.pairing.paths import Paths
from kgbuild.records.text import Sentence

Floats = NDArray[np.float32]


class Encoding(NamedTuple):
    words: Floats
    """[words, width]"""
    tags: Floats
    """[words, tags]"""


class PairScores(NamedTuple):
    stated: Floats
    """[pairs, outputs]: logits that the sentence states each relation."""
    implied: Floats
    """[pairs, outputs]: logits that a reader of the document would list it."""
    vectors: Floats


class ContextualExtractor:
    """Works on one sentence at a time: 8-bit scales depend on the batch, and a fact must not."""

    def __init__(self, tokenizer: bytes, encoder: bytes, scorer: bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._inputs = WordEncoder(Tokenizer.from_buffer(tokenizer))
        self._encoder, self._scorer = (
            onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"]) for graph in (encoder, scorer)
        )
        self.states: int = self._scorer.get_outputs()[0].shape[-1] - EXTRA_STATES

    def encode(self, sentence: Sentence) -> Encoding:
        inputs = {name: array[None] for name, array in self._inputs(sentence)._asdict().items()}
        return Encoding(*(output[0] for output in self._encoder.run(None, inputs)))

    def score(self, encoding: Encoding, paths: Paths, pairs: Sequence[tuple[int, int]]) -> PairScores:
        inputs = {"words": encoding.words, **pair_inputs(paths, pairs)._asdict()}
        outputs = self._scorer.run(None, {name: array[None] for name, array in inputs.items()})
        return PairScores(*(output[0] for output in outputs))
