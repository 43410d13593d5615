"""The app: its themes, its keys, and which screen it opens on."""

import asyncio
import gc
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.notifications import Notification, Notify, SeverityLevel
from textual.screen import Screen
from textual.theme import Theme

from memdeck.api import Context, Vault, read_settings, settings_file, update_settings
from memdeck.errors import MemdeckError
from memdeck.hints import worded
from memdeck.wording import in_other_keyboard_layout, printable, with_tilde
from memdeck_tui.commands import APP_WORDING
from memdeck_tui.key_queue import KeyQueue, is_typing
from memdeck_tui.keymap import Keymap, movement_keys
from memdeck_tui.screens.main import MainScreen
from memdeck_tui.session import Session
from memdeck_tui.themes import apply_theme
from memdeck_tui.workers import flow, is_preparing_dialog

_PROBLEM_SECONDS = 10
_PAUSE_SECONDS = 0.45


def _collect_garbage() -> None:
    """Each painting leaves cycles behind. Left to itself, the collector would stop for them mid-word."""
    counts, limits = gc.get_count(), gc.get_threshold()
    if counts[0] > limits[0] / 10:
        gc.collect(int(counts[1] > limits[1]) + int(counts[2] > limits[2]))


class MemdeckApp(App[None]):
    TITLE = "memdeck"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # the command table opens it, with its own commands
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (76, "-narrow"), (100, "-wide"), (160, "-vast")]
    VERTICAL_BREAKPOINTS = [(0, "-flat"), (22, "-short"), (30, "-tall")]

    def __init__(
        self, vault: Vault | None, context: Context | None = None, review: str | None = None
    ) -> None:
        """`review` opens the review at once: of that context or, if empty, of all."""
        super().__init__()
        self._opening = vault, context, review
        self.session: Session | None = None
        self._key_queue = KeyQueue(self, self._deliver)
        self._notified: WeakValueDictionary[str, Notification] = WeakValueDictionary()
        self._shown_at_last_key: list[Notification] = []
        self._collection: asyncio.TimerHandle | None = None
        settings = read_settings()
        self.keymap = Keymap(settings.get("keys", {}))
        self._bad_settings = [*apply_theme(self, settings), *self.keymap.problems]
        self._styled_theme = self.theme
        self.stylesheet.set_variables(self.get_css_variables())

    def refresh_css(self, animate: bool = True) -> None:
        """Setting the first theme calls this too, which would parse and apply every style twice at start."""
        if self.theme != self._styled_theme:
            self._styled_theme = self.theme
            super().refresh_css(animate)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """No message is markup, as they quote people's text. A repeated one replaces the earlier."""
        message = printable(worded(message, APP_WORDING))
        if earlier := self._notified.get(message):
            earlier.timeout = 0
        timeout = timeout or (self.NOTIFICATION_TIMEOUT if severity == "information" else _PROBLEM_SECONDS)
        self._notified[message] = notification = Notification(message, title, severity, timeout, markup=False)
        self.post_message(Notify(notification))

    def _clear_for_dialog(self, screen: Screen[Any]) -> None:
        """Toasts would cover a dialog. Those that came after the last key may be unread, and stay."""
        if screen.is_modal and self._shown_at_last_key:
            for notification in self._shown_at_last_key:
                notification.timeout = 0
            self._refresh_notifications()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self._key_queue.add(event)
            self._collect_in_a_pause()
        else:
            await super().on_event(event)

    def _collect_in_a_pause(self) -> None:
        if self._collection:
            self._collection.cancel()
        self._collection = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, _collect_garbage)

    async def _deliver(self, key: events.Key) -> None:
        self._shown_at_last_key = list(self._notified.values())
        meant, screen = movement_keys().get(key.key), self.screen
        if meant and not is_typing(screen) and key.key not in screen.active_bindings:
            key = events.Key(meant, None)
        await super().on_event(key)

    async def action_quit(self) -> None:
        """A dialog that holds unsaved text warns first."""
        if not getattr(self.screen, "warns_before_leaving", lambda: False)():
            self.exit()

    def get_default_screen(self) -> Screen[Any]:
        vault, context, review = self._opening
        return self._main_screen(vault, context, review) if vault else super().get_default_screen()

    def on_mount(self) -> None:
        if self._bad_settings:
            heading = f"In {with_tilde(settings_file())}:"
            self.notify("\n".join([heading, *self._bad_settings]), severity="warning", timeout=20)
        self.screen_change_signal.subscribe(self, self._clear_for_dialog)
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        if self.session is None:
            self._first_run()

    @flow
    async def _first_run(self) -> None:
        from memdeck_tui.screens.first_run import FirstRunScreen

        if vault := await self.push_screen_wait(FirstRunScreen()):
            self.push_screen(self._main_screen(vault))
        else:
            self.exit()

    def _main_screen(
        self, vault: Vault, context: Context | None = None, review: str | None = None
    ) -> MainScreen:
        self.session = Session(self, vault, self.keymap)
        self.call_later(self.session.indexed.subscribe, self, lambda _: self._collect_in_a_pause())
        is_today = context is None and bool(vault.configured)
        screen = MainScreen(
            self.session, context or self.session.memory.contexts.last_used(), review, is_today
        )
        # Textual would add these after mounting, and so style every widget twice before the first frame.
        breakpoints = (self.HORIZONTAL_BREAKPOINTS, self.VERTICAL_BREAKPOINTS)
        for steps, extent in zip(breakpoints, self.size, strict=True):
            screen.add_class(max(step for step in steps or () if step[0] <= extent)[1], update=False)
        return screen

    @property
    def is_busy(self) -> bool:
        """Whether anything that will change the screen is still under way."""
        is_working = self.session.is_busy if self.session else is_preparing_dialog(self)
        return is_working or self._key_queue.is_busy

    def on_unmount(self) -> None:
        if self.session:
            self.session.stop()

    def get_key_display(self, binding: Binding) -> str:
        shown = super().get_key_display(binding).replace("⏎", "enter")
        return in_other_keyboard_layout(shown) if "а" <= shown[-1] <= "я" else shown

    def _remember_theme(self, theme: Theme) -> None:
        with suppress(OSError, MemdeckError):
            update_settings(theme=theme.name)
