"""A Markdown file that is edited line by line, so that every other byte stays."""

import re
from collections.abc import Iterable, Sequence

from memdeck.notes.header import read_header
from memdeck.projects.outline import BOLD_DEPTH, BULLET, RULE, Heading, read_outline
from memdeck.vault.text import BOM, line_end, plain

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_COMMENT = re.compile(r"(?ms)^[ \t]*+<!--.*?(?:-->|\Z)")


def is_russian(text: str) -> bool:
    return bool(re.search("[а-яё]", text, re.I))


class Document:
    """Line numbers are those of the text as it was given, whatever has been edited since."""

    def __init__(self, text: str) -> None:
        start = read_header(text).body_start or (len(BOM) if text.startswith(BOM) else 0)
        self._head, self._ending = text[:start], line_end(text)
        self._lines: list[str] = _LINE.findall(text, start)
        self._inserted: dict[int, list[str]] = {}
        self._removed: set[int] = set()
        self.outline = read_outline(plain(text[start:]))

    def __str__(self) -> str:
        pieces = [self._head]
        for at, line in enumerate([*self._lines, ""]):
            if added := self._inserted.get(at):
                if pieces[-1].removeprefix(BOM) and not pieces[-1].endswith(("\n", "\r")):
                    pieces.append(self._ending)
                pieces += [new + self._ending for new in added]
            if at not in self._removed:
                pieces.append(line)
        return "".join(pieces)

    @property
    def is_russian(self) -> bool:
        """By its section headings: the title is only a name."""
        outline = self.outline
        return any(is_russian(h.title) for h in outline.headings if h.at != outline.title_at)

    def line(self, at: int) -> str:
        return self._lines[at].rstrip("\r\n") if 0 <= at < len(self._lines) else ""

    def insert(self, at: int, lines: Sequence[str]) -> None:
        self._inserted.setdefault(min(at, len(self._lines)), []).extend(lines)

    def remove(self, numbers: Iterable[int]) -> None:
        self._removed.update(numbers)

    def replace(self, at: int, lines: Sequence[str]) -> None:
        self.insert(at, lines)
        self.remove([at])

    def content(self, numbers: Iterable[int]) -> list[int]:
        """Without comments, and without the blank lines and rules at either end."""
        text = "\n".join(self.outline.lines)
        bare = _COMMENT.sub(lambda found: "\0\n" * found[0].count("\n") + "\0", text).split("\n")
        kept = [at for at in numbers if bare[at].strip() != "\0"]
        said = [at for at in kept if bare[at].strip() and not RULE.fullmatch(bare[at])]
        return [at for at in kept if said and said[0] <= at <= said[-1]]

    def fill(self, heading: Heading, old: list[int], lines: Sequence[str]) -> None:
        """Puts lines in the place of a section's content."""
        if old:
            self.insert(old[0], lines)
            self.remove(old)
            return
        at = heading.at + 1
        if self.line(at).strip() and not self.outline.lines[at]:
            at += 1  # its underline
        gap = [""] if self.line(at).strip() else []
        self.insert(at, [*self._gap_below_headings, *lines, *gap])

    def add_section(self, title: str, lines: Sequence[str], before: Heading | None = None) -> None:
        """At the end by default, with a heading like the file's own."""
        outline = self.outline
        like = next((part.heading for part in outline.parts if part.heading), None)
        if like is None:
            like = next((h for h in outline.headings if h.at != outline.title_at and h.depth == 2), None)
        if like and like.depth == BOLD_DEPTH:
            heading = [f"**{title}**"]
        elif like and not self.line(like.at).lstrip().startswith("#"):
            heading = [title, self.line(like.at + 1)[0] * max(len(title), 3)]
        else:
            heading = [f"{'#' * (like.depth if like else 2)} {title}"]
        at = before.at if before else len(self._lines)
        above = [""] if self.line(at - 1).strip() else []
        self.insert(at, [*above, *heading, *self._gap_below_headings, *lines, *([""] if before else [])])

    def add_item(self, numbers: Iterable[int], item: str, *, default: str = "- ") -> bool:
        """After these lines, with the bullet that they use. False where they are empty."""
        content = self.content(numbers)
        if content:
            marker = self.markers(content, len(content) + 1)
            siblings = [at for at in content if (b := BULLET.match(self.line(at))) and not b[1]]
            new = marker[len(siblings)] + item if marker else default + item
            self.insert(content[-1] + 1, [new] if marker else ["", new])
        return bool(content)

    def markers(self, numbers: Iterable[int], count: int) -> list[str]:
        """Bullets in the style of the first one among these lines, if there is one."""
        found = next(filter(None, (BULLET.match(self.line(at)) for at in numbers)), None)
        if found is None:
            return []
        marker = found[0].split()[0] + (" [ ] " if found[2] else " ")
        return [re.sub(r"^\d+", str(number), marker) for number in range(1, count + 1)]

    @property
    def _gap_below_headings(self) -> list[str]:
        sections = [h for h in self.outline.headings if h.at != self.outline.title_at]
        filled = [h for h in sections if any(self.line(at).strip() for at in self.outline.section(h))]
        return [] if filled and not any(not self.line(h.at + 1).strip() for h in filled) else [""]
