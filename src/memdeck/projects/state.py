"""Reading a project's state: where work stopped, what is next, and what blocks it."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memdeck.notes.section_names import Topic, mentions
from memdeck.notes.sections import STEP_TOPICS, Outline, Section
from memdeck.projects.diary import diary_entries, older_lines
from memdeck.projects.escaping import from_item
from memdeck.projects.state_parts import (
    Certainty,
    Part,
    find_parts,
    header_items,
    header_keys,
    lines_of_parts,
    now_section,
    parts_read,
)
from memdeck.projects.work_directory import ask_git
from memdeck.secrets.scan import redact
from memdeck.sync.conflict_copies import copies_beside, is_conflict_copy
from memdeck.vault import machine
from memdeck.vault.active import terminal_state, update_terminal
from memdeck.vault.caller import Caller
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import in_any_case, real, repository_of
from memdeck.vault.text import NOTE_LIMIT, UnreadableError, decode, read_bytes
from memdeck.vault.vault import Vault
from memdeck.wording import shorten


class State(NamedTuple):
    path: Path
    next_steps: list[str]
    blockers: list[str]
    remarks: dict[Topic, str]
    """What to say after the next steps or the blockers, or in their place: why none were read."""
    warnings: list[str]
    """Whole sentences on skipped parts and on other versions of the file. `rest` opens with them."""
    rest: str = ""
    now: str = ""
    """Where things stand, in one line."""
    revision: str | None = None
    modified: date | None = None
    problem: str = ""
    """Why nothing could be read."""
    warning: str = ""
    """Why part of the file was skipped. It reads as a sentence after the file's name."""


def _unread(path: Path, problem: str) -> State:
    return State(path, [], [], {}, [], problem=problem)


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


def read_state(vault: Vault, context: Context, *, dated: bool = True) -> State | None:
    """Without `dated`, Git is not asked for `modified`."""
    path = state_path(vault, context)
    if path is None or _is_absent(path):
        return None
    if vault.hides(path):
        return _unread(path, "This context's state is private.")
    try:
        data = read_bytes(path, NOTE_LIMIT)
        state = parse_state(path, redact(decode(data, path)))
    except UnreadableError as error:
        return _unread(path, str(error).replace("\n", " "))
    problem = state.problem and (
        f"{vault.label(path)} {state.problem}, so its next steps and blockers are not known. "
        "Keep one version of those lines, and take the markers out."
    )
    warning = state.warning and f"{vault.label(path)} {state.warning}."
    warnings = list(filter(None, [warning, *conflict_warnings(vault, path)]))
    return state._replace(
        revision=revision_of(data),
        modified=last_written(vault, path) if dated else None,
        problem=problem,
        warnings=warnings,
        rest="\n\n".join(filter(None, [*warnings, state.rest])),
    )


def other_versions(vault: Vault, path: Path) -> list[Path]:
    copies = (copy for copy in copies_beside(path) if vault.exists(copy))
    return [copy for copy in copies if vault.place(copy).tier is not Tier.ARCHIVE]


def conflict_warnings(vault: Vault, path: Path) -> list[str]:
    return [
        f"Conflict: another version of this state {'is' if is_conflict_copy(copy) else 'may be'} in "
        f"{vault.label(copy)}. Take what is needed from it, then `memdeck discard` it."
        for copy in other_versions(vault, path)
    ]


