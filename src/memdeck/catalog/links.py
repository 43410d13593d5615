"""The catalogue's links. A note's links are read when first asked for, and each is resolved once.

A link is resolved again only when a file of its name comes or goes, or when a path that it had to look at
has changed: folders and files outside the vault come and go without the walk noticing.
"""

import os
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from memdeck.catalog.database import Database, Row, name_hash
from memdeck.catalog.level import warn_of_wait
from memdeck.notes.links import Lines, Link, Style, find_links, link_name
from memdeck.vault.text import text_or_empty
from memdeck.vault.vault import Vault

_NOTHING, _FOLDER, _FILE = "-", "d", "f"
_FILES_VERSION = "files version"
_FOLDER_NAMES = ("", ".", "..", "~")
"""A link that ends in one of these may lead to a note named after some folder."""
_BATCH = 500
_NAMES_AT_ONCE = 3000
"""Links are resolved in batches, by their names, as resolving takes about 3 KB for each name."""
_STYLES = {style.value: style for style in Style}
_LINK_COLUMNS = "path, style, text, start, stop, wrapper"


class BrokenLink(NamedTuple):
    source: str
    link: Link
    line: int
    in_another_case: bool
    may_be_secret: bool


def unsettle_links(database: Database, files: Collection[str]) -> None:
    """For files that have come or gone. Call it in the transaction that records them."""
    if files:
        names = {(name_hash(name),) for name in (*map(link_name, files), *_FOLDER_NAMES)}
        database.write("UPDATE links SET looked_at = NULL WHERE name = ?", names)
        database.put(_FILES_VERSION, os.urandom(8).hex())


