"""Parsing memory-index.md, in the many ways that people write it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memdeck.activities.read import Activity, ActivityIndex, CrossLink, Field, name_key
from memdeck.lazy_regex import lazy
from memdeck.notes.links import Link, Style, find_links
from memdeck.notes.page import BOLD_DEPTH, BULLET, EMOJI, TABLE_RULE, Heading, Page
from memdeck.vault.paths import NOTE_SUFFIX, PATH_LIMIT

_LABEL = lazy(
    rf"[*_`]*+{EMOJI}[*_`]*+(?:(?P<keywords>key[ -]?words?|tags|ключевые слова|т[еэ]ги)"
    r"|(?P<files>(?:related |связанные )?(?:files?|фа(?:й|и\u0306)лы?))"
    r"|(?P<related>related(?: activit(?:y|ies)| to)?|see also|связанн\w+(?: активност\w+)?|см\. также))"
    r"(?:[*_` ]*+[:：]++[*_`]*+|[*_`]*+(?: [—–-](?= |$)|$))[ \t]*+",
    re.I,
)
_USUAL_LABELS = ("Keywords", "Files", "Related activities", "Ключевые слова", "Файлы", "Связанные активности")
_OTHER_LABEL = lazy(r"[*_]*+(\w[\w ]{3,24}+)[*_]*+:")
_ROW_CELL = lazy(r"(?<!\\)\|")
_LINK_CAPTION = lazy(r"cross|activity|кросс|активность|связ[ьи]", re.I)
_PATH_END = lazy(rf"(?:{NOTE_SUFFIX}|/)`?$", re.I)
_MOST_WARNINGS = 20
_MOST_COMMAS_IN_NAME = 4
NOTHING = ("", "-", "—", "–", "none", "n/a", "нет")
_LINK = lazy(r"\[\[#?+([^\[\]|]*+)(?:\|[^\[\]]*+)?\]\]|\[([^\[\]]*+)\]\([^()]*+\)")
_NUMBER = lazy(r"\d++[.)] ++")
_BETWEEN_ITEMS = lazy(r"[,;·•]| (?=#[^\W\d])")
# Names of activities hold slashes, so these part only keywords. "CI/CD" is one.
_BETWEEN_KEYWORDS = lazy(
    r"""\|(?![^\[\]|]*+\]\])|[\t，、；]| [/\\+—–-] |(?<=\w)/ | /(?=\w)"""
    r"""|(?<=[a-z]{3})/(?=[а-яё])|(?<=[а-яё]{3})/(?=[a-z])"""
    r"""|(?<=[`"»”\]*]) (?=[`"«“\[*])""",
    re.I,
)
_MOST_WORDS_IN_KEYWORD = 3
_LABEL_IN_A_LINE = lazy(r"\b(?:key[ -]?words|ключевые слова)[*_]*+ ?[:：|]", re.I)
_BOLD_NAME = lazy(r"\*\*([^*]++)\*\*")
LIST_DEPTH = BOLD_DEPTH + 1
"""The depth of an activity that is an item of a list."""
_QUOTED = lazy(r"`([^`]++)`")
_LIKE_A_PATH = lazy(r"[/\\]|\.\w")
_NOTE_SUFFIX = lazy(rf"{NOTE_SUFFIX}\b", re.I)
_COLON = lazy(r":[*_]*+[ \t]++")
_WEAK_MARK = lazy(r"(?<=[^\W\d]{2}):(?!//)|(?<=[^\d\s]) [—–] ++| - (?=~?/)")  # a file's name may hold one
_PATH = lazy(rf"""\S.*?(?:(?:{NOTE_SUFFIX}|/)[*>"'»”]*+(?=[,;]|[:.](?: |$)| [-—–(])|$)""", re.I)
_ESCAPED = lazy(r"\\([ _*()\[\]&#])")


class _Table:
    def __init__(self, caption: str, end: int) -> None:
        self.caption = caption
        """Its heading and its header row."""
        self.end = end
        self.rows: list[CrossLink] = []


def parse_activities(text: str, *, commented_too: bool = True) -> ActivityIndex:
    """`commented_too` includes commented-out activities, which privacy and link repair need.

    A bold line names an activity only where the headings cannot be the names.
    """
    page = Page(text)
    if commented_too and page.comments:
        page = Page(text[: page.start] + "".join(map(_uncommented, page.written, page.lines)))
    headings = [heading for heading in page.headings if heading.depth != BOLD_DEPTH]
    reader = _Reader(page, headings)
    if len(headings) < len(page.headings) and reader.lacks_names:
        reader = _Reader(page, headings := page.headings)
    items = _naming_items(page)
    # One such as "- Details:" only groups the labels of the heading above it.
    if items and (
        reader.lacks_names or not all(page.lines[item.at].rstrip("*_").endswith(":") for item in items)
    ):
        reader = _Reader(page, [*headings, *items])
    index = reader.index
    _join_names_with_commas(index.activities)
    for table in reader.tables:
        if _LINK_CAPTION.search(table.caption) or any(all(map(index.knows, row[:2])) for row in table.rows):
            index.cross_links += table.rows
            index.table_end = table.end
    return index


def _naming_items(page: Page) -> list[Heading]:
    """The items of a list that have labels nested below them, as headings."""
    items: dict[int, Heading] = {}
    opened: list[tuple[int, Heading | None]] = []
    """The indent of each open item. A label, or what is nested below one, names nothing."""
    heading_has_labels = False
    for at, line in enumerate(page.lines):
        if not line or at in page.code:
            continue
        bullet, margin = BULLET.match(line), len(line) - len(line.lstrip())
        indent, value_at = len(line[:margin].expandtabs(4)), bullet.end() if bullet else margin
        while opened and opened[-1][0] >= indent:
            opened.pop()
        label, parent = _LABEL.match(line, value_at), opened[-1][1] if opened else None
        if label and parent and (label["keywords"] or not heading_has_labels):
            items[parent.at] = parent
        heading_has_labels = not line.startswith("#") and (heading_has_labels or bool(label and not opened))
        if bullet:
            bold = _BOLD_NAME.match(line, value_at)
            name = bold[1] if bold else line[value_at:].lstrip("# ")
            opened.append(
                (indent, None if label or (opened and not parent) else Heading(at, LIST_DEPTH, name))
            )
    return list(items.values())


class _Reader:
    def __init__(self, page: Page, headings: list[Heading]) -> None:
        self.index = ActivityIndex(warnings=[page.problem] if page.problem else [])
        self.tables: list[_Table] = []
        self._page, self._starts = page, page.starts
        self._activity, self._depth = Activity(""), 0
        self._label, self._label_indent, self._awaits_value = "", 0, False
        self._seen: set[str] = set()
        self._has_stray_labels = False
        self._read({heading.at: heading for heading in headings})

    @property
    def lacks_names(self) -> bool:
        """Whether labels are under no heading, repeated under one, or only under the title."""
        return self._has_stray_labels or [activity.depth for activity in self.index.activities] == [1]

    def _read(self, headings: dict[int, Heading]) -> None:
        underlines = {heading.at + 1 for heading in headings.values() if heading.is_underlined}
        in_table = False
        for at, line in enumerate(self._page.lines):
            in_table = in_table and "|" in line and at not in headings
            if not line or at in self._page.code or at in underlines:
                continue
            if at in headings:
                self._heading(headings[at])
            elif in_table:
                self._row(at, line)
            elif "|" in line and TABLE_RULE.fullmatch(line):
                name = "" if self._activity.fields else self._activity.name[:200]
                in_table = not _LABEL_IN_A_LINE.search(self._page.lines[at - 1])
                if in_table:
                    self.tables.append(_Table(f"{name} {self._page.lines[at - 1]}", self._starts[at + 1]))
            else:
                self._line(at, line)

    def _heading(self, heading: Heading) -> None:
        line = self._page.lines[heading.at]
        label = _LABEL.match(line, line.index(heading.title))
        is_inside = heading.depth == BOLD_DEPTH or 1 < self._depth < heading.depth
        if label and is_inside and (heading.depth == BOLD_DEPTH or not self._label_follows(heading)):
            self._open(heading.at, label, indent=-1)
            self._take(heading.at, label.end())
            return
        self._activity = Activity(strip_markup(heading.title), self._starts[heading.at], depth=heading.depth)
        self._depth, self._label, self._seen = heading.depth, "", set()

    def _label_follows(self, heading: Heading) -> bool:
        """If one does, a heading such as “Files” is an activity's name and not a label."""
        lines = self._page.lines
        line = next((lines[at] for at in range(heading.below, len(lines)) if lines[at]), "")
        bullet = BULLET.match(line)
        return bool(_LABEL.match(line, bullet.end() if bullet else 0)) and not _PATH_END.search(line)

    def _row(self, at: int, line: str) -> None:
        cells = [cell and strip_markup(cell) for cell in _ROW_CELL.split(line.strip().removeprefix("|"))]
        if len(cells) >= 2 and all(cells[:2]):
            self.tables[-1].rows.append(CrossLink(cells[0], cells[1], "; ".join(filter(None, cells[2:]))))
        self.tables[-1].end = self._starts[at + 1]

    def _line(self, at: int, line: str) -> None:
        bullet, margin = BULLET.match(line), len(line) - len(line.lstrip())
        indent, value_at = len(line[:margin].expandtabs(4)), bullet.end() if bullet else margin
        is_nested = bool(self._label) and indent > (
            self._label_indent if bullet else max(self._label_indent, 0)
        )
        label = _LABEL.match(line, value_at)
        if label and not self._is_item(line, label, is_nested=is_nested):
            self._open(at, label, indent=indent if bullet else -1)
            self._take(at, label.end())
        elif is_nested or self._continues(line, is_bullet=bool(bullet)):
            self._take(at, value_at)
        else:
            self._label = ""
            self._check_spelling(at, line, value_at)

    def _is_item(self, line: str, label: re.Match[str], *, is_nested: bool) -> bool:
        """Whether a line that looks like a label is really a keyword or a file's caption."""
        if is_nested and not re.search("[:：]", label[0]):
            return True
        is_path = _PATH_END.search(line) or (is_nested and re.search(r"\S/\S", line))
        return self._label == "files" and bool(label["files"] or is_path)

    def _continues(self, line: str, *, is_bullet: bool) -> bool:
        """A value may stand on the line below its label, and files in a list that is not indented."""
        if is_bullet:
            return self._label == "files" and bool(re.search(rf"[/\\]|{NOTE_SUFFIX}|\[\[", line))
        return bool(self._label) and self._awaits_value and "|" not in line

    def _open(self, at: int, label: re.Match[str], indent: int) -> None:
        activity, kind, start = self._activity, label.lastgroup or "", self._starts[at]
        wording = label[kind].lower()
        if not activity.name or (wording in self._seen and self._label != kind):
            self._has_stray_labels = True
            self._warn(at, f"a “{label[kind]}” line without a heading of its own")
        if not activity.name:
            return
        if not activity.fields:
            self.index.activities.append(activity)
        self._seen.add(wording)
        self._label, self._label_indent = kind, indent
        activity.fields[kind] = Field(start, start + label.end(), start + len(label.string), start)

    def _take(self, at: int, value_at: int) -> None:
        if not self._label:
            return
        activity, value, start = self._activity, self._page.lines[at][value_at:], self._starts[at] + value_at
        activity.end = activity.fields[self._label].end = self._starts[at + 1]
        self._awaits_value = not value and self._label_indent < 0
        if self._label == "related":
            activity.related += listed_items(value)
            return
        if self._label == "keywords":
            activity.keywords += (keywords := listed_keywords(value))
            if len(keywords) == 1 and len(keywords[0].split()) > _MOST_WORDS_IN_KEYWORD:
                self._warn(at, "words that are read as one keyword; put commas between them")
            return
        for link in file_links(value):
            if len(link.target) > PATH_LIMIT or "\0" in link.target:
                self._warn(at, "a path that no file can have")
            else:
                activity.files.append(link._replace(start=start + link.start, end=start + link.end))

    def _check_spelling(self, at: int, line: str, value_at: int) -> None:
        other = _OTHER_LABEL.match(line, value_at)
        if other and (meant := _label_like(other[1].capitalize())):
            self._warn(at, f"a label that is not read; write “{meant}”")
        elif ("|" in line or BULLET.match(line)) and _LABEL_IN_A_LINE.search(line):
            self._warn(at, "keywords that are not read; give them a line of their own, below the name")

    def _warn(self, at: int, what: str) -> None:
        if len(self.index.warnings) < _MOST_WARNINGS:
            self.index.warnings.append(f"has, on line {self._page.number(at)}, {what}")


def _uncommented(written: str, said: str) -> str:
    return written if said else written.replace("<!--", "    ").replace("-->", "   ")


@lru_cache(256)
def _label_like(word: str) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(word, _USUAL_LABELS, 1, 0.8))


