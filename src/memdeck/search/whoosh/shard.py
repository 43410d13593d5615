"""A shard: a Whoosh segment of some notes, written once and never changed.

Beside Whoosh's files, `notes` has the documents' rows, by column, and `words` has the unstemmed words.
Only this file imports Whoosh. It uses Whoosh's table of terms, and packs the postings in the layout of its
W3 codec: the codec itself is slow to import, and goes through postings one at a time.
"""

import os
import pickle
import shutil
import threading
import warnings
import weakref
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from io import BytesIO
from itertools import accumulate, compress, count, repeat, takewhile
from operator import ne, sub
from pathlib import Path
from struct import Struct
from typing import Any, BinaryIO, NamedTuple

from memdeck.vault import machine
from memdeck.vault.walk import Stamp

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh's old syntax warns when it is first compiled
    from whoosh.filedb.filetables import OrderedHashReader, OrderedHashWriter
    from whoosh.filedb.structfile import StructFile

FORMAT = 9
"""Raise it when the analyzer, the secret detectors or a shard's files change, to rebuild every index."""

_NOTE_OVERHEAD_BYTES = 300
_TERMS, _BLOCKS = "stems_0.trm", "stems_0.pst"
_FIELD = b"\0\0"
"""The number of the only field, which starts each key."""
_TERM = Struct("!BfIBBfIIqi")
"""Is inlined, total weight, documents, two lengths, top weight, first and last id, block's place and size."""
_BLOCK = Struct("!4si")
"""The codec's mark, and the size of the two pickles that follow: a summary, then the ids and weights."""

Postings = dict[int, float]
"""The documents that have a stem, each with its weight there."""
FlatPostings = list[Any]
"""The same as an id, its weight, the next id and so on. A shard is built in these, which are far smaller."""


class Row(NamedTuple):
    path: str
    stamp: Stamp
    length: int
    title: str
    day: int
    claimed_by: str
    tags: tuple[str, ...]
    problem: str
    body_start: int
    clean_checksum: int = 0
    origin: str = ""
    """Empty unless the note is a card."""
    closed: bool = False
    valid_from: int = 0
    valid_until: int = 0
    """The first day on which a card is valid, and the first on which it is not; 0 if it has none."""


class Contents(NamedTuple):
    rows: list[Row]
    postings: dict[str, FlatPostings]
    words: list[str]
    """Unstemmed."""
    allowed: set[str]
    """The secret scanner's false alarms, which were indexed as words."""


class DamagedShardError(Exception):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


class Shard:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()  # Whoosh seeks, then reads
        with self._reading():
            if not (stored := machine.read_cache(folder / "notes")):
                raise ValueError("notes")
            (self.paths, self._stamp_hashes, *self._other_columns), self._allowed, files = stored
            for name, (size, modified, checksum) in files.items():
                stat = os.stat(folder / name)
                untouched = (stat.st_size, stat.st_mtime_ns) == (size, modified)
                if not untouched and zlib.crc32((folder / name).read_bytes()) != checksum:
                    raise ValueError(name)
            # Opened now: another process may merge this shard away while it is in use.
            self._words, self._blocks = self._open("words"), self._open(_BLOCKS)
            self._terms = OrderedHashReader(StructFile(self._open(_TERMS)))

    def _open(self, name: str) -> BinaryIO:
        file = (self.folder / name).open("rb")
        weakref.finalize(self, file.close)
        return file

    def claim(self, unclaimed: dict[str, Stamp], allowed: set[str]) -> list[Row | None]:
        """Takes the notes that are unchanged out of `unclaimed`. The others' rows are None.

        If other secrets are `allowed` than when it was written, every note that may have one has changed.
        """
        stamps = list(map(unclaimed.pop, self.paths, repeat(None)))
        fields = zip(self.paths, stamps, *self._other_columns, strict=True)
        rows: list[Row | None] = list(map(tuple.__new__, repeat(Row), fields))  # far quicker than Row._make
        changed = list(compress(count(), map(ne, map(hash, stamps), self._stamp_hashes)))
        if allowed != self._allowed:
            changed += [number for number, row in enumerate(rows) if row and not row.clean_checksum]
        for number in changed:
            rows[number] = None
            if stamp := stamps[number]:
                unclaimed[self.paths[number]] = stamp
        return rows

    def postings(self, stem: str, first_id: int, entry: bytes = b"") -> Postings:
        """`entry` is from `stems_from`. Looking it up costs as much as reading the postings."""
        with self._reading():
            if not (term := entry or self._terms.get(_FIELD + stem.encode())):
                return {}
            start, size = _TERM.unpack(term)[-2:]
            block = BytesIO(os.pread(self._blocks.fileno(), size - _BLOCK.size, start + _BLOCK.size))
            _, ((first, *steps), weights, _) = pickle.load(block), pickle.load(block)
            return dict(zip(accumulate(steps, initial=first_id + first), weights, strict=True))

    def stems_from(self, prefix: str) -> dict[str, bytes]:
        """Each with its entry in the table."""
        start = _FIELD + prefix.encode()
        with self._reading():
            items = takewhile(lambda item: item[0].startswith(start), self._terms.items_from(start))
            return {key[len(_FIELD) :].decode(): entry for key, entry in items}

    @cached_property
    def words(self) -> list[str]:
        with self._reading():
            self._words.seek(0)
            return self._words.read().decode(errors="replace").split()

    def words_from(self, prefix: str) -> list[str]:
        return self.words[bisect_left(self.words, prefix) : bisect_left(self.words, prefix + "\U0010ffff")]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except Exception as error:  # Whoosh unpickles, so damage shows as any exception at all
            raise DamagedShardError(self.folder) from error


