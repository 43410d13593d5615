"""Bringing the catalogue level with the files, the config and the allowlist."""

from collections.abc import Callable, Collection
from functools import cache
from hashlib import sha256

from memdeck.catalog.database import Database
from memdeck.secrets.scan import false_alarms
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, Stamp, at_or_below, walk

MANY_NOTES = 2000


def level(
    database: Database,
    vault: Vault,
    listing: FileListing,
    only: Collection[str] | None = None,
    before_reading: Callable[[], object] = lambda: None,
) -> None:
    """`vault` and `listing` are whole. With `only`, files at or below other paths are left as they are."""
    if _follow_allowlist(database):
        only = None
    _follow_config(database, vault)
    unstored = dict(listing.notes)
    outdated = {
        path: (mtime, ctime, size)
        for path, mtime, ctime, size in database.rows("SELECT path, mtime, ctime, size FROM notes")
        if unstored.pop(path, None) != (mtime, ctime, size)
    }
    attachments = set(database.column("SELECT path FROM attachments"))
    differing = {*outdated, *unstored, *attachments.symmetric_difference(listing.attachments)}
    if differing := differing if only is None else set(filter(at_or_below(only), differing)):
        # Listed again, as another process may have stored what came after our walk.
        now = walk(vault, differing)
        _store_changes(database, vault, differing, now, outdated, attachments, before_reading)
    _place_unplaced(database, vault)


def place_stored_notes(database: Database, vault: Vault) -> None:
    """Completes the rows that index workers have stored so far, and reads no note."""
    _follow_config(database, vault)
    _place_unplaced(database, vault)


def warn_of_wait(notes_to_read: int) -> None:
    """Logged, since any query may have to read. With no handler, Python prints it on stderr."""
    if notes_to_read >= MANY_NOTES:
        _warn_once()


@cache
def _warn_once() -> None:
    import logging

    logging.getLogger("memdeck").warning("Reading many notes into the catalogue. The next run is quicker.")


def _place_unplaced(database: Database, vault: Vault) -> None:
    if database.rows("SELECT 1 FROM notes WHERE tier IS NULL LIMIT 1"):
        from memdeck.catalog.note_rows import place_notes

        place_notes(database, vault)


def _follow_allowlist(database: Database) -> bool:
    """If it has changed, spoils the stamps of the notes that may now be redacted differently."""
    allowed, known = false_alarms(), database.get("allowlist") or []
    if allowed == set(known):
        return False
    from memdeck.catalog.note_rows import expire_redacted

    with database.transaction():
        if allowed.issuperset(known):
            expire_redacted(database)
        else:
            database.rows("UPDATE notes SET size = -1")
        database.rows("DELETE FROM answers WHERE key LIKE 'answer %'")
        database.put("allowlist", sorted(allowed))
    return True


def _follow_config(database: Database, vault: Vault) -> None:
    config = sha256(ascii((vault, vault.places)).encode()).hexdigest()
    if database.get("config") != config:
        from memdeck.catalog.note_rows import place_notes

        with database.transaction():
            database.rows("UPDATE notes SET tier = NULL, edited = NULL WHERE coalesce(tier, edited) NOT NULL")
            place_notes(database, vault)
            database.rows("DELETE FROM memos")
            database.rows("DELETE FROM answers WHERE key LIKE 'answer %'")
            database.put("config", config)


def _store_changes(
    database: Database,
    vault: Vault,
    differing: set[str],
    now: FileListing,
    outdated: dict[str, Stamp],
    attachments: set[str],
    before_reading: Callable[[], object],
) -> None:
    from memdeck.catalog.links import unsettle_links
    from memdeck.catalog.note_rows import read_notes

    gone_notes = (differing & outdated.keys()) - now.notes.keys()
    gone_attachments = (differing & attachments).difference(now.attachments)
    new_attachments = set(now.attachments) - attachments
    if came_or_went := gone_notes | gone_attachments | new_attachments:
        with database.transaction():
            database.write("DELETE FROM notes WHERE path = ?", zip(gone_notes))
            database.write("DELETE FROM attachments WHERE path = ?", zip(gone_attachments))
            database.write("REPLACE INTO attachments VALUES (?)", zip(new_attachments))
            unsettle_links(database, came_or_went)
    changed = {path: stamp for path, stamp in now.notes.items() if outdated.get(path) != stamp}
    warn_of_wait(len(changed))
    read_notes(database, vault, changed, before_reading)
