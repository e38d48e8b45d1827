"""Reads the words of a PDF, with their places and fonts, through PDFium."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from kgbuild.connectors.readers.characters import clean_line
from kgbuild.connectors.readers.files import read_bytes
from kgbuild.connectors.readers.pdf_layout import Page, Span, lines_of
from kgbuild.connectors.readers.pdf_prose import prose_of
from kgbuild.errors import InputError
from kgbuild.records.text import Document

MAX_PAGES = 5_000
SCAN_CHARACTERS = 40
"""A picture of a page may still bear this much text: a stamp, or a page number."""
SUPERSCRIPT_SHARE = 0.85
FIXED_PITCH = 1

# PDFium writes a hyphen at the end of a line as \x02, with no break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?")
_NOTE_MARK = re.compile(r"(?<=[^\d,])[\d,*∗†‡]+$")
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|(?:cm|sf|tx|ec)tt", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|demi|-medi|cmbx|sfbx", re.IGNORECASE)
# Older TeX sets an accent as a character of its own, before its letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚", "\u0301\u0308\u0302\u0303\u030c\u030a", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyıcnrzAEIOUCSZ])")


def pdf_document(path: Path) -> Document:
    data = read_bytes(path)
    if b"%PDF-" not in data[:1024]:
        raise InputError(f"{path} is not a PDF, despite its name. Give it the suffix of its real kind.")
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise InputError(f"{path} is truncated: the end of the PDF is missing. Download or copy it again.")
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(f"{path} has more than {MAX_PAGES:,} pages. Split it into smaller files.")
            pages, pictured = zip(*map(_read_page, pdf), strict=True)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{path} is encrypted. Save a copy without the password.") from error
        raise InputError(f"{path} is a damaged or truncated PDF. Download or export it again.") from error
    document = prose_of(pages)
    if any(pictured) and len(document.text) < SCAN_CHARACTERS * sum(pictured):
        raise InputError(f"{path} is scanned: its pages are pictures, not text. Run OCR on it first, as ocrmypdf does.")
    if not any(page.lines for page in pages):
        raise InputError(f"{path} has no text: it is blank, scanned or drawn. Run OCR on it first, as ocrmypdf does.")
    return document


def _read_page(page: pypdfium2.PdfPage) -> tuple[Page, bool]:
    """A page, and whether it is no more than a picture."""
    with closing(page), closing(page.get_textpage()) as text:
        words = list(_words(text))
        # Text that runs across the rest is a stamp, a watermark or the label of an axis.
        angle = Counter(angle for angle, _ in words).most_common(1)[0][0] if words else 0
        left, bottom, right, top = page.get_bbox()
        edges = sorted(_upright(*corner, angle)[1] for corner in ((left, bottom), (right, top)))
        is_picture = text.count_chars() < SCAN_CHARACTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        return Page(lines_of([word for own, word in words if own == angle]), *edges), is_picture


def _upright(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point's distance along text that runs at this angle, and down across it."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def _words(text: pypdfium2.PdfTextPage) -> Iterator[tuple[int, Span]]:
    handle = text.raw
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text.count_chars()))
    characters = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    matrix, flags, font = raw.FS_MATRIX(), ctypes.c_int(), ctypes.create_string_buffer(256)
    x, y = ctypes.c_double(), ctypes.c_double()
    for match in _WORD.finditer(characters):
        first, last, word = match.start(), match.end() - 1, match[0]
        # A footnote's mark may come first, so the first letter speaks for the word.
        letter = first + next((at for at, character in enumerate(word) if character.isalpha()), 0)
        raw.FPDFText_GetMatrix(handle, letter, matrix)
        raw.FPDFText_GetCharOrigin(handle, letter, x, y)
        raw.FPDFText_GetFontInfo(handle, letter, font, len(font), flags)
        nominal = raw.FPDFText_GetFontSize(handle, letter)
        mark = _NOTE_MARK.search(word)
        if mark and raw.FPDFText_GetFontSize(handle, last) < SUPERSCRIPT_SHARE * nominal:
            word = word[: mark.start()] + "," * mark[0].startswith(",")
        if letter > first and raw.FPDFText_GetFontSize(handle, first) < SUPERSCRIPT_SHARE * nominal:
            word = word[letter - first :]
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360
        left, baseline = _upright(x.value, y.value, angle)
        left = min(_extent(text, first, angle)) if letter > first else left
        right = max(_extent(text, last, angle))
        size = abs(nominal) * math.hypot(matrix.a, matrix.b)
        is_code = bool(flags.value & FIXED_PITCH or _MONOSPACED.search(font.value))
        if size and (word := _spelled(word)):
            yield angle, Span(word, left, right, baseline, size, is_code, bool(_BOLD.search(font.value)))


def _extent(text: pypdfium2.PdfTextPage, index: int, angle: int) -> tuple[float, float]:
    left, bottom, right, top = text.get_charbox(index, loose=True)
    return _upright(left, bottom, angle)[0], _upright(right, top, angle)[0]


def _spelled(word: str) -> str:
    if word.endswith(("\x02", "\u00ad")):
        word = word[:-1] + "-"
    if not word.isascii():
        word = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], word)
    return clean_line(word)
