"""Finds a marked pair in the parse of its text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgbuild.pairing.paths import Paths
from kgbuild.parsing.sentences import MAX_SENTENCE_WORDS, parse_documents
from kgbuild.records.mentions import Mention, mention_at
from kgbuild.records.text import Document, MarkedPair, Parser, Sentence, Token

Span = tuple[int, int]


class ParsedPair(NamedTuple):
    paths: Paths
    """Its two mentions are in the order of the text."""
    subject: int
    """Which of them is the subject: 0 or 1."""

    @property
    def ends(self) -> tuple[int, int]:
        return self.subject, 1 - self.subject


def parse_pairs(parser: Parser, pairs: Sequence[MarkedPair]) -> Iterator[ParsedPair]:
    """A text that several pairs share is parsed once."""
    texts = list(dict.fromkeys(pair.text for pair in pairs))
    parses = dict(zip(texts, parse_documents(parser, list(map(Document, texts))), strict=True))
    return (locate(pair, parses[pair.text]) for pair in pairs)


def locate(pair: MarkedPair, sentences: Sequence[Sentence]) -> ParsedPair:
    spans = sorted([pair.subject, pair.object])
    holders = [sentence for sentence in sentences if any(mention_at(sentence, span, "") for span in spans)]
    sentence = _joined(holders)
    if len(sentence) > 2 * MAX_SENTENCE_WORDS or not all(mention_at(sentence, span, "") for span in spans):
        # The parser never saw a mention, such as a citation mark, or one runs on for pages: both stand alone.
        sentence = tuple(_unparsed(pair.text, span) for span in spans)
        mentions = [Mention(word, word + 1, "O") for word in (0, 1)]
    else:
        mentions = [_typed(found, sentence) for span in spans if (found := mention_at(sentence, span, ""))]
    return ParsedPair(Paths(sentence, mentions), spans.index(pair.subject))


def _joined(sentences: Sequence[Sentence]) -> Sentence:
    """Several sentences as one, with a root each."""
    words: list[Token] = []
    for sentence in sentences:
        shift = len(words)
        words += [token._replace(head=token.head + shift) if shift and token.head >= 0 else token for token in sentence]
    return tuple(words)


def _typed(mention: Mention, sentence: Sentence) -> Mention:
    return mention._replace(type=sentence[mention.head(sentence)].ner.rpartition("-")[2])


def _unparsed(text: str, span: Span) -> Token:
    return Token(text[slice(*span)], *span, text[slice(*span)], "X", "XX", -1, "root", "O")
