"""What an agent tells its hook."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memdeck.errors import MemdeckError
from memdeck.vault.caller import Caller
from memdeck.vault.paths import absolute
from memdeck.vault.vault import working_directory


@dataclass(frozen=True)
class Event:
    caller: Caller
    cwd: Path
    source: str = ""
    prompt: str = ""
    transcript: Path | None = None

    @classmethod
    def parse(cls, data: bytes) -> "Event":
        """A field that is missing or malformed is taken from the process itself."""
        fields = _object_in(data)

        def text(key: str) -> str:
            value = fields.get(key)
            return value.replace("\0", "") if isinstance(value, str) else ""

        cwd, session, transcript = working_directory(), text("session_id"), text("transcript_path")
        return cls(
            Caller.of_conversation(session) if session else _agent_in_this_shell(),
            absolute(text("cwd"), cwd),
            text("source"),
            text("prompt"),
            absolute(transcript, cwd) if transcript else None,
        )


def _object_in(data: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(data.decode("utf-8-sig", errors="replace").strip() or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise MemdeckError("standard input is not a JSON object.")
    return fields


def _agent_in_this_shell() -> Caller:
    """Without a session's id there is no conversation to remember anything for."""
    caller = Caller.of_this_shell()
    return caller if caller.is_agent else Caller.new("hook", is_agent=True)
