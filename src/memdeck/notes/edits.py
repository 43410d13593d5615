"""Creating and moving notes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memdeck import clock
from memdeck.cards.note_format import note_format, with_valid_cards, yaml_list
from memdeck.catalog.catalog import Catalog
from memdeck.catalog.names import notes_named, only_one
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint
from memdeck.notes.file_names import name_for
from memdeck.notes.header import read_header, with_key, with_written_value
from memdeck.notes.links import link_name
from memdeck.notes.note import TITLE_LIMIT, is_standing, read_note
from memdeck.notes.page import BULLET
from memdeck.notes.tags import typed_tags
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import is_note, is_org
from memdeck.vault.text import MEGABYTE, NOTE_LIMIT, check_fits, check_size, plain, text_or_empty
from memdeck.vault.vault import MissingPathError, Vault
from memdeck.vault.walk import walk
from memdeck.wording import one_line

_ORG_ID = re.compile(r"^[ \t]*:ID:[ \t]+(\w\w)([\w-][\w.-]*)", re.I | re.M)


def new_note(
    vault: Vault, context: Context, title: str, body: str = "", tags: Sequence[str] = (), reason: str = ""
) -> Plan:
    title = checked_title(title)
    wanted = vault.folder_for(context, Tier.SHORT_TERM) / f"{name_for(vault.layout, title)}.md"
    plan = Plan(vault, context=context.name, reason=reason or "new note")
    notes = note_format(vault)
    path = plan.result = plan.create(wanted, note_text(title, body, tags, dated=notes.adds_date))
    notes.make_valid(plan, path, context.name, stated=False)
    notes.keep_in_context(plan, path, context.name)
    plan.action = f"add {path.stem}"
    plan.report.append(f"Added to {context.name}: {vault.label(path)}")
    if link_name(path.name) in map(link_name, walk(vault.whole).notes):  # it may capture a namesake's links
        notes.repair_references(plan, Catalog.load(vault))
    if is_standing(vault, path, pinned=False):
        plan.notices.append(
            Hint(
                f"A note named {path.name} counts as always in use, so it will never come up for review. ",
                Action.MOVE,
                " renames it.",
            )
        )
    return plan


def append_to_note(
    vault: Vault, name: str, body: str, context: str | None, active: str, reason: str = ""
) -> Plan:
    """`name` is a path, a title or a file name. Of namesakes, the one in `active` is meant."""
    if not plain(body).strip():
        raise MemdeckError("There is nothing to add.", "Give the text as the body.")
    path = _existing_note(vault, name, context, active)
    place = vault.place(path, read_note(path).claimed_by)
    if place.tier is not Tier.SHORT_TERM:
        raise MemdeckError(
            f"{vault.label(path)} is not a short-term note, so nothing was added.",
            Hint("The person can change it with ", Action.EDIT.on(vault.label(path)), "."),
        )
    check_size(path, NOTE_LIMIT)
    plan = Plan(vault, f"add to {path.stem}", place.context, reason or "more on it", result=path)
    lines, old = plain(body).strip("\n") + "\n", plain(plan.read(path))
    last = old.removesuffix("\n").rpartition("\n")[2]
    continues_list = BULLET.match(last) and BULLET.match(lines)
    plan.append(path, lines if continues_list or not last.strip() else "\n" + lines)
    check_fits(path, plan.read(path), NOTE_LIMIT)
    plan.report.append(f"Added to {vault.label(path)}")
    return with_valid_cards(plan)


def _existing_note(vault: Vault, name: str, context: str | None, active: str) -> Path:
    if is_note(name):
        with suppress(MissingPathError):
            return vault.locate(name)
    named = notes_named(Catalog.load(vault).entries(context), name)
    if not named:
        where = f" in {context}" if context else ""
        raise MemdeckError(f'No note{where} is named "{name}".', "Leave out `append` to start a new one.")
    named = [entry for entry in named if entry.tier is Tier.SHORT_TERM] or named
    return only_one(vault, name, [entry for entry in named if entry.context == active] or named)


def checked_title(title: str) -> str:
    title = one_line(title)
    if not title:
        raise MemdeckError("A note needs a title.", "Give it a few words.")
    if len(title) > TITLE_LIMIT:
        raise MemdeckError(f"The title is over {TITLE_LIMIT} characters long.", "Put the rest in the text.")
    return title


def note_text(title: str, body: str, tags: Sequence[str] = (), *, dated: bool = True) -> str:
    """A body that brings its own frontmatter keeps it, and gets no second block."""
    body = plain(body).strip("\n")
    text = f"{body}\n" if read_header(body + "\n").start else "---\n---\n" + (f"\n{body}\n" if body else "")
    text = with_key(text, "title", title)
    header = read_header(text)
    if dated and not header.text("date"):
        text = with_written_value(text, "date", str(clock.today()))
    if given := [tag for typed in tags for tag in typed_tags(typed)]:
        listed = dict.fromkeys(map(one_line, [*header.items("tags"), *given]))
        text = with_written_value(text, "tags", yaml_list(listed))
    if len(text.encode(errors="replace")) > NOTE_LIMIT:
        raise MemdeckError(f"The note is larger than {NOTE_LIMIT // MEGABYTE} MB.", "Split it up.")
    return text


def move_note(plan: Plan, source: Path, wanted: Path) -> Path:
    target = plan.move(source, wanted)
    if is_org(source) and target.parent != source.parent:
        for first, rest in dict.fromkeys(_ORG_ID.findall(text_or_empty(source))):
            attachments = source.parent / "data" / first / rest
            if attachments.is_dir() and attachments not in plan.folder_moves:
                plan.move_folder(attachments, target.parent / "data" / first / rest)
                plan.folders_to_prune += attachments.parents[:2]
    return target
