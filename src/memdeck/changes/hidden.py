"""Keeping writes, their reports and the history within what a view shows."""

import re
from collections.abc import Iterable
from pathlib import Path

from memdeck.changes.exposure import edit_exposes, vault_exposes
from memdeck.changes.git import Repository
from memdeck.changes.git_log import Commit
from memdeck.changes.journal import Record
from memdeck.changes.plan import Plan, Step
from memdeck.errors import MemdeckError
from memdeck.vault.caller import Caller
from memdeck.vault.config import load_vault, parse_vault
from memdeck.vault.context import SHARED
from memdeck.vault.paths import real
from memdeck.vault.privacy import View, claim_in, closed_view
from memdeck.vault.text import decode
from memdeck.vault.vault import Vault


def refuse_hidden(vault: Vault, plan: Plan) -> None:
    """A hidden note may have its links repaired, and nothing else."""
    if _edit_exposes(vault, plan) or _init_exposes(plan):
        raise private_change()
    if not vault.hides_anything:
        return
    touched = (step for step in plan.steps if step.source and (step.moves or not step.keeps_time))
    if hides_scope(vault, plan.context) or any(step.source and vault.hides(step.source) for step in touched):
        raise private_change()


def _edit_exposes(vault: Vault, plan: Plan) -> bool:
    if not isinstance(vault, View):
        return False
    config = real(vault.config)
    for step in plan.steps:
        if (
            step.source
            and step.source.name in (config.name, vault.config.name)
            and real(step.source) == config
        ):
            if step.moves or step.after is None:
                return closed_view(vault).hides_anything
            texts = (decode((each and each.data) or b"", config) for each in (step.before, step.after))
            old, new = (parse_vault(vault.config, text) for text in texts)
            return edit_exposes(old, new, plan)
    return False


def _init_exposes(plan: Plan) -> bool:
    """`init` works on no view: it names every context, and may lay a second vault over private folders."""
    vault = plan.vault
    if plan.result != vault.config or not Caller.of_this_shell().is_agent:
        return False
    if not plan.steps and any(context.private for context in vault.configured):
        return True
    try:
        current = load_vault(None)
    except MemdeckError:
        return False
    return vault_exposes(current, vault)


def private_change() -> MemdeckError:
    return MemdeckError(
        "This concerns private notes, so nothing was changed.", "The person can do it in their own terminal."
    )


def hides_scope(vault: Vault, context: str) -> bool:
    """`shared` is also the scope of a change to several contexts, which its files must decide."""
    return context != SHARED and vault.hides_context(context)


def visible_steps(plan: Plan) -> list[Step]:
    return [step for step in plan.steps if not (step.keeps_time and any(map(plan.vault.hides, step.paths)))]


def hides_version(vault: Vault, path: Path | None, contents: Iterable[bytes]) -> bool:
    """Whether a file's past text is hidden: by where it was, or by whose it was then or is now."""
    if path is None or not (isinstance(vault, View) and vault.hides_anything):
        return False
    claims = filter(None, map(claim_in, contents))
    return vault.lists_everything(path) or vault.hides(path) or any(vault.hides(path, c) for c in claims)


def hides_record(vault: Vault, record: Record) -> bool:
    if not vault.hides_anything:
        return False
    paths = [path for step in record.steps() if step.moves or not step.keeps_time for path in step.paths]
    return _hides_change(vault, record.change.context, paths)


def hides_commit(vault: Vault, repository: Repository, commit: Commit) -> bool:
    if not vault.hides_anything:
        return False
    names = (*commit.edited, *commit.moved, *commit.moved.values(), *commit.removed)
    scope = re.match(r"memory\((.*?)\): ", commit.subject)
    return _hides_change(vault, scope[1] if scope else SHARED, [repository.path_of(n, vault) for n in names])


def _hides_change(vault: Vault, context: str, paths: list[Path]) -> bool:
    """The subject of a change to the index or the config alone may name any activity or context."""
    only_lists = isinstance(vault, View) and all(map(vault.lists_everything, paths))
    return hides_scope(vault, context) or any(map(vault.hides, paths)) or (only_lists and context == SHARED)
