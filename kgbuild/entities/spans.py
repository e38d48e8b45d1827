"""Repairs the spans that the tagger finds, and adds the user's terms."""

import re
from collections.abc import Sequence

from kgbuild.entities.dates import normalize_date
from kgbuild.entities.names import identity_key, name_key
from kgbuild.entities.people import SUFFIXES
from kgbuild.records.mentions import Mention
from kgbuild.records.text import Sentence, Term

COURTESY_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "sir", "dame", "president", "senator", "sen", "rev"})
LOOSE_ENDS = frozenset({",", ";", ":", "-", "–", "—", "(", "/", "and", "of", "the", "in", "for", "&"})
_LETTERS = re.compile(r"\w+[+#]*")


def repair(sentence: Sentence, mention: Mention) -> Mention | None:
    if mention.anaphor:
        return mention
    start, end = mention.start, mention.end
    while start < end and _is_loose_start(sentence, start, end, mention.type):
        start += 1
    while start < end and _is_loose_end(sentence, start, end, mention.type):
        end -= 1
    if start == end:
        return None
    if mention.type == "Person" and end < len(sentence) and sentence[end].text.lower().rstrip(".") in SUFFIXES:
        end += 1
    repaired = mention._replace(start=start, end=end)
    text = repaired.text(sentence)
    if end - start > 1 and mention.type in ("Person", "Place") and identity_key(text) != name_key(text):
        repaired = repaired._replace(type="Organization")  # it ends in a legal form
    if text.count('"') == 1 or not any(map(str.isalnum, text)) or text.count("(") != text.count(")"):
        return None
    return None if mention.type == "Date" and not normalize_date(text) else repaired


def _is_loose_start(sentence: Sentence, start: int, end: int, entity_type: str) -> bool:
    word = sentence[start].text
    if entity_type == "Person" and end - start > 1 and word.lower().rstrip(".") in COURTESY_TITLES:
        return True
    return (
        word in LOOSE_ENDS or word in ('"', "'", ")") or (word == "The" and entity_type not in ("Work", "Organization"))
    )


def _is_loose_end(sentence: Sentence, start: int, end: int, entity_type: str) -> bool:
    word = sentence[end - 1].text
    if entity_type == "Role" and end - start > 1 and word.lower().rstrip(".") in ("dr", "mr", "sir", "to", "at", "on"):
        return True
    possessive = word in ("'s", "'") and entity_type in ("Person", "Place")
    unpaired = word == '"' and sum(token.text == '"' for token in sentence[start:end]) % 2 == 1
    return possessive or unpaired or word in LOOSE_ENDS or (word == "." and end == len(sentence))


def _with_whole_laws(sentence: Sentence, mentions: Sequence[Mention]) -> list[Mention]:
    """The tagger cuts "Care and Reconciliation Act" in two at the "and", where the parser does not."""
    joined: list[Mention] = []
    for mention in mentions:
        rest = sentence[joined[-1].end : mention.end] if joined else ()
        if rest and not mention.anaphor and all(token.ner == "I-LAW" for token in rest):
            joined[-1] = mention._replace(start=joined[-1].start, type="Concept")
        else:
            joined.append(mention)
    return joined


class TermFinder:
    """Finds terms whatever their case, hyphens or plural. An all-capital term must be written in capitals."""

    def __init__(self, terms: Sequence[Term]) -> None:
        spellings = [(spelling, term) for term in terms for spelling in (*term.aliases, term.name)]
        self._terms = {_folded(spelling): (term, spelling.isupper()) for spelling, term in spellings}
        self._prefixes = {key[:length] for key in self._terms for length in range(1, len(key) + 1)}

    def find(self, sentence: Sentence) -> list[Mention]:
        found: list[Mention] = []
        if not self._terms:
            return found
        words = [_folded(token.text) for token in sentence]
        for start in range(len(sentence)):
            if words[start] and (not found or start >= found[-1].end):
                found += self._starting_at(sentence, words, start)[-1:]
        return found

    def _starting_at(self, sentence: Sentence, words: list[str], start: int) -> list[Mention]:
        matches, key = [], ""
        for end, token in enumerate(sentence[start:], start + 1):
            if not words[end - 1] and token.text not in "-–/+#":
                break
            word = words[end - 1] or (token.text if token.text in "+#" else "")
            singular = _folded(token.lemma) if token.xpos in ("NNS", "NNPS") else word
            term, capitals = self._terms.get(key + word) or self._terms.get(key + singular) or (None, False)
            if term and word and not (capitals and sentence[start].text.islower()):
                matches.append(Mention(start, end, term.type, term=term.name))
            key += word
            if key not in self._prefixes:
                break
        return matches


def _folded(text: str) -> str:
    return "".join(_LETTERS.findall(text.casefold()))


def settle_mentions(sentence: Sentence, tagged: Sequence[Mention], terms: Sequence[Mention]) -> list[Mention]:
    """Terms and repaired spans, in order and without overlap. A term gives way only to a longer name around it."""
    repaired = [fixed for mention in _with_whole_laws(sentence, tagged) if (fixed := repair(sentence, mention))]
    names = [mention for mention in repaired if mention.type != "Concept" and sentence[mention.start].text[0].isupper()]
    free = [
        term
        for term in terms
        if not any(
            name.start <= term.start and term.end < name.end and sentence[name.end - 1].text.istitle() for name in names
        )
    ]
    settled: list[Mention] = []
    for mention in (*free, *repaired):
        if all(mention.end <= other.start or other.end <= mention.start for other in settled):
            settled.append(mention)
    return sorted(settled, key=lambda mention: mention.start)
