"""A note's header: YAML frontmatter, or Org keywords. It is never dumped back whole."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from memdeck.patterns import lazy
from memdeck.vault.text import BOM, line_end, with_lines_added
from memdeck.wording import one_line

HEADER_LIMIT = 64 * 1024
DEPTH_LIMIT = 20
_OPENING = lazy(rf"{BOM}?\s*?^{BOM}?---+[ \t]*\r?\n", re.M)
_CLOSING = lazy(r"^(?:---+|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.M)
_KEY_LINE = lazy(r"""^["']?(\w[\w -]{0,60})["']?:(.*)""", re.M)
_KEY_LINES = lazy(r"\s*+(?:\w[\w-]*+:.*\n?(?:(?:[ \t]|- ).*\n?)*+)++")
_PARAGRAPH = lazy(r"\n[ \t\r]*+\n(?![\s#-]|[^:\n]++:)\S")
_VALUE_LINES = r"[^\r\n]*+(?:(?:[ \t]*+\r?\n)++(?:[ \t]++[^\s#]|-)[^\r\n]*+)*+"
_ORG_PREAMBLE = lazy(rf"{BOM}?(?:[ \t]*(?:[#:].*)?\r?(?:\n|\Z))*+")
_ORG_KEYWORD = lazy(rf"^{BOM}?[ \t]*(?:#\+|:)(\w+):(.*)", re.M)
_NOTHING = ("", "null", "~")


@dataclass(frozen=True)
class Header:
    """Keys are in lower case and scalars stay text, so `title: 1.10` is what was typed."""

    values: dict[str, Any] = field(default_factory=dict)
    start: int = 0
    end: int = 0
    body_start: int = 0
    problem: str = ""

    def text(self, *keys: str) -> str:
        for key in keys:
            value = self.values.get(key)
            if isinstance(value, list) and len(value) == 1:
                value = value[0]
            if isinstance(value, str) and value.strip().lower() not in _NOTHING:
                return one_line(value)
        return ""

    def items(self, *keys: str, separators: str = ",;") -> list[str]:
        found: list[Any] = []
        for key in keys:
            value = self.values.get(key, [])
            found += re.split(f"[{separators}]", value) if isinstance(value, str) else list(value)
        # Each text once, or YAML aliases could repeat a long one thousands of times.
        texts = dict.fromkeys(item for item in found if isinstance(item, str))
        return [text.strip() for text in texts if text.strip() not in _NOTHING]

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on", "1", "t", "да")


def read_header(text: str, *, org: bool = False) -> Header:
    return _org_header(text) if org else _frontmatter(text)


def _org_header(text: str) -> Header:
    preamble = _ORG_PREAMBLE.match(text)
    end = preamble.end() if preamble else 0
    if block := re.search(r"(?im)^[ \t]*#\+begin_", text[:end]):
        end = block.start()
    values = {key.lower(): value.strip() for key, value in reversed(_ORG_KEYWORD.findall(text, 0, end))}
    return Header(values, 0, end, end)


def _frontmatter(text: str) -> Header:
    opening = _OPENING.match(text[:200])
    if not opening:
        return Header()
    start = opening.end()
    if closing := _CLOSING.search(text, start):
        header = _read_block(text, start, closing.start(), closing.end())
        # Otherwise the closing line is only a rule further down the note.
        if not header.problem or not _PARAGRAPH.search(text, start, closing.start()):
            return header
    keys = _KEY_LINES.match(text, start)
    if not keys:
        return Header()  # a rule above the text
    header = _read_block(text, start, keys.end(), keys.end())
    return replace(header, problem="has frontmatter that is never closed")


def _read_block(text: str, start: int, end: int, body_start: int) -> Header:
    block, problem = text[start:end], ""
    if len(block) > HEADER_LIMIT:
        return Header({}, start, end, body_start, f"has more than {HEADER_LIMIT // 1024} KB of frontmatter")
    values = load_mapping(block)
    if values is None:
        if not _KEY_LINE.search(block):
            return Header()  # prose between two rules
        values = _key_by_key(block)
        cause = f"is over {DEPTH_LIMIT} levels deep" if _is_too_deep(block) else "is not valid YAML"
        problem = f"has frontmatter that {cause}"
    return Header({key.lower(): value for key, value in values.items()}, start, end, body_start, problem)


def load_mapping(block: str) -> dict[str, Any] | None:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        values = False if _is_too_deep(block) else YAMLHandler().load(block, Loader=_loader())
    except (yaml.YAMLError, UnicodeError):
        return None
    return {} if values is None else values if isinstance(values, dict) else None


def _loader() -> Any:
    """The base loader is the safe loader without its guessing of numbers, dates and booleans."""
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def _is_too_deep(block: str) -> bool:
    """Asked before loading, which recurses and would overflow the stack."""
    import yaml

    depth = 0
    try:
        for event in yaml.parse(block, _loader()) if sum(map(block.count, "[{-?:")) > DEPTH_LIMIT else ():
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > DEPTH_LIMIT:
                return True
    except (yaml.YAMLError, UnicodeError) as error:
        return "nesting depth" in str(error)  # libyaml's own, far higher limit
    return False


def _key_by_key(block: str) -> dict[str, Any]:
    """One bad value, such as `description: a: b`, does not cost the note its other keys."""
    values: dict[str, Any] = {}
    lines = list(_KEY_LINE.finditer(block))
    for line, end in zip(lines, [*(later.start() for later in lines[1:]), len(block)], strict=True):
        entry = block[line.start() : end].replace("\t", "  ")
        values |= load_mapping(entry) or {line[1].strip(): line[2].strip()}
    return values


def scalar(value: str) -> str:
    """Text as a YAML value that any reader takes for the same text."""
    words = re.fullmatch(r"[^\W\d_][\w-]*(?: [\w-]+)*", value)
    if words and value.lower() not in ("null", "true", "false", "yes", "no", "on", "off", "y", "n"):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", quoted)


def with_key(text: str, key: str, value: str, *, org: bool = False) -> str:
    """Sets one key and leaves every other byte as it is."""
    return with_written_value(text, key, value if org else scalar(value), org=org)


def with_written_value(text: str, key: str, written: str, *, org: bool = False) -> str:
    """`written` is in the header's own syntax: a date, or a list in brackets."""
    header = read_header(text, org=org)
    bom = len(BOM) if text.startswith(BOM) else 0
    line = f"#+{key}: {written}" if org else f"{key}: {written}"
    old_line = (
        rf"(?:^|(?<={BOM}))[ \t]*#\+{key}:[^\r\n]*" if org else rf"""^["']?{key}["']? *:{_VALUE_LINES}"""
    )
    if found := list(re.compile(old_line, re.I | re.M).finditer(text, header.start, header.end)):
        old = found[0 if org else -1]  # of a repeated key, the one that counts
        return text[: old.start()] + line + text[old.end() :]
    if org:
        last_line = len(text[: header.end].rstrip())
        at = text.find("\n", last_line) + 1 or len(text) if last_line > bom else bom
        return with_lines_added(text, line + "\n", at)
    if header.start:
        return with_lines_added(text, line + "\n", header.end)
    return text[:bom] + line_end(text).join(["---", line, "---", ""]) + text[bom:]
