"""What a change would do, shown before anything is written."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen

from memdeck_tui.text import plain
from memdeck_tui.widgets.dialog import Dialog
from memdeck_tui.widgets.fitted import Fitted


class _Outline(Fitted):
    """A line that wraps keeps its indent, so that its rest is not read as a heading."""

    def __init__(self, shown: Iterable[Content]) -> None:
        super().__init__()
        self._shown = [line for text in shown for line in text.split(allow_blank=True)]

    def lines_for(self, width: int) -> list[Content]:
        wrapped = []
        for line in self._shown:
            indent = len(line.plain) - len(line.plain.lstrip(" "))
            parts = line[indent:].wrap(max(width - indent, 8)) if line.cell_length > width else []
            wrapped += [plain(" " * indent) + part.rstrip() for part in parts] or [line]
        return wrapped


class PreviewDialog(ModalScreen[bool]):
    BINDINGS = [("enter", "dismiss(True)"), ("escape", "dismiss(False)")]

    def __init__(self, title: str, verb: str, shown: Iterable[Content]) -> None:
        super().__init__()
        self._title, self._verb, self._shown = title, verb, _Outline(shown)

    def compose(self) -> ComposeResult:
        with Dialog(self._title, f"↑↓ scroll · enter {self._verb} · esc back", large=True), VerticalScroll():
            yield self._shown
