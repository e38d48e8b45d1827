"""The relations that each pair may state, with the pre-trained model's belief in each: the autoencoder's prior."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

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

Value = TypeVar("Value")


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

    def where(self, rows: NDArray[np.bool_] | NDArray[np.int64]) -> "Candidates":
        return Candidates(self.pairs[rows], self.states[rows], self.logits[rows])


def known_signals(pairs: Sequence[LinkedPair], model: PretrainedModel) -> tuple[Candidates, Floats]:
    """The extractor's candidates that fit their entities' types, and the `SIGNALS` of each."""
    every_state = np.arange(2 * len(model.relations))
    kinds, kind_of = _numbered(linked[2:4] for linked in pairs)
    fitting = np.array([np.isin(every_state, fitting_states(model.relations, *kind)) for kind in kinds], dtype=bool)
    fitting = fitting.reshape(len(kinds), len(every_state))
    entities, ends = _numbered(end for linked in pairs for end in linked[:2])
    firsts, seconds = ends[::2], ends[1::2]

    scored = _scored_states(pairs)
    scored = scored.where((scored.states >= 0) & (scored.states < len(every_state)))
    candidates = scored.where(fitting[kind_of[scored.pairs], scored.states] & (firsts != seconds)[scored.pairs])
    claims = (firsts * len(entities) + seconds)[candidates.pairs] * len(every_state) + candidates.states
    groups = np.unique(claims, return_inverse=True)[1]
    own = [pairs[number] for number in candidates.pairs]
    averages, has_path = _average_embeddings([linked.pair.embedding for linked in own], groups, model)
    glore = np.zeros(len(own), dtype=np.float32)
    for start in range(0, len(own), BLOCK):
        part = slice(start, start + BLOCK)
        fits = fitting[kind_of[candidates.pairs[part]]]
        glore[part] = model.combination.path_logits(averages[groups[part]], candidates.states[part], fits)
    reliability, *traits = np.fromiter(map(_traits, own), (np.float32, 4)).T
    support = np.log(np.bincount(groups, candidates.logits > 0)[groups].clip(1, 4))
    columns = candidates.logits.clip(max=LOGIT_RANGE), glore * has_path, has_path, reliability, support
    return candidates, np.stack([*columns, *traits], axis=1, dtype=np.float32)


def _numbered(values: Iterable[Value]) -> tuple[list[Value], NDArray[np.int64]]:
    numbers: dict[Value, int] = {}
    each = np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int64)
    return list(numbers), each


def _scored_states(pairs: Sequence[LinkedPair]) -> Candidates:
    scores = [linked.pair.scores for linked in pairs]
    return Candidates(
        np.repeat(np.arange(len(pairs)), np.fromiter(map(len, scores), np.int64)),
        np.fromiter(chain.from_iterable(scores), np.int64),
        np.fromiter(chain.from_iterable(map(dict.values, scores)), np.float32),
    )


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
    for start in range(0, len(embeddings), BLOCK):
        part = slice(start, start + BLOCK)
        vectors = np.frombuffer(b"".join(embeddings[part]), np.float16).reshape(-1, size).astype(np.float32)
        np.add.at(totals, groups[part][has_path[part]], vectors)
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
    scored = [pairs[number].pair for number in known.pairs]
    worded = np.array([" " in pair.path for pair in scored], dtype=bool)
    plain = worded & (signals[:, 0] > PLAIN_EXTRACTOR) & (signals[:, 1] > PLAIN_GLORE)
    logits[plain] = logits[plain].clip(min=PLAIN_LOGIT)
    logits -= LOOSE_PENALTY * np.array([pair.passage >= OPENING and not pair.is_within(2) for pair in scored])
    rows = np.array(list(_worded_candidates(pairs, model, wordings)), dtype=np.float64).reshape(-1, 3)
    numbers = np.concatenate([known.pairs, rows[:, 0].astype(np.int64)])
    states = np.concatenate([known.states, rows[:, 1].astype(np.int64)])
    logits = np.concatenate([logits, rows[:, 2]], dtype=np.float32)
    ordered = Candidates(numbers, states, logits).where(np.lexsort((-logits, states, numbers)))
    return ordered.where((np.diff(ordered.pairs, prepend=-1) != 0) | (np.diff(ordered.states, prepend=-1) != 0))


def _worded_candidates(
    pairs: Sequence[LinkedPair], model: PretrainedModel, wordings: Mapping[str, Wording]
) -> Iterator[tuple[int, int, float]]:
    """The pair, state and logit of each use of one of the workspace's wordings."""
    for number, linked in enumerate(pairs):
        pair = linked.pair
        wording = wordings.get(pair.predicate.lstrip("<")) or wordings.get(typed_path(linked))
        if not wording or linked.first == linked.second:
            continue
        logit = ANCHORED_LOGIT if wording.anchored else open_logit(linked)
        forward = wording.forward != (pair.predicate.startswith("<") and pair.predicate[1:] in wordings)
        if wording.relation < len(model.relations):
            known = model.relations[wording.relation]
            forward = forward or known.symmetric
            if state_of(wording.relation, forward) not in fitting_states([known], *linked[2:4]):
                continue
        if logit is not None:
            yield number, state_of(wording.relation, forward), OPEN_WEIGHT * min(logit, LOGIT_RANGE) + OPEN_BIAS


def typed_path(linked: LinkedPair) -> str:
    return f"{linked.first_type} {linked.pair.path} {linked.second_type}"


def feature_indices(
    pairs: Sequence[LinkedPair], candidates: Candidates
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """g(r, x) of equation 1, hashed: the weights that the candidates touch, and how many each touches."""
    own = [pairs[number].pair.features for number in candidates.pairs]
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
