"""Markdown's backslash, so that text put into a file is not taken for the file's own structure."""

import re
import string

from memdeck.notes.page import BULLET, CODE_BLOCK, HEADING, RULE, with_plain_spaces
from memdeck.patterns import lazy
from memdeck.projects.outline import KEYED
from memdeck.vault.text import plain
from memdeck.wording import one_line

_SIGNS = re.escape(string.punctuation)
_FIRST_SIGN = lazy(f"[{_SIGNS}]")
_ESCAPED = lazy(rf"^([^{_SIGNS}]*+)\\(?=[{_SIGNS}])")
_OPENS_BLOCK = lazy(r"#{1,6}(?:\s|$)|```|~~~|[-=*_]++\s*+$")
_LOOKS_DONE = lazy(r"\[[ xX/-]\](?:\s|$)|~~.*~~$")
_SIGNLESS_BULLETS = lazy(r"(?:• ?|[–—] )*+")
_CODE_OR_LINE = lazy(rf"{CODE_BLOCK}|.+", re.M)


def as_item(text: str) -> str:
    """One line, which `from_item` gives back."""
    line = _SIGNLESS_BULLETS.sub("", one_line(text), count=1)
    is_markup = _is_structure(line) or any(p.match(line) for p in (BULLET, _LOOKS_DONE, _ESCAPED))
    return (_escaped(line) if is_markup else line).replace("<!--", r"<\!--")


def from_item(written: str) -> str:
    return _ESCAPED.sub(r"\1", written.replace(r"<\!--", "<!--"))


def as_prose(text: str) -> str:
    """Lists and closed code fences stay what they are."""

    def written(found: re.Match[str]) -> str:
        is_closed_code = found["fence"] and found["open_code"] is None
        return found[0] if is_closed_code else "\n".join(map(_prose_line, found[0].split("\n")))

    return _CODE_OR_LINE.sub(written, plain(text).strip())


def _prose_line(line: str) -> str:
    if key := KEYED.match(with_plain_spaces(line)):
        line = line[: key.end("key")] + line[key.end("key") :].replace(":", r"\:", 1)
    elif _is_structure(line.strip()):
        line = _escaped(line)
    return line.replace("<!--", r"<\!--")


def _is_structure(line: str) -> bool:
    return any(pattern.match(line) for pattern in (_OPENS_BLOCK, HEADING, KEYED)) or bool(
        RULE.fullmatch(line)
    )


def _escaped(line: str) -> str:
    return _FIRST_SIGN.sub(r"\\\g<0>", line, count=1)
