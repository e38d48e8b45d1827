"""What Stanza's output and CoNLL-U files have in common: multi-word tokens and BIOES tags."""

from collections.abc import Sequence
from itertools import accumulate, pairwise


def word_spans(token: str, start: int, words: Sequence[str]) -> list[tuple[int, int]]:
    """Where each word of a token lies. Words that don't spell it ("will not" for "won't") share all of it."""
    if "".join(words).lower() != token.lower():
        return [(start, start + len(token))] * len(words)
    return list(pairwise(accumulate(map(len, words), initial=start)))


def bio_tag(tag: str | None) -> str:
    boundary, _, kind = (tag or "").partition("-")
    return f"{'B' if boundary in ('B', 'S', 'U') else 'I'}-{kind}" if kind else "O"
