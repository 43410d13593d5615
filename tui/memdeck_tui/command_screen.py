"""The base class of the full screens: their keys, the commands that all of them have, and writing.

A screen has an `action_` method for each of its commands in commands.py. It reads in a `@background` method
with `in_thread`, asks and writes in a `@flow` with `self.write`, and follows the vault by subscribing to
`session.reloaded`. Its stylesheet lies beside it. People's text goes through `text.plain`, so it is never
markup.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar, Self, TypeVar, cast

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from memdeck import api
from memdeck.api import Memory
from memdeck.errors import MemdeckError, NeedsConfirmationError
from memdeck.hints import joined
from memdeck_tui import dialogs
from memdeck_tui.commands import DOCTOR, HISTORY, REVIEW, Command, commands_of
from memdeck_tui.external_programs import run_editor
from memdeck_tui.key_queue import is_typing
from memdeck_tui.session import Session
from memdeck_tui.text import KEY, MUTED, plain
from memdeck_tui.themes import DARK, LIGHT
from memdeck_tui.undo_stack import OlderChangeError
from memdeck_tui.widgets.choices import Choice
from memdeck_tui.workers import flow

T = TypeVar("T", bound="api.WriteResult")
_LAST = ("undo", "back", "help")
"""Kept at the right, however many of the other keys are left out for lack of room."""


class CommandScreen(Screen[None]):
    """A subclass names itself in SCREEN, and has an `action_` method for each of its commands."""

    SCREEN: ClassVar[str]
    WRITES_AT_ONCE: ClassVar[tuple[str, ...]] = ("done", "do_next", "park", "fix", "undo", "redo")
    """The actions that a letter in the middle of a typed word must not run."""

    def __new__(cls, session: Session, *_: object) -> Self:
        # Textual reads BINDINGS when a class is made, and its keymap can neither add nor remove a binding.
        members = {"BINDINGS": session.keymap.bindings(cls.SCREEN), "__module__": cls.__module__}
        with_keys: type[Self] = type(cls.__name__, (cls,), members)
        return super().__new__(with_keys)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.zoomed: Widget | None = None

    def on_screen_suspend(self) -> None:
        if any(screen.is_modal for screen in self.app.screen_stack):
            self.query(Footer).set(visible=False)  # under a dialog, its keys would only type letters

    def on_screen_resume(self) -> None:
        self.query(Footer).set(visible=True)

    def keys_of(self, name: str) -> list[str]:
        """A command's keys, as the person has mapped them and as the footer writes them."""
        keys = self.session.keymap.keys(self.SCREEN, name)
        return [self.app.get_key_display(Binding(key, "")) for key in keys]

    def key_of(self, name: str) -> str:
        return next(iter(self.keys_of(name)), "")

    @property
    def is_typing(self) -> bool:
        return is_typing(self)

    def focus_hints(self) -> list[tuple[str, str]]:
        """For the footer: keys that the focused widget has itself, such as Enter, with what they do."""
        return [("tab", "Next panel")] if self.zoomed and not self.is_typing else []

    def footer_title(self, command: Command) -> str:
        """Empty leaves the command out for now."""
        if command.name == "undo" and not (self.session.undo_stack.done or self.SCREEN == HISTORY):
            return ""
        if command.name == "redo" and not self.session.undo_stack.undone:
            return ""  # its key works during any write, since that may be an undo
        return "Unzoom" if self.zoomed and command.name == "zoom" else command.title

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "redo" or bool(self.session.undo_stack.undone or self.session.pending_writes)

    def run_command(self, command: Command, argument: str = "") -> None:
        """Not through `run_action`, which would parse what the person typed."""
        action = getattr(self, f"action_{command.action}")
        action(argument) if command.argument else action()

    async def write(self, change: Callable[[Memory], T]) -> T:
        """Call it from a `@flow`. A change that needs the person's agreement asks for it."""
        try:
            return await self.session.write(change)
        except NeedsConfirmationError as error:
            dialog = dialogs.Confirmation("Go ahead?", error.message, "Go ahead")
            if not await self.app.push_screen_wait(dialog):
                raise MemdeckError("Nothing was changed.") from None
            return await self.session.write(change, confirmed=True)

    async def undo(self, change: str | None = None) -> "api.WriteResult":
        """Takes back this change, or else the last one. Call it from a `@flow`."""
        stack = self.session.undo_stack
        try:
            return await self.write(lambda memory: stack.undo(memory, change))
        except OlderChangeError as older:
            change, about = (
                older.change,
                f"{older.message} is not the last change made since the app was opened.",
            )
        await dialogs.confirm(self.app, "Undo an older change?", about, "Undo")
        return await self.write(lambda memory: stack.undo(memory, change, agreed=True))

    @flow
    async def action_undo(self) -> None:
        self.announce_undo(await self.undo())

    @flow
    async def action_redo(self) -> None:
        self.announce_undo(await self.write(self.session.undo_stack.redo))

    def announce_undo(self, result: "api.WriteResult") -> None:
        self.announce(result)

    def announce(self, result: "api.WriteResult") -> None:
        self.app.notify(joined(result.report[:4]))

    def count_use(self, subject: Path | str | None) -> None:
        """What is opened to be judged or mended, from the review or the doctor, is not used."""
        below = {screen.SCREEN for screen in self.app.screen_stack if isinstance(screen, CommandScreen)}
        if isinstance(subject, Path) and below.isdisjoint((REVIEW, DOCTOR)):
            self.session.memory.count_use(subject)

    @flow
    async def edit(self, path: Path) -> None:
        """A note's edit is a change like any other. What memdeck cannot write is edited in place."""
        try:
            draft = self.session.memory.start_edit(path)
        except MemdeckError:
            if self.session.memory.caller.is_agent or not path.is_file():
                raise
            self._edit_in_place(path)
        else:
            self.count_use(path)
            run_editor(self.app, draft.open_in_editor)
            self.announce(await self.write(lambda memory: memory.finish_edit(draft)))

    def _edit_in_place(self, path: Path) -> None:
        """For the config, or a note in another encoding."""
        from memdeck.editor import edit_file

        try:
            run_editor(self.app, lambda: edit_file(path))
        finally:
            self.session.undo_stack.done.clear()  # they are no longer the last things done
            self.session.reload([path])

    def _panels(self) -> list[Widget]:
        """Those that show when nothing is zoomed."""
        self.zoom(None)
        return [panel for panel in self.query(".panel") if all(n.display for n in panel.ancestors_with_self)]

    def zoom(self, panel: Widget | None) -> None:
        """Hides every other panel. None shows them again."""
        if self.zoomed:
            self.query(".-zoomed, .-behind-zoom").remove_class("-zoomed", "-behind-zoom")
        self.zoomed = node = panel
        while node is not None and node is not self:
            node.add_class("-zoomed")
            for sibling in node.siblings:
                sibling.set_class(sibling.has_class("panel") or bool(sibling.query(".panel")), "-behind-zoom")
            node = node.parent if isinstance(node.parent, Widget) else None
        if panel and not _holds(panel, self.focused) and not self.is_typing:
            inside = panel.walk_children(Widget, with_self=True)
            self.set_focus(next((each for each in inside if each.focusable and each.display), None))
        self.refresh_bindings()

    def action_zoom(self) -> None:
        was_zoomed, panels = self.zoomed, self._panels()
        if panels and not was_zoomed:
            self.zoom(next((panel for panel in panels if _holds(panel, self.focused)), panels[0]))

    def on_key(self, event: events.Key) -> None:
        if (zoomed := self.zoomed) and event.key in ("tab", "shift+tab", "escape") and not self.is_typing:
            event.stop()
            event.prevent_default()
            panels = self._panels()
            if event.key != "escape" and zoomed in panels:
                self.zoom(panels[(panels.index(zoomed) + (1 if event.key == "tab" else -1)) % len(panels)])

    def action_back(self) -> None:
        self.dismiss()

    def action_quit(self) -> None:
        self.app.exit()

    def action_theme(self) -> None:
        self.app.theme = (LIGHT if self.app.current_theme.dark else DARK).name

    def action_help(self) -> None:
        self.app.push_screen(dialogs.HelpScreen(self.SCREEN, self.session.keymap, self.keys_of))

    @flow
    async def action_palette(self) -> None:
        choices = [
            Choice(c, c.title, c.help, c.name, self.key_of(c.name))
            for c in commands_of(self.SCREEN)
            if c.name not in ("palette", "command") and self.check_action(c.action, ())
        ]
        self.run_command(await dialogs.show_dialog(self.app, dialogs.Chooser("Commands", choices)))


