"""The review's commands that decide on notes, or take a decision back."""

from pathlib import Path

from memdeck.changes.apply import Outcome
from memdeck.review.log import Verb
from memdeck_tui.flows.activities import list_under_activity
from memdeck_tui.flows.deciding import Deciding
from memdeck_tui.memory import Memory
from memdeck_tui.screens.base import CommandScreen
from memdeck_tui.screens.form import Field, Retry, Values, ask
from memdeck_tui.sitting import TO_LONG_TERM, Card, Sitting
from memdeck_tui.text import MUTED, offer
from memdeck_tui.widgets.last_action import LastAction


class ReviewDecisions(CommandScreen):
    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self.sitting = Sitting()
        self.last = LastAction()
        self._promoted: Path | None = None

    @property
    def cards(self) -> list[Card]:
        """What a decision would act on."""
        raise NotImplementedError

    def mark(self, cards: list[Card], *, decided: bool) -> None:
        """Moves on from these cards, or back to them."""
        raise NotImplementedError

    def _deciding(self, verb: Verb) -> Deciding:
        cards = self.cards

        def done(outcome: Outcome) -> None:
            self.sitting.changes[outcome.id] = cards
            self._promoted = outcome.plan.result if verb in TO_LONG_TERM else None
            listing = offer(self.key_of, "activity", "lists it under an activity", MUTED)
            self.last.done(outcome.plan.action, listing if self._promoted else None)

        return Deciding(
            self.app,
            self.memory,
            [card.waiting.path for card in cards],
            self.sitting.reason_for(verb, cards),
            started=lambda: self.mark(cards, decided=True),
            done=done,
            failed=lambda: self.mark(cards, decided=False),
        )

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

    def action_undo(self) -> None:
        def done(outcome: Outcome) -> None:
            self._promoted = None
            self.last.undone(outcome.plan.report[0])
            if cards := self.sitting.changes.pop(outcome.plan.undoes, None):
                self.mark(cards, decided=False)

        self.memory.undo(done)

    def action_why(self) -> None:
        def take(values: Values, _: Retry) -> None:
            self.sitting.own_reason = values["reason"].strip()
            self.last.remark(f"The next decision's reason: {self.sitting.own_reason or 'the usual one'}")

        ask(
            self.app,
            "A reason for the next decision",
            [Field("reason", "Reason", self.sitting.own_reason)],
            take,
        )

    def action_activity(self) -> None:
        for path in [self._promoted] if self._promoted else [card.waiting.path for card in self.cards[:1]]:
            list_under_activity(self.app, self.memory, path)
