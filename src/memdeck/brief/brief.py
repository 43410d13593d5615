"""The brief: what a person or an agent needs to be in context. It reads only a few known files."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memdeck import clock
from memdeck.brief.budget import Section, clipped, fit
from memdeck.brief.recent import MOST_LISTED, Recent, recent_notes
from memdeck.notes.activities import CrossLink, listed_paths, read_activities
from memdeck.notes.note import is_standing, read_note
from memdeck.projects.state import State, read_state
from memdeck.review.log import read_log
from memdeck.review.schedule import due_wording
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import in_any_case, is_note
from memdeck.vault.vault import Vault
from memdeck.wording import ago, printable, with_tilde

_NEWEST_SHOWN = 5
_DECISIONS_SHOWN = 5
_PROFILE_BYTES = 1200
_LIST_BYTES = 3500
_CODE_OR_HEADING = re.compile(r"(?m)^(?:(?P<code>```(?s:.*?)(?:```|\Z))|#{1,2} (?P<title>.*)\n*)")


@dataclass(frozen=True)
class Brief:
    context: Context
    state: State | None
    text: str
    notices: list[str]

    def as_json(self) -> dict[str, Any]:
        context, state = self.context, self.state
        return {
            "context": context.name,
            **context.folders_as_json(),
            "next_steps": state.next_steps if state else [],
            "blockers": state.blockers if state else [],
            "revision": state and state.revision,
            "text": self.text,
        }


def make_brief(vault: Vault, context: Context) -> Brief:
    state = read_state(vault, context)
    recent, whole = recent_notes(vault, context)
    notices = [state.problem] if state and state.problem else []
    if context.directory and not os.path.isdir(context.directory):
        notices.append(
            f"The directory of {context.name}, {with_tilde(context.directory)}, is missing. "
            f"Create it, or correct it in {with_tilde(vault.config)}."
        )
    project, layout = context.project, vault.layout
    sections = [
        Section("", _heading(vault, context)),
        *_state_sections(vault, context, state),
        _file_section(vault, "Instructions", project and project / layout.instructions),
        _file_section(vault, "About the person", vault.personal / layout.profile, _PROFILE_BYTES),
        _file_section(vault, "Project index", project and project / layout.project_index),
        Section("Latest decisions", _decisions(vault, project)),
        Section("Due", _due(vault, recent)),
        Section("Newest short-term notes", _newest(vault, recent, whole=whole)),
        _file_section(
            vault, "Long-term index", context.long_term and context.long_term / layout.context_index
        ),
        Section("Related activities", _activities(vault, context, recent), vault.label(vault.memory_index)),
    ]
    visible = [Section(*map(printable, section)) for section in sections]
    return Brief(context, state, fit(visible), notices)


def _heading(vault: Vault, context: Context) -> str:
    def folder(path: Path | None, tier: Tier) -> str:
        if path is None:
            return f"none of its own; notes go to {vault.label(vault.folder_for(context, tier))}"
        return vault.label(path) + ("" if os.path.isdir(path) else " (not there yet)")

    lines = [f"# {context.name}" + (f" — {clipped(context.description, 300)}" if context.description else "")]
    if context.directory:
        missing = "" if os.path.isdir(context.directory) else " (missing)"
        lines.append(f"Directory: {with_tilde(context.directory)}{missing}")
    lines += [
        f"Memory: {with_tilde(vault.root)}{'' if vault.root.is_dir() else ' (missing)'}",
        f"Short-term: {folder(context.short_term, Tier.SHORT_TERM)}",
        f"Long-term: {folder(context.long_term, Tier.LONG_TERM)}",
    ]
    return "\n".join(lines)


def _state_sections(vault: Vault, context: Context, state: State | None) -> list[Section]:
    if state is None:
        path = context.project and vault.label(context.project / vault.layout.state_file)
        return [Section("", f"No next step is saved yet; it is read from {path}." if path else "")]
    source = vault.label(state.path)
    if state.problem or state.modified is None:
        return [Section("", state.problem)]

    def listed(items: list[str], nothing: str) -> str:
        numbered = "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
        text = numbered if len(items) > 1 else "".join(items) or nothing
        short = clipped(text, _LIST_BYTES)
        return text if short == text else f"{short}\n(the rest is in {source})"

    age = f"From {source}, changed {ago((clock.today() - state.modified).days)}."
    return [
        Section(
            "Next steps" if len(state.next_steps) > 1 else "Next step",
            listed(state.next_steps, "None saved."),
        ),
        Section("Blockers", listed(state.blockers, "None.")),
        Section("State", f"{age}\n{_demoted(state.rest)}".strip(), source),
    ]


def _demoted(text: str) -> str:
    """A file's own headings go below the brief's. Comments in its code stay as they are."""
    return _CODE_OR_HEADING.sub(lambda found: found["code"] or f"### {found['title']}\n", text).strip()


def _file_section(vault: Vault, title: str, path: Path | None, most: int | None = None) -> Section:
    if path is None or not os.path.isfile(path := in_any_case(path)):
        return Section(title, "")
    note, source = read_note(path), vault.label(path)
    text = _demoted(re.sub(r"\A\s*# .*", "", note.body)) if note.readable else f"{source} {note.problem}."
    if most and (short := clipped(text, most)) != text:
        text = f"{short}\n(the rest is in {source})"
    return Section(title, text, source)


def _decisions(vault: Vault, project: Path | None) -> str:
    if project is None:
        return ""
    folder = project / vault.layout.decisions
    try:
        names = [n for n in os.listdir(folder) if is_note(n) and not is_standing(vault, n, pinned=False)]
    except OSError:
        return ""

    def numbers(name: str) -> tuple[list[int], str]:
        return [int(digits) for digits in re.findall(r"\d+", name)], name

    latest = [folder / name for name in sorted(names, key=numbers, reverse=True)[:_DECISIONS_SHOWN]]
    return "\n".join(f"- {read_note(path).title} ({vault.label(path)})" for path in latest)


def _due(vault: Vault, recent: list[Recent]) -> str:
    days = [note.day for note in recent if not note.standing]
    log = read_log(vault, since_last_review=True)
    due_on = log.due(min(days, default=None))
    if not days or due_on is None or due_on > clock.today():
        return ""
    return f"{due_wording(due_on, log.last_review)} `memdeck review` walks through it."


def _newest(vault: Vault, recent: list[Recent], *, whole: bool) -> str:
    lines = [f"- {note.day} {note.title} ({vault.label(note.path)})" for note in recent[:_NEWEST_SHOWN]]
    if lines and not whole:
        lines.append(f"(the folder has over {MOST_LISTED} files, so there may be newer ones)")
    return "\n".join(lines)


def _activities(vault: Vault, context: Context, recent: list[Recent]) -> str:
    index = read_activities(vault)
    if index.problem:
        return index.problem.describe(vault)
    lines = []
    rows: dict[CrossLink, None] = {}
    own_notes = {note.path for note in recent}  # those in a shared folder, too
    for activity in index.activities:
        paths = listed_paths(vault, activity, ())
        if any(str(path) in own_notes or vault.place(path / "_").context == context.name for path in paths):
            related = index.related_to(activity)
            lines.append(f"- {activity.name}" + (f" (see also: {'; '.join(related)})" if related else ""))
            rows |= dict.fromkeys(index.cross_links_of(activity))
    return "\n".join([*lines, *(f"- {row}" for row in rows)])
