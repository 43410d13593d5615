"""Finding the links in a file, each with the exact span of its target."""

import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memdeck.lazy_regex import lazy
from memdeck.notes.code_blocks import markdown_prose, org_prose, without_code_blocks
from memdeck.notes.file_names import fold_name
from memdeck.notes.header import read_header
from memdeck.vault.fast_header import with_line_feeds
from memdeck.vault.paths import MARKDOWN_SUFFIXES, NOTE_SUFFIX, is_mdx, is_org
from memdeck.vault.text import BOM


class Style(StrEnum):
    WIKI = "wiki"
    MARKDOWN = "markdown"
    HTML = "html"
    ORG = "org"
    CANVAS = "canvas"
    LISTED = "listed"  # a path written out in an index


class Link(NamedTuple):
    style: Style
    target: str
    """Decoded, without its heading, block or label."""
    start: int
    end: int
    wrapper: str = ""
    """What encloses the target and decides its escaping: `<`, a quote, or a space for nothing."""


WIKI_TARGET = lazy(r"(?!\[)(?:[^\[\]|#\n]++|\[[^\[\]|#\n]*+\])*+")
_WIKI_REST = r"[|#](?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+"
_WIKI = lazy(rf"\[\[(?<!\\\[\[)({WIKI_TARGET.pattern})(?:{_WIKI_REST})?\]\]")
# CommonMark's grammar. A line that goes on inside a quote begins with that quote's marks.
_MOST_PARENTHESES = 8
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_NEXT_LINE = r"\r?\n[ \t>]*+(?![\r\n])"
_GAP = rf"[ \t]*+(?:{_NEXT_LINE})?+"
_UNBRACKETED = rf"[^\0- \x7f()\\]++|\\{_PUNCTUATION}?+"
_BARE = rf"(?:{_UNBRACKETED}|\(" * _MOST_PARENTHESES + rf"(?:{_UNBRACKETED})*+" + r"\))*+" * _MOST_PARENTHESES
_DESTINATION = rf"(?:<(?P<angled>(?:[^<>\n\\]++|\\.)*+)>|(?!<)(?P<bare>{_BARE}))"
_UP_TO = rf"(?:[^{{}}\\\r\n]++|\\{_PUNCTUATION.replace('{', '{{')}?+|{_NEXT_LINE})*+"
_TITLES = "|".join(f"[{a}]{_UP_TO.format(a + b)}[{b}]" for a, b in ('""', "''", "()"))
_TITLE = rf"(?=\s){_GAP}(?:{_TITLES})"
_INLINE = lazy(rf"\({_GAP}{_DESTINATION}(?:{_TITLE})?{_GAP}\)")
# Not CommonMark, but people write it and Obsidian follows it.
_SPACED = lazy(r"\((?P<angled>[^\s<>()\"']++(?: [^\s<>()\"']++)++)\)")
_LABEL = _UP_TO.format(r"\[\]")
_DEFINITION = lazy(
    rf"^{BOM}?(?:[ \t>]|[-+*][ \t]|\d{{1,9}}+[.)][ \t])*+\[(?!\^|\s*+\])(?P<label>{_LABEL})\]:"
    rf"{_GAP}(?=\S){_DESTINATION}(?:{_TITLE})?[ \t\r]*+$",
    re.M,
)
_BRACKET = lazy(rf"\\{_PUNCTUATION}|\[[^\[\]\\\n]*+\]|[\[\]]|\n[ \t\r>]*+\n")
_BEFORE_DESTINATION = lazy(r"\](?=\((?!https?://))")
_HTML = lazy(
    r"""<(?:img|a|source|video|audio)\s[^<>]*?\b(?:src|href) ?= ?"""
    r"""(?:"([^"<>\n]++)"|'([^'<>\n]++)'|([^\s"'`=<>{]++))""",
    re.I,
)
_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_ESCAPE = lazy(rf"\\({_PUNCTUATION})|{_ENTITY}")
_PATH_PART = lazy(rf"(?:[^&\\#?]++|{_ENTITY}|\\[^#?]|(?!\\?(?:#|\?[\w-]++(?:=|$))).)*+")
"""What comes before a fragment or a query."""
_INDEX_NAMES = ("index", "_index", "main", "readme", "brain-index")
_HOME = r"(?:~|\$HOME|\$\{HOME\})/(?![/\s])"
_HOME_VARIABLE = lazy(r"\$\{?HOME", re.I)
_NOTE_SUFFIX = lazy(NOTE_SUFFIX, re.I)
_UP_TO_SUFFIX = rf"(?:[^\s`|<>\[\]*\"]|(?<![/:]) (?![~/$])){{1,400}}?{NOTE_SUFFIX}(?![\w/]|\.\w)"
_AFTER_A_GAP = r"(?<![^\s(|*\"'«“<=:`])"
_ITEM = r"^[ \t]*+(?:[-+*] |\d++[.)] |\|)"
# Names have spaces, so where a path starts is a guess. Only a guess that names a file has any effect.
_WRITTEN_PATHS = (
    lazy(rf"(?i){_AFTER_A_GAP}((?:{_HOME}|/(?![/\s])){_UP_TO_SUFFIX}|{_HOME}[^\s`|*\"'»”)>]+(?<![.,;:]))"),
    lazy(rf"(?i){_AFTER_A_GAP}([\w.][\w.-]{{0,200}}+/{_UP_TO_SUFFIX})"),
    lazy(rf"(?im){_ITEM}[ `]*+((?=[\w.]){_UP_TO_SUFFIX})"),
    lazy(rf"(?im){_ITEM}[^:|\n]*+[:|][* `]++((?=[\w.]){_UP_TO_SUFFIX})"),
    lazy(rf"(?i)`({_HOME}[^`\n]++|\w[^`\n/]*+/(?:{_UP_TO_SUFFIX}|[^`\n]*+(?<=/)))`"),
)
_WHOLE_LINK = lazy(r"\[\[[^\[\]\n]*+\](?:\[[^\[\]\n]*+\])?\]|\[[^\[\]\n]*+\](?:\([^()\n]*+\)|:.*)|\w://\S++")
_ORG_BRACKETS = lazy(r"\[\[(?:file(?:\+\w+)?:|(?=\.{0,2}/|~/))((?:\\.|[^\[\]\\\n])++)\]")
_ORG_PLAIN = lazy(r"(?<![^\s(])file:([^\s\[\]()<>]*[^\s\[\]()<>.,;:])")
_ORG_ANGLED = lazy(r"<file:([^<>\n]++)>")
_ORG_ATTACHMENT_FOLDER = lazy(r"^[ \t]*+:(?:ATTACH_)?DIR:[ \t]++([^\r\n]*\S)", re.I | re.M)
_JSON_CHARACTER = lazy(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.", re.S)
_OPENING_QUOTE = lazy(r"""(?:^|[:,\[-])\s*+(["'])""")
_QUOTE_REACH = 500
_CANVAS_STRING = lazy(r'"(file|background|text)"\s*:\s*"((?:\\.|[^"\\])*+)"')
_WINDOWS_PATH = lazy(r"\\[^\W_]")
_SCHEME = lazy(r"[A-Za-z][\w+.-]+:|//")


class Lines:
    """Maps positions in a text to line numbers."""

    def __init__(self, text: str) -> None:
        self._ends = [found.start() for found in re.finditer(r"\r\n?|\n" if "\r" in text else "\n", text)]

    def at(self, position: int) -> int:
        return bisect_left(self._ends, position) + 1


def is_canvas(path: Path | str) -> bool:
    return str(path).lower().endswith(".canvas")


def find_links(path: Path | str, text: str) -> list[Link]:
    """Links to files, in order. Those inside code are not links."""
    if is_canvas(path):
        return list(_canvas_links(text))
    text = with_line_feeds(text)
    if is_org(path):
        links = list(_org_links(org_prose(text)))
    else:
        header = read_header(text)
        links = [_in_yaml(text, link) for link in _markdown_links(text[: header.end])]
        body = " " * header.body_start + markdown_prose(text[header.body_start :], mdx=is_mdx(path))
        links += _markdown_links(body, header.body_start)
    return sorted([*links, *_written_paths(path, text)], key=lambda link: link.start)


def possible_links(path: Path | str, text: str) -> Iterator[Link]:
    """A quick superset of a note's links, in no order: code is not told apart."""
    text = with_line_feeds(text)
    links = _org_links(text) if is_org(path) else _markdown_links(text, code_is_blank=False)
    return chain(links, _written_paths(path, text))


def definitions(text: str) -> list[re.Match[str]]:
    """The lines such as `[label]: destination`. Each match has a group `label`."""
    return list(_DEFINITION.finditer(markdown_prose(with_line_feeds(text)))) if "]:" in text else []


def linked_names(path: Path | str, text: str) -> set[str]:
    targets = {link.target for link in possible_links(path, text)}
    in_yaml = {_unquoted(t, quote) for t in targets if "''" in t or '\\"' in t for quote in "'\""}
    return set(map(link_name, targets | in_yaml))


def link_name(target: str) -> str:
    """What a file and every link to it have in common."""
    name = fold_name(target.replace("\\", "/").rstrip("/").rpartition("/")[2])
    if name.endswith(MARKDOWN_SUFFIXES):
        name = name.rpartition(".")[0]
    return name.rpartition(".")[0] if name.endswith(MARKDOWN_SUFFIXES) else name  # [[a.mdx]] may be a.mdx.md


def _markdown_links(text: str, body_start: int = 0, *, code_is_blank: bool = True) -> Iterator[Link]:
    for found in _WIKI.finditer(text):
        written = found[1].removesuffix("\\")  # in a table, the bar has a backslash before it
        if target := written.strip():
            start = found.start(1) + written.index(target)
            yield Link(Style.WIKI, target, start, start + len(target))
    body = text[body_start:]
    inline_links = _inline_links if code_is_blank else _possible_inline_links
    matches = chain(
        inline_links(body) if _BEFORE_DESTINATION.search(body) else (),
        _DEFINITION.finditer(body) if "]:" in body else (),
        _HTML.finditer(body) if "<" in body else (),
    )
    for found in matches:
        group = found.lastindex or 0
        if found[group].startswith(("https://", "http://")):
            continue
        path = _PATH_PART.match(found[group])
        if path and (written := path[0]) and not _SCHEME.match(decoded := _unescaped(written)):
            style = Style.MARKDOWN if found.lastgroup else Style.HTML
            start, wrapper = body_start + found.start(group), "<" if found.lastgroup == "angled" else ""
            yield Link(style, unquote(decoded), start, start + len(written), wrapper)


def _inline_links(text: str) -> Iterator[re.Match[str]]:
    """The part in parentheses, wherever it follows a bracket that was opened in the same paragraph."""
    at = depth = 0
    while found := _BRACKET.search(text, at):
        mark, at = found[0], found.end()
        closes = (mark[0], mark[-1]) == ("[", "]") or (mark == "]" and depth > 0)
        depth = 0 if mark[0] == "\n" else max(depth + (mark == "[") - (mark == "]"), 0)
        if closes and (link := _INLINE.match(text, at) or _SPACED.match(text, at)):
            yield link
            at = link.end()


def _possible_inline_links(text: str) -> Iterator[re.Match[str]]:
    ends = (found.end() for found in _BEFORE_DESTINATION.finditer(text))
    return filter(None, (_INLINE.match(text, at) or _SPACED.match(text, at) for at in ends))


def _unescaped(written: str) -> str:
    """A path typed on Windows keeps its backslashes."""

    def character(found: re.Match[str]) -> str:
        from html import entities, unescape

        return unescape(found[0]) if found[0][1] == "#" else entities.html5.get(found[0][1:], found[0])

    if "\\" not in written and "&" not in written:
        return written
    if _WINDOWS_PATH.search(written.replace("\\\\", "")):
        return written
    return _ESCAPE.sub(lambda found: found[1] or character(found), written)


def _written_paths(path: Path | str, text: str) -> list[Link]:
    """An index may list its notes as paths, bare or in backticks. Elsewhere a path is only prose."""
    if os.path.splitext(os.path.basename(path))[0].lower() not in _INDEX_NAMES:
        return []
    if not ("~/" in text or "/`" in text or _NOTE_SUFFIX.search(text)):
        return []
    text = _WHOLE_LINK.sub(lambda found: "|" * len(found[0]), without_code_blocks(text))
    # All but the last are slow, and need a note's suffix or the home folder.
    may_match_any = "~/" in text or _NOTE_SUFFIX.search(text) or _HOME_VARIABLE.search(text)
    patterns = _WRITTEN_PATHS if may_match_any else _WRITTEN_PATHS[-1:]
    spans = dict.fromkeys(found.span(1) for pattern in patterns for found in pattern.finditer(text))
    return [Link(Style.LISTED, text[start:end], start, end) for start, end in spans]


def _in_yaml(text: str, link: Link) -> Link:
    if link.style is not Style.WIKI:
        return link
    before = text[max(link.start - _QUOTE_REACH, 0) : link.start].rpartition("\n")[2]
    quotes = _OPENING_QUOTE.findall(before)
    return link._replace(target=_unquoted(link.target, quotes[-1]), wrapper=quotes[-1]) if quotes else link


def _unquoted(target: str, quote: str) -> str:
    return target.replace("''" if quote == "'" else '\\"', quote)


def _org_links(text: str) -> Iterator[Link]:
    forms = ((_ORG_BRACKETS, ""), (_ORG_PLAIN, " "), (_ORG_ANGLED, ""), (_ORG_ATTACHMENT_FOLDER, ""))
    for pattern, wrapper in forms:
        for found in pattern.finditer(text):
            if written := found[1].partition("::")[0]:
                target = re.sub(r"\\([\[\]])", r"\1", written)
                yield Link(Style.ORG, target, found.start(1), found.start(1) + len(written), wrapper)


def _canvas_links(text: str) -> Iterator[Link]:
    for found in _CANVAS_STRING.finditer(text):
        try:
            value = json.loads(f'"{found[2]}"')
        except ValueError:
            continue
        if found[1] != "text":
            yield Link(Style.CANVAS, value, *found.span(2), '"')
        elif links := find_links("card.md", value):
            written = _JSON_CHARACTER.finditer(text, *found.span(2))
            at = [*(character.start() for character in written), found.end(2)]
            for link in links:
                yield link._replace(start=at[link.start], end=at[link.end], wrapper=link.wrapper or '"')
