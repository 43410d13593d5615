"""What a switch shows a person on a terminal: where they stopped and what has changed since."""

import os
import re
import textwrap
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from memdeck import clock
from memdeck.brief.brief import RecentNote, directory_notices, recent_notes, reminders
from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.notes.note import is_standing, read_note
from memdeck.notes.section_names import Topic
from memdeck.projects.files import project_file
from memdeck.projects.state import State, read_state, written_at
from memdeck.projects.unsaved import unsaved_work
from memdeck.projects.work_directory import MOST_COMMITS, commits_since
from memdeck.secrets.scan import redact
from memdeck.today.report import Painter, unpainted, when_due, with_its_day
from memdeck.today.tasks import own_tasks
from memdeck.vault import machine
from memdeck.vault.context import Context
from memdeck.vault.fast_header import read_fast_header
from memdeck.vault.paths import is_note
from memdeck.vault.vault import Vault
from memdeck.wording import count, cut, one_line, span, with_tilde

_LABEL_WIDTH = 9
_LOG_LINES = 3
_NEWEST_LOGS_COMPARED = 30
_DAYS_AHEAD = 6


class Block(NamedTuple):
    label: str
    items: list[str]
    most: int
    """Lines, where there is room."""
    role: str = ""


class Glance(NamedTuple):
    context: Context
    away: str
    blocks: list[Block]
    notices: list[str]

    def lines(self, width: int = 80, height: int = 21, paint: Painter = unpainted) -> list[str]:
        """Every block gets a line. Then each takes one more in turn, the next steps first."""
        context, room = self.context, max(width - _LABEL_WIDTH, 10)
        title = f"# {context.name}" + (f" — {context.description}" if context.description else "")
        place = " · ".join(filter(None, [self.away, with_tilde(context.directory or "")]))
        lines = [
            paint(cut(title, width), "heading"),
            *([paint(cut(place, width), "detail")] if place else []),
        ]
        blocks = [block for block in self.blocks if block.items]
        wanted = [min(block.most, sum(len(_wrapped(item, room)) for item in block.items)) for block in blocks]
        given, left = [1] * len(blocks), height - len(lines) - len(blocks) - 1
        order = sorted(range(len(blocks)), key=lambda at: blocks[at].label != "Next")
        for at in order * max(wanted, default=0):
            if left > 0 and given[at] < wanted[at]:
                given[at], left = given[at] + 1, left - 1
        for block, most in zip(blocks, given, strict=True):
            for number, line in enumerate(_fitted(block.items, most, room)):
                lines.append(
                    paint(f"{'' if number else block.label:{_LABEL_WIDTH}}", "detail")
                    + paint(line, block.role)
                )
        return [*lines, paint(cut("`memdeck brief` has the rest.", width), "detail")]


def _wrapped(item: str, room: int) -> list[str]:
    indent = "> " if item.startswith("> ") else "   " * bool(re.match(r"\d\. ", item))
    return textwrap.wrap(one_line(item[:2000]), room, subsequent_indent=indent) or [""]


def _fitted(items: list[str], most: int, room: int) -> list[str]:
    """Each item is on a line of its own before any is wrapped. The last line counts those left out."""
    if len(items) > most:
        more = f" (+{len(items) - most} more)"
        return [
            *(cut(item, room) for item in items[: most - 1]),
            cut(items[most - 1], room - len(more)) + more,
        ]
    lines: list[str] = []
    for at, item in enumerate(items):
        parts, spare = _wrapped(item, room), most - len(lines) - (len(items) - at - 1)
        rest = [part.removeprefix("> ") for part in parts[spare:]]
        lines += [*parts[: spare - 1], " ".join([parts[spare - 1], *rest])] if rest else parts
    return [
        line[: len(line) - len(line.lstrip())] + cut(line, room - len(line) + len(line.lstrip()))
        for line in lines
    ]


def make_glance(vault: Vault, context: Context) -> Glance:
    state, (recent, _), log = (
        read_state(vault, context),
        recent_notes(vault, context),
        _last_log(vault, context),
    )
    files = [path for path in (state.path if state and state.modified else None, log) if path]
    saved = max((written_at(vault, path) for path in files), default=None)
    tasks, today = own_tasks(vault, context, [note.path for note in recent]), clock.today()
    due = sorted(
        (t for t in tasks if t.due and (t.due - today).days <= _DAYS_AHEAD), key=lambda t: t.due or today
    )
    others = [task.text for task in tasks if not task.is_next_step and task not in due]
    work = unsaved_work(vault, context)
    commits = commits_since(vault, context, work.since) if work and not saved else []  # else under "Since"
    quoted = work.lines(commits) if work else []
    blocks = [
        Block("Now", [state.now] if state and state.now else [], 3),
        *_state_blocks(context, state),
        Block("Unsaved", [f"{work.summary} (quoted):", *(f"> {line}" for line in quoted)] if work else [], 7),
        Block("Due", [f"{when_due(task.due)}: {task.text}" for task in due], 4, "match"),
        Block("Open", others, 2),
        Block("Last log", _log_lines(vault, log) if log else [], _LOG_LINES),
    ]
    if saved:
        blocks.append(Block("Since", _changes(vault, context, saved, files, recent), 4))
        away = _away(datetime.fromtimestamp(saved))
    else:
        blocks.append(Block("Notes", [f"{note.day} {note.title}" for note in recent[:3]], 3))
        away = (
            f"Away {span(days)}, by its newest note"
            if recent and (days := (today - recent[0].day).days) > 0
            else ""
        )
    blocks.append(Block("Waiting", reminders(vault, context, recent, "you"), 2, "detail"))
    return Glance(context, away, blocks, directory_notices(vault, context))


