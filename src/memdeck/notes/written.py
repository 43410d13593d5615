"""The day that a note gives for itself: in its header, its name, a line under its title, or its folders."""

import os
import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from itertools import chain, islice

from memdeck.lazy_regex import lazy
from memdeck.notes.dates import (
    AmbiguousDateError,
    parse_date,
    parse_date_value,
    parse_lone_date,
    parse_path_date,
)
from memdeck.notes.header import Header
from memdeck.secrets.scan import redact
from memdeck.wording import shorten

# Keys are compared by their letters alone, so date_updated, dateUpdated and "Date updated" are one.
_WHEN = "(?:date|time|datetime|timestamp|at|on|utc)"
_KINDS = (
    rf"(?:date|file|note)?(?:last)?(?:updated|modified|edited|changed|revised){_WHEN}?|mtime|hugolastmod"
    rf"|(?:last(?:update|mod|edit|change){_WHEN}?|(?:update|mod|modify|modification|edit){_WHEN})"
    "|(?:обновл|измен)[её]н[оа]?|дата(?:последнего)?(?:обновл|измен)ения|последнее(?:обновл|измен)ение",
    "date",
    rf"(?:date|file|note)?created{_WHEN}?|creat(?:e|ion){_WHEN}|ctime|создан[оа]?|датасоздания",
    "дата",
    rf"(?:date)?(?:published|posted|added|saved|clipped|written){_WHEN}?|pub(?:lish|lication)?{_WHEN}"
    "|day|time|datetime|timestamp|journaldate|датапубликации|опубликовано",
    "validfrom|validto|closedat|asof",
    "valid(?:until|through|till)|expir(?:es|esat|eson|y|ydate)",
)
"""The latest edit, the date, the creation; then keys that have other uses too; then a card's other dates."""
_DOUBTFUL, _OF_A_CARD, _ENDS_A_CARD = 4, 5, 6
_NO_FAULT = lazy(r"\{\{|<%|^(?:true|false|yes|no|never)$", re.I)
_LINES_UNDER_TITLE = 8
_LEAD_LENGTH = 2000
_END_OF_LEAD = lazy(r"#{1,6} |```|~~~|#\+begin_", re.I)
_LINE = lazy(r"\S.*")
_TWO_DIGITS = lazy(r"\d\d")
_LABELLED = lazy(
    r"(?:^|[|·•;])[\W_]*+(?P<label>[^\W\d_]++(?:[ _-][^\W\d_]++){0,2}?)[*_]*+"
    r"(?: ?:++| \|| [—–-](?= )| on(?= )|(?= \d))(?P<value>[^|·•;]++)"
)
_STARTS_WITH_A_DATE = lazy(r"[\W_]*+(?:[^\W\d]++\W++){0,2}[^\W\d]*+\d")

_Reading = tuple[date | None, str]
"""A day, or else what is wrong, which may be nothing."""


def written_day(path: str, header: Header, under_title: str, *, org: bool) -> _Reading:
    """The day, and what is wrong with the first date before it, or in the header, that cannot be read."""
    keys = sorted(((kind, key) for key in header.values if (kind := _kind(key)) is not None), key=_precedence)
    unused = (_DOUBTFUL,) if header.text("origin") else (_DOUBTFUL, _ENDS_A_CARD)
    stated = [(kind, _of_value(key, header.text(key))) for kind, key in keys if kind not in unused]
    problem = next((problem for _, (_, problem) in stated if problem), "")

    def elsewhere() -> Iterator[_Reading]:
        yield _read(parse_date, os.path.splitext(os.path.basename(path))[0])
        yield from _of_lines(under_title, org=org)
        yield parse_path_date(path), ""
        yield from ((_of_value(key, header.text(key))[0], "") for kind, key in keys if kind == _DOUBTFUL)

    for day, fault in chain((reading for kind, reading in stated if kind < _OF_A_CARD), elsewhere()):
        if day:
            return day, problem
        problem = problem or fault
    return None, problem


@lru_cache(1024)
def _kind(key: str) -> int | None:
    letters = "".join(filter(str.isalpha, key.lower()))
    return next((kind for kind, pattern in enumerate(_KINDS) if re.fullmatch(pattern, letters)), None)


def _precedence(entry: tuple[int, str]) -> tuple[int, bool, bool]:
    kind, key = entry
    return kind, key not in ("updated", "created"), key != "modified"


def _read(parse: Callable[[str], date | None], text: str) -> _Reading:
    try:
        return parse(text), ""
    except AmbiguousDateError as error:
        return None, f"has the date {error}, which could be either of two days; write it as YYYY-MM-DD"


def _of_value(key: str, value: str) -> _Reading:
    day, problem = _read(parse_date_value, value) if value else (None, "")
    if day or problem or not value or _NO_FAULT.search(value):
        return day, problem
    return None, f"has `{key}: {shorten(redact(value), 40)}`, which names no day; write it as YYYY-MM-DD"


def _of_lines(text: str, *, org: bool) -> Iterator[_Reading]:
    """Labelled dates before the first heading or code, and a first line that is only a date."""
    lead = text[:_LEAD_LENGTH]
    lines = [line[0].rstrip() for line in islice(_LINE.finditer(lead), _LINES_UNDER_TITLE)]
    found = []
    for line in lines:
        if _END_OF_LEAD.match(line) or (org and re.match(r"\*+ ", line)):
            break
        for entry in _LABELLED.finditer(line) if _TWO_DIGITS.search(line) else ():
            kind = _kind(entry["label"])
            if kind is not None and kind < _OF_A_CARD and _STARTS_WITH_A_DATE.match(entry["value"]):
                found.append((kind, entry))
    for kind, entry in sorted(found, key=lambda pair: pair[0]):
        day, problem = _of_value(entry["label"], entry["value"].strip(" *_"))
        is_surely_meant = kind != _DOUBTFUL and ":" in entry.string[entry.end("label") : entry.start("value")]
        if is_surely_meant or (day and _read(parse_lone_date, entry["value"])[0]):
            yield day, problem
    if lines and not lines[0].startswith(("- ", "* ", "+ ")):
        yield _read(parse_lone_date, lines[0])[0], ""
