"""What happens over time: a thousand small updates, and a vault ten times the size."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from app_speed import building_rows
from bench import Bench, Site
from memdeck.search.index import Index
from memdeck.vault.config import load_vault
from speed import MOST_MEGABYTES, SAME, editor, everyday_commands, first_index
from table import Row, ratio
from timing import Cost, interleaved

UPDATES = 1000
MOST_GROWTH = 11
_RUNS = 3


def update_rows(bench: Bench) -> Iterator[Row]:
    """Two indexes of the same files: one has followed every edit, the other is built afterwards."""
    worn, edit = bench.site, editor(bench.site, bench.options.seed + 1)
    with patch.dict("os.environ", worn.environment, clear=True):
        index = Index(load_vault(Path(worn.environment["MEMDECK_CONFIG"])))
        index.refresh()
        for _ in range(UPDATES):
            edit()
            index.refresh()
    words = worn.some_words(2, bench.options.seed)
    sites = {"worn": worn, "new": bench.site_for(worn.root)}
    trials = {name: site.memdeck("search", *words).seconds for name, site in sites.items()}
    times = interleaved(trials, bench.options.runs)
    yield ratio(
        f"`search` after {UPDATES:,} one-file updates", times["worn"], SAME, "a new index", times["new"]
    )
    yield Row("shards after them", str(len(index.snapshot.shards)))


def tenfold_rows(bench: Bench) -> Iterator[Row]:
    notes = bench.options.notes
    small, large = bench.generated("onefold", notes), bench.generated("tenfold", notes * 10)
    small, large = (bench.site_for(site.root, reviewed=True) for site in (small, large))

    def rows(
        name: str, bases: Sequence[Cost], costs: Sequence[Cost], middle: Callable = median
    ) -> Iterator[Row]:
        seconds, baseline = (middle([cost.processor_seconds for cost in some]) for some in (costs, bases))
        what = f"{name}, {notes * 10:,} generated notes, processor time"
        yield ratio(what, seconds, MOST_GROWTH, f"that of {notes:,}", baseline)
        if size := max(cost.megabytes for cost in costs):
            yield Row("its peak memory", f"{size:.0f} MB", f"{MOST_MEGABYTES} MB", size <= MOST_MEGABYTES)

    small.commit()
    large.commit()
    # One short build may fall in a fast or a slow spell, so ten of them surround the long one.
    builds = [first_index(site) for site in [small] * 5 + [large] + [small] * 5]
    yield from rows("first index", builds[:5] + builds[6:], builds[5:6], mean)
    for (name, runs, base), (_, _, grown) in zip(_trials(small), _trials(large), strict=True):
        bases, costs = zip(*((base(), grown()) for _ in range(runs)), strict=True)
        yield from rows(name, bases, costs)
    shutil.rmtree(large.root)


def _trials(site: Site) -> Iterator[tuple[str, int, Callable[[], Cost]]]:
    """Each with how often to run it. A first run can be had only once."""
    yield "`search`", _RUNS, site.memdeck("search", *site.some_words(2, 1)).cost
    for name, (command, _) in everyday_commands(site).items():
        yield f"the first {name}", 1, command.cost
        yield name, _RUNS, command.cost
    yield "`archive`", _RUNS, lambda: site.memdeck("archive", site.notes.pop(), "--yes").cost()


def first_reading_rows(bench: Bench) -> Iterator[Row]:
    """The app, while it first reads ten times the notes."""
    return building_rows(bench.generated("unread", bench.options.notes * 10))
