"""The context picker that a bare `/w` opens at the shell."""

from textual.app import App, ComposeResult

from memdeck.vault import machine
from memdeck.vault.context import Context
from memdeck.vault.vault import Vault
from memdeck_tui.choices import context_choices
from memdeck_tui.themes import dress
from memdeck_tui.widgets.filter_list import FilterList


class PickerApp(App[str]):
    INLINE_PADDING = 0
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [("escape,ctrl+c", "quit")]
    CSS = """
    Screen, Screen:inline { height: auto; border: none; }
    FilterList { border: round $primary; padding: 0 1; max-width: 90; }
    """

    def __init__(self, vault: Vault, active: Context | None) -> None:
        super().__init__()
        self._choices = context_choices(vault, active)
        dress(self, machine.read_settings())

    def compose(self) -> ComposeResult:
        picker = FilterList(self._choices)
        picker.border_title = "Switch to"
        picker.border_subtitle = "↑↓ choose · enter go · esc stay"
        yield picker

    def on_filter_list_chosen(self, chosen: FilterList.Chosen) -> None:
        self.exit(chosen.value)
