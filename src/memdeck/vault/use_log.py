"""When each note was opened, read or recalled on this machine, and when a rule was said again.

`use/log.tsv` in the state folder has a line for each use: day, way, occasion, times and the path from the
root. Counting appends a line without reading any, as hooks do it. Readers drop the repeats, and skip what is
not such a line.
"""

import os
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memdeck import clock
from memdeck.lazy_regex import lazy
from memdeck.vault import machine
from memdeck.vault.caller import Caller
from memdeck.vault.vault import Vault
from memdeck.wording import count

OPENED, READ, RECALLED, REPEATED = "opened", "read", "recalled", "repeated"
LOG = "use/log.tsv"
LOG_LIMIT = 1024 * 1024
_OCCASIONS_KEPT = 1000
"""When the log is full, earlier ones become a sum for each note and way, which has no occasion."""
_LOCK_SECONDS = 0.5
_LINE = lazy(r"(\d{4}-\d\d-\d\d)\t([a-z]+)\t(\w*)\t([1-9]\d{0,8})\t([^\t\n]+)\n")


class Line(NamedTuple):
    day: str
    way: str
    occasion: str
    times: int
    label: str


class Use(NamedTuple):
    """A conversation that read a note does not also count as one that recalled it."""

    read: int = 0
    recalled: int = 0
    opened: int = 0
    last: date | None = None

    @property
    def times(self) -> int:
        return self.read + self.recalled + self.opened

    @property
    def evidence(self) -> str:
        ways = (
            (self.read, "read in", "conversation"),
            (self.recalled, "recalled in", "conversation"),
            (self.opened, "opened on", "day"),
        )
        told = [f"{words} {count(number, noun)}" for number, words, noun in ways if number]
        return ", ".join([*told, f"last on {self.last}"]) if told else ""

    def as_json(self) -> dict[str, object]:
        return {"times": self.times, **self._asdict(), "last": self.last and self.last.isoformat()}


class UseLog:
    """Gives nothing for a note that the vault hides."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lines: dict[str, list[Line]] = {}
        with suppress(OSError):
            stat = (file := vault.state_folder / LOG).stat()
            self._lines = _by_label(file, (stat.st_ino, stat.st_size, stat.st_mtime_ns))

    def of(self, path: Path | str) -> Use:
        lines = [line for line in self._about(path) if line.way in (READ, RECALLED, OPENED)]
        if not lines:
            return Use()
        times = {way: sum(n.times for n in lines if n.way == way) for way in (READ, RECALLED, OPENED)}
        return Use(times[READ], times[RECALLED], times[OPENED], date.fromisoformat(lines[-1].day))

    def repeats(self, path: Path | str) -> list[Line]:
        """The oldest first."""
        return [line for line in self._about(path) if line.way == REPEATED]

    def _about(self, path: Path | str) -> list[Line]:
        lines = self._lines.get(_label(self._vault, path), []) if self._lines else []
        return lines if lines and not self._vault.hides(path) else []


def mark(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='surrogatepass')):08x}"


def count_use(
    vault: Vault, caller: Caller, paths: Iterable[Path | str], way: str = READ, day: date | None = None
) -> None:
    """`way` is for an agent: the person opens. What an agent reads for the review skill is no use."""
    if getattr(vault, "reviews_inbox", False):
        return
    day = day or clock.today()
    if not caller.is_agent:
        way, occasion = OPENED, str(day)
    elif caller.terminal.startswith("conversation-"):
        occasion = caller.terminal
    else:  # a connection may last for weeks, and a shell for one command
        occasion = f"{caller.terminal if caller.terminal.startswith('mcp-') else 'agent'} {day}"
    record(vault, [(day, way, mark(occasion), path) for path in paths])


def record(vault: Vault, uses: Iterable[tuple[date, str, str, Path | str]]) -> None:
    """Each is a day, a way, an occasion and a path. What cannot be written is not counted."""
    _append(vault, [Line(str(day), way, when, 1, _label(vault, path)) for day, way, when, path in uses])


def follow_moves(vault: Vault, moves: Mapping[Path, Path], created: Iterable[Path] = ()) -> None:
    """A note that is created at a path, or moves there, does not inherit the counts of an earlier one."""
    file = vault.state_folder / LOG
    labels = {_label(vault, old): _label(vault, new) for old, new in moves.items()}
    changed = dict.fromkeys([*labels.values(), *(_label(vault, path) for path in created)], "") | labels
    if changed and os.path.isfile(file):
        with suppress(OSError), _locked(file):
            if any(found[4] in changed for found in _LINE.findall(_text(file))):
                moved = (line._replace(label=changed.get(line.label, line.label)) for line in _read(file))
                machine.write_atomically(file, _encoded(line for line in moved if line.label))


def bring_uses(vault: Vault, old_state_folder: Path) -> None:
    """Notes may have been read in the vault's new place before its move was noticed."""
    with suppress(OSError):
        _append(vault, _read(old_state_folder / LOG))
        (old_state_folder / LOG).unlink()


