"""Noticing keys of contexts.json that were probably meant to be known ones."""

import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

from memdeck.vault.text import BOM, CONFIG_LIMIT, read_text
from memdeck.vault.vault import Vault
from memdeck.wording import with_tilde

_TOP = "contexts root layout memory_index archive personal inbox ignore private mirrors stale_days".split()
_CONTEXT = "name description directory memory aliases group private".split()
_MEMORY = "short_term long_term project".split()
_SHORTEST_ABBREVIATION = 3
_ALIKE = 0.8


def misspelt_keys(vault: Vault) -> list[str]:
    if not vault.config.exists():
        return []
    top = json.loads(read_text(vault.config, CONFIG_LIMIT).removeprefix(BOM))
    misses = list(_misses("", top, _TOP))
    for name, entry in _section(top, "contexts").items():
        if entry and not vault.hides_context(name):
            trail = f"contexts.{name}."
            misses += _misses(trail, entry, _CONTEXT, in_memory=_MEMORY)
            misses += _misses(f"{trail}memory.", _section(entry, "memory"), _MEMORY)
    return [f"{with_tilde(vault.config)}: {miss}" for miss in misses]


def _section(values: dict[str, Any], key: str) -> dict[str, Any]:
    return next((value for name, value in values.items() if name.casefold() == key), None) or {}


def _misses(
    trail: str, values: dict[str, Any], known: list[str], in_memory: list[str] | None = None
) -> Iterator[str]:
    for key in values:
        if key.casefold() in known:
            continue
        if meant := _nearest(key, known):
            yield f'{trail}{key} is ignored. Did you mean "{meant}"?'
        elif meant := _nearest(key, in_memory or []):
            yield f'{trail}{key} is ignored. Did you mean "{meant}", inside "memory"?'


def _nearest(key: str, known: list[str]) -> str | None:
    if key.startswith(("_", "$", "/", "#")):  # the customary ways to comment a key out
        return None
    typed = re.sub(r"[\W_]", "", key.casefold())
    by_letters = {name.replace("_", ""): name for name in known}
    begun = [name for name in by_letters if len(typed) >= _SHORTEST_ABBREVIATION and name.startswith(typed)]
    found = begun or difflib.get_close_matches(typed, by_letters, 1, _ALIKE)
    return by_letters[found[0]] if found else None
