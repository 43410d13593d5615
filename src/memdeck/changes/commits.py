"""Turning journalled changes into Git commits, and reading back what those commits say."""

import json
import re
from collections import defaultdict
from contextlib import suppress

from memdeck.changes.git import GitError, Repository
from memdeck.changes.journal import Journal, Record
from memdeck.errors import MemdeckError
from memdeck.wording import with_tilde

ID_TRAILER = "Memdeck-Id"
# Git guesses moves by likeness, which fails on small notes and twins, and cannot tell a repair from an edit.
MOVED_TRAILER = "Memdeck-Moved"
REPAIRED_TRAILER = "Memdeck-Repaired"


def commit_owed(journal: Journal) -> tuple[dict[str, list[str]], list[str]]:
    """Commits each change that has no commit yet, oldest first: the commits by id, and what failed."""
    commits: dict[str, list[str]] = defaultdict(list)
    refusing: dict[Repository, str] = {}
    for record in journal.uncommitted():
        try:
            parts = _by_repository(record)
        except MemdeckError:  # a damaged record must not stop every later write; `sync` commits its files
            parts = {}
        for repository, (names, trailers) in parts.items():
            if repository in refusing:
                continue
            try:
                if sha := repository.commit(names, _message(record, trailers)):
                    commits[record.change.id].append(sha)
            except GitError as error:
                refusing[repository] = error.message
        if refusing.keys().isdisjoint(parts):
            with suppress(OSError):  # the next write finds nothing left to commit, and marks it then
                journal.mark_committed(record)
    failures = [
        f"Saved, but not committed in {with_tilde(repository.top)}: {cause}. "
        "The next change, or `memdeck sync`, commits it."
        for repository, cause in refusing.items()
    ]
    return commits, failures


def _by_repository(record: Record) -> dict[Repository, tuple[list[str], list[str]]]:
    parts: dict[Repository, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for step in record.steps():
        located = [(found, found.name_of(path)) for path in step.paths if (found := Repository.holding(path))]
        for repository, name in located:
            parts[repository][0].append(name)
        if len(located) == 2 and located[0][0] == located[1][0]:
            parts[located[0][0]][1].append(_trailer(MOVED_TRAILER, [name for _, name in located]))
        if located and step.keeps_time:
            parts[located[-1][0]][1].append(_trailer(REPAIRED_TRAILER, [located[-1][1]]))
    return parts


def _trailer(key: str, names: list[str]) -> str:
    return f"{key}: {json.dumps(names, ensure_ascii=False)}"


def _message(record: Record, trailers: list[str]) -> str:
    return "\n".join([record.change.subject, "", *trailers, f"{ID_TRAILER}: {record.change.id}"])


def change_id(body: str) -> str | None:
    found = re.search(rf"^{ID_TRAILER}: (\w+)$", body, re.M)
    return found[1] if found else None


def trailer_values(body: str, key: str) -> list[list[str]]:
    values = []
    for written in re.findall(rf"^{key}: (\[.*\])$", body, re.M):
        with suppress(ValueError):
            values.append([str(name) for name in json.loads(written)])
    return values
