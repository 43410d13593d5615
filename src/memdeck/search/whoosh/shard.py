"""A shard: a Whoosh segment of some notes, written once and never changed.

Beside Whoosh's files, `notes` has a row for each document and `words` has the unstemmed words.
Only this file imports Whoosh. It uses the codec and private calls, since the writer and searcher are slow.
"""

import marshal
import os
import shutil
import threading
import warnings
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memdeck.vault.walk import Stamp

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh's old syntax warns when it is first compiled
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.filedb.filestore import FileStorage
    from whoosh.formats import Existence
    from whoosh.reading import TermNotFound

FORMAT = 6
"""Raise it when the analyzer or a shard's files change: every index is then built anew."""

_NOTE_OVERHEAD_BYTES = 300
_FIELD = "text"
_WEIGHTS_ONLY = Existence()
_CODEC = W3Codec()
_SEGMENT = W3Segment(_CODEC, "stems", segid="0")

Postings = dict[int, float]
"""The documents that have a stem, each with its weight there."""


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
    origin: str = ""
    """Empty unless the note is a card."""
    closed: bool = False
    valid_from: int = 0
    valid_until: int = 0
    """The first day on which a card is valid, and the first on which it is not; 0 if it has none."""


class DamagedShardError(Exception):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


class Shard:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()  # Whoosh seeks, then reads
        with self._reading():
            stored = (folder / "notes").read_bytes()
            if zlib.crc32(data := stored[4:]).to_bytes(4) != stored[:4]:
                raise ValueError("wrong checksum")
            rows, files = marshal.loads(data)
            for name, (size, modified, checksum) in files.items():
                stat = os.stat(folder / name)
                untouched = (stat.st_size, stat.st_mtime_ns) == (size, modified)
                if not untouched and zlib.crc32((folder / name).read_bytes()) != checksum:
                    raise ValueError(name)
            self.rows = [tuple.__new__(Row, row) for row in rows]  # twice as quick as Row._make
            # Opened now: another process may merge this shard away while it is in use.
            self._word_bytes = (folder / "words").read_bytes()
            self._terms = _CODEC.terms_reader(FileStorage(str(folder)), _SEGMENT)

    def __del__(self) -> None:
        if hasattr(self, "_terms"):
            self._terms.close()

    def postings(self, stem: str, first_id: int) -> Postings:
        found: Postings = {}
        with self._reading():
            try:
                matcher = self._terms.matcher(_FIELD, stem.encode(), _WEIGHTS_ONLY)
            except TermNotFound:
                return found
            while matcher.is_active():  # a block at a time, which Whoosh has no public call for
                matcher._read_ids()
                matcher._read_weights()
                found.update(zip(map(first_id.__add__, matcher._ids), matcher._weights, strict=True))
                matcher._next_block()
        return found

    def stems_from(self, prefix: str) -> list[str]:
        with self._reading():
            stems = (stem.decode() for _, stem in self._terms.terms_from(_FIELD, prefix.encode()))
            return list(takewhile(lambda stem: stem.startswith(prefix), stems))

    @cached_property
    def words(self) -> list[str]:
        return self._word_bytes.decode(errors="replace").split()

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

    def __init__(self, rows: list[Row], postings: dict[str, Postings], words: list[str]) -> None:
        self.folder, self.rows, self.words, self._postings = Path(), rows, sorted(words), postings

    def postings(self, stem: str, first_id: int) -> Postings:
        return {first_id + number: weight for number, weight in self._postings.get(stem, {}).items()}

    def stems_from(self, prefix: str) -> list[str]:
        return [stem for stem in self._postings if stem.startswith(prefix)]


def indexing_cost(stamps: Iterable[Stamp]) -> int:
    """The work of indexing these notes, in bytes."""
    return sum(size + _NOTE_OVERHEAD_BYTES for _, _, size in stamps)


def save_shard(folder: Path, rows: list[Row], postings: dict[str, Postings], words: list[str]) -> None:
    _save_postings(folder, postings)
    (folder / "words").write_bytes("\n".join(sorted(words)).encode())
    files = {
        file.name: (file.stat().st_size, file.stat().st_mtime_ns, zlib.crc32(file.read_bytes()))
        for file in folder.iterdir()
    }
    data = marshal.dumps((list(map(tuple, rows)), files))
    (folder / "notes").write_bytes(zlib.crc32(data).to_bytes(4) + data)


def _save_postings(folder: Path, postings: dict[str, Postings]) -> None:
    """One block for each stem, in the codec's layout. Its own writer makes calls for every posting."""
    from io import BytesIO
    from operator import sub
    from pickle import dumps

    from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3TermInfo
    from whoosh.filedb.filetables import OrderedHashWriter
    from whoosh.filedb.structfile import StructFile
    from whoosh.system import pack_int, pack_long

    def write_block(ids: tuple[int, ...], weights: tuple[float, ...]) -> bytes:
        """Returns the stem's entry in the table."""
        heaviest = max(weights)
        block = dumps((len(ids), ids[-1], heaviest, 0, 1, 1), 2)  # not compressed, and every length is 1
        block += dumps((tuple(map(sub, ids, (0, *ids))), weights, None), 2)
        start = blocks.tell()
        size = blocks.write(WHOOSH3_HEADER_MAGIC + pack_int(-len(block)) + block)  # negative for the last
        info = W3TermInfo._struct.pack(False, sum(weights), len(ids), 1, 1, heaviest, ids[0], ids[-1])
        return bytes(info + pack_long(start) + pack_int(size))

    def save(suffix: str, file: BytesIO) -> None:
        (folder / _SEGMENT.make_filename(suffix)).write_bytes(file.getvalue())

    blocks, terms = BytesIO(), BytesIO()  # Whoosh keeps asking for its position, a system call in a file
    terms_file = StructFile(terms, onclose=lambda _: save(_CODEC.TERMS_EXT, terms))
    terms_file.write, terms_file.tell = terms.write, terms.tell  # its own only pass the call on
    write_shared_block = cache(write_block)  # half of all stems are in one note, and those can share
    table = OrderedHashWriter(terms_file)
    table.extras["fieldmap"] = {_FIELD: 0}
    for stem in sorted(postings):
        found = postings[stem]
        write = write_shared_block if len(found) == 1 else write_block
        table.add(b"\0\0" + stem.encode(), write(tuple(found), tuple(found.values())))
    table.close()
    save(_CODEC.POSTS_EXT, blocks)


def remove_shard(folder: Path) -> None:
    """Renamed first, so that no other process takes a half-removed shard for a damaged one."""
    try:
        folder = folder.rename(folder.with_name(f"removing-{folder.name}"))
    except OSError:
        return
    shutil.rmtree(folder, ignore_errors=True)
