"""Checks the activity index and the contexts' indexes against the notes that exist."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memdeck.activities.read import ActivityIndex, read_activities
from memdeck.cards.note_format import note_format
from memdeck.catalog.catalog import Catalog, Entry
from memdeck.doctor.checks.links import LinkCheck
from memdeck.doctor.finding import Finding, Fix, FixKind, Kind
from memdeck.hints import Action, Hint
from memdeck.notes.links import Lines, Link, Style, find_links, link_name, possible_links
from memdeck.notes.note import is_standing, read_note
from memdeck.projects.files import project_file
from memdeck.secrets.scan import find_secrets
from memdeck.vault.context import SHARED
from memdeck.vault.layout import PLAIN, Tier
from memdeck.vault.paths import NOTE_SUFFIX
from memdeck.vault.privacy import closed_view
from memdeck.vault.text import CONFIG_LIMIT, read_text, text_or_empty
from memdeck.vault.vault import Vault
from memdeck.vault.walk import at_or_below
from memdeck.wording import count, shorten

_MOST_COMPARED = 300
_WRITTEN_PATH = re.compile(rf"`([^`\n]++)`|(?<![^\s(|])([^\s(|`]+{NOTE_SUFFIX})\b")
_Named = tuple[list[tuple[str, str]], list[str]]
"""The style and target of each link, and the names that are spelled out."""


def check_activity_index(catalog: Catalog, links: LinkCheck) -> Iterator[Finding]:
    path = catalog.vault.memory_index
    index, text, listed = _activity_index(catalog)
    if index.problem:
        advice = "Search does without activities until it can be read."
        yield Finding(Kind.UNREADABLE, path, index.problem.cause, advice=advice)
    yield from (Finding(Kind.UNCLEAR_NOTE, path, warning) for warning in index.warnings)
    yield from links.findings(path, text, listed, Kind.DEAD_PATH)
    lines, known = Lines(text), [activity.name for activity in index.activities]
    mentions = {name: a.fields["related"].start for a in reversed(index.activities) for name in a.related}
    sides = [side for row in index.cross_links for side in row[:2]]
    unknown = [name for name in dict.fromkeys([*mentions, *sides]) if not index.knows(name)]
    for number, name in enumerate(unknown):
        is_cheap = max(number, len(known), len(name)) < _MOST_COMPARED
        nearest = difflib.get_close_matches(name, known, 1, 0.7) if is_cheap else []
        at = mentions.get(name, text.rfind(name) if is_cheap else -1)
        message = f"names “{shorten(name, 100)}”, which is no activity"
        offer = f"; did you mean “{nearest[0]}”?" if nearest else ""
        yield Finding(Kind.UNKNOWN_ACTIVITY, path, message + offer, lines.at(at) if at >= 0 else None)


def _activity_index(catalog: Catalog) -> tuple[ActivityIndex, str, list[Link]]:
    """Also returns its text and links. Links outside an activity may be private, so agents get none."""
    vault = catalog.vault
    index = read_activities(vault, catalog.listing)
    if index.problem or not os.path.lexists(vault.memory_index):
        return index, "", []
    text = read_text(vault.memory_index, CONFIG_LIMIT)
    others = [] if vault.hides_anything else find_links(vault.memory_index, text)
    return index, text, [*(link for activity in index.activities for link in activity.files), *others]


def check_cross_context_links(catalog: Catalog) -> Iterator[Finding]:
    """Loading one context should not bring in another. Any index may link to what is shared."""
    vault = catalog.vault
    for context in vault.contexts:
        own = [context.long_term and note_format(vault).context_index(context.name)]
        own.append(project_file(context, vault.layout.project_index))
        for index in filter(None, own):
            if context.name == SHARED or vault.place(index).context != context.name:
                continue
            text = text_or_empty(index)
            lines = Lines(text)
            for link in find_links(index, text):
                target = catalog.resolver.resolve(str(index), link)
                entry = target and catalog.entry(target.path)
                if entry and entry.context not in (context.name, SHARED):
                    message = f"links to {vault.label(entry.path)}, which is {entry.context}'s"
                    yield Finding(Kind.CROSS_CONTEXT_LINK, index, message, lines.at(link.start))


def check_unlisted_notes(catalog: Catalog, links: LinkCheck) -> Iterator[Finding]:
    vault, closed = catalog.vault, closed_view(catalog.vault)
    long_term = [
        entry for entry in catalog.entries(tier=Tier.LONG_TERM) if entry.searched and not entry.standing
    ]
    if not long_term:
        return
    paths, names = _listed(catalog, links)
    is_listed = at_or_below(paths)
    unlisted = [e for e in long_term if not is_listed(e.path) and link_name(e.path) not in names]
    belongs = catalog.memos("belongs in an index", unlisted, partial(_belongs_in_an_index, vault.whole))
    by_folder: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for entry in unlisted:
        if belongs[entry.path]:
            by_folder[entry.context, os.path.dirname(entry.path)].append(Path(entry.path))
    by_index: dict[Path, list[Path]] = defaultdict(list)
    for (context, _), notes in by_folder.items():
        by_index[note_format(vault).index_for(context, notes[0])] += notes
    for index, notes in by_index.items():
        if not closed.hides(index):  # agents read it
            notes = [note for note in notes if not closed.hides(note)]
        if notes and vault.layout is PLAIN and not index.exists():  # the person decides where indexes go
            advice = Hint(f"Make an {index.name} there, and ", Action.FIX, " fills it.")
            message = f"has no index for {count(len(notes), 'note')}"
            yield Finding(Kind.UNLISTED_NOTE, index.parent, message, advice=advice)
            continue
        can_fix = read_note(index).readable if index.exists() else note_format(vault).may_create_index
        fix = Fix(FixKind.LIST, f"list it in {vault.label(index)}", index) if can_fix else None
        yield from (Finding(Kind.UNLISTED_NOTE, note, "is in no index", fix=fix) for note in notes)


def _listed(catalog: Catalog, links: LinkCheck) -> tuple[set[str], set[str]]:
    """The files and folders that some index links to, and the names that one spells out as a path."""
    vault = catalog.vault
    paths = {links.intended_target(str(vault.memory_index), link) for link in _activity_index(catalog)[2]}
    standing = (entry for entry in catalog.entries() if entry.standing and entry.tier is not Tier.ARCHIVE)
    indexes = [entry for entry in standing if is_standing(vault, entry.path, pinned=False)]

    def without_secrets(entry: Entry) -> _Named | None:
        text = text_or_empty(entry.path)
        return None if find_secrets(text, allowed_too=True) else _named_in(entry.path, text)

    names, resolved = set[str](), catalog.index_links()
    for index, named in catalog.memos("named", indexes, without_secrets).items():
        linked, written = named or _named_in(index, text_or_empty(index))
        for style, text in linked:
            link = Link(Style(style), text, 0, 0)
            if (index, style, text) in resolved:
                paths.add(resolved[index, style, text] or links.moved_files.of(index, link))
            else:  # it is inside code
                paths.add(links.intended_target(index, link))
        names.update(written)
    above_root = set(map(str, (vault.root, *vault.root.parents)))
    return {path for path in paths if path} - above_root, names


def _named_in(index: str, text: str) -> _Named:
    linked = {(link.style.value, link.target) for link in possible_links(index, text)}
    return list(linked), list({link_name("".join(written)) for written in _WRITTEN_PATH.findall(text)})


def _belongs_in_an_index(vault: Vault, entry: Entry) -> bool:
    path = Path(entry.path)
    return not vault.is_read_only(path) and note_format(vault).belongs_in_index(path)
