"""The health view."""

from textual.app import ComposeResult
from textual.widgets import Footer, Static

from memdeck.wording import count
from memdeck_tui.commands import HEALTH
from memdeck_tui.screens.base import CommandScreen
from memdeck_tui.text import plain
from memdeck_tui.widgets.health_view import HealthView
from memdeck_tui.widgets.status_bar import StatusBar


class HealthScreen(CommandScreen):
    SCREEN = HEALTH
    CSS_PATH = "health.tcss"

    def compose(self) -> ComposeResult:
        yield StatusBar(self.memory, "health")
        yield HealthView()
        yield Static("Reading the notes…", id="schedule", classes="panel")
        yield Footer()

    def on_mount(self) -> None:
        self.memory.reread.subscribe(self, lambda _: self._show())
        self._show()

    def _show(self) -> None:
        if shelves := self.memory.shelves:
            health = shelves.health
            self.query_one(HealthView).show(health)
            waiting = f"{count(health.waiting, 'note')} to review. " if health.waiting else ""
            self.query_one("#schedule", Static).update(plain(waiting + health.schedule))
