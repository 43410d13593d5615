"""Blanking out code, so that what is left is prose and every character keeps its position."""

import re
from collections import defaultdict, deque
from functools import cache
from typing import TYPE_CHECKING

from memdeck.patterns import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAY_HAVE_CODE_BLOCK = lazy(r"```|~~~| {4}|\t")
_LINE = lazy(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_BLOCK_START = lazy(r"(\n(?=[ \t>]*+(?:\r?\n|[-*+#|]+ |\d+[.)] )))")
_BACKTICKS = lazy(r"`+")
_ORG_CODE = lazy(
    r"^[ \t]*#\+begin_(src|example|export)\b.*?(?:^[ \t]*#\+end_\1|\Z)|^[ \t]*: [^\n]*"
    r"|(?<![^\s(])([=~])[^\s=~][^\n=~]{0,300}\2(?![^\s.,;:)])",
    re.I | re.M | re.S,
)


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]+", lambda run: " " * len(run[0]), text)


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).disable(["inline", "reference"])


def markdown_prose(text: str) -> str:
    if _MAY_HAVE_CODE_BLOCK.search(text):
        lines = _LINE.findall(text)
        for token in _block_parser().parse(text.replace("\ufeff", "", 1)):
            if token.type in ("fence", "code_block") and token.map:
                lines[slice(*token.map)] = map(_blank, lines[slice(*token.map)])
        text = "".join(lines)
    return "".join(map(_without_code_spans, _BLOCK_START.split(text))) if "`" in text else text


def _without_code_spans(block: str) -> str:
    """markdown-it gives no positions inside a block, so runs of backticks are paired here."""
    runs = list(_BACKTICKS.finditer(block))
    later: dict[int, deque[re.Match[str]]] = defaultdict(deque)
    for run in runs:
        later[len(run[0])].append(run)
    pieces, done = [], 0
    for run in runs:
        twins = later[len(run[0])]
        twins.popleft()
        if run.start() >= done and twins and block[run.start() - 1 : run.start()] != "\\":
            pieces += [block[done : run.start()], _blank(block[run.start() : twins[0].end()])]
            done = twins[0].end()
    return "".join(pieces) + block[done:]


def org_prose(text: str) -> str:
    return _ORG_CODE.sub(lambda found: _blank(found[0]), text)
