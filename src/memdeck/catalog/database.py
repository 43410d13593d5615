"""The catalogue's SQLite file: its tables, and carrying on when it is damaged or cannot be written.

It is only a cache. Work is done outside transactions, so other processes and threads wait only for a write.
"""

import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar
from zlib import crc32

from memdeck.vault import machine
from memdeck.vault.vault import Vault

# A `name` is the `name_hash` of a file or of a link's target. Days are ordinals.
_SCHEMA = """
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- a changed note gets a new one
    path TEXT NOT NULL UNIQUE, mtime, ctime, size, name INTEGER,
    title, written, claimed_by, pinned, problem, may_be_card,
    context, tier, searched, standing,  -- from the config
    edited, inherited,  -- from Git: NULL until it is asked, 0 if the note is not committed as it is
    links_read DEFAULT 0, tasks_read DEFAULT 0
);
CREATE INDEX notes_by_place ON notes (tier, context, name);
CREATE INDEX notes_with_unread_links ON notes (id) WHERE NOT links_read;
CREATE TABLE attachments (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE tags (
    note INTEGER REFERENCES notes ON DELETE CASCADE, tag TEXT, PRIMARY KEY (note, tag)
) WITHOUT ROWID;
CREATE TABLE mentions (
    note INTEGER REFERENCES notes ON DELETE CASCADE, name INTEGER, PRIMARY KEY (name, note)
) WITHOUT ROWID;
CREATE INDEX mentions_by_note ON mentions (note);
CREATE TABLE links (
    note INTEGER REFERENCES notes ON DELETE CASCADE, start, stop, line, style, wrapper, name INTEGER,
    text,  -- NULL if it holds a secret
    target, respelled,
    looked_at,  -- NULL until it is resolved, then what it found on the disk, if it had to look
    PRIMARY KEY (note, start, stop, style)
) WITHOUT ROWID;
CREATE INDEX links_by_name ON links (name, target);
CREATE INDEX unsettled_links ON links (name) WHERE looked_at IS NOT '';
CREATE TABLE tasks (
    note INTEGER REFERENCES notes ON DELETE CASCADE, line, start, text, status, is_open, due, mark,
    PRIMARY KEY (note, line, start)
) WITHOUT ROWID;
CREATE TABLE memos (
    note INTEGER REFERENCES notes ON DELETE CASCADE, kind, value, PRIMARY KEY (note, kind)
) WITHOUT ROWID;
CREATE TABLE edits (repository, file, time, inherited, PRIMARY KEY (repository, file)) WITHOUT ROWID;
CREATE TABLE answers (key PRIMARY KEY, value);
"""
_VERSION = crc32(f"{machine.CACHE_FORMAT}{_SCHEMA}".encode()) >> 1
_WAIT_SECONDS = 10
_CANNOT_WRITE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)
_FAILURES = (sqlite3.DatabaseError, json.JSONDecodeError)
_FORMER_CACHES = ("catalog", "cards", "ages-*")
_P = ParamSpec("_P")
_T = TypeVar("_T")
Row = tuple[Any, ...]


def database_file(vault: Vault) -> Path:
    """Two configs may share a root and list different files, so each has its own."""
    return vault.cache_folder / f"catalog-{crc32(bytes(vault.config)):08x}.sqlite3"


