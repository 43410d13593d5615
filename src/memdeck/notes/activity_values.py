"""The names, keywords and paths in one line of memory-index.md."""

import re
from collections.abc import Iterator

from memdeck.notes.links import Link, Style, find_links
from memdeck.patterns import lazy

NOTHING = ("", "-", "—", "–", "none", "n/a", "нет")
_LINK = lazy(r"\[\[#?+([^\[\]|]*+)(?:\|[^\[\]]*+)?\]\]|\[([^\[\]]*+)\]\([^()]*+\)")
_NUMBER = lazy(r"\d++[.)] ++")
_BETWEEN_ITEMS = lazy(r"[,;·•]| (?=#[^\W\d])")
_QUOTED = lazy(r"`([^`]++)`")
_LIKE_A_PATH = lazy(r"[/\\]|\.\w")
_NOTE_SUFFIX = lazy(r"\.(?:md|org)\b", re.I)
_COLON = lazy(r":[*_]*+[ \t]++")
_WEAK_MARK = lazy(r"(?<=[^\W\d]{2}):(?!//)|(?<=[^\d\s]) [—–] ++| - (?=~?/)")  # a file's name may hold one
_PATH = lazy(r"""\S.*?(?:(?:\.md|\.org|/)[*>"'»”]*+(?=[,;]|[:.](?: |$)| [-—–(])|$)""", re.I)
_ESCAPED = lazy(r"\\([ _*()\[\]&#])")


def unmarked(text: str) -> str:
    """A name without the emphasis, link or number that it is written with."""
    text = text.replace("\\|", "|")
    if "[" in text:
        text = _LINK.sub(lambda link: link[1] or link[2] or "", text)
    text = text.strip(" \t*_`:").lstrip("#")
    return text[number.end() :].lstrip("*_`") if (number := _NUMBER.match(text)) else text


def listed_items(value: str) -> list[str]:
    value = unmarked(value.removesuffix("."))
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    items = (unmarked(item).strip("\"'«»“”") for item in _BETWEEN_ITEMS.split(value) if item)
    return [item for item in items if item.lower() not in NOTHING]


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
    """Beside slashes a backslash escapes a sign; without them it parts folders, as on Windows."""
    if "\\" not in path:
        return path
    return (_ESCAPED.sub(r"\1", path) if "/" in path else path).replace("\\", "/")
