"""The line above the footer that tells what the last key did."""

from textual.content import Content
from textual.widget import Widget

from memdeck_tui.text import MUTED, plain


class LastAction(Widget):
    DEFAULT_CSS = "LastAction { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }"
    _action = _offer = _remark = Content()

    def done(self, what: str, offer: Content | None = None) -> None:
        self._show(plain(f"✓ {what}", "$success"), offer)

    def undone(self, what: str) -> None:
        self._show(plain(f"↶ {what}", "$warning"))

    def stopped(self, why: str) -> None:
        self._show(plain(why, "$warning"))

    def remark(self, text: str) -> None:
        """Covers the action until the next one, or until an empty remark."""
        self._remark = plain(text, MUTED)
        self.refresh()

    def _show(self, action: Content, offer: Content | None = None) -> None:
        self._action, self._offer = action, plain("  ") + offer if offer else Content()
        self.remark("")

    def render(self) -> Content:
        room = max(self.size.width - self._offer.cell_length, 10)
        return self._remark or self._action.truncate(room, ellipsis=True) + self._offer
