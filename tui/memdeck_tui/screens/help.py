"""The keys and commands of the screen underneath."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from memdeck_tui.commands import MAIN, commands_of, with_russian_twins
from memdeck_tui.screens.base import CommandScreen
from memdeck_tui.text import KEY, MUTED, lines, plain

_INPUT_LINE = (
    "In the input line, words search as you type and / starts a command. Escape leaves it for the keys "
    'below, and Tab moves between panels. A search may use "a phrase", -word, tag:x and prefix*.'
)


class HelpScreen(ModalScreen[None]):
    BINDINGS = [(with_russian_twins("escape,q,question_mark,f1"), "dismiss")]

    def __init__(self, subject: CommandScreen) -> None:
        super().__init__()
        self._subject = subject

    def compose(self) -> ComposeResult:
        is_main = self._subject.SCREEN == MAIN
        with VerticalScroll(id="help", classes="dialog") as dialog:
            dialog.border_title = f"Help · {self._subject.SCREEN}"
            dialog.border_subtitle = "↑↓ scroll · esc close"
            if is_main:
                yield Static(plain(_INPUT_LINE, MUTED), classes="about")
            rows = (
                plain(f"{self._subject.key_of(command.name):7}", KEY)
                + plain(
                    f"{f'/{command.name} {command.argument}' if is_main else command.title:21}", "$secondary"
                )
                + plain(command.help)
                for command in commands_of(self._subject.SCREEN)
            )
            yield Static(lines(*rows))