def _label(vault: Vault, path: Path | str) -> str:
    """No path has a NUL."""
    return vault.whole.label(path).replace("\t", "\0t").replace("\n", "\0n")


def _append(vault: Vault, lines: list[Line]) -> None:
    file = vault.state_folder / LOG
    if lines:
        with suppress(OSError), _locked(file):
            with open(file, "ab") as log:
                log.write(_encoded(lines))
                is_full = log.tell() > LOG_LIMIT
            if is_full:
                machine.write_atomically(file, _compacted(_read(file)))


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """Not the vault's lock, which a long change holds. A stopped process must not hold up a read either."""
    import fcntl

    file.parent.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    file.parent.mkdir(exist_ok=True, mode=0o700)
    folder, deadline = os.open(file.parent, os.O_RDONLY), time.monotonic() + _LOCK_SECONDS
    try:
        while True:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.002)
        yield
    finally:
        os.close(folder)


@lru_cache(maxsize=1)
def _by_label(file: Path, _stamp: object) -> dict[str, list[Line]]:
    lines = defaultdict(list)
    for line in _read(file):
        lines[line.label].append(line)
    return dict(lines)


def _text(file: Path) -> str:
    with open(file, "rb") as log:
        log.seek(max(log.seek(0, os.SEEK_END) - 2 * LOG_LIMIT, 0))
        return os.fsdecode(log.read())


def _read(file: Path) -> list[Line]:
    """The oldest first, and each occasion of a note once."""
    lines: dict[object, Line] = {}
    for number, (day, way, occasion, times, label) in enumerate(sorted(_LINE.findall(_text(file)))):
        if _is_day(day):
            key = (occasion, label) if occasion else number
            was_read = (earlier := lines.pop(key, None)) and earlier.way == READ
            lines[key] = Line(day, READ if was_read else way, occasion, int(times), label)
    return list(lines.values())


@lru_cache(maxsize=4096)
def _is_day(written: str) -> bool:
    with suppress(ValueError):
        return bool(date.fromisoformat(written))
    return False


def _compacted(lines: list[Line]) -> bytes:
    """At most half of the limit. If the sums pass that too, the notes that were used longest ago go."""
    sums: dict[tuple[str, str], Line] = {}
    kept = lines[-_OCCASIONS_KEPT:]
    for line in lines[:-_OCCASIONS_KEPT]:
        if line.way == REPEATED:
            kept.append(line)
        else:
            earlier = sums.get((line.way, line.label))
            times = line.times + (earlier.times if earlier else 0)
            sums[line.way, line.label] = line._replace(occasion="", times=times)
    data = _encoded(sorted([*sums.values(), *kept]))
    return data if len(data) <= LOG_LIMIT // 2 else data[-LOG_LIMIT // 2 :].partition(b"\n")[2]


def _encoded(lines: Iterable[Line]) -> bytes:
    return os.fsencode("".join("\t".join(map(str, line)) + "\n" for line in lines))
