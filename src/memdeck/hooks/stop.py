"""The agent has ended a reply: the moment to remind the person of an unsaved state."""

import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from memdeck.hooks.event import Event
from memdeck.hooks.progress import Progress, transcript_size
from memdeck.projects.state import state_path
from memdeck.vault.active import active_context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import repository_of
from memdeck.vault.privacy import view_for
from memdeck.vault.text import MEGABYTE
from memdeck.vault.vault import Vault

LONG_CONVERSATION = 10
"""This many replies are real work even if no file has changed."""
_EDITING_TOOL = re.compile(
    rb'"name": ?"(?:Edit|MultiEdit|NotebookEdit|Write|apply_patch|replace|write_file)"'
)
_MOST_TRANSCRIPT_BYTES = 16 * MEGABYTE
_GIT_SECONDS = 2


def on_stop(vault: Vault, event: Event, save_skill: str) -> str:
    """A reminder for the person: at most one a conversation, and only after real work."""
    caller = event.caller
    view = view_for(vault, caller, cwd=event.cwd)
    context = active_context(view, caller, cwd=event.cwd)
    state = state_path(view, context) if context else None
    progress = Progress.load(vault, caller) or Progress(since=time.time())
    if context is None or state is None or progress.reminded:
        return ""
    if _changed_after(state, progress.since):
        Progress.from_now(event).save(vault, caller)
        return ""
    read_to, replies = transcript_size(event), progress.replies + 1
    has_worked = (
        replies >= LONG_CONVERSATION
        or _has_edited(event.transcript, progress.transcript_read)
        or _checkout_changed(vault, event.cwd, progress.since)
    )
    Progress(progress.since, read_to, replies, reminded=has_worked).save(vault, caller)
    reminder = f"memdeck: the state of {context.name} is not saved. Before you leave, run {save_skill}."
    return reminder if has_worked else ""


def _changed_after(path: Path, moment: float) -> bool:
    with suppress(OSError):
        return path.lstat().st_mtime > moment
    return False


def _has_edited(transcript: Path | None, start: int) -> bool:
    if transcript is None or not os.path.isfile(transcript):
        return False
    with suppress(OSError), transcript.open("rb") as file:
        file.seek(max(start, file.seek(0, os.SEEK_END) - _MOST_TRANSCRIPT_BYTES))
        return bool(_EDITING_TOOL.search(file.read()))
    return False


def _checkout_changed(vault: Vault, cwd: Path, since: float) -> bool:
    """Covers edits made by shell commands, and agents that name no transcript."""
    top = repository_of(cwd)
    if top is None:
        return False

    def listed(*arguments: str) -> list[bytes]:
        with suppress(OSError, subprocess.SubprocessError):
            command = ["git", *arguments, "-z", "--", "."]
            done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=_GIT_SECONDS)
            return done.stdout.split(b"\0")
        return []

    names = [
        *listed("ls-files", "--modified", "--others", "--exclude-standard", "--full-name"),
        *listed("diff", "--cached", "--name-only"),
        *listed("log", f"--since=@{int(since)}", "--name-only", "--format="),
    ]
    paths = (top / os.fsdecode(name) for name in names if name)
    return any(_changed_after(path, since) and not _is_memory(vault, path) for path in paths)


def _is_memory(vault: Vault, path: Path) -> bool:
    """A note that was just added is saved already."""
    inside = vault.inside(path)
    return inside is not None and vault.place(inside).tier is not Tier.OTHER
