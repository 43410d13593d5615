"""Markdown's backslash, so that text put into a file is not taken for the file's own structure."""

import re
import string

from memdeck.patterns import lazy
from memdeck.projects.outline import BULLET, FENCES, HEADING, KEYED
from memdeck.vault.text import plain
from memdeck.wording import one_line

_SIGNS = re.escape(string.punctuation)
_FIRST_SIGN = lazy(f"[{_SIGNS}]")
_ESCAPED = lazy(rf"^([^{_SIGNS}]*+)\\(?=[{_SIGNS}])")
_OPENS_BLOCK = lazy(r"#{1,6}(?:\s|$)|```|~~~|[-=*_]++\s*+$")
_TICK_BOX = lazy(r"\[[ xX]\](?:\s|$)")


def as_item(text: str) -> str:
    """One line, which `from_item` gives back."""
    line = one_line(text).lstrip("• ")
    is_markup = _is_structure(line) or any(p.match(line) for p in (BULLET, _TICK_BOX, _ESCAPED))
    return (_escaped(line) if is_markup else line).replace("<!--", r"<\!--")


def from_item(written: str) -> str:
    return _ESCAPED.sub(r"\1", written.replace(r"<\!--", "<!--"))


def as_prose(text: str) -> str:
    """Lists and closed code fences stay what they are."""
    lines = plain(text).strip().split("\n")
    fences = [at for at, line in enumerate(lines) if line.lstrip().startswith(FENCES)]
    code = {at for start, end in zip(fences[::2], fences[1::2], strict=False) for at in range(start, end + 1)}
    return "\n".join(line if at in code else _prose_line(line) for at, line in enumerate(lines))


def _prose_line(line: str) -> str:
    if key := KEYED.match(line.replace("\N{NO-BREAK SPACE}", " ")):
        line = line[: key.end("key")] + line[key.end("key") :].replace(":", r"\:", 1)
    elif _is_structure(line.strip()):
        line = _escaped(line)
    return line.replace("<!--", r"<\!--")


def _is_structure(line: str) -> bool:
    return any(pattern.match(line) for pattern in (_OPENS_BLOCK, HEADING, KEYED))


def _escaped(line: str) -> str:
    return _FIRST_SIGN.sub(r"\\\g<0>", line, count=1)
