"""A note, rendered, with its links, backlinks and activities."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from memdeck.vault.paths import is_org
from memdeck_tui.memory import Memory
from memdeck_tui.text import MUTED, dotted, lines, plain
from memdeck_tui.tiers import TIER_STYLES
from memdeck_tui.widgets.page import Page, PageText
from memdeck_tui.widgets.row_list import Item, RowList, fixed

_MOST_LINKS = 200
_SHOWN_ABOVE = {"title", "date", "tags", "context"}


class _Reading(NamedTuple):
    title: str
    about: Content
    page: PageText
    links: list[Item]


class Preview(Vertical):
    @dataclass
    class Followed(Message):
        """A link was chosen: a note's path, or an activity's name."""

        target: Path | str

    def __init__(self, memory: Memory) -> None:
        super().__init__(classes="panel")
        self._memory = memory
        self._about = Static(id="about")
        self.page = Page(memory)
        self.links = RowList("links", "-quiet", click_chooses=True)
        self.links.display = False
        self.path: Path | None = None
        self._showing = ("", 0)

    def compose(self) -> ComposeResult:
        yield from (self._about, self.page, self.links)

    def on_resize(self) -> None:
        if self.path:
            self.show_note(self.path, *self._showing)

    def show_note(self, path: Path, query: str = "", line: int = 0) -> None:
        self.path, self._showing = path, (query, line)
        width = self.size.width - 2
        self._memory.lane(f"preview-{id(self)}").submit(
            lambda: self._read(path, query, line, width), self._take
        )

    def show_text(self, title: str, markdown: str, links: list[Item] | None = None) -> None:
        self.path = None
        reading = _Reading(title, Content(), PageText(title, markdown), links or [])
        self._memory.lane(f"preview-{id(self)}").submit(lambda: reading, self._take)

    def _take(self, reading: _Reading) -> None:
        if not self.is_attached:
            return
        self.border_title = plain(reading.title)
        self._about.update(reading.about)
        self._about.display = bool(reading.about)
        self.page.show(reading.page)
        self.links.display = bool(reading.links)
        self.links.show(reading.links, keep_place=self.links.has_focus)

    def _read(self, path: Path, query: str, line: int, width: int) -> _Reading:
        from memdeck.notes.note import read_note
        from memdeck.search.analyzer import composed
        from memdeck.search.passages import Finder
        from memdeck.search.query import parse_query

        note, shelves = read_note(path), self._memory.shelves
        place = self._memory.vault.place(path, note.claimed_by)
        entry = shelves.overview.catalog.entry(path) if shelves else None
        day = shelves.overview.ages.of(entry) if shelves and entry else note.written
        facts = [plain(day or "", MUTED), plain(place.tier.label, TIER_STYLES.get(place.tier, MUTED))]
        about = dotted(*facts, plain(place.context, MUTED))
        about = about if about.cell_length <= width else dotted(*facts)
        for number, tag in enumerate(note.tags):
            longer = about + plain(" " if number else " · ", MUTED) + plain(f"#{tag}", "$secondary")
            if longer.cell_length > width:
                break
            about = longer
        if note.problem:
            about = lines(about, plain(f"This note {note.problem}.", "$warning"))
        finder = Finder(parse_query(query, typing=True).terms)
        has_only_properties = not note.body.strip() and note.header.values.keys() - _SHOWN_ABOVE
        body = composed(f"```\n{note.text}\n```" if has_only_properties else note.body)
        body_line = line - note.text.count("\n", 0, note.header.body_start)
        page = PageText(
            f"{path}\n{query}",
            body.lstrip("\n").removeprefix(f"# {note.title}\n"),
            not is_org(path),
            max(body_line, 0),
            (lambda text: [(match.start, match.end) for match in finder.find(text)]) if query else None,
        )
        return _Reading(note.title, about, page, self._links(path))

    def _links(self, path: Path) -> list[Item]:
        shelves = self._memory.shelves
        if shelves is None:
            return []
        catalog, items = shelves.overview.catalog, []
        for arrow, others in (("→", list(catalog.links(str(path)))), ("←", catalog.backlinks(str(path)))):
            for entry in filter(None, map(catalog.entry, others[:_MOST_LINKS])):
                title = plain(f"{arrow} ", "$primary") + plain(entry.title)
                items.append(fixed(Path(entry.path), title, plain(entry.context, MUTED)))
        names = (
            name for listed in (path, *path.parents) for name in shelves.activities_of.get(str(listed), ())
        )
        for name in dict.fromkeys(names):
            items.append(fixed(name, plain("◆ ", "$secondary") + plain(name), plain("activity", MUTED)))
        return items

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self.post_message(self.Followed(event.value))
