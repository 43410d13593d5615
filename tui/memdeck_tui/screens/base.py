"""What every full screen can do."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, SuspendNotSupported
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer

from memdeck.errors import MemdeckError, explaining_os_errors
from memdeck_tui.commands import Command, commands_of
from memdeck_tui.memory import Memory
from memdeck_tui.themes import DARK, LIGHT


class CommandScreen(Screen[None]):
    """A subclass names itself in SCREEN, and has an `action_` method for each of its commands."""

    SCREEN: ClassVar[str]

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self.memory = memory

    def on_screen_suspend(self) -> None:
        self.query(Footer).set(visible=False)  # under a dialog, its keys would only type letters

    def on_screen_resume(self) -> None:
        self.query(Footer).set(visible=True)

    def key_of(self, name: str) -> str:
        """The first key of a command, as the person has mapped it."""
        command = next(command for command in commands_of(self.SCREEN) if command.name == name)
        key = self.app._keymap.get(name, command.keys).partition(",")[0]
        return self.app.get_key_display(Binding(key, "")) if key else ""

    def run_command(self, command: Command, argument: str = "") -> None:
        """Not through `run_action`, which would parse what the person typed."""
        action = getattr(self, f"action_{command.action}")
        action(argument) if command.argument else action()

    def edit(self, path: Path) -> None:
        from memdeck.vault.editor import edit_file

        if error := in_editor(self.app, lambda: edit_file(path)):
            self.memory.complain(error)
        self.memory.reload()

    def action_back(self) -> None:
        self.dismiss()

    def action_quit(self) -> None:
        self.app.exit()

    def action_theme(self) -> None:
        self.app.theme = (LIGHT if self.app.current_theme.dark else DARK).name

    def action_help(self) -> None:
        from memdeck_tui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen(self))

    def action_palette(self) -> None:
        from memdeck_tui.screens.chooser import choose
        from memdeck_tui.widgets.filter_list import Choice

        usable = [
            c for c in commands_of(self.SCREEN) if c.name != "palette" and self.check_action(c.action, ())
        ]
        choices = [Choice(c, c.title, f"{self.key_of(c.name):6} {c.help}", c.name) for c in usable]
        choose(self.app, "Commands", choices, self.run_command)


def in_editor(app: App[Any], edit: Callable[[], object]) -> MemdeckError | None:
    """Hands the terminal over while `edit` runs, and returns its failure, if any."""
    try:
        with app.suspend():
            try:  # an exception that left this block would leave the terminal suspended
                with explaining_os_errors():
                    edit()
            except MemdeckError as error:
                return error
    except SuspendNotSupported:
        return MemdeckError("This terminal cannot hand over to an editor.")
    return None
