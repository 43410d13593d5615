"""The review's whole queue, to act on many notes at once."""

from functools import partial

from memdeck.review.log import DECISIONS
from memdeck.wording import count
from memdeck_tui.sitting import Card, Sitting
from memdeck_tui.text import MUTED, KeyOf, age, dotted, elided, offer, plain
from memdeck_tui.widgets.advice import VERB_STYLES
from memdeck_tui.widgets.row_list import Item, Row, RowList


class QueueList(RowList):
    def __init__(self) -> None:
        super().__init__(classes="panel")

    def show_cards(self, sitting: Sitting, key_of: KeyOf) -> None:
        pending, selected = sitting.pending, len(sitting.selected)
        self.border_title = f"{count(len(pending), 'note')} to review" + (
            f" · {selected:,} selected" if selected else ""
        )
        self.border_subtitle = dotted(*(offer(key_of, verb.value, verb.value) for verb in DECISIONS))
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
    return Row(mark + title + advice, plain(f"{elided(entry.context, 12)} {age(card.waiting.day):>5}", MUTED))
