"""Sync: commit what other programs wrote, pull, push, and check that it arrived."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.changes.apply import recover
from memdeck.changes.commits import commit_owed
from memdeck.changes.git import GitError, Repository, repositories
from memdeck.changes.journal import Journal
from memdeck.changes.lock import locked
from memdeck.changes.merging import merged
from memdeck.vault.layout import Tier
from memdeck.vault.paths import glob_pattern, is_note
from memdeck.vault.vault import Vault
from memdeck.vault.walk import is_skipped_name, work_directories
from memdeck.wording import count, one_line, with_tilde

_PUSH_ATTEMPTS = 3


class Unsynced(NamedTuple):
    uncommitted: int = 0
    unpushed: int = 0


@dataclass
class Synced:
    """What happened in one repository."""

    path: Path
    left_alone: bool = False
    committed: list[Path] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    pulled: int = 0
    arrived: list[str] = field(default_factory=list)
    conflicts: dict[Path, Path | None] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "left_alone": self.left_alone,
            "committed": list(map(str, self.committed)),
            "pulled": self.pulled,
            "arrived": self.arrived,
            "conflicts": [{"path": str(p), "other": c and str(c)} for p, c in self.conflicts.items()],
            "errors": self.errors,
        }


@dataclass
class SyncReport:
    repositories: list[Synced]
    notices: list[str]

    @property
    def errors(self) -> list[str]:
        return [error for synced in self.repositories for error in synced.errors]

    @property
    def lines(self) -> list[str]:
        if not self.repositories:
            return [
                "This vault is not in Git, so there is nothing to sync. `git init` in its root starts that."
            ]
        if len(self.repositories) == 1:
            return self.repositories[0].lines
        return [f"{with_tilde(synced.path)}: {line}" for synced in self.repositories for line in synced.lines]

    def as_json(self) -> dict[str, Any]:
        return {
            "changed": [str(path) for synced in self.repositories for path in synced.committed],
            "moved": {},
            "commits": [sha for synced in self.repositories for sha in synced.commits],
            "id": None,
            "repositories": [synced.as_json() for synced in self.repositories],
            "notices": self.notices,
        }


def sync(vault: Vault, *, code_too: bool = False, dry_run: bool = False, reason: str = "") -> SyncReport:
    report = SyncReport([], [])
    if not dry_run:
        with locked(vault):
            report.notices += recover(vault) + commit_owed(Journal(vault))[1]
    for repository in repositories(vault):
        synced = Synced(repository.top)
        report.repositories.append(synced)
        try:
            if not code_too and holds_code(vault, repository):
                synced.left_alone = True
                synced.lines.append("Left alone, as it holds more than memory. `sync --code` syncs it too.")
            elif dry_run:
                _describe(vault, repository, synced)
            else:
                _RepositorySync(vault, repository, synced).run(reason or "edited outside memdeck")
        except GitError as error:
            synced.errors.append(f"{with_tilde(repository.top)} was not synced: {error.message}.")
    return report


def unsynced(vault: Vault) -> Unsynced:
    uncommitted = unpushed = 0
    for repository in repositories(vault):
        try:
            if not holds_code(vault, repository):
                uncommitted += len(_memory_files(vault, repository, repository.status()))
                if upstream := _upstream(repository):
                    unpushed += int(
                        repository.run("rev-list", "--count", "HEAD", "--not", f"--remotes={upstream[0]}")
                    )
        except GitError:
            continue
    return Unsynced(uncommitted, unpushed)


def holds_code(vault: Vault, repository: Repository) -> bool:
    """A repository is the memory's own unless it tracks files, other than notes, outside the memory."""
    if vault.inside(repository.top):
        return False
    names = filter(None, repository.run("ls-files", "-z").split("\0"))
    others = (name for name in names if not is_note(name) and not name.startswith((".", "LICENSE")))
    return any(not _is_config(vault, repository, n) and not vault.inside(repository.top / n) for n in others)


def _is_config(vault: Vault, repository: Repository, name: str) -> bool:
    return name.endswith(vault.config.name) and (repository.top / name).resolve() == vault.config.resolve()


def _memory_files(vault: Vault, repository: Repository, names: Iterable[str]) -> dict[str, Path]:
    ignored = glob_pattern(vault.ignore)
    work = work_directories(vault)
    files = {}
    for name in names:
        if _is_config(vault, repository, name):
            files[name] = vault.config
        elif not name.endswith("/") and (path := vault.inside(repository.top / name)):
            place = vault.place(path)
            skipped = any(map(is_skipped_name, path.relative_to(place.folder).parts))
            is_work = place.tier is Tier.OTHER and not work.isdisjoint(map(str, path.parents))
            is_ignored = ignored and ignored.match(vault.label(path))
            if not (skipped or is_work or is_ignored or place.tier is Tier.INBOX):
                files[name] = path
    return files


def _upstream(repository: Repository) -> tuple[str, str] | None:
    """The remote and its branch. A branch that tracks none goes to the only remote, or to `origin`."""
    branch = repository.ask("symbolic-ref", "--quiet", "--short", "HEAD")
    if branch is None:
        raise GitError("no branch is checked out")
    remotes = repository.run("remote").split()
    remote = repository.ask("config", f"branch.{branch}.remote")
    if remote not in remotes:
        remote = "origin" if "origin" in remotes else remotes[0] if len(remotes) == 1 else None
    ref = repository.ask("config", f"branch.{branch}.merge") or f"refs/heads/{branch}"
    return (remote, ref) if remote else None


