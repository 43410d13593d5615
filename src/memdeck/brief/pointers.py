"""The parts of a brief that only say where something is."""

import os
from itertools import islice

from memdeck.notes.note import read_note
from memdeck.projects.adr import decision_files
from memdeck.projects.files import decisions_folder, project_file
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import in_any_case
from memdeck.vault.vault import Vault

_DECISIONS_SHOWN = 5
_MOST_READ = 60


def project_parts(vault: Vault, context: Context) -> str:
    layout = vault.layout
    logs = project_file(context, layout.logs)
    if logs and os.path.isfile(index := in_any_case(logs / layout.log_index)):
        logs = index
    paths = [project_file(context, layout.backlog), logs]
    paths += [project_file(context, name) for name in layout.pointed_to]
    found = [path for path in paths if path and os.path.exists(path) and not vault.hides(path)]
    return "\n".join(f"- {vault.label(path)}{'/' if os.path.isdir(path) else ''}" for path in found)


def latest_decisions(vault: Vault, context: Context) -> str:
    files = decision_files(vault, decisions_folder(vault, context))
    if context.has_card:  # the folder holds the project's other cards too
        files = [path for path in files[:_MOST_READ] if read_note(path).header.text("type") == "decision"]
    current = (path for path in files if not vault.hides(path) and vault.place(path).tier is not Tier.ARCHIVE)
    shown = islice(current, _DECISIONS_SHOWN)
    return "\n".join(f"- {read_note(path).title} ({vault.label(path)})" for path in shown)
