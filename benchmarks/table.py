"""A measured figure, its target, and the Markdown table that shows them."""

from typing import NamedTuple


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 2 else f"{seconds:.1f} s"


def ratio(what: str, seconds: float, most: float, baseline: str, baseline_seconds: float | None) -> Row:
    """A time against a multiple of another. A baseline of None is a peer that is not installed."""
    if baseline_seconds is None:
        return Row(what, duration(seconds), f"{most:g} × {baseline} (not installed)")
    times = seconds / baseline_seconds
    target = f"{most:g} × {baseline} ({duration(baseline_seconds)})"
    return Row(what, f"{duration(seconds)}, {times:.2f} ×", target, times <= most)


def print_table(title: str, rows: list[Row]) -> None:
    verdicts = {True: "met", False: "MISSED", None: ""}
    lines = [(title.capitalize(), "Measured", "Target", "")]
    lines += [(row.what, row.measured, row.target, verdicts[row.met]) for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    shown = [" | ".join(map(str.ljust, line, widths)) for line in lines]
    shown.insert(1, "-|-".join("-" * width for width in widths))
    print("", *(f"| {line} |" for line in shown), sep="\n", flush=True)
