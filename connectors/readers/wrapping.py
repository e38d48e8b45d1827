"""Joins lines that were broken only to fit a width, and mends the words that the breaks divided."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median

NARROWEST, WIDEST = 18, 170
"""The widths, in characters, at which text is wrapped."""
LONGER_THAN_HEADINGS = 36
FULL_SHARE = 0.85
"""Lines copied from a proportional font vary in length, so a full one need not reach the longest."""

LIST_MARKER = re.compile(r"\s*(?:[-*+•◦▪●·]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)\]]*(?:\[\w{1,4}\])*\s*$")
_ANY_SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]*(?:\s|\[|$)")
_OPEN_END = re.compile(
    r"(?:[,\u00ad]|[^\W\d][-‐]|\b(?:a|an|the|of|in|on|at|to|for|from|by|with|as|and|or|that|is|was|are|were|his|her"
    r"|its|their))\s*$"
)
_TABLE_ROW = re.compile(r"[^\s.]\s{4,}\S|\S\t+\S|\|.*\|")
_DIVIDED = re.compile(r"\b(\w{1,40})([-‐\u00ad])[ \t]*\n[ \t]*(?=(\w+))")
_WORD = re.compile(r"\w+(?:-\w+)*")
_COMPOUND_STARTS = frozenset({"well", "self", "half", "all", "then", "vice", "so", "first", "second", "third", "high"})
_COMPOUND_ENDS = frozenset({"based", "born", "known", "owned", "elect", "year", "old", "term", "winning", "founder"})


def ends_sentence(line: str) -> bool:
    return _SENTENCE_END.search(line[-40:]) is not None


def runs_on(line: str, following: str) -> bool:
    """Whether the wording alone shows that a sentence goes on across the break."""
    first_word = following.split(maxsplit=1)[0]
    starts_low = first_word[0].islower() and first_word.islower() and not {"@", "/"} & set(first_word)
    return not ends_sentence(line) and (starts_low or _OPEN_END.search(line[-40:]) is not None)


class Mender:
    """Tells a divided word from a compound by how the rest of the text spells it."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(_DIVIDED.sub(r"\1_", self._text).lower()))

    def join(self, lines: str) -> str:
        """The lines of one paragraph as one line."""
        mended = _DIVIDED.sub(lambda match: match[1] + self._joint(*match.groups()), lines)
        return " ".join(line.strip() for line in mended.split("\n"))

    def _joint(self, start: str, hyphen: str, end: str) -> str:
        if hyphen == "\u00ad" or (start + end).lower() in self._words:
            return ""
        if end == "and":
            return "- "
        is_compound = (
            not (start.isalpha() and end[0].islower())
            or f"{start}-{end}".lower() in self._words
            or start.lower() in _COMPOUND_STARTS
            or end in _COMPOUND_ENDS
            or (min(len(start), len(end)) > 3 and {start.lower(), end} <= self._words)
        )
        return "-" if is_compound else ""


def unwrap(text: str) -> str:
    """Text with one paragraph a line. Text that is not hard-wrapped comes back as it is."""
    runs = [list(run) for _, run in groupby(text.split("\n"), _may_be_wrapped)]
    widths = [_wrap_width(run) for run in runs]
    wrapped = [(run, width) for run, width in zip(runs, widths, strict=True) if width]
    if not wrapped:
        return text
    # In a file that is mostly wrapped, a paragraph too short to show it is wrapped as well.
    is_mostly_wrapped = 2 * sum(len(line) for run, _ in wrapped for line in run) > len(text)
    usual = int(median(width for _, width in wrapped)) if is_mostly_wrapped else 0
    if not is_mostly_wrapped:  # two or three odd lines among long paragraphs are a list or a caption
        widths = [width if len(run) > 3 else 0 for run, width in zip(runs, widths, strict=True)]
    mender = Mender(text)
    return "\n".join(
        mender.join("\n".join(paragraph)) if len(paragraph) > 1 else paragraph[0]
        for run, width in zip(runs, widths, strict=True)
        for paragraph in _paragraphs(run, max(width, usual) if _may_be_wrapped(run[0]) else 0)
    )


def _may_be_wrapped(line: str) -> bool:
    return len(line) <= WIDEST and any(map(str.isalnum, line)) and not _TABLE_ROW.search(line)


def _wrap_width(run: Sequence[str]) -> int:
    """The width at which these lines were wrapped, or 0 if too few of their breaks fall inside sentences."""
    if len(run) < 2 or not _may_be_wrapped(run[0]) or not any(map(_ANY_SENTENCE_END.search, run)):
        return 0
    width = sorted(len(line.rstrip()) for line in run)[len(run) * 9 // 10]
    inside = sum(
        runs_on(line, following) or _is_cut_prose(line)
        for line, following in pairwise(run)
        if _is_full(line, following, width) and not LIST_MARKER.match(following)
    )
    return width if width >= NARROWEST and 3 * inside >= len(run) - 1 else 0


def _is_cut_prose(line: str) -> bool:
    is_title = not any(word.islower() and len(word) > 3 for word in line.split())
    return len(line) >= LONGER_THAN_HEADINGS and not ends_sentence(line) and not is_title


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line.rstrip()) + 1 + len(following.split(maxsplit=1)[0]) > FULL_SHARE * width


def _paragraphs(run: Sequence[str], width: int) -> Iterator[list[str]]:
    paragraph = [run[0]]
    for line, following in pairwise(run):
        if (
            not width
            or LIST_MARKER.match(following)
            or not (runs_on(line, following) or _is_full(line, following, width))
        ):
            yield paragraph
            paragraph = []
        paragraph.append(following)
    yield paragraph
