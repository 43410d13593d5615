"""Finding a note's header, and reading a few of its keys without a YAML parser.

Importing one would slow `w`, `brief` and `hook`. The full reader, `notes.header`, finds the header here too,
and gives the same values.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from memdeck.lazy_regex import lazy
from memdeck.vault.text import BOM
from memdeck.wording import one_line

HEADER_LIMIT = 64 * 1024
NOTHING = ("", "null", "~")
_OPENING = lazy(rf"[{BOM}\s]*+(?P<title>#[ \t].*+\s++)?(?P<fence>---++|\+\+\+)[ \t]*+\r?\n")
_CLOSING = lazy(r"^(?:---++|\.\.\.)[ \t]*+\r?(?:\n|\Z)", re.M)
_TOML_CLOSING = lazy(r"^\+\+\+[ \t]*+\r?(?:\n|\Z)", re.M)
_TOML_TABLE = lazy(r"^\[", re.M)
_TOML_KEY = lazy(r"""^(["']?[\w-]++["']?) *+=""", re.M)
_KEY_LINES = lazy(r"""\s*+(?:["']?\w[\w-]*+["']?:.*+\n?(?:(?:[ \t]|- ).*+\n?)*+)++""")
_USUAL_KEY = lazy(r"""^["']?(?:title|tags|aliases|date|дата|created|updated|context|pinned)\b""", re.I | re.M)
_PARAGRAPH = lazy(r"\n[ \t\r]*+\n(?![\s#-]|[^:\n]++:)\S")
_ENCLOSED_VALUE = lazy(r""": ++(?:"(?:[^"\\]|\\.)*+"|(?:'[^']*+')++|\[[^\[\]]*+\])""", re.S)
_MARGIN = lazy(r"^[ \t]*+(?=[^\s#])", re.M)
_ORG_PREAMBLE = lazy(rf"{BOM}?(?:(?![ \t]*+#\+begin_)[ \t]*+(?:[#:].*+)?\r?(?:\n|\Z))*+", re.I)
_ORG_KEYWORD = lazy(rf"^{BOM}?[ \t]*+(?:#\+|:)(\w++):(.*)", re.M)
_ABOVE_PROPERTIES = lazy(rf"[{BOM}\s]*+(?:#[ \t].*+\s++)?")
_PROPERTY = lazy(r"[ \t]*+(?:[-*] )?\**+(\w[\w -]{0,60}+)(?<! )\**+::\**+(?![^\s\[#])[ \t]*+(.*\S)?.*+\n?")
_PROPERTIES_LENGTH = 8000
_MOST_READ = 2 * HEADER_LIMIT
_FOLD = lazy(r"(\\\\)|\\\n *+|\\(?= )")  # YAML's escapes for long lines, which JSON lacks
_VALUE = lazy(
    r"""(?:\s|\#.*+|[&!]\S*+|[>|]\S*+|-\s|(?P<bracket>\[))*+   # comments, anchors, and a list of one
    (?: (?P<double>"(?:[^"\\]|\\[\s\S])*+")
      | '(?P<single>(?:[^']|'')*+)'
      | (?P<plain>(?:\S|\s++(?!\#))*+) )""",
    re.X,
)


class Syntax(Enum):
    YAML = auto()
    TOML = auto()
    ORG = auto()


class Block(NamedTuple):
    syntax: Syntax
    text: str
    """The text from `start` to `end`, after `normalize_whitespace`."""
    start: int
    end: int
    body_start: int
    is_closed: bool = True

    @property
    def is_too_large(self) -> bool:
        return len(self.text[: HEADER_LIMIT + 1].encode(errors="replace")) > HEADER_LIMIT

    @property
    def keys_text(self) -> str:
        """TOML's tables are not read."""
        text = self.text[:HEADER_LIMIT]
        return _TOML_TABLE.split(text, maxsplit=1)[0] if self.syntax is Syntax.TOML else text

    @property
    def margin(self) -> str:
        """What every key is indented by."""
        if self.text[:1].isalpha():
            return ""
        return str(min(_MARGIN.findall(self.keys_text), key=len, default=""))

    def as_yaml(self) -> str:
        """TOML's values are YAML's too, so only its equals signs change."""
        text = f"\n{self.keys_text}".replace(f"\n{self.margin}", "\n")[1:]
        text = text.replace("\r\n", "\n").replace("\t", "  ")
        return _TOML_KEY.sub(r"\1: ", text) if self.syntax is Syntax.TOML else text

    def org_keywords(self) -> list[tuple[str, str]]:
        return [(key.lower(), value.strip()) for key, value in _ORG_KEYWORD.findall(self.keys_text)]


def value_lines(margin: str = "") -> str:
    """A pattern for the rest of a key's line, and the lines below that belong to it."""
    return rf"[^\r\n]*+(?:(?:[ \t]*+\r?\n)++{margin}(?:[ \t]++[^\s#]|[-\]])[^\r\n]*+)*+"


def with_line_feeds(text: str) -> str:
    """Unlike `plain`, it leaves every character in its position."""
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


def normalize_whitespace(text: str) -> str:
    return with_line_feeds(text).replace("\N{NO-BREAK SPACE}", " ")


def org_block(text: str) -> Block:
    preamble = _ORG_PREAMBLE.match(normalize_whitespace(text))
    end = preamble.end() if preamble else 0
    return Block(Syntax.ORG, preamble[0] if preamble else "", 0, end, end)


def frontmatter_block(text: str) -> Block | None:
    text = normalize_whitespace(text)
    opening = _OPENING.match(text)
    if not opening:
        return None
    start, is_toml = opening.end(), opening["fence"] == "+++"
    closing = (_TOML_CLOSING if is_toml else _CLOSING).search(text, start)
    inside = text[start : closing.start()] if closing else ""
    if opening["title"] and not (_KEY_LINES.fullmatch(inside.rstrip()) and _USUAL_KEY.search(inside)):
        return None  # a horizontal rule under the title
    if closing and (is_toml or not _holds_prose(inside)):
        return Block(Syntax.TOML if is_toml else Syntax.YAML, inside, start, *closing.span())
    keys = None if is_toml else _KEY_LINES.match(text, start)
    return keys and Block(Syntax.YAML, keys[0], start, keys.end(), keys.end(), is_closed=False)


def _holds_prose(inside: str) -> bool:
    """If it does, the closing `---` is a horizontal rule in the body."""
    return bool(_PARAGRAPH.search(inside) and _PARAGRAPH.search(_ENCLOSED_VALUE.sub(":", inside)))


class Property(NamedTuple):
    key: str
    value: str
    start: int
    """Of the value."""
    end: int
    """Of the line, with its line end."""


def page_properties(text: str, at: int = 0) -> list[Property]:
    """The `key:: value` lines of Logseq and Dataview that stand at `at`, or under a title there."""
    head = text[at : at + _PROPERTIES_LENGTH]
    if "::" not in head:
        return []
    head, found = normalize_whitespace(head), []
    above = _ABOVE_PROPERTIES.match(head)
    end = above.end() if above else 0
    while (line := _PROPERTY.match(head, end)) and (end := line.end()) < _PROPERTIES_LENGTH:
        start = line.start(2) if line[2] else len(line[0].rstrip("\r\n")) + line.start()
        found.append(Property(line[1].lower(), line[2] or "", at + start, at + end))
    return found


class FastHeader(NamedTuple):
    context: str = ""
    project: str = ""
    type: str = ""
    origin: str = ""
    created: str = ""
    valid_from: str = ""
    valid_to: str = ""
    closed_at: str = ""
    valid_until: str = ""
    expires: str = ""
    superseded_by: str = ""
    status: str = ""


_FIELDS = {name.replace("_", ""): name for name in FastHeader._fields} | {
    **dict.fromkeys(("validthrough", "validtill"), "valid_until"),
    **dict.fromkeys(("expiresat", "expireson", "expiry", "expirydate"), "expires"),
    "replacedby": "superseded_by",
}
_KEY = rf"""["']?((?:{"|".join(sorted({key[:4] for key in _FIELDS}))})[\w -]{{0,12}}+)["']? *+:"""
_ENTRY = lazy(rf"^{_KEY}({value_lines()})", re.I | re.M)
_ENTRY_IN_BRACES = lazy(rf"""[{{,]\s*+{_KEY}(\s*+"[^"]*+"|[^,}}]*+)""", re.I)


def parse_fast_header(text: str | bytes) -> FastHeader:
    head = text[:_MOST_READ]
    head = head if isinstance(head, str) else head.decode(errors="replace")
    block = frontmatter_block(head)
    properties = page_properties(head, block.body_start if block else 0)
    return fast_header_of_block(block or org_block(head), properties)


def _field(key: str) -> str:
    """valid_to, valid-to and validTo are one key."""
    return _FIELDS.get(re.sub("(?<=[a-z])[-_ ](?=[a-z])", "", key.casefold().rstrip()), "")


def fast_header_of_block(block: Block, properties: Iterable[Property] = ()) -> FastHeader:
    values = {_field(entry.key): entry.value for entry in properties}
    if block.syntax is Syntax.ORG:
        values |= {_field(key): value for key, value in reversed(block.org_keywords())}
    else:
        text = block.as_yaml()
        entries = (_ENTRY_IN_BRACES if text.lstrip().startswith("{") else _ENTRY).findall(text)
        values |= {field: _scalar(written) for key, written in entries if (field := _field(key))}
    given = {key: one_line(values.get(key, "")) for key in FastHeader._fields}
    header = FastHeader(**{key: value for key, value in given.items() if value.lower() not in NOTHING})
    # `context` is kept even from an oversized header, as it may name a private context.
    return FastHeader(header.context) if block.is_too_large else header


def _scalar(written: str) -> str:
    found = _VALUE.match(written)
    assert found
    if found["double"]:
        with suppress(ValueError):
            return str(json.loads(_FOLD.sub(lambda fold: fold[1] or "", found["double"]), strict=False))
        return found["double"][1:-1]
    if found["single"] is not None:
        return found["single"].replace("''", "'")
    return found["plain"].rstrip("], \n") if found["bracket"] else found["plain"]


def read_fast_header(path: Path | str) -> FastHeader:
    with suppress(OSError, ValueError):
        stat = os.stat(path)
        if S_ISREG(stat.st_mode):
            return _read(str(path), (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))
    return FastHeader()


@lru_cache(maxsize=20_000)
def _read(path: str, stamp: tuple[int, int, int]) -> FastHeader:
    with open(path, "rb") as file:
        return parse_fast_header(file.read(_MOST_READ))
