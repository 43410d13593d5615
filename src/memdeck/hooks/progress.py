"""How far a conversation has gone since it started, or since its last save."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from memdeck.hooks.event import Event
from memdeck.vault.active import terminal_state, update_terminal
from memdeck.vault.caller import Caller
from memdeck.vault.vault import Vault


class Progress(NamedTuple):
    since: float
    transcript_read: int = 0
    replies: int = 0
    reminded: bool = False

    @classmethod
    def from_now(cls, event: Event) -> "Progress":
        return cls(time.time(), transcript_size(event))

    @classmethod
    def load(cls, vault: Vault, caller: Caller) -> "Progress | None":
        with suppress(KeyError, TypeError):
            return cls(**terminal_state(vault, caller)["progress"])
        return None

    def save(self, vault: Vault, caller: Caller) -> None:
        update_terminal(vault, caller, progress=self._asdict())


def transcript_size(event: Event) -> int:
    with suppress(OSError):
        return os.path.getsize(event.transcript or "")
    return 0