def _holds(panel: Widget, widget: Widget | None) -> bool:
    return widget is not None and panel in widget.ancestors_with_self


class Footer(Widget):
    """Where typing goes, and the keys that apply to whatever has the focus.

    It is one widget, where Textual's own makes one for each key whenever the focus moves.
    """

    DEFAULT_CSS = "Footer { height: 1; padding: 0 1; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.auto_links = False  # Textual would paint every key in one link colour
        screen = cast(CommandScreen, self.screen)
        screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())
        screen.session.reloaded.subscribe(self, lambda _: self.refresh())  # there may be something to undo

    def render(self) -> Content:
        screen = cast(CommandScreen, self.screen)
        hints = self._command_hints(screen)
        right = _spaced(
            hints.pop(name) for name in (*["zoom"] * bool(screen.zoomed), *_LAST) if name in hints
        )
        shown = [_mode(screen), *(_hint(*own) for own in screen.focus_hints()), *hints.values()]
        shown, room = [part for part in shown if part], self.size.width - right.cell_length
        while shown and _spaced(shown).cell_length + 2 > room:
            shown.pop()
        return _spaced(shown).truncate(max(room, 1), pad=True) + right

    def _command_hints(self, screen: CommandScreen) -> dict[str, Content]:
        focused = screen.focused.ancestors_with_self if screen.focused else []
        places, hints = {screen.SCREEN, *(f"#{node.id}" for node in focused)}, {}
        listed = [
            command for command in commands_of(screen.SCREEN) if not places.isdisjoint(command.in_footer)
        ]
        for command in sorted(listed, key=lambda command: screen.SCREEN in command.in_footer):
            if not screen.check_action(command.action, ()):
                continue
            keys = [key for key in screen.keys_of(command.name) if len(key) > 1 or not screen.is_typing]
            if keys and (title := screen.footer_title(command)):
                hint = _hint(keys[0], title)
                hints[command.name] = hint.stylize(f"@click=screen.{command.action}")
        return hints


def _spaced(parts: Iterable[Content]) -> Content:
    """Never keep the separator: once it has been measured, Textual's `join` counts it once too often."""
    return plain("  ").join(parts)


def _hint(key: str, title: str) -> Content:
    return plain(key, KEY) + plain(f" {title}", MUTED)


def _mode(screen: CommandScreen) -> Content:
    if screen.is_typing:
        return plain(" TYPING ", "bold reverse $primary")
    return plain(" KEYS ", "bold reverse $accent") if screen.query("Input") else Content()
