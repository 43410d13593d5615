"""The parts of the review screen."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from memdeck import clock
from memdeck.review.destinations import destination
from memdeck.review.log import DECISIONS, Verb, log_path, tally
from memdeck.review.overview import Overview
from memdeck.review.suggest import FILTERS
from memdeck.wording import count
from memdeck_tui.sitting import Card, Sitting
from memdeck_tui.text import KEY, MUTED, age, dotted, lines, plain
from memdeck_tui.widgets.clickable import Clickable
from memdeck_tui.widgets.row_list import Item, Row, RowList

KeyOf = Callable[[str], str]
VERB_STYLES = {
    **dict.fromkeys((Verb.PROMOTE, Verb.DISTIL, Verb.MERGE), "$success"),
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
_BAR_CELLS = 20
_MOST_SUMMARISED = 300


def _offer(key_of: KeyOf, name: str, what: str) -> Content:
    return (plain(f"{key_of(name)} ", KEY) + plain(what)).stylize(f"@click=screen.{name.replace('-', '_')}")


def _elided(path: str, room: int) -> str:
    """Keeps a path's first folder, which names the tier, and as many of its last as fit."""
    first, *rest = path.split("/")
    shorter = ("/".join([first, "…", *rest[start:]]) for start in range(1, len(rest) + 1))
    return next((form for form in (path, *shorter) if len(form) <= room), first)


def week_text(overview: Overview, in_inbox: int, key_of: KeyOf) -> Content:
    first = _offer(key_of, "go-on", f"the inbox first ({in_inbox:,})" if in_inbox else "one at a time")
    if not overview.queue:
        joining = "Notes join the queue when they are added, changed or stale."
        return lines(plain(overview.health.schedule), first if in_inbox else plain(joining, MUTED))
    statuses = Counter(waiting.status for waiting in overview.queue)
    kinds = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    so_far = Counter(decision.verb for decision in overview.log.unfinished)
    return lines(
        plain(f"{count(len(overview.queue), 'note')} to review", "bold") + plain(f" ({kinds})", MUTED),
        plain(f"Resuming: {tally(so_far)} so far." if so_far else overview.health.schedule),
        dotted(first, _offer(key_of, "list", "the whole list, to act on many")),
    )


class Steps(Static):
    def show(self, step: int, sitting: Sitting) -> None:
        names = ("The week", "Notes", "Summary")
        trail = plain("  ›  ", MUTED).join(
            plain(n, KEY if at == step else MUTED) for at, n in enumerate(names)
        )
        total, decided = len(sitting.cards), len(sitting.cards) - len(sitting.pending)
        filled = _BAR_CELLS * decided // max(total, 1)
        bar = plain("━" * filled, "$success") + plain("━" * (_BAR_CELLS - filled), "$border-blurred")
        self.update(
            trail + plain("    ") + bar + plain(f" {decided:,} of {total:,}", MUTED) if total else trail
        )


class Advice(VerticalScroll, can_focus=False):
    """The suggestion, the value filters, and where each key would send the note."""

    def compose(self) -> ComposeResult:
        for name, title in _ADVICE_PANELS.items():
            panel = Clickable(id=name, classes="panel")
            panel.border_title = title
            yield panel

    def show(self, overview: Overview, card: Card, sitting: Sitting, key_of: KeyOf) -> None:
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
        up_next = [plain(entry.title) + plain(f"  {entry.context}", MUTED) for entry in later]
        self.query_one("#next", Static).update(lines(*up_next) or plain("The summary", MUTED))

    def _filters(self, sitting: Sitting, key_of: KeyOf) -> Content:
        rows = []
        for name, meaning in FILTERS.items():
            is_on = name in sitting.filters
            row = _offer(key_of, name, f"{'●' if is_on else '○'} {name:12}").stylize(
                "$success" if is_on else "", 2
            )
            rows.append(row + plain(meaning, MUTED) if self.screen.has_class("-wide") else row)
        return lines(*rows)

    def _ways(self, overview: Overview, card: Card, key_of: KeyOf) -> Content:
        vault, entry = overview.catalog.vault, card.waiting.entry
        room = 42 if self.screen.has_class("-wide") else 24
        rows = []
        for verb in DECISIONS:
            place = _WAYS.get(verb) or vault.label(destination(vault, overview.log, verb, entry).parent)
            if len(place) > room and verb is Verb.DISCARD:
                place = "".join(place.partition(vault.layout.discarded)[:2])
            place = _elided(place, room)
            offer = _offer(key_of, verb.value, f"{verb.capitalize():8}").stylize(VERB_STYLES[verb], 2)
            rows.append(offer + plain(place, MUTED))
        return lines(*rows)


class QueueList(RowList):
    def __init__(self) -> None:
        super().__init__("queue", "panel")

    def show_cards(self, sitting: Sitting, key_of: KeyOf) -> None:
        pending, selected = sitting.pending, len(sitting.selected)
        self.border_title = f"{count(len(pending), 'note')} to review" + (
            f" · {selected:,} selected" if selected else ""
        )
        self.border_subtitle = dotted(*(_offer(key_of, verb.value, verb.value) for verb in DECISIONS))
        self.show([Item(card, partial(_queue_row, card)) for card in pending], keep_place=True)


def _queue_row(card: Card, width: int) -> Row:
    entry, suggestion = card.waiting.entry, card.suggestion
    mark = plain("● ", "$primary") if card.selected else plain("○ ", MUTED)
    title = plain(entry.title, "bold" if card.selected else "").truncate(
        width * 3 // 8, ellipsis=True, pad=True
    )
    advice = (
        plain(f" {suggestion.verb:8}", VERB_STYLES[suggestion.verb]) + plain(suggestion.why, MUTED)
        if suggestion
        else plain("")
    )
    return Row(mark + title + advice, plain(f"{entry.context[:12]} {age(card.waiting.day):>5}", MUTED))


class Summary(VerticalScroll, can_focus=False):
    def compose(self) -> ComposeResult:
        self.border_title = "This week"
        self.add_class("panel")
        yield Clickable()

    def show(self, overview: Overview, sitting: Sitting, key_of: KeyOf) -> None:
        vault = overview.catalog.vault
        log, load = log_path(vault, clock.today()), overview.health.figures[0]
        week = [d for d in overview.log.decisions if d.verb in DECISIONS and log_path(vault, d.day) == log]
        shown = [
            plain(tally(Counter(decision.verb for decision in week)).capitalize(), "bold"),
            plain(f"Short-term now holds {count(load.value, 'note')}; the target is {load.target}.", MUTED),
        ]
        if week:
            shown.append(plain(f"The log is {vault.label(log)}.", MUTED))
        if skipped := len(sitting.pending):
            shown.append(
                plain(f"{count(skipped, 'note')} skipped; ", "$warning")
                + _offer(key_of, "previous", "goes back")
            )
        shown.append(plain(""))
        for decision in sorted(week, key=lambda d: DECISIONS.index(d.verb))[:_MOST_SUMMARISED]:
            name = decision.source.stem if decision.source else ""
            name += f" → {decision.into.stem}" if decision.into else ""
            verb = plain(f"{decision.verb.past:10}", VERB_STYLES[decision.verb])
            shown.append(verb + plain(name) + plain(f"  {decision.reason}", MUTED))
        self.query_one(Static).update(lines(*shown))
        self.border_subtitle = _offer(key_of, "go-on", "finishes the review")
