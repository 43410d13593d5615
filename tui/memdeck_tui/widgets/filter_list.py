"""A list that narrows as you type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.message import Message
from textual.widgets import Input

from memdeck_tui.choices import Choice, as_items, narrowed
from memdeck_tui.widgets.row_list import STEPPING, RowList


class FilterList(VerticalGroup):
    DEFAULT_CSS = """
    FilterList Input.-textual-compact { background: transparent; padding: 0 1; }
    FilterList Input:focus { background-tint: transparent; }
    FilterList Input > .input--placeholder { color: $text-muted; text-style: italic; }
    FilterList RowList { height: auto; max-height: 12; min-height: 1; }
    """
    BINDINGS = STEPPING

    @dataclass
    class Chosen(Message):
        value: Any

    def __init__(self, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._choices = choices
        self._rows = RowList(classes="-driven", click_chooses=True)
        self._rows.can_focus = False

    def compose(self) -> ComposeResult:
        yield Input(placeholder="Type to narrow", compact=True)
        yield self._rows

    def on_mount(self) -> None:
        self._rows.show(as_items(self._choices), "Nothing to choose from.")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._rows.show(
            as_items(narrowed(self._choices, event.value)), "No match. Backspace widens the choice."
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._rows.action_choose()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self.post_message(self.Chosen(event.value))

    def action_step(self, rows: int) -> None:
        self._rows.action_step(rows)
