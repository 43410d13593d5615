"""Which sections of a state hold the next steps and the blockers. Reading and saving share this."""

from collections.abc import Iterator
from enum import IntEnum

from memdeck.notes.header import Header
from memdeck.notes.page import BULLET, RULE
from memdeck.notes.section_names import Name, Topic, mentions, name_of, names_a_group, words_of
from memdeck.notes.sections import LINE_DEPTH, STEP_TOPICS, Item, Outline, Section, read_label
from memdeck.notes.tasks import is_property, read_mark
from memdeck.projects.diary import day_in_title, diary_entries, older_lines
from memdeck.projects.escaping import from_item

_NO = frozenset("no none nothing na нет нету ничего отсутствуют отсутствует".split())
_SAID_WITH_NO = _NO.union(
    "there are is blocker blockers blocking known open current currently yet so far for right now at the "
    "moment present пока сейчас блокеров блокеры не мешает на данный момент".split()
)
_STATUS_TITLES = ("status", "state", "статус", "состояние")


class Certainty(IntEnum):
    """Only the most certain parts that say anything are read."""

    OUTDATED = -1
    """A later entry of a diary takes its place. It is never read."""
    POSSIBLE = 0
    """Such as `## TODO` or `## Risks & blockers`. It is never rewritten."""
    QUOTED = 1
    CERTAIN = 2


class Part:
    """A section of next steps or of blockers, with the sections that only sort its items."""

    def __init__(self, section: Section, certainty: Certainty) -> None:
        self.section, self.certainty = section, certainty
        self.groups: list[Section] = []
        self.items: list[Item] = []
        """The open ones, and any "None". Only their lines are ever replaced."""
        self.finished: list[Item] = []
        self.other_lines: list[int] = []
        """Prose beside a list, code, and the heads of tables."""

    @property
    def texts(self) -> list[str]:
        return [from_item(item.text) for item in self.items if not means_none(item.text)]


def means_none(text: str) -> bool:
    if text.startswith("{{") and text.endswith("}}"):  # a template's place for it
        return True
    words = [
        word
        for word in words_of(text.lower().replace("n/a", "na").replace("at this time", ""))
        if word.isalpha()
    ]
    if not words or any(map(str.isdigit, text)):
        return not any(map(str.isalnum, text))
    return _SAID_WITH_NO.issuperset(words) and not _NO.isdisjoint(words)


def header_keys(header: Header, topic: Topic) -> list[str]:
    """The frontmatter's keys for this topic. A bare `next:` is a link to the next page."""
    return [key for key in header.values if name_of(key) == Name(topic)]


def header_items(header: Header, topic: Topic) -> list[str]:
    """Without those that are ticked."""
    items = header.items(*header_keys(header, topic), separators=r"\n")
    return [
        i for i in items if not means_none(i) and not ((marked := read_mark(i)) and not marked.status.is_open)
    ]


def lines_of_parts(parts: list[Part]) -> set[int]:
    return {at for p in parts for s in (p.section, *p.groups) for at in (s.at, *s.lines)}


def now_section(outline: Outline, parts: list[Part]) -> Section | None:
    """A heading goes before a label; `Now` before `Status`, and that before `Summary`."""

    def rank(section: Section) -> int:
        words = words_of(section.label.title)
        is_status = words[-1] in _STATUS_TITLES and not words[0].startswith(("current", "текущ"))
        return 2 if section.label.name and not section.label.name.is_certain else is_status

    def is_the_projects(section: Section) -> bool:
        """`Status: draft` under `## Chapter 3` is the chapter's, and `status:: draft` is a property."""
        is_label = section.parent in places and not is_property(outline.lines[section.at])
        return (
            bool(section.heading) or is_label or not (rank(section) or (section.is_bullet and section.value))
        )

    entries = diary_entries(outline)
    taken = lines_of_parts(parts) | older_lines(entries)
    places = {outline.sections[0], *(p.section.parent for p in parts), *(e.section for e in entries)}
    sections = [*outline.sections, *(s for place in places if place for s in _bullet_labels(outline, place))]
    named = (s for s in sections if s.topic is Topic.NOW and not s.is_past and s.at not in taken)
    return min(filter(is_the_projects, named), key=lambda s: (not s.heading, rank(s), s.at), default=None)


def _bullet_labels(outline: Outline, parent: Section) -> Iterator[Section]:
    """Such as `- Status: drafting`, which to an outline is only an item of a list."""
    for at in () if parent.is_past or parent.label.name else parent.lines:
        line = outline.lines[at]
        bullet = BULLET.match(line) if ":" in line and at not in outline.code else None
        label = bullet and not (bullet["indent"] or bullet["tick"]) and read_label(line, bullet.end())
        if label and label.name and ":" in line[: label.value_start]:
            value = line[label.value_start :].strip()
            yield Section(at, LINE_DEPTH, label, value, is_bullet=True, parent=parent, end=at + 1)


def backlog_sections(outline: Outline, *, is_whole_file: bool) -> dict[Section, list[Item]]:
    """The sections that are not of finished work, each with its list. A card has one section for this."""
    found: dict[Section, list[Item]] = {}
    for section in outline.sections:
        is_backlog = is_whole_file or section.topic is Topic.BACKLOG or section.parent in found
        if is_backlog and not section.is_past:
            found[section] = [item for item in outline.items(section.lines) if item.form == "list"]
    return found


def is_idea_list(section: Section) -> bool:
    return any(word.startswith(("idea", "иде")) for word in words_of(section.label.title))


def takes_plain_items(section: Section) -> bool:
    """Whether a bullet without a box is a task in this section of a backlog."""
    return not section.quote and (section.topic is not Topic.ASIDE or is_idea_list(section))


