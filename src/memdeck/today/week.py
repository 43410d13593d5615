"""The last seven days, by context: notes, logs, decisions and finished tasks."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from memdeck import clock
from memdeck.catalog.catalog import Catalog, Entry
from memdeck.changes.journal import Journal, local_time
from memdeck.changes.private_past import with_past
from memdeck.git.repository import repositories
from memdeck.notes.note import read_note
from memdeck.notes.tasks import TaskStatus, is_formal, read_tasks
from memdeck.projects.adr import decision_number
from memdeck.projects.files import decisions_folder, project_file
from memdeck.projects.state import state_path
from memdeck.today.finish import DONE
from memdeck.vault.layout import Tier
from memdeck.vault.paths import NOTE_SUFFIXES, is_org
from memdeck.vault.text import text_or_empty
from memdeck.wording import one_line, shorten

DAYS = 7
KINDS = ("decisions", "done", "logs", "notes")
_MOST_IN_A_FIRST_COMMIT = 20
_COMPLETED = re.compile(r"(?:✅\ufe0f? ?|completion:: ?|CLOSED: \[)(\d{4}-\d\d-\d\d)")


class Deed(NamedTuple):
    day: date
    text: str
    """A note's title, or a task's words."""
    path: Path | None

    @property
    def words(self) -> str:
        """Without the day that opens a log's title."""
        return self.text.removeprefix(f"{self.day} — ")


@dataclass
class ContextWeek:
    name: str
    deeds: dict[str, list[Deed]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name} | {
            kind: [
                {
                    "date": day.isoformat(),
                    "text" if kind == "done" else "title": text,
                    "path": path and str(path),
                }
                for day, text, path in deeds
            ]
            for kind, deeds in self.deeds.items()
        }


@dataclass
class Week:
    since: date
    until: date
    contexts: list[ContextWeek]
    """The busiest first."""

    def as_json(self) -> dict[str, Any]:
        contexts = [context.as_json() for context in self.contexts]
        return {"since": self.since.isoformat(), "until": self.until.isoformat(), "contexts": contexts}


def make_week(catalog: Catalog, context: str | None = None, since: date | None = None) -> Week:
    today = clock.today()
    since = max(since or today - timedelta(DAYS - 1), date(1971, 1, 1))
    entries = [entry for entry in catalog.entries(context, since=since, until=today) if entry.searched]
    # The first commit of an adopted vault holds years of notes.
    if sum(map(catalog.dates.is_inherited, entries)) > _MOST_IN_A_FIRST_COMMIT:
        entries = [entry for entry in entries if not catalog.dates.is_inherited(entry)]
    weeks: dict[str, ContextWeek] = {}
    found = [
        (entry.context, kind, Deed(catalog.dates.of(entry), entry.title, Path(entry.path)))
        for entry in entries
        if (kind := _kind_of(catalog, entry))
    ]
    found += [(name, "done", deed) for name, deed in _finished(catalog, since) if context in (None, name)]
    for name, kind, deed in sorted(found, key=lambda each: each[2].day):
        weeks.setdefault(name, ContextWeek(name)).deeds[kind].append(deed)
    return Week(since, today, sorted(weeks.values(), key=lambda week: -sum(map(len, week.deeds.values()))))


def _kind_of(catalog: Catalog, entry: Entry) -> str | None:
    """None for the files that are rewritten in place, such as a state or an index."""
    vault, path = catalog.vault, Path(entry.path)
    context = vault.named(entry.context)
    if entry.standing or context is None:
        return None
    if entry.tier is Tier.PROJECT and path in (
        state_path(vault, context),
        project_file(context, vault.layout.backlog),
    ):
        return None
    if vault.layout.has_cards:
        return {"decision": "decisions", "journal": "logs"}.get(read_note(path).header.text("type"), "notes")
    if path.name.lower().startswith("adr") and decision_number(path.name):
        return "decisions"
    if entry.tier is not Tier.PROJECT and not vault.layout.keeps_memory_in_projects:
        return "notes"
    folders = {
        "decisions": decisions_folder(vault, context),
        "logs": project_file(context, vault.layout.logs),
    }
    return next((kind for kind, folder in folders.items() if folder in path.parents), "notes")


def _finished(catalog: Catalog, since: date) -> Iterator[tuple[str, Deed]]:
    """A tick has no date, so each of three witnesses is asked. The first to name a task gives its day."""
    seen = set()
    for witness in (_in_journal, _in_git, _in_notes):
        found = [(name, deed) for name, deed in witness(catalog, since) if since <= deed.day <= clock.today()]
        yield from (each for each in found if (each[0], shorten(each[1].text, 200)) not in seen)
        seen |= {(name, shorten(deed.text, 200)) for name, deed in found}


