"""Reading a project's state: where work stopped, what is next, and what blocks it."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memdeck.notes.header import read_header
from memdeck.vault.context import Context
from memdeck.vault.paths import in_any_case
from memdeck.vault.text import NOTE_LIMIT, UnreadableError, decode, plain, read_bytes
from memdeck.vault.vault import Vault

_KINDS = {
    "next": re.compile(r"next\b(?!\.\w)|next_|what.s next|up next|следующ|(?:что )?дальше|далее", re.I),
    "blockers": re.compile(r"block(?:ers?|ed)\b|блокер|что мешает|препятстви", re.I),
}
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)|(\*\*[^*]++\*\*):?[ \t]*+$")
_BOLD_DEPTH = 7
_UNDERLINED = re.compile(r"^([^\s#*-].*+)\n(?:(=)==++|---++)[ \t]*+$", re.M)
_BULLET = re.compile(r"([ \t]*+)(?:[-*+•]|\d++[.)])[ \t]++(?:\[([ xX])\](?:[ \t]+|$))?")
_KEYED = re.compile(
    r"[ \t]*+(?P<bullet>[-*+][ \t]++)?[*_`]*+"
    r"(?P<key>next(?:[ _-]steps?)?|следующи[йе] шаги?|дальше|blockers?|blocked by|блокеры?)[*_`]*+:[*_]*",
    re.I,
)
_NOTHING = re.compile(
    r"[\W_]*+(?:(?:none|nothing|no(?: blockers)?)(?: yet| so far| for now)?|n/a"
    r"|(?:пока )?(?:блокеров )?(?:нету?|отсутствуют)(?: блокеров)?)?[\W_]*+",
    re.I,
)


@dataclass
class State:
    path: Path
    next_steps: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)
    rest: str = ""
    revision: str | None = None
    modified: date | None = None
    problem: str = ""


def state_path(vault: Vault, context: Context) -> Path | None:
    return context.project and in_any_case(context.project / vault.layout.state_file)


def read_state(vault: Vault, context: Context) -> State | None:
    path = state_path(vault, context)
    if path is None or _is_absent(path):
        return None
    try:
        data = read_bytes(path, NOTE_LIMIT)
        state = parse_state(path, decode(data, path))
    except UnreadableError as error:
        return State(path, problem=str(error).replace("\n", " "))
    state.revision = hashlib.sha256(data).hexdigest()[:16]
    state.modified = date.fromtimestamp(path.stat().st_mtime)
    return state


def _is_absent(path: Path) -> bool:
    """A file in a folder that may not be entered is unreadable, not absent."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def parse_state(path: Path, text: str) -> State:
    text = plain(text).replace("\N{NO-BREAK SPACE}", " ")
    header = read_header(text)
    sections = _sections(_with_hash_headings(text[header.body_start :]))
    return State(
        path,
        header.items("next_step", "next_steps", separators=r"\n") + _items(sections["next"]),
        _items(sections["blockers"]),
        "\n".join(sections[""]).strip(),
    )


def _with_hash_headings(text: str) -> str:
    """In a file with `##` headings, dashes under a line are meant as a rule."""
    if re.search(r"(?m)^##", text):
        return text
    return _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}", text)


def _sections(text: str) -> dict[str, list[str]]:
    """The lines of each kind. A heading names the kind for its section; a key, for its own value."""
    sections: dict[str, list[str]] = {"next": [], "blockers": [], "": []}
    kind, level, keyed, list_follows, fenced, at_top = "", 0, "", False, False, True
    for line in text.split("\n"):
        is_first, at_top = at_top, at_top and not line.strip()
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (heading := _HEADING.match(line)):
            title, depth, keyed = heading[2] or heading[3] or "", len(heading[1] or "") or _BOLD_DEPTH, ""
            is_nested = bool(kind) and depth > level
            if (named := _kind_of(title)) and not (is_nested and named == kind):
                kind, level = named, depth
                sections[kind] += ["", title.partition(":")[2].strip("*_# "), ""]
                continue
            if is_nested:
                sections[kind] += ["", f"# {title.strip('* ')}"]
                continue
            kind = ""
            if depth == 1 and is_first:
                continue  # the file's title
        elif not fenced and (key := _KEYED.match(line)):
            keyed, value = _kind_of(key["key"]), line[key.end() :].strip()
            list_follows = not value and not key["bullet"]
            sections[keyed] += ["", value]
            continue
        elif not line.startswith((" ", "\t")) and not (list_follows and (not line or _BULLET.match(line))):
            keyed = ""
        sections[keyed or kind].append(line)
    return sections


def _kind_of(title: str) -> str:
    words = re.sub(r"^[\W\d_]+", "", title)
    return next((kind for kind, pattern in _KINDS.items() if pattern.match(words)), "")


def _items(lines: list[str]) -> list[str]:
    """Bullets or paragraphs. A wrapped line or a nested bullet stays with its item; a ticked one is done."""
    items: list[list[str]] = []
    current: list[str] | None = None
    list_indent = None
    subheading: list[str] | None = None
    for line in re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", "\n".join(lines)).expandtabs(4).split("\n"):
        bullet = _BULLET.match(line)
        if not line.strip() or re.fullmatch(r"\s*[-*_]{3,}\s*", line):
            current = None
            continue
        if bullet and subheading:
            subheading.clear()  # above a list it is a label; by itself it is the item
        subheading = None
        if line.startswith("# "):
            items.append(current := [line[2:]])
            subheading, list_indent = current, None
        elif bullet and (list_indent is None or len(bullet[1]) <= list_indent or current is None):
            list_indent, current = len(bullet[1]), [line[bullet.end() :]]
            if (bullet[2] or " ") == " ":
                items.append(current)
        elif current is None:
            items.append(current := [line])
        else:
            current.append(line)
    texts = (" ".join(" ".join(item).split()) for item in items)
    return [text for text in texts if not _NOTHING.fullmatch(text)]
