"""The whole vault read once, for a face that shows many notes and asks about them often."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdeck.activities.listed_files import listed_paths, resolver_for
from memdeck.activities.read import read_activities
from memdeck.cards.candidate import Box
from memdeck.cards.inbox_store import Item, items
from memdeck.catalog.catalog import Catalog, Entry
from memdeck.review.destinations import destination
from memdeck.review.health import Health
from memdeck.review.log import Verb, read_log
from memdeck.review.other_files import file_entries
from memdeck.review.overview import Overview
from memdeck.review.verbs import notes_for
from memdeck.sync.status import Unsynced, unsynced
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault

if TYPE_CHECKING:
    from memdeck.catalog.link_targets import LinkTargets

_LISTED_TIERS = (Tier.SHORT_TERM, Tier.LONG_TERM, Tier.ARCHIVE, Tier.PROJECT)


class ListedNote(NamedTuple):
    entry: Entry
    day: date
    waiting: bool
    tags: Sequence[str]


@dataclass(eq=False)
class VaultSnapshot:
    vault: Vault
    overview: Overview
    health: Health
    unsynced: Unsynced
    activities_of: dict[str, list[str]]
    """The names of the activities that list each file or folder."""
    notes: dict[tuple[str, Tier], list[ListedNote]]
    inbox: list[Item]
    warnings: list[str]

    @classmethod
    def load(cls, vault: Vault, after_each_file: Callable[[], None]) -> "VaultSnapshot":
        return cls._of(Catalog.load(vault, after_each_file))

    def updated(self, vault: Vault, paths: Collection[str]) -> "VaultSnapshot | None":
        """Looks again at these files or folders only. None if the config's change calls for a new `load`."""
        old = self.vault
        # A view remembers which notes it hides, and any edit may change that.
        if vault.hides_anything or (vault, vault.places, vault.code_folders) != (
            old,
            old.places,
            old.code_folders,
        ):
            return None
        return self._of(self.overview.catalog.update(paths))

    @classmethod
    def _of(cls, catalog: Catalog) -> "VaultSnapshot":
        vault = catalog.vault
        overview, inbox, tags = Overview(catalog, read_log(vault)), items(vault), catalog.tags_by_note()
        waiting, candidates = {item.entry.path for item in overview.queue}, {str(item.path) for item in inbox}
        notes: dict[tuple[str, Tier], list[ListedNote]] = defaultdict(list)
        files = file_entries(catalog, [*waiting, *overview.log.kept, *overview.log.arrivals])
        for entry in [*catalog.entries(), *files]:
            if entry.path not in candidates:
                listed = ListedNote(
                    entry, catalog.dates.of(entry), entry.path in waiting, tags.get(entry.path, ())
                )
                notes[entry.context, entry.tier if entry.tier in _LISTED_TIERS else Tier.OTHER].append(listed)
        for group in notes.values():
            group.sort(key=lambda listed: (-listed.day.toordinal(), listed.entry.title))
        activities = read_activities(vault, overview.catalog.listing)
        activities_of = defaultdict(list)
        resolver = resolver_for(vault, activities.activities, overview.catalog.listing.notes)
        for activity in activities.activities:
            for path in listed_paths(vault, activity, resolver):
                activities_of[str(path)].append(activity.name)
        warnings = [
            *overview.vault_warnings,
            *([activities.problem.describe(vault)] if activities.problem else []),
        ]
        return cls(vault, overview, overview.health, unsynced(vault), activities_of, notes, inbox, warnings)

    def overview_of(self, context: str | None) -> Overview:
        whole = self.overview
        overview = Overview(whole.catalog, whole.log, context) if context else whole
        _ = overview.health  # computed now, in the caller's thread
        return overview

    def in_inbox(self, context: str | None = None) -> int:
        """How many candidates ask for a decision. Single observations do not."""
        return sum(item.box != Box.OBSERVATIONS and context in (None, item.context) for item in self.inbox)

    def opening_tier(self, context: str) -> Tier:
        """Short-term, unless there are only long-term notes, as in an adopted folder."""
        is_all_long_term = self.notes_in(context, Tier.LONG_TERM) and not self.notes_in(
            context, Tier.SHORT_TERM
        )
        return Tier.LONG_TERM if is_all_long_term else Tier.SHORT_TERM

    def notes_in(self, context: str, tier: Tier) -> list[ListedNote]:
        """The newest first. Tier.OTHER stands for the personal files and the vault's own."""
        return self.notes.get((context, tier), [])

    def entries_for(self, verb: str, paths: Sequence[Path]) -> list[Entry]:
        """Raises if the decision cannot be made on these notes."""
        return notes_for(Verb(verb), self.overview.catalog, paths)

    def promotion_folders(self, entries: Sequence[Entry]) -> tuple[str, list[str]]:
        """The folder that these notes would all go to, if there is one, and every long-term folder in use."""
        vault, log = self.vault, self.overview.log
        usual = {vault.label(destination(vault, log, Verb.PROMOTE, entry).parent) for entry in entries}
        long_term = self.overview.catalog.entries(tier=Tier.LONG_TERM)
        known = {vault.label(folder) for folder in {os.path.dirname(entry.path) for entry in long_term}}
        known |= {str(above) for folder in known for above in Path(folder).parents[:-1]}
        return usual.pop() if len(usual) == 1 else "", sorted(known)

    def merge_targets(self, sources: Sequence[Path]) -> list[Entry]:
        long_term = sorted(self.overview.catalog.entries(tier=Tier.LONG_TERM), key=lambda entry: entry.title)
        return [entry for entry in long_term if not entry.standing and Path(entry.path) not in sources]

    @cached_property
    def link_targets(self) -> "LinkTargets":
        from memdeck.catalog.link_targets import LinkTargets

        return LinkTargets(self.overview.catalog)
