"""Which lines of a state file hold the next steps and the blockers. Reading and saving share this."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from memdeck.patterns import lazy

NOW, NEXT, BLOCKERS = "now", "next", "blockers"
BOLD_DEPTH = 7
FENCES = ("```", "~~~")
HEADING = lazy(r" {0,3}(#{1,6})[ \t]+(.*)|(\*\*[^*]++\*\*):?[ \t]*+$")
BULLET = lazy(r"([ \t]*+)(?:[-*+•]|\d++[.)])[ \t]++(?:\[([ xX])\](?:[ \t]+|$))?")
RULE = lazy(r"\s*+[-*_]{3,}+\s*+")
KEYED = lazy(
    r"(?P<indent>[ \t]*+)(?P<bullet>[-*+][ \t]++)?[*_`]*+"
    r"(?P<key>next(?:[ _-]steps?)?|следующи[йе] шаги?|дальше|blockers?|blocked by|блокеры?)[*_`]*+:[*_]*",
    re.I,
)
_KINDS = {
    NEXT: re.compile(
        r"next\b(?!\.\w)|next_|what.s next|up next|следующ|(?:что )?дальше|далее"
        r"|(?:my|our|immediate|наши?|мо[ий]|ближайш\w+) (?:next steps?|следующ)",
        re.I,
    ),
    BLOCKERS: re.compile(r"(?:current |текущие )?(?:block(?:ers?|ed)\b|блокер|препятстви)|что мешает", re.I),
}

_UNDERLINED = lazy(r"^([^\s#*-].*+)\n(?:(=)==++|---++)[ \t]*+$", re.M)


class Heading(NamedTuple):
    at: int
    depth: int
    title: str

    @property
    def words(self) -> str:
        """The title without its number, emoji or stars."""
        return re.sub(r"^[\W\d_]+", "", self.title)


@dataclass
class Part:
    """A heading with its section, or a key with its value."""

    kind: str
    at: int
    value: str
    """What the opening line itself says."""
    heading: Heading | None = None
    below: list[int] = field(default_factory=list)


@dataclass
class Outline:
    lines: list[str]
    """One for each line of the text, with underlined headings respelled."""
    headings: list[Heading] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    title_at: int | None = None

    @property
    def taken(self) -> set[int]:
        return {at for part in self.parts for at in (part.at, *part.below)}

    def section(self, heading: Heading) -> range:
        ends = (h.at for h in self.headings if h.at > heading.at and h.depth <= heading.depth)
        return range(heading.at + 1, next(ends, len(self.lines)))

    def find(self, pattern: re.Pattern[str]) -> Heading | None:
        """The first section of that name. The file's title is none, unless it has peers."""
        has_peers = sum(heading.depth == 1 for heading in self.headings) > 1
        skipped = self.taken | (set() if has_peers else {self.title_at})
        return next((h for h in self.headings if h.at not in skipped and pattern.match(h.words)), None)


def read_outline(body: str) -> Outline:
    """`body` has no frontmatter, and its lines end in line feeds."""
    outline = Outline(_with_hash_headings(body.replace("\N{NO-BREAK SPACE}", " ")).split("\n"))
    section: Part | None = None
    keyed: Part | None = None
    level, key_indent, list_follows, fenced, at_top = 0, 0, False, False, True
    for at, line in enumerate(outline.lines):
        is_first, at_top = at_top, at_top and not line.strip()
        fenced ^= line.lstrip().startswith(FENCES)
        if not fenced and (found := HEADING.match(line)):
            heading, keyed = Heading(at, len(found[1] or "") or BOLD_DEPTH, found[2] or found[3] or ""), None
            outline.headings.append(heading)
            around = section if heading.depth > level else None
            if (kind := _kind_of(heading.words)) and not (around and around.kind == kind):
                section, level = (
                    Part(kind, at, heading.title.partition(":")[2].strip("*_# "), heading),
                    heading.depth,
                )
                outline.parts.append(section)
                continue
            section = around
            if heading.depth == 1 and is_first:
                outline.title_at = at
        elif not fenced and (key := KEYED.match(line)):
            keyed = Part(_kind_of(key["key"]), at, line[key.end() :].strip())
            key_indent, list_follows = len(key["indent"]), not keyed.value and not key["bullet"]
            outline.parts.append(keyed)
            continue
        elif len(line) - len(line.lstrip(" \t")) <= key_indent and not (
            list_follows and (not line or BULLET.match(line))
        ):
            keyed = None
        if part := keyed or section:
            part.below.append(at)
    return outline


def _with_hash_headings(text: str) -> str:
    """In a file with `##` headings, dashes under a line are meant as a rule."""
    if re.search(r"(?m)^##", text):
        return text
    return _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}\n", text)


def _kind_of(words: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if pattern.match(words)), "")
