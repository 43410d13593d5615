"""The brief: what a person or an agent needs to resume work in a context. It reads only a few files."""

import heapq
import os
import re
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memdeck import clock
from memdeck.activities.listed_files import listed_paths
from memdeck.activities.read import CrossLink, read_activities
from memdeck.brief.budget import Section, clipped, fit, room_left
from memdeck.capture.transcripts import expiry_warning
from memdeck.cards import briefing
from memdeck.lazy_regex import lazy
from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.notes.note import is_standing, read_note, stem
from memdeck.notes.page import CODE_BLOCK
from memdeck.notes.section_names import Topic
from memdeck.projects.adr import decision_files, rejected_options
from memdeck.projects.files import decisions_folder, project_file, read_owner
from memdeck.projects.state import NO_STATE, State, read_state, state_path
from memdeck.projects.unsaved import Unsaved, unsaved_work
from memdeck.projects.work_directory import commits_since
from memdeck.review.log import due_message, read_log
from memdeck.secrets.scan import redact
from memdeck.today.tasks import own_tasks
from memdeck.vault import machine
from memdeck.vault.context import SHARED, Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import in_any_case
from memdeck.vault.text import UnreadableError
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, walk_folders
from memdeck.wording import ago, one_line, printable, shorten, with_tilde

_NEWEST_SHOWN = 5
_PROFILE = Section("About the person", "")
_LEAST_PROFILE_BYTES = 1200
_LIST_BYTES = 3500
_TOP_HEADING = r"^##?[ \t\xa0](?P<title>.*)\n*"
_HEADING = lazy(_TOP_HEADING, re.M)
_CODE_OR_HEADING = lazy(f"{CODE_BLOCK}|{_TOP_HEADING}", re.M)
_TITLE = lazy(r"\A\s*+(?:#[ \t\xa0].*|.++\n={3,}+)")
_DECISIONS_SHOWN = 5
_REJECTED_BYTES = 450
_TASKS_SHOWN = 5
_MOST_DECISIONS_READ = 60
_MOST_LISTED = 600
_MOST_NOTES_READ = 60
_LARGEST_READ = 200_000


class Brief(NamedTuple):
    context: Context
    state: State | None
    text: str
    notices: list[str]
    owner: str = ""
    unsaved: Unsaved | None = None

    @property
    def revision(self) -> str | None:
        """None for a context that has no project."""
        return self.state.revision if self.state else NO_STATE if self.context.project else None

    @property
    def next_steps(self) -> list[str]:
        return self.state.next_steps if self.state else []

    @property
    def blockers(self) -> list[str]:
        return self.state.blockers if self.state else []

    def as_json(self) -> dict[str, Any]:
        context = self.context
        return {
            "context": context.name,
            **context.folders_as_json(),
            "next_steps": self.next_steps,
            "blockers": self.blockers,
            "owner": self.owner or None,
            "revision": self.revision,
            "unsaved": self.unsaved and self.unsaved.as_json(),
            "text": self.text,
        }


class RecentNote(NamedTuple):
    day: date
    title: str
    path: str
    standing: bool
    modified: float
    is_dated: bool
    """Whether `day` is from its header or its name."""


def make_brief(vault: Vault, context: Context) -> Brief:
    state = read_state(vault, context)
    recent, is_complete = recent_notes(vault, context)
    notices = ([state.problem] if state and state.problem else []) + directory_notices(vault, context)
    try:
        owner = clipped(read_owner(vault, context), 200)
    except UnreadableError as error:
        owner = ""
        notices.append(f"{error.message} {error.hint}")
    layout, work = vault.layout, unsaved_work(vault, context)
    *steps, last = _state_sections(vault, context, state, owner)
    sections = [
        Section("", _heading(vault, context)),
        *steps,
        Section("Unsaved work", work.quoted(commits_since(vault, context, work.since)) if work else ""),
        last,
        _file_section(vault, "Instructions", project_file(context, layout.instructions)),
        _PROFILE,
        _file_section(vault, "Project index", project_file(context, layout.project_index)),
        Section("More in this project", _project_parts(vault, context)),
        Section("Rules", briefing.rules(vault, context)),
        Section("Open tasks", _open_tasks(vault, context, recent)),
        Section("Latest decisions", _latest_decisions(vault, context)),
        Section("Due", "\n".join(reminders(vault, context, recent))),
        Section("Newest short-term notes", _newest(vault, recent, is_complete=is_complete)),
        _file_section(
            vault, "Long-term index", context.long_term and context.long_term / layout.context_index
        ),
        Section("Related activities", _activities(vault, context, recent), vault.label(vault.memory_index)),
    ]
    return Brief(context, state, _fitted(vault, sections), notices, owner, work)


