"""What the person has said is no secret. It is kept on the machine, where no write to a vault can reach."""

import hashlib
from collections.abc import Iterable

from memdeck.errors import MemdeckError
from memdeck.vault import machine

FINGERPRINT_LENGTH = 12
_KEY = "not_secrets"


def fingerprint(value: str) -> str:
    """Names a value without showing it, whatever its line ends."""
    return hashlib.sha256("".join(value.split()).encode(errors="replace")).hexdigest()[:FINGERPRINT_LENGTH]


def false_alarms() -> set[str]:
    try:
        listed = machine.read_settings().get(_KEY)
    except (MemdeckError, OSError):  # unreadable settings allow nothing
        return set()
    return set(map(str, listed)) if isinstance(listed, list) else set()


def record_false_alarms(fingerprints: Iterable[str]) -> None:
    machine.update_settings(**{_KEY: sorted(fingerprints)})
