"""Joining two versions of contexts.json, key by key."""

import json
import re
from pathlib import Path
from typing import Any

from memdeck.errors import MemdeckError
from memdeck.vault.config import parse_vault
from memdeck.vault.text import BOM, line_end

_ABSENT = object()


def joined_config(config: Path, base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, list[str]] | None:
    """The text, and the keys on which the sides collide, which keep our value. None if it would not load."""
    collisions: list[str] = []
    try:
        was, mine, other = (json.loads(data) for data in (base or b"{}", ours, theirs))
        values = _joined(was, mine, other, (), collisions)
        text = ours.decode() if values == mine else _written_like(ours.decode(), values)
        parse_vault(config, text)
        return text.encode(), collisions
    except (ValueError, RecursionError, MemdeckError):
        return None


def _joined(was: Any, mine: Any, other: Any, trail: tuple[str, ...], collisions: list[str]) -> Any:
    if other in (was, mine):
        return mine
    if mine == was:
        return other
    if isinstance(mine, dict) and isinstance(other, dict):
        sides = (was if isinstance(was, dict) else {}, mine, other)
        members = {}
        for key in mine | other:
            before, my_value, other_value = (side.get(key, _ABSENT) for side in sides)
            members[key] = _joined(before, my_value, other_value, (*trail, key), collisions)
        return {key: value for key, value in members.items() if value is not _ABSENT}
    if isinstance(mine, list) and isinstance(other, list):
        old = was if isinstance(was, list) else [was]
        kept = [item for item in mine if item in other or item not in old]
        return kept + [item for item in other if item not in mine and item not in old]
    collisions.append(".".join(trail))
    return mine


def _written_like(model: str, values: Any) -> str:
    indented = re.search(r"\n([ \t]+)\S", model)
    text = json.dumps(values, ensure_ascii=False, indent=indented[1] if indented else 2) + "\n"
    return (BOM if model.startswith(BOM) else "") + text.replace("\n", line_end(model))
