"""Reading memory-index.md: activities with their keywords, files and relations."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memdeck.notes.header import read_header
from memdeck.notes.links import Link, Style, find_links
from memdeck.notes.names import folded
from memdeck.notes.note import without_closing_hashes
from memdeck.notes.resolve import Resolver
from memdeck.patterns import lazy
from memdeck.vault.paths import absolute
from memdeck.vault.privacy import View
from memdeck.vault.text import BOM, CONFIG_LIMIT, UnreadableError, read_text
from memdeck.vault.vault import Vault
from memdeck.vault.walk import Problem, walk

_LINE = lazy(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_HEADING = lazy(r"(#{1,6})[ \t]+(.*)")
BULLET = lazy(r"[ \t]*(?:[-*+•]|\d+[.)])[ \t]+")
_LABEL = lazy(
    r"[*_]*(?:(?P<keywords>key ?words?|ключевые слова)|(?P<files>files?|файлы?)"
    r"|(?P<related>related(?: activit(?:y|ies))?|связанн\w+(?: активност\w+)?))[*_ ]*[:：][*_]*[ \t]*",
    re.I,
)
_FILE_LABEL = lazy(r".*?:[*_]*[ \t]+(?=\S)")
_ROW_CELL = lazy(r"(?<!\\)\|")
_TABLE_RULE = lazy(r"[\s|:-]+")
_LINK_CAPTION = lazy(r"cross|activity|кросс|активность|связ[ьи]", re.I)
_PATH_END = lazy(r"(?:\.md|\.org|/)`?$", re.I)
_NOTHING = ("", "-", "—", "–", "none", "n/a", "нет")


@dataclass
class Field:
    """Where a labelled line stands, with the items nested below it."""

    start: int
    value_start: int
    line_end: int
    end: int


@dataclass
class Activity:
    name: str
    start: int = 0
    end: int = 0
    keywords: list[str] = field(default_factory=list)
    files: list[Link] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)


class CrossLink(NamedTuple):
    first: str
    second: str
    note: str

    def __str__(self) -> str:
        return f"{self.first} ↔ {self.second}" + (f": {self.note}" if self.note else "")


@dataclass
class ActivityIndex:
    activities: list[Activity] = field(default_factory=list)
    cross_links: list[CrossLink] = field(default_factory=list)
    table_end: int | None = None
    problem: Problem | None = None

    def cross_links_of(self, activity: Activity) -> list[CrossLink]:
        return self._rows_by_key.get(name_key(activity.name), [])

    def related_to(self, activity: Activity) -> list[str]:
        sides = [side for row in self.cross_links_of(activity) for side in row[:2]]
        mentioned = dict.fromkeys(map(self.full_name, [*activity.related, *sides]))
        own = self.full_name(activity.name)
        return [name for name in mentioned if name != own]

    def full_name(self, mention: str) -> str:
        """People shorten a name in the table: "Garden / Beds" for "Garden / Beds and paths"."""
        key, keys = name_key(mention), self._sorted_keys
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


@dataclass
class _Table:
    caption: str
    """Its heading and its header row."""
    end: int
    rows: list[CrossLink] = field(default_factory=list)


def name_key(name: str) -> str:
    return " ".join(re.findall(r"\w+[+#]*", folded(name).replace("ё", "е"))) or name


def read_activities(vault: Vault, notes: Iterable[str] | None = None) -> ActivityIndex:
    """Without what the vault hides. `notes` is as for `listed_paths`."""
    if not os.path.lexists(vault.memory_index):
        return ActivityIndex()
    try:
        index = parse_activities(read_text(vault.memory_index, CONFIG_LIMIT))
    except UnreadableError as error:
        return ActivityIndex(problem=Problem(str(vault.memory_index), error.cause))
    return _visible_part(vault, index, notes) if isinstance(vault, View) and vault.hides_anything else index


def _visible_part(view: View, index: ActivityIndex, notes: Iterable[str] | None) -> ActivityIndex:
    if notes is None and any(link.style is Style.WIKI for a in index.activities for link in a.files):
        notes = walk(view).notes
    shown, hidden = [], set()
    for activity in index.activities:
        paths = listed_paths(view, activity, notes or ())
        has_wikilink = any(link.style is Style.WIKI for link in activity.files)
        is_unknown = has_wikilink and not notes and not any(map(os.path.exists, paths))
        if is_unknown or view.hides_topic(activity.name, paths):
            hidden.add(name_key(activity.name))
            continue
        files = [link for link, path in zip(activity.files, paths, strict=False) if not view.hides(path)]
        shown.append(replace(activity, files=files))

    def is_shown(mention: str) -> bool:
        if index.knows(mention):
            return name_key(index.full_name(mention)) not in hidden
        return not view.hides_topic(mention, [])

    return ActivityIndex(
        [replace(activity, related=list(filter(is_shown, activity.related))) for activity in shown],
        [row for row in index.cross_links if all(map(is_shown, row[:2]))],
    )


def listed_paths(vault: Vault, activity: Activity, notes: Iterable[str] | None = None) -> list[Path]:
    """A path that leads nowhere is still listed. Only a wikilink needs the vault's `notes`."""
    if not any(link.style is Style.WIKI for link in activity.files):
        notes = ()
    resolver = Resolver(vault, walk(vault).notes if notes is None else notes)
    paths = []
    for link in activity.files:
        if "\0" in link.target:
            continue
        target = resolver.resolve(str(vault.memory_index), link)
        path = Path(target.path) if target else absolute(os.path.expandvars(link.target), vault.root)
        paths.append(path if path.is_relative_to(vault.root) else vault.inside(path) or path)
    return paths


