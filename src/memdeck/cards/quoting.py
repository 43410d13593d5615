"""Quotes as they stand in a card's text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from memdeck.cards.candidate import Quote
from memdeck.notes.header import Header

_QUOTE = re.compile(r"(?m)^> “(.*)”[ \t]*(?:\n> — (\d{4}-\d\d-\d\d)?(?:, )?(.*))?$")
# What someone once typed must not become a link or a comment of the card's.
_MARKUP = re.compile(r"([\\\[<])")
_ESCAPED = re.compile(r"\\([\\\[<])")


def quoted(quotes: Sequence[Quote]) -> str:
    blocks = (f"> “{q.text}”" + (f"\n> — {q.attribution}" if q.attribution else "") for q in quotes)
    return _MARKUP.sub(r"\\\1", "\n\n".join(blocks))


def quotes_in(text: str) -> tuple[Quote, ...]:
    found = _QUOTE.findall(_ESCAPED.sub(r"\1", text))
    return tuple(Quote(words, _day_in(day), source.strip()) for words, day, source in found)


def quotes_listed(header: Header, key: str, fields: tuple[str, str, str]) -> tuple[Quote, ...]:
    """From a list in the header, where `fields` name each one's words, date and source."""
    listed = (Header(each) for each in header.values.get(key, ()) if isinstance(each, dict))
    rows = (map(each.text, fields) for each in listed)
    return tuple(Quote(words, _day_in(day), source) for words, day, source in rows if words)


def _day_in(written: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(written[:10])
    return None