class UnsavedShard(Shard):
    """Held in memory, where the index cannot be written."""

    def __init__(self, contents: Contents) -> None:
        self.folder, self.words, self._postings = Path(), sorted(contents.words), contents.postings
        self.paths, self._stamp_hashes, *self._other_columns = _columns(contents.rows)
        self._allowed = contents.allowed

    def postings(self, stem: str, first_id: int, entry: bytes = b"") -> Postings:
        flat = self._postings.get(stem, [])
        return {first_id + number: weight for number, weight in zip(flat[::2], flat[1::2], strict=True)}

    def stems_from(self, prefix: str) -> dict[str, bytes]:
        return {stem: b"" for stem in self._postings if stem.startswith(prefix)}


def indexing_cost(stamps: Iterable[Stamp]) -> int:
    """The work of indexing these notes, in bytes."""
    return sum(size + _NOTE_OVERHEAD_BYTES for _, _, size in stamps)


def save_shard(folder: Path, contents: Contents) -> None:
    _save_postings(folder, contents.postings)
    (folder / "words").write_bytes("\n".join(sorted(contents.words)).encode())
    files = {
        file.name: (file.stat().st_size, file.stat().st_mtime_ns, zlib.crc32(file.read_bytes()))
        for file in folder.iterdir()
    }
    (folder / "notes").write_bytes(machine.as_cache((_columns(contents.rows), contents.allowed, files)))


def _columns(rows: list[Row]) -> list[Any]:
    """A stamp is only compared, so its hash is kept: a hash of numbers is the same in every process."""
    paths, stamps, *others = ([row[field] for row in rows] for field in range(len(Row._fields)))
    return [paths, list(map(hash, stamps)), *others]


def _save_postings(folder: Path, postings: dict[str, FlatPostings]) -> None:
    """One block for each stem."""

    def write_block(ids: tuple[int, ...], weights: tuple[float, ...]) -> bytes:
        """Returns the stem's entry in the table."""
        start, heaviest = blocks.tell(), max(weights)
        block = pickle.dumps((len(ids), ids[-1], heaviest, 0, 1, 1), 2)  # not compressed; every length is 1
        block += pickle.dumps((tuple(map(sub, ids, (0, *ids))), weights, None), 2)
        size = blocks.write(_BLOCK.pack(b"W3Bl", -len(block)) + block)  # negative for a stem's last block
        return _TERM.pack(False, sum(weights), len(ids), 1, 1, heaviest, ids[0], ids[-1], start, size)

    blocks, terms = BytesIO(), BytesIO()  # Whoosh keeps asking for its position, a system call in a file
    terms_file = StructFile(terms, onclose=lambda _: (folder / _TERMS).write_bytes(terms.getvalue()))
    terms_file.write, terms_file.tell = terms.write, terms.tell  # its own only pass the call on
    write_shared_block = cache(write_block)  # half of all stems are in one note, and those can share
    table = OrderedHashWriter(terms_file)
    table.extras["fieldmap"] = {"text": 0}
    for stem in sorted(postings):
        flat = tuple(postings[stem])
        write = write_shared_block if len(flat) == 2 else write_block
        table.add(_FIELD + stem.encode(), write(flat[::2], flat[1::2]))
    table.close()
    (folder / _BLOCKS).write_bytes(blocks.getvalue())


def remove_shard(folder: Path) -> None:
    """Renamed first, so that no other process takes a half-removed shard for a damaged one."""
    try:
        folder = folder.rename(folder.with_name(f"removing-{folder.name}"))
    except OSError:
        return
    shutil.rmtree(folder, ignore_errors=True)
