"""The decision records in a project's folder."""

import os
import re
from pathlib import Path

from memdeck.notes.note import is_standing
from memdeck.vault.paths import is_note
from memdeck.vault.vault import Vault


def decision_files(vault: Vault, folder: Path | None) -> list[Path]:
    """The latest first."""
    try:
        names = os.listdir(folder) if folder else []
    except OSError:
        return []

    def numbers(name: str) -> tuple[list[int], str]:
        return [int(digits) for digits in re.findall(r"\d+", name)], name

    notes = [name for name in names if is_note(name) and not is_standing(vault, name, pinned=False)]
    return [folder / name for name in sorted(notes, key=numbers, reverse=True) if folder]
