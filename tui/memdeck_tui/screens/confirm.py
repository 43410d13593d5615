"""A dialog that asks yes or no."""

from collections.abc import Callable
from typing import Any

from textual.app import App, ComposeResult
from textual.screen import ModalScreen
from textual.widgets import Static

from memdeck_tui.choices import Choice, as_items
from memdeck_tui.text import plain
from memdeck_tui.widgets.dialog import Dialog
from memdeck_tui.widgets.row_list import RowList


class Confirmation(ModalScreen[bool]):
    """No letter answers it, as words typed outside the input line may be what opened it."""

    BINDINGS = [("escape", "dismiss(False)")]

    def __init__(self, question: str, about: str, verb: str, *, expected: bool) -> None:
        super().__init__()
        self._question, self._about, self._expected = question, about, expected
        self._answers = [Choice(True, verb), Choice(False, "Cancel")]

    def compose(self) -> ComposeResult:
        with Dialog(self._question, "↑↓ choose · enter take · esc cancel"):
            yield Static(plain(self._about), classes="about")
            yield RowList(classes="answers", click_chooses=True)

    def on_mount(self) -> None:
        self.query_one(RowList).show(as_items(self._answers if self._expected else self._answers[::-1]))

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.dismiss(event.value)


def confirm(
    app: App[Any], dialog: Confirmation, yes: Callable[[], object], no: Callable[[], object] = lambda: None
) -> None:
    def closed(agreed: bool | None) -> None:
        yes() if agreed else no()

    app.push_screen(dialog, closed)
