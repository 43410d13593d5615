"""Moving a note with what belongs to it: its context and its Org attachments."""

import re
from pathlib import Path

from memdeck.changes.plan import Plan
from memdeck.notes.header import with_key
from memdeck.notes.note import parse_note, read_note
from memdeck.vault.context import SHARED
from memdeck.vault.layout import Tier
from memdeck.vault.paths import is_org, repository_of
from memdeck.vault.text import UnreadableError
from memdeck.wording import with_tilde

_ORG_ID = re.compile(r"^[ \t]*:ID:[ \t]+(\w\w)([\w-][\w.-]*)", re.I | re.M)


def move_note(plan: Plan, source: Path, wanted: Path) -> Path:
    target = plan.move(source, wanted)
    if is_org(source) and target.parent != source.parent:
        for first, rest in dict.fromkeys(_ORG_ID.findall(read_note(source).text)):
            attachments = source.parent / "data" / first / rest
            if attachments.is_dir() and attachments not in plan.folder_moves:
                plan.move_folder(attachments, target.parent / "data" / first / rest)
                plan.folders_to_prune += attachments.parents[:2]
    ask_before_leaving_repository(plan, source, target)
    return target


def ask_before_leaving_repository(plan: Plan, source: Path, target: Path) -> None:
    repository = repository_of(source)
    if repository and repository != repository_of(target):
        plan.question = (
            f"{plan.vault.label(source)} would leave the Git repository {with_tilde(repository)} "
            f"for {plan.vault.label(target.parent)}; its history stays behind."
        )


def keep_in_context(plan: Plan, path: Path, context: str) -> None:
    """In a shared folder, only its `context:` line makes a note a context's. A card has `project:`."""
    if context == SHARED or plan.vault.layout.has_cards or plan.vault.place(path).context != SHARED:
        return
    if set_context_line(plan, path, context) and plan.vault.place(path).tier is not Tier.ARCHIVE:
        folder = plan.vault.label(plan.vault.place(path).folder)
        notice = f"{context} has no folder for this, so it went to {folder}, marked `context: {context}`."
        if notice not in plan.notices:
            plan.notices.append(notice)


def set_context_line(plan: Plan, path: Path, context: str) -> bool:
    try:
        text = plan.read(path)
        cause = "has a header that cannot take the line"
    except UnreadableError as error:
        text, cause = None, error.cause
    if text is not None:
        if parse_note(path, text).claimed_by == context:
            return True
        marked = with_key(text, "context", context, org=is_org(path))
        before, after = parse_note(path, text), parse_note(path, marked)
        if after.claimed_by == context and after.problem == before.problem:
            plan.write(path, marked, keeps_time=True)
            return True
    plan.notices.append(f"{plan.vault.label(path)} {cause}, so it is not marked `context: {context}`.")
    return False
