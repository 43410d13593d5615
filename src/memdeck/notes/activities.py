"""Reading memory-index.md: activities with their keywords, files and relations."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memdeck.notes.header import read_header
from memdeck.notes.links import Link, Style, find_links
from memdeck.notes.resolve import Resolver
from memdeck.vault.paths import absolute
from memdeck.vault.text import BOM, CONFIG_LIMIT, UnreadableError, read_text
from memdeck.vault.vault import Vault
from memdeck.vault.walk import Problem, walk

_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
BULLET = re.compile(r"[ \t]*(?:[-*+•]|\d+[.)])[ \t]+")
_LABEL = re.compile(
    r"[*_]*(?:(?P<keywords>key ?words?|ключевые слова)|(?P<files>files?|файлы?)"
    r"|(?P<related>related(?: activit(?:y|ies))?|связанн\w+(?: активност\w+)?))[*_ ]*[:：][*_]*[ \t]*",
    re.I,
)
_FILE_LABEL = re.compile(r".*?:[*_]*[ \t]+(?=\S)")
_ROW_CELL = re.compile(r"(?<!\\)\|")
_TABLE_RULE = re.compile(r"[\s|:-]+")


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
        return [row for row in self.cross_links if any(names(side, activity) for side in row[:2])]

    def related_to(self, activity: Activity) -> list[str]:
        sides = [side for row in self.cross_links_of(activity) for side in row[:2]]
        return list(dict.fromkeys([*activity.related, *(s for s in sides if not names(s, activity))]))


def name_key(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.casefold().replace("ё", "е"))) or name


def names(mention: str, activity: Activity) -> bool:
    """People shorten a name in the table: "Garden / Beds" for "Garden / Beds and paths"."""
    short, full = name_key(mention), name_key(activity.name)
    return short == full or ("/" in mention and full.startswith(short + " "))


def read_activities(vault: Vault) -> ActivityIndex:
    if not os.path.lexists(vault.memory_index):
        return ActivityIndex()
    try:
        return parse_activities(read_text(vault.memory_index, CONFIG_LIMIT))
    except UnreadableError as error:
        return ActivityIndex(problem=Problem(str(vault.memory_index), error.cause))


def listed_paths(vault: Vault, activity: Activity, notes: Iterable[str] | None = None) -> list[Path]:
    """A path that leads nowhere is still listed. Only a wikilink needs the vault's `notes`."""
    if not any(link.style is Style.WIKI for link in activity.files):
        notes = ()
    resolver = Resolver(vault, walk(vault).notes if notes is None else notes)
    paths = []
    for link in activity.files:
        target = resolver.resolve(str(vault.memory_index), link)
        path = Path(target.path) if target else absolute(os.path.expandvars(link.target), vault.root)
        paths.append(path if path.is_relative_to(vault.root) else vault.inside(path) or path)
    return paths


def parse_activities(text: str) -> ActivityIndex:
    index = ActivityIndex()
    current = Activity("")
    label, label_indent, fenced, in_table = "", 0, False, False
    start = max(read_header(text).body_start, len(BOM) if text.startswith(BOM) else 0)
    for found in re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)").finditer(text, start):
        line, at = found[1].rstrip(), found.start()
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if fenced or not line:
            in_table = False
            continue
        if heading := _HEADING.match(line.lstrip()):
            current, label, in_table = Activity(_unmarked(heading[2].rstrip("# ")), at), "", False
            continue
        if "|" in line and (in_table or _TABLE_RULE.fullmatch(line)):
            cells = [_unmarked(cell) for cell in _ROW_CELL.split(line.strip().strip("|"))]
            if in_table and len(cells) >= 2 and all(cells[:2]):
                index.cross_links.append(CrossLink(cells[0], cells[1], "; ".join(filter(None, cells[2:]))))
            in_table, index.table_end = True, found.end()
            continue
        bullet = BULLET.match(line)
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        value_at = bullet.end() if bullet else len(line) - len(line.lstrip())
        labelled = _LABEL.match(line, value_at)
        if labelled and current.name and not (label == "files" and labelled["files"]):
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
        (activity.keywords if label == "keywords" else activity.related).extend(filter(None, items))


def _file_links(value: str) -> list[Link]:
    if "[" in value and (links := find_links("line.md", value)):
        return links
    if quoted := list(re.finditer(r"`([^`]+)`", value)):
        return [Link(Style.LISTED, found[1], *found.span(1)) for found in quoted]
    label = _FILE_LABEL.match(value)
    start = label.end() if label and not value.startswith(("~/", "/", "./")) else 0
    links = []
    for piece in re.compile(r"\S.*?(?:\.(?:md|org)(?=[,;]| [-—–(])|/(?=[,;]| [-—–(])|$)").finditer(
        value, start
    ):
        if piece.start() > start and not piece[0].startswith((",", ";")):
            break  # a remark after the path
        if path := piece[0].lstrip(",; ").strip("\"'«»“”"):
            at = piece.start() + piece[0].index(path)
            links.append(Link(Style.LISTED, path, at, at + len(path)))
    return [link for link in links if "://" not in link.target and not link.target.endswith(":")]


def _join_names_with_commas(activities: list[Activity]) -> None:
    with_commas = {name_key(a.name): a.name for a in activities if re.search("[,;]", a.name)}
    for activity in activities if with_commas else ():
        parts, joined = activity.related, []
        while parts:
            sizes = range(min(len(parts), 5), 1, -1)
            size = next((n for n in sizes if name_key(" ".join(parts[:n])) in with_commas), 1)
            joined.append(with_commas.get(name_key(" ".join(parts[:size])), parts[0]))
            parts = parts[size:]
        activity.related = joined
