"""What has yet to be committed or pushed, as far as this machine knows."""

from contextlib import suppress
from typing import NamedTuple

from memdeck.changes.git import GitError, Repository, repositories
from memdeck.changes.sync_scope import holds_code, memory_files
from memdeck.vault.vault import Vault


class Unsynced(NamedTuple):
    uncommitted: int = 0
    unpushed: int = 0


def unsynced(vault: Vault) -> Unsynced:
    counts = [Unsynced()]
    for repository in repositories(vault):
        with suppress(GitError):
            if not holds_code(vault, repository):
                counts.append(unsynced_in(vault, repository))
    return Unsynced(*map(sum, zip(*counts, strict=True)))


def unsynced_in(vault: Vault, repository: Repository) -> Unsynced:
    uncommitted = len(memory_files(vault, repository, repository.status()))
    upstream = upstream_of(repository)
    unpushed = upstream and repository.ask("rev-list", "--count", "HEAD", "--not", f"--remotes={upstream[0]}")
    return Unsynced(uncommitted, int(unpushed or 0))


def upstream_of(repository: Repository) -> tuple[str, str] | None:
    """The remote and its branch. A branch that tracks none goes to the only remote, or to `origin`."""
    branch = repository.ask("symbolic-ref", "--quiet", "--short", "HEAD")
    if branch is None:
        raise GitError("no branch is checked out")
    remotes = repository.run("remote").split()
    remote = repository.ask("config", f"branch.{branch}.remote")
    if remote in remotes and (ref := repository.ask("config", f"branch.{branch}.merge")):
        return remote, ref
    remote = "origin" if "origin" in remotes else remotes[0] if len(remotes) == 1 else None
    return (remote, f"refs/heads/{branch}") if remote else None