def _join_names_with_commas(activities: list[Activity]) -> None:
    with_commas = {name_key(a.name): a.name for a in activities if re.search("[,;·•]| #", a.name)}
    for activity in activities if with_commas else ():
        at, joined = 0, []
        while parts := activity.related[at : at + _MOST_COMMAS_IN_NAME + 1]:
            sizes = range(len(parts), 1, -1)
            size = next((n for n in sizes if name_key(" ".join(parts[:n])) in with_commas), 1)
            joined.append(with_commas.get(name_key(" ".join(parts[:size])), parts[0]))
            at += size
        activity.related = joined


def strip_markup(text: str) -> str:
    """A name without the emphasis, link or number that it is written with."""
    text = text.replace("\\|", "|")
    if "[" in text:
        text = _LINK.sub(lambda link: link[1] or link[2] or "", text)
    text = text.strip(" \t*_`:").lstrip("#")
    return text[number.end() :].lstrip("*_`") if (number := _NUMBER.match(text)) else text


def listed_items(value: str) -> list[str]:
    value = strip_markup(value.removesuffix("."))
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    items = (strip_markup(item).strip("\"'«»“”") for item in _BETWEEN_ITEMS.split(value) if item)
    return [item for item in items if item.lower() not in NOTHING]


def listed_keywords(value: str) -> list[str]:
    value = _BETWEEN_KEYWORDS.sub(",", value.strip())
    if not re.search(r"[,;\s]", value) and value.count("/") > 1 and "//" not in value:
        value = value.replace("/", ",")
    return listed_items(value)


