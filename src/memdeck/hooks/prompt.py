"""The person has typed a prompt: the one place where their words can be told from the agent's."""

import re

from memdeck.errors import MemdeckError
from memdeck.hooks.event import Event
from memdeck.vault.active import BACK, switch
from memdeck.vault.privacy import open_for, view_for
from memdeck.vault.vault import Vault

_SWITCH = re.compile(r"\s*[/$](?:memdeck-)?w(?:[ \t]+(?P<words>.*)|\s*\Z)")


def on_prompt(vault: Vault, event: Event, *, matches_keywords: bool) -> str:
    """What to add to the prompt."""
    if typed := _SWITCH.match(event.prompt):
        _follow_switch(vault, event, (typed["words"] or "").strip())
        return ""
    if not matches_keywords or not event.prompt.strip():
        return ""
    from memdeck.hooks.keywords import matching_files

    return matching_files(view_for(vault, event.caller, cwd=event.cwd), event.prompt)


def _follow_switch(vault: Vault, event: Event, words: str) -> None:
    """The skill switches too, and reports a wrong name. Only it goes back, or that would happen twice."""
    for name in dict.fromkeys([words, *words.split()[:1]] if words != BACK else []):
        try:
            context = vault.context(name.strip("\"'"))
        except MemdeckError:
            continue
        open_for(vault, event.caller, context)
        switch(vault, event.caller, context.name, cwd=event.cwd)
        return
