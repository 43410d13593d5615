"""Reading a project's state: where work stopped, what is next, and what blocks it."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memdeck.changes.conflict_copies import copies_beside
from memdeck.notes.header import read_header
from memdeck.notes.secrets import redact
from memdeck.patterns import lazy
from memdeck.projects.age import last_written
from memdeck.projects.escaping import from_item
from memdeck.projects.outline import BLOCKERS, BULLET, NEXT, RULE, Outline, read_outline
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import in_any_case
from memdeck.vault.text import NOTE_LIMIT, UnreadableError, decode, plain, read_bytes
from memdeck.vault.vault import Vault

NEXT_KEYS = ("next_step", "next_steps")
_NOTHING = lazy(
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


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


NO_STATE = revision_of(b"")
"""The revision of a project that has no state yet."""


def project_folder(context: Context) -> Path | None:
    """None where the project is a single card."""
    return None if context.has_card else context.project


def state_path(vault: Vault, context: Context) -> Path | None:
    folder = project_folder(context)
    return in_any_case(folder / vault.layout.state_file) if folder else context.project


def read_state(vault: Vault, context: Context) -> State | None:
    path = state_path(vault, context)
    if path is None or _is_absent(path):
        return None
    if vault.hides(path):
        return State(path, problem="This project's state is private.")
    try:
        data = read_bytes(path, NOTE_LIMIT)
        state = parse_state(path, redact(decode(data, path)))
    except UnreadableError as error:
        return State(path, problem=str(error).replace("\n", " "))
    state.revision = revision_of(data)
    state.modified = last_written(vault, path)
    state.rest = "\n\n".join(filter(None, [*_conflict_warnings(vault, path), state.rest]))
    return state


def _conflict_warnings(vault: Vault, path: Path) -> list[str]:
    return [
        f"Conflict: another version of this state is in {vault.label(copy)}. "
        "Take what is needed from it, then `memdeck discard` it."
        for copy in copies_beside(path)
        if not vault.hides(copy) and vault.place(copy).tier is not Tier.ARCHIVE
    ]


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
    outline = read_outline(text[header.body_start :])
    skipped = outline.taken | {outline.title_at}
    return State(
        path,
        header.items(*NEXT_KEYS, separators=r"\n") + _items(_lines_of(outline, NEXT)),
        _items(_lines_of(outline, BLOCKERS)),
        "\n".join(line for at, line in enumerate(outline.lines) if at not in skipped).strip(),
    )


def says_nothing(item: str) -> bool:
    return bool(_NOTHING.fullmatch(item))


def _lines_of(outline: Outline, kind: str) -> list[str]:
    subheadings = {heading.at: ["", f"# {heading.title.strip('* ')}"] for heading in outline.headings}
    lines: dict[int, list[str]] = {}
    for part in outline.parts:
        if part.kind == kind:
            lines[part.at] = ["", part.value, ""] if part.heading else ["", part.value]
            lines |= {at: subheadings.get(at, [outline.lines[at]]) for at in part.below}
    return [line for at in sorted(lines) for line in lines[at]]


def _items(lines: list[str]) -> list[str]:
    """Bullets or paragraphs. A wrapped line or a nested bullet stays with its item; a ticked one is done."""
    items: list[list[str]] = []
    current: list[str] | None = None
    list_indent = None
    subheading: list[str] | None = None
    for line in re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", "\n".join(lines)).expandtabs(4).split("\n"):
        bullet = BULLET.match(line)
        if not line.strip() or RULE.fullmatch(line):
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
    return [from_item(text) for text in texts if not says_nothing(text)]
