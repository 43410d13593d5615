"""Open tasks, read from where they already are. The brief uses this too, so it imports nothing heavy."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memdeck.notes.file_names import fold_name
from memdeck.notes.page import BULLET, Page, may_have_conflict
from memdeck.notes.section_names import Topic
from memdeck.notes.sections import Item, Outline
from memdeck.notes.tasks import Marked, Task, TaskStatus, make_task, read_tasks
from memdeck.projects.escaping import from_item
from memdeck.projects.files import project_file
from memdeck.projects.state import state_path
from memdeck.projects.state_parts import (
    backlog_sections,
    find_parts,
    header_items,
    header_keys,
    means_none,
    parts_read,
    takes_plain_items,
)
from memdeck.secrets.scan import redact
from memdeck.sync.conflict_copies import is_conflict_copy
from memdeck.vault import machine
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import NOTE_SUFFIXES, in_any_case, is_org
from memdeck.vault.text import NOTE_LIMIT, UnreadableError, plain, read_text
from memdeck.vault.vault import Vault

if TYPE_CHECKING:
    from memdeck.catalog.catalog import Catalog

ID_LENGTH = 8
IN_HEADER = "header"
"""Stands for the mark of a next step in frontmatter."""
_TODO_LISTS = ("todos", "todo")
_LARGEST_READ_FOR_A_BRIEF = 200_000
_MOST_DATED_NOTES = 30


class Source(StrEnum):
    """What a file is, which decides what counts as a task in it. Tasks are listed in this order."""

    STATE = "next_step"
    LIST = "backlog"
    """A backlog or todos.md, where a plain bullet is a task too."""
    NOTE = "note"
    DATED = "dated"
    """Any other note. Its checklist is a procedure, apart from the items that have a date."""


class OpenTask(NamedTuple):
    id: str
    """Holds while the task's own line is unchanged, wherever in the file that line moves."""
    text: str
    context: str
    path: Path
    line: int
    due: date | None
    is_next_step: bool
    source: Source
    column: int
    mark: str
    twin: "OpenTask | None" = None
    """For a next step: the same task, where it was first written."""

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "context": self.context,
            "path": str(self.path),
            "line": self.line,
            "due": self.due and self.due.isoformat(),
            "next_step": self.is_next_step,
        }


Found = tuple[Task, bool]
"""An open task of a file, and whether it is a next step."""


def tasks_in(path: Path | str, text: str, source: Source) -> list[Found]:
    if is_org(path) or source in (Source.NOTE, Source.DATED):
        tasks = [task for task in read_tasks(text, org=is_org(path)) if task.status.is_open]
        return [(task, False) for task in tasks if task.due or source is not Source.DATED]
    outline = Outline(text)
    if outline.conflict:
        return []
    steps, taken = _next_steps(outline) if source is Source.STATE else ([], set())
    sections = backlog_sections(outline, is_whole_file=source is Source.LIST)
    taken |= {outline.number(at) for s in outline.sections if s.is_past for at in s.lines}
    others = {task.line: task for task in read_tasks(text) if task.status.is_open}
    for section, items in sections.items():
        takes_plain = takes_plain_items(section)
        for item, following in zip(items, [*items[1:], None], strict=False):
            is_group = following and following.indent > item.indent
            task = _as_task(outline, item)
            if item.is_open and (item.marked or task.due or (takes_plain and not is_group)):
                others[task.line] = task
    kept = [
        others[line] for line in sorted(others) if line not in taken and not means_none(others[line].text)
    ]
    return [(task, True) for task in steps] + [
        (task._replace(text=from_item(task.text)), False) for task in kept
    ]


def _next_steps(outline: Outline) -> tuple[list[Task], set[int]]:
    """Also gives the numbers of the lines that the steps and the blockers take."""
    header, parts, steps, start = outline.header, find_parts(outline), [], 0
    written = plain(outline.text[: outline.start])
    for key in header_keys(header, Topic.NEXT)[:1]:
        start = found.end() if (found := re.search(rf"(?im)^\W*{re.escape(key)}\W*?:", written)) else 0
    for item in header_items(header, Topic.NEXT):
        # A value may be folded, or hold escapes, so its first word may be all that stands as it reads.
        places = (written.find(piece, start) for piece in (item, item[:20], item.split()[0]))
        start = next((at for at in places if at >= 0), start)
        marked = Marked(TaskStatus.OPEN, start - written.rfind("\n", 0, start) - 1, IN_HEADER, item)
        steps.append(make_task(marked, written.count("\n", 0, start) + 1))
        start += 1
    items = [item for part in parts_read(parts, Topic.NEXT, header) for item in part.items]
    tasks = (_as_task(outline, item) for item in items if not means_none(item.text))
    steps += [task._replace(text=from_item(task.text)) for task in tasks]
    items += [item for part in parts_read(parts, Topic.BLOCKERS, header) for item in part.items]
    return steps, {outline.number(at) for item in items for at in item.lines}


