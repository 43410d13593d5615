"""What is known of every note, kept in SQLite and checked against the files each time it is opened."""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from memdeck.catalog.database import Database, Row, database_file, name_hash, recovering, to_json
from memdeck.catalog.level import level, warn_of_wait
from memdeck.catalog.note_dates import NoteDates
from memdeck.errors import MemdeckError
from memdeck.notes.file_names import fold_name
from memdeck.vault.context import SHARED
from memdeck.vault.layout import Tier
from memdeck.vault.paths import is_note
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, walk

if TYPE_CHECKING:
    from memdeck.catalog.links import BrokenLink, LinkTable
    from memdeck.notes.resolve import Resolver
    from memdeck.notes.tasks import Task

_MOST_OFFERED = 5
_LEAST_SIMILARITY = 0.8
_BATCH = 500
_TIERS = {tier.value: tier for tier in Tier}
_IN_USE = f"searched AND tier != '{Tier.ARCHIVE}'"


class Entry(NamedTuple):
    path: str
    title: str
    context: str
    tier: Tier
    written: date | None
    """From the header or the file's name."""
    modified: date
    standing: bool
    """A list or an index that is always in use, and so is never reviewed."""
    problem: str
    searched: bool
    """False for the vault's own files, such as templates."""


@dataclass
class Catalog:
    """Every query gives only what `vault` shows, in the order of paths. `whole` has the hidden notes too."""

    vault: Vault
    _listing: FileListing
    _database: Database

    @classmethod
    def load(cls, vault: Vault, before_reading: Callable[[], object] = lambda: None) -> "Catalog":
        """Walks the vault once. `before_reading` is called for each note that has to be read."""
        whole, database = vault.whole, open_database(vault)
        listing = walk(whole)
        database.run(lambda: level(database, whole, listing, None, before_reading))
        return cls(vault, listing, database)

    def update(self, paths: Iterable[Path | str]) -> "Catalog":
        """The catalogue once these files or folders have come, changed or gone. It looks at no others."""
        whole, database, only = self.vault.whole, self._database, set(map(str, paths))
        listing = self._listing.updated(whole, only)
        database.run(lambda: level(database, whole, listing, only))
        return Catalog(self.vault, listing, database)

    @cached_property
    def whole(self) -> "Catalog":
        return self if self.vault.whole is self.vault else replace(self, vault=self.vault.whole)

    @cached_property
    def dates(self) -> NoteDates:
        return NoteDates(self._database, self.vault)

    # Files.

    @cached_property
    @recovering
    def listing(self) -> FileListing:
        if not self.vault.hides_anything:
            return self._listing
        claims: dict[str, str] = dict(self._database.rows("SELECT path, claimed_by FROM notes"))
        return self._listing.visible_in(self.vault, claims.get)

    @property
    def files(self) -> list[str]:
        return [*self.listing.notes, *self.listing.attachments]

    @cached_property
    def resolver(self) -> "Resolver":
        """Knows every file, or a link to a hidden note would seem broken, or to mean its namesake."""
        from memdeck.notes.resolve import Resolver

        return Resolver(self.vault, sorted(self.whole.files))

    # Notes.

    def entry(self, path: Path | str) -> Entry | None:
        return next(iter(self._entries("path = ?", str(path))), None)

    @recovering
    def entries(
        self,
        context: str | None = None,
        tier: Tier | None = None,
        *,
        folder: Path | str | None = None,
        tag: str | None = None,
        since: date | None = None,
        until: date | None = None,
        inherited: bool = True,
    ) -> list[Entry]:
        """`folder` includes its subfolders, and `tag` its subtags. Both days are included.

        Without `inherited`, a note whose only date is the repository's first commit is left out.
        """
        where, values = _where(context, tier)
        if not inherited:
            self.dates.level()
            where += " AND (written OR NOT coalesce(edited AND inherited, 0))"
        if folder:
            where += " AND instr(CAST(path AS BLOB), CAST(? AS BLOB)) = 1"
            values.append(os.path.join(folder, ""))
        if tag:
            where += " AND id IN (SELECT note FROM tags WHERE instr(tag || '/', ?) = 1)"
            values.append(tag.lstrip("#").lower() + "/")
        for day, moment, sign in ((since, time.min, ">="), (until, time.max, "<=")):
            if day:
                self.dates.level()
                when = "coalesce(nullif(edited, 0), mtime / 1000000000)"
                where += f" AND CASE WHEN written THEN written {sign} ? ELSE {when} {sign} ? END"
                near = min(max(day, date(1000, 1, 1)), date(9000, 1, 1))  # the extremes have no timestamp
                values += [day.toordinal(), datetime.combine(near, moment).timestamp()]
        return self._entries(where, *values)

    @recovering
    def sizes(self, context: str | None = None) -> Counter[Tier]:
        """How many notes each tier has."""
        if self.vault.hides_anything:
            return Counter(entry.tier for entry in self.entries(context))
        where, values = _where(context)
        sql = f"SELECT tier, count(*) FROM notes WHERE tier IS NOT NULL AND {where} GROUP BY tier"
        return Counter({_TIERS[tier]: size for tier, size in self._database.rows(sql, *values)})

    def sample(self, tier: Tier, most: int) -> list[Entry]:
        """Some of a tier's notes that are not standing, for a question that a few may settle."""
        chosen = "SELECT id FROM notes WHERE tier = ? AND NOT standing LIMIT ?"
        return self._entries(f"id IN ({chosen})", tier.value, most)

    @recovering
    def _entries(self, where: str, *values: object) -> list[Entry]:
        columns = "title, context, tier, written, mtime / 1000000000, standing, problem, searched"
        entries = [
            Entry(
                path,
                title,
                context,
                _TIERS[tier],
                date.fromordinal(written) if written else None,
                date.fromtimestamp(modified),
                standing == 1,
                problem,
                searched == 1,
            )
            for path, _, title, context, tier, written, modified, standing, problem, searched in self._notes(
                columns, f"tier IS NOT NULL AND {where}", *values
            )
        ]
        if self.vault.hides_anything:  # nor does a view search the files that list every context
            return [e if self.vault.place(e.path).searched else e._replace(searched=False) for e in entries]
        return entries

    @recovering
    def last_edits(self) -> dict[str, float]:
        """When each context's notes were last written. A clone, a move and a link repair are no edits."""
        self.dates.level(dated_too=True)
        # Git counts whole seconds. A note that came with the first commit is as old as its own date.
        when = (
            "CASE WHEN edited AND inherited AND written THEN min(edited, (written - 719163) * 86400 + 43200)"
            " WHEN edited AND mtime / 1e9 > edited + 2 THEN edited ELSE mtime / 1e9 END"
        )
        where = f"{_IN_USE} AND (context != '{SHARED}' OR tier IN ('{Tier.SHORT_TERM}', '{Tier.LONG_TERM}'))"
        if not self.vault.hides_anything:
            return dict(
                self._database.rows(f"SELECT context, max({when}) FROM notes WHERE {where} GROUP BY 1")
            )
        found: dict[str, float] = {}
        sql = f"SELECT path, claimed_by, context, {when} FROM notes WHERE {where} ORDER BY 4 DESC"
        for path, claimed_by, context, moment in self._database.rows(sql):
            if context not in found and self.vault.named(context) and not self.vault.hides(path, claimed_by):
                found[context] = moment
        return found

    @recovering
    def size_and_oldest(self, tier: Tier, context: str | None = None) -> tuple[int, date | None]:
        """How many notes a tier has, and the date of the oldest that is not standing."""
        self.dates.level()
        where, values = _where(context, tier)
        rows = self._visible(
            self._database.rows(
                "SELECT path, claimed_by, standing, written, coalesce(nullif(edited, 0), mtime / 1000000000)"
                f" FROM notes WHERE {where}",
                *values,
            )
        )
        written = min((row[3] for row in rows if row[3] and not row[2]), default=0)
        edited = min((row[4] for row in rows if not (row[3] or row[2])), default=0)
        days = [date.fromordinal(written)] if written else []
        return len(rows), min([*days, *([date.fromtimestamp(edited)] if edited else [])], default=None)

    @recovering
    def tags(self, context: str | None = None) -> Counter[str]:
        """How many notes have each tag."""
        where, values = _where(context)
        return Counter(row[2] for row in self._notes("tag", where, *values, join="JOIN tags ON note = id"))

    @recovering
    def tasks(
        self,
        context: str | None = None,
        tier: Tier | None = None,
        *,
        finished: bool = False,
        dated: bool = False,
    ) -> "list[tuple[Entry, Task]]":
        """Open ones, or else those done or cancelled, with secrets redacted. `dated` wants a due date."""
        from memdeck.notes.tasks import Task, TaskStatus

        where, values = _where(context, tier)
        if unread := self._database.rows(
            f"SELECT id, path FROM notes WHERE NOT tasks_read AND {where}", *values
        ):
            from memdeck.catalog.note_rows import read_tasks_of

            warn_of_wait(len(unread))
            read_tasks_of(self._database, unread)
        where += f" AND is_open = {not finished}" + " AND due IS NOT NULL" * dated
        join = "JOIN tasks ON note = id"
        entries = {
            e.path: e for e in self._entries(f"id IN (SELECT id FROM notes {join} WHERE {where})", *values)
        }
        rows = self._notes("line, start, text, status, due, mark", where, *values, join=join)
        return [
            (entries[path], Task(text, TaskStatus(status), due and date.fromordinal(due), line, column, mark))
            for path, _, line, column, text, status, due, mark in rows
            if path in entries
        ]

    @recovering
    def tags_by_note(self) -> dict[str, list[str]]:
        tags: dict[str, list[str]] = {}
        for path, _, tag in self._notes("tag", "1", join="JOIN tags ON note = id"):
            tags.setdefault(path, []).append(tag)
        return tags

    @recovering
    def possible_cards(self) -> list[str]:
        return [row[0] for row in self._notes("id", "may_be_card")]

    def card_entries(self) -> list[Entry]:
        """The notes of `possible_cards`."""
        return self._entries("may_be_card")

    @recovering
    def claiming(self, context: str) -> list[str]:
        """Notes whose header names the context."""
        rows = self._notes("id", "claimed_by != ''")
        return [path for path, claimed_by, _ in rows if fold_name(claimed_by) == fold_name(context)]

    def _notes(self, columns: str, where: str, *values: object, join: str = "") -> list[Row]:
        """Each row starts with the note's path and the context that it claims."""
        sql = f"SELECT path, claimed_by, {columns} FROM notes {join} WHERE {where}"
        return sorted(self._visible(self._database.rows(sql, *values)))

    def _visible(self, rows: list[Row]) -> list[Row]:
        if not self.vault.hides_anything:
            return rows
        hidden = {note for note in {row[:2] for row in rows} if self.vault.hides(*note)}
        return [row for row in rows if row[:2] not in hidden]

    # Links.

    @cached_property
    def _links(self) -> "LinkTable":
        from memdeck.catalog.links import LinkTable

        return LinkTable(self._database, self.vault.whole)

    @recovering
    def mentioning(self, names: set[str]) -> list[str]:
        """Notes that may link to a file with one of these names."""
        hashes = ",".join(str(name_hash(name)) for name in names)
        where = f"id IN (SELECT note FROM mentions WHERE name IN ({hashes}))"
        return [row[0] for row in self._notes("id", where)]

    @recovering
    def links(self, path: str) -> dict[str, None]:
        """The other notes that this one links to, as an ordered set."""
        rows = self._links.targets("path = ?", path) if self.entry(path) else []
        return dict.fromkeys(row[0] for row in self._visible([row[1:] for row in rows]))

    @recovering
    def backlinks(self, path: str) -> list[str]:
        if not self.entry(path):
            return []
        rows = self._links.sources("DISTINCT path, claimed_by", "AND target = ?1", "path = ?1", path)
        return sorted(row[0] for row in self._visible(rows))

    @recovering
    def linked_files(self, files: Collection[str]) -> set[str]:
        """Those of these attachments that a note links to or embeds, even a hidden or an archived one."""
        return self._links.linked(files)

    @recovering
    def backlink_counts(self, context: str, tier: Tier) -> dict[str, int]:
        """How many notes link to each of these, apart from the archive and the vault's own files."""
        where, values = "tier = ?1 AND context = ?2", (tier.value, context)
        if not self.vault.hides_anything:
            rest = f"AND {_IN_USE} GROUP BY target"
            return dict(self._links.sources("target, count(DISTINCT id)", rest, where, *values))
        rows = self._links.sources("DISTINCT path, target", f"AND {_IN_USE}", where, *values)
        shown = {entry.path for entry in self.entries() if entry.searched}
        return Counter(target for path, target in rows if path in shown and target in shown)

    @recovering
    def index_links(self) -> dict[tuple[str, str, str], str | None]:
        """What `resolver` gives for standing notes' links, by the note's path, the style and the text."""
        return {(row[0], row[2], row[3]): row[4] for row in self._visible(self._links.resolved("standing"))}

    @recovering
    def broken_links(self, context: str | None = None, *, cards_only: bool = False) -> "list[BrokenLink]":
        """Those outside the archive and the vault's own files. Each target is named once for a note."""
        where, values = _where(context)
        broken = self._links.broken(f"{where} AND {_IN_USE}" + " AND may_be_card" * cards_only, *values)
        if not self.vault.hides_anything:
            return broken
        shown = {entry.path for entry in self.entries(context) if entry.searched}
        return [each for each in broken if each.source in shown]

    # What other features work out from notes.

    @recovering
    def memos(
        self,
        kind: str,
        entries: Collection[Entry],
        compute: Callable[[Entry], Any],
        track: Callable[[list[Entry]], Iterable[Entry]] = iter,
    ) -> dict[str, Any]:
        """`compute` of each note, by path. It is kept until the note or the config changes.

        So it must give JSON's types, depend on nothing else, not even on the view, and hold no secret.
        """
        database, contexts = self._database, {entry.context for entry in entries}
        where, values = _where(contexts.pop() if len(contexts) == 1 else None)
        if len(entries) <= _BATCH:
            where, values = f"path IN ({','.join('?' * len(entries))})", [entry.path for entry in entries]
        rows = database.rows(
            "SELECT path, id, coalesce(value, '[]') FROM notes LEFT JOIN memos ON note = id AND kind = ?"
            f" WHERE {where}",
            *(kind, *values),
        )
        stored = json.loads(f"[{','.join(row[2] for row in rows)}]")  # each value is in a list of one
        known = {row[0]: value[0] for row, value in zip(rows, stored, strict=True) if value}
        if missing := [entry for entry in entries if entry.path not in known]:
            ids, batch = {row[0]: row[1] for row in rows}, []
            for count, entry in enumerate(track(missing), 1):
                known[entry.path] = compute(entry)
                batch.append((kind, to_json([known[entry.path]]), ids.get(entry.path), entry.path))
                if len(batch) == _BATCH or count == len(missing):
                    sql = "REPLACE INTO memos SELECT id, ?, ? FROM notes WHERE id = ? AND path = ?"
                    database.write(sql, batch)
                    batch = []
        return {entry.path: known[entry.path] for entry in entries}

    @recovering
    def answer(self, key: str, context: str, compute: Callable[[], Any]) -> Any:
        """Like `memos`, for a value that depends on all of a context's notes that this view shows."""
        version = self._version_of(context)
        key = f"answer {key} {context} {self.vault.hides_anything}"
        known_version, value = self._database.get(key) or (None, None)
        if known_version != version:
            self._database.put(key, (version, value := compute()))
        return value

    @recovering
    def version(self) -> str:
        """Differs once any note that this view shows has come, changed, moved or gone."""
        if self.vault.hides_anything:
            return str(crc32(ascii([row[2] for row in self._notes("id", "1")]).encode()))
        return str(self._database.rows("SELECT count(*), max(id) FROM notes"))

    def _version_of(self, context: str) -> str:
        if self.vault.hides_anything:
            return ",".join(str(row[2]) for row in self._notes("id", "context = ?", context))
        return str(self._database.rows("SELECT count(*), max(id) FROM notes WHERE context = ?", context))

    @recovering
    def recall(self, key: str) -> Any:
        """What `keep` was given, or None. The caller checks that it still holds, and may be shown."""
        return self._database.get(f"answer {key}")

    @recovering
    def keep(self, key: str, value: Any) -> None:
        self._database.put(f"answer {key}", value)


