"""One entry of a history, and the text that a note had before and after it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from memdeck.changes.git import Repository
from memdeck.changes.hidden import hides_version
from memdeck.changes.undo import SHORTEST_ID
from memdeck.vault.vault import Vault


@dataclass(frozen=True)
class Event:
    time: datetime
    subject: str
    author: str
    id: str | None = None
    """What `undo` takes, for a change made on this machine."""
    commit: str | None = None
    repository: Repository | None = None
    undone: bool = False
    path: Path | None = None
    moved_from: Path | None = None
    contents: tuple[bytes, bytes] | None = None
    """Before and after, for an event that Git does not have."""
    found_by: str | None = None
    """For a version written outside memdeck: the change that came upon it."""

    @property
    def revision(self) -> str:
        return f"{self.found_by}^" if self.found_by else self.id or (self.commit or "")[:8]

    def is_named(self, typed: str) -> bool:
        return len(typed) >= SHORTEST_ID and any(
            name.startswith(typed) for name in (self.revision, self.commit or "")
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "revision": self.revision,
            "id": self.id,
            "commit": self.commit,
            "time": self.time.isoformat(timespec="seconds"),
            "subject": self.subject,
            "author": self.author,
            "undone": self.undone,
            "path": self.path and str(self.path),
            "moved_from": self.moved_from and str(self.moved_from),
        }


def note_contents(event: Event) -> tuple[bytes, bytes] | None:
    if event.contents or not (event.repository and event.commit and event.path):
        return event.contents
    before = committed_bytes(event.repository, f"{event.commit}^", event.moved_from or event.path) or b""
    return before, committed_bytes(event.repository, event.commit, event.path) or b""


def committed_bytes(repository: Repository, revision: str, path: Path) -> bytes | None:
    name = f"{revision}:{repository.name_of(path)}"
    if repository.ask("cat-file", "-e", name) is None:
        return None
    return repository.run_bytes("cat-file", "--filters", name)


def is_hidden(vault: Vault, event: Event) -> bool:
    if not vault.hides_anything:
        return False
    contents = note_contents(event) or ()
    return any(hides_version(vault, path, contents) for path in (event.path, event.moved_from))