def general_brief(vault: Vault) -> str:
    """For an agent outside every context: the profile, the shared rules and the contexts."""
    heading = f"# No context is active here\nMemory: {with_tilde(vault.root)}"
    contexts = [
        " · ".join(
            filter(None, [c.name, clipped(one_line(c.description), 100), with_tilde(c.directory or "")])
        )
        for c in vault.contexts
    ]
    listed = (
        "".join(f"- {line}\n" for line in contexts) + "Each has a brief: `switch` to it, or run `w NAME`."
    )
    shared = vault.named(SHARED)
    rules = briefing.rules(vault, shared) if shared else ""
    return _fitted(
        vault, [Section("", heading), _PROFILE, Section("Rules", rules), Section("Contexts", listed)]
    )


def _fitted(vault: Vault, sections: list[Section]) -> str:
    """The profile gets the room that the other sections leave."""
    shown = [Section(*map(printable, section)) for section in sections]
    shown[sections.index(_PROFILE)] = _profile_section(vault, max(room_left(shown), _LEAST_PROFILE_BYTES))
    return fit(shown)


def directory_notices(vault: Vault, context: Context) -> list[str]:
    if not context.directory or os.path.isdir(context.directory):
        return []
    return [
        f"The directory of {context.name}, {with_tilde(context.directory)}, is missing. "
        f"Create it, or correct it in {with_tilde(vault.config)}."
    ]


def reminders(
    vault: Vault, context: Context, recent: list[RecentNote], person: str = "the person"
) -> list[str]:
    """`person` is what to call them: an agent reads the brief."""
    due = [_due(vault, recent), briefing.waiting_in_inbox(vault, context, person), expiry_warning(vault)]
    return [line for line in due if line]


def _open_tasks(vault: Vault, context: Context, recent: list[RecentNote]) -> str:
    """Those with a date first. The next steps have their own section."""
    tasks = [
        task for task in own_tasks(vault, context, [note.path for note in recent]) if not task.is_next_step
    ]
    lines = [
        f"- {shorten(task.text, 120)} ({f'due {task.due}, ' if task.due else ''}id {task.id})"
        for task in tasks[:_TASKS_SHOWN]
    ]
    return "\n".join([*lines, *(["(`memdeck tasks` lists them all)"] if tasks[_TASKS_SHOWN:] else [])])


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


def _state_sections(vault: Vault, context: Context, state: State | None, owner: str) -> list[Section]:
    owned = f"\nOwner: {owner}" if owner else ""
    if state is None:
        path = state_path(vault, context)
        where = path and f"No next step is saved yet; it is read from {vault.label(path)}."
        return [Section("", f"{where}\nRevision: {NO_STATE}{owned}" if where else "")]
    source = vault.label(state.path)
    if state.problem or state.modified is None:
        return [Section("", f"{state.problem}{owned}\n{state.rest}".strip())]

    def listed(items: list[str], topic: Topic) -> str:
        numbered = "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
        text = numbered if len(items) > 1 else "".join(items)
        short = clipped(text, _LIST_BYTES)
        more = "" if short == text else f"(the rest is in {source})"
        return "\n".join(filter(None, [short, more, state.remarks[topic]]))

    age = f"From {source}, changed {ago((clock.today() - state.modified).days)}."
    return [
        Section(
            "Next steps" if len(state.next_steps) > 1 else "Next step",
            listed(state.next_steps, Topic.NEXT),
        ),
        Section("Blockers", listed(state.blockers, Topic.BLOCKERS)),
        Section(
            "State", f"{age}\nRevision: {state.revision}{owned}\n\n{_demoted(state.rest)}".strip(), source
        ),
    ]


def _demoted(text: str) -> str:
    """Lowers the text's headings to level 3, below the brief's. `#` lines in code blocks stay."""
    pattern = _CODE_OR_HEADING if "```" in text or "~~~" in text else _HEADING
    return pattern.sub(lambda at: at[0] if at["title"] is None else f"### {at['title']}\n", text).strip()


def _file_section(vault: Vault, title: str, path: Path | None) -> Section:
    if path is None or not vault.exists(path := in_any_case(path)) or path.is_dir():
        return Section(title, "")
    note, source = read_note(path), vault.label(path)
    text = _demoted(_TITLE.sub("", note.body, count=1)) if note.readable else f"{source} {note.problem}."
    return Section(title, text, source)


def _profile_section(vault: Vault, room: int) -> Section:
    """The files share the room equally, and a short one leaves its part to the longer ones."""
    names = (vault.layout.profile, *vault.layout.other_profiles)
    files = [Section(*map(printable, _file_section(vault, "", vault.personal / name))) for name in names]
    said = [file._replace(text=redact(file.text)) for file in files if file.text]
    texts = {}
    for left, file in zip(
        range(len(said), 0, -1), sorted(said, key=lambda file: len(file.text.encode())), strict=True
    ):
        rest, share = f"\n(the rest is in {file.source})", room // left - 2
        fits = len(file.text.encode()) <= share
        texts[file] = file.text if fits else clipped(file.text, max(share - len(rest.encode()), 100)) + rest
        room -= len(texts[file].encode()) + 2
    return Section(
        _PROFILE.title, "\n\n".join(map(texts.__getitem__, said)), ", ".join(file.source for file in said)
    )