def _state_blocks(context: Context, state: State | None) -> list[Block]:
    if state is None:
        return [
            Block(
                "Next", ["None is saved yet: `memdeck save --next TEXT`"] * bool(context.project), 1, "detail"
            )
        ]
    if state.problem:
        return [Block("Next", [state.problem], 4, "error")]
    steps = [with_its_day(step) for step in state.next_steps]
    numbered = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    unclear = state.remarks[Topic.BLOCKERS].startswith(("Not understood", "Not known"))
    return [
        Block("Next", numbered if steps[1:] else steps or [state.remarks[Topic.NEXT]], 7, "title"),
        Block("Blocked", state.blockers or [state.remarks[Topic.BLOCKERS]] * unclear, 4, "error"),
        Block("Warning", state.warnings, 3, "error"),
    ]


def _away(saved: datetime) -> str:
    days, minutes = (clock.today() - saved.date()).days, int((clock.now() - saved).total_seconds() // 60)
    if minutes >= 24 * 60:
        return (
            f"Away {count(days, 'day') if days < 60 else span(days)}: last saved on {saved:%a} {saved.date()}"
        )
    if minutes < 1:
        return "Saved just now"
    return f"Saved {count(minutes, 'minute') if minutes < 60 else count(minutes // 60, 'hour')} ago"


def _changes(
    vault: Vault, context: Context, saved: float, files: list[Path], recent: list[RecentNote]
) -> list[str]:
    day, touched = date.fromtimestamp(saved), max(map(os.path.getmtime, files))
    # A clone gives every file its own time, at about which the state was written too.
    after = touched + (1 if touched - saved > 60 else 0)
    changed = [note for note in recent if day < note.day <= clock.today() and note.is_dated]
    changed += [note for note in recent if note.modified > after and note not in changed]
    titles = [note.title for note in changed if Path(note.path) not in files and not note.standing]
    commits = commits_since(vault, context, saved)
    lines = [f"{count(len(titles), 'note')}: {'; '.join(titles[:5])}"] if titles else []
    number = f"{MOST_COMMITS}+ commits" if len(commits) >= MOST_COMMITS else count(len(commits), "commit")
    return lines + ([f"{number}: {'; '.join(commits[:5])}"] if commits else [])


def _last_log(vault: Vault, context: Context) -> Path | None:
    """By the day in its name, then by its time. A library of cards keeps every project's logs together."""
    layout, own = vault.layout, project_file(context, vault.layout.logs)
    years = [vault.root / layout.long_term / str(clock.today().year - back) for back in (0, 1)]
    for folder in [own] if own else years if context.has_card else []:
        with suppress(OSError):
            names = [n for n in os.listdir(folder) if is_note(n) and not is_standing(vault, n, pinned=False)]
            paths = [
                folder / name
                for name in sorted(names, key=_day_in)[-_NEWEST_LOGS_COMPARED:]
                if name[0] != "."
            ]
            for path in sorted(
                paths, key=lambda path: (_day_in(path.name), os.path.getmtime(path)), reverse=True
            ):
                is_own = own or vault.place(path, header=read_fast_header(path)).context == context.name
                if is_own and vault.exists(path):
                    return path
    return None


def _day_in(name: str) -> date:
    with suppress(AmbiguousDateError):
        return parse_date(name) or date.min
    return date.min


def _log_lines(vault: Vault, log: Path) -> list[str]:
    """Cached, as a header would need the YAML parser."""
    cache, key = vault.cache_folder / "last-log", (str(log), log.stat().st_mtime_ns)
    if not ((known := machine.read_cache(cache)) and known[0] == key):
        note = read_note(log)
        said = [line.strip() for line in redact(note.body[:5000]).split("\n") if re.search(r"\w", line)]
        lines = [line for line in said if not line.startswith("#")][:_LOG_LINES] or [note.title]
        machine.write_cache(cache, known := (key, lines))
    return list(known[1])
