"""Makes text fit for parsers and databases. Clean text passes unchanged."""

import re
import unicodedata

_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_ODD_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def storable(text: str) -> str:
    """Control characters and lone surrogates become spaces, so no offset moves."""
    return _UNSTORABLE.sub(" ", text)


def clean(text: str) -> str:
    text = _ODD_BREAK.sub("\n", _ODD_SPACE.sub(" ", storable(_COLOUR_CODE.sub("", text))))
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text)


def clean_line(text: str) -> str:
    """Clean text on one line, with single spaces and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = clean(_INVISIBLE.sub("", text))
    return " ".join(text.split())
