"""How far the review is: before it, during it, and at its end."""

from collections import Counter

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from memdeck import clock
from memdeck.review.log import DECISIONS, log_path, tally
from memdeck.review.overview import Overview
from memdeck.wording import count
from memdeck_tui.sitting import Sitting
from memdeck_tui.text import KEY, MUTED, KeyOf, bar, dotted, lines, offer, plain
from memdeck_tui.widgets.advice import VERB_STYLES
from memdeck_tui.widgets.clickable import Clickable

_BAR_CELLS = 20
_MOST_SUMMARISED = 300


def week_text(overview: Overview, in_inbox: int, key_of: KeyOf) -> Content:
    first = offer(key_of, "go-on", f"the inbox first ({in_inbox:,})" if in_inbox else "one at a time")
    if not overview.queue:
        joining = "Notes join the queue when they are added, changed or stale."
        return lines(plain(overview.health.schedule), first if in_inbox else plain(joining, MUTED))
    statuses = Counter(waiting.status for waiting in overview.queue)
    kinds = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    so_far = Counter(decision.verb for decision in overview.log.unfinished)
    return lines(
        plain(f"{count(len(overview.queue), 'note')} to review", "bold") + plain(f" ({kinds})", MUTED),
        plain(f"Resuming: {tally(so_far)} so far." if so_far else overview.health.schedule),
        dotted(first, offer(key_of, "list", "the whole list, to act on many")),
    )


class Steps(Static):
    def show(self, step: int, sitting: Sitting) -> None:
        names = ("The week", "Notes", "Summary")
        trail = plain("  ›  ", MUTED).join(
            plain(n, KEY if at == step else MUTED) for at, n in enumerate(names)
        )
        total, decided = len(sitting.cards), len(sitting.cards) - len(sitting.pending)
        progress = bar(decided, total, min(_BAR_CELLS, self.screen.size.width // 5), "$success")
        self.update(
            trail + plain("    ") + progress + plain(f" {decided:,} of {total:,}", MUTED) if total else trail
        )


class Summary(VerticalScroll, can_focus=False):
    def compose(self) -> ComposeResult:
        self.border_title = "This week"
        self.add_class("panel")
        yield Clickable()

    def show_waiting(self) -> None:
        self.query_one(Static).update(plain("Adding up…", MUTED))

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
                + offer(key_of, "previous", "goes back")
            )
        shown.append(plain(""))
        for decision in sorted(week, key=lambda d: DECISIONS.index(d.verb))[:_MOST_SUMMARISED]:
            name = decision.source.stem if decision.source else ""
            name += f" → {decision.into.stem}" if decision.into else ""
            verb = plain(f"{decision.verb.past:10}", VERB_STYLES[decision.verb])
            shown.append(verb + plain(name) + plain(f"  {decision.reason}", MUTED))
        self.query_one(Static).update(lines(*shown))
        self.border_subtitle = offer(key_of, "go-on", "finishes the review")
