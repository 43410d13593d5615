"""Embedding the notes that have no vectors yet: all at once, in the background, or a few before a search."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, chain
from typing import NamedTuple
from weakref import WeakSet

from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint
from memdeck.search.index import Index, Progress, Snapshot
from memdeck.search.meaning import VECTOR_FILES
from memdeck.search.meaning.settings import MeaningUnavailableError, model_folder
from memdeck.search.meaning.store import DamagedCacheError
from memdeck.search.meaning.vectors import Vectors, vectors_of
from memdeck.search.scope import Filters, Scope
from memdeck.search.whoosh.shard import Row, indexing_cost
from memdeck.vault.vault import Vault

PASSAGES_IN_A_SEARCH = 12
_PASSAGES_BESIDE_A_BACKLOG = 3
"""Every search pays for this until the backlog is done, so it is only enough for the latest edit."""
_FEW_NOTES = 20
_BYTES_CUT_IN_A_SEARCH = 200_000
"""A moved note has its vectors, but must be read again to find them."""
_caught_up: WeakSet[Snapshot] = WeakSet()


class Coverage(NamedTuple):
    notes: int
    embedded: int
    passages: int
    cache_bytes: int


def coverage(index: Index) -> Coverage:
    """Of the notes that the caller may see, the archive included. It runs no model."""
    vectors, rows = _enabled(index.vault), _all_rows(index)
    with suppress(DamagedCacheError):
        vectors.waiting(rows)
    held = [records for row in rows if (records := vectors.records(row)) is not None]
    size = sum(map(len, held))
    if not index.vault.hides_anything:  # else the files' size would tell of private notes
        on_disk = sum(file.stat().st_size for file in index.vault.cache_folder.glob(VECTOR_FILES))
    else:
        on_disk = size
    return Coverage(len(rows), len(held), size // vectors.store.record.itemsize, on_disk)


def embed_backlog(
    index: Index, on_progress: Callable[[Progress], None] | None = None, *, all_cores: bool = True
) -> Coverage:
    """Call `index.refresh()` first. `on_progress` counts notes, and may raise, to stop: little is lost."""
    from memdeck.changes.lock import BusyError, locked
    from memdeck.search.meaning.model import Model

    vectors, rows = _enabled(index.vault), _all_rows(index)

    def work() -> None:
        if waiting := vectors.waiting(rows):
            threads = (os.cpu_count() or 1) if all_cores else 1
            model = Model(vectors.model_folder, threads, many_texts=True)
            for done in chain([0], vectors.embed(waiting, model)):
                if on_progress:
                    on_progress(Progress(done, len(waiting)))

    try:
        with locked(index.vault, "vectors", timeout=0):
            try:
                work()
            except DamagedCacheError:
                work()
    except BusyError:
        raise BusyError("Another memdeck is embedding these notes.", "Let it finish.") from None
    return coverage(index)


class _StoppedError(Exception):
    pass


def embed_in_background(
    index: Index, on_progress: Callable[[Progress], None] | None = None
) -> threading.Thread:
    """On one core, until it is done, the program ends or meaning is disabled.

    It ends quietly if another thread or process is at it, or on a `MemdeckError`, which `on_progress` may
    raise too. The next search reports a failure.
    """

    def stop_if_unwanted(progress: Progress) -> None:
        if not threading.main_thread().is_alive() or not model_folder(index.vault):
            raise _StoppedError
        if on_progress:
            on_progress(progress)

    def run() -> None:
        with suppress(_StoppedError, MemdeckError, OSError):
            embed_backlog(index, stop_if_unwanted, all_cores=False)

    thread = threading.Thread(target=run, name="embedding")  # a daemon could end inside the model, and crash
    thread.start()
    return thread


def catch_up(vectors: Vectors, scope: Scope, notices: list[str], *, embeds: bool) -> int:
    """Embeds a little before a search, so that an edit is found at once. Returns how many notes wait."""
    rows = scope.rows.values()
    try:
        waiting = vectors.waiting(rows)
    except DamagedCacheError as error:
        notices.append(error.text)
        waiting = vectors.waiting(rows)
    if waiting and embeds and scope.snapshot not in _caught_up:
        _caught_up.add(scope.snapshot)  # once for each look at the files, not for each line of a batch
        most = PASSAGES_IN_A_SEARCH if len(waiting) <= _FEW_NOTES else _PASSAGES_BESIDE_A_BACKLOG
        before = accumulate((indexing_cost([row.stamp]) for row in waiting), initial=0)
        few = [row for row, cost in zip(waiting, before, strict=False) if cost < _BYTES_CUT_IN_A_SEARCH]
        try:
            for _ in vectors.embed(few, most=most):
                pass
        except MeaningUnavailableError as error:  # the vectors that there are still serve
            notices.append(error.text)
    return sum(vectors.records(row) is None for row in waiting)


def _enabled(vault: Vault) -> Vectors:
    if not (vectors := vectors_of(vault)):
        raise MeaningUnavailableError(
            "Search by meaning is off.", Hint(Action.ENABLE_MEANING, " turns it on.")
        )
    return vectors


def _all_rows(index: Index) -> list[Row]:
    return list(Scope(index.vault, index.snapshot, Filters(archive=True)).rows.values())
