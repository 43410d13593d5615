"""A part of a connection: something that memdeck puts in one of an agent's files, and can take out."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from memdeck.vault.text import MEGABYTE

SETTINGS_LIMIT = 200 * MEGABYTE


class NotEditableError(Exception):
    """The text completes a sentence that starts with the file's name."""


class Part(NamedTuple):
    """Both functions get the file's text, which is empty where there is no file."""

    path: Path
    label: str
    remove: Callable[[str], str]
    add: Callable[[str], str] | None = None
    """None for a part that should not be there."""
