"""Distant supervision: finds a knowledge base's entities in a corpus by name, and labels their pairs with its facts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from kgbuild.entities.names import name_words
from kgbuild.parsing.pieces import split_into_pieces
from kgbuild.records.mentions import LabelledEntity, LabelledText
from kgbuild.records.text import Triple

MAX_NAME_WORDS = 8
MAX_SENTENCE_CHARACTERS = 400
_WORD = re.compile(r"\w[\w.'&+#]*(?<![.'])(?<!'s)")
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d)\"]{2}[.!?])\s(?=[A-Z\"])")


class Linker:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._relations: dict[tuple[tuple[str, ...], tuple[str, ...]], set[str]] = defaultdict(set)
        self._capitalised: dict[tuple[str, ...], bool] = {}
        for subject, relation, object_ in triples:
            self._relations[name_words(subject), name_words(object_)].add(relation)
            self._capitalised |= {name_words(name): name[:1].isupper() for name in (subject, object_)}
        self._prefixes = {name[:length] for name in self._capitalised for length in range(1, MAX_NAME_WORDS + 1)}

    def label(self, text: str, coverage: Literal["document", "pairs"]) -> Iterator[LabelledText]:
        """The sentences that name two entities. Only these need parsing.

        With "pairs" coverage the two must be related. With "document" coverage, two that are not count as *none*.
        """
        for piece in split_into_pieces(text):
            for sentence in _SENTENCE_BREAK.split(piece.text):
                found = self._find(sentence) if len(sentence) <= MAX_SENTENCE_CHARACTERS else {}
                facts = [
                    (first, relation, second)
                    for first, subject in enumerate(found)
                    for second, object_ in enumerate(found)
                    if first != second
                    for relation in sorted(self._relations.get((subject, object_), ()))
                ]
                if facts or (coverage == "document" and len(found) > 1):
                    yield LabelledText(
                        sentence, [LabelledEntity("Thing", spans) for spans in found.values()], facts, coverage
                    )

    def _find(self, sentence: str) -> dict[tuple[str, ...], list[tuple[int, int]]]:
        words = list(_WORD.finditer(sentence))
        found, free = defaultdict(list), 0
        for start, first in enumerate(words):
            key: tuple[str, ...] = ()
            longest = None
            for end, word in enumerate(words[start : start + MAX_NAME_WORDS] if start >= free else (), start + 1):
                key += name_words(word[0])
                if key not in self._prefixes:
                    break
                if key in self._capitalised and not (self._capitalised[key] and first[0].islower()):
                    longest, free = (key, word.end()), end
            if longest:
                found[longest[0]].append((first.start(), longest[1]))
        return found
