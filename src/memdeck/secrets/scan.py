"""Finding and redacting secrets in text. Nothing here uses the network."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from memdeck.errors import MemdeckError
from memdeck.secrets.detectors import labelled_spans, personal_spans, shaped_spans
from memdeck.vault import machine

REDACTED = "[redacted]"
_LINE_OF_A_KEY = r"(?m)^[ \t]*+[A-Za-z0-9+/]{64,76}+={0,2}\r?$"
FINGERPRINT_LENGTH = 12
_KEY = "not_secrets"


class Secret(NamedTuple):
    """`text[start:end]` is the secret alone, without its label or quotes. Lines count from 1."""

    start: int
    end: int
    line: int
    kind: str

    def fingerprint_in(self, text: str) -> str:
        return fingerprint(text[self.start : self.end])


def find_secrets(text: str, *, allowed_too: bool = False) -> list[Secret]:
    """In order and without overlaps. What the person has allowed is left out."""
    if not (spans := [*shaped_spans(text), *labelled_spans(text)]):
        return []
    secrets = []
    line, counted = 1, 0
    for start, end, kind in _merged(spans):
        line += text.count("\n", counted, start)
        counted = start
        secrets.append(Secret(start, end, line, kind))
    if not allowed_too and (allowed := false_alarms()):
        return [secret for secret in secrets if secret.fingerprint_in(text) not in allowed]
    return secrets


def redact(text: str) -> str:
    """Lines keep their numbers. Redact before cutting a text: half a secret is not recognised."""
    if "\0" in text and find_secrets(joined := text.replace("\0", "")):  # as in UTF-16, read as UTF-8
        text = joined
    secrets = find_secrets(text)
    return _without(text, ((secret.start, secret.end) for secret in secrets)) if secrets else text


def redact_personal(text: str) -> str:
    """Takes out e-mail addresses and phone, card, account and identity numbers, but not names."""
    return _without(text, ((start, end) for start, end, _ in _merged(list(personal_spans(text)))))


def redact_diff(diff: str) -> str:
    """Scans the lines without their +/- marks, and masks key lines too: a hunk may lack a key's header."""
    lines = diff.split("\n")
    marks = [line[:1] if line.startswith(("+", "-", " ")) else "" for line in lines]
    unmarked = "\n".join(line.removeprefix(mark) for mark, line in zip(marks, lines, strict=True))
    masked = re.sub(_LINE_OF_A_KEY, REDACTED, redact(unmarked)).split("\n")
    return "\n".join(mark + line for mark, line in zip(marks, masked, strict=True))


def _merged(spans: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Of two that start together, the one listed first gives the kind."""
    merged: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, kind))
    return merged


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], REDACTED, "\n" * text.count("\n", start, end)]
        position = end
    return "".join([*parts, text[position:]])


def fingerprint(value: str) -> str:
    """A hash that identifies a value without revealing it. Whitespace is ignored."""
    return hashlib.sha256("".join(value.split()).encode(errors="replace")).hexdigest()[:FINGERPRINT_LENGTH]


def false_alarms() -> set[str]:
    try:
        listed = machine.read_settings().get(_KEY)
    except (MemdeckError, OSError):  # unreadable settings allow nothing
        return set()
    return set(map(str, listed)) if isinstance(listed, list) else set()


def record_false_alarms(fingerprints: Iterable[str]) -> None:
    machine.update_settings(**{_KEY: sorted(fingerprints)})
