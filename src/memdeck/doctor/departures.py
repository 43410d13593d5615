"""What Git knows of a folder or a file that is not there any more."""

import shlex
from pathlib import Path
from typing import NamedTuple

from memdeck.changes.commits import change_id
from memdeck.changes.git import Repository
from memdeck.changes.git_log import read_log
from memdeck.vault.paths import is_note
from memdeck.vault.vault import Vault
from memdeck.wording import with_tilde


class Departure(NamedTuple):
    notes: int
    restore: str
    """The command that brings it back."""
    is_committed: bool = False
    moved_to: Path | None = None


def departure_of(vault: Vault, path: Path) -> Departure | None:
    """None where it held no note, or where memdeck itself took the last ones away."""
    repository = Repository.holding(path)
    if repository is None:
        return None
    name = repository.name_of(path)

    def restore(revision: str) -> str:
        top = with_tilde(repository.top)
        folder = "~/" + shlex.quote(top[2:]) if top.startswith("~/") else shlex.quote(str(repository.top))
        return f"git -C {folder} checkout {revision} -- {shlex.quote(name)}"

    listed = repository.ask("ls-tree", "-rz", "--name-only", "HEAD", "--", name) or ""
    if notes := sum(map(is_note, listed.split("\0"))):
        return Departure(notes, restore("HEAD"))
    last = next(read_log(repository, "-1", "--", name), None)
    if last is None or change_id(last.body) or not (gone := list(filter(is_note, last.removed))):
        return None
    moved = {old: new for new, old in next(read_log(repository, "-1", last.sha)).moved.items()}
    places = {moved[old].removesuffix(old.removeprefix(name)) for old in gone if old in moved}
    moved_to = repository.path_of(places.pop(), vault) if len(places) == 1 else None
    return Departure(len(gone), restore(f"{last.sha[:10]}~"), is_committed=True, moved_to=moved_to)
