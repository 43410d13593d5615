"""Where the agents keep their transcripts."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PLAIN, COMPRESSED = ".jsonl", ".zst"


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


def usual_folders() -> list[Path]:
    return [claude_home() / "projects", codex_home() / "sessions", codex_home() / "archived_sessions"]


def find_transcripts(places: Iterable[Path]) -> list[Transcript]:
    """Oldest first, so that a rule is dated by the first time it was said."""
    paths = [path for place in places for path in _files_at(os.path.realpath(place))]
    found: dict[str, Transcript] = {}
    for path in sorted(paths, key=lambda path: (path.endswith(COMPRESSED), path)):  # a plain twin wins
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
