"""The two things in a card's header that decide its place: its project, and whether it is closed."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from memdeck.vault.text import UnreadableError, plain, read_text

# A card's frontmatter has one value a line, so no YAML parser needs to be loaded.
_HEADER = re.compile(r"---[ \t]*\n(.*?)^---|(?:[#:][^\n]*\n)*", re.S | re.M)
_PROJECT = re.compile(r"""^(?:#\+)?project: *["']?([^"'\s]+)""", re.M)
_CLOSED = re.compile(r"^(?:#\+)?closed_at: *\S", re.M)


class Marks(NamedTuple):
    project: str = ""
    closed: bool = False


def marks_of(path: str) -> Marks:
    try:
        stat = os.stat(path)
    except OSError:
        return Marks()
    return _read(path, (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))


@lru_cache(maxsize=20_000)
def _read(path: str, stamp: tuple[int, int, int]) -> Marks:
    try:
        found = _HEADER.match(plain(read_text(path)))
    except UnreadableError:
        return Marks()
    header = found[0] if found else ""
    project = _PROJECT.search(header)
    return Marks(project[1] if project else "", bool(_CLOSED.search(header)))
