"""A dialog that picks one of a list."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App, ComposeResult
from textual.screen import ModalScreen

from memdeck_tui.choices import Choice
from memdeck_tui.widgets.dialog import Dialog
from memdeck_tui.widgets.filter_list import FilterList


class Chooser(ModalScreen[Any]):
    BINDINGS = [("escape", "dismiss")]

    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._title, self._choices = title, choices

    def compose(self) -> ComposeResult:
        with Dialog(self._title, "↑↓ choose · enter take · esc cancel"):
            yield FilterList(self._choices)

    def on_filter_list_chosen(self, event: FilterList.Chosen) -> None:
        self.dismiss(event.value)


def choose(app: App[Any], title: str, choices: Sequence[Choice], chosen: Callable[[Any], object]) -> None:
    def closed(value: Any) -> None:
        if value is not None:
            chosen(value)

    app.push_screen(Chooser(title, choices), closed)
