"""The search index: a folder of shards, kept up to date with the files.

A document counts only while its stamp equals its file's. So nothing is ever deleted from a shard,
readers need no lock, a result is never stale, and a killed build keeps the shards that it finished.
"""

import math
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from memdeck.search.whoosh.shard import (
    FORMAT,
    DamagedShardError,
    Postings,
    Row,
    Shard,
    UnsavedShard,
    indexing_cost,
    remove_shard,
)
from memdeck.secrets.scan import false_alarms
from memdeck.vault import machine
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, Stamp, walk

if TYPE_CHECKING:
    from memdeck.search.whoosh.writer import Job


_BULK_BYTES = 400_000
"""More than this is indexed by worker processes, and by one memdeck at a time."""
_UNSAVED_BYTES = 200_000
_SHORT_BUILD_BYTES = 4_000_000
"""If another process is indexing at most this much, a search waits for it."""
_MOST_WAIT_SECONDS = 20
_RELOAD_GROWTH = 1.2
"""A build shows its new shards when it has read this many times more. After each one would be quadratic."""
_FILE_CLOCK_LAG_NS = 20_000_000
_FEW_NOTES = 3
_MERGE_FACTOR = 4
_SMALLEST_CLASS_BYTES = 8_000
_LARGEST_MERGED_BYTES = 512_000
_ABANDONED_AFTER_SECONDS = 3600
_CACHE_ENTRIES = 5000
_T = TypeVar("_T")


class Progress(NamedTuple):
    done: int
    total: int


