"""Dates in one spelling: ISO 8601, as exact as the text is."""

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)\d{3,4}(?![\d])")
_DAY = re.compile(r"(?<!\d)\d{1,2}(?!\d)")
_KEPT_AS_WRITTEN = re.compile(r"\d0'?s\b|\bB\.?C|\bcentury|\d[/.-]\d+[/.-]\d", re.IGNORECASE)


def normalize_date(text: str) -> str | None:
    """None if the text fixes no year. Decades, eras and all-figure dates, whose order is unknown, stay as they are."""
    if _KEPT_AS_WRITTEN.search(text):
        return text
    if not (year := _YEAR.search(text)):
        return None
    if not (month := _MONTH.search(text)):
        return year[0]
    number = _MONTHS.index(month[1].lower()) + 1
    if not (day := _DAY.search(text)):
        return f"{year[0]:0>4}-{number:02}"
    try:
        return date(int(year[0]), number, int(day[0])).isoformat()
    except ValueError:
        return text
