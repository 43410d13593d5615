"""Reading a half-typed bash command line, and quoting what is to be put on it."""

import re
import shlex
from contextlib import suppress

_CURSOR = "\0"
_SPECIAL_WITHIN = {"": r"[^\w@%+=:,./~-]|(?<!^)~|~(?!/)", '"': r'["$`\\!]', "'": "'"}


def arguments(line: str) -> list[str]:
    """The words after the command's name. The last is the one at the cursor, and may be empty."""
    return _read(line)[0][1:]


def replacements(line: str, replaced: str, values: list[str]) -> list[str]:
    """bash replaces only the end of a word: what follows an open quote, a colon or an equals sign."""
    before = line.removesuffix(replaced)
    words, quote = _read(before)
    kept = len(words[-1])
    # A leading quote takes the place of the open one, so each is given one that it can spare.
    return [
        quote + re.sub(_SPECIAL_WITHIN[quote], rf"{quote}\\\g<0>{quote}", value[kept:]) for value in values
    ]


def _read(line: str) -> tuple[list[str], str]:
    """The words, and the quote that is still open."""
    for quote in _SPECIAL_WITHIN:
        with suppress(ValueError):
            return [word.removesuffix(_CURSOR) for word in shlex.split(line + _CURSOR + quote)], quote
    raise AssertionError("one of the quotes closes any line")
