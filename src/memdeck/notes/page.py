"""The lines of a Markdown file that is kept by hand: its headings, bullets, code and comments.

markdown-it is not used: importing it takes longer than a whole brief, and hand-written files are often
not strict CommonMark.
"""

import io
import re
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from memdeck.lazy_regex import lazy
from memdeck.notes.header import read_header
from memdeck.notes.note import without_closing_hashes
from memdeck.vault.text import BOM, nfc

BOLD_DEPTH = 7
EMOJI = r"(?:[^\w\s!-»“„]++[ \t]*+)*+"  # signs beyond ASCII's and the quotation marks
# Any one sign may stand in a box, but `[1]` is a citation and `[x](url)` a link.
BOX = r"\[(?P<tick>[^\]\d]\ufe0f?| ?[ xXхХ]? ?)\](?:[ \t]++|$|(?<=[ xXхХ]\])(?=\w))"
LIST_MARK = (
    r"(?:(?:[-*+–—·→]|\d{1,9}+[.)]|\(\d\d?\)|[a-zа-я]\))[ \t]++|[•◦▪‣●○][ \t]*+"
    r"|(?:-|\d\d?[.)])(?=\[.\]|[^\W\d_]{2}))"
)
BULLET = lazy(rf"(?P<indent>[ \t]*+){LIST_MARK}(?:{BOX})?")
QUOTE = lazy(r"(?:[ \t]*+> ?)*+")
HEADING = lazy(
    r"(?:(?: {0,3}+|[ \t]*+(?=##))(?P<hashes>#{1,6}+)(?:[ \t]++|(?<=##)(?=[^\W\d]))(?P<title>.*)"
    rf"|(?P<bold>{EMOJI}(?:\*\*[^*]++\*\*|__[^_]++__)):?[ \t]*+$)"
)
RULE = lazy(r"\s*+(?:[-*_]\s*+){3,}+")
TABLE_RULE = lazy(r"(?=[^|]*+\|)(?=[^-]*+-)[\s|:-]++")
CODE_BLOCK = (
    r"^[ \t]*+(?:[-*+] )?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)(?s:.*?)"
    r"(?:^[ \t]*+(?P=fence)[`~]*+[ \t]*+$|(?P<open_code>\Z))"
)
_CODE_OR_COMMENT = lazy(
    rf"(?P<code>{CODE_BLOCK}"
    r"|^[ \t]*+>[ \t>]*+(?P<quoted>```|~~~)[^`\n]*+$(?:\n *+>(?![ \t>]*+(?P=quoted)).*+)*+(?:\n *+>.*+)?)"
    r"|(?P<span>`[^`\n]*+`)"
    r"|(?P<comment>^[ \t]*+(?:<!--(?s:.*?)(?:-->|(?P<open_comment>\Z))|%%(?s:.*?)%%))"
    r"|<!--(?:[^<\n-]++|-(?!->)|<(?!!--)|\n(?![ \t]*+\n))*+-->|(?<!\S)%%(?s:.*?)%%",
    re.M,
)
_CONFLICT_MARKER = lazy(r"<{7}(?: |$)|>{7} [^\s>]")
_UNDERLINE = lazy(r"={3,}+|-{3,}+")
_ODD_SPACES = "\xa0\u202f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


class Heading(NamedTuple):
    at: int
    depth: int
    title: str
    is_underlined: bool = False

    @property
    def below(self) -> int:
        return self.at + 1 + self.is_underlined

    @property
    def words(self) -> str:
        """The title without its number, emoji or stars."""
        return re.sub(r"^[\W\d_]+", "", nfc(self.title)).rstrip("*_")


def may_have_conflict(text: str) -> bool:
    """Quick, and true also of markers in a code block. `Page.conflict` decides."""
    return "<<<<<<<" in text or ">>>>>>>" in text


