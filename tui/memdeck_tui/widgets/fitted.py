"""Text that is laid out for the width it gets."""

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from memdeck_tui.text import lines


class Fitted(Widget):
    DEFAULT_CSS = "Fitted { height: auto; text-wrap: nowrap; text-overflow: ellipsis; }"

    def lines_for(self, width: int) -> list[Content]:
        raise NotImplementedError

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines_for(width))

    def render(self) -> Content:
        return lines(*self.lines_for(self.size.width))
