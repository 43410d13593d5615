"""A list that narrows as you type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.message import Message
from textual.widgets import Input

from memdeck.wording import in_other_layout, one_line
from memdeck_tui.text import MUTED, plain
from memdeck_tui.widgets.row_list import Item, Row, RowList


class Choice(NamedTuple):
    value: Any
    label: str
    about: str = ""
    also_matches: str = ""


def narrowed(choices: Sequence[Choice], typed: str) -> list[Choice]:
    """Those that start with the text come first. The keyboard may be in the wrong layout."""
    for text in (typed.strip().casefold(), in_other_layout(typed.strip()).casefold()):
        found = [c for c in choices if text in f"{c.label} {c.also_matches}".casefold()]
        if found := found or [c for c in choices if text in c.about.casefold()]:
            exact = [c for c in found if text in (c.label.casefold(), *c.also_matches.casefold().split())]
            return sorted(found, key=lambda c: (c not in exact, not c.label.casefold().startswith(text)))
    return []


def as_items(choices: Sequence[Choice]) -> list[Item]:
    width = min(max((len(choice.label) for choice in choices), default=0), 40)

    def item(choice: Choice) -> Item:
        return Item(
            choice.value,
            lambda _: Row(
                plain(choice.label.ljust(width), "bold") + plain(f"  {one_line(choice.about)}", MUTED)
            ),
        )

    return list(map(item, choices))


class FilterList(VerticalGroup):
    DEFAULT_CSS = """
    FilterList Input.-textual-compact { background: transparent; padding: 0 1; }
    FilterList Input:focus { background-tint: transparent; }
    FilterList RowList { height: auto; max-height: 12; min-height: 1; }
    """
    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]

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
        self._rows.show(as_items(narrowed(self._choices, event.value)), "No match.")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._rows.action_choose()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self.post_message(self.Chosen(event.value))

    def action_step(self, rows: int) -> None:
        self._rows.action_step(rows)
