"""Cards that are invalid, out of date, or at odds with each other."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path

from memdeck import clock
from memdeck.cards.collisions import collisions
from memdeck.cards.library import Library
from memdeck.changes.card_edits import is_on_shelf
from memdeck.changes.card_schema import foreign_keys, why_invalid
from memdeck.doctor.finding import Finding
from memdeck.doctor.kinds import Kind
from memdeck.notes.card import ORIGINS, TYPES, card_marks
from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.notes.header import Header
from memdeck.notes.note import Note, read_note
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault
from memdeck.wording import ago, count

_FRESH_DAYS = 90
_MOST_FRESH_DAYS = 36_500
_OTHER_SIDE = {"supersedes": "superseded_by", "superseded_by": "supersedes"}


def of_card(vault: Vault, path: Path, note: Note) -> Iterator[Finding]:
    header, is_open = note.header, vault.place(path).tier is not Tier.ARCHIVE
    cause = _why_not_in_library(vault, path, note) if is_on_shelf(vault, path) else _why_no_card(header)
    if not cause and card_marks(note.text):
        cause = _why_dates_are_wrong(header) or _why_replacement_is_wrong(vault, path, header)
    if cause and (is_open or vault.layout.has_cards):
        yield Finding(Kind.INVALID_CARD, path, cause)
    as_of, lasts = _day(header, "as_of"), _fresh_days(header)
    if is_open and header.flag("volatile") and as_of and lasts and not header.text("closed_at"):
        age = (clock.today() - as_of).days
        if age > lasts:
            message = f"was last checked {ago(age)}, and holds for {count(lasts, 'day')}"
            yield Finding(Kind.STALE_CARD, path, message)


def _why_not_in_library(vault: Vault, path: Path, note: Note) -> str:
    if not note.readable:
        return ""
    if keys := foreign_keys(note.text):
        return f"has frontmatter that the library does not allow: {', '.join(keys)}"
    if (project := note.header.text("project")) and not _card_at(vault, project):
        return "has a `project` that names no card"
    return why_invalid(vault.card_id(path), path, note.text)


def _why_no_card(header: Header) -> str:
    """Both keys have other uses, so a note is taken for a card with a slip only if one is nearly right."""
    kind, origin = header.text("type").lower(), header.text("origin").lower()
    if origin in ORIGINS and kind not in TYPES and (kind or header.text("stated_in", "canonical_key")):
        return f"has a `type` other than {', '.join(TYPES)}, so it is not read as a card"
    is_meant = kind in TYPES and (
        kind == "rule" or header.text("stated_in", "canonical_key") or get_close_matches(origin, ORIGINS)
    )
    if is_meant and origin and origin not in ORIGINS:
        return f"has an `origin` other than {', '.join(ORIGINS)}, so it is not read as a card"
    if is_meant and not origin and header.text("stated_in", "canonical_key"):
        return "lacks `origin`, so it is not read as a card"
    return ""


def _why_dates_are_wrong(header: Header) -> str:
    for key in ("created", "as_of", "valid_from", "valid_to", "closed_at"):
        if header.text(key) and not _day(header, key):
            return f"has a `{key}` that is not one clear day"
    days = [(key, day) for key in ("valid_from", "valid_to", "closed_at") if (day := _day(header, key))]
    for (key, day), (later_key, later_day) in pairwise(days):
        if later_day < day:
            return f"has a `{later_key}` before its `{key}`"
    if header.flag("volatile") and not header.text("as_of"):
        return "is volatile, but lacks `as_of`"
    return "" if _fresh_days(header) else f"has a `stale_after_days` other than 1 to {_MOST_FRESH_DAYS}"


def _why_replacement_is_wrong(vault: Vault, path: Path, header: Header) -> str:
    for key, back in _OTHER_SIDE.items():
        if not (card_id := header.text(key)):
            continue
        if not (other := _card_at(vault, card_id)):
            return f"has a `{key}` that names no card"
        if _card_at(vault, read_note(other).header.text(back)) != path:
            return f"has a `{key}`, but that card's `{back}` does not name this one"
    if header.text("superseded_by") and not header.text("closed_at"):
        return "has been replaced, but lacks `closed_at`"
    return ""


def _card_at(vault: Vault, card_id: str) -> Path | None:
    path = Path(os.path.normpath(vault.root / os.path.expanduser(f"{card_id.removesuffix('.md')}.md")))
    return path if os.path.isfile(path) and vault.inside(path) else None


def _day(header: Header, key: str) -> date | None:
    with suppress(AmbiguousDateError):
        return parse_date(header.text(key))
    return None


def _fresh_days(header: Header) -> int | None:
    with suppress(ValueError):
        if 1 <= (days := int(header.text("stale_after_days") or _FRESH_DAYS)) <= _MOST_FRESH_DAYS:
            return days
    return None


def contradictions(vault: Vault) -> Iterator[Finding]:
    library = Library(vault)
    for earlier, later in collisions(library.cards.values()):
        has_same_key = later.key and later.key.casefold() == earlier.key.casefold()
        how = f"has the same key, {later.key}, as" if has_same_key else "may disagree with"
        yield Finding(Kind.CONTRADICTING_CARDS, later.path, f"{how} {vault.label(earlier.path)}")
    for card in library.cards.values():
        if card.type == "conflict" and not card.closed:
            advice = "Decide which side holds, then `memdeck archive` it."
            yield Finding(Kind.CONFLICT, card.path, "records a conflict that is still open", advice=advice)