def file_links(value: str) -> list[Link]:
    """Links if there are any, else paths in backticks, else bare ones."""
    if "[" in value and (links := find_links("line.md", value)):
        return links
    spans = [found.span(1) for found in _QUOTED.finditer(value) if _LIKE_A_PATH.search(found[1])]
    return [Link(Style.LISTED, _with_slashes(value[a:b]), a, b) for a, b in spans or _bare_paths(value)]


def _bare_paths(value: str) -> Iterator[tuple[int, int]]:
    start = _end_of_caption(value)
    for piece in _PATH.finditer(value, start):
        if piece.start() > start and not piece[0].startswith((",", ";")):
            break  # a remark after the path
        path = piece[0].lstrip(",; ").strip("\"'`«»“”<>*")
        if path.lower() not in NOTHING and "://" not in path and not path.endswith(":"):
            at = piece.start() + piece[0].index(path)
            yield at, at + len(path)


def _end_of_caption(value: str) -> int:
    """In "Plan: a.md" the path is last, and in "a.md: the plan" it is first."""
    colon = _COLON.search(value)
    mark = colon or _WEAK_MARK.search(value)
    if mark is None or value.startswith(("~/", "/", "./")):
        return 0
    caption, rest = value[: mark.start()], value[mark.end() :]
    if colon is None:
        return mark.end() if "/" in rest and not _LIKE_A_PATH.search(caption) else 0
    is_path = _NOTE_SUFFIX.search(caption) or caption.endswith("/")
    return 0 if is_path and ("/" in caption or not _LIKE_A_PATH.search(rest)) else mark.end()


def _with_slashes(path: str) -> str:
    """In a path with slashes, a backslash is an escape. Otherwise it is a Windows separator."""
    if "\\" not in path:
        return path
    return (_ESCAPED.sub(r"\1", path) if "/" in path else path).replace("\\", "/")
