"""The revision of each project's state that an agent was last shown."""

from contextlib import suppress

from memdeck.vault.active import terminal_state, update_terminal
from memdeck.vault.caller import Caller
from memdeck.vault.context import Context
from memdeck.vault.vault import Vault


def seen_revision(vault: Vault, caller: Caller, context: Context) -> str | None:
    return _seen(vault, caller).get(context.name)


def remember_revision(vault: Vault, caller: Caller, context: Context, revision: str | None) -> None:
    """A person's shell is not held to the brief that it printed days ago."""
    if caller.is_agent and revision and (seen := _seen(vault, caller)).get(context.name) != revision:
        with suppress(OSError):  # a sandbox may let an agent read, but not write
            update_terminal(vault, caller, revisions=seen | {context.name: revision})


def _seen(vault: Vault, caller: Caller) -> dict[str, str]:
    seen = terminal_state(vault, caller).get("revisions")
    return seen if isinstance(seen, dict) else {}
