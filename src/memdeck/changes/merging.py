"""Joining two lines of history away from the vault, which so never holds a half-done merge."""

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from memdeck.changes.git import GitError, Repository
from memdeck.changes.plan import free_name
from memdeck.notes.names import folded

CONFLICT_COPY = re.compile(r" \(conflict [0-9a-f]{7}\)(?:-\d+)?")
_BASE, _OURS, _THEIRS = "1", "2", "3"
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "rerere.enabled=false")


def merged(
    repository: Repository, theirs: str, is_log: Callable[[str], bool]
) -> tuple[str, dict[str, str | None]]:
    """The merge commit, and each conflicting file with the copy that holds the other side's version."""
    with tempfile.TemporaryDirectory(prefix="memdeck-merge-") as temporary:
        scratch = Repository(Path(temporary).resolve() / "merge")
        repository.run(*_NO_HOOKS, "worktree", "add", "--quiet", "--detach", str(scratch.top), "HEAD")
        try:
            conflicts = _merge(scratch, theirs, is_log, repository.identity)
            return scratch.run("rev-parse", "HEAD"), conflicts
        finally:
            repository.ask("worktree", "remove", "--force", str(scratch.top))


def _merge(
    scratch: Repository, theirs: str, is_log: Callable[[str], bool], identity: dict[str, str]
) -> dict[str, str | None]:
    # A note added to a folder that the other side emptied must stay where it was put.
    settings = (*_NO_HOOKS, "-c", "merge.directoryRenames=false")
    failure = None
    try:
        scratch.run(*settings, "merge", "--no-commit", "--no-ff", theirs, env=identity)
    except GitError as error:
        failure = error
    sides: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in filter(None, scratch.run("ls-files", "--unmerged", "-z").split("\0")):
        details, _, name = entry.partition("\t")
        _, blob, stage = details.split()
        sides[name][stage] = blob
    if failure and not sides:
        raise failure
    conflicts: dict[str, str | None] = {}
    for name, blobs in sides.items():
        contents = {stage: scratch.run_bytes("cat-file", "blob", blob) for stage, blob in blobs.items()}
        conflicts |= _keep_both(scratch, name, contents, theirs, is_log=is_log(name))
    scratch.run("add", "--all", "--force")
    reason = "both versions of conflicting files are kept" if conflicts else "changes from another machine"
    message = f"--message=memory(shared): merge — reason: {reason}"
    scratch.run(*_NO_HOOKS, "commit", "--quiet", "--allow-empty", message, env=identity)
    return conflicts


def _keep_both(
    scratch: Repository, name: str, contents: dict[str, bytes], revision: str, *, is_log: bool
) -> dict[str, str | None]:
    path = scratch.top / name
    ours, theirs = contents.get(_OURS), contents.get(_THEIRS)
    if path.is_symlink() or path.is_file():
        path.unlink()
    if ours is None and theirs is None:  # moved to two places, each of which has its own entry
        return {}
    path.parent.mkdir(parents=True, exist_ok=True)
    if ours is None or theirs is None:
        kept = ours or theirs or b""
        if b"<<<<<<<" in kept:  # edited and moved on both sides: Git has put its markers in each
            with suppress(GitError):
                kept = scratch.run_bytes("cat-file", "blob", f"{'HEAD' if ours else revision}:{name}")
        path.write_bytes(kept)
        return {name: None}
    if is_log:
        path.write_bytes(_joined_log(contents.get(_BASE, b""), ours, theirs))
        return {}
    path.write_bytes(ours)
    taken = set(map(folded, os.listdir(path.parent)))
    copy = free_name(path.with_stem(f"{path.stem} (conflict {revision[:7]})"), taken)
    copy.write_bytes(theirs)
    return {name: str(PurePosixPath(name).with_name(copy.name))}


def _joined_log(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Lines that either side added are in, once; lines that either side took back are out."""
    was, mine, other = (Counter(data.splitlines()) for data in (base, ours, theirs))
    left = ((mine - was) | (other - was)) + (was & mine & other)
    lines = []
    for line in (*ours.splitlines(), *_beyond(theirs.splitlines(), mine)):
        if left[line]:
            left[line] -= 1
            lines.append(line + (b"\r\n" if b"\r\n" in ours else b"\n"))
    return b"".join(lines)


def _beyond(lines: list[bytes], known: Counter[bytes]) -> Iterator[bytes]:
    seen: Counter[bytes] = Counter()
    for line in lines:
        seen[line] += 1
        if seen[line] > known[line]:
            yield line