class Page:
    """Lines count from the end of the frontmatter, and keep every character in its column."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.header = read_header(text)
        self.start = self.header.body_start or (len(BOM) if text.startswith(BOM) else 0)
        self.code: set[int] = set()
        self.comments: set[int] = set()
        """Lines that hold nothing but a comment."""
        self.problem = ""
        """Set if an unclosed code block or comment hides the rest of the file."""
        self._body = with_plain_spaces(text[self.start :]).replace("\r\n", "\n").replace("\r", "\n")
        self.lines = [line.rstrip() for line in self._without_comments().split("\n")]

    @cached_property
    def written(self) -> list[str]:
        """The lines as they are in the file, with their ends."""
        return io.StringIO(self.text[self.start :], newline="").readlines()

    @cached_property
    def starts(self) -> list[int]:
        """Where each line starts in the text, and then where the text ends."""
        return list(accumulate(map(len, self.written), initial=self.start))

    @cached_property
    def with_comments(self) -> list[str]:
        return self._body.split("\n")

    def number(self, at: int) -> int:
        """A line's number as an editor shows it."""
        return self._header_lines + at + 1

    @cached_property
    def _header_lines(self) -> int:
        return len(io.StringIO(self.text[: self.start].removeprefix(BOM), newline="").readlines())

    @cached_property
    def conflict(self) -> str:
        """Set if a merge left its markers here. It reads as a sentence after the file's name."""
        if may_have_conflict(self.text):
            for at, line in enumerate(self.lines):
                if at not in self.code and _CONFLICT_MARKER.match(line):
                    return f"has Git's conflict markers in it (line {self.number(at)})"
        return ""

    @cached_property
    def headings(self) -> list[Heading]:
        found: list[Heading] = []
        for at, line in enumerate(self.lines):
            if not line or at in self.code:
                continue
            if marked := HEADING.match(line):
                title = marked["bold"] or without_closing_hashes(marked["title"])
                found.append(Heading(at, len(marked["hashes"] or "") or BOLD_DEPTH, title))
            elif _UNDERLINE.fullmatch(line) and self._is_underline(at, found[-1] if found else None):
                found.append(Heading(at - 1, 1 if line[0] == "=" else 2, self.lines[at - 1], True))
        return found

    def _is_underline(self, at: int, last: Heading | None) -> bool:
        """In a file with `##` headings, dashes are a rule unless they are as long as the line above."""
        above, line = self.lines[at - 1] if at else "", self.lines[at]
        if not re.match(r"[^\s#*|=>-]", above) or at - 1 in self.code or (last and last.below == at):
            return False
        return line[0] == "=" or not self._has_hash_headings or len(line) == len(above) > 3

    @cached_property
    def _has_hash_headings(self) -> bool:
        return any(line.startswith("##") and at not in self.code for at, line in enumerate(self.lines))

    def _without_comments(self) -> str:
        body, pieces, done, at = self._body, [], 0, 0
        if not any(mark in body for mark in ("```", "~~~", "<!--", "%%")):
            return body
        for found in _CODE_OR_COMMENT.finditer(body):
            first = at + body.count("\n", done, found.start())
            at = first + found[0].count("\n")
            if found["code"]:
                self.code.update(range(first, at + 1))
            elif found["comment"]:
                self.comments.update(range(first, at + _ends_line(body, found.end())))
            if found["open_code"] is not None or found["open_comment"] is not None:
                what = "code block" if found["fence"] else "comment"
                self.problem = f"has a {what} that is never closed (line {self.number(first)})"
            blank = "\n".join(" " * len(line) for line in found[0].split("\n"))
            pieces += [body[done : found.start()], found["code"] or found["span"] or blank]
            done = found.end()
        return "".join(pieces) + body[done:]


def with_plain_spaces(text: str) -> str:
    for space in "" if text.isascii() else _ODD_SPACES:
        text = text.replace(space, " ")
    return text


def bullet_like(bullet: re.Match[str], number: int | None = None) -> str:
    """The same indent and bullet, unticked. A numbered one takes `number`, or else the next."""
    opening = bullet[0].partition("[")[0] + ("" if bullet["tick"] is None else "[ ] ")
    return re.sub(r"\d+", lambda old: str(number or int(old[0]) + 1), opening)


def _ends_line(text: str, at: int) -> bool:
    return bool(re.compile(r"[ \t]*+$", re.M).match(text, at))
