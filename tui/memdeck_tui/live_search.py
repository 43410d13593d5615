"""The search that follows the input line, and the index as it grows."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from memdeck_tui.memory import Memory

if TYPE_CHECKING:
    from memdeck.search.results import Results

_FIRST_HITS = 20
_MORE_HITS = 80


class LiveSearch:
    def __init__(self, memory: Memory, found: Callable[["Results", bool], object]) -> None:
        """`found` is also told whether these results only bring the ones on screen up to date."""
        self._memory, self._found = memory, found
        self.words = ""
        self.with_archive = False
        self._limit = _FIRST_HITS
        self.results: Results | None = None

    def look_for(self, words: str, active: str) -> None:
        self.words, self.results, self._limit = words, None, _FIRST_HITS
        if words:
            self.run(active)

    def run(self, active: str, *, is_update: bool = False) -> None:
        words, index, archive = self.words, self._memory.indexer.index, self.with_archive
        if index is None:
            return

        def search() -> "Results":
            from memdeck.search.scope import Filters
            from memdeck.search.search import search

            # With nothing typed, a trial search loads what the first key would have to wait for.
            text, filters = words or "a", Filters(archive=archive)
            return search(index, text, filters, limit=self._limit, active=active, typing=True)

        def show(results: "Results") -> None:
            if words and words == self.words:
                had_hits = self.results is not None and self.results.total > 0
                self.results = results
                self._found(results, is_update and had_hits)
                self._memory.warn([] if results.unindexed else results.notices)

        self._memory.lane("search").submit(search, show)

    def find_more(self, active: str) -> None:
        self._limit += _MORE_HITS
        self.run(active, is_update=True)

    def run_if_more_is_indexed(self, active: str) -> None:
        index, results = self._memory.indexer.index, self.results
        if index and self.words and (results is None or results.unindexed != len(index.snapshot.missing)):
            self.run(active, is_update=True)
