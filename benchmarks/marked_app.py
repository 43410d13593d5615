"""The app as it is, but for an invisible mark that follows each painting of search results."""

from typing import Any

RESULTS_MARK = "\x1b_results\x1b\\"


def main() -> None:
    from memdeck.cli.entry import main as memdeck
    from memdeck_tui.widgets.note_list import NoteList

    show_results = NoteList.show_results

    def show_and_mark(self: Any, *arguments: Any, **options: Any) -> None:
        show_results(self, *arguments, **options)
        self.call_after_refresh(self.app._driver.write, RESULTS_MARK)

    NoteList.show_results = show_and_mark
    memdeck()


if __name__ == "__main__":
    main()
