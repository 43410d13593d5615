"""A context's brief, as an agent gets it."""

from textual.app import ComposeResult
from textual.screen import ModalScreen

from memdeck.brief.brief import Brief, make_brief
from memdeck.vault.context import Context
from memdeck_tui.clipboard import copy
from memdeck_tui.keymap import with_russian_twins
from memdeck_tui.memory import Memory
from memdeck_tui.widgets.dialog import Dialog
from memdeck_tui.widgets.page import Page, PageText


class BriefScreen(ModalScreen[None]):
    BINDINGS = [(with_russian_twins("escape,q"), "dismiss"), (with_russian_twins("c"), "copy")]

    def __init__(self, memory: Memory, context: Context) -> None:
        super().__init__()
        self._memory, self._subject = memory, context
        self._page, self._text = Page(memory), ""

    def compose(self) -> ComposeResult:
        with Dialog("Brief", "c copy · ↑↓ scroll · esc close", large=True):
            yield self._page

    def on_mount(self) -> None:
        vault = self._memory.vault
        self._memory.lane("brief").submit(lambda: make_brief(vault, self._subject), self._show)

    def _show(self, brief: Brief) -> None:
        self._text = brief.text
        heading, _, rest = brief.text.partition("\n\n")
        self._page.show(PageText("brief", heading.replace("\n", "  \n") + "\n\n" + rest))

    def action_copy(self) -> None:
        copy(self.app, self._memory, self._text, "The brief")
