"""What `search` does, shared by the short path and by click."""

import sys
from contextlib import ExitStack
from typing import Any

from memdeck.changes.lock import crash_warnings
from memdeck.cli.output import has_colour, is_dumb_terminal, paint, say_json, warn
from memdeck.search.index import Index, Progress
from memdeck.search.query import parse_query
from memdeck.search.report import report
from memdeck.search.results import Results
from memdeck.search.scope import Filters
from memdeck.search.search import DEFAULT_LIMIT, problems, search
from memdeck.vault.active import active_context
from memdeck.vault.caller import Caller
from memdeck.vault.context import Context
from memdeck.vault.privacy import view_for
from memdeck.vault.vault import Vault
from memdeck.wording import count


def print_search(vault: Vault, words: list[str], named: str | None, limit: int, *, as_json: bool) -> None:
    caller = Caller.of_this_shell()
    vault = view_for(vault, caller)
    filters = Filters(vault.context(named).name if named else None)
    active = active_context(vault, caller, named)
    text = " ".join(word.strip() for word in words)
    parse_query(text)  # what cannot be asked is refused before any indexing
    results = answer(fresh_index(vault), text, filters, limit or DEFAULT_LIMIT, active)
    print_results(vault, results, as_json=as_json)


def fresh_index(vault: Vault, *, from_scratch: bool = False) -> Index:
    index = Index(vault)
    if from_scratch:
        index.clear()
    with ExitStack() as stack:
        bars: list[Any] = []

        def show(progress: Progress) -> None:
            if not bars:
                from click import progressbar

                label = f"Indexing {count(progress.total, 'note')}"
                bar = progressbar(
                    length=progress.total, label=label, file=sys.stderr, hidden=is_dumb_terminal()
                )
                bars.append(stack.enter_context(bar))
            bars[0].update(progress.done - bars[0].pos)

        index.refresh(show)
    warn([*crash_warnings(vault), *(problem.describe(vault) for problem in problems(index))])
    return index


def answer(index: Index, text: str, filters: Filters, limit: int, active: Context | None) -> Results:
    results = search(index, text, filters, limit=limit, active=active.name if active else None)
    warn(results.notices)
    return results


def print_results(vault: Vault, results: Results, *, as_json: bool) -> None:
    if as_json:
        say_json(results.as_json())
    else:
        print(report(vault, results, paint if has_colour(sys.stdout) else None))