def find_parts(outline: Outline) -> list[Part]:
    parts: list[Part] = []
    owners: dict[Section | None, Part] = {}
    has_list: dict[Section, bool] = {}
    for section in outline.sections[1:]:
        name, owner = section.label.name, owners.get(section.parent)
        if owner and owner.section not in has_list:
            items = outline.items(owner.section.lines)
            has_list[owner.section] = any(item.form == "list" or means_none(item.text) for item in items)
        if owner and _is_group(section, owner, has_list=has_list[owner.section]):
            owner.groups.append(section)
            owners[section] = owner
        elif name and name.topic in STEP_TOPICS and not _is_about_its_heading(section):
            certainty = Certainty.QUOTED if section.quote else Certainty.CERTAIN
            parts.append(
                Part(section, certainty if name.is_certain and not section.is_past else Certainty(0))
            )
            owners[section] = parts[-1]
    for part in parts:
        read_items(outline, part)
    _date_parts(outline, parts)
    return parts


def _date_parts(outline: Outline, parts: list[Part]) -> None:
    """In a diary, only a topic's newest part is read, and no older entry is rewritten."""
    entries = diary_entries(outline)
    ages, older = {at: age for age, e in enumerate(reversed(entries)) for at in e.lines}, older_lines(entries)
    for topic in STEP_TOPICS:
        own = [part for part in parts if part.section.topic is topic]
        dated = [(ages[part.section.at], part) for part in own if part.section.at in ages]
        newest = min((age for age, _ in dated), default=0)
        for age, part in dated:
            if part.section.at in older:
                part.certainty = Certainty.OUTDATED if age > newest else Certainty.POSSIBLE
        # Several of `## Next steps (2026-12-22)` are a diary too.
        days = {part: day for part in own if own[1:] and (day := day_in_title(part.section))}
        last = max(days.values(), default=None)
        for part, day in days.items():
            if day != last:
                part.certainty = Certainty.OUTDATED


def _is_group(section: Section, owner: Part, *, has_list: bool) -> bool:
    name, is_line = section.label.name, section.depth == LINE_DEPTH
    if name and name.topic in STEP_TOPICS and name.is_certain:
        return False
    if section.topic is Topic.FINISHED:
        return False
    if is_line and section.indent > owner.section.indent:
        return True  # it is part of the item above
    if section.topic is owner.section.topic or names_a_group(section.label.title):
        return True
    if name:
        return is_line and bool(section.value) and name.topic is not Topic.ASIDE
    return not has_list


def _is_about_its_heading(section: Section) -> bool:
    """Such as `Next: 5 May` under `## Next meeting`, or `Blocked: Bob` under `## Blocked users`."""
    name, parent = section.label.name, section.parent
    assert name
    assert parent
    return name.is_common_word and not parent.label.name and mentions(parent.label.title, name.topic)


def read_items(outline: Outline, part: Part) -> None:
    """Where there is a list, paragraphs are remarks on it. Otherwise they and the subheadings are items."""
    section = part.section
    in_text = [g for g in part.groups if g.depth == LINE_DEPTH and (g.value or g.is_bullet or g.indent)]
    numbers = sorted([at for s in (section, *part.groups) for at in s.lines] + [g.at for g in in_text])
    items = outline.items(numbers)
    if section.value and (section.depth == LINE_DEPTH or not items or ":" in _separator(outline, section)):
        value = outline.label_item(section, section.value, "value")
        items = _with_opening(value, items, joins=section.depth == LINE_DEPTH)
    listed = (item for item in items if item.form in ("list", "row"))
    # A paragraph that was ticked where it stands does not make a list.
    if any(i.is_open or i.form == "row" or BULLET.match(outline.unquoted[i.lines[0]]) for i in listed):
        items = [item for item in items if item.form != "paragraph" or item.marked or means_none(item.text)]
    elif headed := [g for g in part.groups if g.heading and not names_a_group(g.heading.title)]:
        starting = {item.lines[0]: item for item in items}
        for group in headed:
            assert group.heading
            opening = outline.label_item(group, group.heading.title.strip("*_ "), "paragraph")
            below = [starting.pop(group.below)] if group.below in starting else []
            starting[group.at] = _with_opening(opening, below, joins=True)[0]
        items = [starting[at] for at in sorted(starting)]
    part.items = [item for item in items if item.is_open]
    part.finished = [item for item in items if not item.is_open]
    taken = {at for item in items for at in item.lines}
    said = ((at, outline.unquoted[at]) for at in numbers if at not in taken)
    part.other_lines = [at for at, line in said if line and not RULE.fullmatch(line)]


def _separator(outline: Outline, section: Section) -> str:
    """After a dash, as in `## Next steps — week 12`, a heading's words may be only a remark."""
    return outline.lines[section.at][section.label.title_end : section.label.value_start]


def _with_opening(opening: Item, items: list[Item], *, joins: bool) -> list[Item]:
    if joins and items and items[0].form == "paragraph" and items[0].lines[0] == opening.lines[-1] + 1:
        opening.lines.extend(items[0].lines)
        opening.pieces.extend(items[0].pieces)
        return [opening, *items[1:]]
    return [opening, *items]


def parts_read(parts: list[Part], topic: Topic, header: Header) -> list[Part]:
    own = [part for part in parts if part.section.topic is topic]
    said = [max(p.certainty, Certainty.POSSIBLE) for p in own if p.items or p.finished]
    least = Certainty.CERTAIN if header_keys(header, topic) else max(said, default=Certainty.POSSIBLE)
    return [part for part in own if part.certainty >= least]
