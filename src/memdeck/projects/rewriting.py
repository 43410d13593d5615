"""Rewriting one section of a state file, in the file's own dialect."""

import re
from collections.abc import Sequence

from memdeck.notes.header import read_header, scalar, with_written_value
from memdeck.projects.document import Document
from memdeck.projects.escaping import as_item, as_prose
from memdeck.projects.outline import BLOCKERS, BOLD_DEPTH, KEYED, NEXT, NOW, Part
from memdeck.projects.state import NEXT_KEYS
from memdeck.wording import one_line

TITLES = {
    NOW: ("Now", "Сейчас"),
    NEXT: ("Next step", "Следующий шаг"),
    BLOCKERS: ("Blockers", "Блокеры"),
}
_NONE = ("None.", "Нет.")
_KEYS = {NEXT: "next_step", BLOCKERS: "blockers"}
_NOW_HEADINGS = (
    re.compile(r"(?:right )?now\b|сейчас|current stat|текущ\w+ (?:статус|состояни)", re.I),
    re.compile(
        r"(?:\w+ )?(?:status\b|статус)|state\W*$|состояни|where .*(?:stopped|are)|где .*останов", re.I
    ),
    re.compile(r"summary\b|сводка|кратко", re.I),
)


def with_now(text: str, now: str) -> str:
    document = Document(text)
    outline, lines = document.outline, as_prose(now).split("\n") if now.strip() else []
    if heading := next(filter(None, map(outline.find, _NOW_HEADINGS)), None):
        section, taken = outline.section(heading), outline.taken
        end = next((part.at for part in outline.parts if part.heading and part.at in section), section.stop)
        old = document.content(at for at in range(section.start, end) if at not in taken)
        if old or lines:
            document.fill(heading, old, lines)
    elif lines:
        first = next((part.heading for part in outline.parts if part.heading), None)
        document.add_section(TITLES[NOW][document.is_russian], lines, before=first)
    return str(document)


def with_items(text: str, kind: str, items: Sequence[str]) -> str:
    """The first place that holds items of this kind takes them all; any others go."""
    keys = [key for key in NEXT_KEYS if kind == NEXT and key in read_header(text).values]
    for key in keys:
        text = with_written_value(text, key, _as_yaml(items if key == keys[0] else []))
    document, written = Document(text), list(map(as_item, items))
    parts = sorted((p for p in document.outline.parts if p.kind == kind), key=lambda p: p.heading is None)
    for part in parts if keys else parts[1:]:
        end = max(document.content(part.below), default=part.at)
        document.remove([part.at, *(at for at in part.below if at <= end)])
    if parts and not keys:
        (_fill_section if parts[0].heading else _fill_key)(document, parts[0], written)
    elif written and not keys:
        _add(document, kind, written)
    return str(document)


def _as_yaml(items: Sequence[str]) -> str:
    scalars = [scalar(one_line(item)) for item in items]
    return scalars[0] if len(scalars) == 1 else f"[{', '.join(scalars)}]"


def _listed(items: list[str], markers: list[str]) -> list[str]:
    markers = markers or ["- " if len(items) > 1 else ""] * len(items)
    return [marker + item for marker, item in zip(markers, items, strict=True)]


def _fill_section(document: Document, part: Part, items: list[str]) -> None:
    assert part.heading
    if part.value:
        closing = "**" if part.heading.depth == BOLD_DEPTH else ""
        document.replace(part.at, [document.line(part.at).partition(":")[0] + closing])
    old = document.content(part.below)
    lines = _listed(items, document.markers(old, len(items))) or [_NONE[document.is_russian]]
    document.fill(part.heading, old, lines)


def _fill_key(document: Document, part: Part, items: list[str]) -> None:
    key = KEYED.match(document.outline.lines[part.at])
    assert key
    opening, old = document.line(part.at)[: key.end()], document.content(part.below)
    if len(items) > 1 and (key["bullet"] or not part.value):
        indent = key["indent"] + ("  " if key["bullet"] else "")
        lines = [opening, *(indent + line for line in _listed(items, document.markers(old, len(items))))]
    else:
        lines = [f"{opening} {item}" for item in items or [_NONE[document.is_russian]]]
    document.replace(part.at, lines)
    document.remove(at for at in part.below if old and at <= old[-1])


def _add(document: Document, kind: str, items: list[str]) -> None:
    """In a file of `- key: value` bullets, as one more of those."""
    outline = document.outline
    bullets = [
        part.at for part in outline.parts if not part.heading and re.match(r"[-*+] ", outline.lines[part.at])
    ]
    bullets += [at for at, line in enumerate(outline.lines) if re.match(r"[-*+] active_track:", line)]
    if not bullets or any(part.heading for part in outline.parts):
        document.add_section(TITLES[kind][document.is_russian], _listed(items, []))
        return
    at = max(bullets) + 1
    opening = f"{document.line(at - 1)[0]} {_KEYS[kind]}:"
    while document.line(at).startswith((" ", "\t")):
        at += 1
    document.insert(
        at, [f"{opening} {items[0]}"] if len(items) == 1 else [opening, *(f"  - {i}" for i in items)]
    )
