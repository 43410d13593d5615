"""When a state was last written. A clone or a checkout gives every file today's date, so Git is asked."""

import os
from contextlib import suppress
from datetime import date
from pathlib import Path

from memdeck.vault import machine
from memdeck.vault.paths import real, repository_of
from memdeck.vault.vault import Vault

_PATIENCE_SECONDS = 0.5


def last_written(vault: Vault, path: Path) -> date:
    """Git is asked once for each version of the file."""
    cache, modified = vault.cache_folder / "state-ages", path.stat().st_mtime
    if repository_of(path) is None:
        return date.fromtimestamp(modified)
    known = machine.read_cache(cache) or {}
    if known.get(str(path), (None,))[0] != modified:
        known[str(path)] = (modified, min(modified, _committed_at(real(path)) or modified))
        machine.write_cache(cache, known)
    return date.fromtimestamp(known[str(path)][1])


def _committed_at(path: Path) -> int | None:
    """None for uncommitted text. Importing GitPython would take longer than the whole brief."""
    import subprocess

    def git(*arguments: str) -> bytes:
        command = ["git", "--literal-pathspecs", "--no-optional-locks", *arguments, "--", path.name]
        return subprocess.run(
            command,
            cwd=path.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
            env={k: v for k, v in os.environ.items() if k != "GIT_DIR"},
        ).stdout

    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if not git("status", "--porcelain"):
            return int(git("log", "-1", "--no-show-signature", "--format=%at"))
    return None
