"""The relations that each pair may state, with the pre-trained model's belief in each: the autoencoder's prior."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.embedding.combination import LOGIT_RANGE, Floats
from kgbuild.extraction.states import OPEN, fitting_states, relation_of, state_of
from kgbuild.pretrained_model import PretrainedModel
from kgbuild.records.analysis import LinkedPair

FEATURE_WEIGHTS = 1 << 18
OPEN_WEIGHT, OPEN_BIAS = 0.6, -0.6
"""No gold lists discovered relations, so these follow the known relations' calibration, roughly."""
ANCHORED_LOGIT = 4.0
"""The belief in a wording that the user's own facts vouch for."""
PLAIN_EXTRACTOR, PLAIN_GLORE, PLAIN_LOGIT = 2.0, -1.5, 0.5
"""Re-DocRED omits most homes, employers and head offices, and calibration on it would hide even "X is based in Y".

So a wording on which the extractor and GloRE agree keeps at least this logit.
"""
OPENING, LOOSE_PENALTY = 12, 0.8
"""The calibration has seen only openings of articles, where names far apart in a sentence are still mostly related.

Past that many sentences they often are not, and lose this much of their logit.
"""
BLOCK = 20_000


class Wording(NamedTuple):
    """What a predicate, or a path, means in this workspace."""

    relation: int
    forward: bool
    """Whether the predicate's subject, or the path's start, is the relation's subject."""
    anchored: bool = False


class Candidates(NamedTuple):
    """One row for each pair and state, in the order of the pairs."""

    pairs: NDArray[np.int64]
    states: NDArray[np.int64]
    logits: Floats


def known_signals(pairs: Sequence[LinkedPair], model: PretrainedModel) -> tuple[Candidates, Floats]:
    """The extractor's candidates that fit their entities' types, and the `SIGNALS` of each."""
    states = 2 * len(model.relations)

    @cache
    def fitting(first_type: str, second_type: str) -> NDArray[np.bool_]:
        return np.isin(np.arange(states), fitting_states(model.relations, first_type, second_type))

    rows = [
        (number, state, logit, fits)
        for number, (first, second, first_type, second_type, pair) in enumerate(pairs)
        if pair.scores and first != second
        for fits in [fitting(first_type, second_type)]
        for state, logit in pair.scores.items()
        if 0 <= state < states and fits[state]
    ]
    candidates = _as_arrays([row[:3] for row in rows])
    claims: dict[tuple[str, str, int], int] = {}
    groups = np.array([claims.setdefault((*pairs[row[0]][:2], row[1]), len(claims)) for row in rows], dtype=np.int64)
    averages, has_path = _average_embeddings([pairs[row[0]].pair.embedding for row in rows], groups, model)
    glore = np.zeros(len(rows), dtype=np.float32)
    for start in range(0, len(rows), BLOCK):
        part = slice(start, start + BLOCK)
        fits = np.array([row[3] for row in rows[part]])
        glore[part] = model.combination.path_logits(averages[groups[part]], candidates.states[part], fits)
    reliability, *traits = np.array([_traits(pairs[row[0]]) for row in rows]).reshape(-1, 4).T
    support = np.log(np.bincount(groups, candidates.logits > 0)[groups].clip(1, 4))
    columns = candidates.logits.clip(max=LOGIT_RANGE), glore * has_path, has_path, reliability, support
    return candidates, np.stack([*columns, *traits], axis=1).astype(np.float32)


def _traits(linked: LinkedPair) -> tuple[float, bool, bool, bool]:
    pair = linked.pair
    return pair.reliability, bool(pair.antecedents), pair.passage == 0, "Concept" in linked[2:4]


