"""An agent's JSON settings: checked reading, and edits that make and prune their own containers."""

import json
from typing import Any, TypeVar

from memdeck.setup.connect.part import NotEditableError
from memdeck.vault.json_edit import Trail, value_at, with_value, without_member
from memdeck.vault.text import BOM

_Container = TypeVar("_Container", dict[str, Any], list[Any])


def container_at(text: str, keys: list[str], kind: type[_Container]) -> _Container:
    """Empty where the settings have none."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        names = [name for name, _ in pairs]
        if any(names.count(key) > 1 for key in keys):
            raise NotEditableError("names one setting twice")
        return dict(pairs)

    try:
        value = json.loads(text.removeprefix(BOM).strip() or "{}", object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise NotEditableError(f"is not plain JSON ({error})") from error
    except (ValueError, RecursionError) as error:
        raise NotEditableError("is not JSON that can be read") from error
    for depth, key in enumerate(keys, 1):
        if not isinstance(value, dict):
            break
        if any(other != key and other.casefold() == key.casefold() for other in value):
            raise NotEditableError(f'spells "{key}" in another case')
        value = value.get(key, kind() if depth == len(keys) else {})
    else:
        if isinstance(value, kind):
            return value
    raise NotEditableError(f'has an unexpected shape at "{".".join(keys)}"')


def with_nested(text: str, trail: Trail, value: Any) -> str:
    if not text.removeprefix(BOM).strip():
        text += "{}\n"
    *outer, last = trail
    if outer and value_at(text, outer) is None:
        return with_nested(text, outer, [value] if isinstance(last, int) else {last: value})
    return with_value(text, trail, value)


def without_nested(text: str, trail: Trail) -> str:
    text, outer = without_member(text, trail), trail[:-1]
    return without_nested(text, outer) if outer and not value_at(text, outer) else text