def _in_journal(catalog: Catalog, since: date) -> Iterator[tuple[str, Deed]]:
    """What `done` finished on this machine."""
    records = Journal(with_past(catalog.vault)).newest_first()
    for record in takewhile(lambda record: local_time(record.change.time).date() >= since, records):
        change = record.change
        if change.action.startswith(DONE) and not record.undone and catalog.vault.named(change.context):
            path = record.steps()[0].target
            yield change.context, Deed(local_time(change.time).date(), change.action.removeprefix(DONE), path)


def _in_git(catalog: Catalog, since: date) -> Iterator[tuple[str, Deed]]:
    """Lines that were ticked in an editor or on another machine, and are still ticked."""
    options = [
        "--unified=0",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--no-prefix",
        "--diff-filter=M",
    ]
    options += [r"-G\[.{1,2}\]|DONE|✅|☑", "--no-renames"]
    log = ["log", "--patch", "--reverse", "--no-show-signature", "--format=%x01%at"]
    log.append(f"--since={datetime.combine(since, time.min).isoformat()}")
    ticks: dict[Path, dict[str, date]] = defaultdict(dict)
    for repository in repositories(catalog.vault):
        committed = repository.ask("-c", "core.quotepath=off", *log, *options) or ""
        pending = repository.ask("-c", "core.quotepath=off", "diff-index", "--patch", *options, "HEAD") or ""
        for commit in [*committed.split("\x01")[1:], f"\n{pending}"]:
            moment, _, patch = commit.partition("\n")
            for name, changes in re.findall(r"(?ms)^\+\+\+ ([^\t\n]+)\t?\n(@@.*?)(?=^diff --git |\Z)", patch):
                if name.lower().endswith(NOTE_SUFFIXES):
                    path = repository.path_of(name, catalog.vault)
                    with suppress(OSError, ValueError):
                        day = date.fromtimestamp(int(moment) if moment else os.path.getmtime(path))
                        new = _done_in(path, changes, "+") - _done_in(path, changes, "-")
                        ticks[path] |= dict.fromkeys(new & _open_in(path, changes), day)
    for path, days in ticks.items():
        if days and (entry := catalog.entry(path)) and entry.searched:
            still = _done_in(path, text_or_empty(path), "")
            yield from ((entry.context, Deed(day, text, path)) for text, day in days.items() if text in still)


def _done_in(path: Path, text: str, sign: str) -> set[str]:
    """`sign` picks one side of a patch. A ticked line that is no bullet counts too, as a next step may be."""
    lines = [line[len(sign) :] for line in text.split("\n") if line.startswith(sign)]
    tasks = read_tasks("\n".join(map(str.strip, lines)), org=is_org(path))
    done = {task.text for task in tasks if task.status is TaskStatus.DONE}
    return done | {one_line(found[1]) for line in lines if (found := re.search(r"(?:^|: )\[x\] (.+)", line))}


def _open_in(path: Path, patch: str) -> set[str]:
    """What the removed lines said, with or without a mark or a label."""
    lines = [line[1:].strip() for line in patch.split("\n") if line.startswith("-")]
    bare = {
        one_line(form) for line in lines for form in (line, line.partition(" ")[2], line.partition(": ")[2])
    }
    return bare | {
        task.text for task in read_tasks("\n".join(lines), org=is_org(path)) if task.status.is_open
    }


def _in_notes(catalog: Catalog, since: date) -> Iterator[tuple[str, Deed]]:
    """Ticked tasks that carry their own day, or are in a short-term note of these days."""
    lines: dict[str, list[str]] = {}
    for entry, task in catalog.tasks(finished=True):
        if (
            entry.searched
            and entry.modified >= since
            and task.status is TaskStatus.DONE
            and is_formal(task.mark)
        ):
            text = lines.get(entry.path) or lines.setdefault(
                entry.path, text_or_empty(entry.path).split("\n")
            )
            own = [
                *text[task.line - 1 : task.line],
                *(n for n in text[task.line : task.line + 1] if "CLOSED: [" in n),
            ]
            day = entry.written if entry.tier in (Tier.SHORT_TERM, Tier.ARCHIVE) else None
            with suppress(ValueError):
                day = date.fromisoformat(stated[1]) if (stated := _COMPLETED.search(" ".join(own))) else day
            if day:
                yield entry.context, Deed(day, task.text, Path(entry.path))
