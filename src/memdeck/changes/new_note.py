"""Adding a short-term note."""

import re
from collections.abc import Sequence

from memdeck import clock
from memdeck.changes.card_edits import make_card
from memdeck.changes.moving import keep_in_context
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.header import read_header, scalar, with_key, with_written_value
from memdeck.notes.names import name_for
from memdeck.notes.note import TITLE_LIMIT, is_standing
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.text import MEGABYTE, NOTE_LIMIT, plain
from memdeck.vault.vault import Vault
from memdeck.wording import one_line


def new_note(
    vault: Vault, context: Context, title: str, body: str = "", tags: Sequence[str] = (), reason: str = ""
) -> Plan:
    title = checked_title(title)
    wanted = vault.folder_for(context, Tier.SHORT_TERM) / f"{name_for(vault.layout, title)}.md"
    plan = Plan(vault, context=context.name, reason=reason or "new note")
    is_card = vault.layout.has_cards
    path = plan.result = plan.create(wanted, note_text(title, body, tags, dated=not is_card))
    if is_card:
        make_card(plan, path, context.name, vouched_for=False)
    else:
        keep_in_context(plan, path, context.name)
    plan.action = f"add {path.stem}"
    plan.report.append(f"Added to {context.name}: {vault.label(path)}")
    if is_standing(vault, path, pinned=False):
        plan.notices.append(
            f"A note named {path.name} counts as always in use, so it will never come up for review. "
            "`memdeck move` renames it."
        )
    return plan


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
    if given := [tag for typed in tags for tag in re.findall(r"[^\s,;#][^,;]*", typed)]:
        listed = dict.fromkeys(map(one_line, [*header.items("tags"), *given]))
        text = with_written_value(text, "tags", f"[{', '.join(map(scalar, listed))}]")
    if len(text.encode(errors="replace")) > NOTE_LIMIT:
        raise MemdeckError(f"The note is larger than {NOTE_LIMIT // MEGABYTE} MB.", "Split it up.")
    return text
