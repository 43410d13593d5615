"""The sections of a Markdown file that is kept by hand, under headings or labels, and the items in them."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from memdeck.lazy_regex import lazy
from memdeck.notes.page import BOLD_DEPTH, BULLET, HEADING, RULE, TABLE_RULE, Heading, Page
from memdeck.notes.section_names import Name, Topic, name_of, words_of
from memdeck.notes.tasks import Marked, Task, TaskStatus, is_property, make_task, quote_width, read_mark

LINE_DEPTH = BOLD_DEPTH + 1
"""The depth of a label that is no heading."""
_LABEL = lazy(
    r"(?P<callout>\[!(?P<type>\w++)\][+-]? *+)?(?P<hashes>#{1,6}+ )?"
    r"(?P<title>(?>\([^()]{0,60}+\)|[^\\:]){0,100}?)"
    r"(?:(?P<separator> ?:++(?!//)| ?[—–→]| -[->]?(?= )|[.?](?=[*_])|(?<=\w)(?=\*\* [^:—–(-]))"
    r"(?P<closing>[*_=]*+)|$)"
)
_OTHER_LABEL = lazy(r"[\w *]{1,30}+:\**(?: |$)")
_CELL = lazy(r"(?![\s|])(?:\\\||[^|])++")
STEP_TOPICS = (Topic.NEXT, Topic.BLOCKERS)


class Label(NamedTuple):
    title: str
    name: Name | None
    title_end: int
    value_start: int
    """Where the rest of the line starts. In `Next: sow` that is the value."""

    @property
    def has_separator(self) -> bool:
        return self.value_start > self.title_end


class Section:
    def __init__(
        self,
        at: int,
        depth: int,
        label: Label,
        value: str,
        heading: Heading | None = None,
        quote: int = 0,
        indent: int = 0,
        is_bullet: bool = False,
        parent: "Section | None" = None,
        end: int = 0,
    ) -> None:
        self.at, self.end, self.depth, self.parent = at, end, depth, parent
        self.label, self.value, self.heading = label, value, heading
        self.indent, self.is_bullet = indent, is_bullet
        self.quote = quote
        """How many block quotes it is in."""
        self.children: list[Section] = []
        self.lines: list[int] = []
        """Those below its label, without the sections inside it."""
        self.holds = ""
        """For a label: "list" or "paragraph", once its first line is seen."""
        self.is_past = False
        """It is, or is inside, a section of finished work or history."""

    @property
    def below(self) -> int:
        return self.heading.below if self.heading else self.at + 1

    @property
    def topic(self) -> Topic | None:
        return self.label.name.topic if self.label.name else None


class Item(NamedTuple):
    """A bullet, a paragraph or a table's row, with the plain bullets and wrapped lines that go with it."""

    lines: list[int]
    pieces: list[str]
    column: int
    form: str
    """One of "list", "row", "paragraph", and "value" for what follows a label on its line."""
    indent: int = 0
    marked: Marked | None = None

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.pieces).split())

    @property
    def is_open(self) -> bool:
        return self.marked is None or self.marked.status.is_open


def read_label(line: str, start: int = 0) -> Label | None:
    """Takes `**Next:** sow` or `Next — sow` apart. Whether it is a label depends on the lines around it."""
    found = _LABEL.match(line, start)
    if not found:
        return None
    title = found["title"] or found["type"] or ""
    return Label(title, name_of(title), found.end("title"), found.end())


