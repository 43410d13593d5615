"""A context's newest short-term notes, found without walking the vault."""

import heapq
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.notes.note import is_standing, read_note, stem
from memdeck.vault import machine
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault
from memdeck.vault.walk import walk_folders

MOST_LISTED = 600
_MOST_READ = 60
_LARGEST_READ = 200_000


class Recent(NamedTuple):
    day: date
    title: str
    path: str
    standing: bool


def recent_notes(vault: Vault, context: Context) -> tuple[list[Recent], bool]:
    """The newest first, and whether the whole folder was looked through."""
    listing = walk_folders(vault, vault.folders_for(context, Tier.SHORT_TERM), MOST_LISTED)

    def guess(path: str) -> tuple[date, int]:
        modified = listing.notes[path][0]
        with suppress(AmbiguousDateError):
            if stem(path)[:4].isdigit() and (named := parse_date(stem(path))):
                return named, modified
        return date.fromtimestamp(modified // 10**9), modified

    cache = vault.cache_folder / f"recent-{context.name}"
    known = machine.read_cache(cache) or {}
    newest = [(path, listing.notes[path]) for path in heapq.nlargest(_MOST_READ, listing.notes, key=guess)]
    headers = {version: known.get(version) or _read_header(version[0]) for version in newest}
    if headers != known:
        machine.write_cache(cache, headers)
    notes = []
    for (path, _), (title, written, claimed_by, pinned) in headers.items():
        if vault.place(path, claimed_by)[:2] == (context.name, Tier.SHORT_TERM) and not vault.hides(
            path, claimed_by
        ):
            day = date.fromordinal(written) if written else guess(path)[0]
            notes.append(Recent(day, title, path, is_standing(vault, path, pinned=pinned)))
    return sorted(notes, key=lambda recent: recent.day, reverse=True), listing.whole


def _read_header(path: str) -> tuple[str, int, str, bool]:
    """Cached, since importing a YAML parser takes a quarter of a switch's time."""
    note = read_note(path, most=_LARGEST_READ)
    return (
        note.title,
        note.written.toordinal() if note.written else 0,
        note.claimed_by,
        note.header.flag("pinned"),
    )