def _average_embeddings(
    embeddings: list[bytes], groups: NDArray[np.int64], model: PretrainedModel
) -> tuple[Floats, NDArray[np.bool_]]:
    """§4.1's average, over the sentences that may state a claim. The pair's other sentences would only dilute it."""
    size = model.combination.projection.shape[1]
    has_path = np.array(list(map(bool, embeddings)), dtype=bool)
    totals = np.zeros((groups.max(initial=0) + 1, size), dtype=np.float32)
    np.add.at(
        totals, groups[has_path], np.frombuffer(b"".join(embeddings), np.float16).reshape(-1, size).astype(np.float32)
    )
    totals /= np.bincount(groups[has_path], minlength=len(totals)).clip(1)[:, None]
    return totals, has_path


def open_logit(linked: LinkedPair) -> float | None:
    """The extractor's belief that the pair's predicate is a whole statement about its ends."""
    pair = linked.pair
    return pair.scores.get(state_of(OPEN, not pair.predicate.startswith("<"))) if pair.predicate else None


def prior_candidates(
    pairs: Sequence[LinkedPair], model: PretrainedModel, wordings: Mapping[str, Wording]
) -> Candidates:
    known, signals = known_signals(pairs, model)
    logits = model.combination.logits(signals, known.states // 2)
    scored = [pairs[number].pair for number in known.pairs.tolist()]
    worded = np.array([" " in pair.path for pair in scored], dtype=bool)
    plain = worded & (signals[:, 0] > PLAIN_EXTRACTOR) & (signals[:, 1] > PLAIN_GLORE)
    logits[plain] = logits[plain].clip(min=PLAIN_LOGIT)
    logits -= LOOSE_PENALTY * np.array([pair.passage >= OPENING and not pair.is_within(2) for pair in scored])
    best = dict(zip(zip(known.pairs.tolist(), known.states.tolist(), strict=True), logits.tolist(), strict=True))
    for number, linked in enumerate(pairs):
        pair = linked.pair
        wording = wordings.get(pair.predicate.lstrip("<")) or wordings.get(typed_path(linked))
        if not wording or linked.first == linked.second:
            continue
        logit = ANCHORED_LOGIT if wording.anchored else open_logit(linked)
        forward = wording.forward != (pair.predicate.startswith("<") and pair.predicate[1:] in wordings)
        if wording.relation < len(model.relations):
            forward = forward or model.relations[wording.relation].symmetric
            if state_of(wording.relation, forward) not in fitting_states(
                [model.relations[wording.relation]], *linked[2:4]
            ):
                continue
        if logit is not None:
            logit = OPEN_WEIGHT * min(logit, LOGIT_RANGE) + OPEN_BIAS
            key = number, state_of(wording.relation, forward)
            best[key] = max(logit, best.get(key, logit))
    return _as_arrays([(*key, logit) for key, logit in sorted(best.items())])


def typed_path(linked: LinkedPair) -> str:
    return f"{linked.first_type} {linked.pair.path} {linked.second_type}"


def _as_arrays(rows: Sequence[tuple[int, int, float]]) -> Candidates:
    table = np.array(rows, dtype=np.float64).reshape(-1, 3)
    return Candidates(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2].astype(np.float32))


def feature_indices(
    pairs: Sequence[LinkedPair], candidates: Candidates
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """g(r, x) of equation 1, hashed: the weights that the candidates touch, and how many each touches."""
    own = [pairs[number].pair.features for number in candidates.pairs.tolist()]
    counts = np.array(list(map(len, own)), dtype=np.int64) // 4
    indices = np.repeat((104_729 * candidates.states).astype(np.uint32), counts)
    indices += np.frombuffer(b"".join(own), "<u4")
    indices %= FEATURE_WEIGHTS
    return indices, counts


def claims_of(
    pairs: Sequence[LinkedPair], candidates: Candidates, symmetric: set[int]
) -> dict[tuple[str, int, str], list[int]]:
    """Each triple that some candidate claims, with those candidates' rows."""
    claims = defaultdict(list)
    for row, (number, state) in enumerate(zip(candidates.pairs.tolist(), candidates.states.tolist(), strict=True)):
        relation, forward = relation_of(state)
        first, second = pairs[number][:2]
        forward = first < second if relation in symmetric else forward
        claims[(first, relation, second) if forward else (second, relation, first)].append(row)
    return claims