def _is_absent(path: Path) -> bool:
    """A file in a folder that may not be entered is unreadable, not absent."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def parse_state(path: Path, text: str) -> State:
    outline = Outline(text)
    if outline.conflict:
        return _unread(path, outline.conflict)
    header, parts = outline.header, find_parts(outline)
    items, remarks, shown = {}, {}, []
    for topic in STEP_TOPICS:
        read = parts_read(parts, topic, header)
        items[topic] = header_items(header, topic) + [t for part in read for t in part.texts]
        sections = {part.section for part in read}
        others = [p for p in parts if p.section.topic is topic and p.section not in sections and p.texts]
        remarks[topic] = _remark(outline, topic, read, others, has_items=bool(items[topic]))
        shown += read
    return State(
        path,
        items[Topic.NEXT],
        items[Topic.BLOCKERS],
        remarks,
        warnings=[],
        rest=_rest(outline, shown),
        now=_now(outline, parts),
        warning=outline.problem or header.problem,
    )


def _now(outline: Outline, parts: list[Part]) -> str:
    taken = lines_of_parts(parts)
    if not (section := now_section(outline, parts)):
        return outline.header.text("now")
    numbers = outline.lines_within(section) if section.heading else section.lines
    items = [item.text for item in outline.items(at for at in numbers if at not in taken)]
    said = [from_item(text) for text in (section.value, *items) if text]
    return " ".join([*(text if text[-1] in ".!?:;" else f"{text};" for text in said[:-1]), *said[-1:]])


def _remark(outline: Outline, topic: Topic, read: list[Part], others: list[Part], *, has_items: bool) -> str:
    """Says "None" only where the file does."""

    def quoted(at: int) -> str:
        return f"“{shorten(outline.unquoted[at].strip('#*_:- '), 60)}” (line {outline.number(at)})"

    groups = {group for part in read for group in part.groups}
    inner = [s for part in read for s in part.section.children if s not in groups]
    unclear = [s.at for s in inner if not (s.label.name and s.label.name.is_certain)]
    older = older_lines(diary_entries(outline))
    current = (part.section for part in others if part.certainty is not Certainty.OUTDATED)
    uncounted = [s.at for s in current if not s.is_past and s.at not in older] + unclear
    if topic is Topic.NEXT and not has_items:
        uncounted += islice(_with_open_tasks(outline, older), 1)
    also = f"See also {quoted(uncounted[0])}, which is not counted here." if uncounted else ""
    if has_items:
        possible = next((p for p in read if p.certainty is Certainty.POSSIBLE and p.texts), None)
        return f"(From {quoted(possible.section.at)}, which a save leaves as it is.)" if possible else also
    if any(part.items for part in read) or header_keys(outline.header, topic):
        return f"{'None saved.' if topic is Topic.NEXT else 'None.'} {also}".strip()
    unread = [part.section.at for part in read if part.other_lines]
    unread += unclear + [s.at for s in inner if s.topic is Topic.ASIDE]
    if not read:
        named = (s.at for s in outline.sections[1:] if not s.is_past and mentions(s.label.title, topic))
        said = (at for s in outline.sections if not s.is_past for at in s.lines if at not in outline.code)
        unread = [*named] or list(islice((at for at in said if mentions(outline.lines[at], topic)), 1))
    if not read and not unread:
        unread = uncounted
    if unread:
        return f"Not understood: see {quoted(unread[0])}."
    if outline.problem or outline.header.problem:
        return "Not known: part of the state could not be read."
    if read:
        done = "What is listed is done."  # never "all": other files may have open tasks
        return f"{done if any(part.finished for part in read) else 'Nothing is listed.'} {also}".strip()
    title, key = ("Next step", "next_step") if topic is Topic.NEXT else ("Blockers", "blockers")
    return f"Not stated: the state has no “{title}” heading or “{key}:” line."


def _with_open_tasks(outline: Outline, older: set[int]) -> Iterator[int]:
    """The labels that are not understood and have an open task below them, or else the task's own line."""
    known: set[Section | None] = set()
    for section in outline.sections:
        if section.topic in (*STEP_TOPICS, Topic.BACKLOG) or section.parent in known:
            known.add(section)
        is_skipped = section in known or section.is_past or section.at in older
        for item in () if is_skipped else outline.items(section.lines):
            if item.marked and item.is_open:
                yield section.at if section.parent else item.lines[0]


def _rest(outline: Outline, parts: list[Part]) -> str:
    """The text without the title, next steps and blockers. Underlined headings become `#` ones."""
    lines = list(outline.with_comments)
    for heading in outline.headings:
        if heading.is_underlined:
            lines[heading.at : heading.below] = [f"{'#' * heading.depth} {heading.title}", ""]
    taken = set(range(outline.title.at, outline.title.below) if outline.title else ())
    for part in parts:
        taken.update(at for item in (*part.items, *part.finished) for at in item.lines)
        if not part.other_lines:
            taken.update(at for s in (part.section, *part.groups) for at in (*range(s.at, s.below), *s.lines))
    return "\n".join(line for at, line in enumerate(lines) if at not in taken).strip()


def last_written(vault: Vault, path: Path) -> date:
    return date.fromtimestamp(written_at(vault, path))


def written_at(vault: Vault, path: Path) -> float:
    """The time of the file's last edit. Git's answer is cached until the file changes."""
    cache, modified = vault.cache_folder / "state-ages", path.stat().st_mtime
    if repository_of(path) is None:
        return modified
    known = machine.read_cache(cache) or {}
    if known.get(str(path), (None,))[0] != modified:
        known[str(path)] = (modified, min(modified, _committed_at(real(path)) or modified))
        machine.write_cache(cache, known)
    return float(known[str(path)][1])


def _committed_at(path: Path) -> int | None:
    """None for uncommitted text."""
    if ask_git(path.parent, "status", "--porcelain", "--", path.name) != b"":
        return None
    time = ask_git(path.parent, "log", "-1", "--no-show-signature", "--format=%at", "--", path.name)
    return int(time) if time and time.strip().isdigit() else None


def seen_revision(vault: Vault, caller: Caller, context: Context) -> str | None:
    return _seen(vault, caller).get(context.name)


def remember_revision(vault: Vault, caller: Caller, context: Context, revision: str | None) -> None:
    """Only for agents: a person's save must not be refused over a brief that they read days ago."""
    if caller.is_agent and revision and (seen := _seen(vault, caller)).get(context.name) != revision:
        with suppress(OSError):  # a sandbox may let an agent read, but not write
            update_terminal(vault, caller, revisions=seen | {context.name: revision})


def follow_own_change(
    vault: Vault, caller: Caller, context: Context, changed: dict[Path, tuple[bytes, bytes]]
) -> None:
    """`changed` has each file before and after. Who had read the old state now knows the new one."""
    path = state_path(vault, context)
    if path and path in changed and seen_revision(vault, caller, context) == revision_of(changed[path][0]):
        remember_revision(vault, caller, context, revision_of(changed[path][1]))


def _seen(vault: Vault, caller: Caller) -> dict[str, str]:
    seen = terminal_state(vault, caller).get("revisions")
    return seen if isinstance(seen, dict) else {}
