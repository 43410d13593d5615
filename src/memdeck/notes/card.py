"""What makes a note a card, where cards are kept, and when one holds. Needs no YAML parser."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import in_any_case
from memdeck.vault.text import plain
from memdeck.vault.vault import Vault

TYPES = ("rule", "project", "decision", "person", "entity", "link", "observation", "journal", "conflict")
ORIGINS = ("stated", "imported", "inferred", "observation")
"""The strongest first."""

_HEADER_BYTES = 65_536
_HEADER = re.compile(r"\ufeff?\s*+(?:---[ \t\r]*\n(?s:.*?)^---|(?:[#:].*\n)*+)", re.M)
_MARK = re.compile(
    r"""(?im)^(?:#\+)?(type|origin|created|valid_from|valid_to|closed_at):[ \t]*["']?([\w-]+)"""
)
QUOTES_HEADING = "## Quotes"
_HEADING = r"(?m)^#{1,6} .*"
_AFTERWORD = rf"(?m)^(?:{QUOTES_HEADING}[ \t]*$|Replace(?:s|d by) \[)"


class CardMarks(NamedTuple):
    type: str
    origin: str
    since: date | None
    until: date | None
    """The first day on which it no longer held."""
    closed: bool

    def held_on(self, day: date) -> bool:
        has_ended = self.until <= day if self.until else self.closed
        return (self.since or date.min) <= day and not has_ended


def card_marks(text: str) -> CardMarks | None:
    """None for a note that lacks a card's `type` or `origin`."""
    header = _HEADER.match(text, 0, _HEADER_BYTES)
    marks = {key.lower(): value.lower() for key, value in _MARK.findall(header[0] if header else "")}
    if marks.get("type") not in TYPES or marks.get("origin") not in ORIGINS:
        return None

    def day(*keys: str) -> date | None:
        for key in keys:
            with suppress(ValueError):
                return date.fromisoformat(marks.get(key, "")[:10])
        return None

    closed = marks.get("closed_at", "null") != "null"
    until = day("valid_to", "closed_at")
    return CardMarks(marks["type"], marks["origin"], day("valid_from", "created"), until, closed)


def card_marks_at(path: Path | str) -> CardMarks | None:
    try:
        with open(path, "rb") as file:
            return card_marks(plain(file.read(_HEADER_BYTES).decode(errors="replace")))
    except OSError:
        return None


def without_afterword(body: str) -> str:
    """A card's own words, without its quotes and what it replaced."""
    return re.split(_AFTERWORD, body, maxsplit=1)[0]


def statement_in(body: str) -> str:
    """Its first section: what it says, without the reasons."""
    return next(filter(None, map(str.strip, re.split(_HEADING, without_afterword(body)))), "")


def shelf_for(vault: Vault, context: Context, card_type: str, day: date) -> Path:
    """Rules have a folder of their own, so that a brief finds them without walking the vault."""
    layout = vault.layout
    if layout.has_cards:
        others = {
            "observation": layout.more_short_term[0],
            "journal": f"{layout.long_term}/{day.year}",
            "conflict": layout.short_term,
        }
        return vault.root / (others | dict(layout.shelves))[card_type]
    name = "Rules" if card_type == "rule" else "Cards"
    home = vault.folders_for(context, Tier.LONG_TERM)[-1]
    return in_any_case(home / (name.lower() if layout.latin_names else name))
