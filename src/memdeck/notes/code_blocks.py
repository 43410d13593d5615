"""Blanking out the code in Markdown and Org, so that only prose is left and positions are unchanged.

Code blocks follow CommonMark's rules. The tests compare the result with markdown-it, which is not used
here: it takes quadratic time on some quotes, and gigabytes on a list of a million lines.
"""

import re
from pathlib import Path

from memdeck.lazy_regex import lazy
from memdeck.vault.paths import is_mdx, is_org
from memdeck.vault.text import BOM

_QUOTE = 0
"""Among the widths of open list items, this one stands for a block quote."""
_MOST_NESTED = 100
_CODE_INDENT = "    "
_QUOTE_MARK = lazy(r" {0,3}> ?")
_ITEM_MARK = lazy(r" {0,3}(?:[-+*]|(?P<number>[0-9]{1,9})[.)])(?: {1,4}(?! )| |(?P<empty>$))")
_RULE = lazy(r" {0,3}([-*_])(?: *+\1){2,}+$")
_HEADING = lazy(r" {0,3}#{1,6}(?: |$)")
_UNDERLINE = lazy(r" {0,3}(?:=++|-++)$")
_FENCE = lazy(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_LINE = lazy(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_BLOCK_START = lazy(r"(\n(?=[ \t>]*+(?:\r?\n|[-*+#|]+ |\d+[.)] )))")
_IN_A_LINE = lazy(r"[^\r\n]+")
_BACKTICKS = lazy(r"`+")
_ORG_CODE = lazy(
    r"^[ \t]*#\+begin_(src|example|export)\b.*?(?:^[ \t]*#\+end_\1|\Z)|^[ \t]*: [^\n]*"
    r"|(?<![^\s(])([=~])[^\s=~][^\n=~]{0,300}\2(?![^\s.,;:)])",
    re.I | re.M | re.S,
)


def prose_of(path: Path | str, text: str) -> str:
    return org_prose(text) if is_org(path) else markdown_prose(text, mdx=is_mdx(path))


def markdown_prose(text: str, *, mdx: bool = False) -> str:
    text = without_code_blocks(text, mdx=mdx)
    return "".join(map(_without_code_spans, _BLOCK_START.split(text))) if "`" in text else text


def without_code_blocks(text: str, *, mdx: bool = False) -> str:
    """In MDX an indent means nothing."""
    if not ("```" in text or "~~~" in text or _CODE_INDENT in text or "\t" in text):
        return text
    is_code, ignored = CodeLines().is_code, f"{BOM} \t" if mdx else BOM
    return "".join([_blank(line) if is_code(line.lstrip(ignored)) else line for line in _LINE.findall(text)])


def _without_code_spans(block: str) -> str:
    """A run of backticks is closed by the next one of its length, and opens nothing if there is none."""
    if "`" not in block:
        return block
    last_of_length = {len(run[0]): run.start() for run in _BACKTICKS.finditer(block)}
    pieces, done, opening = [], 0, None
    for run in _BACKTICKS.finditer(block):
        if opening is None:
            is_escaped = block.endswith("\\", 0, run.start())
            opening = run if run.start() < last_of_length[len(run[0])] and not is_escaped else None
        elif run[0] == opening[0]:
            pieces += [block[done : opening.start()], _blank(block[opening.start() : run.end()])]
            done, opening = run.end(), None
    return "".join(pieces) + block[done:]


def org_prose(text: str) -> str:
    return _ORG_CODE.sub(lambda found: _blank(found[0]), text)


class CodeLines:
    """Call `is_code` with each line of a text, in order."""

    def __init__(self) -> None:
        self._containers: list[int] = []
        self._fence = ""
        self._in_paragraph = self._in_empty_item = self._after_blank = False

    def is_code(self, line: str) -> bool:
        line = line.expandtabs(4).rstrip(" \r\n")
        if not line and self._after_blank:
            return False
        self._after_blank = not line
        # The two commonest lines need no pattern: one inside a fence, and one of plain text.
        if self._fence and not self._containers and self._fence not in line:
            return True
        if line[:1].isalpha() and not self._fence:
            if not self._in_paragraph:
                self._containers, self._in_paragraph, self._in_empty_item = [], True, False
            return False
        kept, rest = self._inside_containers(line)
        is_inside_all = kept == len(self._containers)
        if self._fence and is_inside_all:
            mark = rest.lstrip(" ")
            if mark.startswith(self._fence) and not mark.strip(mark[0]) and not rest.startswith(_CODE_INDENT):
                self._fence = ""
            return True
        if self._in_paragraph and is_inside_all and _UNDERLINE.match(rest):
            self._in_paragraph = False
            return False
        opened, rest = _opened_by(
            rest, _MOST_NESTED - kept, mid_paragraph=self._in_paragraph and is_inside_all
        )
        fence = _FENCE.match(rest)
        is_text = bool(rest) and not (fence or _HEADING.match(rest) or _RULE.match(rest))
        if is_text and self._in_paragraph and not opened:
            return False  # a paragraph goes on, even without its containers' marks
        is_indented = rest.startswith(_CODE_INDENT)
        self._containers[kept:] = opened
        self._fence = fence[1] if fence else ""
        self._in_paragraph = is_text and not is_indented
        self._in_empty_item = not rest and bool(opened) and opened[-1] != _QUOTE
        return bool(fence) or is_indented

    def _inside_containers(self, line: str) -> tuple[int, str]:
        """How many of the open quotes and list items the line continues, and the rest of the line."""
        for depth, width in enumerate(self._containers):
            if width == _QUOTE:
                if not (mark := _QUOTE_MARK.match(line)):
                    return depth, line
                line = line[mark.end() :]
            elif line[:width].strip(" "):
                return depth, line
            else:
                line = line[width:]
        return len(self._containers) - (self._in_empty_item and not line), line


def _opened_by(line: str, most: int, *, mid_paragraph: bool) -> tuple[list[int], str]:
    opened: list[int] = []
    while len(opened) < most:
        if mark := _QUOTE_MARK.match(line):
            opened.append(_QUOTE)
        elif (mark := _ITEM_MARK.match(line)) and not _RULE.match(line):
            is_empty = mark["empty"] is not None
            if mid_paragraph and not opened and (is_empty or int(mark["number"] or 1) != 1):
                break
            opened.append(mark.end() + is_empty)
        else:
            break
        line = line[mark.end() :]
    return opened, line


def _blank(text: str) -> str:
    line = text.removesuffix("\n")
    if "\n" not in line and "\r" not in line:
        return " " * len(line) + text[len(line) :]
    return _IN_A_LINE.sub(lambda run: " " * len(run[0]), text)
