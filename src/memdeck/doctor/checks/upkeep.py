"""Checks for neglect: files over their line budget, stale states, too many notes or no new ones."""

import os
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from memdeck import clock
from memdeck.catalog.catalog import Catalog
from memdeck.doctor.finding import Finding, Kind
from memdeck.git.log import read_log
from memdeck.git.repository import Repository
from memdeck.notes.note import read_note
from memdeck.projects.files import project_file, read_owner
from memdeck.projects.state import last_written, other_versions, parse_state, state_path
from memdeck.review.health import SHORT_TERM_TARGET
from memdeck.sync.conflict_copies import is_conflict_copy
from memdeck.vault.context import SHARED, Context
from memdeck.vault.layout import TIERS, Tier
from memdeck.vault.paths import is_note
from memdeck.vault.text import UnreadableError, text_or_empty
from memdeck.vault.vault import Vault
from memdeck.wording import ago, count

LINE_BUDGETS = {TIERS.project_index: 60, TIERS.state_file: 80, TIERS.instructions: 40}
_QUIET_DAYS = 21
_MOST_COMMITS = 100


def check_projects(vault: Vault) -> Iterator[Finding]:
    for context in vault.contexts:
        for name, budget in LINE_BUDGETS.items():
            path = project_file(context, name)
            if path and (lines := len(text_or_empty(path).rstrip().split("\n"))) > budget:
                yield Finding(Kind.OVER_BUDGET, path, f"has {lines:,} lines; its budget is {budget}")
        state = state_path(vault, context)
        if state and os.path.isfile(state):
            yield from _check_project_files(vault, context, state)
            written = last_written(vault, state)
            logs = project_file(context, f"{vault.layout.logs}/{vault.layout.log_index}")
            saved = max(written, last_written(vault, logs)) if logs and os.path.isfile(logs) else written
            if commits := _commits_after(vault, context, saved):
                more = "at least " * (commits == _MOST_COMMITS) + count(commits, "commit")
                message = f"was saved {ago((clock.today() - saved).days)}; the work has had {more} since"
                yield Finding(Kind.STALE_STATE, state, message)


def _check_project_files(vault: Vault, context: Context, state: Path) -> Iterator[Finding]:
    """What the brief cannot parse in the state and in `project.yaml`."""
    note = read_note(state)
    read = parse_state(state, note.text)
    if not note.problem and (warning := read.problem or read.warning):
        yield Finding(Kind.UNCLEAR_NOTE, state, warning)
    for copy in other_versions(vault, state):
        if not is_conflict_copy(copy):  # those are found with the notes
            yield Finding(Kind.CONFLICT, copy, f"may be another machine's version of {state.name}")
    try:
        read_owner(vault, context)
    except UnreadableError as error:
        card = project_file(context, vault.layout.project_card) or state
        yield Finding(Kind.UNREADABLE, card, error.cause, advice=error.hint)


def _commits_after(vault: Vault, context: Context, day: date) -> int:
    """On later days only, as the last commit often follows the save. The memory's own do not count."""
    directory = context.directory
    repository = directory and os.path.isdir(directory) and Repository.holding(directory)
    if not (directory and repository):
        return 0

    def is_work(name: str) -> bool:
        path = vault.inside(repository.top / name)
        return not path or (
            vault.place(path).tier is Tier.OTHER and not is_note(path) and path != vault.config
        )

    since = f"--since={day + timedelta(days=1)} 00:00"
    commits = read_log(repository, since, f"--max-count={_MOST_COMMITS}", "--", repository.name_of(directory))
    return sum(c.time.date() > day and any(map(is_work, (*c.edited, *c.removed))) for c in commits)


def check_note_flow(catalog: Catalog, context: str | None) -> Iterator[Finding]:
    vault, today, most = catalog.vault, clock.today(), SHORT_TERM_TARGET[1]
    short_term = vault.folder_for(vault.context(context or SHARED), Tier.SHORT_TERM)
    entries = [entry for entry in catalog.entries(context) if entry.searched]
    if (held := sum(entry.tier is Tier.SHORT_TERM for entry in entries)) > most:
        yield Finding(Kind.SHORT_TERM_FULL, short_term, f"short-term holds {held:,} notes; the aim is {most}")
    dated = [(day, entry.path) for entry in entries if (day := catalog.dates.of(entry)) <= today]
    if dated and (quiet := (today - max(dated)[0]).days) >= _QUIET_DAYS:
        yield Finding(Kind.NO_NEW_MEMORY, Path(max(dated)[1]), f"is the newest note, from {ago(quiet)}")