def _as_task(outline: Outline, item: Item) -> Task:
    """With its wrapped lines, but not the bullets below it."""
    nested = (at for at, piece in enumerate(item.pieces) if at and BULLET.match(piece))
    end = next(nested, len(item.pieces)) if item.form == "list" else len(item.pieces)
    task = outline.as_task(item._replace(pieces=item.pieces[:end]))
    return task._replace(due=task.due or outline.as_task(item).due)


def all_tasks(catalog: "Catalog") -> list[OpenTask]:
    """Context by context. In each: the next steps, what has a date, then the rest."""
    vault = catalog.vault
    lists = {path: (c.name, source) for c in vault.contexts for path, source in _own_lists(vault, c).items()}
    endings = tuple(f"{os.sep}{name}{suffix}" for name in _TODO_LISTS for suffix in NOTE_SUFFIXES)
    endings += (f"{os.sep}{vault.layout.backlog}",)
    for path in [path for path in catalog.whole.listing.notes if path.lower().endswith(endings)]:
        if (entry := catalog.entry(path)) and entry.searched and entry.tier is not Tier.ARCHIVE:
            lists.setdefault(path, (entry.context, Source.LIST))
    tasks = _read_files(vault, lists, "tasks", NOTE_LIMIT)
    in_notes: dict[tuple[str, str, Source], list[Found]] = defaultdict(list)
    for source, rows in (
        (Source.NOTE, catalog.tasks(tier=Tier.SHORT_TERM)),
        (Source.DATED, [row for row in catalog.tasks(dated=True) if row[0].tier is not Tier.SHORT_TERM]),
    ):
        for entry, task in rows:
            if entry.searched and entry.tier is not Tier.ARCHIVE and entry.path not in lists:
                in_notes[entry.path, entry.context, source].append((task, False))
    for (path, context, source), found in in_notes.items():
        if not is_conflict_copy(path):
            tasks += _identified(vault, path, context, source, found)
    tasks = _ordered(vault, tasks)
    if not vault.hides_anything:
        _remember_dated_notes(vault, tasks)
    return tasks


def unread_lists(vault: Vault, only: str | None) -> Iterator[str]:
    """A sentence for each state or backlog that gives no tasks because it cannot be read."""
    contexts = [context for context in vault.contexts if only in (None, context.name)]
    for path in [path for context in contexts for path in _own_lists(vault, context)]:
        if os.path.lexists(path) and not vault.hides(path):
            try:
                text = read_text(path, NOTE_LIMIT)
                cause = Page(text).conflict if may_have_conflict(text) else ""
            except UnreadableError as error:
                cause = error.cause
            if cause:
                yield f"{vault.label(path)} {cause}, so its tasks are not listed."


def own_tasks(vault: Vault, context: Context, recent_notes: Iterable[str]) -> list[OpenTask]:
    """Without the catalogue: from the context's lists, these notes, and those known to have a due task."""
    dated = (machine.read_cache(vault.cache_folder / "dated-notes") or {}).get(context.name, {})
    files = {path: Source(source) for path, source in dated.items()} | dict.fromkeys(
        recent_notes, Source.NOTE
    )
    files = {path: source for path, source in files.items() if not is_conflict_copy(path)}
    for folder in (*context.folders(Tier.SHORT_TERM), *context.folders(Tier.PROJECT)):
        files |= {str(folder / f"{name}.md"): Source.LIST for name in _TODO_LISTS}
    files |= {path: Source.LIST for path in files if Path(path).stem.lower() in _TODO_LISTS}
    owned = {path: (context.name, source) for path, source in (files | _own_lists(vault, context)).items()}
    return _ordered(vault, _read_files(vault, owned, f"tasks-{context.name}", _LARGEST_READ_FOR_A_BRIEF))


