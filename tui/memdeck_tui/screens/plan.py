"""What setting up a vault would make, shown before anything is written."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from memdeck.changes.plan import Plan
from memdeck.setup.init import contents, preview
from memdeck_tui.text import lines, plain
from memdeck_tui.widgets.dialog import Dialog


class PlanScreen(ModalScreen[bool]):
    BINDINGS = [("enter", "dismiss(True)"), ("escape", "dismiss(False)")]

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._shown = [*contents(plan.vault), *plan.notices, "", *preview(plan)]

    def compose(self) -> ComposeResult:
        with Dialog("The plan", "↑↓ scroll · enter make it · esc back", large=True), VerticalScroll():
            yield Static(lines(*map(plain, self._shown)))
