"""A Markdown file that is edited line by line, so that every other byte stays."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from memdeck.notes.page import BOLD_DEPTH, BULLET, RULE, Heading, bullet_like
from memdeck.projects.outline import Outline
from memdeck.vault.text import BOM, line_end


def is_russian(text: str) -> bool:
    return bool(re.search("[а-яё]", text, re.I))


class Document:
    """Line numbers are those of the text as it was given, whatever has been edited since."""

    def __init__(self, text: str) -> None:
        self.outline = Outline(text)
        self._lines = self.outline.written
        self._inserted: dict[int, list[str]] = {}
        self._removed: set[int] = set()

    def __str__(self) -> str:
        text, last = self.outline.text, len(self._lines) - 1
        pieces, ending = [text[: self.outline.start]], line_end(text)
        for at, line in enumerate([*self._lines, ""]):
            if added := self._inserted.get(at):
                if pieces[-1].removeprefix(BOM) and not pieces[-1].endswith(("\n", "\r")):
                    pieces.append(ending)
                pieces += [new + ending for new in added]
            if at not in self._removed:
                pieces.append(line)
        keeps_open_end = last in self._removed and not text.endswith(("\n", "\r"))
        return "".join(pieces).removesuffix(ending if keeps_open_end else "")

    @property
    def is_russian(self) -> bool:
        """By its section headings and keys: the title is only a name."""
        keys = (self.line(part.at).partition(":")[0] for part in self.outline.parts)
        return any(map(is_russian, (*(heading.title for heading in self.outline.sections), *keys)))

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
        lines = self.outline.lines
        kept = [at for at in numbers if at not in self.outline.comments]
        said = [at for at in kept if lines[at] and not RULE.fullmatch(lines[at])]
        return [at for at in kept if said and said[0] <= at <= said[-1]]

    def fill(self, heading: Heading, old: list[int], lines: Sequence[str]) -> None:
        """Puts lines in the place of a section's content."""
        if old:
            self.insert(old[0], lines)
            self.remove(old)
        else:
            gap = [""] if self.line(heading.below).strip() else []
            self.insert(heading.below, [*self._gap_below_headings, *lines, *gap])

    def add_section(self, title: str, lines: Sequence[str], before: Heading | None = None) -> None:
        """At the end by default, with a heading like the file's own."""
        outline = self.outline
        like = next((part.heading for part in outline.parts if part.heading), None)
        like = like or next((heading for heading in outline.sections if heading.depth == 2), None)
        if like and like.depth == BOLD_DEPTH:
            heading = [f"**{title}**"]
        elif like and like.is_underlined:
            heading = [title, self.line(like.at + 1)[0] * max(len(title), 3)]
        else:
            heading = [f"{'#' * (like.depth if like else 2)} {title}"]
        at = before.at if before else len(self._lines)
        above = [""] if self.line(at - 1).strip() else []
        self.insert(at, [*above, *heading, *self._gap_below_headings, *lines, *([""] if before else [])])

    def add_item(self, numbers: Iterable[int], item: str, *, default: str = "- ") -> bool:
        """After these lines, with the bullet that they use. False where they are empty."""
        content = self.content(numbers)
        bullets = self.bullets(content)
        if bullets:
            self.insert(content[-1] + 1, [self.marker(bullets[0], len(bullets) + 1) + item])
        elif content:
            self.insert(content[-1] + 1, ["", default + item])
        return bool(content)

    def bullets(self, numbers: Iterable[int]) -> list[int]:
        """The lines that open the items of the outermost list."""
        lines, code = self.outline.lines, self.outline.code
        indents = {
            at: len(b["indent"]) for at in numbers if at not in code and (b := BULLET.match(lines[at]))
        }
        least = min(indents.values(), default=0)
        return [at for at, indent in indents.items() if indent == least]

    def marker(self, at: int, number: int) -> str:
        """That line's indent and bullet, unticked, for the item with this number."""
        bullet = BULLET.match(self.outline.lines[at])
        assert bullet
        return bullet_like(bullet, number)

    @cached_property
    def _gap_below_headings(self) -> list[str]:
        lines, sections = self.outline.lines, self.outline.sections
        ends = [*(heading.at for heading in sections[1:]), len(lines)]
        filled = [h for h, end in zip(sections, ends, strict=False) if any(lines[h.below : end])]
        return [] if filled and all(self.line(heading.below).strip() for heading in filled) else [""]
