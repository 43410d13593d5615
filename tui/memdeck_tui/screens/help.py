"""The keys and commands of the screen underneath."""

from textwrap import wrap

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from memdeck.vault import machine
from memdeck.wording import with_tilde
from memdeck_tui.commands import MAIN, TYPED, Command, commands_of
from memdeck_tui.keymap import with_russian_twins
from memdeck_tui.screens.base import CommandScreen
from memdeck_tui.text import KEY, MUTED, plain
from memdeck_tui.widgets.dialog import Dialog
from memdeck_tui.widgets.fitted import Fitted

_INPUT_LINE = (
    "In the input line, words search as you type and / starts a command. Escape leaves it for the keys "
    'below, and Tab moves between panels. A search may use "a phrase", -word, tag:x and prefix*.'
)


class _KeyTable(Fitted):
    def __init__(self, subject: CommandScreen) -> None:
        super().__init__()

        def name(command: Command) -> str:
            if subject.SCREEN != MAIN:
                return command.name  # as the settings know it
            return f"/{command.name} {command.argument}".strip() if command in TYPED else ""

        self._rows = [
            (" ".join(subject.keys_of(c.name)), name(c), c.help) for c in commands_of(subject.SCREEN)
        ]

    def lines_for(self, width: int) -> list[Content]:
        first, second = (max(len(row[column]) for row in self._rows) + 2 for column in (0, 1))
        return [
            plain(f"{'' if at else keys:{first}}", KEY)
            + plain(f"{'' if at else name:{second}}", "$secondary")
            + plain(part)
            for keys, name, help in self._rows
            for at, part in enumerate(wrap(help, max(width - first - second, 8)))
        ]


class HelpScreen(ModalScreen[None]):
    def __init__(self, subject: CommandScreen) -> None:
        super().__init__()
        self._subject = subject

    def compose(self) -> ComposeResult:
        with Dialog(f"Help · {self._subject.SCREEN}", "↑↓ scroll · esc close"), VerticalScroll():
            if self._subject.SCREEN == MAIN:
                yield Static(plain(_INPUT_LINE, MUTED), classes="about")
            yield _KeyTable(self._subject)
            yield Static(
                plain(f'\n"keys" in {with_tilde(machine.settings_file())} remaps these.', MUTED), id="remap"
            )

    def on_key(self, event: events.Key) -> None:
        keymap, screen = self._subject.keymap, self._subject.SCREEN
        closing = ",".join(key for name in ("back", "help", "quit") for key in keymap.keys(screen, name))
        if event.key in with_russian_twins(closing).split(","):
            event.stop()
            self.dismiss()
