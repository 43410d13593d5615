"""Where each decision sends a note."""

from pathlib import Path

from memdeck import clock
from memdeck.notes.catalog import Entry
from memdeck.notes.dates import MONTH_NAMES
from memdeck.review.log import ReviewLog, Verb
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault


def destination(vault: Vault, log: ReviewLog, verb: Verb, entry: Entry) -> Path:
    """Subfolders are kept, so `daily/` or a client's folder means the same in every tier."""
    path, context = Path(entry.path), vault.context(entry.context)
    below = path.relative_to(vault.place(path).folder)
    if verb is Verb.KEEP:
        return path
    if verb is Verb.PROMOTE:
        return vault.folder_for(context, Tier.LONG_TERM) / below
    if verb is Verb.RESTORE:
        arrival = log.arrivals.get(path)
        if arrival and arrival.source and vault.inside(arrival.source):
            return arrival.source
        return vault.folder_for(context, Tier.SHORT_TERM) / path.name
    today = clock.today()
    month = vault.archive_for(path) / str(today.year) / f"{today.month:02}-{MONTH_NAMES[today.month - 1]}"
    return (month / vault.layout.discarded if verb is Verb.DISCARD else month) / context.name / below
