"""The app as it is, but for invisible marks: one when it has finished starting, and one after each painting
of the list of notes or of the reader's page."""

from collections.abc import Callable
from typing import Any


def mark(what: str) -> str:
    return f"\x1b_{what}\x1b\\"


def results_mark(query: str) -> str:
    return mark(f"results of {query}")


READY_MARK, LIST_MARK, PAGE_MARK = mark("ready"), mark("list"), mark("page")


def _mark_paintings(kind: Any, mark_of: Callable[[Any], str]) -> None:
    render_lines = kind.render_lines

    def render_and_mark(widget: Any, crop: Any) -> Any:
        widget.app.call_later(widget.app._driver.write, mark_of(widget))  # by then the frame is written
        return render_lines(widget, crop)

    kind.render_lines = render_and_mark


def _list_mark(rows: Any) -> str:
    if rows.id != "notes":
        return ""
    return results_mark(rows.parent._results.query) if rows.parent._tabs.found else LIST_MARK


def _mark_when_ready(app: Any) -> None:
    if app.is_busy:
        app.set_timer(0.1, lambda: _mark_when_ready(app))
    else:
        app._driver.write(READY_MARK)


def main() -> None:
    from memdeck.cli.entry import main as memdeck
    from memdeck_tui.app import MemdeckApp
    from memdeck_tui.widgets.page import Page
    from memdeck_tui.widgets.row_list import RowList

    _mark_paintings(RowList, _list_mark)
    _mark_paintings(Page, lambda page: PAGE_MARK * (page.screen.SCREEN == "Reader"))
    MemdeckApp.on_ready = _mark_when_ready
    memdeck()


if __name__ == "__main__":
    main()
