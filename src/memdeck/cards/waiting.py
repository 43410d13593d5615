"""Which files in the inbox wait for a decision."""

from pathlib import Path

from memdeck.notes.note import is_standing
from memdeck.vault.vault import Vault
from memdeck.vault.walk import walk_folders

REJECTED = "rejected"


def waiting_paths(vault: Vault, most: int | None = None) -> list[Path]:
    paths = map(Path, sorted(walk_folders(vault, [vault.inbox], most).notes))
    return [
        path
        for path in paths
        if not (path.is_relative_to(vault.inbox / REJECTED) or is_standing(vault, path, pinned=False))
    ]
