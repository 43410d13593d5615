"""A note's date: from its header or name, else from Git, else from the file system.

Git is asked only about new commits, and about notes that have changed.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck.catalog.database import Database, name_hash, recovering
from memdeck.vault.paths import real, repository_of
from memdeck.vault.vault import Vault

if TYPE_CHECKING:
    from memdeck.catalog.catalog import Entry

_Edit = tuple[int, bool]
"""The time of a note's last edit, and whether that was the repository's first commit."""
_NO_EDIT = (0, False)
_MOST_SINGLE_LOOKUPS = 200


class NoteDates:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault.whole
        self._edits: dict[tuple[str, str], dict[str, _Edit]] = {}

    def of(self, entry: "Entry") -> date:
        if entry.written:
            return entry.written
        time = self._edit(entry)[0]
        return date.fromtimestamp(time) if time else entry.modified

    @recovering
    def of_one(self, entry: "Entry") -> date:
        """The same as `of`, without fetching every other note's date."""
        if entry.written:
            return entry.written
        self.level(entry.path)
        times = self._database.column("SELECT edited FROM notes WHERE path = ? AND edited", entry.path)
        return date.fromtimestamp(times[0]) if times else entry.modified

    def is_inherited(self, entry: "Entry") -> bool:
        """Whether the note's only date is the repository's first commit, so that it may be much older."""
        return not entry.written and bool(self._edit(entry)[1])

    @recovering
    def last_committed_edits(self, paths: Iterable[str]) -> dict[str, date]:
        """Not of a note with uncommitted edits. Moves and link repairs are not edits."""
        self._follow_heads()
        return {path: date.fromtimestamp(time) for path, (time, _) in self._ask_git(paths).items() if time}

    def _edit(self, entry: "Entry") -> _Edit:
        if (place := (entry.tier, entry.context)) not in self._edits:
            self._edits[place] = self._edits_in(entry.tier.value, entry.context)
        return self._edits[place].get(entry.path, _NO_EDIT)

    @recovering
    def _edits_in(self, tier: str, context: str) -> dict[str, _Edit]:
        if not self._edits:
            self.level()
        where = "tier = ? AND context = ? AND edited AND NOT written"
        rows = self._database.rows(f"SELECT path, edited, inherited FROM notes WHERE {where}", tier, context)
        return {path: (time, inherited) for path, time, inherited in rows}

    @recovering
    def level(self, only: str | None = None, *, dated_too: bool = False) -> None:
        """Fills `notes.edited` for the notes that have no date of their own."""
        database, heads = self._database, self._follow_heads()
        select = "SELECT path, id FROM notes WHERE edited IS NULL" + ("" if dated_too else " AND NOT written")
        unknown: dict[str, int] = dict(
            database.rows(f"{select} AND path = ?", only) if only else database.rows(select)
        )
        if edits := self._ask_git(unknown):
            with database.transaction():
                if database.get("heads") == heads:  # else another process has seen a newer commit
                    rows = [(*edit, unknown[path], path) for path, edit in edits.items()]
                    database.write(
                        "UPDATE notes SET edited = ?, inherited = ? WHERE id = ? AND path = ?", rows
                    )

    @cached_property
    def _tops(self) -> dict[str, str]:
        """The repository of each of the vault's folders that has one. The walk enters no other."""
        found = {folder: repository_of(place.folder) for folder, place in self._vault.places.items()}
        return {folder: str(top) for folder, top in found.items() if top}

    def _follow_heads(self) -> dict[str, str]:
        """Reads the commits made since last time into `edits`, and returns each repository's head."""
        heads = {top: head_of(Path(top)) for top in set(self._tops.values())}
        while (known := self._database.get("heads")) != heads:
            known_heads = known or {}
            moved = [top for top in heads if heads[top] != known_heads.get(top)]
            news = {top: self._edits_since(top, known_heads.get(top, ""), heads[top]) for top in moved}
            with self._database.transaction():
                if self._database.get("heads") != known:  # another process was quicker
                    continue
                for top in known_heads.keys() - heads.keys():
                    self._store(top, {}, None)
                for top, (edits, touched) in news.items():
                    self._store(top, edits, touched)
                self._database.put("heads", heads)
                break
        return heads

    def _edits_since(self, top: str, known: str, head: str) -> tuple[dict[str, _Edit], set[str] | None]:
        """With the files that the commits touched, or None if `head` does not continue from `known`."""
        from memdeck.git.log import read_log
        from memdeck.git.repository import Repository

        repository = Repository(Path(top))
        continues = bool(known and head) and repository.ask("merge-base", "--is-ancestor", known, head) == ""
        commits = read_log(repository, "--reverse", f"{known}..{head}" if continues else head) if head else ()
        edits: dict[str, _Edit] = {}
        touched = set[str]()
        for number, commit in enumerate(commits):
            edit = int(commit.time.timestamp()), not (number or continues)
            unread = [old for old in commit.moved.values() if continues and old not in edits]
            earlier = self._stored(top, unread)
            edits |= {new: edits.get(old) or earlier.get(old, edit) for new, old in commit.moved.items()}
            edits |= dict.fromkeys(commit.edited, edit)
            touched.update(commit.removed, commit.moved.values())
        return edits, (touched | edits.keys()) if continues else None

    def _store(self, top: str, edits: dict[str, _Edit], touched: set[str] | None) -> None:
        from memdeck.notes.links import link_name

        database = self._database
        if touched is None:
            database.rows("DELETE FROM edits WHERE repository = ?", top)
            database.rows("UPDATE notes SET edited = NULL WHERE edited IS NOT NULL")
        else:
            names = ",".join(str(name_hash(link_name(file))) for file in touched)
            database.rows(f"UPDATE notes SET edited = NULL WHERE edited = 0 OR name IN ({names})")
        database.write(
            "REPLACE INTO edits VALUES (?, ?, ?, ?)", [(top, file, *edits[file]) for file in edits]
        )

    def _stored(self, top: str, files: list[str]) -> dict[str, _Edit]:
        select = "SELECT file, time, inherited FROM edits WHERE repository = ?"
        if len(files) > _MOST_SINGLE_LOOKUPS:
            rows = self._database.rows(select, top)
        else:
            rows = [row for file in files for row in self._database.rows(f"{select} AND file = ?", top, file)]
        return {file: (time, inherited) for file, time, inherited in rows}

    def _ask_git(self, paths: Iterable[str]) -> dict[str, _Edit]:
        """Leaves out the notes of a repository in which Git fails."""
        edits: dict[str, _Edit] = {}
        by_top: dict[str, dict[str, str]] = defaultdict(dict)
        folders: dict[str, tuple[str, str] | None] = {}
        for path in paths:
            folder, _, name = path.rpartition(os.sep)
            if folder not in folders:
                folders[folder] = self._folder_in_git(path)
            if found := folders[folder]:
                by_top[found[0]][found[1] + name] = path
            else:
                edits[path] = _NO_EDIT
        for top, files in by_top.items():
            stored = self._stored(top, list(files))
            committed = files.keys() & stored.keys()
            if (changed := _uncommitted(top, committed) if committed else set()) is not None:
                committed -= changed
                edits |= {
                    path: stored[file] if file in committed else _NO_EDIT for file, path in files.items()
                }
        return edits

    def _folder_in_git(self, path: str) -> tuple[str, str] | None:
        """A note's repository, and what stands before the note's own name in Git's name for it."""
        folder = self._vault.place(path).folder
        if not (top := self._tops.get(str(folder))):
            return None
        file = (str(real(folder)) + path[len(str(folder)) :])[len(top) :].lstrip(os.sep)
        return top, file.removesuffix(os.path.basename(path))


def _uncommitted(top: str, files: set[str]) -> set[str] | None:
    from memdeck.git.repository import GitError, Repository

    with suppress(GitError):
        return set(Repository(Path(top)).status(files))
    return None


def head_of(top: Path) -> str:
    """Empty without a commit. The usual case is read from two small files, which spares loading GitPython."""
    with suppress(OSError, ValueError):
        branch = (top / ".git" / "HEAD").read_text().removeprefix("ref: ").strip()
        return bytes.fromhex((top / ".git" / branch).read_text()).hex()
    from memdeck.git.repository import Repository

    return Repository(top).head() or ""
