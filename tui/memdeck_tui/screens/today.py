"""Today: every context's next step, what is due, and the tasks of the context under the cursor.

It fills the main screen's body, so that the input line and every command work as they do there.
"""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message

from memdeck import api, clock
from memdeck.wording import cells, count, cut, padded
from memdeck_tui.session import Session
from memdeck_tui.text import MUTED, elided, hinted, plain
from memdeck_tui.widgets.row_list import Item, Row, RowList, fixed_row
from memdeck_tui.workers import background, in_thread

_FOLD = object()
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]++)\]\]")
_WIDEST_NAME = 18
_LABEL_CELLS = 6
_MOST_NEW_FOLDERS = 3
_GLANCE_DELAY_SECONDS = 0.1


class NewFolder(NamedTuple):
    name: str


class _Tasks(RowList):
    """Its rows are wrapped for its width, so it asks to be filled again when that changes."""

    class Resized(Message):
        pass

    class LeftAtTop(Message):
        pass

    def __init__(self, id: str) -> None:
        super().__init__(id, "panel -quiet")

    @property
    def room(self) -> int:
        return max(self.size.width - 3, 12)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def action_step(self, rows: int) -> None:
        before = self.value
        super().action_step(rows)
        if rows == -1 and self.value == before:
            self.post_message(self.LeftAtTop())


class _Contexts(RowList):
    class LeftAtBottom(Message):
        pass

    def action_step(self, rows: int) -> None:
        before = self.value
        super().action_step(rows)
        if rows == 1 and self.value == before:
            self.post_message(self.LeftAtBottom())


class TodayView(Vertical):
    DEFAULT_CSS = """
    TodayView { height: 1fr; }
    TodayView #today { height: auto; min-height: 3; max-height: 60%; }
    TodayView > Horizontal { height: 1fr; }
    TodayView #due, TodayView #tasks { width: 1fr; height: 100%; }
    """

    class Loaded(Message):
        pass

    @dataclass
    class Pointed(Message):
        context: api.Context

    @dataclass
    class Chosen(Message):
        context: str
        task: api.OpenTask | None = None

    @dataclass
    class FolderChosen(Message):
        name: str

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._is_unfolded = session, False
        self._glance: api.Glance | None = None
        self._row: api.ContextRow | None = None
        self.contexts, self._due, self._tasks = (
            _Contexts("today", "panel -driven"),
            _Tasks("due"),
            _Tasks("tasks"),
        )
        self.contexts.border_title, self._due.border_title, self._due.display = "Contexts", "Due", False

    def compose(self) -> ComposeResult:
        yield self.contexts
        yield Horizontal(self._due, self._tasks)

    def on_mount(self) -> None:
        self.contexts.show([], "Reading the notes…")
        self._session.reloaded.subscribe(self, lambda _: self._load())
        self.set_interval(60, self.show)  # ages grow, and at midnight more is due

    @property
    def open_task(self) -> api.OpenTask | None:
        """The one under the cursor, while a list of tasks has the focus."""
        today, focused = self._session.today, self.screen.focused
        if today and self.display and isinstance(focused, _Tasks):
            return next((task for task in today.tasks if task.id == focused.value), None)
        return None

    @property
    def enter_does(self) -> str:
        if isinstance(self.screen.focused, _Tasks):
            return "Show" if self.open_task else ""
        value = self.contexts.value
        if value is _FOLD:
            return "Fold" if self._is_unfolded else "Unfold"
        return "Add" if isinstance(value, NewFolder) else "Go there"

    @background("today")
    async def _load(self) -> None:
        session = self._session
        if session.snapshot:
            session.today = await in_thread(session.memory.today, session.snapshot)
            self.show()
            self.post_message(self.Loaded())

    def show(self, at: str | None = None) -> None:
        if not (today := self._session.today):
            return
        folded = [row for row in today.contexts if row.quiet or row.parked]
        self._is_unfolded |= at in [row.name for row in folded]
        shown = today.contexts if self._is_unfolded else today.live
        width = min(max((cells(row.name) for row in shown), default=0), _WIDEST_NAME)

        def item(row: api.ContextRow) -> Item:
            return Item(
                row.name, partial(_context_row, row, width), 2 if row.blockers and api.step_of(row) else 1
            )

        items = list(map(item, today.live))
        if folded:
            items.append(
                fixed_row(_FOLD, plain(f"{'▾' if self._is_unfolded else '▸'} {today.folded}", MUTED))
            )
            items += map(item, folded if self._is_unfolded else [])
        for name, folder in list(today.new_folders.items())[:_MOST_NEW_FOLDERS]:
            items.append(
                fixed_row(NewFolder(name), plain(f"+ {folder} has no context; Enter adds it", MUTED))
            )
        self.contexts.show(items, "No contexts yet: /add-context makes the first.", at=at, keep_place=True)
        self.contexts.styles.height = max(sum(each.height for each in items), 1) + 2
        self._show_due()

    @on(_Tasks.Resized)
    def _fit(self) -> None:
        self._show_due()
        self._show_tasks()

    def _show_due(self) -> None:
        today = self._session.today
        tasks = [*today.due, *today.upcoming] if today else []
        if not tasks and self._due.has_focus:
            self.contexts.focus()
        self._due.display = bool(tasks)
        self._due.show([_task_item(task, self._due.room, task.context) for task in tasks], keep_place=True)

    @on(RowList.Highlighted, "#today")
    def _point(self) -> None:
        today, before = self._session.today, self._row
        rows = today.contexts if today else []
        # On a row that is no context, the panel stays with the last one.
        wanted = self.contexts.value if isinstance(self.contexts.value, str) else before and before.name
        self._row = next((row for row in rows if row.name == wanted), None)
        self._show_tasks(keep_place=bool(before and self._row and before.name == self._row.name))
        if self._row and self.display:
            self.post_message(self.Pointed(self._row.context))
            self._load_glance(self._row.name)
        self.refresh_bindings()

    @background("glance")
    async def _load_glance(self, name: str) -> None:
        await asyncio.sleep(_GLANCE_DELAY_SECONDS)
        self._glance = await in_thread(self._session.memory.glance, name)
        self._show_tasks()

    def _show_tasks(self, *, keep_place: bool = True) -> None:
        today, row, panel = self._session.today, self._row, self._tasks
        if not (today and row):
            panel.border_title, panel.border_subtitle = "Tasks", ""
            panel.show([], "/backlog adds a task, and /save a next step." if today else "")
            return
        glance = self._glance if self._glance and self._glance.context.name == row.name else None
        since = (
            [text for block in glance.blocks if block.label == "Since" for text in block.items]
            if glance
            else []
        )
        about = _labelled("Now", _WIKILINK.sub(r"\1", row.now), panel.room, 3)
        about += _labelled("State", row.problem, panel.room, 6)
        about += _labelled("Since", " · ".join(since), panel.room, 2)
        if work := row.unsaved:
            quoted = [plain(cut(f"> {line}", max(panel.room, 4)), MUTED) for line in work.lines([])]
            about[:0] = [
                fixed_row(None, line) for line in (plain(f"Unsaved: {work.summary}", "$warning"), *quoted)
            ]
        tasks = [_task_item(task, panel.room) for task in today.tasks if task.context == row.name]
        panel.border_title = plain(row.name)
        panel.border_subtitle = plain(count(len(tasks), "open task") if tasks else "")
        panel.show(
            about + tasks,
            "Nothing is open. /backlog adds a task, and /save a next step.",
            keep_place=keep_place,
        )

    @on(_Contexts.LeftAtBottom)
    def _go_to_tasks(self) -> None:
        panel = self._due if self._due.display else self._tasks
        if panel.value:
            self.screen.set_focus(panel)

    @on(_Tasks.LeftAtTop)
    def _go_to_contexts(self) -> None:
        self.screen.set_focus(self.contexts)

    def step_sideways(self, panels: int) -> None:
        order = [panel for panel in (self.contexts, self._due, self._tasks) if panel.display]
        at = next((at for at, panel in enumerate(order) if panel.has_focus), 0)
        self.screen.set_focus(
            order[-1] if at == 0 and panels > 0 else order[max(min(at + panels, len(order) - 1), 0)]
        )

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.contexts.set_class(event.widget is self.contexts, "-driven")

    def on_descendant_blur(self) -> None:
        self.contexts.set_class(not isinstance(self.screen.focused, _Tasks), "-driven")

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        if event.value is _FOLD:
            self._is_unfolded = not self._is_unfolded
            self.show()
        elif isinstance(event.value, NewFolder):
            self.post_message(self.FolderChosen(event.value.name))
        elif event.rows is self.contexts:
            self.post_message(self.Chosen(event.value))
        elif task := self.open_task:
            self.post_message(self.Chosen(task.context, task))


