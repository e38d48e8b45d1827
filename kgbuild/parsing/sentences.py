"""Runs a parser over documents and gives sentences of bounded length, aligned to the documents' text."""

from collections.abc import Iterator, Sequence

from kgbuild.parsing.pieces import Piece, split_into_pieces
from kgbuild.records.text import Document, Parser, Sentence, Token

MAX_SENTENCE_WORDS = 150
SENTENCE_ENDS = tuple(".!?…\"')];")


def parse_documents(parser: Parser, documents: Sequence[Document]) -> Iterator[list[Sentence]]:
    """Each document's sentences, in order."""
    pieces = [split_into_pieces(document.text) if document.sentences is None else [] for document in documents]
    parses = parser.parse(piece.text for own in pieces for piece in own)
    for document, own in zip(documents, pieces, strict=True):
        parsed = document.sentences or [
            _aligned(sentence, piece) for piece in own for sentence in _rejoined(next(parses))
        ]
        yield [part for sentence in parsed for part in _bounded(sentence)]


def _rejoined(sentences: list[Sentence]) -> list[Sentence]:
    """Parsers break sentences inside titles, at a capitalised word with no full stop before it."""
    joined: list[Sentence] = []
    for sentence in sentences:
        if not joined or joined[-1][-1].text.endswith(SENTENCE_ENDS):
            joined.append(sentence)
            continue
        shift = len(joined[-1])
        joined[-1] += tuple(token._replace(head=token.head + shift) if token.head >= 0 else token for token in sentence)
    return joined


def _aligned(sentence: Sentence, piece: Piece) -> Sentence:
    origin = piece.origin
    return tuple(Token(token.text, origin(token.start), origin(token.end - 1) + 1, *token[3:]) for token in sentence)


def _bounded(sentence: Sentence) -> Iterator[Sentence]:
    if len(sentence) <= MAX_SENTENCE_WORDS:
        yield sentence
        return
    for start in range(0, len(sentence), MAX_SENTENCE_WORDS):
        yield tuple(
            token._replace(head=token.head - start if start <= token.head < start + MAX_SENTENCE_WORDS else -1)
            for token in sentence[start : start + MAX_SENTENCE_WORDS]
        )
