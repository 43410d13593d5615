"""The everyday commands, each against its baseline in the same run."""

import json
import random
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from bench import Bench, Site
from table import Row, duration, ratio
from timing import Command, Cost, interleaved

MOST_MEGABYTES = 500
QUERIES = 21
ACTIVITIES = 25
SAME = 1.2
"""Two times count as the same within this factor, which allows for noise."""


def index_rows(bench: Bench) -> Iterator[Row]:
    site = bench.site
    ours, theirs = [], []
    for _ in range(bench.options.builds):
        ours.append(first_index(site))
        if shutil.which("qmd"):
            theirs.append(_qmd_index(site).seconds())
    seconds, megabytes = median(cost.seconds for cost in ours), max(cost.megabytes for cost in ours)
    yield ratio("first index", seconds, 0.5, "`qmd collection add`", median(theirs) if theirs else None)
    if megabytes:
        is_within = megabytes <= MOST_MEGABYTES
        yield Row("its peak memory, all processes", f"{megabytes:.0f} MB", f"{MOST_MEGABYTES} MB", is_within)


def first_index(site: Site) -> Cost:
    site.forget_indexes()
    return site.memdeck("reindex").cost()


def search_rows(bench: Bench) -> Iterator[Row]:
    with activities(bench.site):
        for name, length in (("two words", 2), ("eight words", 8)):
            yield from _query_rows(bench, f"`search`, {name}", length)
        yield from _changed_file_rows(bench)


