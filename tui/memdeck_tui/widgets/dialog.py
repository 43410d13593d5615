"""The frame of every dialog."""

from textual.containers import VerticalGroup
from textual.content import Content

from memdeck_tui.text import plain


class Dialog(VerticalGroup):
    def __init__(self, title: str, keys: str | Content, *, large: bool = False) -> None:
        super().__init__(classes="-large" if large else "")
        self.border_title, self.border_subtitle = plain(title), keys
