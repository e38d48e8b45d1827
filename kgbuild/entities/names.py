"""Names, folded so that spellings of one name compare equal."""

import re
import unicodedata
from functools import lru_cache

LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation ltd limited llc llp plc gmbh co ag sa nv bv ab oy asa".split()
)
_MARKS = re.compile(r"[\u0300-\u036f.]|['’]s$|['’]")
_WORD = re.compile(r"\w+[+#]*|&")
_UNITED_STATES = re.compile(r"\bunited states( of america)?\b")
_SMALL_WORDS = frozenset({"of", "the", "and", "for", "in", "on", "at", "de", "to"})


@lru_cache(maxsize=200_000)
def name_words(name: str) -> tuple[str, ...]:
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", name).casefold())
    words = tuple("and" if word == "&" else word for word in _WORD.findall(plain))
    return words[1:] if words[:1] == ("the",) and len(words) > 1 else words


def name_key(name: str) -> str:
    """Ignores case, accents, punctuation and a leading "the". "C++" stays apart from "C"."""
    return " ".join(name_words(name)) or name.strip()


def identity_key(name: str) -> str:
    """`name_key` without a company's legal form, which the same writer puts in or leaves out."""
    words = name_words(name)
    while len(words) > 1 and words[-1] in LEGAL_FORMS and words[-2] != "and":
        words = words[:-1]
    return " ".join(words) or name.strip()


def office_key(name: str) -> str:
    """The same for "U.S. Defense Secretary" and "Secretary of Defense of the United States"."""
    return " ".join(sorted(set(_UNITED_STATES.sub("us", name_key(name)).split()) - {"of", "the"})) or name.strip()


def is_acronym(name: str) -> bool:
    letters = name.replace(".", "").replace("&", "")
    return 2 <= len(letters) <= 7 and letters.isalpha() and letters.isupper()


def acronyms_of(name: str) -> set[str]:
    words = name_words(name)
    return {"".join(word[0] for word in words if word not in skipped) for skipped in ((), _SMALL_WORDS)}
