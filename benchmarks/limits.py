"""Hostile notes and queries, through real commands with a cold cache, under a cap on memory and time.

    python benchmarks/limits.py [WORD...]

Each input is tried at half its size and at the whole. A word keeps only the rows that hold it.
"""

import itertools
import string
import sys
from collections.abc import Callable, Iterator, Sequence

import limits_config
from bench import Bench
from limits_config import LINE, MOST_GROWTH, Input, cost
from table import Row, duration, print_table
from timing import Cost

FLOOD, LINES = 400_000, 1_000_000
FOLDER = "Short-Term-Memory"
OPENINGS = {
    f"{FOLDER}/big.md": "---\ncontext: a\n---\nA kayak, and a [link](../note.md).\n\n    code\n\n",
    f"{FOLDER}/big.org": "#+context: a\n\nA kayak, and a [[file:../note.md][link]].\n\n",
}
MARKDOWN, ORG = OPENINGS
SIGNS = ["[", "[[", "](", "` ", ">", "<a ", "*", "#", " ", "1", "password ", "sk-", "\u0301\u0316", "`"]
"""Backticks come last, since they open a code block."""

Commands = Callable[[int], Sequence[tuple[str, ...]]]


def note_inputs() -> Iterator[Input]:
    for file, opening in OPENINGS.items():

        def repeated(what: str, size: int, *units: str, file: str = file, opening: str = opening) -> Input:
            return Input(file, what, size, lambda n: opening + "\n\n".join(unit * n for unit in units))

        yield repeated("words on one line", LINE // 6, "kayak ")
        yield repeated("letters in one word", LINE, "k")
        yield repeated("short lines", LINES, "a\n")
        yield repeated("list items", LINES, "- a\n")
        yield repeated("links", LINES // 4, "[[note]] " if file == MARKDOWN else "[[../note.md]] ")
        yield repeated(f"of each of {len(SIGNS)} signs", FLOOD // 2, *SIGNS)
    opening = OPENINGS[MARKDOWN]
    yield Input(MARKDOWN, "quoted headings", FLOOD, lambda n: opening + "> # a\nb\n" * n)
    yield Input(MARKDOWN, "lines of deep lists", 50_000, lambda n: opening + deep_list(n))
    yield Input(MARKDOWN, "bytes, past the limit", 22_000_000, lambda n: "a" * n, "larger than 10 MB")
    for what, size, header in [
        ("levels of frontmatter", 60_000, lambda n: "a: " + "[" * n),
        ("bad keys", 8000, lambda n: "a: b: c\n" * n),
        ("keys, past the limit", LINES, lambda n: "a: b\n" * n),
        ("doubling aliases", 2000, lambda n: doubling("[*k{0}, *k{0}]", n)),
        ("doubling merge keys", 1000, lambda n: doubling("{{<<: [*k{0}, *k{0}]}}", n)),
    ]:
        yield Input(MARKDOWN, what, size, lambda n, header=header: f"---\n{header(n)}\n---\nA kayak.\n")


def deep_list(lines: int) -> str:
    return "".join(f"{'  ' * (line % 90)}- a\n" for line in range(lines))


def doubling(value: str, times: int) -> str:
    levels = "".join(f"k{n + 1}: &k{n + 1} {value.format(n)}\n" for n in range(times))
    return f"k0: &k0 {{a: b}}\n{levels}tags: *k{times}"


def commands_on(file: str) -> Commands:
    return lambda _: [
        ("search", "kayak trip"),
        ("show", file, "--json"),
        ("review", "--list"),
        ("archive", file),
        ("archive", "note.md"),
        ("w", "a"),
    ]


def query_inputs() -> Iterator[tuple[Input, Commands]]:
    """The note stays the same, and holds every word; the query grows."""
    words = " ".join(map("".join, itertools.product(string.ascii_lowercase, repeat=3)))
    for what, size, query in [
        ("words", 10_000, words),
        ("one phrase", 10_000, words.replace(" ", "_")),
        ("identifiers", 10_000, words.replace("a ", "a_").replace("e ", "e_")),
        ("an unknown word", 10_000, "q" * 10_000),
        ("quotation marks", 10_000, "« " * 5000),
        ("words, past the limit", 40_000, words),
    ]:
        given = Input(
            MARKDOWN, f"characters of query: {what}", size, lambda _: f"{words}\n" * 10, "over 10,000"
        )
        yield given, lambda n, query=query: [("search", query[:n])]


def _costs(given: Input, size: int, commands: Commands) -> dict[tuple[str, ...], Cost] | None:
    costs = {arguments: cost(given, size, arguments) for arguments in commands(size)}
    return None if None in costs.values() else {arguments: each for arguments, each in costs.items() if each}


def note_rows(words: list[str]) -> Iterator[Row]:
    """The commands' times are added up, and the slowest is named."""
    for given, commands in [*((each, commands_on(each.file)) for each in note_inputs()), *query_inputs()]:
        what = f"{given.file.rpartition('/')[2]}, {given.size:,} {given.what}"
        if not all(word in what for word in words):
            continue
        half = _costs(given, given.size // 2, commands)
        whole = half and _costs(given, given.size, commands)
        if not half or not whole:
            yield Row(what, "failed", "linear", False)
            continue
        before, after = (sum(each.seconds for each in costs.values()) for costs in (half, whole))
        slowest, most = max(whole.items(), key=lambda pair: pair[1].seconds)
        measured = f"{duration(before)} → {duration(after)} ({slowest[0]} {duration(most.seconds)})"
        peak = max(each.megabytes for each in whole.values())
        yield Row(what, f"{measured}, {peak:.0f} MB", "linear", after <= MOST_GROWTH * before)


def rows(_: Bench) -> Iterator[Row]:
    yield from note_rows([])
    yield from limits_config.rows([])


if __name__ == "__main__":
    measured = list(note_rows(sys.argv[1:]))
    print_table("processor time at half size and whole", measured)
    sys.exit(not all(row.met for row in measured))
