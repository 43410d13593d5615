"""How far each transcript has been read. This state holds positions and hashes, never anyone's words."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memdeck.vault import machine
from memdeck.vault.vault import Vault


@dataclass
class Cursor:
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


def load_cursors(vault: Vault) -> dict[str, Cursor]:
    stored = machine.read_state(_folder(vault) / "cursors.json")
    return {key: Cursor(**values) for key, values in stored.items() if _is_cursor(values)}


def save_cursors(vault: Vault, cursors: dict[str, Cursor]) -> None:
    kept = {key: vars(cursor) for key, cursor in cursors.items() if os.path.exists(cursor.path)}
    machine.write_state(_folder(vault) / "cursors.json", kept)


def load_seen(vault: Vault) -> set[str]:
    """A hash for each finding already dealt with, as a fork or a rewritten file repeats them."""
    return set(machine.read_state(_folder(vault) / "seen.json"))


def save_seen(vault: Vault, seen: set[str]) -> None:
    machine.write_state(_folder(vault) / "seen.json", dict.fromkeys(sorted(seen), 1))


def _folder(vault: Vault) -> Path:
    return vault.state_folder / "capture"


_FIELD_TYPES = {name: type(value) for name, value in vars(Cursor()).items()}


def _is_cursor(values: Any) -> bool:
    return isinstance(values, dict) and {name: type(value) for name, value in values.items()} == _FIELD_TYPES
