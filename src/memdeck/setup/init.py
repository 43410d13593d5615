"""Making a vault, or taking up a folder that already holds notes."""

import json
import os
from pathlib import Path
from typing import Any

from memdeck.changes.apply import Outcome, apply
from memdeck.changes.git import Repository, git_is_installed
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.names import safe_name
from memdeck.vault import machine
from memdeck.vault.bundled import template_folder
from memdeck.vault.caller import Caller
from memdeck.vault.config import load_vault, parse_vault
from memdeck.vault.context import SHARED
from memdeck.vault.layout import CONFIG_NAME, TIERS
from memdeck.vault.text import read_text
from memdeck.vault.walk import is_skipped_name
from memdeck.wording import with_tilde

DEFAULT_FOLDER = "~/memory"


def init_plan(folder: Path, reason: str = "") -> Plan:
    """A folder with files gets only a config; one that has a config gets nothing."""
    config = folder / CONFIG_NAME
    if config.exists():
        return adoption_plan(config)
    if folder.exists() and not folder.is_dir():
        raise MemdeckError(f"{with_tilde(folder)} is a file.", "Name a folder, or use `init --config FILE`.")
    is_empty = not folder.exists() or all(map(is_skipped_name, os.listdir(folder)))
    contexts = _contexts_in(folder)
    text = json.dumps({"root": ".", "contexts": contexts}, indent=2, ensure_ascii=False) + "\n"
    plan = Plan(parse_vault(config, text), "start the memory", reason=reason or "a new vault", result=config)
    plan.create(config, text)
    if is_empty:
        add_templates(plan)
        plan.folders_to_make += plan.vault.shared.memory_folders
        plan.report.append(f"Made a vault in {with_tilde(folder)}")
    else:
        found = ", ".join(contexts) or "none"
        plan.report.append(
            f"Took up {with_tilde(folder)} and wrote only {CONFIG_NAME}; contexts found: {found}"
        )
    return plan


def adoption_plan(config: Path) -> Plan:
    vault = load_vault(config)
    names = ", ".join(context.name for context in vault.configured) or "none yet"
    return Plan(vault, result=vault.config, report=[f"Using {with_tilde(vault.config)}; contexts: {names}"])


def add_templates(plan: Plan) -> None:
    for source in sorted(template_folder().rglob("*.md")):
        target = plan.vault.root / source.relative_to(template_folder())
        if not plan.exists(target):
            plan.create(target, read_text(source))


def establish(plan: Plan, caller: Caller, *, record: bool = True, dry_run: bool = False) -> Outcome:
    """Applies an init plan. A new vault gets a Git repository; the machine remembers the config."""
    vault = plan.vault
    if not dry_run and plan.folders_to_make and not Repository.holding(vault.root):
        if git_is_installed():
            vault.root.mkdir(parents=True, exist_ok=True)
            Repository(vault.root).run("-c", "init.defaultBranch=main", "init", "--quiet")
        else:
            plan.notices.append(
                "Git is not installed, so changes are not committed. Undo works all the same."
            )
    outcome = apply(vault, caller, lambda: plan, dry_run=dry_run)
    if record and not dry_run:
        machine.update_settings(config=str(vault.config))
    return outcome


def _contexts_in(root: Path) -> dict[str, Any]:
    """A context for each subfolder of short-term, with its namesake in long-term if there is one."""

    def subfolders(tier: str) -> dict[str, str]:
        found = sorted((root / tier).iterdir()) if (root / tier).is_dir() else []
        return {f.name.lower(): f.name for f in found if f.is_dir() and not is_skipped_name(f.name)}

    long_term = subfolders(TIERS.long_term)
    return {
        name: {
            "memory": {
                "short_term": f"{TIERS.short_term}/{spelled}",
                "long_term": f"{TIERS.long_term}/{long_term.get(name, spelled)}",
            }
        }
        for name, spelled in subfolders(TIERS.short_term).items()
        if name not in (SHARED, TIERS.daily) and safe_name(name) == name
    }