def open_database(vault: Vault) -> Database:
    return Database(database_file(vault), partial(_refill, vault.whole))


def _refill(vault: Vault, database: Database) -> None:
    level(database, vault, walk(vault))


def _where(context: str | None, tier: Tier | None = None) -> tuple[str, list[object]]:
    given = {"context = ?": context, "tier = ?": tier and tier.value}
    used = {condition: value for condition, value in given.items() if value is not None}
    return " AND ".join(used) or "1", list(used.values())


def with_nearest(vault: Vault, typed: str, error: MemdeckError) -> MemdeckError:
    """Adds "Did you mean" to the error: notes with the same name, else a similar one. Walks the vault."""
    from difflib import SequenceMatcher

    from memdeck.notes.note import stem

    wanted = fold_name(stem(typed) if is_note(typed) else Path(typed).name)
    names = {path: fold_name(stem(path)) for path in sorted(walk(vault).notes)}

    def similarity(path: str) -> float:
        matcher = SequenceMatcher(None, names[path], wanted)
        may_be_similar = (
            matcher.real_quick_ratio() >= _LEAST_SIMILARITY and matcher.quick_ratio() >= _LEAST_SIMILARITY
        )
        return matcher.ratio() if may_be_similar else 0

    shown = {p: share for p in names if (share := similarity(p)) >= _LEAST_SIMILARITY}
    nearest = [path for path in shown if shown[path] == 1] or sorted(shown, key=lambda path: -shown[path])
    if not nearest:
        return error
    lines = [f"  {vault.label(path)}" for path in nearest[:_MOST_OFFERED]]
    if len(nearest) > _MOST_OFFERED:
        lines.append(f"  and {len(nearest) - _MOST_OFFERED} more")
    return MemdeckError(error.message, "\n".join(["Did you mean:", *lines]))
