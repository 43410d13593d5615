"""Where each decision sends a note."""

from pathlib import Path

from memdeck import clock
from memdeck.notes.catalog import Entry
from memdeck.notes.dates import MONTH_NAMES
from memdeck.review.log import ReviewLog, Verb
from memdeck.vault.context import Context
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
        return _origin(vault, log, path, context)
    today = clock.today()
    month = vault.archive_for(path) / str(today.year) / f"{today.month:02}-{MONTH_NAMES[today.month - 1]}"
    return (month / vault.layout.discarded if verb is Verb.DISCARD else month) / context.name / below


def _origin(vault: Vault, log: ReviewLog, path: Path, context: Context) -> Path:
    arrival = log.arrivals.get(path)
    if not (arrival and arrival.source and vault.inside(arrival.source)):
        return vault.folder_for(context, Tier.SHORT_TERM) / path.name
    origin, place = arrival.source, vault.place(arrival.source)
    if place.context != context.name and not origin.parent.exists():  # the context's folder has changed
        own = {Tier.SHORT_TERM: context.short_term, Tier.LONG_TERM: context.long_term}.get(place.tier)
        return own / origin.name if own else origin
    return origin
