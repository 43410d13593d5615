"""Beside a note under review: the suggestion, the value filters, and where each key would send it."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from memdeck.review.destinations import destination
from memdeck.review.log import DECISIONS, Verb
from memdeck.review.overview import Overview
from memdeck.review.suggest import FILTERS
from memdeck_tui.sitting import TO_LONG_TERM, Card, Sitting
from memdeck_tui.text import MUTED, KeyOf, elided, lines, offer, plain
from memdeck_tui.widgets.clickable import Clickable

VERB_STYLES = {
    **dict.fromkeys(TO_LONG_TERM, "$success"),
    Verb.ARCHIVE: "$secondary",
    Verb.KEEP: "$accent",
    Verb.DISCARD: "$error",
}
_ADVICE_PANELS = {
    "suggestion": "Suggestion",
    "filters": "Is it worth keeping?",
    "ways": "Decide",
    "next": "Up next",
}
_WAYS = {
    Verb.DISTIL: "a new long-term note",
    Verb.MERGE: "into a similar note",
    Verb.KEEP: "stays in short-term",
}
_MOST_UP_NEXT = 30
_CELLS_BEFORE_PLACE = 14
_COLUMNS_FOR_MEANINGS = 52


def _shortened(path: str, room: int) -> str:
    """Keeps a path's first folder, which names the tier, and as many of its last as fit."""
    first, *rest = path.split("/")
    forms = [path, *("/".join([first, "…", *rest[start:]]) for start in range(1, len(rest)))]
    return next((form for form in forms if len(form) <= room), elided(forms[-1], room))


class Advice(VerticalScroll, can_focus=False):
    _showing: tuple[Overview, Card, Sitting, KeyOf] | None = None

    def compose(self) -> ComposeResult:
        for name, title in _ADVICE_PANELS.items():
            panel = Clickable(id=name, classes="panel")
            panel.border_title = title
            yield panel

    def on_resize(self) -> None:
        if self._showing:
            self.show(*self._showing)

    def show(self, overview: Overview, card: Card, sitting: Sitting, key_of: KeyOf) -> None:
        self._showing = overview, card, sitting, key_of
        suggestion, advice = sitting.suggestion(card), plain("Looking at it…", MUTED)
        if suggestion:
            advice = plain(suggestion.verb.capitalize(), f"bold {VERB_STYLES[suggestion.verb]}")
            advice += plain(f": {suggestion.why}")
        panel = self.query_one("#suggestion", Static)
        panel.update(advice)
        panel.border_subtitle = f"{key_of('go-on')} follows it"
        self.query_one("#filters", Static).update(self._filters(sitting, key_of))
        self.query_one("#ways", Static).update(self._ways(overview, card, key_of))
        later = [other.waiting.entry for other in sitting.after(card)[:_MOST_UP_NEXT]]
        own = card.waiting.entry.context
        up_next = [plain(e.title) + plain(f"  {e.context}" if e.context != own else "", MUTED) for e in later]
        self.query_one("#next", Static).update(lines(*up_next) or plain("The summary", MUTED))

    def _filters(self, sitting: Sitting, key_of: KeyOf) -> Content:
        rows = []
        for name, meaning in FILTERS.items():
            is_on = name in sitting.filters
            row = offer(key_of, name, f"{'●' if is_on else '○'} {name:12}", "$success" if is_on else "")
            rows.append(row + plain(meaning, MUTED) if self.size.width >= _COLUMNS_FOR_MEANINGS else row)
        return lines(*rows)

    def _ways(self, overview: Overview, card: Card, key_of: KeyOf) -> Content:
        vault, entry = overview.catalog.vault, card.waiting.entry
        room = max(self.size.width - _CELLS_BEFORE_PLACE, 8)
        rows = []
        for verb in DECISIONS:
            place = _WAYS.get(verb) or vault.label(destination(vault, overview.log, verb, entry).parent)
            if len(place) > room and verb is Verb.DISCARD:
                place = "".join(place.partition(vault.layout.discarded)[:2])
            way = offer(key_of, verb.value, f"{verb.capitalize():8}", VERB_STYLES[verb])
            rows.append(way + plain(_shortened(place, room), MUTED))
        return lines(*rows)
