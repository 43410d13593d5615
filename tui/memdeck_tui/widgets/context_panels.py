"""The list of contexts, and where work in the active one stopped."""

from textual.content import Content
from textual.widgets import Static

from memdeck.projects.state import read_state, state_path
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault
from memdeck.wording import with_tilde
from memdeck_tui.memory import Memory
from memdeck_tui.text import MUTED, lines, plain
from memdeck_tui.widgets.row_list import RowList, fixed

_MOST_STEPS = 3


class ContextList(RowList):
    def __init__(self) -> None:
        super().__init__("contexts", "panel -quiet", click_chooses=True)
        self.border_title = "Contexts"

    def show_contexts(self, memory: Memory, active: Context) -> None:
        items, group = [], ""
        groups = list(dict.fromkeys(context.group for context in memory.vault.contexts if context.group))
        for context in sorted(memory.vault.contexts, key=lambda c: groups.index(c.group) if c.group else -1):
            if context.group != group:
                items.append(fixed(None, plain(group := context.group, "italic $secondary")))
            notes = len(memory.shelves.shelf(context.name, Tier.SHORT_TERM)) if memory.shelves else None
            name = (
                plain(f"● {context.name}", "bold $primary")
                if context == active
                else plain(f"  {context.name}")
            )
            items.append(fixed(context.name, name, plain("" if notes is None else notes or "–", MUTED)))
        self.show(items, at=None if self.has_focus else active.name, keep_place=True)


class WhereYouStopped(Static):
    def __init__(self) -> None:
        super().__init__(id="stopped", classes="panel")
        self.border_title = "Where you stopped"

    def show_context(self, vault: Vault, context: Context) -> None:
        self.border_subtitle = plain(context.description)
        shown = self._state_lines(vault, context)
        if context.directory and not context.directory.is_dir():
            shown.append(plain(f"Its directory, {with_tilde(context.directory)}, is missing.", "$warning"))
        self.update(lines(*shown))

    def _state_lines(self, vault: Vault, context: Context) -> list[Content]:
        state, path = read_state(vault, context), state_path(vault, context)
        if state is None:
            hint = (
                f"No next step yet. It is read from {vault.label(path)}"
                if path
                else "/w switches to a context."
            )
            return [
                plain(hint if vault.configured else "No contexts yet: /add-context makes the first.", MUTED)
            ]
        if state.problem:
            return [plain(state.problem, "$warning")]

        def labelled(label: str, style: str, items: list[str], most: int) -> list[Content]:
            texts = [plain(item) for item in items[:most]] or [plain("none", MUTED)]
            if len(items) > most:
                texts[-1] = plain(f"(+{len(items) - most}) ", MUTED) + texts[-1]
            return [plain(f"{'' if at else label:9}", style) + text for at, text in enumerate(texts)]

        blockers = labelled("Blockers", "bold $error" if state.blockers else MUTED, state.blockers, 1)
        return [*labelled("Next", "bold $success", state.next_steps, _MOST_STEPS), *blockers]
