"""Whether another config would show what this one keeps from agents."""

import os
from collections.abc import Iterator
from pathlib import Path

from memdeck.changes.plan import Plan
from memdeck.vault.active import context_at
from memdeck.vault.paths import real
from memdeck.vault.privacy import View, claim_in, claim_of_file, closed_view
from memdeck.vault.vault import Vault
from memdeck.vault.walk import walk

_ANY_FILE = "_"
"""Stands for whatever a folder holds, now or later."""


def edit_exposes(old: Vault, new: Vault, plan: Plan) -> bool:
    """Judged with nothing open, since the config holds for every conversation.

    What is hidden must also keep its owner: opening a context opens the private paths inside it.
    """
    before, after = closed_view(old), closed_view(new)
    if not before.hides_anything:
        return False
    renamed = _renamed(old, new)
    if any(c.private and not after.hides_context(renamed.get(c.name, c.name)) for c in old.configured):
        return True
    if _takes_private_directory(before, after, renamed):
        return True
    added = [f for f in _folders(new) - _folders(old) if not _is_moved_there(plan, f)]
    edited = {step.source: step.after.data for step in plan.steps if step.after and step.after.data}
    moves = plan.moves
    for path in _hidden_paths(before, added):
        claim = claim_of_file(path)
        owner = old.place(path, claim).context
        claim = claim_in(edited[path]) if path in edited else claim
        for spelling in _spellings(moves.get(path) or _moved(plan, path), added):
            if not after.hides(spelling, claim):
                return True
            if new.place(spelling, claim).context != renamed.get(owner, owner):
                return True
    return False


def vault_exposes(old: Vault, new: Vault) -> bool:
    """Whether a second vault takes in what the first one hides."""
    before, after = closed_view(old), closed_view(new)
    if not before.hides_anything:
        return False
    taken_in = map(new.inside, _hidden_paths(before, [new.root, *_folders(new)]))
    return any(path and not after.hides(path) for path in taken_in)


def _renamed(old: Vault, new: Vault) -> dict[str, str]:
    had, has = ({context.name for context in vault.configured} for vault in (old, new))
    return {(had - has).pop(): (has - had).pop()} if len(had - has) == len(has - had) == 1 else {}


def _takes_private_directory(before: View, after: View, renamed: dict[str, str]) -> bool:
    """What is said and noted there would go to the context that took it."""
    known = {(renamed.get(c.name, c.name), c.directory) for c in before.configured}
    taken = (c.directory for c in after.configured if not c.private and (c.name, c.directory) not in known)
    holders = (context_at(before, directory) for directory in taken if directory)
    return any(holder and holder.private for holder in holders)


def _folders(vault: Vault) -> set[Path]:
    return {folder for context in vault.configured for folder in context.memory_folders}


def _is_moved_there(plan: Plan, folder: Path) -> bool:
    return any(folder.is_relative_to(target) for target in plan.folder_moves.values())


def _moved(plan: Plan, path: Path) -> Path:
    for source, target in plan.folder_moves.items():
        if path.is_relative_to(source):
            return target / path.relative_to(source)
    return path


def _hidden_paths(view: View, more_folders: list[Path]) -> Iterator[Path]:
    listing = walk(view.whole)
    directories = [c.directory for c in view.configured if c.directory]
    folders = [*filter(Path.exists, _folders(view)), *directories]
    folders += [view.inside(folder) or real(folder) for folder in more_folders]
    paths = [*map(Path, (*listing.notes, *listing.attachments)), *(f / _ANY_FILE for f in folders)]
    return filter(view.hides, paths)


def _spellings(path: Path, folders: list[Path]) -> Iterator[Path]:
    """A folder that is reached through a symlink gives the files below it a second name."""
    yield path
    resolved = Path(os.path.realpath(path))
    for folder in folders:
        if resolved.is_relative_to(target := real(folder)):
            yield folder / resolved.relative_to(target)
