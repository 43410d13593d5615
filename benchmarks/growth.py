"""What happens over time: a thousand small updates, and a vault ten times the size."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from app_speed import building_rows
from bench import Bench
from memdeck.search.index import Index
from memdeck.vault.config import load_vault
from speed import SAME, editor, first_index
from table import Row, duration, ratio
from timing import interleaved

UPDATES = 1000
MOST_GROWTH = 11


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
    base, grown = first_index(small), first_index(large)
    what = f"first index of {notes * 10:,} generated notes"
    yield ratio(what, grown.seconds, MOST_GROWTH, f"that of {notes:,}", base.seconds)
    if base.megabytes:
        times = grown.megabytes / base.megabytes
        measured, target = (
            f"{grown.megabytes:.0f} MB, {times:.2f} ×",
            f"{MOST_GROWTH} × {base.megabytes:.0f} MB",
        )
        yield Row("its peak memory, all processes", measured, target, times <= MOST_GROWTH)
    yield from building_rows(large)
    search = large.memdeck("search", *large.some_words(2, bench.options.seed))
    yield Row("`search` in it", duration(interleaved({"search": search.seconds}, 3)["search"]))
    shutil.rmtree(large.root)
