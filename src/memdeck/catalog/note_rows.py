"""Reading notes into the catalogue. It is imported only when some file has changed."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memdeck.catalog.database import Database, name_hash
from memdeck.catalog.links import unsettle_links
from memdeck.notes.links import link_name, linked_names
from memdeck.notes.note import Note, is_standing, read_note
from memdeck.secrets.scan import REDACTED, find_secrets, redact
from memdeck.vault.paths import is_org
from memdeck.vault.text import text_or_empty
from memdeck.vault.vault import Vault
from memdeck.vault.walk import Stamp

_BATCH = 500
_LONGEST_PLAIN_TAG = 19


class NoteRows(NamedTuple):
    path: str
    stamp: Stamp
    columns: tuple[object, ...]
    tags: list[str]
    mentions: list[int]


def rows_of(path: str, stamp: Stamp, note: Note, tags: Collection[str]) -> NoteRows:
    """What is kept of a note. No secret's value is."""
    may_be_secret = any(len(tag) > _LONGEST_PLAIN_TAG or any(map(str.isdigit, tag)) for tag in tags)
    found = find_secrets(note.text) if may_be_secret else []
    secrets = [note.text[secret.start : secret.end] for secret in found]

    def is_secret(tag: str) -> bool:
        return any(secret.lower().lstrip("#") in tag or tag in secret.lower() for secret in secrets)

    columns = (
        name_hash(link_name(path)),
        note.title,
        note.written.toordinal() if note.written else 0,
        note.claimed_by and redact(note.claimed_by),
        note.header.flag("pinned"),
        note.problem and redact(note.problem),
        bool(note.header.text("origin")),
    )
    mentions = list(set(map(name_hash, linked_names(path, note.text))))
    return NoteRows(path, stamp, columns, [tag for tag in tags if not is_secret(tag)], mentions)


def read_notes(
    database: Database, vault: Vault, stamps: dict[str, Stamp], before_reading: Callable[[], object]
) -> None:
    """In batches, so that an interrupted run keeps what it has read."""
    paths = sorted(stamps)
    for first in range(0, len(paths), _BATCH):
        batch = []
        for path in paths[first : first + _BATCH]:
            before_reading()
            note = read_note(path)
            batch.append(rows_of(path, stamps[path], note, note.tags))
        with database.transaction():
            store_notes(database, batch)
            place_notes(database, vault)


def store_if_possible(file: Path, notes: Iterable[NoteRows]) -> None:
    """For an index worker. If it fails, whoever opens the catalogue next reads these notes."""
    with suppress(sqlite3.DatabaseError):
        store_notes(Database(file), notes)


def store_notes(database: Database, notes: Iterable[NoteRows]) -> None:
    """Their places are left for `place_notes`, as an index worker has no config."""
    with database.transaction():
        new, tags, mentions = [], [], []
        for note in notes:
            stored = database.rows("SELECT mtime, ctime, size FROM notes WHERE path = ?", note.path)
            now = _stamp_of(note.path)
            if now is None or now in stored:  # gone since it was read, or another process was quicker
                continue
            if stored:
                database.rows("DELETE FROM notes WHERE path = ?", note.path)
            else:
                new.append(note.path)
            database.rows(
                "INSERT INTO notes (path, mtime, ctime, size, name, title, written, claimed_by, pinned,"
                " problem, may_be_card) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(note.path, *note.stamp, *note.columns),
            )
            [number] = database.column("SELECT last_insert_rowid()")
            tags += [(number, tag) for tag in note.tags]
            mentions += [(number, name) for name in note.mentions]
        database.write("INSERT INTO tags VALUES (?, ?)", tags)
        database.write("INSERT INTO mentions VALUES (?, ?)", mentions)
        unsettle_links(database, new)


def read_tasks_of(database: Database, notes: list[tuple[int, str]]) -> None:
    """`notes` are ids with their paths."""
    for first in range(0, len(notes), _BATCH):
        batch = notes[first : first + _BATCH]
        rows = [(*row, number, path) for number, path in batch for row in _task_rows(path)]
        with database.transaction():
            select = "SELECT id, ?, ?, ?, ?, ?, ?, ? FROM notes WHERE id = ? AND path = ? AND NOT tasks_read"
            database.write(f"REPLACE INTO tasks {select}", rows)
            database.write("UPDATE notes SET tasks_read = 1 WHERE id = ? AND path = ?", batch)


def _task_rows(path: str) -> Iterator[tuple[object, ...]]:
    from memdeck.notes.tasks import read_tasks

    text = text_or_empty(path)
    tasks = read_tasks(text, org=is_org(path))
    secrets: dict[int, list[str]] = defaultdict(list)
    for secret in find_secrets(text) if tasks else ():
        for line, part in enumerate(text[secret.start : secret.end].split("\n"), secret.line):
            secrets[line] += filter(None, [part.strip()])
    for task in tasks:
        words = task.text
        for value in secrets[task.line]:
            words = words.replace(value, REDACTED) if value in words else REDACTED
        due = task.due and task.due.toordinal()
        yield task.line, task.column, words, task.status.value, task.status.is_open, due, task.mark


def place_notes(database: Database, vault: Vault) -> None:
    """Gives a context and a tier to each note that lacks them."""
    placed = []
    unplaced = database.rows("SELECT id, path, claimed_by, pinned FROM notes WHERE tier IS NULL")
    for number, path, claimed_by, pinned in unplaced:
        place, standing = vault.place(path, claimed_by), is_standing(vault, path, pinned=pinned)
        placed.append((place.context, place.tier.value, place.searched, standing, number))
    database.write("UPDATE notes SET context = ?, tier = ?, searched = ?, standing = ? WHERE id = ?", placed)


def expire_redacted(database: Database) -> None:
    """So that they are read again, with a longer allowlist."""
    database.rows("UPDATE notes SET size = -1 WHERE instr(title || claimed_by || problem, ?)", REDACTED)
    database.rows(
        "UPDATE notes SET size = -1 WHERE id IN (SELECT note FROM tasks WHERE instr(text, ?))", REDACTED
    )


def _stamp_of(path: str) -> Stamp | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
