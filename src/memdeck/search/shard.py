"""A shard: a Whoosh index of some notes, written once and never changed.

Beside Whoosh's files lie `notes`, a row for each document, and `words`, its words as they are spelled.
"""

import shutil
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.vault import machine
from memdeck.vault.walk import Stamp

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh's old syntax warns when it is first compiled
    import whoosh.codec.whoosh3
    import whoosh.fields
    import whoosh.formats
    import whoosh.index
    import whoosh.reading

FIELD = "text"


class Row(NamedTuple):
    path: str
    stamp: Stamp
    length: int
    title: str
    day: int
    claimed_by: str
    tags: tuple[str, ...]
    problem: str


class DamagedShardError(Exception):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


class WeightedStems(whoosh.fields.FieldType):  # type: ignore[misc]
    """A field that takes stems and weights ready-made: Whoosh's own analysis is the slow part of it."""

    def __init__(self) -> None:
        super().__init__(whoosh.formats.Existence(), None)

    def index(self, value: dict[str, float], **_: Any) -> list[tuple[bytes, int, float, bytes]]:
        return [(stem.encode(), 1, weight, b"") for stem, weight in value.items()]


class Shard:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            rows, sizes = machine.read_cache(folder / "notes")
            if any((folder / name).stat().st_size != size for name, size in sizes.items()):
                raise DamagedShardError(folder)
            self.rows = list(map(Row._make, rows))
            # Opened now: another process may merge this shard away while it is in use.
            self._word_bytes = (folder / "words").read_bytes()
            self._reader = whoosh.index.open_dir(str(folder)).reader()
        except Exception as error:  # Whoosh unpickles, so damage shows as any exception at all
            raise DamagedShardError(folder) from error

    def postings(self, stem: str) -> Iterator[tuple[int, float]]:
        """The number of each document that has the stem, with its weight there."""
        try:
            matcher = self._reader.postings(FIELD, stem.encode())
            while matcher.is_active():
                yield matcher.id(), matcher.weight()
                matcher.next()
        except whoosh.reading.TermNotFound:
            return
        except Exception as error:
            raise DamagedShardError(self.folder) from error

    def stems_from(self, prefix: str) -> list[str]:
        try:
            return [stem.decode() for stem in self._reader.expand_prefix(FIELD, prefix.encode())]
        except whoosh.reading.TermNotFound:  # no document has any word
            return []
        except Exception as error:
            raise DamagedShardError(self.folder) from error

    @cached_property
    def words(self) -> list[str]:
        return self._word_bytes.decode(errors="replace").split()

    def words_from(self, prefix: str) -> list[str]:
        return self.words[bisect_left(self.words, prefix) : bisect_left(self.words, prefix + "\U0010ffff")]


def remove_shard(folder: Path) -> None:
    """Renamed first, so that no other process takes a half-removed shard for a damaged one."""
    try:
        folder = folder.rename(folder.with_name(f"removing-{folder.name}"))
    except OSError:
        return
    shutil.rmtree(folder, ignore_errors=True)
