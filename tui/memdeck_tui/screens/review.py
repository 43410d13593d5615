"""The weekly review: the week and its health, one note at a time, then a summary."""

from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import ContentSwitcher, Footer, Static

from memdeck.capture.run import capture_if_enabled
from memdeck.changes.apply import Outcome
from memdeck.changes.undo import undo
from memdeck.review.decisions import finish
from memdeck.review.log import Verb
from memdeck.review.overview import Overview
from memdeck.review.suggest import Adviser
from memdeck.wording import printable
from memdeck_tui.commands import REVIEW, bindings_for
from memdeck_tui.flows.activities import list_under_activity
from memdeck_tui.flows.deciding import Deciding
from memdeck_tui.memory import Memory
from memdeck_tui.screens.base import CommandScreen
from memdeck_tui.screens.form import Field, Retry, Values, ask
from memdeck_tui.screens.history import HistoryScreen
from memdeck_tui.screens.inbox import InboxScreen
from memdeck_tui.sitting import Card, Sitting
from memdeck_tui.text import KEY, MUTED, plain
from memdeck_tui.widgets.clickable import Clickable
from memdeck_tui.widgets.health_view import HealthView
from memdeck_tui.widgets.preview import Preview
from memdeck_tui.widgets.review_panels import Advice, QueueList, Steps, Summary, week_text
from memdeck_tui.widgets.row_list import RowList
from memdeck_tui.widgets.status_bar import StatusBar

WEEK, NOTE, QUEUE, SUMMARY = "week", "note", "queue", "summary"
_ON_NOTES = {"promote", "distil", "merge", "archive", "keep", "discard", "edit", "history", "why"}
_AVAILABLE_IN = {
    **dict.fromkeys(_ON_NOTES, (NOTE, QUEUE)),
    **dict.fromkeys(("reusable", "instructive", "reference", "pattern", "skip"), (NOTE,)),
    **dict.fromkeys(("select", "select_alike", "select_all"), (QUEUE,)),
    "previous": (NOTE, SUMMARY),
    "go_on": (WEEK, NOTE, SUMMARY),
}
_ADVISED_AT_ONCE = 25


