"""Finding agents' transcripts, and whether capture runs automatically."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memdeck import clock
from memdeck.errors import MemdeckError
from memdeck.vault import machine
from memdeck.vault.paths import real
from memdeck.vault.text import MEGABYTE
from memdeck.vault.vault import Vault
from memdeck.wording import count

PLAIN, COMPRESSED = ".jsonl", ".zst"
_KEY = "capture_into"
ASSISTANT_FOLDER = "memdeck-assistant-"
"""The person's assistant runs in one. What memdeck asks it there is no conversation of theirs."""
KEPT_DAYS = 30
WARNING_DAYS = 7
_DAY_SECONDS = 24 * 3600
_MOST_ADDED_BYTES = 16 * MEGABYTE
GEMINI_PREAMBLE, GEMINI_SUMMARY = "<session_context>", "<state_snapshot>"
GEMINI_HOOK_CONTEXT = r"(?s)\A\s*<(hook|session)_context>.*?</\1_context>"


class Transcript(NamedTuple):
    path: str
    size: int
    modified_ns: int

    @property
    def stamp(self) -> list[int]:
        return [self.size, self.modified_ns]

    @property
    def name(self) -> str:
        return os.path.basename(self.path).removesuffix(COMPRESSED).removesuffix(PLAIN)

    @property
    def key(self) -> str:
        """A rollout is the same one after Codex has archived or compressed it."""
        return self.name if self.name.startswith("rollout-") else self.path.removesuffix(COMPRESSED)


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def gemini_home() -> Path:
    """The variable names the folder that holds `.gemini`, in place of the home folder."""
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser().absolute() / ".gemini"


def transcript_folders() -> dict[str, list[Path]]:
    return {
        "claude": [claude_home() / "projects"],
        "codex": [codex_home() / "sessions", codex_home() / "archived_sessions"],
        "gemini": list(gemini_home().glob("tmp/*/chats")),
    }


def usual_folders() -> list[Path]:
    return [folder for folders in transcript_folders().values() for folder in folders]


def restores_gemini_chat(record: Any) -> bool:
    """`/chat resume` writes a saved chat anew, without its `/w`, its preamble joined to its first prompt."""
    match record:
        case {"type": "user", "content": [{"text": str(first)}, _, *_]}:
            return first.startswith(GEMINI_PREAMBLE)
    return False


def added_to(transcript: Path | None, offset: int) -> tuple[bytes, int]:
    """What a hook has not seen yet, or the last 16 MB of it, and the transcript's size."""
    with suppress(OSError):
        if transcript and os.path.isfile(transcript):
            with transcript.open("rb") as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(max(min(offset, size), size - _MOST_ADDED_BYTES))
                return file.read(), file.tell()
    return b"", 0


def find_transcripts(places: Iterable[Path]) -> list[Transcript]:
    """Oldest first, so that a rule is dated by the first time it was said."""
    paths = [path for place in places for path in _files_at(os.path.realpath(place))]
    found: dict[str, Transcript] = {}
    for path in sorted(paths, key=lambda path: (path.endswith(COMPRESSED), path)):  # uncompressed first
        with suppress(OSError):
            if os.path.isfile(path):
                stat = os.stat(path)
                transcript = Transcript(path, stat.st_size, stat.st_mtime_ns)
                found.setdefault(transcript.key, transcript)
    return sorted(found.values(), key=lambda transcript: transcript.modified_ns)


def _files_at(place: str) -> list[str]:
    if os.path.isfile(place):
        return [place]
    paths = []
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [name for name in subfolders if name != "subagents"]
        paths += [os.path.join(folder, name) for name in names if name.endswith((PLAIN, PLAIN + COMPRESSED))]
    return paths


def is_enabled(vault: Vault) -> bool:
    """Set for each vault, so that real conversations never end up in a demo vault."""
    return bool(roots := _roots()) and str(real(vault.root)) in roots


def set_enabled(vault: Vault, *, enabled: bool) -> None:
    root = str(real(vault.root))
    others = [other for other in _roots() if other != root]
    machine.update_settings(**{_KEY: [*others, root] if enabled else others})


def _roots() -> list[object]:
    roots = machine.read_settings().get(_KEY)
    return roots if isinstance(roots, list) else []


def expiry_warning(vault: Vault) -> str:
    """A line for the brief if Claude Code will soon delete unread transcripts; else empty."""
    try:
        if not is_enabled(vault):
            return ""
    except (MemdeckError, OSError):  # the brief must work even with broken settings
        return ""
    setting = machine.read_state(claude_home() / "settings.json").get("cleanupPeriodDays")
    kept, now = setting if isinstance(setting, int) and setting >= 1 else KEPT_DAYS, clock.now().timestamp()
    transcripts = find_transcripts([claude_home() / "projects"])
    days_left = [(each, kept - int((now - each.modified_ns / 1e9) / _DAY_SECONDS)) for each in transcripts]
    expiring = [(each, days) for each, days in days_left if days <= min(WARNING_DAYS, kept // 2 + 1)]
    if not expiring:
        return ""
    from memdeck.capture.cursors import Cursor, load_cursors

    cursors = load_cursors(vault)
    unread = [days for each, days in expiring if cursors.get(each.key, Cursor()).stamp != each.stamp]
    if not unread:
        return ""
    when = f"in {count(min(unread), 'day')}" if min(unread) > 0 else "at its next start"
    return (
        f"Claude Code will soon delete {count(len(unread), 'unread transcript')}, the first {when}. "
        "`memdeck capture` reads them."
    )
