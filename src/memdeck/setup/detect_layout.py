"""Detecting the layout and the contexts of an existing folder of notes. Nothing here writes."""

import json
import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.notes.file_names import fold_name, safe_name
from memdeck.notes.header import Header, load_mapping
from memdeck.notes.note import read_note
from memdeck.vault.context import SHARED
from memdeck.vault.layout import BRAIN, CONFIG_NAME, PLAIN, PROJECTS, TIERS, WORKSPACE, Layout, Tier
from memdeck.vault.paths import absolute, glob_pattern, in_any_case, is_backup_folder, is_note
from memdeck.vault.text import text_or_empty
from memdeck.vault.vault import Vault
from memdeck.vault.walk import is_skipped_name
from memdeck.wording import one_line, shorten, with_tilde

_DEEPEST_PROJECT = 3
_DESCRIPTION_LETTERS = 100
_READS_AS_STATE = re.compile(
    r"(?im)^# State [—–-] |^#+ (?:сейчас|следующий шаг|блокеры|next steps?|blockers|current focus)\s*$"
)
_CODE_PATH = re.compile(
    r"(?im)^[-*] (?:код|code): *`?((?![a-z+]+://|git@|\[)(?=[^`\n]*/|~)[^`\n]+?)(?:`.*| [—–(].*)? *$"
)
_FIRST_PROSE = re.compile(r"(?m)^[^\W\d_].*")
MOST_TO_REVIEW = 200
"""A folder with more is a collection, and nobody would walk through it note by note."""
_NUMBERING = re.compile(r"^[\W_]*(?:\d{1,3}[\W_]+)?")
_INBOX = re.compile(r"inbox|fleeting(?:-notes)?|unsorted|входящие|инбокс")
_DAILY = re.compile(r"dail(?:y|ies)(?:-notes)?|journals?|ежедневные(?:-заметки)?|ежедневник|дневник")
_ARCHIVE = re.compile(r"archives?|архив")
_NOT_A_CONTEXT = re.compile(
    r"templates?|attachments?|assets|meta|files|images|img|media|шаблоны|вложения|мета|файлы|картинки|изображения"
)
_BRAIN_FOLDERS = ("profile", "rules", "links", "projects", "journal", "inbox", "inferred")
_FEWEST_BRAIN_FOLDERS = 4
_MOST_CARDS_SAMPLED = 20


@dataclass
class FolderScan:
    layout: Layout
    contexts: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def add(self, title: str, memory: dict[str, Any], **about: str) -> None:
        """Two of one name are told apart by their group, else by a number."""
        name = free_context_name(title, about.get("group", ""), self.contexts)
        self.contexts[name] = {key: value for key, value in about.items() if value} | {"memory": memory}

    def as_config(self) -> dict[str, Any]:
        layout = {} if self.layout is TIERS else {"layout": self.layout.name}
        return {"root": ".", **layout, **self.settings, "contexts": self.contexts}


def free_context_name(title: str, group: str, taken: Container[str]) -> str:
    name = fold_name(safe_name(title))
    tries = [name, *([fold_name(safe_name(f"{group}-{name}"))] if group else [])]
    for candidate in tries:
        if candidate not in taken and candidate not in (SHARED, TIERS.discarded):
            return candidate
    return next(f"{name}-{number}" for number in count(2) if f"{name}-{number}" not in taken)


def subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as scan:
            names = [e.name for e in scan if e.is_dir(follow_symlinks=False) and not is_backup_folder(e.path)]
    except OSError:
        return []
    return [folder / name for name in sorted(names) if not is_skipped_name(name) and _fits_json(name)]


def notes_under(folder: Path) -> Iterator[Path]:
    for above, folders, files in os.walk(folder):
        folders[:] = sorted(
            n for n in folders if not (is_skipped_name(n) or is_backup_folder(f"{above}/{n}"))
        )
        names = (name for name in sorted(files) if is_note(name) and not is_skipped_name(name))
        yield from (Path(above, name) for name in names if _fits_json(above + name))


def _fits_json(name: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in name)


def config_path(root: Path, path: Path) -> str:
    """As contexts.json spells it. A bare `~` at the start would mean a home folder."""
    relative = path.relative_to(root).as_posix()
    return f"./{relative}" if relative.startswith("~") else relative


def detect_layout(root: Path) -> FolderScan:
    """The surest sign is tried first."""
    return _brain(root) or _tiers(root) or _workspace(root) or _projects(root) or scan_plain_folder(root)


class NewFolder(NamedTuple):
    """A folder or a project's card that `init` would make a context of, and that has none."""

    path: Path
    label: str
    entry: dict[str, Any]
    """As the config would have it. Its paths start at the root."""

    def is_named(self, typed: str) -> bool:
        wanted = fold_name(typed.strip())
        return len(wanted) > 1 and fold_name(self.path.name).startswith(wanted)


