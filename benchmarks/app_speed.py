"""The terminal app, timed on a pseudo-terminal from a key going in to the picture coming out."""

import os
import pty
import random
import re
import select
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

from bench import Bench, Site
from marked_app import LIST_MARK, READY_MARK, results_mark
from speed import qmd_search
from table import Row, duration, ratio
from timing import Command, interleaved

BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("for a command")
Bare().run()
"""
FIRST_FRAME = "for a command"
BETWEEN_KEYS_SECONDS = 0.15
TYPING_PAUSES_SECONDS = (0.05, 0.35)
"""From a key's results to the next key. Some keys then meet the preview, which is drawn in a pause."""
QUERIES = 24
RESPONSIVE_SECONDS = 0.1
MOST_OF_QMD = 0.12
LONG_LIST = 10_000
LIST_KEYS = "jjjjjjkkGk\x15\x15gj\x04\x04SjSjSjSj#jj#FjGF"
"""Moving, paging, sorting, and changing between folders, tags and one list."""
_PATIENCE_SECONDS = 60
_ESCAPES = re.compile(r"\x1b(?:\[[^a-zA-Z]*.|_[^\x1b]*..)|[\s─│]{2,}")
_ECHOED = "§"


class Screen:
    def __init__(self, end: int) -> None:
        self._end = end

    def seconds_until(self, text: str, keys: str = "") -> float:
        start, seen = time.perf_counter(), b""
        os.write(self._end, keys.encode())
        while text.encode() not in seen:
            if not (more := self._read(start + _PATIENCE_SECONDS)):
                last = " ".join(_ESCAPES.sub(" ", seen.decode(errors="replace")).split())[-1000:]
                sys.exit(f"After the keys {keys!r}, the app did not show {text!r}. It last showed:\n{last}")
            seen = seen[-20_000:] + more
        return time.perf_counter() - start

    def rest(self, seconds: float, keys: str = "") -> bytes:
        os.write(self._end, keys.encode())
        deadline, seen = time.perf_counter() + seconds, b""
        while more := self._read(deadline):
            seen += more
        return seen

    def _read(self, deadline: float) -> bytes:
        """Nothing once the time is up, or the app has ended."""
        with suppress(OSError):
            if (left := deadline - time.perf_counter()) > 0 and select.select([self._end], [], [], left)[0]:
                return os.read(self._end, 1 << 16)
        return b""


@contextmanager
def running(command: Command) -> Iterator[Screen]:
    end, other_end = pty.openpty()
    termios.tcsetwinsize(other_end, (40, 120))
    environment = {**command.environment, "TERM": "xterm-256color"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    process = subprocess.Popen(command.arguments, env=environment, start_new_session=True, **streams)
    os.close(other_end)
    try:
        yield Screen(end)
    finally:
        os.killpg(process.pid, 9)
        process.wait()
        os.close(end)


@contextmanager
def marked_and_ready(site: Site, *arguments: str) -> Iterator[Screen]:
    with running(
        site.command(sys.executable, Path(__file__).with_name("marked_app.py"), *arguments)
    ) as screen:
        screen.seconds_until(READY_MARK)
        screen.rest(0.5)
        yield screen


def first_frame(command: Command) -> float:
    start = time.perf_counter()
    with running(command) as screen:
        screen.seconds_until(FIRST_FRAME)
        return time.perf_counter() - start


def rows(bench: Bench) -> Iterator[Row]:
    site, seed = bench.site, bench.options.seed
    unindexed = bench.site_for(site.root)
    site.memdeck("search", "note").output()  # builds the index
    trials = {
        "bare": lambda: first_frame(site.command(sys.executable, "-c", BARE_APP)),
        "indexed": lambda: first_frame(site.memdeck()),
        "with no index": lambda: first_frame(unindexed.memdeck()),
    }
    times = interleaved(trials, bench.options.runs)
    for state in ("indexed", "with no index"):
        yield ratio(f"the app's first frame, {state}", times[state], 1.6, "a bare Textual app", times["bare"])
    peer, peer_times, queries = qmd_search(site, site.some_words(2, seed)).get("qmd"), [], []
    for query in key_to_results(site, seed, QUERIES):
        queries.append(query)
        peer_times += [peer()] if peer else []  # in turns, as a machine's speed drifts
    delays = [delay for query in queries for delay in query]
    qmd = (MOST_OF_QMD, "`qmd search`", median(peer_times) if peer else None)
    yield ratio("key press to results, 95th percentile", _percentile(delays, 95), *qmd)
    yield Row("key press to results, median", duration(_percentile(delays, 50)))
    yield Row("the first key, which leaves Today, median", duration(median(query[0] for query in queries)))
    delays = list(keys_in_a_long_list(bench, LONG_LIST, LIST_KEYS * 3))
    yield ratio(f"a key in a list of {LONG_LIST:,}, 95th percentile", _percentile(delays, 95), *qmd)
    yield Row("the slowest of those", duration(max(delays)))
    yield from building_rows(unindexed)


def building_rows(site: Site) -> Iterator[Row]:
    site.forget_indexes()
    delays, during = [], 1
    with running(site.memdeck()) as screen:
        screen.seconds_until("indexing")
        quiet_since = time.perf_counter()
        while time.perf_counter() - quiet_since < 5:  # the bar has stopped moving, so the build is over
            delays.append(screen.seconds_until(_ECHOED, _ECHOED))
            if b"indexing" in screen.rest(BETWEEN_KEYS_SECONDS, "\x7f"):
                quiet_since, during = time.perf_counter(), len(delays)
    slow = _percentile(delays[:during], 95)
    what = f"key press to echo while indexing {len(site.notes):,} notes, 95th percentile"
    yield Row(what, duration(slow), duration(RESPONSIVE_SECONDS), slow <= RESPONSIVE_SECONDS)
    yield Row("the slowest of those", duration(max(delays[:during])))


def keys_in_a_long_list(bench: Bench, notes: int, keys: str) -> Iterator[float]:
    """One folder of one context holds every note."""
    scattered = bench.generated("scattered", notes)
    (folder := bench.scratch / "long-list" / "notes").mkdir(parents=True)
    for number, note in enumerate(scattered.notes):
        note.rename(folder / f"{number} {note.name}")
    site = bench.site_for(folder.parent)
    site.memdeck("search", "note").output()
    with marked_and_ready(site, "-c", "notes") as screen:
        screen.rest(1, "\r")  # from the input line to the list
        for key in keys:
            yield screen.seconds_until(LIST_MARK, key)
            screen.rest(BETWEEN_KEYS_SECONDS)


def key_to_results(site: Site, seed: int, queries: int) -> Iterator[list[float]]:
    """For each query, the time from each of its keys to the painting of that key's own results."""
    chance = random.Random(seed)
    with marked_and_ready(site) as screen:
        for number in range(queries):
            query, delays = " ".join(site.some_words(2, seed + number)), []
            for typed, key in enumerate(query, 1):
                delays.append(screen.seconds_until(results_mark(query[:typed]), key))
                screen.rest(chance.uniform(*TYPING_PAUSES_SECONDS))
            screen.rest(0.5, "\x15")
            yield delays


def _percentile(values: list[float], percent: int) -> float:
    return quantiles(values, n=100, method="inclusive")[percent - 1] if len(values) > 1 else values[0]
