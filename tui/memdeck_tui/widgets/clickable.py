"""Text whose parts run actions when clicked."""

from textual.widgets import Static


class Clickable(Static):
    def on_mount(self) -> None:
        self.auto_links = False  # Textual would paint every such part in one link colour