def _context_row(row: api.ContextRow, name_cells: int, width: int) -> Row:
    name = padded(elided(row.name, name_cells), name_cells)
    opening = plain(name, MUTED if row.parked else "bold") + plain(
        f" {api.short_age(row.last_active):>4}  ", MUTED
    )
    tally = plain("parked" if row.parked else f"{row.open_tasks:,} open" if row.open_tasks else "", MUTED)
    if row.unsaved:
        tally = plain(f"unsaved: {row.unsaved.summary}", "$warning")
    blocker = plain(cut(api.blocker_of(row), width), "$error")
    if not (step := cut(api.step_of(row), width)):
        return Row(
            opening + (blocker if row.blockers else plain(cut(api.first_task_of(row), width), MUTED)),
            tally,
        )
    said = plain(step) if row.next_steps else hinted(step, "$warning")
    return Row(opening + said, tally, [plain(" " * opening.cell_length) + blocker])


def _task_item(task: api.OpenTask, width: int, context: str = "") -> Item:
    """One line if it fits beside its context and its day, else two."""
    days = (task.due - clock.today()).days if task.due else 1
    when = plain(api.when_due(task.due), "$error" if days < 0 else "bold $warning" if days == 0 else MUTED)
    right = plain(" ").join(part for part in (plain(elided(context, 12), MUTED), when) if part)
    box, text = (
        plain("▸ ", "bold $success") if task.is_next_step else plain("☐ ", MUTED),
        plain(cut(task.text, 2 * width)),
    )
    if text.cell_length + right.cell_length + bool(right) <= width - 2:
        return fixed_row(task.id, box + text, right)
    first, *rest = text.wrap(max(width - 2, 4))
    second = plain("  ") + Content(" ").join(part.rstrip() for part in rest)

    def draw(room: int) -> Row:
        below = second.truncate(max(room - right.cell_length - 1, 1), ellipsis=True, pad=True)
        return Row(box + first, below=[below + plain(" ") + right])

    return Item(task.id, draw, 2)


def _labelled(label: str, text: str, width: int, most: int) -> list[Item]:
    parts = plain(cut(text, width * most)).wrap(max(width - _LABEL_CELLS, 4)) if text else []
    parts[most - 1 :] = (
        [Content(" ").join(part.rstrip() for part in parts[most - 1 :])] if parts[most - 1 :] else []
    )
    return [
        fixed_row(None, plain(f"{'' if at else label:{_LABEL_CELLS}}", MUTED) + part)
        for at, part in enumerate(parts)
    ]