def _due(vault: Vault, recent: list[RecentNote]) -> str:
    days = [note.day for note in recent if not note.standing]
    log = read_log(vault.whole, since_last_review=True)
    due_on = log.due(min(days, default=None))
    if not days or due_on is None or due_on > clock.today():
        return ""
    return f"{due_message(due_on, log.last_review)} `memdeck review` walks through it."


def _newest(vault: Vault, recent: list[RecentNote], *, is_complete: bool) -> str:
    lines = [f"- {note.day} {note.title} ({vault.label(note.path)})" for note in recent[:_NEWEST_SHOWN]]
    if lines and not is_complete:
        lines.append(f"(the folder has over {_MOST_LISTED} files, so there may be newer ones)")
    return "\n".join(lines)


def _activities(vault: Vault, context: Context, recent: list[RecentNote]) -> str:
    index = read_activities(vault, FileListing())
    if index.problem:
        return index.problem.describe(vault)
    lines = [f"{vault.label(vault.memory_index)} {warning}." for warning in index.warnings[:1]]
    rows: dict[CrossLink, None] = {}
    own_notes = {note.path for note in recent}  # those in a shared folder, too
    for activity in index.activities:
        paths = listed_paths(vault, activity, ())
        if any(str(path) in own_notes or vault.place(path / "_").context == context.name for path in paths):
            related = index.related_to(activity)
            lines.append(f"- {activity.name}" + (f" (see also: {'; '.join(related)})" if related else ""))
            rows |= dict.fromkeys(index.cross_links_of(activity))
    return "\n".join([*lines, *(f"- {row}" for row in rows)])


def _project_parts(vault: Vault, context: Context) -> str:
    layout = vault.layout
    logs = project_file(context, layout.logs)
    if logs and os.path.isfile(index := in_any_case(logs / layout.log_index)):
        logs = index
    paths = [project_file(context, layout.backlog), logs]
    paths += [project_file(context, name) for name in layout.pointed_to]
    found = [path for path in paths if path and vault.exists(path)]
    return "\n".join(f"- {vault.label(path)}{'/' if os.path.isdir(path) else ''}" for path in found)


def _latest_decisions(vault: Vault, context: Context) -> str:
    files = decision_files(vault, decisions_folder(vault, context))
    if context.has_card:  # the folder holds the project's other cards too
        files = [
            path for path in files[:_MOST_DECISIONS_READ] if read_note(path).header.text("type") == "decision"
        ]
    current = (path for path in files if vault.exists(path) and vault.place(path).tier is not Tier.ARCHIVE)
    lines = []
    for path in islice(current, _DECISIONS_SHOWN):
        note = read_note(path)
        lines.append(f"- {note.title} ({vault.label(path)})")
        if rejected := rejected_options(redact(note.body)):
            lines.append(
                f"  Rejected: {clipped('; '.join(shorten(each, 100) for each in rejected), _REJECTED_BYTES)}"
            )
    return "\n".join(lines)


def recent_notes(vault: Vault, context: Context) -> tuple[list[RecentNote], bool]:
    """The newest first, and whether the whole folder was looked through."""
    # The whole vault, as filtering the listing would read every header and not only the newest.
    listing = walk_folders(vault.whole, vault.folders_for(context, Tier.SHORT_TERM), _MOST_LISTED)

    def guess(path: str) -> tuple[date, int]:
        modified = listing.notes[path][0]
        with suppress(AmbiguousDateError):
            if stem(path)[:4].isdigit() and (named := parse_date(stem(path))):
                return named, modified
        return date.fromtimestamp(modified // 10**9), modified

    cache = vault.cache_folder / f"recent-{context.name}"
    known = machine.read_cache(cache) or {}
    newest = [
        (path, listing.notes[path]) for path in heapq.nlargest(_MOST_NOTES_READ, listing.notes, key=guess)
    ]
    headers = {version: known.get(version) or _read_header(version[0]) for version in newest}
    if headers != known:
        machine.write_cache(cache, headers)
    notes = []
    for (path, stamp), (title, written, claimed_by, pinned) in headers.items():
        if vault.place(path, claimed_by)[:2] == (context.name, Tier.SHORT_TERM) and vault.exists(path):
            day = date.fromordinal(written) if written else guess(path)[0]
            standing = is_standing(vault, path, pinned=pinned)
            notes.append(RecentNote(day, title, path, standing, stamp[0] / 10**9, bool(written)))
    return sorted(notes, key=lambda recent: recent.day, reverse=True), listing.is_complete


def _read_header(path: str) -> tuple[str, int, str, bool]:
    """Cached, since importing a YAML parser takes a quarter of a switch's time."""
    note = read_note(path, most=_LARGEST_READ)
    return (
        note.title,
        note.written.toordinal() if note.written else 0,
        note.claimed_by,
        note.header.flag("pinned"),
    )
