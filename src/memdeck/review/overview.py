"""A snapshot of the vault for the review: its notes, their dates, the queue and the health figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from memdeck.catalog.catalog import Catalog
from memdeck.changes.lock import crash_warnings
from memdeck.review.groups import Group, find_groups
from memdeck.review.health import Health, measure
from memdeck.review.log import ReviewLog, read_log
from memdeck.review.queue import WaitingNote, review_queue
from memdeck.review.suggest import Suggester
from memdeck.vault.use_log import UseLog
from memdeck.vault.vault import Vault
from memdeck.vault.walk import Problem

if TYPE_CHECKING:
    from memdeck.review.card_findings import CardFinding


@dataclass
class Overview:
    catalog: Catalog
    log: ReviewLog
    context: str | None = None

    @classmethod
    def load(cls, vault: Vault, context: str | None = None) -> "Overview":
        return cls(Catalog.load(vault), read_log(vault), context)

    @cached_property
    def queue(self) -> list[WaitingNote]:
        return review_queue(self.catalog, self.log, self.context)

    @cached_property
    def groups(self) -> list[Group]:
        """Those with a note of `context`, which may have other contexts' notes too."""
        queue = review_queue(self.catalog, self.log) if self.context and self.queue else self.queue
        groups = find_groups(self.catalog, self.log, queue)
        return [group for group in groups if any(self.context in (None, n.context) for n in group.notes)]

    @cached_property
    def in_inbox(self) -> int:
        from memdeck.cards.briefing import waiting_paths

        vault = self.catalog.vault
        if vault.whole is vault and not self.context:  # then no candidate need be read
            return len(waiting_paths(vault))
        from memdeck.cards.inbox_store import items

        return sum(self.context in (None, item.context) for item in items(vault))

    @cached_property
    def health(self) -> Health:
        return measure(self.catalog, self.log, len(self.queue), self.context)

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self.catalog, self.uses, self.groups)

    @cached_property
    def card_findings(self) -> "list[CardFinding]":
        from memdeck.review.card_findings import card_findings

        return card_findings(self.catalog, self.log, self.uses, self.context)

    @cached_property
    def uses(self) -> UseLog:
        from memdeck.changes.moved_vault import follow_move_if_free

        follow_move_if_free(self.catalog.vault)
        return UseLog(self.catalog.vault)

    @property
    def vault_warnings(self) -> list[str]:
        vault, problems = self.catalog.vault, [*self.catalog.listing.problems, *self.log.problems]
        return [*crash_warnings(vault), *(problem.describe(vault) for problem in problems)]

    @property
    def warnings(self) -> list[str]:
        """With what is wrong in each waiting note."""
        of_notes = [Problem(w.entry.path, w.entry.problem) for w in self.queue if w.entry.problem]
        return [*self.vault_warnings, *(problem.describe(self.catalog.vault) for problem in of_notes)]
