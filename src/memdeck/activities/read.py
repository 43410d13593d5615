"""The activities of memory-index.md, with their keywords, files and cross-links.

Every search and brief reads them, and parsing would add a tenth to each. So the result is cached.
"""

import os
from bisect import bisect_left
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from memdeck.lazy_regex import lazy
from memdeck.notes.file_names import fold_name
from memdeck.secrets.scan import find_secrets
from memdeck.vault import machine
from memdeck.vault.privacy import AgentView
from memdeck.vault.text import CONFIG_LIMIT, UnreadableError, read_text
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, Problem

if TYPE_CHECKING:
    from memdeck.notes.links import Link

_WORD = lazy(r"\w+[+#]*")
_REMARK = lazy(r" (?:\(|[-–—] )")


class Field:
    """The offsets of a labelled line, and of the items nested below it."""

    def __init__(self, start: int, value_start: int, line_end: int, end: int) -> None:
        self.start = start
        self.value_start = value_start
        self.line_end = line_end
        self.end = end


class Activity:
    def __init__(self, name: str, start: int = 0, depth: int = 0) -> None:
        self.name = name
        self.start = start
        self.end = 0
        self.keywords: list[str] = []
        self.files: list[Link] = []
        self.related: list[str] = []
        self.fields: dict[str, Field] = {}
        self.depth = depth
        """The level of its heading."""


class CrossLink(NamedTuple):
    first: str
    second: str
    note: str

    def __str__(self) -> str:
        return f"{self.first} ↔ {self.second}" + (f": {self.note}" if self.note else "")


class ActivityIndex:
    def __init__(
        self,
        activities: list[Activity] | None = None,
        cross_links: list[CrossLink] | None = None,
        table_end: int | None = None,
        problem: Problem | None = None,
        warnings: list[str] | None = None,
    ) -> None:
        self.activities = activities or []
        self.cross_links = cross_links or []
        self.table_end = table_end
        self.problem = problem
        """Why nothing could be read."""
        self.warnings = warnings or []
        """Skipped lines. Each reads as a sentence after the file's name, and names no activity."""

    def cross_links_of(self, activity: Activity) -> list[CrossLink]:
        return self._rows_by_key.get(name_key(activity.name), [])

    def related_to(self, activity: Activity) -> list[str]:
        sides = [side for row in self.cross_links_of(activity) for side in row[:2]]
        mentioned = dict.fromkeys(map(self.full_name, [*activity.related, *sides]))
        own = self.full_name(activity.name)
        return [name for name in mentioned if name != own]

    def full_name(self, mention: str) -> str:
        """People add a remark to a name, or shorten it: "Garden / Beds" for "Garden / Beds and paths"."""
        key, keys = name_key(mention), self._sorted_keys
        if key not in self._names_by_key:
            key = name_key(_REMARK.split(mention, maxsplit=1)[0])
        if key not in self._names_by_key and "/" in mention:
            at = bisect_left(keys, key + " ")
            longer = [other for other in keys[at : at + 2] if other.startswith(key + " ")]
            key = longer[0] if len(longer) == 1 else key
        return self._names_by_key.get(key, mention)

    def knows(self, mention: str) -> bool:
        return name_key(self.full_name(mention)) in self._names_by_key

    @cached_property
    def _names_by_key(self) -> dict[str, str]:
        return {name_key(activity.name): activity.name for activity in reversed(self.activities)}

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._names_by_key)

    @cached_property
    def _rows_by_key(self) -> dict[str, list[CrossLink]]:
        rows: dict[str, list[CrossLink]] = {}
        for row in self.cross_links:
            for key in {name_key(self.full_name(side)) for side in row[:2]}:
                rows.setdefault(key, []).append(row)
        return rows


def name_key(name: str) -> str:
    return " ".join(_WORD.findall(fold_name(name).replace("ё", "е"))) or name


def read_activities(vault: Vault, listing: FileListing | None = None) -> ActivityIndex:
    """Without what the vault hides. A `listing` saves the walk that resolving wikilinks takes."""
    if not os.path.lexists(vault.memory_index):
        return ActivityIndex()
    try:
        index = _parsed(vault, read_text(vault.memory_index, CONFIG_LIMIT))
    except UnreadableError as error:
        return ActivityIndex(problem=Problem(str(vault.memory_index), error.cause))
    if isinstance(vault, AgentView) and vault.hides_anything:
        from memdeck.activities.listed_files import visible_part

        return visible_part(vault, index, listing)
    return index


def _parsed(vault: Vault, text: str) -> ActivityIndex:
    cache, digest = vault.cache_folder / "activities", sha256(text.encode()).digest()
    if (known := machine.read_cache(cache)) and known[0] == digest:
        _, activities, rows, table_end, warnings = known
        cross_links = [CrossLink(*row) for row in rows]
        return ActivityIndex(list(map(_unpacked, activities)), cross_links, table_end, warnings=warnings)
    from memdeck.activities.parse import parse_activities

    index = parse_activities(text, commented_too=False)
    if not find_secrets(text, allowed_too=True):  # no cache holds one
        activities, rows = list(map(_packed, index.activities)), list(map(tuple, index.cross_links))
        machine.write_cache(cache, (digest, activities, rows, index.table_end, index.warnings))
    return index


def _packed(activity: Activity) -> dict[str, Any]:
    return vars(activity) | {
        "files": [(link.style.value, *link[1:]) for link in activity.files],
        "fields": {label: vars(field) for label, field in activity.fields.items()},
    }


def _unpacked(packed: dict[str, Any]) -> Activity:
    from memdeck.notes.links import Link, Style

    activity = Activity("")
    vars(activity).update(packed)
    activity.files = [Link(Style(style), *rest) for style, *rest in packed["files"]]
    activity.fields = {label: Field(**offsets) for label, offsets in packed["fields"].items()}
    return activity