class Snapshot:
    """The index at one moment. A document's id is its position in `rows`."""

    def __init__(self, listing: FileListing) -> None:
        self.listing = listing
        self.shards: list[tuple[Shard, int]] = []
        self.rows: list[Row | None] = []
        self.missing = dict(listing.notes)
        self._cache: dict[Hashable, Any] = {}
        self._holders: dict[str, list[tuple[Shard, int, bytes]]] = {}
        """The shards of each stem that `find_stems` has listed. Most stems are in one, and a look is slow."""

    def cached(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        """Memoised, since search as you type repeats most of its work at each key press."""
        value: _T | None = self._cache.get(key)
        if value is None:
            if len(self._cache) > _CACHE_ENTRIES:
                self._cache.clear()
            value = self._cache[key] = compute()
        return value

    def postings(self, stem: str) -> Postings:
        def read() -> Postings:
            found: Postings = {}
            for shard, first, entry in self._holders.get(stem) or [(*each, b"") for each in self.shards]:
                found |= shard.postings(stem, first, entry)
            return found

        return self.cached(stem, read)

    def find_stems(self, prefix: str) -> set[str]:
        """Also notes which shards hold them, so that reading their postings is quicker."""
        holders = defaultdict(list)
        for shard, first in self.shards:
            for stem, entry in shard.stems_from(prefix).items():
                holders[stem].append((shard, first, entry))
        self._holders.update(holders)
        return set(holders)

    def words_from(self, prefix: str) -> set[str]:
        return {word for shard, _ in self.shards for word in shard.words_from(prefix)}

    def live_rows(self, shard: Shard, first: int) -> list[Row]:
        return [row for row in self.rows[first : first + len(shard.paths)] if row]


class Index:
    """One thread may refresh while another searches: a refresh replaces `snapshot` whole."""

    lock_name = "index"

    def __init__(self, vault: Vault, within: Path | None = None) -> None:
        self.vault = vault
        self.snapshot = Snapshot(FileListing())
        self.notices: list[str] = []
        name = f"index-{machine.CACHE_FORMAT.replace('/', '-')}-{FORMAT}"
        self._folder = (within or vault.cache_folder) / name
        self._build_status = self._folder / "build"

    def refresh(
        self, on_progress: Callable[[Progress], None] | None = None, listing: FileListing | None = None
    ) -> None:
        """Notes stay missing only while another process is building. `on_progress` may raise, to stop."""
        listing = listing.whole if listing else walk(self.vault.whole)
        self._load_snapshot(listing)
        if not self.snapshot.missing:
            return
        try:
            self._index_missing(listing, on_progress)
        except OSError:  # as in an agent's sandbox: a cache that cannot be saved only costs time
            self._add_unsaved(self._job(self.snapshot.missing, []))

    def refresh_quickly(self, urgent: Callable[[str], bool]) -> None:
        """Never starts a long build or waits for one. Where one is due, it reads a few notes into memory."""
        listing = walk(self.vault.whole)
        self._load_snapshot(listing)
        missing = self.snapshot.missing
        if not missing:
            return
        if indexing_cost([*missing.values(), *(row.stamp for row in self._rows_to_merge())]) <= _BULK_BYTES:
            with suppress(OSError):
                self._index_missing(listing, None)
                return
        job, room = [], _UNSAVED_BYTES
        is_little = indexing_cost(missing.values()) <= room
        for path, stamp in missing.items():
            if (is_little or urgent(path)) and indexing_cost([stamp]) <= room:
                job.append((path, stamp, date.fromtimestamp(stamp[0] // 10**9).toordinal()))
                room -= indexing_cost([stamp])
        if job:
            self._add_unsaved(job)

    def _add_unsaved(self, job: "Job") -> None:
        from memdeck.search.whoosh.writer import read_notes

        old, shard = self.snapshot, UnsavedShard(read_notes(job, lambda *_: None))
        new = Snapshot(old.listing)
        new.missing, new.shards = dict(old.missing), [*old.shards, (shard, len(old.rows))]
        new.rows = old.rows + shard.claim(new.missing, false_alarms())
        self.snapshot = new

    def _index_missing(self, listing: FileListing, on_progress: Callable[[Progress], None] | None) -> None:
        wanted, merged = self.snapshot.missing, self._rows_to_merge()
        if indexing_cost([*wanted.values(), *(row.stamp for row in merged)]) > _BULK_BYTES:
            wanted, merged = self._build_or_wait(listing, on_progress), []
        if wanted:
            from memdeck.search.whoosh.writer import write_shard

            write_shard(self._folder, self._job(wanted, merged), "updating")
            self._load_snapshot(listing)
            self._remove_unused()

    def discard(self, damaged: Path) -> None:
        if damaged.exists():  # else another process has just merged it away
            self.notices.append("Part of the search index was damaged, and has been rebuilt.")
            remove_shard(damaged)

    def clear(self) -> None:
        """Refused during another process's build."""
        from memdeck.changes.lock import locked

        with locked(self.vault, self.lock_name, timeout=0):
            for name in self._names():
                if name[0].isdigit():
                    remove_shard(self._folder / name)

    def _names(self) -> list[str]:
        return sorted(os.listdir(self._folder), reverse=True) if self._folder.is_dir() else []

    def _load_snapshot(self, listing: FileListing) -> None:
        opened = {shard.folder.name: shard for shard, _ in self.snapshot.shards}
        snapshot, allowed = Snapshot(listing), false_alarms()
        for name in self._names():  # the newest first, so a merged shard takes over from its parts
            try:
                shard = opened.get(name) or (Shard(self._folder / name) if name[0].isdigit() else None)
            except DamagedShardError as error:
                self.discard(error.folder)
                continue
            if shard:
                snapshot.shards.append((shard, len(snapshot.rows)))
                snapshot.rows += shard.claim(snapshot.missing, allowed)
        self.snapshot = snapshot

    def _job(self, missing: dict[str, Stamp], merged: list[Row]) -> "Job":
        days = {path: date.fromtimestamp(stamp[0] // 10**9) for path, stamp in missing.items()}
        if (
            len(missing) > _FEW_NOTES or not self.snapshot.shards
        ):  # after a clone or pull, file times are wrong
            from memdeck.catalog.catalog import open_database
            from memdeck.catalog.note_dates import NoteDates

            days |= NoteDates(open_database(self.vault), self.vault).last_committed_edits(missing)
        job = [(path, stamp, days[path].toordinal()) for path, stamp in missing.items()]
        return sorted(job + [(row.path, row.stamp, row.day) for row in merged])

    def _rows_to_merge(self) -> list[Row]:
        """Four small shards of similar size are merged into one, so that their number stays logarithmic."""

        def size_class(size: int) -> int:
            return int(math.log(max(size / _SMALLEST_CLASS_BYTES, 1), _MERGE_FACTOR))

        merged: list[Row] = []
        by_class: dict[int, list[list[Row]]] = defaultdict(list)
        snapshot = self.snapshot
        for shard, first in snapshot.shards:
            rows = snapshot.live_rows(shard, first)
            if len(rows) * 2 < len(shard.paths):
                merged += rows
            elif (size := indexing_cost(row.stamp for row in rows)) < _LARGEST_MERGED_BYTES:
                by_class[size_class(size)].append(rows)
        crowded = (group for _, group in sorted(by_class.items()) if len(group) >= _MERGE_FACTOR)
        return merged + [row for rows in next(crowded, []) for row in rows]

    def _build_or_wait(
        self, listing: FileListing, on_progress: Callable[[Progress], None] | None
    ) -> dict[str, Stamp]:
        """Returns the notes left to index: another process's long build misses edits made since it began."""
        give_up = time.monotonic() + _MOST_WAIT_SECONDS
        while not self._build(listing, on_progress):
            began_ns, size = machine.read_cache(self._build_status) or (0, 0)
            if size > _SHORT_BUILD_BYTES or time.monotonic() > give_up:
                self._load_snapshot(listing)
                missing = self.snapshot.missing
                edits = {p: stamp for p, stamp in missing.items() if stamp[1] > began_ns - _FILE_CLOCK_LAG_NS}
                return (
                    edits
                    if len(edits) <= _FEW_NOTES or indexing_cost(edits.values()) <= _SHORT_BUILD_BYTES
                    else {}
                )
            if on_progress:
                on_progress(Progress(0, len(self.snapshot.missing)))
            time.sleep(0.05)
        return {}

    def _build(self, listing: FileListing, on_progress: Callable[[Progress], None] | None) -> bool:
        """False if another process is building already."""
        from memdeck.changes.lock import BusyError, locked

        loaded = 0

        def report(done: int, has_new_shard: bool) -> None:
            nonlocal loaded
            if has_new_shard and done >= loaded * _RELOAD_GROWTH:
                self._load_snapshot(listing)
                loaded = done
            if on_progress:
                on_progress(Progress(done, len(job)))

        try:
            with locked(self.vault, self.lock_name, timeout=0):
                if leftovers := [name for name in self._names() if name.startswith("building-")]:
                    self.notices.append("The last index build was interrupted; the rest has been rebuilt.")
                for name in leftovers:
                    shutil.rmtree(self._folder / name, ignore_errors=True)
                self._load_snapshot(listing)
                missing, merged = self.snapshot.missing, self._rows_to_merge()
                size = indexing_cost([*missing.values(), *(row.stamp for row in merged)])
                machine.write_cache(self._build_status, (listing.started_ns, size))
                try:
                    if missing:
                        job = self._job(missing, merged)
                        self._write_shards(job, report)
                        self._load_snapshot(listing)
                finally:
                    self._build_status.unlink(missing_ok=True)
                self._remove_unused()
        except BusyError:
            return False
        return True

    def _write_shards(self, job: "Job", report: Callable[[int, bool], None]) -> None:
        from memdeck.catalog.catalog import open_database
        from memdeck.catalog.database import database_file
        from memdeck.catalog.level import level, place_stored_notes
        from memdeck.catalog.note_dates import NoteDates
        from memdeck.search.whoosh.writer import build

        vault, database = self.vault.whole, open_database(self.vault)

        def on_progress(done: int, has_new_shard: bool) -> None:
            report(done, has_new_shard)
            if has_new_shard:  # now, while other workers run, so that less is left for the end
                database.run(lambda: place_stored_notes(database, vault))

        build(self._folder, database_file(self.vault), job, on_progress)
        database.run(lambda: level(database, vault, self.snapshot.listing))  # the workers stored the notes
        NoteDates(database, vault).level()

    def _remove_unused(self) -> None:
        snapshot = self.snapshot
        for shard, first in snapshot.shards:
            # A shard written since our walk may index newer versions of the files, so it stays.
            is_newer = f"{snapshot.listing.started_ns:020}" < shard.folder.name < f"{time.time_ns():020}"
            if not is_newer and not snapshot.live_rows(shard, first):
                remove_shard(shard.folder)
        unused = [
            self._folder / name for name in self._names() if name.startswith(("updating-", "removing-"))
        ]
        unused += [folder for folder in self._folder.parent.glob("index-*") if folder != self._folder]
        for folder in unused:
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(folder)
