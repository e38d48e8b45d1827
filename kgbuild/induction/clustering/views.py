"""What the pre-trained models see in each pair."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kgbuild.extraction.runtime import ContextualExtractor, Floats
from kgbuild.induction.clustering.marking import ParsedPair
from kgbuild.induction.clustering.prompting import PromptEncoder
from kgbuild.records.text import Token

MAX_NAME_WORDS = 20


class Views(NamedTuple):
    """Each is [pairs, its own width]."""

    subject_first: Floats
    """One column, of 1 or 0."""
    pair: Floats
    """The extractor's vector for the two mentions, which it reads in the order of the text."""
    subject: Floats
    object: Floats
    path: Floats
    """The mean vector of the words on the dependency path, with its ends."""
    mask: Floats
    """The language model's vector for the prompt. Without that model it has no columns."""


def view_pairs(pairs: Sequence[ParsedPair], extractor: ContextualExtractor, prompter: PromptEncoder | None) -> Views:
    own = map(np.array, zip(*(_extractor_views(pair, extractor) for pair in pairs), strict=True))
    return Views._make([*own, prompter.encode(pairs) if prompter else np.empty((len(pairs), 0), np.float32)])


def join_views(parts: Iterable[Views]) -> Views:
    return Views._make(map(np.concatenate, zip(*parts, strict=True)))


def _extractor_views(pair: ParsedPair, extractor: ContextualExtractor) -> tuple[Floats, ...]:
    paths, route = pair.paths, pair.paths.route(0, 1)
    encoding = extractor.encode(paths.sentence)
    mentions = [paths.mentions[end] for end in pair.ends]
    return (
        np.array([pair.subject == 0], np.float32),
        extractor.score(encoding, paths, [(0, 1)]).vectors[0],
        *(encoding.words[mention.start : mention.end].mean(0) for mention in mentions),
        encoding.words[[*route.words, *route.markers, *paths.heads]].mean(0),
    )


def view_name(name: str, extractor: ContextualExtractor) -> Floats:
    """A mention's vector for a name that no sentence holds."""
    words = name.replace("_", " ").split()[:MAX_NAME_WORDS] or [name]
    sentence = tuple(Token(word, 0, 0, word, "PROPN", "NNP", -1, "", "O") for word in words)
    return np.asarray(extractor.encode(sentence).words.mean(0))