def _describe(vault: Vault, repository: Repository, synced: Synced) -> None:
    synced.committed = list(_memory_files(vault, repository, repository.status()).values())
    synced.lines += [f"Would commit {vault.label(path)}" for path in synced.committed]
    if upstream := _upstream(repository):
        remotes = ", ".join(dict.fromkeys([upstream[0], *vault.mirrors]))
        synced.lines.append(f"Would pull from {upstream[0]}, then push to {remotes}")


@dataclass
class _RepositorySync:
    vault: Vault
    repository: Repository
    synced: Synced

    def run(self, reason: str) -> None:
        self.repository.require_no_unfinished_work()
        upstream = _upstream(self.repository)
        with locked(self.vault):
            self._commit_edits(reason)
        if upstream:
            try:
                self._exchange(*upstream, reason)
            except GitError as error:
                self.synced.errors.append(f"Not synced with {upstream[0]}: {error.message}.")
        elif not self.vault.mirrors:
            self.synced.lines.append("Committed here, but not pushed: there is no remote (`git remote add`).")
        self._push_to_mirrors(upstream)

    def _commit_edits(self, reason: str) -> None:
        files = _memory_files(self.vault, self.repository, self.repository.status())
        contexts = {self.vault.place(path).context for path in files.values()}
        scope = contexts.pop() if len(contexts) == 1 else self.vault.shared.name
        what = next(iter(files.values())).stem if len(files) == 1 else count(len(files), "file")
        message = one_line(f"memory({scope}): update {what} — reason: {reason}")
        if files and (sha := self.repository.commit(files, message)):
            self.synced.commits.append(sha)
            self.synced.committed += files.values()
            self.synced.lines.append(f"Committed {count(len(files), 'file')} edited outside memdeck")

    def _exchange(self, remote: str, ref: str, reason: str) -> None:
        for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
            theirs = self._tip(remote, ref)
            if theirs:
                self.repository.run("fetch", "--quiet", "--", remote, ref)
                with locked(self.vault):  # the network is never waited for under the lock
                    self.synced.lines += recover(self.vault)
                    self._commit_edits(reason)
                    self._take_in(theirs, remote)
            try:
                return self._push(remote, ref)
            except GitError:
                if not attempts_left or self._tip(remote, ref) == theirs:
                    raise
        return None

    def _take_in(self, theirs: str, remote: str) -> None:
        repository = self.repository
        head = repository.head()
        news = int(repository.run("rev-list", "--count", f"{head}..{theirs}" if head else theirs))
        if not news:
            return
        conflicts: dict[str, str | None] = {}
        if head and repository.ask("merge-base", "--is-ancestor", head, theirs) is None:
            theirs, conflicts = merged(
                repository, theirs, lambda n: self._path(n).parent == self.vault.reviews
            )
            self.synced.commits.append(theirs)
        repository.run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", theirs)
        self.synced.pulled += news
        self.synced.lines.append(f"Pulled {count(news, 'commit')} from {remote}")
        for name, copy_name in conflicts.items():
            path, copy = self._path(name), self._path(copy_name) if copy_name else None
            self.synced.conflicts[path] = copy
            self.synced.lines.append(
                f"Conflict: {self.vault.label(path)} keeps your version, and {remote}'s is beside it as "
                f"“{copy.name}”. Take what you need from that, then discard it."
                if copy
                else f"Conflict: {self.vault.label(path)} was changed on one side, and moved or deleted "
                "on the other. It is kept; check that you want it there."
            )

    def _push_to_mirrors(self, upstream: tuple[str, str] | None) -> None:
        ref = upstream[1] if upstream else self.repository.run("symbolic-ref", "HEAD")
        for mirror in self.vault.mirrors:
            try:
                if mirror not in self.repository.run("remote").split():
                    if Repository.holding(self.vault.root) == self.repository:
                        raise GitError("it is not one of this repository's remotes")
                elif not upstream or mirror != upstream[0]:
                    self._push(mirror, ref)
            except GitError as error:
                self.synced.errors.append(f"Not pushed to the mirror {mirror}: {error.message}.")

    def _push(self, remote: str, ref: str) -> None:
        head = self.repository.head()
        if head is None:
            return
        self.repository.run("push", "--quiet", "--", remote, f"{head}:{ref}")
        for url in self.repository.run("remote", "get-url", "--push", "--all", "--", remote).splitlines():
            tip = self._tip(url, ref)
            if tip and tip != head:  # another machine may have pushed on top of it already
                self.repository.run("fetch", "--quiet", "--", url, ref)
            if not tip or self.repository.ask("merge-base", "--is-ancestor", head, tip) is None:
                raise GitError(f"the push was accepted, but {head[:8]} is not there")
        self.synced.arrived.append(remote)
        self.synced.lines.append(f"{remote} has {head[:8]} (checked)")

    def _tip(self, remote: str, ref: str) -> str | None:
        listed = (
            line.split("\t") for line in self.repository.run("ls-remote", "--", remote, ref).splitlines()
        )
        return next((sha for sha, name in listed if name == ref), None)

    def _path(self, name: str) -> Path:
        return self.vault.inside(self.repository.top / name) or self.repository.top / name
