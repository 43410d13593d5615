"""Dates as people write them, in English and Russian."""

import re
from contextlib import suppress
from datetime import date

MONTH_NAMES = "January February March April May June July August September October November December".split()
_RUSSIAN_MONTHS = "янв фев мар апр ма[йя] июн июл авг сен окт ноя дек".split()
_RUSSIAN_ENDING = "(?:(?:ар|рал|ел|тябр|ябр|бр|абр)?[ьяе]|(?:ус)?т[ае]?|[рб])?"
_MONTH_PATTERNS = [
    f"{english}|{english[:4]}|{english[:3]}|{russian}{_RUSSIAN_ENDING}" + ("|мае" if english == "May" else "")
    for english, russian in zip(MONTH_NAMES, _RUSSIAN_MONTHS, strict=True)
]
MONTH = rf"\b(?P<name>{'|'.join(_MONTH_PATTERNS)})\b\.?"
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th|-?го)?"
# Years such as 0001 and 9999 are what programs write for "no date".
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_TIME = r"(?: \d\d:\d\d(?::\d\d)?(?: [A-Z+-][\w:]*)?)?"
_YEAR_FIRST = rf"(?<!\d){_YEAR}(?P<mark>[-/._])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)"
_COMPACT = r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?(?!\d)"
_YEAR_LAST = rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}"
_WEEK = rf"(?i)(?<!\d){_YEAR}-?W(?P<week>\d\d)(?:-?(?P<weekday>[1-7]))?(?!\d)"
# Left as strings: most dates match the first, and compiling the rest would slow every start.
_FORMS = (
    _YEAR_FIRST,
    _COMPACT,
    _YEAR_LAST,
    rf"(?i){_DAY}[ -](?:of )?{MONTH},?[ -]?{_YEAR}",
    rf"(?i){MONTH} {_DAY}{_TIME},? ?{_YEAR}",
    rf"(?i)(?<!\d){_YEAR}[ -]{MONTH}[ -]{_DAY}(?!\d)",
)


class AmbiguousDateError(ValueError):
    pass


def parse_date(text: str) -> date | None:
    """The day that a text names. 03/04/2026 raises; with full stops, the day comes first.

    A week stands for its Monday.
    """
    text = " ".join(text[:300].split())
    if not re.search(r"\d{4}", text):
        return None
    for form in _FORMS:
        if found := re.search(form, text):
            parts = found.groupdict()
            day, month = int(parts["day"]), int(parts.get("month") or month_number(parts["name"]))
            if form is _YEAR_LAST and (parts["mark"] != "." or month > 12):
                if day != month and max(day, month) <= 12:
                    raise AmbiguousDateError(found[0])
                day, month = max(day, month), min(day, month)
            with suppress(ValueError):
                return date(int(parts["year"]), month, day)
    if found := re.search(_WEEK, text):
        with suppress(ValueError):
            return date.fromisocalendar(int(found["year"]), int(found["week"]), int(found["weekday"] or 1))
    return None


def month_number(name: str) -> int:
    return next(n for n, pattern in enumerate(_MONTH_PATTERNS, 1) if re.fullmatch(pattern, name, re.I))