class Outline(Page):
    @cached_property
    def margins(self) -> list[int]:
        """For each line, the width of its block quote marks."""
        return list(map(quote_width, self.lines))

    @cached_property
    def unquoted(self) -> list[str]:
        return [line[margin:] for line, margin in zip(self.lines, self.margins, strict=True)]

    @cached_property
    def title(self) -> Heading | None:
        """An opening `# Next steps` is a section; `# Next Big Thing` is the project's name."""
        first = next(iter(self.headings), None)
        if first is None or first.depth > 1 or any(self.lines[: first.at]):
            return None
        label = read_label(first.title)
        if not (label and label.name):
            return first
        has_peers = sum(heading.depth == 1 for heading in self.headings) > 1
        is_steps = label.name.topic in STEP_TOPICS and not first.title[label.value_start :].strip()
        return None if has_peers or is_steps else first

    @cached_property
    def sections(self) -> list[Section]:
        """In the file's order. The first is the file itself, and holds the lines that are in no other."""
        root = Section(self.title.at if self.title else -1, 0, Label("", None, 0, 0), "", self.title)
        found, stack = [root], [root]
        headings = {heading.at: heading for heading in self.headings}
        for at in range(root.below, len(self.lines)):
            if at < stack[-1].below:
                continue
            new = (
                self._section_at(at, headings.get(at)) if self.unquoted[at] and at not in self.code else None
            )
            while not self._takes(stack[-1], at, new):
                stack.pop().end = at
            if new:
                new.parent, new.is_past = stack[-1], stack[-1].is_past or new.topic is Topic.FINISHED
                stack[-1].children.append(new)
                found.append(new)
                stack.append(new)
            else:
                stack[-1].lines.append(at)
        for section in stack:
            section.end = len(self.lines)
        return found

    def _section_at(self, at: int, heading: Heading | None) -> Section | None:
        line, margin = self.lines[at], self.margins[at]
        indent, bullet = indent_of(self.unquoted[at]), None if heading else BULLET.match(line, margin)
        if bullet and (bullet["tick"] or " ") != " ":
            return None
        label = read_label(line, bullet.end() if bullet else margin + spaces_of(self.unquoted[at]))
        if heading:
            label = label or Label(heading.title, None, len(line), len(line))
        if not label:
            return None
        if not heading and label.name == Name(Topic.FINISHED, is_certain=False):
            label = label._replace(name=None)  # a step, such as "Complete the form:"
        value = line[label.value_start :].strip()
        is_lead_in = value.rstrip("*_").endswith(":") and BULLET.match(self._following(at))
        if is_lead_in and ":" not in line[label.title_end : label.value_start]:
            value, label = "", label._replace(value_start=len(line))  # as in "Next steps — this week:"
        section = Section(
            at, LINE_DEPTH, label, value, heading, line.count(">", 0, margin), indent, bool(bullet)
        )
        if heading:
            section.depth, section.value = heading.depth, value.strip("*_#: ")
            return section
        if margin and (quoted := HEADING.match(self.unquoted[at])):
            section.depth = len(quoted["hashes"] or "") or BOLD_DEPTH
        elif self.unquoted[at].startswith("[!"):  # a callout's title names all of the quote
            section.depth = 1
        return section if section.depth < LINE_DEPTH or self._is_label(section, bullet) else None

    def _is_label(self, section: Section, bullet: re.Match[str] | None) -> bool:
        at, label, name = section.at, section.label, section.label.name
        line = self.unquoted[at].strip()
        has_separator = label.has_separator
        if line.startswith("|") or not words_of(label.title) or (is_property(line) and not name):
            return False
        if name and name.topic in STEP_TOPICS and name.is_certain and has_separator:
            return True
        if section.value:
            return bool(name and not bullet) and ":" in line[: label.value_start]
        following = self._following(at)
        if bullet:
            return bool(name) and not bullet["tick"] and indent_of(following) > section.indent
        is_emphasised = line[0] in "*_" and line.rstrip(":")[-1:] == line[0]
        if name and (has_separator or is_emphasised):
            return True
        if name and len(words_of(label.title)) <= 3 and following and not line.endswith("."):
            if name.topic is not Topic.FINISHED and not HEADING.match(following):
                return name.is_certain or bool(BULLET.match(following))
            return bool(BULLET.match(following))
        return (has_separator or is_emphasised) and not section.indent and bool(BULLET.match(following))

    def _following(self, at: int) -> str:
        """The next line that is not blank."""
        return next((self.unquoted[n] for n in range(at + 1, len(self.lines)) if self.unquoted[n]), "")

    def _takes(self, section: Section, at: int, new: Section | None) -> bool:
        if section.depth == 0:
            return True
        if section.quote and self.lines[at].count(">", 0, self.margins[at]) < section.quote:
            # A quote's paragraph may go on without its mark.
            is_lazy = self.lines[at] and self.unquoted[at - 1] and not section.value
            return bool(is_lazy) and not new and not self.margins[at]
        if section.depth < LINE_DEPTH:
            if new and section.depth == BOLD_DEPTH and new.label.name and not new.is_bullet:
                return False
            return not new or new.depth > section.depth or new.quote > section.quote
        return not (new and new.heading) and self._label_takes(section, at, new)

    def _label_takes(self, section: Section, at: int, new: Section | None) -> bool:
        """A label owns what is indented under it. One alone on its line owns the list or paragraph below."""
        line, is_alone = self.unquoted[at], not section.value and not section.is_bullet
        if at in self.comments:
            return True
        if not line:
            return not section.value and section.holds != "paragraph"
        if indent_of(line) > section.indent:
            section.holds = section.holds or "list"
            return True
        if not is_alone or (new and not new.is_bullet) or RULE.fullmatch(line):
            return False
        is_listed = bool(BULLET.match(line) or read_mark(line.lstrip()))
        if not is_listed and _OTHER_LABEL.match(line):
            return False
        section.holds = section.holds or ("list" if is_listed else "paragraph")
        return is_listed or section.holds == "paragraph"

    def items(self, numbers: Iterable[int]) -> list[Item]:
        """Of these lines. A nested task is an item of its own; any other nested line goes with its item."""
        items: list[Item] = []
        parents: list[Item] = []
        current: Item | None = None
        previous, is_table = -1, False
        for at in numbers:
            line, is_adjacent, previous = self.unquoted[at], at == previous + 1, at
            if at in self.comments:
                continue
            if not line or at in self.code or RULE.fullmatch(line) or not is_adjacent:
                current, is_table = None, False
                if not line or at in self.code or RULE.fullmatch(line):
                    continue
            if "|" in line and (TABLE_RULE.fullmatch(line) or self._is_table_head(at)):
                current, is_table = None, True
                continue
            item = self._item_at(at, is_row=is_table)
            if item.form != "paragraph" or current is None:
                while parents and parents[-1].indent >= item.indent:
                    parents.pop()
                current = parents[-1] if parents and not item.marked else None
            if current is None:
                items.append(current := item)
                parents += [item] if item.form == "list" else []
            else:
                current.lines.append(at)
                current.pieces.append("" if is_property(line) else line)
        return items

    def _is_table_head(self, at: int) -> bool:
        return at + 1 < len(self.lines) and bool(TABLE_RULE.fullmatch(self.unquoted[at + 1]))

    def _item_at(self, at: int, *, is_row: bool) -> Item:
        line, start = self.lines[at], self.margins[at] + spaces_of(self.unquoted[at])
        indent = indent_of(self.unquoted[at])
        if is_row:
            return _row(line, at, start)
        if bullet := BULLET.match(line, start):
            start = bullet.end() if bullet["tick"] is None else bullet.start("tick") - 1
        marked = read_mark(line, start)
        form = "list" if bullet or (marked and marked.column <= start + 2) else "paragraph"
        return Item([at], [marked.text if marked else line[start:]], start, form, indent, marked)

    def label_item(self, section: Section, text: str, form: str) -> Item:
        """An item that stands in the section's own line: its value, or a subheading's title."""
        line = self.lines[section.at]
        start = max(line.rfind(text), 0)
        marked = read_mark(line[: start + len(text)], start)
        lines = [section.at] if form == "value" else [*range(section.at, section.below)]
        return Item(lines, [marked.text if marked else text], start, form, marked=marked)

    def as_task(self, item: Item) -> Task:
        """An item with no mark is open."""
        marked = item.marked or Marked(TaskStatus.OPEN, item.column, "", "")
        below = (self.unquoted[at] for at in item.lines[1:])
        return make_task(
            marked._replace(text=item.text), self.number(item.lines[0]), "\n".join(filter(is_property, below))
        )

    def lines_within(self, section: Section) -> range:
        """With those of the labels inside it, up to the first heading."""
        ends = (s.at for s in self.sections if s.at > section.at and s.heading)
        return range(section.below, min(section.end, next(ends, section.end)))


def _row(line: str, at: int, start: int) -> Item:
    """Any cell may give the status, with a mark or with a word such as "done"."""
    cells, marks = list(_CELL.finditer(line, start)), []
    for cell in cells:
        if marked := read_mark(f"{cell[0]} ") or read_mark(f"({cell[0].strip()})"):
            marks.append(marked._replace(column=cell.start() + max(cell[0].find(marked.mark), 0)))
    text = " — ".join(cell[0].strip() for cell in cells)
    return Item([at], [text], cells[0].start() if cells else start, "row", marked=next(iter(marks), None))


def spaces_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def indent_of(line: str) -> int:
    return len(line[: spaces_of(line)].expandtabs(4))
