"""Hostile configs, indexes and project files, through real commands, under a cap on memory and time.

    python benchmarks/limits_config.py [WORD...]

Each input is tried at half its size and at the whole. Where cost is linear, the time at most doubles.
A word keeps only the rows that hold it.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench import Site
from table import Row, duration, print_table
from timing import Cost

MOST_SECONDS = 120
MOST_BYTES = 2 * 2**30
MOST_GROWTH = 3.0
"""Between linear and quadratic, with room for a busy machine."""
LINE, RUN, MANY = 5_000_000, 100_000, 50_000

CONFIG, INDEX = "contexts.json", "memory-index.md"
STATE, BACKLOG, LOGS = (f"Projects/a/{name}" for name in ("state.md", "backlog.md", "logs/index.md"))
SWITCH = ("w", "a")
COMMANDS = {
    CONFIG: [("contexts",), SWITCH, ("context", "add", "new")],
    INDEX: [SWITCH, ("search", "seeds"), ("activity", "add", "New", "--related", "First")],
    STATE: [SWITCH, ("save", "-c", "a", "--now", "Dug", "--next", "Sow", "--blocker", "Rain")],
    BACKLOG: [("backlog", "-c", "a", "Sow")],
    LOGS: [("save", "-c", "a", "--log", "Dug")],
}
SIGNS = ["[", "`", "|", "*", "_", " ", ",", "#", "-", ":", "<!--", "](", "a/", "$a", "`a", "1", "\\"]


class Input(NamedTuple):
    file: str
    what: str
    size: int
    text: Callable[[int], str]
    refusal: str = ""
    """What a command that fails must say."""


def config(entry: object = None, **contexts: object) -> str:
    return json.dumps({"root": ".", "contexts": {"a": entry or {}, **contexts}})


def each(template: str) -> Callable[[int], str]:
    return lambda count: "".join(template.format(n=n, m=n + 1) for n in range(count))


def runs(*openings: str) -> Callable[[int], str]:
    """A run of every sign, after each opening."""
    return lambda size: "".join(
        f"{opening}{sign * (size // len(sign))}x\n" for opening in openings for sign in SIGNS
    )


def inputs() -> Iterator[Input]:
    def contexts(count: int) -> str:
        return config(**{f"c{n}": {"memory": {"short_term": f"S/{n}"}} for n in range(count)})

    yield Input(CONFIG, "contexts", MANY, contexts)
    yield Input(CONFIG, "a description", LINE, lambda n: config({"description": "a " * (n // 2)}))
    yield Input(CONFIG, "a path", LINE, lambda n: config({"directory": "a/" * (n // 2)}), "characters long")
    yield Input(CONFIG, "brackets", RUN, lambda n: "[" * n, "nest too deeply")
    yield Input(CONFIG, "past the limit", 12_000_000, lambda n: config() + " " * n, "larger than 5 MB")

    first = "### First\n- Keywords: seeds\n"
    activity = "### T{n}\n- Keywords: k{n}\n- Files: Projects/a/{n}.md\n- Related: T{m}\n"
    for what, size, text in [
        ("activities", MANY, each(activity)),
        ("rows", MANY, lambda n: "\n| Activity | B |\n|-|-|\n" + each("| First | T{n} | why |\n")(n)),
        ("files", MANY, lambda n: "- Files:\n" + each("  - [[Note {n}]]\n")(n)),
        ("a line of keywords", LINE, lambda n: "- Keywords: " + "sow, dig, " * (n // 10)),
        ("a path", LINE, lambda n: "- Files: " + "a/" * (n // 2)),
        ("runs of signs", RUN, runs("- Files: ", "- Related: ")),
        ("lines of signs", RUN, runs("### ", "x")),
        ("blank lines", LINE, lambda n: "\n" * n),
    ]:
        yield Input(INDEX, what, size, lambda n, text=text: first + text(n))
    yield Input(INDEX, "past the limit", 12_000_000, lambda n: first + " " * n, "larger than 5 MB")

    yield Input(STATE, "steps", MANY, lambda n: "## Next\n" + each("- Step {n}\n")(n))
    yield Input(STATE, "headings", MANY, each("## Part {n}\nText\n"))
    yield Input(STATE, "keys", MANY, each("- next_step: {n}\n"))
    yield Input(STATE, "a line", 2 * LINE, lambda n: "## Next\n" + "word " * (n // 5))
    yield Input(STATE, "runs of signs", RUN, runs("## ", "## Next\n- ", "x", "next: "))
    yield Input(STATE, "blank lines", LINE, lambda n: "## Next\n" + "\n" * n + "Dig\n")
    yield Input(STATE, "past the limit", 22_000_000, lambda n: "a" * n, "larger than 10 MB")
    yield Input(BACKLOG, "items", MANY, each("- [ ] Task {n}\n"))
    yield Input(BACKLOG, "headings", MANY, each("## Part {n}\n"))
    yield Input(LOGS, "rows", MANY, lambda n: "| A | B |\n|-|-|\n" + each("| {n} | x |\n")(n))
    yield Input(LOGS, "runs of signs", RUN, runs(" ", "|"))
    yield Input("Projects/a/instructions.md", "runs of signs", RUN, runs("# ", "x"))
    yield Input("Projects/a/project.yaml", "brackets", 60_000, lambda n: "owner: " + "[" * n)
    laughs = each("k{m}: &k{m} [*k{n}, *k{n}]\n")
    yield Input("Projects/a/project.yaml", "aliases", 1000, lambda n: f"k0: &k0 a\n{laughs(n)}owner: *k{n}\n")


def cost(given: Input, size: int, arguments: tuple[str, ...]) -> Cost | None:
    """None where a cap was reached, or the command failed in any other way than expected."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as complaint:
        root = Path(scratch, "vault")
        for name, text in {CONFIG: config(), "note.md": "seeds", given.file: given.text(size)}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        site = Site(root, Path(scratch, "home"))
        process = subprocess.Popen(
            site.memdeck(*arguments).arguments,
            env=site.environment | {"MEMDECK_CONFIG": str(root / CONFIG)},
            cwd=site.home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=complaint,
            preexec_fn=cap,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        complaint.seek(0)
        said = complaint.read()
    if process.returncode and not (given.refusal and given.refusal in said):
        print(f"{given.file}, {given.what}: exit {process.returncode} {said[-300:]}", file=sys.stderr)
        return None
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(usage.ru_utime + usage.ru_stime, megabytes)


def rows(words: list[str]) -> Iterator[Row]:
    for given in inputs():
        for arguments in COMMANDS.get(given.file, [SWITCH]):
            what = f"{given.file.removeprefix('Projects/a/')}, {given.what} ({given.size:,}): {arguments[0]}"
            if not all(word in what for word in words):
                continue
            half = cost(given, given.size // 2, arguments)
            whole = half and cost(given, given.size, arguments)
            if half and whole:
                measured = f"{duration(half.seconds)} → {duration(whole.seconds)}, {whole.megabytes:.0f} MB"
                yield Row(what, measured, "linear", whole.seconds <= MOST_GROWTH * half.seconds)
            else:
                yield Row(what, "failed", "linear", False)


if __name__ == "__main__":
    measured = list(rows(sys.argv[1:]))
    print_table("processor time at half size and whole", measured)
    sys.exit(not all(row.met for row in measured))
