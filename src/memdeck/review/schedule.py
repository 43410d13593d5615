"""Saying when the review is due."""

from datetime import date

from memdeck import clock
from memdeck.wording import ago, span


def due_wording(due_on: date | None, last_review: date | None) -> str:
    today = clock.today()
    late = (today - due_on).days if due_on else 0
    if last_review is None:
        return f"The first review is {'overdue' if late > 0 else f'due {ago(late)}'}."
    when = f"overdue by {span(late)}" if late > 0 else f"due {ago(late)}"
    return f"The review is {when}; the last was {ago((today - last_review).days)}."