def new_folders(vault: Vault) -> dict[str, NewFolder]:
    """By the name that each would get. Only those with a note that the view shows."""
    root, layout, contexts = vault.root, vault.layout, vault.whole.contexts
    owned = [f for c in contexts if c.name != SHARED for f in (*c.memory_folders, c.project) if f]
    owned_or_above = {*map(str, owned), *(str(above) for f in owned for above in f.parents), *vault.places}

    def is_free(path: Path) -> bool:
        place = vault.place(path / "_")
        is_open = (
            place.context == SHARED and place.searched and place.tier not in (Tier.ARCHIVE, Tier.PERSONAL)
        )
        return is_open and str(path) not in owned_or_above

    if layout is PROJECTS:
        scan: FolderScan | None = _described(root, list(filter(is_free, _project_folders(root, root))))
    elif layout is PLAIN:
        scan = FolderScan(PLAIN)
        for project in subfolders(root / layout.projects):
            if _has(project, layout.state_file):
                scan.add(project.name, {"project": config_path(root, project)})
    else:
        scan = {TIERS: _tiers, WORKSPACE: _workspace, BRAIN: _brain}[layout](root)
    found, taken, ignored = (
        {},
        {fold_name(name) for c in contexts for name in c.names},
        glob_pattern(vault.ignore),
    )
    for name, entry in scan.contexts.items() if scan else ():
        paths = [absolute(written, root) for written in entry["memory"].values()]
        path = next((p for p in (paths[0], paths[-1]) if os.path.exists(p)), paths[0])
        if name in taken:
            name = free_context_name(name, entry.get("group", ""), taken) if entry.get("group") else ""
        if name and all(map(is_free, paths)) and not (ignored and ignored.match(vault.whole.label(path))):
            notes = [path] if is_note(path) else islice(notes_under(path), _MOST_CARDS_SAMPLED)
            if any(map(vault.exists, notes)) and not vault.hides(path):
                found[name] = NewFolder(path, vault.label(path), entry)
    return found


def _brain(root: Path) -> FolderScan | None:
    if not os.path.isfile(root / BRAIN.marker) and not _is_brain_by_hand(root):
        return None
    found = FolderScan(BRAIN)
    for card in notes_under(root / BRAIN.projects):
        header = read_note(card).header
        is_untyped = (
            not header.text("type")
            and card.parent.name == BRAIN.projects
            and card.stem.lower() not in BRAIN.standing_names
        )
        if (header.text("type") == "project" or is_untyped) and not header.text("closed_at"):
            found.add(
                BRAIN.folder_of_card(card).name,
                {"project": config_path(root, card)},
                description=_short(header.text("summary", "title")),
            )
    return found


def _is_brain_by_hand(root: Path) -> bool:
    """Its folders with no marker. `projects`, `journal` and `inbox` alone are in many a vault."""
    found = {name for name in _BRAIN_FOLDERS if os.path.isdir(root / name)}
    if any(os.path.isdir(root / tier) for tier in (TIERS.short_term, TIERS.long_term)):
        return False
    if {"profile", "rules", "links"} <= found:
        return True
    cards = (card for name in sorted(found) for card in islice(notes_under(root / name), _MOST_CARDS_SAMPLED))
    return len(found) >= _FEWEST_BRAIN_FOLDERS and any(
        read_note(card).header.text("origin") for card in cards
    )


def _tiers(root: Path) -> FolderScan | None:
    """A context for each subfolder of short-term, and for each project with a state."""
    if not any(os.path.isdir(root / tier) for tier in (TIERS.short_term, TIERS.long_term)):
        return None
    short_term, long_term, projects = (
        {fold_name(folder.name): folder for folder in subfolders(root / tier)}
        for tier in (TIERS.short_term, TIERS.long_term, TIERS.projects)
    )
    projects = {name: folder for name, folder in projects.items() if _has(folder, TIERS.state_file)}
    found = FolderScan(TIERS)
    for name, folder in (projects | short_term).items():
        is_topic = name in projects or not _NOT_A_CONTEXT.fullmatch(_topic(folder))
        if name not in (SHARED, TIERS.daily) and safe_name(name) == name and is_topic:
            memory = {
                "short_term": short_term.get(name, root / TIERS.short_term / folder.name),
                "long_term": long_term.get(name, root / TIERS.long_term / folder.name),
            } | ({"project": projects[name]} if name in projects else {})
            found.add(name, {key: config_path(root, path) for key, path in memory.items()})
    return found


def _workspace(root: Path) -> FolderScan | None:
    layout = WORKSPACE
    projects = [folder for folder in subfolders(root / layout.projects) if folder.name != layout.archive]
    has_tiers = any(os.path.isdir(root / name) for name in (layout.short_term, layout.long_term))
    if not (has_tiers and _has(root, layout.map)) and not any(_has(p, layout.state_file) for p in projects):
        return None
    found = FolderScan(layout)
    for project in projects:
        code = project / layout.code
        about = _FIRST_PROSE.search(read_note(in_any_case(project / layout.project_index)).body)
        found.add(
            project.name,
            {"project": config_path(root, project)},
            description=_short(about[0] if about else ""),
            directory=config_path(root, code if os.path.isdir(code) else project),
        )
    return found


