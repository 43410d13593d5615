"""The config, against the folders that are really there."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from memdeck.changes.git import Repository
from memdeck.doctor.finding import Action, Finding, Fix
from memdeck.doctor.kinds import Kind
from memdeck.errors import MemdeckError
from memdeck.notes.catalog import Catalog
from memdeck.notes.names import folded
from memdeck.setup.survey import subfolders
from memdeck.vault.config_slips import config_slips
from memdeck.vault.context import SHARED, Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import is_note
from memdeck.vault.vault import Vault
from memdeck.wording import count, with_tilde


def of_bad_config(config: Path, error: MemdeckError) -> Finding:
    message = error.message.removeprefix(with_tilde(config)).lstrip(":, ")
    return Finding(Kind.BAD_CONFIG, config, message, advice=error.hint)


def of_config(vault: Vault) -> Iterator[Finding]:
    for miss in config_slips(vault):
        yield Finding(Kind.CONFIG_SLIP, vault.config, miss.removeprefix(f"{with_tilde(vault.config)}: "))


def of_folders(catalog: Catalog) -> Iterator[Finding]:
    vault = catalog.vault
    for problem in catalog.listing.problems:
        if os.path.islink(problem.path):
            yield Finding(Kind.NOT_FOLLOWED, Path(problem.path), problem.cause)
        elif os.path.lexists(problem.path):
            yield Finding(Kind.UNREADABLE, Path(problem.path), problem.cause, advice="Check its permissions.")
    if not os.path.isdir(vault.root):
        yield Finding(Kind.LOST_FOLDER, vault.root, "is the vault's root, and is not there")
        return
    for context in vault.visible_contexts:
        if context.directory and not os.path.isdir(context.directory):
            message = f"is where {context.name}'s work should be, so `/w` cannot go there"
            yield Finding(Kind.MISSING_FOLDER, context.directory, message)
        for folder in dict.fromkeys(context.memory_folders):
            if not os.path.isdir(folder) and (finding := _of_missing(vault, context, folder)):
                yield finding


def _of_missing(vault: Vault, context: Context, folder: Path) -> Finding | None:
    """Making a folder anew would hide that it was renamed or deleted, or that its disk is away."""
    role = f"should hold {context.name}'s memory"
    if os.path.lexists(folder):
        return Finding(Kind.LOST_FOLDER, folder, f"{role}, but is not a folder")
    if notes := _committed_notes(folder):
        advice = "If it was renamed, correct the config. If it was deleted, `git restore` brings it back."
        message = f"{role}; Git has {count(notes, 'note')} there, but it is gone"
        return Finding(Kind.LOST_FOLDER, folder, message, advice=advice)
    is_optional = _is_made_when_needed(vault, context, folder)
    if not folder.is_relative_to(vault.root):
        return None if is_optional else Finding(Kind.LOST_FOLDER, folder, f"{role}, but is not there")
    unowned = {folded(each.name): each for each in subfolders(folder.parent) if str(each) not in vault.places}
    if alike := difflib.get_close_matches(folded(folder.name), unowned, 1, 0.8):
        message = f"{role}, but is not there; was it renamed to {unowned[alike[0]].name}?"
        return Finding(Kind.MISSING_FOLDER, folder, message, advice="Rename it back, or correct the config.")
    fix = None if re.search("[:%]", vault.label(folder)) else Fix(Action.MAKE_FOLDER, "make it", folder)
    return None if is_optional else Finding(Kind.MISSING_FOLDER, folder, f"{role}, but is not there", fix=fix)


def _is_made_when_needed(vault: Vault, context: Context, folder: Path) -> bool:
    if vault.layout.keeps_memory_in_projects:
        return folder != context.project
    return context.name == SHARED or vault.place(folder / "_.md").tier is Tier.PROJECT


def _committed_notes(folder: Path) -> int:
    repository = Repository.holding(folder)
    listed = repository and repository.ask(
        "ls-tree", "-rz", "--name-only", "HEAD", "--", repository.name_of(folder)
    )
    return sum(map(is_note, (listed or "").split("\0")))
