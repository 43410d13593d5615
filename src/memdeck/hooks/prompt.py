"""The person has typed a prompt: the one place where their words can be told from the agent's."""

from memdeck.capture.switches import after_switch, context_meant, goes_back
from memdeck.hooks.event import Event
from memdeck.vault.active import switch
from memdeck.vault.privacy import open_for, open_previous, view_for
from memdeck.vault.vault import Vault


def on_prompt(vault: Vault, event: Event, *, matches_keywords: bool) -> str:
    """What to add to the prompt."""
    if (words := after_switch(event.prompt)) is not None:
        _follow_switch(vault, event, words)
        return ""
    if not matches_keywords or not event.prompt.strip():
        return ""
    from memdeck.hooks.keywords import matching_files

    return matching_files(view_for(vault, event.caller, cwd=event.cwd), event.prompt)


def _follow_switch(vault: Vault, event: Event, words: str) -> None:
    """The skill switches too, and reports a wrong name. Only it goes back, or that would happen twice."""
    if goes_back(words):
        open_previous(vault, event.caller)
    elif context := context_meant(vault, words):
        open_for(vault, event.caller, context)
        switch(vault, event.caller, context.name, cwd=event.cwd)