def _projects(root: Path) -> FolderScan | None:
    projects = _project_folders(root, root)
    if not os.path.isdir(root / PROJECTS.personal) and not any(map(_is_surely_a_project, projects)):
        return None
    return _described(root, projects)


def _described(root: Path, projects: list[Path]) -> FolderScan:
    found = FolderScan(PROJECTS)
    for project in projects:
        identity = Header(load_mapping(text_or_empty(project / PROJECTS.project_card)) or {})
        code = _CODE_PATH.search(text_or_empty(in_any_case(project / PROJECTS.project_index)))
        directory = _code_directory(root, project, code[1]) if code else ""
        if code and not directory:
            found.notices.append(
                f"Could not find {code[1]}, which {project.name} names as its code. "
                f"`memdeck context add {fold_name(safe_name(project.name))} --directory DIR` sets it."
            )
        found.add(
            project.name,
            {"project": config_path(root, project)},
            description=_short(identity.text("summary", "name")),
            directory=directory,
            group=project.parent.name if root not in (project, project.parent) else "",
        )
    return found


def _code_directory(root: Path, project: Path, written: str) -> str:
    """A relative path may start at the project, at any folder above it, or at home."""
    if written.startswith(("~", "/")):
        return written
    for base in (project, *project.parents, Path.home()):
        if os.path.isdir(path := absolute(written, base)):
            return config_path(root, path) if path.is_relative_to(root) else with_tilde(path)
    return ""


def _project_folders(root: Path, folder: Path) -> list[Path]:
    """Only the root may be a project and hold others too."""
    is_project = _has(folder, PROJECTS.state_file) or _has(folder, PROJECTS.project_card)
    if folder != root and (is_project or len(folder.relative_to(root).parts) == _DEEPEST_PROJECT):
        return [folder] if is_project else []
    apart = map(fold_name, (PROJECTS.personal, PROJECTS.archive, PROJECTS.templates))
    others = {*apart, *((*PROJECTS.own_short_term, *PROJECTS.own_long_term) if is_project else ())}
    below = [sub for sub in subfolders(folder) if fold_name(sub.name) not in others]
    return [folder] * is_project + [project for sub in below for project in _project_folders(root, sub)]


def _is_surely_a_project(folder: Path) -> bool:
    """A state.md alone is not enough: it may be an ordinary note."""
    state = read_note(in_any_case(folder / PROJECTS.state_file))
    is_lone = len(list(islice(notes_under(folder), 2))) == 1
    has_project_files = any(_has(folder, name) for name in (PROJECTS.project_card, PROJECTS.instructions))
    return state.readable and (is_lone or has_project_files or bool(_READS_AS_STATE.search(state.text)))


def _has(folder: Path, name: str) -> bool:
    return os.path.isfile(in_any_case(folder / name))


def _short(description: str) -> str:
    return shorten(one_line(description), _DESCRIPTION_LETTERS)


def scan_plain_folder(root: Path) -> FolderScan:
    """Top-level folders are long-term. Only an inbox and daily notes are reviewed."""
    found, folders = FolderScan(PLAIN), subfolders(root)
    inboxes, dailies, archives, no_topics = (
        [folder for folder in folders if kind.fullmatch(_topic(folder))]
        for kind in (_INBOX, _DAILY, _ARCHIVE, _NOT_A_CONTEXT)
    )
    transient = list(dict.fromkeys([*inboxes, *dailies, *_obsidian_daily_folder(root)]))
    reviewed = [folder for folder in transient if not any(islice(notes_under(folder), MOST_TO_REVIEW, None))]
    found.notices += [
        f"{config_path(root, folder)} has over {MOST_TO_REVIEW} notes, so it counts as long-term. "
        f"To review it, add it to the short_term of {SHARED} in {CONFIG_NAME}."
        for folder in transient
        if folder not in reviewed
    ]
    for folder in folders:
        is_topic = folder not in (*transient, *archives, *no_topics) and not os.path.exists(folder / ".git")
        if is_topic and any(notes_under(folder)):
            found.add(_topic(folder), {"short_term": None, "long_term": config_path(root, folder)})
    inbox = inboxes[0] if inboxes else root / PLAIN.short_term
    for_new_notes = inbox / "New" if inboxes and inbox not in reviewed else inbox
    short_term = [config_path(root, folder) for folder in dict.fromkeys([for_new_notes, *reviewed])]
    found.contexts[SHARED] = {"memory": {"short_term": short_term}}
    if archives:
        found.settings["archive"] = config_path(root, archives[0])
    return found


def _topic(folder: Path) -> str:
    """`04 - Guides & Courses` is `guides-courses`."""
    words = re.findall(r"[^\W_]+", _NUMBERING.sub("", folder.name).lower())
    return "-".join(words) or folder.name


def _obsidian_daily_folder(root: Path) -> list[Path]:
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        settings = json.loads(text_or_empty(root / ".obsidian" / "daily-notes.json"))
        folder = absolute(settings["folder"].strip("/"), root)
        if root in folder.parents and os.path.isdir(folder):
            return [folder]
    return []
