"""Using the terminal app as a person would: by its keys, and by what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual.events import Key

from memdeck_tui.app import MemdeckApp

PATIENCE_SECONDS = 60
KEY_NAMES = {"\r": "enter", "\x1b": "escape"}


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        """Waits for background work, twice over: one job's result may start another."""
        for _ in range(2):
            await self.until(lambda: not self.app.is_busy)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        await self.pilot.pause(0.01)
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.02)
        await self.pilot.pause(0.01)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text, *keys):
        for character in text:
            self.app.post_message(Key(KEY_NAMES.get(character, character), character))
        await self.settle()
        await self.press(*keys)

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def told(self):
        return "\n".join(notification.message for notification in self.app._notifications)


@asynccontextmanager
async def opened(vault, context="coaching", size=(120, 40), notifications=False, **options):
    app = MemdeckApp(vault, vault and context and vault.context(context), **options)
    async with app.run_test(size=size, notifications=notifications) as pilot:
        person = Person(pilot)
        await person.settle()
        yield person
