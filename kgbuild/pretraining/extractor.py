"""Trains the contextual extractor."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.extraction.network import PAIR_WIDTH, PairScorer, SentenceEncoder
from kgbuild.extraction.states import EXTRA_STATES, SAME, state_of
from kgbuild.pretraining.supervision import Flags, Lesson

BATCH_PIECES = 800
ENCODER_RATE, HEAD_RATE, WARM_UP = 2e-4, 1e-3, 0.05
MASK_PIECE, MASK_SHARE = 103, 0.04
DROPOUT = 0.1
SAME_OUTPUT = EXTRA_STATES + state_of(SAME, True)


class Extractor(nn.Module):
    def __init__(self, outputs: int, all_outputs: int) -> None:
        super().__init__()
        self.encoder, self.scorer = SentenceEncoder(), PairScorer(outputs)
        self.classifier = nn.Linear(PAIR_WIDTH, all_outputs)
        """Names the relation of a pair that is known to have one."""


def train_extractor(
    extractor: Extractor,
    epochs: Sequence[Sequence[Lesson]],
    judged_outputs: dict[str, Flags],
    report: Callable[[int, int, float], None],
) -> None:
    """`judged_outputs` gives, for each coverage, the outputs that are false unless the labels list them."""
    torch.manual_seed(0)
    shuffler = random.Random(0)
    batches = [batch for lessons in epochs for batch in _batches(lessons, shuffler)]
    stock = [*extractor.encoder.layers.parameters(), *extractor.encoder.norm.parameters()]
    fresh = [
        weight for weight in extractor.parameters() if weight.requires_grad and all(weight is not s for s in stock)
    ]
    groups = [{"params": stock, "lr": ENCODER_RATE}, {"params": fresh, "lr": HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * len(batches)), (1 - step / len(batches)) / (1 - WARM_UP))
    )
    for step, batch in enumerate(batches, 1):
        loss = _loss(extractor, batch, judged_outputs)
        loss.backward()
        nn.utils.clip_grad_norm_([*stock, *fresh], 5.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        report(step, len(batches), loss.item())


def _batches(lessons: Sequence[Lesson], shuffler: random.Random) -> list[list[Lesson]]:
    def filled(similar: Iterator[Lesson]) -> Iterator[list[Lesson]]:
        batch: list[Lesson] = []
        for lesson in similar:
            if batch and (len(batch) + 1) * len(lesson.words.pieces) > BATCH_PIECES:
                yield batch
                batch = []
            batch.append(lesson)
        yield batch

    ordered = sorted(lessons, key=lambda lesson: (lesson.coverage, len(lesson.words.pieces), shuffler.random()))
    batches = [batch for _, similar in groupby(ordered, lambda lesson: lesson.coverage) for batch in filled(similar)]
    shuffler.shuffle(batches)
    return batches


def _padded(arrays: Sequence[NDArray[Any]], fill: int = 0) -> Tensor:
    shape = np.maximum(np.max([array.shape for array in arrays], axis=0), 1)
    padded = np.full((len(arrays), *shape), fill, dtype=arrays[0].dtype)
    for target, array in zip(padded, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)


def _padding(indices: Tensor, dtype: torch.dtype) -> Tensor:
    return ((indices == 0) * -1e4).to(dtype)[:, None, None]


def _loss(extractor: Extractor, batch: list[Lesson], judged_outputs: dict[str, Flags]) -> Tensor:
    pieces, features, firsts = map(_padded, zip(*(lesson.words for lesson in batch), strict=True))
    spans, roles, pair_features = map(_padded, zip(*(lesson.pairs for lesson in batch), strict=True))
    # Hiding some words, and some of what the parser says, keeps the model from leaning on either.
    masked = pieces.masked_fill((torch.rand(pieces.shape) < MASK_SHARE) & (pieces > MASK_PIECE), MASK_PIECE)
    features = features * (torch.rand(features.shape) > DROPOUT)
    fast = torch.cpu._is_avx512_bf16_supported()
    dtype = torch.bfloat16 if fast else torch.float32
    with torch.autocast("cpu", torch.bfloat16, enabled=fast):
        words, tags = extractor.encoder(masked, features, firsts, _padding(pieces, dtype))
        words = functional.dropout(words.to(dtype), DROPOUT)
        stated, implied, vectors = extractor.scorer(words, spans, roles, pair_features, _padding(firsts, dtype))
    coverage = batch[0].coverage
    if coverage == "pairs":
        return _naming_loss(stated.float()[:, 0], extractor.classifier(vectors.float()[:, 0]), batch)
    allowed = _padded([lesson.allowed_tags for lesson in batch], fill=True)
    tagging: Tensor = -tags.float().log_softmax(-1).masked_fill(~allowed, -1e4).logsumexp(-1).sum()
    logits = (stated if coverage == "stated" else implied).float()
    return (tagging + _finding_loss(logits, batch, judged_outputs[coverage])) / (BATCH_PIECES / 8)


def _naming_loss(stated: Tensor, own: Tensor, batch: list[Lesson]) -> Tensor:
    """Pair data has no negatives, so it only ranks relations: centring keeps it from moving the threshold of *none*."""
    shared = functional.pad(stated - stated.mean(1, keepdim=True), (0, own.shape[1] - stated.shape[1]))
    targets = torch.tensor([lesson.bags[0][0][1] for lesson in batch])
    return functional.cross_entropy(shared + own, targets, label_smoothing=0.02)


def _finding_loss(logits: Tensor, batch: list[Lesson], judged_outputs: Flags) -> Tensor:
    """Each fact is stated by its best pair of mentions, and every judged cell outside the facts is false."""
    false = _padded([lesson.judged for lesson in batch])[:, :, None] & torch.from_numpy(judged_outputs)
    false[:, :, SAME_OUTPUT] = _padded([lesson.same_judged for lesson in batch])
    bags = [(row, bag) for row, lesson in enumerate(batch) for bag in lesson.bags]
    cells = torch.tensor(
        [(number, row, *cell) for number, (row, bag) in enumerate(bags) for cell in bag], dtype=torch.long
    )
    numbers, *where = cells.view(-1, 4).T
    false[tuple(where)] = False
    best = logits.new_zeros(len(bags)).scatter_reduce(0, numbers, logits[tuple(where)], "amax", include_self=False)
    return functional.softplus(-best).sum() + (functional.softplus(logits) * false).sum()
