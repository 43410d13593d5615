"""How the vault, or one note, changed and why: from Git, and from the journal where Git has nothing."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from memdeck.changes.commits import ID_TRAILER
from memdeck.changes.git import Repository, repositories
from memdeck.changes.git_log import Commit, read_log
from memdeck.changes.journal import Journal, Record
from memdeck.changes.plan import Plan, Step
from memdeck.changes.undo import with_standing
from memdeck.errors import MemdeckError
from memdeck.notes.note import read_note
from memdeck.vault.text import plain, read_bytes
from memdeck.vault.vault import Vault

_SHORTEST_REVISION = 4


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

    @property
    def revision(self) -> str:
        return self.id or (self.commit or "")[:8]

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


def vault_history(vault: Vault, limit: int) -> list[Event]:
    journalled = list(islice(with_standing(vault), limit))
    standing = {record.change.id: stands for record, stands in journalled}
    events = []
    for repository in repositories(vault):
        folders = [p.folder for p in vault.places.values() if Repository.holding(p.folder) == repository]
        for commit in read_log(repository, f"--max-count={limit}", "--", *map(repository.name_of, folders)):
            change_id = found if (found := _change_id(commit)) in standing else None
            undone = not standing.get(change_id or "", True)
            events.append(
                Event(commit.time, commit.subject, commit.author, change_id, commit.sha, repository, undone)
            )
    committed = {event.id for event in events}
    only_here = [
        _from_journal(r, undone=not stands) for r, stands in journalled if r.change.id not in committed
    ]
    return sorted([*only_here, *events], key=lambda event: event.time, reverse=True)[:limit]


def note_history(vault: Vault, path: Path, limit: int | None = None) -> list[Event]:
    """Newest first, across moves."""
    repository = Repository.holding(path)
    events = list(islice(_committed_history(vault, repository, path), limit)) if repository else []
    return events or list(islice(_journalled_history(vault, path), limit))


def _committed_history(vault: Vault, repository: Repository, path: Path) -> Iterator[Event]:
    def spelled(name: str) -> Path:
        return vault.inside(repository.top / name) or repository.top / name

    # `git log --follow` guesses by likeness, so it loses small notes and strays into near-duplicates.
    name, start = repository.name_of(path), "HEAD"
    while True:
        for commit in read_log(repository, start, "--", name):
            is_first = name in commit.added
            old = next(read_log(repository, "-1", commit.sha)).moved.get(name) if is_first else None
            yield Event(
                commit.time,
                commit.subject,
                commit.author,
                commit=commit.sha,
                repository=repository,
                path=spelled(name),
                moved_from=spelled(old) if old else None,
            )
            if old:
                name, start = old, f"{commit.sha}^"
                break
        else:
            return


def _journalled_history(vault: Vault, path: Path) -> Iterator[Event]:
    content = read_bytes(path) if path.exists() else b""
    for record in Journal(vault).newest_first():
        step = next((step for step in record.steps() if step.target == path), None)
        if step is None:
            continue
        before, after = _contents(step) if step.rewrites else (content, content)
        moved_from = step.source if step.moves else None
        yield _from_journal(record, path=path, moved_from=moved_from, contents=(before, after))
        if step.source is None:
            return
        path, content = step.source, before


def _contents(step: Step) -> tuple[bytes, bytes]:
    return (step.before and step.before.data) or b"", (step.after and step.after.data) or b""


def _from_journal(record: Record, **details: Any) -> Event:
    change = record.change
    time = datetime.fromisoformat(change.time).astimezone().replace(tzinfo=None)
    return Event(time, change.subject, "an agent" if change.by_agent else "you", change.id, **details)


def _change_id(commit: Commit) -> str | None:
    found = re.search(rf"^{ID_TRAILER}: (\w+)$", commit.body, re.M)
    return found[1] if found else None


def diff(vault: Vault, event: Event) -> str:
    if event.contents:
        return _unified(vault, event.moved_from or event.path, event.path, *event.contents)
    if event.repository and event.commit and event.path:
        before = _committed(event.repository, f"{event.commit}^", event.moved_from or event.path) or b""
        after = _committed(event.repository, event.commit, event.path) or b""
        return _unified(vault, event.moved_from or event.path, event.path, before, after)
    if event.repository and event.commit:
        options = ("--format=", "--find-renames", "--no-color", "--no-ext-diff")
        return event.repository.ask("-c", "core.quotepath=off", "show", *options, event.commit) or ""
    record = next(record for record in Journal(vault).newest_first() if record.change.id == event.id)
    return "\n".join(_unified(vault, step.source, step.target, *_contents(step)) for step in record.steps())


def _committed(repository: Repository, revision: str, path: Path) -> bytes | None:
    name = f"{revision}:{repository.name_of(path)}"
    if repository.ask("cat-file", "-e", name) is None:
        return None
    return repository.run_bytes("cat-file", "--filters", name)


def _unified(vault: Vault, old: Path | None, new: Path | None, before: bytes, after: bytes) -> str:
    old_name, new_name = (vault.label(path) if path else "(none)" for path in (old, new))
    old_lines, new_lines = (plain(data.decode(errors="replace")).splitlines() for data in (before, after))
    lines = difflib.unified_diff(old_lines, new_lines, old_name, new_name, lineterm="")
    return "\n".join(lines) or f"{old_name} → {new_name}, unchanged"


def bring_back(vault: Vault, path: Path, revision: str, reason: str = "") -> Plan:
    """Gives a note the text that it had after an event of its history, where the note is now."""
    label = vault.label(path)
    for event in note_history(vault, path) if len(revision) >= _SHORTEST_REVISION else ():
        if (event.id or event.commit or "").startswith(revision.lower()):
            break
    else:
        raise MemdeckError(
            f"{label} has no version {revision}.", "`memdeck history PATH` lists its versions."
        )
    data = event.contents[1] if event.contents else None
    if event.repository and event.commit and event.path:
        data = _committed(event.repository, event.commit, event.path)
    if data is None:
        raise MemdeckError(f"{label} was deleted in {revision}.", "Choose the version before that.")
    context = vault.place(path, read_note(path).claimed_by).context
    plan = Plan(
        vault, f"bring back {path.stem}", context, reason or f"as it was in {event.revision}", result=path
    )
    plan.write(path, data)
    plan.report.append(f"{label} is as it was on {event.time:%Y-%m-%d} ({event.revision})")
    return plan
