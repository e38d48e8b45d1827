"""Which pairs of a sentence's mentions are worth scoring."""

from collections.abc import Sequence

from kgbuild.records.mentions import Mention

MAX_MENTIONS_APART = 12
LEADING_MENTIONS = 2
ATTRIBUTES = frozenset({"Date", "Role"})


def candidate_pairs(mentions: Sequence[Mention]) -> list[tuple[int, int]]:
    """Mentions pair with their neighbours and with the first few, which are most often the subject of a long list."""
    return [
        (first, second)
        for first, one in enumerate(mentions)
        for second in range(first + 1, len(mentions))
        if (first < LEADING_MENTIONS or second - first <= MAX_MENTIONS_APART)
        and not (one.type in ATTRIBUTES and mentions[second].type in ATTRIBUTES)
    ]
