"""Keys that arrive in a burst, as over a slow link, each wait for the one before to take effect.

Textual would hand them all to whatever has the focus now, so the title typed after `n` would run as commands.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual import events
from textual.app import App
from textual.screen import Screen

from memdeck_tui.workers import is_preparing_dialog

_QUIET_ROUNDS = 4
_LONGEST_WAIT_SECONDS = 2
_POLL_SECONDS = 0.01
_WORD_GAP_SECONDS = 0.3


def is_typing(screen: Screen[Any]) -> bool:
    """Whether a letter would go into a text field."""
    return screen.focused is not None and screen.focused.check_consume_key("a", "a")


class KeyQueue:
    def __init__(self, app: App[Any], deliver: Callable[[events.Key], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._keys: deque[events.Key] = deque()
        self._task: asyncio.Task[None] | None = None
        self._was_text = False

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def add(self, key: events.Key) -> None:
        self._keys.append(key)
        if not self.is_busy:
            self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self._keys and self._app.is_running and self._app.screen_stack:
            if self._was_text and not self._keys[0].is_printable:  # the next letter need not wait
                await self._settled()
                self._was_text = False
                continue
            key = self._keys.popleft()
            is_text = key.is_printable and is_typing(self._app.screen)
            if not is_text and await self._is_in_a_word(key):
                self._app.notify(
                    "That looked like typed words, so nothing was written.",
                    severity="warning",
                    timeout=4,
                )
                continue
            self._app.call_later(self._deliver, key)
            self._was_text = is_text
            if not is_text:
                await self._settled()

    async def _is_in_a_word(self, key: events.Key) -> bool:
        """A character that writes without asking waits a moment. If another follows, it was no command."""
        screen = self._app.screen
        writing = getattr(screen, "WRITES_AT_ONCE", ()) if key.is_printable else ()
        if not (writing and (bound := screen.active_bindings.get(key.key))):
            return False
        if bound.binding.action not in writing:
            return False
        deadline = time.monotonic() + _WORD_GAP_SECONDS  # from now: a busy app has not seen the next key yet
        while not self._keys and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        after = self._keys[0] if self._keys else key
        return after.is_printable and after.key != key.key and after.time < key.time + _WORD_GAP_SECONDS

    async def _settled(self) -> None:
        deadline, quiet = time.monotonic() + _LONGEST_WAIT_SECONDS, 0
        while quiet < _QUIET_ROUNDS and time.monotonic() < deadline and self._app.screen_stack:
            if is_preparing_dialog(self._app):  # the waiting keys are meant for it
                quiet = 0
                await asyncio.sleep(_POLL_SECONDS)
                continue
            await asyncio.sleep(0)
            screen = self._app.screen
            nodes = (self._app, *self._app.screen_stack, *screen.walk_children())
            quiet = quiet + 1 if screen.is_mounted and not any(n.message_queue_size for n in nodes) else 0