def parse_activities(text: str) -> ActivityIndex:
    index = ActivityIndex()
    current = Activity("")
    tables: list[_Table] = []
    label, label_indent, fenced, in_table, line = "", 0, False, False, ""
    start = max(read_header(text).body_start, len(BOM) if text.startswith(BOM) else 0)
    for found in _LINE.finditer(text, start):
        above, line, at = line, found[1].rstrip().replace("\N{NO-BREAK SPACE}", " "), found.start()
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        in_table = in_table and "|" in line
        if fenced or not line:
            continue
        if heading := _HEADING.match(line.lstrip()):
            current, label = Activity(_unmarked(without_closing_hashes(heading[2])), at), ""
            in_table = False
            continue
        if in_table:
            cells = [_unmarked(cell) for cell in _ROW_CELL.split(line.strip().removeprefix("|"))]
            if len(cells) >= 2 and all(cells[:2]):
                tables[-1].rows.append(CrossLink(cells[0], cells[1], "; ".join(filter(None, cells[2:]))))
            tables[-1].end = found.end()
            continue
        if "|" in line and _TABLE_RULE.fullmatch(line):
            tables.append(_Table(above if current.fields else f"{current.name[:200]} {above}", found.end()))
            in_table = True
            continue
        bullet = BULLET.match(line)
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        value_at = bullet.end() if bullet else len(line) - len(line.lstrip())
        labelled = _LABEL.match(line, value_at)
        is_file = labelled and label == "files" and (labelled["files"] or _PATH_END.search(line))
        if labelled and current.name and not is_file:
            if not current.fields:
                index.activities.append(current)
            label, value_at = labelled.lastgroup or "", labelled.end()
            label_indent = indent if bullet else -1
            current.fields[label] = Field(at, at + value_at, at + len(line), found.end())
        elif (
            not label
            or (not bullet and indent <= max(label_indent, 0))
            or (indent <= label_indent and not (label == "files" and re.search(r"/|\.md|\[\[", line)))
        ):
            label = ""
            continue
        current.end = current.fields[label].end = found.end()
        _take(current, label, line[value_at:], at + value_at)
    _join_names_with_commas(index.activities)
    for table in tables:
        if _LINK_CAPTION.search(table.caption) or any(all(map(index.knows, row[:2])) for row in table.rows):
            index.cross_links += table.rows
            index.table_end = table.end
    return index


def _unmarked(text: str) -> str:
    return text.strip(" \t*_`").removeprefix("[[").removesuffix("]]").lstrip("#").replace("\\|", "|")


def _take(activity: Activity, label: str, value: str, at: int) -> None:
    if label == "files":
        activity.files += [
            link._replace(start=at + link.start, end=at + link.end) for link in _file_links(value)
        ]
    else:
        items = [_unmarked(item).strip("\"'«»“”") for item in re.split(r"[,;]", value.removesuffix("."))]
        (activity.keywords if label == "keywords" else activity.related).extend(
            item for item in items if item.lower() not in _NOTHING
        )


def _file_links(value: str) -> list[Link]:
    if "[" in value and (links := find_links("line.md", value)):
        return links
    if quoted := [found for found in re.finditer(r"`([^`]+)`", value) if re.search(r"/|\.\w", found[1])]:
        return [Link(Style.LISTED, found[1], *found.span(1)) for found in quoted]
    label = _FILE_LABEL.match(value)
    start = label.end() if label and not value.startswith(("~/", "/", "./")) else 0
    links = []
    for piece in re.compile(r"\S.*?(?:\.(?:md|org)(?=[,;]| [-—–(])|/(?=[,;]| [-—–(])|$)").finditer(
        value, start
    ):
        if piece.start() > start and not piece[0].startswith((",", ";")):
            break  # a remark after the path
        if path := piece[0].lstrip(",; ").strip("\"'`«»“”"):
            at = piece.start() + piece[0].index(path)
            links.append(Link(Style.LISTED, path, at, at + len(path)))
    paths = (link for link in links if "://" not in link.target and not link.target.endswith(":"))
    return [link for link in paths if link.target.lower() not in _NOTHING]


def _join_names_with_commas(activities: list[Activity]) -> None:
    with_commas = {name_key(a.name): a.name for a in activities if re.search("[,;]", a.name)}
    for activity in activities if with_commas else ():
        at, joined = 0, []
        while parts := activity.related[at : at + 5]:
            sizes = range(len(parts), 1, -1)
            size = next((n for n in sizes if name_key(" ".join(parts[:n])) in with_commas), 1)
            joined.append(with_commas.get(name_key(" ".join(parts[:size])), parts[0]))
            at += size
        activity.related = joined