def _remember_dated_notes(vault: Vault, tasks: list[OpenTask]) -> None:
    notes: dict[str, dict[str, str]] = {}
    for task in sorted((task for task in tasks if task.due), key=lambda task: task.due or date.max):
        if len(own := notes.setdefault(task.context, {})) < _MOST_DATED_NOTES:
            own[str((task.twin or task).path)] = (task.twin or task).source.value
    if machine.read_cache(cache := vault.cache_folder / "dated-notes") != notes:
        machine.write_cache(cache, notes)


def _own_lists(vault: Vault, context: Context) -> dict[str, Source]:
    paths = {
        Source.STATE: state_path(vault, context),
        Source.LIST: project_file(context, vault.layout.backlog),
    }
    return {str(in_any_case(path)): source for source, path in paths.items() if path}


def _read_files(
    vault: Vault, files: Mapping[str, tuple[str, Source]], cache: str, most: int
) -> list[OpenTask]:
    """What each file holds is cached until it changes."""
    known, kept = machine.read_cache(vault.cache_folder / cache) or {}, {}
    tasks: list[OpenTask] = []
    for path, (context, source) in files.items():
        with suppress(OSError, UnreadableError):  # the brief and the doctor name such a file
            stat = os.stat(path)
            key = path, source.value, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
            rows = kept[key] = known[key] if key in known else _rows(path, read_text(path, most), source)
            if rows and not vault.hides(path):
                found = [
                    (Task(text, TaskStatus.OPEN, date.fromordinal(due) if due else None, *place), is_step)
                    for text, due, is_step, *place in rows
                ]
                tasks += _identified(vault, path, context, source, found)
    if kept != known:
        machine.write_cache(vault.cache_folder / cache, kept)
    return tasks


def _rows(path: str, text: str, source: Source) -> list[tuple[Any, ...]]:
    found = tasks_in(path, text, source)
    # Some secrets are known only by the lines around them.
    hidden = redact(text) if found else text
    safe = {(t.line, t.column): t.text for t, _ in tasks_in(path, hidden, source)} if hidden != text else {}
    return [
        (
            safe.get((t.line, t.column)) or redact(t.text),
            t.due and t.due.toordinal(),
            is_step,
            t.line,
            t.column,
            t.mark,
        )
        for t, is_step in found
    ]


def _identified(
    vault: Vault, path: str, context: str, source: Source, found: list[Found]
) -> Iterator[OpenTask]:
    """Equal lines are told apart by the places of them all, so that no id ever passes to another line."""
    places: dict[tuple[object, ...], list[tuple[int, int]]] = defaultdict(list)
    for task, _ in found:
        places[task.text, task.due, task.mark].append((task.line, task.column))
    keys = {
        same: _digest(f"{same[0]}\0{same[1]}\0{same[2]}\0{all_at[1:] and all_at}")
        for same, all_at in places.items()
    }
    label, file = vault.whole.label(path), Path(path)
    for task, is_step in found:
        same = task.text, task.due, task.mark
        id = _digest(f"{label}\0{keys[same]}\0{places[same][1:2] and (task.line, task.column)}")
        yield OpenTask(
            id, task.text, context, file, task.line, task.due, is_step, source, task.column, task.mark
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:ID_LENGTH]


def _ordered(vault: Vault, tasks: list[OpenTask]) -> list[OpenTask]:
    """A next step that repeats one other task of its context is listed once."""
    steps = {(task.context, fold_name(task.text)): task for task in tasks if task.is_next_step}
    twins: dict[OpenTask, list[OpenTask]] = defaultdict(list)
    for task in tasks if steps else ():
        step = steps.get((task.context, fold_name(task.text)))
        if step and not task.is_next_step and step.due in (None, task.due):
            twins[step].append(task)
    merged = {
        step.id: step._replace(twin=same[0], due=same[0].due) for step, same in twins.items() if not same[1:]
    }
    repeated = {step.twin.id for step in merged.values() if step.twin}
    contexts = {context.name: at for at, context in enumerate(vault.contexts)}
    sources = {source: at for at, source in enumerate(Source)}

    def order(task: OpenTask) -> tuple[int, date, int]:
        due = date.min if task.is_next_step else task.due or date.max
        return contexts.get(task.context, len(contexts)), due, sources[task.source]

    return sorted((merged.get(task.id, task) for task in tasks if task.id not in repeated), key=order)
