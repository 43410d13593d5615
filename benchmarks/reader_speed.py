"""The reader on a note of 5,000 lines, timed on a pseudo-terminal from a key to its picture."""

from collections.abc import Iterator
from statistics import median

from app_speed import BETWEEN_KEYS_SECONDS, marked_and_ready
from bench import Bench
from marked_app import PAGE_MARK
from table import Row, duration

LINES = 5000
KEY_TO_RESULTS_SECONDS = 0.07
SECTION = """\
## Part {n}

Paragraph {n} has **bold** words, ==a mark==, `code` and a link to [[Other#Part {n}]], and wraps at a width \
that a terminal is likely to have, since it goes on like this.
Вторая строка того же абзаца, с #меткой и *курсивом*.

- [ ] A task
  - An item below it

> [!tip] A callout
> Its text.

| Name | Value |
|---|--:|
| row {n} | 12 |

```python
def part_{n}():
    return "text"
```

"""
KEYS = {
    "a line down": ["j"],
    "a page down": ["\x1b[6~"],
    "the next link": ["l"],
    "the end, then the start": ["G", "g"],
}


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.scratch / "reader" / "notes"
    folder.mkdir(parents=True)
    text = "".join(SECTION.format(n=n) for n in range(LINES // SECTION.count("\n")))
    (folder / "Long.md").write_text(f"---\ndate: 2026-01-02\n---\n{text}")
    (folder / "Other.md").write_text(f"---\ndate: 2026-01-01\n---\n{text.replace('[[Other', '[[Long')}")
    site, runs = bench.site_for(folder.parent), bench.options.runs
    times: dict[str, list[float]] = {}
    with marked_and_ready(site, "-c", "notes") as screen:

        def press(what: str, key: str) -> None:
            times.setdefault(what, []).append(screen.seconds_until(PAGE_MARK, key))
            screen.rest(BETWEEN_KEYS_SECONDS * 3)

        screen.rest(1, "\r")  # from the input line to the list
        for _ in range(runs):
            press("opening it", "\r")
            screen.rest(0.5, "q")
        screen.rest(1, "\r")
        for _ in range(runs):
            screen.rest(0.3, "l")
            press("following a link into another as long", "\r")
            press("going back", "\x7f")
        for what, keys in KEYS.items():
            for key in keys * runs:
                press(what, key)
        screen.rest(0.5, "/")
        for key in "paragraph 24":
            press("a letter typed in find", key)
    for what, seconds in times.items():
        yield Row(
            f"a note of {LINES:,} lines: {what}, median (slowest)",
            f"{duration(median(seconds))} ({duration(max(seconds))})",
            duration(KEY_TO_RESULTS_SECONDS),
            median(seconds) <= KEY_TO_RESULTS_SECONDS,
        )
