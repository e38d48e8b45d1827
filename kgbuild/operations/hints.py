"""What the text gives link prediction beside its facts."""

from collections.abc import Iterator, Sequence

from kgbuild.completion.records import Mention
from kgbuild.ledger.snapshot import PathRow
from kgbuild.operations.corpus import Corpus
from kgbuild.records.analysis import Statement

LEAST_LOGIT = 0.7
"""The extractor's own. A hint below it owes its confidence to how common its relation is."""


def textual_evidence(
    corpus: Corpus, statements: Sequence[Statement], hints: Sequence[Statement], paths: Sequence[PathRow]
) -> Iterator[Mention]:
    """Credible hints, and the paths of all pairs whose sentence gave no fact about them."""
    spent, claimed = set(), set()
    for statement in statements:
        for index, _ in statement.sources:
            chunk = corpus.chunk_of(index).id
            spent.add((chunk, *corpus.pairs[index][:2]))
            claimed.add((chunk, statement.relation_id, statement.object))

    def is_spent(chunk: str, one: str, other: str) -> bool:
        return (chunk, one, other) in spent or (chunk, other, one) in spent

    for hint in hints:
        index = hint.sources[0][0]
        pair, chunk = corpus.pairs[index].pair, corpus.chunk_of(index).id
        # In "Obama was elected president and Biden vice president", the second office has its holder already.
        is_free = not is_spent(chunk, hint.subject, hint.object) and (chunk, *hint[1:3]) not in claimed
        if is_free and pair.is_within(1) and max(pair.scores.values(), default=0) >= LEAST_LOGIT:
            yield Mention(hint.subject, hint.object, chunk, None, hint.relation_id, hint.confidence)
    rows = {row.path: number for number, row in enumerate(paths)}
    for index, (first, second, _, _, pair) in enumerate(corpus.pairs):
        if pair.path and not is_spent(chunk := corpus.chunk_of(index).id, first, second):
            yield Mention(first, second, chunk, rows[pair.path])
