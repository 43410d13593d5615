"""What Git knows of files that were moved or deleted, lately or since the last commit."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from memdeck.changes.git import GitError, Repository, repositories
from memdeck.changes.git_log import read_log
from memdeck.vault.vault import Vault

_MOST_COMMITS = 2000
_NEEDS_QUOTES = re.compile(r'^"|[\r\n]')


@dataclass
class Past:
    earlier_names: dict[str, list[str]] = field(default_factory=dict)
    """By a file's present path, the latest first."""
    moved_to: dict[str, str] = field(default_factory=dict)
    _added_at: dict[str, int] = field(default_factory=dict)
    _removed_at: dict[str, int] = field(default_factory=dict)
    _time: int = 0

    @classmethod
    def of(cls, vault: Vault) -> "Past":
        past = cls()
        for repository in repositories(vault):
            with suppress(GitError):  # without Git's help, fewer links can be fixed
                past._read(vault, repository)
        past.moved_to = {
            old: path
            for path, olds in past.earlier_names.items()
            if os.path.exists(path)
            for old in olds
            if not os.path.lexists(old)
        }
        return past

    def held_both(self, gone: str, present: str) -> bool:
        """Whether the one was there already when the other was deleted."""
        return self._added_at.get(present, 0) < self._removed_at.get(gone, 0)

    def _read(self, vault: Vault, repository: Repository) -> None:
        top = repository.path_of(".", vault)

        def record(added: Iterable[str], removed: Iterable[str], moved: dict[str, str]) -> None:
            self._time += 1
            self._added_at |= {str(top / name): self._time for name in added}
            self._removed_at |= {str(top / name): self._time for name in removed}
            paths = [[str(repository.path_of(name, vault)) for name in pair] for pair in moved.items()]
            self.earlier_names |= {new: [old, *self.earlier_names.pop(old, [])] for new, old in paths}

        for commit in read_log(repository, "--reverse", f"--max-count={_MOST_COMMITS}"):
            record(commit.added, commit.removed, commit.moved)
        status = repository.status()
        added = [name for name, state in status.items() if state == "??" or "A" in state]
        removed = [name for name, state in status.items() if "D" in state]
        record(added, removed, _uncommitted_moves(repository, added, removed) if added and removed else {})


def _uncommitted_moves(repository: Repository, added: list[str], removed: list[str]) -> dict[str, str]:
    """New name to old name, where just one file with these bytes has gone and one has come."""
    gone, come, wanted = defaultdict(list), defaultdict(list), set(removed)
    for line in repository.run("ls-tree", "-r", "-z", "HEAD").split("\0"):
        details, _, name = line.partition("\t")
        if name in wanted:
            gone[details.split()[-1]].append(name)
    files = [
        name for name in added if os.path.isfile(repository.top / name) and not _NEEDS_QUOTES.search(name)
    ]
    blobs = repository.run("hash-object", "--stdin-paths", stdin=os.fsencode("\n".join(files))).split()
    for name, blob in zip(files, blobs, strict=True):
        come[blob].append(name)
    return {new[0]: gone[blob][0] for blob, new in come.items() if len(new) == len(gone[blob]) == 1}
