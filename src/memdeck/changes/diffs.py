"""What an event of the history changed, as a unified diff."""

import difflib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memdeck.changes.event import Event, is_hidden, note_contents
from memdeck.changes.git import Repository
from memdeck.changes.git_log import read_log
from memdeck.changes.hidden import hides_version
from memdeck.changes.journal import Journal
from memdeck.changes.plan import Step
from memdeck.notes.secrets import redact_diff
from memdeck.vault.text import plain
from memdeck.vault.vault import Vault


def diff(vault: Vault, event: Event) -> str:
    """An agent gets no secret, such as one in a version that was kept out of Git."""
    text = _diff(vault, event)
    return text if vault.whole is vault else redact_diff(text)


def _diff(vault: Vault, event: Event) -> str:
    if contents := note_contents(event):
        return _unified(vault, event.moved_from or event.path, event.path, *contents)
    if event.path:
        return f"{vault.label(event.moved_from or event.path)} → {vault.label(event.path)}, unchanged"
    if event.repository and event.commit and vault.hides_anything:
        files = _file_by_file(vault, event, event.repository, event.commit)
        return "\n".join(_diff(vault, file) for file in files if not is_hidden(vault, file))
    if event.repository and event.commit:
        options = ("--format=", "--find-renames", "--no-color", "--no-ext-diff")
        return event.repository.ask("-c", "core.quotepath=off", "show", *options, event.commit) or ""
    record = next(record for record in Journal(vault).newest_first() if record.change.id == event.id)
    steps = (s for s in record.steps() if not any(hides_version(vault, p, _contents(s)) for p in s.paths))
    return "\n".join(_unified(vault, step.source, step.target, *_contents(step)) for step in steps)


def _file_by_file(vault: Vault, event: Event, repository: Repository, sha: str) -> Iterator[Event]:
    commit = next(read_log(repository, "-1", sha))
    for name in dict.fromkeys([*commit.edited, *commit.moved]):
        old = repository.path_of(commit.moved[name], vault) if name in commit.moved else None
        yield replace(event, path=repository.path_of(name, vault), moved_from=old)


def _unified(vault: Vault, old: Path | None, new: Path | None, before: bytes, after: bytes) -> str:
    old_name, new_name = (vault.label(path) if path else "(none)" for path in (old, new))
    old_lines, new_lines = (plain(data.decode(errors="replace")).splitlines() for data in (before, after))
    lines = difflib.unified_diff(old_lines, new_lines, old_name, new_name, lineterm="")
    return "\n".join(lines) or f"{old_name} → {new_name}, unchanged"


def _contents(step: Step) -> tuple[bytes, bytes]:
    return (step.before and step.before.data) or b"", (step.after and step.after.data) or b""