class Database:
    """Threads may share one. `refill` brings it level with the files after it has been replaced."""

    def __init__(self, file: Path, refill: Callable[["Database"], object] = lambda _: None) -> None:
        self._file, self._refill = file, refill
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._is_recovering = False

    def run(self, work: Callable[[], _T]) -> _T:
        """Tries again with a new file if this one is damaged, and in memory if it cannot be written."""
        if self._is_recovering:
            with self._lock:  # another thread waits here for the recovery to end
                if self._is_recovering:
                    return work()
        try:
            return work()
        except _FAILURES as error:
            failure: Exception = error
        with self._lock:
            self._is_recovering = True
            try:
                if is_damage(failure):
                    self._delete()
                    try:
                        self._refill(self)
                        return work()
                    except _FAILURES as error:
                        failure = error
                self._move_to_memory(keep_rows=not is_damage(failure))
                self._refill(self)
                return work()
            finally:
                self._is_recovering = False

    def rows(self, sql: str, *values: object) -> list[Row]:
        with self._lock:
            rows = self._connected().execute(sql, _storable(values)).fetchall()
        if bytes in set(map(type, chain.from_iterable(rows))):
            return [
                tuple(v.decode(errors="surrogatepass") if isinstance(v, bytes) else v for v in row)
                for row in rows
            ]
        return rows

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def write(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connected().executemany(sql, map(_storable, rows))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            connection = self._connected()
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    def get(self, key: str) -> Any:
        found = self.column("SELECT value FROM answers WHERE key = ?", key)
        return json.loads(found[0]) if found else None

    def put(self, key: str, value: object) -> None:
        self.write("REPLACE INTO answers VALUES (?, ?)", [(key, to_json(value))])

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            with suppress(OSError):  # connecting then fails
                self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._connect(self._file)
            self._create_tables()
        assert self._connection
        return self._connection

    def _connect(self, file: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._connection = connection
        weakref.finalize(self, _close, connection, self._lock)
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def _create_tables(self) -> None:
        if self.column("PRAGMA user_version") == [_VERSION]:
            return
        with self.transaction():
            [version] = self.column("PRAGMA user_version")
            if version == 0:  # else another process was quicker
                for statement in _SCHEMA.split(";"):
                    self.rows(statement)
                self.rows(f"PRAGMA user_version = {_VERSION}")
            elif version != _VERSION:
                raise sqlite3.DatabaseError("written by another version")
        for pattern in _FORMER_CACHES:
            for former in self._file.parent.glob(pattern):
                with suppress(OSError):
                    former.unlink()

    def _delete(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
        for file in (f"{self._file}-journal", self._file):
            with suppress(OSError):
                os.unlink(file)

    def _move_to_memory(self, *, keep_rows: bool) -> None:
        on_disk = self._connection
        in_memory = self._connect(":memory:")
        if on_disk:
            with suppress(sqlite3.DatabaseError):
                # The copy would wait for ever on a lock, so a read lock is taken first.
                on_disk.executescript("PRAGMA busy_timeout = 0; BEGIN; SELECT 1 FROM answers LIMIT 1")
                is_ours = on_disk.execute("PRAGMA user_version").fetchone() == (_VERSION,)
                if keep_rows and is_ours and on_disk.execute("PRAGMA quick_check").fetchone() == ("ok",):
                    on_disk.backup(in_memory)
            on_disk.close()
        self._create_tables()


def _close(connection: sqlite3.Connection, lock: AbstractContextManager[object]) -> None:
    """At exit another thread may still be in a query, and closing under it crashes the process."""
    with lock:
        connection.close()


class _HasDatabase(Protocol):
    @property
    def _database(self) -> Database: ...


_Owner = TypeVar("_Owner", bound=_HasDatabase)


def recovering(method: Callable[Concatenate[_Owner, _P], _T]) -> Callable[Concatenate[_Owner, _P], _T]:
    """Runs a method through `Database.run`."""

    @wraps(method)
    def run(self: _Owner, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return self._database.run(lambda: method(self, *args, **kwargs))

    return run


def to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def name_hash(link_name: str) -> int:
    """A link's name may be a secret, so only this is kept. A collision costs only a needless look."""
    return crc32(link_name.encode(errors="surrogatepass"))


def is_damage(error: Exception) -> bool:
    is_closed = isinstance(error, sqlite3.ProgrammingError)  # as it is for a thread that runs on at exit
    return not is_closed and getattr(error, "sqlite_errorcode", 0) & 0xFF not in _CANNOT_WRITE


def _storable(values: Sequence[object]) -> list[object]:
    """SQLite's text is UTF-8, and a file's name need not be. Such a string is stored as a blob."""
    return [_text_or_blob(v) if isinstance(v, str) and not v.isascii() else v for v in values]


def _text_or_blob(text: str) -> str | bytes:
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")
    return text
