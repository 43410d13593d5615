"""Masking the secrets in whatever is handed to an agent: a result of any shape, or an error."""

import copy
from pathlib import Path
from typing import Any, TypeVar, cast

from memdeck.errors import MemdeckError
from memdeck.hints import Hint, Offer
from memdeck.secrets.scan import redact

T = TypeVar("T")


def masked(value: T) -> T:
    """Goes through containers and dataclasses' public fields. What holds no secret is not copied."""
    return cast(T, _masked(value))


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        if (text := redact(value)) == value:
            return value
        if isinstance(value, Hint):
            parts = cast(tuple[str | Offer, ...], _masked(value.parts))
            return hint if (hint := Hint(*parts)) == text else text
        return text
    if isinstance(value, Path):
        return value if (text := redact(str(value))) == str(value) else Path(text)
    if isinstance(value, list | tuple | set | frozenset):
        items = list(map(_masked, value))
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if isinstance(value, dict):
        pairs = list(value.items())
        return value if (masked_pairs := _masked(pairs)) is pairs else dict(masked_pairs)
    if hasattr(type(value), "__dataclass_fields__"):
        from dataclasses import fields  # slow to import, and a search's results have none

        old = {
            field.name: getattr(value, field.name)
            for field in fields(value)
            if not field.name.startswith("_")
        }
        if (new := _masked(old)) is not old:
            value = copy.copy(value)
            for name, item in new.items():
                object.__setattr__(value, name, item)  # it may be frozen
    return value


def mask_error(error: MemdeckError) -> None:
    error.args = masked(error.args)
    vars(error).update(masked(vars(error)))
