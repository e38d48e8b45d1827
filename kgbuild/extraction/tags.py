"""The tags with which the extractor marks mentions, and the mentions that tag scores spell."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from kgbuild.records.graph import ENTITY_TYPES
from kgbuild.records.mentions import Mention
from kgbuild.records.text import Sentence

TYPES = len(ENTITY_TYPES)
OUTSIDE, BEGINS, INSIDE, ANAPHOR, TAGS = 0, 1, 1 + TYPES, 1 + 2 * TYPES, 1 + 3 * TYPES
PERSONAL_PRONOUNS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}
# Training marks an anaphor only where it is part of a fact, so even a modest probability is worth a look.
LEAST_ANAPHOR_PROBABILITY = 0.2


def decode_mentions(sentence: Sentence, logits: NDArray[np.float32]) -> list[Mention]:
    """Boundaries are settled first and types second, so that doubt about a type never cuts a name in two."""
    tags = softmax(logits, axis=1)
    begins, inside, anaphor = tags[:, BEGINS:INSIDE], tags[:, INSIDE:ANAPHOR], tags[:, ANAPHOR:]
    boundaries = np.stack([tags[:, OUTSIDE] + anaphor.sum(1), begins.sum(1), inside.sum(1)], axis=1)
    chosen = _best_boundaries(np.log(boundaries + 1e-9).tolist())
    certainty = boundaries[np.arange(len(sentence)), chosen]
    anaphoric = anaphor.sum(1).tolist()
    mentions = []
    for start, token in enumerate(sentence):
        if chosen[start] == 1:
            end = start + 1
            while end < len(sentence) and chosen[end] == 2:
                end += 1
            kind = int((begins[start:end] + inside[start:end]).sum(0).argmax())
            ends_here = 1 - boundaries[end, 2] if end < len(sentence) else 1
            mentions.append(
                Mention(start, end, ENTITY_TYPES[kind], False, float(min(*certainty[start:end], ends_here)))
            )
        elif chosen[start] == 0 and token.text.lower() in PERSONAL_PRONOUNS:
            mentions.append(Mention(start, start + 1, "Person", anaphor=True))
        elif chosen[start] == 0 and anaphoric[start] >= LEAST_ANAPHOR_PROBABILITY:
            mentions.append(Mention(start, start + 1, ENTITY_TYPES[int(anaphor[start].argmax())], anaphor=True))
    return mentions


def _best_boundaries(scores: list[list[float]]) -> list[int]:
    """The likeliest sequence of outside (0), begin (1) and inside (2) in which no inside follows an outside."""
    totals, pointers = [0.0, -np.inf, -np.inf], []
    for outside, begin, inside in scores:
        within = 1 if totals[1] >= totals[2] else 2
        best = 0 if totals[0] >= totals[within] else within
        pointers.append((best, best, within))
        totals = [totals[best] + outside, totals[best] + begin, totals[within] + inside]
    chosen = [totals.index(max(totals))]
    for pointer in reversed(pointers[1:]):
        chosen.append(pointer[chosen[-1]])
    return chosen[::-1]
