"""What `connect` found before it wrote, so that `--remove` can leave things as they were."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from memdeck.vault import machine
from memdeck.vault.paths import real


class Receipts:
    def __init__(self) -> None:
        self._file = machine.folder("state") / "connections.json"
        saved = machine.read_state(self._file)
        self._found: dict[str, Any] = saved.get("found", {})
        self._folders_made: list[str] = saved.get("folders_made", [])

    def note_found(self, path: Path, original: str, after_removal: str) -> None:
        """Removal cannot know of an empty container or a missing last line end, so the difference is kept."""
        start = _common_length(original, after_removal)
        tail = _common_length(original[start:][::-1], after_removal[start:][::-1])
        self._found[str(real(path))] = {
            "digest": _digest(after_removal),
            "span": [start, len(after_removal) - tail],
            "text": original[start : len(original) - tail],
        }

    def existed(self, path: Path) -> bool:
        return str(real(path)) in self._found

    def restored(self, path: Path, after_removal: str) -> str:
        found = self._found.get(str(real(path)))
        if not found or found["digest"] != _digest(after_removal):
            return after_removal
        start, end = found["span"]
        return f"{after_removal[:start]}{found['text']}{after_removal[end:]}"

    def forget(self, path: Path) -> None:
        self._found.pop(str(real(path)), None)

    def note_missing_folders(self, path: Path) -> None:
        self._folders_made += [str(folder) for folder in real(path).parents if not folder.exists()]

    def prune_folders(self) -> None:
        for folder in sorted(self._folders_made, reverse=True):
            with suppress(OSError):  # one that holds anything stays
                os.rmdir(folder)
        self._folders_made = list(filter(os.path.isdir, self._folders_made))

    def save(self) -> None:
        if self._found or self._folders_made:
            machine.write_state(self._file, {"found": self._found, "folders_made": self._folders_made})
        else:
            self._file.unlink(missing_ok=True)


def _common_length(one: str, other: str) -> int:
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