def _query_rows(bench: Bench, what: str, length: int) -> Iterator[Row]:
    """A search's time depends on the notes that it finds, so one query would say little."""
    site, timed = bench.site, []
    for words in _different_queries(site, length, bench.options.seed):
        trials = {"memdeck": _search(site, words).seconds} | qmd_search(site, words)
        timed.append(interleaved(trials, max(bench.options.runs // 3, 1)))
    timed.sort(key=lambda times: times["memdeck"] / times.get("qmd", 1))
    for name, times in (("the middle", timed[len(timed) // 2]), ("the slowest", timed[-1])):
        yield ratio(
            f"{what}, {name} of {len(timed)}", times["memdeck"], 0.5, "`qmd search`", times.get("qmd")
        )
    if "qmd" in timed[0]:
        yield Row("those over the target", str(sum(times["memdeck"] > 0.5 * times["qmd"] for times in timed)))


def _different_queries(site: Site, length: int, seed: int) -> list[list[str]]:
    """A template's sentence may be in most notes."""
    chance, found = random.Random(seed), {}
    for _ in range(20 * QUERIES):
        words = site.some_words(length, chance.getrandbits(32))
        found[" ".join(words)] = words
        if len(found) == QUERIES:
            break
    return list(found.values())


def _changed_file_rows(bench: Bench) -> Iterator[Row]:
    site, seed = bench.site, bench.options.seed
    words, edit = site.some_words(2, seed), editor(site, seed)
    trials: dict[str, Callable[[], float]] = {"same": _search(site, words).seconds}
    if shutil.which("rg"):
        trials["rg"] = site.command("rg", "--count", "--ignore-case", words[0], site.root).seconds

    def after_a_change() -> float:
        edit()
        return trials["same"]()

    times = interleaved(trials | {"changed": after_a_change}, bench.options.runs)
    yield ratio("`search` after one file changed", times["changed"], 2, "`search`", times["same"])
    if "rg" in times:
        yield Row("`rg`, reading every file", duration(times["rg"]))


def _search(site: Site, words: list[str]) -> Command:
    return site.memdeck("search", *words, "--json", "-n", "5")


@contextmanager
def activities(site: Site) -> Iterator[None]:
    """A memory-index.md meanwhile, if the vault has none. Every search and brief reads it."""
    if (index := site.root / "memory-index.md").exists():
        yield
        return
    chance, sections = random.Random(0), []
    for number in range(ACTIVITIES):
        notes = chance.choices(site.notes, k=4)
        keywords = re.findall(r"[^\W\d_]{4,}", " ".join(note.stem for note in notes))[:6]
        files = "".join(f"  - Note: {note.relative_to(site.root)}\n" for note in notes)
        sections.append(f"### Activity {number}\n\n- Keywords: {', '.join(keywords)}\n- Files:\n{files}")
    index.write_text("\n".join(sections))
    try:
        yield
    finally:
        index.unlink()


def editor(site: Site, seed: int) -> Callable[[], None]:
    """Each call adds a line to another note."""
    chance, notes = random.Random(seed), list(filter(Path.exists, site.notes))

    def edit() -> None:
        with chance.choice(notes).open("a") as note:
            note.write(f"\nOne more line, number {chance.randrange(10**6)}.\n")

    return edit


def switch_rows(bench: Bench) -> Iterator[Row]:
    trials = {"python": bench.site.command(sys.executable, "-c", "pass").seconds}
    for size, site in (("full", bench.site), ("small", bench.hundredth)):
        trials[f"w {size}"] = site.memdeck("w", site.contexts[0]).seconds
        trials[f"brief {size}"] = site.memdeck("brief", "-c", site.contexts[0]).seconds
        event = {"session_id": "bench", "cwd": str(site.root / site.contexts[0]), "source": "startup"}
        trials[f"hook start {size}"] = partial(site.memdeck("hook", "start").seconds, json.dumps(event))
    with activities(bench.site), activities(bench.hundredth):
        times = interleaved(trials, bench.options.runs)
    for name in ("w", "brief", "hook start"):
        full, small = times[f"{name} full"], times[f"{name} small"]
        yield ratio(f"`{name}`", full, 8, "`python -c pass`", times["python"])
        yield ratio(f"`{name}`, a hundredth of the vault", small, 8, "`python -c pass`", times["python"])
        yield ratio(f"`{name}`, whole against hundredth", full, SAME, "the hundredth", small)


def everyday_commands(site: Site) -> dict[str, tuple[Command, float]]:
    """Each with the most that it may take, as a multiple of `qmd search`."""
    return {
        "`review --list`": (site.memdeck("review", "--list"), 0.7),
        "`today`": (site.memdeck("today"), 0.7),
        "`tasks`": (site.memdeck("tasks"), 0.7),
        "`health`": (site.memdeck("health"), 0.7),
        "`show --json`": (site.memdeck("show", next(filter(Path.exists, site.notes)), "--json"), 0.7),
        "`doctor`": (site.memdeck("doctor")._replace(may_fail=True), 4),
    }


def everyday_rows(bench: Bench) -> Iterator[Row]:
    site, seed = bench.reviewed, bench.options.seed
    site.memdeck("reindex").output()
    present = list(filter(Path.exists, site.notes[1:]))
    notes = random.Random(seed).sample(present, min(bench.options.runs + 2, len(present)))

    def archive() -> float:
        return site.memdeck("archive", notes.pop(), "--yes").seconds()

    commands = everyday_commands(site)
    first = {"`archive`": archive()} | {name: command.seconds() for name, (command, _) in commands.items()}
    qmd = qmd_search(bench.site, site.some_words(2, seed))
    times = interleaved(
        qmd | {name: command.seconds for name, (command, _) in commands.items()}, len(notes) - 1
    )
    for name, (_, most) in commands.items():
        yield ratio(name, times[name], most, "`qmd search`", times.get("qmd"))
    times = interleaved(qmd | {"archive": archive}, len(notes) - 1)
    yield ratio("`archive` of one note, committed", times["archive"], 1, "`qmd search`", times.get("qmd"))
    for name, seconds in first.items():
        yield Row(f"the first {name} after indexing", duration(seconds))
    waiting = json.loads(site.memdeck("review", "--list", "--json").output())["notes"]
    yield Row("notes waiting for the review", f"{len(waiting):,}")


def qmd_search(site: Site, words: list[str]) -> dict[str, Callable[[], float]]:
    """The trial named "qmd", if it is installed."""
    if not shutil.which("qmd"):
        return {}
    if not (site.home / ".config" / "qmd").exists():
        _qmd_index(site).output()
    return {"qmd": site.command("qmd", "search", *words, "--json", "-n", "5", "-c", "v").seconds}


def _qmd_index(site: Site) -> Command:
    return site.command("qmd", "collection", "add", site.root, "--name", "v", "--mask", "**/*.{md,org}")
