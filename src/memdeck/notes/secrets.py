"""Finding secrets in text, and taking them out. Nothing here uses the network."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from memdeck.notes.personal_data import personal_spans
from memdeck.notes.secret_labels import labelled_spans
from memdeck.notes.secret_shapes import shaped_spans

REDACTED = "[redacted]"


class Secret(NamedTuple):
    """`text[start:end]` is the secret alone, without its label or quotes. Lines count from 1."""

    start: int
    end: int
    line: int
    kind: str


def find_secrets(text: str, allowed: Container[str] = ()) -> list[Secret]:
    """In order and without overlaps. `allowed` holds the fingerprints of false alarms."""
    secrets = []
    line, counted = 1, 0
    for start, end, kind in _merged([*shaped_spans(text), *labelled_spans(text)]):
        line += text.count("\n", counted, start)
        counted = start
        if not allowed or fingerprint(text[start:end]) not in allowed:
            secrets.append(Secret(start, end, line, kind))
    return secrets


def fingerprint(value: str) -> str:
    """Names a secret without showing it."""
    import hashlib  # `w` seldom gets here

    return hashlib.sha256("".join(value.split()).encode(errors="replace")).hexdigest()[:12]


def redact(text: str, allowed: Container[str] = ()) -> str:
    return _without(text, ((secret.start, secret.end) for secret in find_secrets(text, allowed)))


def redact_personal(text: str) -> str:
    """Takes out e-mail addresses and phone, card, account and identity numbers, but not names."""
    return _without(text, ((start, end) for start, end, _ in _merged(list(personal_spans(text)))))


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
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return REDACTED.join([*kept, text[position:]])
