"""A list that draws only what is on screen, so that ten thousand notes cost no more than ten."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from textwrap import wrap
from typing import Any, NamedTuple, Protocol

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from memdeck_tui.text import MUTED, plain

CURSOR_BINDINGS: list[BindingType] = [
    Binding("up", "step(-1)", show=False),
    Binding("down", "step(1)", show=False),
    Binding("pageup", "step(-10)", show=False),
    Binding("pagedown", "step(10)", show=False),
]
_CURSOR = plain("▌", "$primary")


class Row(NamedTuple):
    left: Content
    right: Content = Content()
    below: Sequence[Content] = ()


class Item(NamedTuple):
    value: Any
    """None for a heading, which the cursor skips."""
    draw: Callable[[int], Row]
    """Draws the row for a given width."""
    height: int = 1


class ItemLike(Protocol):
    """For a list of thousands, where a `partial` for each row's `draw` would be felt."""

    @property
    def value(self) -> Any: ...
    @property
    def draw(self) -> Callable[[int], Row]: ...
    @property
    def height(self) -> int: ...


class _Painting(NamedTuple):
    """What every line of one frame needs. Textual would work each of these out anew."""

    width: int
    style: Style
    cursor_style: Style
    row_at: Callable[[int], Row]


def fixed_row(value: Any, left: Content, right: Content | None = None) -> Item:
    return Item(value, lambda _: Row(left, right or Content()))


class RowList(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {"row-list--cursor"}
    DEFAULT_CSS = """
    RowList {
        overflow-x: hidden;
        scrollbar-size-vertical: 1;
        & > .row-list--cursor { background: $panel; }
        &:focus > .row-list--cursor, &.-driven > .row-list--cursor { background: $block-cursor-background; }
    }
    """
    BINDINGS = [
        *CURSOR_BINDINGS,
        Binding("home", "step(-1000000)", show=False),
        Binding("end", "step(1000000)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class _Event(Message):
        rows: "RowList"
        value: Any

        @property
        def control(self) -> "RowList":
            return self.rows

    class Highlighted(_Event):
        pass

    class Chosen(_Event):
        pass

    def __init__(self, id: str | None = None, classes: str = "", *, click_chooses: bool = False) -> None:
        super().__init__(id=id, classes=classes)
        self._click_chooses, self.auto_links = click_chooses, False
        self.items: Sequence[ItemLike] = []
        self._offsets = [0]
        self._selectable: list[int] = []
        self._cursor = 0
        self._empty = ""
        self._painting: _Painting | None = None

    @property
    def value(self) -> Any:
        return self.items[self._selectable[self._cursor]].value if self._selectable else None

    def show(
        self, items: Sequence[ItemLike], empty: str = "", *, at: Any = None, keep_place: bool = False
    ) -> None:
        """Moves the cursor to the value `at`. With `keep_place` it keeps its value, or its position."""
        wanted = at if at is not None else self.value if keep_place else None
        self.items, self._empty = items, empty
        self._offsets = [0, *accumulate([item.height for item in items])]
        self._selectable = [number for number, item in enumerate(items) if item.value is not None]
        size = Size(0, self._offsets[-1])
        if self.styles.auto_dimensions or not self.size:
            self.virtual_size = size
        elif size != self.virtual_size:  # setting it as usual would lay the whole screen out again
            self.set_reactive(RowList.virtual_size, size)
            self._scroll_update(size)
        stops = () if wanted is None else enumerate(self._selectable)
        found = (stop for stop, number in stops if items[number].value == wanted)
        has_stayed = (
            keep_place and self._cursor < len(self._selectable) and self.value == wanted
        )  # it may repeat
        self._move_to(self._cursor if has_stayed else next(found, self._cursor if keep_place else 0))

    def action_step(self, rows: int) -> None:
        self._move_to(self._cursor + rows)

    def action_choose(self) -> None:
        if self._selectable:
            self.post_message(self.Chosen(self, self.value))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            number = bisect_right(self._offsets, offset.y + self.scroll_offset.y) - 1
            if number in self._selectable:
                self._move_to(self._selectable.index(number))
                if self._click_chooses or event.chain > 1:
                    self.action_choose()

    def on_resize(self) -> None:
        self._reveal()

    def _move_to(self, stop: int) -> None:
        self._cursor = max(0, min(stop, len(self._selectable) - 1))
        self._reveal()
        self.refresh()
        self.post_message(self.Highlighted(self, self.value))

    def _reveal(self) -> None:
        number = self._selectable[self._cursor] if self._selectable else 0
        top = self._offsets[number] if self._cursor else 0
        bottom = self._offsets[min(number + 1, len(self.items))]
        self.scroll_to_region(Region(0, top, 1, bottom - top), animate=False, immediate=True, force=True)

    def _look_up(self) -> _Painting:
        width = self.scrollable_content_region.width
        row = cache(lambda number: self.items[number].draw(width - 2))
        return _Painting(width, self.visual_style, self.get_visual_style("row-list--cursor"), row)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._painting = self._look_up()
        strips, self._painting = super().render_lines(crop), None
        return strips

    def render_line(self, y: int) -> Strip:
        width, style, cursor_style, row_at = self._painting or self._look_up()
        y += self.scroll_offset.y
        number = bisect_right(self._offsets, y) - 1
        if self.items and number >= len(self.items):
            return Strip.blank(width, style.rich_style)
        if not self.items:
            wrapped = [
                part for text in self._empty.split("\n") for part in wrap(text, max(width - 2, 1)) or [""]
            ]
            line = plain(f" {wrapped[y]}", MUTED) if y < len(wrapped) else Content()
        else:
            row, below = row_at(number), y - self._offsets[number]
            is_current = bool(self._selectable) and number == self._selectable[self._cursor]
            is_current = is_current and (self.has_focus or not self.has_class("-quiet"))
            left, right = (row.below[below - 1], Content()) if below else row[:2]
            room = width - 2 - (right.cell_length + 1 if right else 0)
            left = left.truncate(max(room, 1), ellipsis=True, pad=True)
            line = Content.assemble(_CURSOR if is_current else " ", left, " " if right else "", right)
            style = cursor_style if is_current else style
        pieces = line.render(style, end="", parse_style=self.app.stylesheet.parse_style)
        segments = [Segment(text.replace("\n", " "), piece_style.rich_style) for text, piece_style in pieces]
        return Strip(Segment.adjust_line_length(segments, width, style.rich_style), width)
