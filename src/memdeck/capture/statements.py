"""An instruction file cut into statements that can each stand on a card."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

from memdeck.capture.signals import find_signals
from memdeck.notes.header import read_header
from memdeck.vault.text import plain
from memdeck.wording import one_line

_MEMORY_TYPES = {"user": "rule", "feedback": "rule", "project": "project", "reference": "entity"}
_UNSAID = re.compile(r"<!-- memdeck: start -->.*?(?:<!-- memdeck: end -->|\Z)|<!--.*?(?:-->|\Z)", re.S)
_MARKER = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_ONLY_POINTS = re.compile(
    r"(?:@\S+\s*)+$|\[[^\]\n]+\]\([^)\n]+\.md\)(?: [-—–:] .*)?$|This file provides guid"
)
_DESCRIBES = re.compile(r"(?i)(?:this|это|этот)\b|\S+(?: \S+)? (?:is an?|— это) ")
_SENTENCE_LINES = re.compile(r"(?<=[.!])\n(?=[A-ZА-ЯЁ])")


class Statement(NamedTuple):
    title: str
    text: str
    type: str


def statements_in(text: str) -> list[Statement]:
    text = plain(text)
    header = read_header(text)
    body = _UNSAID.sub("", text[header.body_start :]).strip("\n")
    if body.strip() and (card_type := _MEMORY_TYPES.get(header.text("type"))):
        return [Statement(header.text("description", "name") or body, body.strip(), card_type)]
    globs = ", ".join(header.items("globs", "paths", separators=";"))
    scope = f"\n\nApplies to: {globs}" if globs and not header.flag("alwaysapply") else ""
    return [
        Statement(block.partition("\n")[0], block + scope, _type_of(block))
        for block in _blocks(body)
        if len(block.split()) > 1 and not _ONLY_POINTS.match(block)
    ]


def _blocks(body: str) -> Iterator[str]:
    """Items and paragraphs. What ends in a colon stays with each item, or the code, that it introduces."""
    lines = body.split("\n")
    heading = lead = ""
    for token in MarkdownIt().enable("table").parse(body):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.type.endswith("list_close") and token.level == 0:
            lead = ""
        if not token.map or (token.level and not is_item) or token.type.endswith("list_open"):
            continue
        first, *rest = lines[slice(*token.map)]
        source = "\n".join([first, *rest]).strip()
        if token.type == "heading_open":
            heading, lead = first.strip("# "), ""
        elif is_item:
            item = "\n".join([_MARKER.sub("", first, count=1), dedent("\n".join(rest))]).strip()
            is_wrapped = not any(_MARKER.match(line) or "```" in line for line in rest)
            # "- Push to main" means its opposite under the heading "Never".
            above = lead or (f"{heading.rstrip(':')}:" if _is_prohibition(heading) else "")
            yield f"{above} {one_line(item) if is_wrapped else item}".strip() if item else ""
        elif token.type == "paragraph_open" and source.rstrip("*").endswith(":"):
            lead = one_line(source)
        elif token.type == "paragraph_open":
            lead = ""
            yield from map(one_line, _SENTENCE_LINES.split(source))
        elif token.type in ("fence", "code_block", "table_open", "blockquote_open"):
            yield f"{lead or heading}\n\n{source}".strip()
            lead = ""


def _is_prohibition(heading: str) -> bool:
    return bool(
        re.search(r"(?i)\b(?:never|not|don['’]?ts?|avoid|forbidden|нельзя|никогда|не|запре\w+)\b", heading)
    )


def _type_of(block: str) -> str:
    kinds = {signal.kind for signal in find_signals(block)}
    if kinds == {"decision"}:
        return "decision"
    return "project" if not kinds and _DESCRIBES.match(block) else "rule"
