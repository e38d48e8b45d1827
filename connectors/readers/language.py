"""Tells text that is clearly not English."""

import re

FEWEST_WORDS, FEWEST_DISTINCT_WORDS = 50, 12
ENGLISH_SHARE = 0.1
"""The words below make up a fifth to a third of English prose, and next to none of any other language's."""
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        "the of and to that with for from by at it its this which who she his they their are were been has have had "
        "not you can would when after",
    )
)
# Chinese, Japanese and Thai put no spaces between words, so two characters count as one.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+")
SAMPLES, SAMPLE_CHARACTERS = 10, 1_000


def foreign_language(text: str) -> str | None:
    """The ISO code of the text's language, if that is clearly not English."""
    step = max(len(text) // SAMPLES, SAMPLE_CHARACTERS)
    words = _WORD.findall(" ".join(text[start : start + SAMPLE_CHARACTERS] for start in range(0, len(text), step)))
    if len(words) < FEWEST_WORDS or sum(word.lower() in _ENGLISH for word in words) >= ENGLISH_SHARE * len(words):
        return None
    # Names belong to no language: an English list of Polish villages is still English.
    common = [word for word in words if not word.istitle()]
    if 3 * len(common) < len(words) or len(set(common)) < FEWEST_DISTINCT_WORDS:
        return None
    import py3langid

    language: str = py3langid.classify(" ".join(common).lower())[0]
    return None if language == "en" else language