class ReviewScreen(CommandScreen):
    SCREEN = REVIEW
    BINDINGS = bindings_for(REVIEW)
    AUTO_FOCUS = ""

    def __init__(self, memory: Memory, context: str | None = None) -> None:
        super().__init__(memory)
        self._scope = context
        self.sitting = Sitting()
        self.step = WEEK
        self._overview: Overview | None = None
        self._promoted: Path | None = None
        self._last_decision = plain("")
        self._steps, self._advice, self._queue, self._summary = (
            Steps(),
            Advice(),
            QueueList(),
            Summary(id=SUMMARY),
        )
        self.preview, self._last = Preview(memory), Static(id="last")
        # The arrows move between notes here, so the note scrolls without taking the focus.
        self.preview.page.can_focus = False

    def compose(self) -> ComposeResult:
        yield StatusBar(self.memory, f"review of {self._scope}" if self._scope else "review")
        yield self._steps
        with ContentSwitcher(initial=WEEK):
            yield Vertical(
                HealthView(), Clickable("Reading the notes…", id="schedule", classes="panel"), id=WEEK
            )
            yield Horizontal(self.preview, self._advice, id=NOTE)
            yield self._queue
            yield self._summary
        yield self._last
        yield Footer()

    def on_mount(self) -> None:
        self.memory.reread.subscribe(self, lambda _: self._load())
        self._load()
        self._show()
        vault, caller = self.memory.vault, self.memory.caller
        self.memory.lane("capture").submit(lambda: capture_if_enabled(vault, caller), self._captured)

    def _captured(self, report: str | None) -> None:
        if report:
            self.app.notify(printable(report), markup=False)
            self.memory.reload()

    @property
    def _in_inbox(self) -> int:
        return self.memory.shelves.in_inbox(self._scope) if self.memory.shelves else 0

    def _load(self) -> None:
        shelves, scope = self.memory.shelves, self._scope

        def narrow(whole: Overview) -> Overview:
            overview = Overview(whole.catalog, whole.log, whole.ages, scope) if scope else whole
            _ = overview.health  # worked out here, off the app's thread
            return overview

        if shelves:
            self.memory.lane("review").submit(lambda: narrow(shelves.overview), self._take)

    def _take(self, overview: Overview) -> None:
        if not self.is_attached:
            return
        self._overview = overview
        self.sitting.take(overview.queue)
        self.query_one(HealthView).show(overview.health)
        self.query_one("#schedule", Static).update(week_text(overview, self._in_inbox, self.key_of))
        self._advise()
        self._show()

    def _advise(self) -> None:
        """Suggestions come a few at a time, the note on screen first."""
        overview, cards = self._overview, self.sitting.unadvised()[:_ADVISED_AT_ONCE]

        def advise(adviser: Adviser) -> None:
            for card in cards:
                card.suggestion = adviser.suggest(card.waiting)

        def advised(_: None) -> None:
            if self.is_attached:
                self._show_advice()
                self._queue.refresh()
                self._advise()

        if overview and cards:
            self.memory.lane("advice").submit(lambda: advise(overview.adviser), advised)

    def _show(self, step: str | None = None) -> None:
        sitting, step = self.sitting, step or self.step
        card = sitting.current
        self.step = (
            SUMMARY if (step == NOTE and card is None) or (step == QUEUE and not sitting.pending) else step
        )
        self.query_one(ContentSwitcher).current = self.step
        self._steps.show([WEEK, NOTE, SUMMARY].index(NOTE if self.step == QUEUE else self.step), sitting)
        if self.step == NOTE and card:
            self.preview.show_note(card.waiting.path)
            self._show_advice()
        elif self.step == QUEUE:
            self._queue.show_cards(sitting, self.key_of)
        elif self.step == SUMMARY and self._overview:
            self._summary.show(self._overview, sitting, self.key_of)
        if self.is_current:
            self.set_focus(self._queue if self.step == QUEUE else None)
        self.refresh_bindings()

    def _show_advice(self) -> None:
        if self._overview and (card := self.sitting.current):
            self._advice.show(self._overview, card, self.sitting, self.key_of)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.step in _AVAILABLE_IN.get(action, (self.step,))

    def key_up(self) -> None:
        (self._summary if self.step == SUMMARY else self.preview.page).scroll_relative(y=-3, animate=False)

    def key_down(self) -> None:
        (self._summary if self.step == SUMMARY else self.preview.page).scroll_relative(y=3, animate=False)

    def _cards(self) -> list[Card]:
        """What a decision would act on."""
        if self.step == QUEUE:
            return self.sitting.selected or [card for card in [self._queue.value] if card]
        return [card for card in [self.sitting.current] if card]

    def _deciding(self, verb: Verb) -> Deciding:
        cards = self._cards()

        def started() -> None:
            self.sitting.mark(cards, decided=True)
            self._show()

        def failed() -> None:
            self.sitting.mark(cards, decided=False)
            self._show(QUEUE if self.step == QUEUE else NOTE)

        def done(outcome: Outcome) -> None:
            self.sitting.changes[outcome.id] = cards
            is_long_term = verb in (Verb.PROMOTE, Verb.DISTIL, Verb.MERGE)
            self._promoted = outcome.plan.result if is_long_term else None
            self._report(f"✓ {outcome.plan.action}", "$success")

        paths = [card.waiting.path for card in cards]
        return Deciding(
            self.app, self.memory, paths, self.sitting.reason_for(verb, cards), started, done, failed
        )

    def _report(self, text: str, style: str) -> None:
        offer = plain(f"  {self.key_of('activity')} ", KEY) + plain("lists it under an activity", MUTED)
        offer = offer if self._promoted else plain("")
        room = max(self.size.width - 2 - offer.cell_length, 10)
        self._last_decision = plain(text, style).truncate(room, ellipsis=True) + offer
        self._last.update(self._last_decision)

    def action_promote(self) -> None:
        self._deciding(Verb.PROMOTE).promote()

    def action_distil(self) -> None:
        self._deciding(Verb.DISTIL).distil()

    def action_merge(self) -> None:
        self._deciding(Verb.MERGE).merge()

    def action_archive(self) -> None:
        self._deciding(Verb.ARCHIVE).at_once(Verb.ARCHIVE)

    def action_keep(self) -> None:
        self._deciding(Verb.KEEP).at_once(Verb.KEEP)

    def action_discard(self) -> None:
        self._deciding(Verb.DISCARD).at_once(Verb.DISCARD)

    def action_go_on(self) -> None:
        card = self.sitting.current
        if self.step == WEEK and self._in_inbox:
            self.app.push_screen(InboxScreen(self.memory, self._scope), lambda _: self._show(NOTE))
        elif self.step == WEEK and self._overview:
            self._show(NOTE)
        elif self.step == NOTE and card and (suggestion := self.sitting.suggestion(card)):
            getattr(self, f"action_{suggestion.verb}")()
        elif self.step == SUMMARY:
            if self.sitting.cards:
                self.memory.write(finish)
            self.dismiss()

    def action_undo(self) -> None:
        def done(outcome: Outcome) -> None:
            self._promoted = None
            self._report(f"↶ {outcome.plan.report[0]}", "$warning")
            if cards := self.sitting.changes.pop(outcome.plan.undoes, None):
                self.sitting.mark(cards, decided=False)
                self._show(QUEUE if self.step == QUEUE or len(cards) > 1 else NOTE)

        self.memory.write(lambda vault: undo(vault, self.memory.caller), done)

    def _toggle(self, name: str) -> None:
        self.sitting.filters ^= {name}
        self._show_advice()

    def action_reusable(self) -> None:
        self._toggle("reusable")

    def action_instructive(self) -> None:
        self._toggle("instructive")

    def action_reference(self) -> None:
        self._toggle("reference")

    def action_pattern(self) -> None:
        self._toggle("pattern")

    def action_why(self) -> None:
        def take(values: Values, _: Retry) -> None:
            self.sitting.own_reason = values["reason"].strip()
            self._last.update(
                plain(f"The next decision's reason: {self.sitting.own_reason or 'the usual one'}", MUTED)
            )

        ask(
            self.app,
            "A reason for the next decision",
            [Field("reason", "Reason", self.sitting.own_reason)],
            take,
        )

    def action_skip(self) -> None:
        self.sitting.step(1)
        self._show(NOTE)

    def action_previous(self) -> None:
        self.sitting.step(-1)
        self._show(NOTE)

    def action_list(self) -> None:
        if self._overview:
            self._show(NOTE if self.step == QUEUE else QUEUE)

    def action_select(self) -> None:
        if card := self._queue.value:
            card.selected = not card.selected
            self._queue.action_step(1)
            self._show()

    def action_select_alike(self) -> None:
        self.sitting.select_alike(self._queue.value)
        self._show()

    def action_select_all(self) -> None:
        self.sitting.select_all()
        self._show()

    @on(RowList.Chosen, f"#{QUEUE}")
    def _open_card(self, event: RowList.Chosen) -> None:
        self.sitting.go_to(event.value)
        self._show(NOTE)

    @on(Preview.Followed)
    def _peek(self, event: Preview.Followed) -> None:
        if isinstance(event.target, Path):
            self.preview.show_note(event.target)
            self._last.update(
                plain(f"Reading a linked note; {self.key_of('back')} returns to the one under review", MUTED)
            )

    def action_edit(self) -> None:
        for card in self._cards()[:1]:
            self.edit(card.waiting.path)

    def action_history(self) -> None:
        for card in self._cards()[:1]:
            self.app.push_screen(HistoryScreen(self.memory, card.waiting.path))

    def action_activity(self) -> None:
        for path in [self._promoted] if self._promoted else [card.waiting.path for card in self._cards()[:1]]:
            list_under_activity(self.app, self.memory, path)

    def action_back(self) -> None:
        card = self.sitting.current
        is_peeking = self.step == NOTE and card and (self.focused or self.preview.path != card.waiting.path)
        if self.step == QUEUE or is_peeking:
            self._last.update(self._last_decision)
            self._show(NOTE)
        else:
            self.dismiss()

    def action_quit(self) -> None:
        self.dismiss()
