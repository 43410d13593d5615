"""How far each transcript has been read, and which findings have been handled."""

import os
from dataclasses import dataclass, field
from typing import Any

from memdeck.vault import machine
from memdeck.vault.vault import Vault

_CURSORS, _SEEN = "capture/cursors.json", "capture/seen.json"


@dataclass
class Cursor:
    """Where reading a transcript stopped. It is stored, so its field names are a format."""

    path: str = ""
    stamp: list[int] = field(default_factory=list)
    offset: int = 0
    tail: str = ""
    """A hash of the bytes before `offset`, which tells a file that grew from one that was rewritten."""
    cwd: str = ""
    conversation: str = ""
    by_machine: bool = False
    switched: str = ""
    """The context of the person's last `/w`, which counts in place of the directory's."""
    switched_before: str = ""
    passed_over: list[str] = field(default_factory=list)
    """Directories outside every context in which something was found, and left for later."""


def load_cursors(vault: Vault, name: str = _CURSORS) -> dict[str, Cursor]:
    stored = machine.read_state(vault.state_folder / name)
    expected = _field_types(vars(Cursor()))
    return {key: Cursor(**values) for key, values in stored.items() if _field_types(values) == expected}


def _field_types(values: Any) -> dict[str, type]:
    return {name: type(value) for name, value in values.items()} if isinstance(values, dict) else {}


def save_cursors(vault: Vault, cursors: dict[str, Cursor], name: str = _CURSORS) -> None:
    kept = {key: vars(cursor) for key, cursor in cursors.items() if os.path.exists(cursor.path)}
    machine.write_state(vault.state_folder / name, kept)


def load_seen(vault: Vault) -> set[str]:
    """The hashes of findings already handled, since a fork or a rewritten file repeats them."""
    return set(machine.read_state(vault.state_folder / _SEEN))


def save_seen(vault: Vault, seen: set[str]) -> None:
    machine.write_state(vault.state_folder / _SEEN, dict.fromkeys(sorted(seen), 1))
