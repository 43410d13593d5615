"""What a note says about itself: title, date, tags and the rest."""

import os
import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.notes.header import Header, read_header
from memdeck.notes.secrets import redact
from memdeck.patterns import lazy
from memdeck.vault.paths import is_org
from memdeck.vault.text import NOTE_LIMIT, UnreadableError, plain, read_text
from memdeck.vault.vault import Vault
from memdeck.wording import one_line, shorten

TITLE_LIMIT = 300
_OPENING_HEADING = lazy(r"\s*+#[^\S\n]++(\S.*)")
_ORG_ALIAS = lazy(r'"([^"]+)"|(\S+)')
_INLINE_TAG = lazy(r"#(?<!\S#)([^\W\d][\w/-]*)")
_CODE = lazy(r"```.*?(?:```|\Z)|`[^`\n]*`", re.S)


class Note(NamedTuple):
    title: str
    text: str
    header: Header
    written: date | None
    problem: str
    readable: bool = True

    @property
    def body(self) -> str:
        return self.text[self.header.body_start :]

    @property
    def claimed_by(self) -> str:
        return self.header.text("context")

    @property
    def aliases(self) -> list[str]:
        roam = _ORG_ALIAS.findall(self.header.text("roam_aliases", "roam_alias"))
        return [*self.header.items("aliases", "alias"), *map("".join, roam)]

    @property
    def tags(self) -> list[str]:
        listed = self.header.items("tags", "tag", separators=r",;\s")
        listed += self.header.items("filetags", "roam_tags", separators=r":\s")
        if _INLINE_TAG.search(self.body):
            listed += _INLINE_TAG.findall(_CODE.sub("", self.body))
        return list(dict.fromkeys(filter(None, (tag.strip("[]\"'").lstrip("#").lower() for tag in listed))))


def stem(path: Path | str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def without_closing_hashes(heading: str) -> str:
    """Takes them off "Title ##", but not off "C#"."""
    bare = heading.rstrip("#")
    return bare.rstrip() if bare[-1:].isspace() else heading


def is_standing(vault: Vault, path: Path | str, *, pinned: bool) -> bool:
    return pinned or stem(path).lower() in vault.layout.standing_names


def read_note(path: Path | str, most: int = NOTE_LIMIT) -> Note:
    """Never fails: a note that cannot be read has its file's name, no text, and a `problem`."""
    try:
        return parse_note(path, read_text(path, most))
    except UnreadableError as error:
        return parse_note(path, "")._replace(problem=error.cause, readable=False)


def parse_note(path: Path | str, text: str) -> Note:
    text = plain(text)
    header = read_header(text, org=is_org(path))
    title = header.text("title")
    if not title and not is_org(path) and (heading := _OPENING_HEADING.match(text, header.body_start)):
        title = without_closing_hashes(one_line(heading[1]))
    written, date_problem = _written(header, stem(path))
    title = shorten(redact(title or stem(path)), TITLE_LIMIT)
    return Note(title, text, header, written, header.problem or date_problem)


def _written(header: Header, name: str) -> tuple[date | None, str]:
    problem = ""
    for source in (*map(header.text, ("updated", "modified", "date", "created", "дата")), name):
        try:
            if source and (day := parse_date(source)):
                return day, problem
        except AmbiguousDateError as error:
            problem = f"has the date {error}, which could be either of two days; write it as YYYY-MM-DD"
    return None, problem
