"""Sentences and their pairs as the arrays that the extractor's network reads, in training and in use."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kgbuild.pairing.paths import Paths
from kgbuild.records.text import Sentence

Indices = NDArray[np.int64]

MAX_PIECES = 500
WORD_FEATURE_ROWS = 1024
PAIR_FEATURE_ROWS = 2048
POSITIONS, SYNTACTIC_ROLES = 9, 5
ON_PATH, UNDER_PATH, UNDER_FIRST, UNDER_SECOND = 1, 2, 3, 4
# Parsers agree on these relations. The rest would tie the model to one parser's habits.
SHARED_RELATIONS = frozenset({"nsubj", "nsubj:pass", "obj", "obl", "nmod", "nmod:poss", "appos", "conj", "root"})


class WordInputs(NamedTuple):
    pieces: Indices
    """[pieces]"""
    features: Indices
    """[pieces, 4]: what the parser says of each piece's word, and its capitals."""
    firsts: Indices
    """[words]: each word's first piece."""


class PairInputs(NamedTuple):
    spans: Indices
    """[pairs, 4]: the first and last word of each mention."""
    roles: Indices
    """[pairs, words]: where each word stands, in the text and in the tree, as seen from the pair."""
    features: Indices
    """[pairs, 6]"""


class WordEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._opening, self._closing, self._unknown = map(
            tokenizer.get_vocab().__getitem__, ("[CLS]", "[SEP]", "[UNK]")
        )
        self._pieces = lru_cache(100_000)(lambda word: tokenizer.encode(word, add_special_tokens=False).ids)

    def __call__(self, sentence: Sentence) -> WordInputs:
        pieces, features, firsts = [self._opening], [(0, 0, 0, 0)], []
        most = min(8, MAX_PIECES // len(sentence))
        for token in sentence:
            own = self._pieces(token.text)[:most] or [self._unknown]
            relation = token.deprel if token.deprel in SHARED_RELATIONS else ""
            firsts.append(len(pieces))
            pieces += own
            features += [_word_features(_shape(token.text), token.ner, token.upos, relation)] * len(own)
        return WordInputs(np.array([*pieces, self._closing]), np.array([*features, (0, 0, 0, 0)]), np.array(firsts))


def _shape(word: str) -> str:
    return "x" if not word[:1].isupper() else "XX" if len(word) > 1 and word.isupper() else "Xx"


@lru_cache(maxsize=100_000)
def _row(feature: str, rows: int) -> int:
    return 1 + crc32(feature.encode()) % (rows - 1)


@lru_cache(maxsize=100_000)
def _word_features(shape: str, ner: str, upos: str, relation: str) -> tuple[int, int, int, int]:
    rows = WORD_FEATURE_ROWS
    return _row(f"s{shape}", rows), _row(f"n{ner}", rows), _row(f"u{upos}", rows), _row(f"r{relation}", rows)


def pair_inputs(paths: Paths, pairs: Sequence[tuple[int, int]]) -> PairInputs:
    """Pairs are of mentions by index, the earlier one first."""
    mentions, words = paths.mentions, len(paths.sentence)
    bounds = np.array([(mention.start, mention.end - 1) for mention in mentions], dtype=np.int64).reshape(-1, 2)
    spans = bounds[np.array(pairs, dtype=np.int64)].reshape(-1, 4)
    on_path = np.zeros((len(pairs), words + 1), dtype=bool)
    features = []
    for row, (first, second) in enumerate(pairs):
        steps, inner, markers, blocked = paths.route(first, second)
        on_path[row, [*inner, *markers]] = True
        distance = max(mentions[second].start - mentions[first].end, 0)
        described = (
            f"distance{distance if distance < 6 else 3 + distance.bit_length()}",
            f"between{min(second - first, 6)}",
            f"length{min(len(steps), 7)}{blocked}",
            f"first{steps[:1]}",
            f"last{steps[-1:]}",
            f"steps{[step.partition(':')[0] for step in steps] if len(steps) <= 3 else ''}",
        )
        features.append([_row(feature, PAIR_FEATURE_ROWS) for feature in described])

    word, head = np.arange(words), np.array([token.head for token in paths.sentence])
    start1, last1, start2, last2 = spans.T[:, :, None]
    between = (last1 + 1, np.minimum(last1 + 2, start2), np.maximum(start2 - 1, last1 + 1))
    position = sum(word >= edge for edge in (start1 - 1, start1, *between, start2, last2 + 1, last2 + 2))
    role = np.select(
        [on_path[:, :words], (start2 <= head) & (head <= last2), (start1 <= head) & (head <= last1), on_path[:, head]],
        [ON_PATH, UNDER_SECOND, UNDER_FIRST, UNDER_PATH],
    )
    return PairInputs(spans, role * POSITIONS + position, np.array(features, dtype=np.int64).reshape(-1, 6))
