"""A dialog that picks one of a list."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import VerticalGroup
from textual.screen import ModalScreen
from textual.widgets import Static

from memdeck_tui.text import plain
from memdeck_tui.widgets.filter_list import Choice, FilterList


class Chooser(ModalScreen[Any]):
    BINDINGS = [("escape", "dismiss")]

    def __init__(self, title: str, choices: Sequence[Choice], about: str = "") -> None:
        super().__init__()
        self._title, self._choices, self._about = title, choices, about

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = plain(self._title)
            dialog.border_subtitle = "↑↓ choose · enter take · esc cancel"
            if self._about:
                yield Static(plain(self._about), classes="about")
            yield FilterList(self._choices)

    def on_filter_list_chosen(self, event: FilterList.Chosen) -> None:
        self.dismiss(event.value)


def choose(app: App[Any], title: str, choices: Sequence[Choice], chosen: Callable[[Any], object]) -> None:
    def closed(value: Any) -> None:
        if value is not None:
            chosen(value)

    app.push_screen(Chooser(title, choices), closed)


def confirm(
    app: App[Any], question: str, yes: Callable[[], object], no: Callable[[], object] = lambda: None
) -> None:
    def closed(agreed: Any) -> None:
        yes() if agreed else no()

    app.push_screen(Chooser("Go ahead?", [Choice(False, "No"), Choice(True, "Yes")], question), closed)
