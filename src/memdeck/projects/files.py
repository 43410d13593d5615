"""Where a project's files are, and how a new one begins."""

from pathlib import Path

from memdeck import clock
from memdeck.errors import MemdeckError
from memdeck.notes.header import scalar
from memdeck.projects.state import project_folder, state_path
from memdeck.vault.context import Context, listed_names
from memdeck.vault.paths import in_any_case
from memdeck.vault.vault import Vault


def required_state_path(vault: Vault, context: Context) -> Path:
    if path := state_path(vault, vault.context(context.name) if vault.hides_context(context) else context):
        return vault.locate(path, must_exist=False) if vault.hides(path) else path
    names = listed_names(other for other in vault.visible_contexts if other.project)
    raise MemdeckError(
        f"{context.name} is no project, so it has no state, backlog or decisions.",
        f"Add `-c NAME`: {names}." if names else "`memdeck context add NAME` adds one.",
    )


def project_file(context: Context, name: str) -> Path | None:
    folder = project_folder(context)
    return folder and in_any_case(folder / name)


def decisions_folder(vault: Vault, context: Context) -> Path | None:
    if folder := project_file(context, vault.layout.decisions):
        return folder
    return context.project and (context.long_term or context.project.with_suffix(""))


def card_header(title: str, kind: str, project: str = "") -> str:
    """Only keys that a library of cards allows: one card with another would break its search."""
    today = clock.today()
    lines = [f"title: {scalar(title)}", f"type: {kind}", f"created: {today}", "origin: stated"]
    lines += [f"stated_in: {today}", *([f"project: {scalar(project)}"] if project else [])]
    return "\n".join(["---", *lines, "---", ""])


def empty_state(context: Context) -> str:
    return f"# State — {context.name}\n" if project_folder(context) else card_header(context.name, "project")
