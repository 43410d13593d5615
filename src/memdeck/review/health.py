"""The memory's health: its figures against their targets, and twelve weeks of its flow."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

from memdeck import clock
from memdeck.catalog.catalog import Catalog
from memdeck.review.log import ARCHIVING, ReviewLog, due_message, read_log
from memdeck.review.queue import any_waits
from memdeck.vault.layout import Tier

SHORT_TERM_TARGET = (30, 50)
LONG_TERM_TARGET = (2, 5)
WEEKS = 12
_INFLOW_WEEKS = 4


class Week(NamedTuple):
    """Seven days; the last week ends today."""

    start: date
    written: int
    long_term: int
    archived: int


class Figure(NamedTuple):
    label: str
    value: int
    target: str
    verdict: str
    healthy: bool


@dataclass(frozen=True)
class Health:
    short_term: int
    long_term: int
    archive: int
    waiting: int
    weeks: list[Week]
    last_review: date | None
    due_on: date | None

    @property
    def is_due(self) -> bool:
        overfull = self.short_term > SHORT_TERM_TARGET[1]
        return self.waiting > 0 and (overfull or (self.due_on is not None and self.due_on <= clock.today()))

    @property
    def schedule(self) -> str:
        if not self.waiting:
            return "Nothing waits for review."
        if self.is_due and not (self.due_on and self.due_on <= clock.today()):
            return f"The review is due: short-term holds more than {SHORT_TERM_TARGET[1]} notes."
        return due_message(self.due_on, self.last_review)

    @property
    def figures(self) -> list[Figure]:
        (few, many), (least, most) = SHORT_TERM_TARGET, LONG_TERM_TARGET
        gained = self.weeks[-1].long_term
        inflow = sum(week.archived for week in self.weeks[-_INFLOW_WEEKS:])
        held = self.short_term
        load = "too many" if held > many else "room to spare" if held < few else "on target"
        growth = "above target" if gained > most else "below target" if gained < least else "on target"
        return [
            Figure("Short-term notes", self.short_term, f"{few} to {many}", load, self.short_term <= many),
            Figure("New long-term, 7 days", gained, f"{least} to {most}", growth, least <= gained <= most),
            Figure("Archived, 4 weeks", inflow, "steady", "on target" if inflow else "none", inflow > 0),
        ]

    @property
    def series(self) -> dict[str, list[int]]:
        return {
            "Written": [week.written for week in self.weeks],
            "To long-term": [week.long_term for week in self.weeks],
            "Archived": [week.archived for week in self.weeks],
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "short_term": self.short_term,
            "long_term": self.long_term,
            "archive": self.archive,
            "waiting": self.waiting,
            "new_long_term": self.weeks[-1].long_term,
            "archived": self.weeks[-1].archived,
            "targets": {"short_term": list(SHORT_TERM_TARGET), "new_long_term": list(LONG_TERM_TARGET)},
            "last_review": self.last_review and self.last_review.isoformat(),
            "due_on": self.due_on and self.due_on.isoformat(),
            "due": self.is_due,
            "weeks": [week._asdict() | {"start": week.start.isoformat()} for week in self.weeks],
        }


def measure(catalog: Catalog, log: ReviewLog, waiting: int, context: str | None = None) -> Health:
    today = clock.today()
    flow: dict[Tier, Counter[int]] = {
        tier: Counter() for tier in (Tier.SHORT_TERM, Tier.LONG_TERM, Tier.ARCHIVE)
    }
    arrivals = {str(path): decision for path, decision in log.arrivals.items()}
    start = today - timedelta(weeks=WEEKS)
    arrived = (catalog.entry(path) for path, decision in arrivals.items() if decision.day > start)
    for entry in {*catalog.entries(context, since=start, inherited=False), *filter(None, arrived)}:
        if entry.tier not in flow or entry.standing or context not in (None, entry.context):
            continue
        written, arrival = catalog.dates.of(entry), arrivals.get(entry.path)
        if entry.tier is Tier.SHORT_TERM or arrival:
            flow[Tier.SHORT_TERM][(today - written).days // 7] += 1
        if entry.tier is Tier.LONG_TERM:
            flow[entry.tier][(today - (arrival.day if arrival else written)).days // 7] += 1
        elif arrival and arrival.verb in ARCHIVING:
            flow[entry.tier][(today - arrival.day).days // 7] += 1
    weeks = [
        Week(today - timedelta(days=7 * back + 6), *(counts[back] for counts in flow.values()))
        for back in reversed(range(WEEKS))
    ]
    short_term, long_term, archive = map(catalog.sizes(context).__getitem__, flow)
    _, oldest = catalog.size_and_oldest(Tier.SHORT_TERM, context)
    return Health(short_term, long_term, archive, waiting, weeks, log.last_review, log.due(oldest))


def review_reminder(catalog: Catalog) -> str:
    """`Health.schedule` if the review is due, else nothing. It spares reading every note's entry."""
    log, (held, oldest) = read_log(catalog.vault), catalog.size_and_oldest(Tier.SHORT_TERM)
    health = Health(held, 0, 0, 1, [], log.last_review, log.due(oldest))
    return health.schedule if health.is_due and any_waits(catalog, log) else ""


def bars(values: list[int]) -> str:
    """One character a week, for a chart that fits any terminal."""
    return "".join("▁▂▃▄▅▆▇█"[(8 * value - 1) // max(values)] if value else "·" for value in values)
