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
_IMPORT = re.compile(r" {0,3}(?:@\S+\s*)+")
_BOLD_LABEL = re.compile(r"(\*\*|__)[^*_\n]{0,60}[^*_\n.!:]\1")
_BOLD_LEVEL = 7
_WHOLE_RULE = re.compile(r"(?i)(?:always|never|prefer|do not|don['’]t|всегда|никогда|не)\b|.*, (?:not|а не) ")
_HARMLESS = re.compile(
    r"""(?xi)(?:(?: and|&|about|code|coding|commands|conventions|development|general|guidelines|instructions
      | memory|notes|overview|preferences|project|rules|style|workflow
      | и|заметки|инструкции|кода|команды|обзор|общие|правила|проекта?|соглашения|стиль )\ )*"""
)
_WARNS = re.compile(
    r"""(?xi)\b(?: never|no|not|don['’]?ts?|avoid\w*|forbidden|banned|prohibited|anti\w*|bad|wrong|deprecated
      | obsolete|legacy|old|outdated|rejected|mistakes|pitfalls|only
      | не|нельзя|никогда|запре\w+|анти\w+|устар\w+|ошибки|плох\w+|избега\w+|только )\b"""
)
_PARSER = MarkdownIt().enable("table")


class Statement(NamedTuple):
    title: str
    text: str
    type: str
    place: str = ""
    """Every heading above it."""


class _Heading(NamedTuple):
    level: int
    words: str

    @property
    def bears_on_meaning(self) -> bool:
        """No list could hold every way to say "not this", so only the harmless ones are listed."""
        is_file_title = self.level == 1 and len(self.words.split()) <= 2 and not _WARNS.search(self.words)
        return not is_file_title and not _HARMLESS.fullmatch(f"{self.words} ".lstrip())


class _Block(NamedTuple):
    text: str
    headings: tuple[_Heading, ...]
    lead: str
    gap: str = " "

    @property
    def said(self) -> str:
        """An item such as "Push to main" means its opposite under the heading "Never"."""
        path = " / ".join(each.words for each in self.headings if each.bears_on_meaning)
        above = " ".join(filter(None, [path and f"{path}:", self.lead]))
        return f"{above}{self.gap}{self.text}".strip()


def statements_in(text: str) -> list[Statement]:
    text = plain(text)
    header = read_header(text)
    body = _UNSAID.sub("", text[header.body_start :]).strip("\n")
    if body.strip() and (card_type := _MEMORY_TYPES.get(header.text("type"))):
        return [Statement(header.text("description", "name") or body, body.strip(), card_type)]
    globs = ", ".join(header.items("globs", "paths", separators=";"))
    scope = f"\n\nApplies to: {globs}" if globs and not header.flag("alwaysapply") else ""
    return [
        _statement(block, scope)
        for block in _blocks(body)
        if block.text and not _ONLY_POINTS.match(block.text) and len(block.said.split()) > 1
    ]


def _statement(block: _Block, scope: str) -> Statement:
    place = " / ".join(heading.words for heading in block.headings)
    title = block.said.partition("\n")[0]
    return Statement(title, block.said + scope, _type_of(f"{block.lead} {block.text}".strip()), place)


def _blocks(body: str) -> Iterator[_Block]:
    """Items and paragraphs. What ends in a colon stays with what it introduces."""
    lines = _without_imports(body)
    headings: tuple[_Heading, ...] = ()
    lead, governed = "", list[list[str]]()
    for token in _PARSER.parse("\n".join(lines)):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.type.endswith("list_close") and token.level == 0:
            lead, governed = "", []
        if not token.map or (token.level and not is_item) or token.type.endswith("list_open"):
            continue
        first, *rest = lines[slice(*token.map)]
        source = "\n".join([first, *rest]).strip()
        is_paragraph = token.type == "paragraph_open"
        if token.type == "heading_open" or (is_paragraph and _BOLD_LABEL.fullmatch(source)):
            heading = _Heading(_BOLD_LEVEL if is_paragraph else int(token.tag[1]), first.strip("#*_: "))
            headings, lead = (*(each for each in headings if each.level < heading.level), heading), ""
        elif is_item:
            item = "\n".join([_MARKER.sub("", first, count=1), dedent("\n".join(rest))]).strip()
            is_wrapped = not any(_MARKER.match(line) or "```" in line for line in rest)
            lead = "" if _stands_apart(item, governed) else lead
            governed.append([item, *rest])
            yield _Block(one_line(item) if is_wrapped else item, headings, lead)
        elif is_paragraph and source.rstrip("*").endswith(":"):
            lead = f"{lead} {one_line(source)}".strip()
        elif is_paragraph:
            yield from (_Block(one_line(each), headings, lead) for each in _SENTENCE_LINES.split(source))
            lead = ""
        elif token.type in ("fence", "code_block", "table_open", "blockquote_open"):
            is_bare = not lead and headings and not headings[-1].bears_on_meaning
            yield _Block(source, headings, headings[-1].words if is_bare else lead, gap="\n\n")
            lead = ""
        elif token.type == "hr":
            lead = ""


def _without_imports(body: str) -> list[str]:
    """Markdown would take an `@path` line for the rest of the item above it."""
    code = (token.map for token in _PARSER.parse(body) if token.type in ("fence", "code_block"))
    kept = {number for span in code if span for number in range(*span)}
    lines = enumerate(body.split("\n"))
    return ["" if number not in kept and _IMPORT.fullmatch(line) else line for number, line in lines]


def _stands_apart(item: str, earlier: list[list[str]]) -> bool:
    """Markdown goes on with a list after a blank line, where a writer has often begun another.

    Losing a lead-in reverses a rule as surely as gaining one, so the blank line alone does not decide.
    """
    if not earlier or earlier[-1][-1].strip() or item[:1].islower():
        return False
    was_tight = any(lines[-1].strip() for lines in earlier)
    return was_tight or earlier[0][0][:1].islower() or bool(_WHOLE_RULE.match(item))


def _type_of(block: str) -> str:
    kinds = {signal.kind for signal in find_signals(block)}
    if kinds == {"decision"}:
        return "decision"
    return "project" if not kinds and _DESCRIBES.match(block) else "rule"
