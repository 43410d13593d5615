"""Small pieces of text that every face words the same way."""

import os
import re
import unicodedata
from pathlib import Path

_CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"}
_UNPRINTABLE = dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000)], 0xFFFD)
_VISIBLE = _CONTROL_PICTURES | _UNPRINTABLE


def printable(text: str) -> str:
    """Control codes become visible characters, so that a note cannot drive the terminal."""
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_VISIBLE)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def cells(text: str) -> int:
    """How many columns of a terminal it takes."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text
    )


def cut(text: str, width: int) -> str:
    """As one line of at most this many columns. A link's address is the first thing to go."""
    if len(text) > width and "](" in text:
        text = re.sub(r"\]\(https?://[^\s()]*\)", "](…)", text)
    line = limit = shorten(one_line(text), max(width, 1))
    while cells(line) > max(width, 1):
        line = (limit := limit[:-1]).rstrip("… ") + "…"
    return line


def padded(text: str, width: int) -> str:
    return text + " " * (width - cells(text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def megabytes(size: int) -> str:
    return f"{size / 2**20:,.{0 if size >= 10 * 2**20 else 1}f} MB"


def span(days: int) -> str:
    for unit, length, least in (("year", 365, 730), ("month", 30, 60), ("week", 7, 14)):
        if days >= least:
            return count(days // length, unit)
    return count(days, "day")


def ago(days: int) -> str:
    if days < 0:
        return f"in {span(-days)}"
    return {0: "today", 1: "yesterday"}.get(days) or f"{span(days)} ago"


def with_tilde(path: Path | str) -> str:
    home, text = os.path.expanduser("~"), str(path)
    return "~" + text[len(home) :] if (text + os.sep).startswith(home + os.sep) else text


_QWERTY = "`qwertyuiop[]asdfghjkl;'zxcvbnm,.~QWERTYUIOP{}ASDFGHJKL:ZXCVBNM<>"
_RUSSIAN_KEYS = "ёйцукенгшщзхъфывапролджэячсмитьбюЁЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЯЧСМИТЬБЮ"


def in_other_keyboard_layout(text: str) -> str:
    """What the same keys give with the keyboard switched between English and Russian."""
    is_russian = any(character in _RUSSIAN_KEYS for character in text)
    return text.translate(
        str.maketrans(*((_RUSSIAN_KEYS, _QWERTY) if is_russian else (_QWERTY, _RUSSIAN_KEYS)))
    )
