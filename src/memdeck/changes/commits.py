"""Turning journalled changes into Git commits, and reading back what those commits say."""

import json
import re
from collections import defaultdict
from contextlib import suppress

from memdeck.changes.git import GitError, Repository
from memdeck.changes.journal import Journal, Record
from memdeck.wording import with_tilde

ID_TRAILER = "Memdeck-Id"
# Git cannot tell that a small file was moved if its links changed too, nor a repair from an edit.
MOVED_TRAILER = "Memdeck-Moved"
REPAIRED_TRAILER = "Memdeck-Repaired"
_TRAILERS_PER_PARAGRAPH = 100  # one argument may hold only so much


def commit_owed(journal: Journal) -> tuple[dict[str, list[str]], list[str]]:
    """Commits each change that has no commit yet, oldest first: the commits by id, and what failed."""
    commits: dict[str, list[str]] = defaultdict(list)
    refusing: dict[Repository, str] = {}
    for record in journal.uncommitted():
        parts = _by_repository(record)
        for repository, (names, trailers) in parts.items():
            if repository in refusing:
                continue
            try:
                if sha := repository.commit(names, _message(record, trailers)):
                    commits[record.change.id].append(sha)
            except GitError as error:
                refusing[repository] = error.message
        if refusing.keys().isdisjoint(parts):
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
        if len(located) == 2 and located[0][0] == located[1][0] and step.rewrites:
            parts[located[0][0]][1].append(_trailer(MOVED_TRAILER, [name for _, name in located]))
        if located and step.keeps_time:
            parts[located[-1][0]][1].append(_trailer(REPAIRED_TRAILER, [located[-1][1]]))
    return parts


def _trailer(key: str, names: list[str]) -> str:
    return f"{key}: {json.dumps(names, ensure_ascii=False)}"


def _message(record: Record, trailers: list[str]) -> str:
    lines = [*trailers, f"{ID_TRAILER}: {record.change.id}"]
    starts = range(0, len(lines), _TRAILERS_PER_PARAGRAPH)
    paragraphs = ["\n".join(lines[start : start + _TRAILERS_PER_PARAGRAPH]) for start in starts]
    return "\n\n".join([record.change.subject, *paragraphs])


def trailer_values(body: str, key: str) -> list[list[str]]:
    values = []
    for written in re.findall(rf"^{key}: (\[.*\])$", body, re.M):
        with suppress(ValueError):
            values.append([str(name) for name in json.loads(written)])
    return values