class LinkTable:
    """Knows hidden notes too. `where` arguments are SQL conditions on `notes`, with their values."""

    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def targets(self, where: str, *values: object) -> list[Row]:
        """The notes that these link to, in order: each source's path, then the target's and its claim."""
        self._read(where, *values)
        sources = f"SELECT id FROM notes WHERE {where}"
        self._resolve(f"note IN ({sources})", *values)
        return self._database.rows(
            "SELECT source.path, other.path, other.claimed_by FROM links"
            " JOIN notes source ON source.id = note JOIN notes other ON other.path = target"
            f" WHERE note IN ({sources}) AND other.id != note ORDER BY note, start",
            *values,
        )

    def sources(self, select: str, rest: str, where: str, *values: object) -> list[Row]:
        """Selects from the links that may lead to these notes, each joined to its source's row."""
        named = f"name IN (SELECT name FROM notes WHERE {where})"
        self._read(f"id IN (SELECT note FROM mentions WHERE {named})", *values)
        self._resolve(f"links.{named}", *values)
        return self._database.rows(
            f"SELECT {select} FROM links JOIN notes ON id = note"
            f" WHERE links.{named} AND target != path {rest}",
            *values,
        )

    def linked(self, files: Collection[str]) -> set[str]:
        """Those of these files that some note links to. They need not be notes."""
        named = f"name IN ({','.join({str(name_hash(link_name(path))) for path in files})})"
        self._read(f"id IN (SELECT note FROM mentions WHERE {named})")
        self._resolve(f"links.{named}")
        return set(self._database.column(f"SELECT target FROM links WHERE {named}")).intersection(files)

    def resolved(self, where: str, *values: object) -> list[Row]:
        """Each link of these notes: the note's path and claim, then the style, the text and the target."""
        self._read(where, *values)
        self._resolve(f"note IN (SELECT id FROM notes WHERE {where})", *values)
        select = "SELECT path, claimed_by, style, text, target FROM notes JOIN links ON note = id"
        return self._database.rows(f"{select} WHERE {where}", *values)

    def broken(self, where: str, *values: object) -> list[BrokenLink]:
        """Only a wikilink may differ from its file in case."""
        self._read(where, *values)
        chosen = f"note IN (SELECT id FROM notes WHERE {where})"
        self._resolve(chosen, *values)
        rows = self._database.rows(
            f"SELECT line, respelled, {_LINK_COLUMNS} FROM links JOIN notes ON id = note WHERE {chosen}"
            f" AND (target IS NULL OR respelled AND style != '{Style.WIKI}') ORDER BY note, start",
            *values,
        )
        return [
            BrokenLink(row[2], _link_from(*row[2:]), row[0], bool(row[1]), row[4] is None) for row in rows
        ]

    def _read(self, where: str, *values: object) -> None:
        unread = self._database.rows(f"SELECT id, path FROM notes WHERE NOT links_read AND {where}", *values)
        warn_of_wait(len(unread))
        for first in range(0, len(unread), _BATCH):
            batch = unread[first : first + _BATCH]
            rows = [(*row, number) for number, path in batch for row in _link_rows(path)]
            with self._database.transaction():
                self._database.write(
                    "INSERT OR IGNORE INTO links (note, start, stop, line, style, wrapper, name, text)"
                    " SELECT id, ?, ?, ?, ?, ?, ?, ? FROM notes"
                    " WHERE id = ? AND NOT links_read",
                    rows,
                )
                self._database.write("UPDATE notes SET links_read = 1 WHERE id = ? AND path = ?", batch)

    def _resolve(self, which: str, *values: object) -> None:
        """Starts again if another process lists a new file meanwhile."""
        database, found_at = self._database, cache(_found_at)
        unsettled = f"looked_at IS NOT '' AND {which}"

        def still_holds(looked_at: str | None) -> bool:
            """A file may be a symlink to a note, so it is always looked at again."""
            if looked_at is None:
                return False
            return all(_FILE != each[0] == found_at(each[1:]) for each in looked_at.split("\0"))

        def settle(names: list[int]) -> bool:
            rows = database.rows(
                f"SELECT target, respelled, looked_at, note, {_LINK_COLUMNS}"
                " FROM links INDEXED BY unsettled_links"  # or each batch would go through every link
                f" JOIN notes ON id = note WHERE {unsettled}"
                f" AND links.name BETWEEN {names[0]} AND {names[-1]}",
                *values,
            )
            rows = [row for row in rows if row[2] in outdated]
            if not (changed := rows and self._changed(rows, found_at)):
                return True
            with database.transaction():
                if database.get(_FILES_VERSION) != version:
                    return False
                database.write(
                    "UPDATE links SET target = ?, respelled = ?, looked_at = ?"
                    " WHERE note = ? AND start = ? AND stop = ? AND style = ?",
                    changed,
                )
            return True

        while True:
            version = database.get(_FILES_VERSION)
            looks = database.column(f"SELECT DISTINCT looked_at FROM links WHERE {unsettled}", *values)
            if not (outdated := {each for each in looks if not still_holds(each)}):
                return
            names = sorted(database.column(f"SELECT DISTINCT name FROM links WHERE {unsettled}", *values))
            if all(settle(names[at : at + _NAMES_AT_ONCE]) for at in range(0, len(names), _NAMES_AT_ONCE)):
                return

    def _changed(self, rows: list[Row], found_at: Callable[[str], str]) -> list[Row]:
        from memdeck.notes.resolve import Resolver

        looks: list[str] = []

        def exists(path: str) -> bool:
            looks.append(found_at(path) + path)
            return found_at(path) != _NOTHING

        # Only files of these names can be meant, and listing them all takes longer than a few links do.
        links = [_link_from(*row[4:]) for row in rows]
        names = {link_name(link.target) for link in links}
        select = "SELECT path FROM notes"
        if names.isdisjoint(_FOLDER_NAMES) and not any("$" in name for name in names):
            select += f" WHERE name IN ({','.join(str(name_hash(name)) for name in names)})"
        files = self._database.column(f"{select} UNION ALL SELECT path FROM attachments")
        resolver, changed = Resolver(self._vault, sorted(files), exists), []
        for row, link in zip(rows, links, strict=True):
            looks.clear()
            target = resolver.resolve(row[4], link)
            has_variable, holds_secret = link.style is Style.LISTED and "$" in link.target, row[6] is None
            looked_at = _FILE if has_variable or (holds_secret and looks) else "\0".join(looks)
            now = (target.path, target.respelled, looked_at) if target else (None, False, looked_at)
            if now != row[:3]:
                changed.append((*now, row[3], link.start, link.end, row[5]))
        return changed


def _found_at(path: str) -> str:
    if not os.access(path, os.F_OK):
        return _NOTHING
    return _FOLDER if os.path.isdir(path) else _FILE


def _link_rows(path: str) -> list[Row]:
    """The first link to each target."""
    from memdeck.secrets.scan import find_secrets

    text = text_or_empty(path)
    first = {(link.style, link.target): link for link in reversed(find_links(path, text))}
    if not first:
        return []
    lines, secrets = Lines(text), find_secrets(text, allowed_too=True)
    values = {text[secret.start : secret.end] for secret in secrets}
    spans = {position for secret in secrets for position in range(secret.start, secret.end)}
    rows = []
    for link in first.values():
        is_secret = secrets and (not spans.isdisjoint(range(link.start, link.end)) or link.target in values)
        place = (link.start, link.end, lines.at(link.start))
        name = name_hash(link_name(link.target))
        rows.append((*place, link.style.value, link.wrapper, name, None if is_secret else link.target))
    return rows


def _link_from(path: str, style: str, text: str | None, start: int, stop: int, wrapper: str) -> Link:
    if text is None:
        in_note = find_links(path, text_or_empty(path))
        text = next((link.target for link in in_note if (link.start, link.end) == (start, stop)), "")
    return Link(_STYLES[style], text, start, stop, wrapper)
