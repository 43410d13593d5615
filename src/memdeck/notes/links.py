"""Finding the links in a file, each with the exact span of its target."""

import json
import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memdeck.notes.header import read_header
from memdeck.notes.names import folded
from memdeck.notes.prose import markdown_prose, org_prose
from memdeck.vault.paths import is_org


class Style(StrEnum):
    WIKI = "wiki"
    MARKDOWN = "markdown"
    HTML = "html"
    ORG = "org"
    CANVAS = "canvas"
    LISTED = "listed"  # a bare path in memory-index.md


class Link(NamedTuple):
    style: Style
    target: str
    """Decoded, without its heading, block or label."""
    start: int
    end: int
    wrapper: str = ""
    """What encloses the target and decides its escaping: `<`, a quote, or a space for nothing."""


_WIKI = re.compile(r"\[\[(?<!\\\[\[)([^\[\]|#\n]*+)[^\[\]\n]*+\]\]")
_DESTINATION = r"<(?P<angled>[^<>\n]++)>|(?P<bare>(?:\\.|[^\s()\\]|\([^\s()]*+\))++)"
_TITLE = r"""(?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'))?"""
_INLINE = re.compile(rf"\]\([ \t]*+(?:{_DESTINATION}){_TITLE}[ \t]*+\)")
_SPACED = re.compile(r"\]\((?P<angled>[^\s<>()\"']++(?: [^\s<>()\"']++)++)\)")
_DEFINITION = re.compile(rf"^ {{0,3}}\[(?!\^)[^\[\]\n]++\]:[ \t]*+(?:{_DESTINATION}){_TITLE}[ \t\r]*+$", re.M)
_HTML = re.compile(r"""<(?:img|a|source|video|audio)\s[^<>]*?\b(?:src|href)=(["'])(?P<bare>[^"'<>\n]++)\1""")
_ORG_BRACKETS = re.compile(r"\[\[(?:file(?:\+\w+)?:|(?=\.{0,2}/|~/))((?:\\.|[^\[\]\\\n])++)\]")
_ORG_PLAIN = re.compile(r"(?<![^\s(])file:([^\s\[\]()<>]*[^\s\[\]()<>.,;:])")
_CANVAS_STRING = re.compile(r'"(file|background|text)"\s*:\s*"((?:\\.|[^"\\])*+)"')
_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:|//")


def is_canvas(path: Path | str) -> bool:
    return str(path).lower().endswith(".canvas")


def find_links(path: Path | str, text: str) -> list[Link]:
    """Links to files, in order. Those inside code are not links."""
    if is_canvas(path):
        return list(_canvas_links(text))
    if is_org(path):
        return sorted(_org_links(org_prose(text)), key=lambda link: link.start)
    header = read_header(text)
    links = [_in_yaml(text, link) for link in _markdown_links(text[: header.end])]
    body = " " * header.body_start + markdown_prose(text[header.body_start :])
    return sorted([*links, *_markdown_links(body, header.body_start)], key=lambda link: link.start)


def linked_names(path: Path | str, text: str) -> set[str]:
    """A quick superset of the names that a note's links mention: code is not told apart."""
    links = _org_links(text) if is_org(path) else _markdown_links(text)
    return {link_name(link.target.replace("''", "'")) for link in links}


def link_name(target: str) -> str:
    return folded(target.rstrip("/").rpartition("/")[2]).removesuffix(".md")


def _markdown_links(text: str, body_start: int = 0) -> Iterator[Link]:
    for found in _WIKI.finditer(text):
        written = found[1].removesuffix("\\")  # in a table, the bar has a backslash before it
        if target := written.strip():
            start = found.start(1) + written.index(target)
            yield Link(Style.WIKI, target, start, start + len(target))
    body = text[body_start:]
    for pattern, hint in ((_INLINE, "]("), (_SPACED, "]("), (_DEFINITION, "]:"), (_HTML, "<")):
        for found in pattern.finditer(body) if hint in body else ():
            group = "angled" if found.groupdict().get("angled") else "bare"
            written = re.split(r"[#?]", found[group], maxsplit=1)[0]
            if written and not _SCHEME.match(written):
                start = body_start + found.start(group)
                style = Style.HTML if pattern is _HTML else Style.MARKDOWN
                target = unquote(re.sub(r"\\([^\w\s])", r"\1", written))
                yield Link(style, target, start, start + len(written), "<" if group == "angled" else "")


def _in_yaml(text: str, link: Link) -> Link:
    if link.style is not Style.WIKI:
        return link
    before = text[text.rfind("\n", 0, link.start) + 1 : link.start]
    quotes = re.findall(r"""(?:^|[:,\[-])\s*(["'])""", before)
    if quotes[-1:] == ["'"]:
        return link._replace(target=link.target.replace("''", "'"), wrapper="'")
    return link._replace(target=link.target.replace('\\"', '"'), wrapper='"') if quotes else link


def _org_links(text: str) -> Iterator[Link]:
    for pattern, wrapper in ((_ORG_BRACKETS, ""), (_ORG_PLAIN, " ")):
        for found in pattern.finditer(text):
            if written := found[1].partition("::")[0]:
                target = re.sub(r"\\([\[\]])", r"\1", written)
                yield Link(Style.ORG, target, found.start(1), found.start(1) + len(written), wrapper)


def _canvas_links(text: str) -> Iterator[Link]:
    for found in _CANVAS_STRING.finditer(text):
        if found[1] == "text":
            for link in _markdown_links(found[2]):
                start, end = found.start(2) + link.start, found.start(2) + link.end
                yield link._replace(start=start, end=end, wrapper=link.wrapper or '"')
            continue
        try:
            yield Link(Style.CANVAS, json.loads(f'"{found[2]}"'), *found.span(2), '"')
        except ValueError:
            continue
