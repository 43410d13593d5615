"""Mending frontmatter whose only fault is a value that needs quotes, such as `title: a: b` or `- @ann`."""

import re

from memdeck.notes.header import load_mapping, read_header, scalar

# A value that opens as a list, a mapping or a quotation may be a broken one, and only its author knows.
_VALUE = r"""[ \t]++(?P<value>(?![\[{"'])[^\r\n]*\S)"""
_KEY = r"(?m)^\w[\w -]*+:"
_LIST = re.compile(rf"{_KEY}[ \t]*+\r?\n(?:[ \t]*+-.*+\n)++")
_ITEM = re.compile(rf"(?m)^[ \t]*+-{_VALUE}")
_PAIR = re.compile(_KEY + _VALUE)


def with_values_quoted(text: str) -> str | None:
    """None unless that makes the header valid, with the keys that it is read with now."""
    header = read_header(text)
    if not (header.problem and header.values):
        return None
    block = _PAIR.sub(lambda line: _quoted(line, line[0]), text[header.start : header.end])
    block = _LIST.sub(lambda items: _ITEM.sub(lambda i: _quoted(i, f"key:\n{i[0]}"), items[0]), block)
    mended = text[: header.start] + block + text[header.end :]
    after = read_header(mended)
    return mended if not after.problem and after.values.keys() == header.values.keys() else None


def _quoted(line: re.Match[str], alone: str) -> str:
    is_valid = load_mapping(alone) is not None
    return line[0] if is_valid else line[0].removesuffix(line["value"]) + scalar(line["value"])
