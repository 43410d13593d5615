"""A scrolling note that lays out only the blocks in view.

Its place is a block and a row in that block, so nothing needs the height of the whole. That is why it is no
ScrollView, and draws a scrollbar of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from memdeck import api

if TYPE_CHECKING:
    from memdeck_tui.widgets.markdown_lines import Palette, Row, Spans

_SCROLLBAR_COLUMNS = 2
_WHEEL_ROWS = 3
_CONTEXT_ROWS = 2
_MOST_CACHED_BLOCKS = 2000
_USUAL_WIDTH = 76
At = tuple[int, int]
"""A block's number, and a row in it."""


class Cursor(NamedTuple):
    """A block, and which of its links or matches, from 1."""

    block: int
    number: int


class Place(NamedTuple):
    top: At = (0, 0)
    link: Cursor | None = None
    landing: int | None = None
    """The block that a link led to."""


class Page(Widget, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("up", "scroll_rows(-1)", show=False),
        Binding("down", "scroll_rows(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown,space", "turn(1)", show=False),
        Binding("home", "jump(0)", show=False),
        Binding("end", "jump(1)", show=False),
    ]

    @dataclass
    class LinkChosen(Message):
        link: api.Ref

    class Moved(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Page.Moved)

    def __init__(self) -> None:
        super().__init__()
        self.view: api.NoteView | None = None
        self.place = Place()
        self.match: Cursor | None = None
        self._blocks: list[api.Block] = []
        self._find: Spans | None = None
        self._rows: dict[int, list[Row]] = {}
        self._link_styles: dict[api.Ref, str] = {}
        self._shown: list[At] = []
        self._width, self._filled_size = _USUAL_WIDTH, Size()
        self._palette: Palette | None = None
        self._wanted: At | None = None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._repaint))

    def _repaint(self) -> None:
        self._palette = None
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._fill()  # the resize event comes only after a first painting, which would be blank
        return super().render_lines(crop)

    def on_resize(self) -> None:
        self._fill()

    def _fill(self) -> None:
        if self.size == self._filled_size:
            return
        self._filled_size = self.size
        # A landing on the last screen is below its top, and would fall off a page that shrinks.
        landing = (self.place.landing or 0, 0)
        keeps_landing = self.place.landing and landing in self._shown and self.is_at_end
        self._fit(self.size.width)
        if self._wanted:
            self.reveal(self._wanted)
        self._go(landing if keeps_landing else self.place.top)

    def _fit(self, width: int) -> None:
        if width and self._width != (width := max(width - _SCROLLBAR_COLUMNS, 1)):
            self._width, self._rows = width, {}

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._fit(width)
        return len(list(islice(self._from((0, 0)), viewport.height)))

    def show(self, view: api.NoteView, place: Place | None = None) -> None:
        if place is self.place:  # a new size may not be painted yet, and the landing must survive it
            self._fill()
            place = self.place
        self.view, self._blocks, self.place = view, view.blocks, place or Place()
        self._rows, self._link_styles = {}, {}
        self._go(self.place.top)
        if self.styles.height and self.styles.height.is_auto:
            self.refresh(layout=True)

    def highlight(self, find: Spans | None) -> None:
        self._find, self.match, self._rows = find, None, {}
        self._go(self.place.top)

    def rows_of(self, block: int) -> list[Row]:
        if block not in self._rows:
            from memdeck_tui.widgets.markdown_lines import block_rows

            if len(self._rows) > _MOST_CACHED_BLOCKS:
                self._rows = {}
            self._rows[block] = block_rows(self._blocks[block], self._width, self._find)
        return self._rows[block]

    # Moving.

    def _from(self, start: At) -> Iterator[At]:
        for block in range(start[0], len(self._blocks)):
            yield from ((block, row) for row in range(len(self.rows_of(block))) if (block, row) >= start)

    def _above(self, start: At, rows: int) -> At:
        blocks = range(min(start[0], len(self._blocks) - 1), -1, -1)
        earlier = ((b, row) for b in blocks for row in reversed(range(len(self.rows_of(b)))))
        return [start, *islice((at for at in earlier if at < start), rows)][-1]

    def _go(self, top: At) -> None:
        """The last screen is always a full one."""
        if height := self.size.height:
            self._shown = list(islice(self._from(top), height))
            if len(self._shown) < height:
                self._shown = list(self._from(self._above(top, height - len(self._shown))))
            self.place = self.place._replace(top=self._shown[0] if self._shown else (0, 0))
        else:
            self.place, self._shown, self._filled_size = self.place._replace(top=top), [], Size()
        self.refresh()
        self.post_message(self.Moved())

    def action_scroll_rows(self, rows: int) -> None:
        top = self.place.top
        if abs(rows) > _MOST_CACHED_BLOCKS:  # as Home and End are asked for from outside
            self.action_jump(rows > 0)
            return
        self._go(self._above(top, -rows) if rows < 0 else [top, *islice(self._from(top), rows + 1)][-1])

    def action_turn(self, pages: int) -> None:
        self.action_scroll_rows(pages * max(self.size.height - 1, 1))

    def action_jump(self, share: float) -> None:
        self._go((round(share * len(self._blocks)), 0))

    def land(self, block: int) -> None:
        self.place = Place(landing=block)
        self._go((block, 0))

    def reveal(self, at: At) -> None:
        self._wanted = None if self.size.height else at
        self._go(self.place.top if at in self._shown or self._wanted else self._above(at, _CONTEXT_ROWS))

    def reveal_best_match(self, block: int) -> None:
        """The row of this block with the most different matches."""
        rows = self.rows_of(block) if self._blocks else []
        counts = [len({run.text.lower() for run in row if run.match}) for row in rows] or [0]
        self.reveal((block, counts.index(max(counts))))

    @property
    def is_at_end(self) -> bool:
        return not self._shown or len(list(islice(self._from(self._shown[-1]), 2))) < 2

    @property
    def share_read(self) -> float:
        if self.is_at_end:
            return 1
        block, row = self._shown[-1]
        return (block + row / len(self.rows_of(block))) / len(self._blocks)

    # Links and matches.

    def _links(self, block: int) -> list[tuple[api.Ref, int]]:
        """Each with the row that it starts on."""
        found: dict[int, tuple[api.Ref, int]] = {}
        for number, row in enumerate(self.rows_of(block)):
            found |= {id(r.link): (r.link, number) for r in row if r.link and id(r.link) not in found}
        return list(found.values())

    def _rows_of_stops(self, block: int, *, matches: bool) -> list[int]:
        if not matches:
            return [row for _, row in self._links(block)]
        rows = reversed(list(enumerate(self.rows_of(block))))
        starts = {run.match: number for number, row in rows for run in row if run.match}
        return [starts[match] for match in sorted(starts)]

    def matches_in(self, block: int) -> int:
        return len(self._rows_of_stops(block, matches=True))

    def _next(self, cursor: Cursor | None, step: int, blocks: list[int], *, matches: bool) -> Cursor | None:
        """The one after the cursor if that is in view, else the first in view or beyond. It goes round."""
        here = cursor if cursor and self._is_in_view(cursor, matches=matches) else None
        edge = self._shown[-1] if step < 0 and self._shown else self.place.top
        start = here.block if here else edge[0]
        ahead = [block for block in blocks[::step] if (block - start) * step >= 0]
        for has_gone_round, block in chain(((False, b) for b in ahead), ((True, b) for b in blocks[::step])):
            for number, row in list(enumerate(self._rows_of_stops(block, matches=matches), 1))[::step]:
                distance = number - here.number - step if here else row - edge[1]
                if has_gone_round or block != start or distance * step >= 0:
                    self.reveal((block, row))
                    return Cursor(block, number)
        return None

    def _is_in_view(self, cursor: Cursor, *, matches: bool) -> bool:
        rows = self._rows_of_stops(cursor.block, matches=matches) if cursor.block < len(self._blocks) else []
        return cursor.number <= len(rows) and (cursor.block, rows[cursor.number - 1]) in self._shown

    def next_link(self, step: int = 1) -> bool:
        blocks = [number for number, block in enumerate(self._blocks) if api.may_have_links(block)]
        cursor = self._next(self.place.link, step, blocks, matches=False)
        self.place = self.place._replace(link=cursor)
        return cursor is not None

    def next_match(self, blocks: list[int], step: int = 1) -> bool:
        """`blocks` are those that may have one."""
        self.match = self._next(self.match, step, blocks, matches=True)
        return self.match is not None

    @property
    def link(self) -> api.Ref | None:
        """The chosen link, while it is in view."""
        cursor = self.place.link
        if cursor and self._is_in_view(cursor, matches=False):
            return self._links(cursor.block)[cursor.number - 1][0]
        return None

    # The mouse.

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x > self._width:
            self.action_jump(offset.y / max(self.size.height - 1, 1))
        elif offset and offset.y < len(self._shown):
            (block, row), left = self._shown[offset.y], 0
            for run in self.rows_of(block)[row]:
                left, start = left + Segment(run.text).cell_length, left
                if run.link and start <= offset.x < left:
                    number = [id(link) for link, _ in self._links(block)].index(id(run.link)) + 1
                    self.place = self.place._replace(link=Cursor(block, number))
                    self.post_message(self.LinkChosen(run.link))

    def on_mouse_scroll_down(self) -> None:
        self.action_scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_scroll_rows(-_WHEEL_ROWS)

    # Drawing.

    def _link_style(self, link: api.Ref) -> str:
        if link not in self._link_styles:
            is_there = self.view and self.view.destination(link)
            self._link_styles[link] = (
                "url" if link.kind is api.RefKind.URL else "link" if is_there else "missing"
            )
        return self._link_styles[link]

    def _styles(self, run: api.Run, block: int, chosen: api.Ref | None) -> tuple[str, ...]:
        styles = ("landing",) * (block == self.place.landing) + run.styles
        if run.link:
            styles += (self._link_style(run.link), *(name for name in run.styles if name == "media"))
        if (run.link and run.link is chosen) or (block, run.match) == self.match:
            return (*styles, "cursor")
        return (*styles, "match") if run.match else styles

    def _is_thumb(self, y: int) -> bool:
        top, height, is_at_end = self.place.top, self.size.height, self.is_at_end
        if is_at_end and top == (0, 0):
            return False
        length = min(max(height * (self._shown[-1][0] - top[0] + 1) // len(self._blocks), 1), height - 1)
        start = height - length if is_at_end else min(height * top[0] // len(self._blocks), height - length)
        return start <= y < start + length

    def render_line(self, y: int) -> Strip:
        ground = self.visual_style.rich_style
        if y >= len(self._shown):
            return Strip.blank(self.size.width, ground)
        if self._palette is None:
            from memdeck_tui.widgets.markdown_lines import Palette

            self._palette = Palette(self.app.theme_variables)
        (block, number), style = self._shown[y], self._palette.style
        row = next(iter(self.rows_of(block)[number:]), [])
        chosen = self.link if self.place.link and self.place.link.block == block else None
        segments = [Segment(run.text, ground + style(self._styles(run, block, chosen))) for run in row]
        strip = Strip(Segment.simplify(segments)).adjust_cell_length(self.size.width - 1, ground)
        return Strip([*strip, Segment("▐" if self._is_thumb(y) else " ", ground + style(("edge",)))])
