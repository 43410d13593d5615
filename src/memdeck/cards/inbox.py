"""The inbox: what agents propose for long-term memory, outside Git and search until it is taken."""

import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memdeck.changes.new_note import checked_title, note_text
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.header import with_key
from memdeck.notes.names import name_for
from memdeck.notes.note import is_standing, read_note
from memdeck.vault.context import Context
from memdeck.vault.vault import Vault
from memdeck.vault.walk import walk_folders

Origin = Literal["stated", "inferred", "observation"]
_IGNORE_ALL = "*"


class Candidate(NamedTuple):
    path: Path
    title: str
    context: str
    origin: str

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"path": str(self.path), "box": "inbox", "quotes": []}


def propose(vault: Vault, context: Context, title: str, body: str, origin: Origin) -> Plan:
    title = checked_title(title)
    if not body.strip():
        raise MemdeckError("A proposal needs a text.", "Say what should be remembered, and why.")
    text = with_key(with_key(note_text(title, body), "context", context.name), "origin", origin)
    plan = Plan(vault, context=context.name, reason="proposed for long-term memory")
    path = plan.result = plan.create(vault.inbox / f"{name_for(vault.layout, title)}.md", text)
    _keep_out_of_git(plan, path)
    plan.action = f"propose {path.stem}"
    plan.report.append(
        f"Proposed for {context.name}: {vault.label(path)}. It waits there, outside Git and search, "
        "until the person takes it with `memdeck promote`."
    )
    return plan


def _keep_out_of_git(plan: Plan, path: Path) -> None:
    """An inbox that the person was using already goes on being tracked, but for the proposals."""
    inbox = path.parent
    ignore_file = inbox / ".gitignore"
    if not inbox.is_dir() or not any(inbox.iterdir()):
        plan.write(ignore_file, f"{_IGNORE_ALL}\n")
    elif _IGNORE_ALL not in plan.read(ignore_file).splitlines():
        literal = re.sub(r"[\\*?\[]", r"\\\g<0>", path.name)
        plan.append(ignore_file, f"/{literal}\n", opening=f"/{ignore_file.name}\n")


def waiting(vault: Vault) -> list[Candidate]:
    candidates = []
    for path in sorted(walk_folders(vault, [vault.inbox]).notes):
        note = read_note(path)
        if not (is_standing(vault, path, pinned=False) or vault.hides(path, note.claimed_by)):
            context = vault.place(path, note.claimed_by).context
            candidates.append(Candidate(Path(path), note.title, context, note.header.text("origin")))
    return candidates
