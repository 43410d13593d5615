"""What a change would do, shown before anything is written."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from memdeck_tui.text import lines
from memdeck_tui.widgets.dialog import Dialog


class PreviewDialog(ModalScreen[bool]):
    BINDINGS = [("enter", "dismiss(True)"), ("escape", "dismiss(False)")]

    def __init__(self, title: str, verb: str, shown: Iterable[Content]) -> None:
        super().__init__()
        self._title, self._verb, self._shown = title, verb, lines(*shown)

    def compose(self) -> ComposeResult:
        with Dialog(self._title, f"↑↓ scroll · enter {self._verb} · esc back", large=True), VerticalScroll():
            yield Static(self._shown)
