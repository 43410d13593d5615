"""Cards that are invalid, out of date, or in conflict with each other."""

import os
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path

from memdeck import clock
from memdeck.cards.card import ORIGINS, TYPES, CardType, card_header_of, first_date
from memdeck.cards.library import Card, Library, collisions
from memdeck.cards.note_format import note_format
from memdeck.cards.schema import foreign_keys, why_invalid
from memdeck.catalog.catalog import Catalog
from memdeck.doctor.checks.links import LinkCheck
from memdeck.doctor.finding import Finding, Fix, FixKind, Kind
from memdeck.hints import Action, Hint
from memdeck.notes.header import Header
from memdeck.notes.links import Link, Style
from memdeck.notes.note import Note, read_note
from memdeck.vault.layout import Archiving, Tier
from memdeck.vault.paths import absolute, is_note
from memdeck.vault.vault import Vault
from memdeck.wording import ago, count, shorten

_FRESH_DAYS = 90
_MOST_FRESH_DAYS = 36_500
_OTHER_SIDE = {"supersedes": "superseded_by", "superseded_by": "supersedes"}


def is_checked_as_card(vault: Vault, path: Path, note: Note) -> bool:
    """If not, `check_card_file` looks at nothing but the note and the config."""
    header = note.header
    return bool(header.flag("volatile") or note_format(vault).is_strict(path) or _is_card(note))


def _is_card(note: Note) -> bool:
    return bool(note.header.text("origin") and card_header_of(note.text))


def check_card_file(vault: Vault, links: LinkCheck, path: Path, note: Note) -> Iterator[Finding]:
    header, is_open = note.header, vault.place(path).tier is not Tier.ARCHIVE
    is_strict = note_format(vault).is_strict(path)
    cause = _why_not_in_library(vault, path, note) if is_strict else _why_no_card(vault, path, header)
    if is_open or vault.layout.archiving is Archiving.IN_PLACE:
        if cause := cause or (_why_dates_are_wrong(header) if _is_card(note) else ""):
            yield Finding(Kind.INVALID_CARD, path, cause)
        elif _is_card(note):
            yield from _check_replacement(vault, links, path, header)
    as_of, lasts = first_date(header.text("as_of")), _fresh_days(header)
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


def _why_no_card(vault: Vault, path: Path, header: Header) -> str:
    """`type` and `origin` have other uses, so this reports only a note that is almost a card."""
    kind, origin = header.text("type").lower(), header.text("origin").lower()
    is_on_a_shelf = path.parent.name.lower() in (vault.layout.rules.lower(), vault.layout.cards.lower())
    is_meant = is_on_a_shelf or header.text("stated_in", "canonical_key")
    if origin in ORIGINS and kind not in TYPES and (kind or is_meant):
        return f"has a `type` other than {', '.join(TYPES)}, so it is not read as a card"
    if kind in TYPES and origin not in ORIGINS and (is_meant or get_close_matches(origin, ORIGINS)):
        return f"needs an `origin` ({', '.join(ORIGINS)}), or it is not read as a card"
    return ""


def _why_dates_are_wrong(header: Header) -> str:
    for key in ("created", "as_of", "valid_from", "valid_to", "closed_at"):
        if header.text(key) and not first_date(header.text(key)):
            return f"has a `{key}` that is not one clear day"
    days = [
        (key, day) for key in ("valid_from", "valid_to", "closed_at") if (day := first_date(header.text(key)))
    ]
    for (key, day), (later_key, later_day) in pairwise(days):
        if later_day < day:
            return f"has a `{later_key}` before its `{key}`"
    if header.flag("volatile") and not header.text("as_of"):
        return "is volatile, but lacks `as_of`"
    return "" if _fresh_days(header) else f"has a `stale_after_days` other than 1 to {_MOST_FRESH_DAYS}"


def _check_replacement(vault: Vault, links: LinkCheck, path: Path, header: Header) -> Iterator[Finding]:
    for key, back in _OTHER_SIDE.items():
        if not (card_id := header.text(key)):
            continue
        other = _intended_card(vault, links, path, card_id)
        if not _card_at(vault, card_id):
            message = f"has `{key}: {shorten(card_id, 200)}`, which is not a card's path"
            advice = "Write the other card's path from the root, without `.md`."
            fix = None
            if other and links.may_name(path, other):
                fix = Fix(FixKind.SET_ID, f"make it {vault.card_id(other)}", other, key=key)
            yield Finding(Kind.INVALID_CARD, path, message, fix=fix, advice=advice)
        elif other and _intended_card(vault, links, other, read_note(other).header.text(back)) != path:
            yield Finding(
                Kind.INVALID_CARD, path, f"has a `{key}`, but that card's `{back}` does not name this one"
            )
    if header.text("superseded_by") and not header.text("closed_at"):
        yield Finding(Kind.INVALID_CARD, path, "has been replaced, but lacks `closed_at`")


def _intended_card(vault: Vault, links: LinkCheck, source: Path, card_id: str) -> Path | None:
    """It may have been renamed by hand, or be written as a wikilink."""
    as_link = Link(Style.WIKI, card_id.removeprefix("[[").removesuffix("]]"), 0, 0)
    found = card_id and (_card_at(vault, card_id) or links.intended_target(str(source), as_link))
    return Path(found) if found else None


def _card_at(vault: Vault, card_id: str) -> Path | None:
    paths = (
        absolute(card_id + suffix, vault.root) for suffix in ((".md", "") if is_note(card_id) else (".md",))
    )
    return next((path for path in paths if os.path.isfile(path) and vault.inside(path)), None)


def _fresh_days(header: Header) -> int | None:
    with suppress(ValueError):
        if 1 <= (days := int(header.text("stale_after_days") or _FRESH_DAYS)) <= _MOST_FRESH_DAYS:
            return days
    return None


def check_contradictions(catalog: Catalog) -> Iterator[Finding]:
    vault, library = catalog.vault, Library(catalog.vault, catalog)

    def are_linked(one: Card, other: Card) -> bool:
        """A link shows that the person knows of both."""
        return any(str(a.path) in catalog.links(str(b.path)) for a, b in ((one, other), (other, one)))

    for earlier, later in collisions(library.cards.values(), are_linked):
        has_same_key = later.key and later.key.casefold() == earlier.key.casefold()
        how = f"has the same key, {later.key}, as" if has_same_key else "may disagree with"
        advice = "`memdeck card supersede OLD NEW` closes one; or change a key." if has_same_key else ""
        yield Finding(
            Kind.CONTRADICTING_CARDS, later.path, f"{how} {vault.label(earlier.path)}", advice=advice
        )
    for card in library.cards.values():
        if card.type is CardType.CONFLICT and not card.closed:
            advice = Hint("Decide which side holds, then ", Action.ARCHIVE, " it.")
            yield Finding(Kind.CONFLICT, card.path, "records a conflict that is still open", advice=advice)
