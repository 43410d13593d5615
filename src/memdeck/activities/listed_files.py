"""Where the files that an activity lists are, and which activities they hide from an agent."""

import os
from collections.abc import Iterable
from pathlib import Path

from memdeck.activities.read import Activity, ActivityIndex, name_key
from memdeck.notes.links import Style
from memdeck.notes.resolve import Resolver
from memdeck.vault.paths import MARKDOWN_SUFFIXES, absolute
from memdeck.vault.privacy import AgentView
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, walk


def visible_part(view: AgentView, index: ActivityIndex, listing: FileListing | None) -> ActivityIndex:
    if listing is None and any(map(_has_wikilink, index.activities)):
        listing = walk(view.whole)
    notes = listing.whole.notes if listing else {}
    shown, hidden, resolver = [], set(), Resolver(view, notes)
    for activity in index.activities:
        paths = listed_paths(view, activity, resolver)
        is_unknown = _has_wikilink(activity) and not notes and not any(map(os.path.exists, paths))
        if is_unknown or view.hides_topic(activity.name, paths):
            hidden.add(name_key(activity.name))
            continue
        files = [link for link, path in zip(activity.files, paths, strict=True) if not view.hides(path)]
        activity.files = files
        shown.append(activity)

    def is_shown(mention: str) -> bool:
        if index.knows(mention):
            return name_key(index.full_name(mention)) not in hidden
        return not view.hides_topic(mention, [])

    for activity in shown:
        activity.related = list(filter(is_shown, activity.related))
    return ActivityIndex(
        shown,
        [row for row in index.cross_links if all(map(is_shown, row[:2]))],
        warnings=index.warnings,
    )


def listed_paths(
    vault: Vault, activity: Activity, notes: Iterable[str] | Resolver | None = None
) -> list[Path]:
    """The activity's files, including those that do not exist.

    Only a wikilink needs the vault's `notes`. For many activities, give one resolver of them instead.
    """
    resolver = notes if isinstance(notes, Resolver) else resolver_for(vault, [activity], notes)
    paths = []
    for link in activity.files:
        target = resolver.resolve(str(vault.memory_index), link)
        path = Path(target.path) if target else absolute(os.path.expandvars(link.target), vault.root)
        if not os.path.lexists(path):
            path = Path(next(filter(os.path.isfile, (f"{path}{end}" for end in MARKDOWN_SUFFIXES)), path))
        paths.append(path if path.is_relative_to(vault.root) else vault.inside(path) or path)
    return paths


def resolver_for(
    vault: Vault, activities: Iterable[Activity], notes: Iterable[str] | None = None
) -> Resolver:
    if not any(map(_has_wikilink, activities)):
        return Resolver(vault, ())
    return Resolver(vault, walk(vault.whole).notes if notes is None else notes)


def _has_wikilink(activity: Activity) -> bool:
    return any(link.style is Style.WIKI for link in activity.files)
