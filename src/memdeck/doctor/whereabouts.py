"""Where the file that a broken link names has gone. It answers only where there is evidence."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from memdeck.doctor.past import Past
from memdeck.notes.catalog import Catalog
from memdeck.notes.links import Link, Style, link_name
from memdeck.notes.names import folded
from memdeck.notes.note import is_standing
from memdeck.notes.resolve import Resolver
from memdeck.vault.paths import absolute


class Whereabouts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._vault = catalog.vault

    def of(self, source: str, link: Link) -> str | None:
        if "\0" in link.target:
            return None
        return self._by_git(source, link) or self._by_former_root(link) or self._by_name(source, link)

    def is_by_name_only(self, source: str, link: Link) -> bool:
        surer = self._catalog.resolver.resolve(source, link) or self._by_git(source, link)
        return not (surer or self._by_former_root(link))

    @cached_property
    def _past(self) -> Past:
        return Past.of(self._vault)

    @cached_property
    def _former(self) -> Resolver:
        return Resolver(self._vault, self._past.moved_to, exists=lambda path: False)

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        namesakes = defaultdict(list)
        for path in self._catalog.listing.notes:
            namesakes[link_name(path)].append(path)
        return namesakes

    def _by_git(self, source: str, link: Link) -> str | None:
        """The target may have moved, or the note that links to it, or both."""
        for place in (source, *self._past.earlier_names.get(source, ())):
            if (gone := self._former.resolve(place, link)) and gone.way.is_sure:
                return self._past.moved_to[gone.path]
            if place != source and (there := self._catalog.resolver.resolve(place, link)):
                return there.path
        return None

    def _by_former_root(self, link: Link) -> str | None:
        """A full path from another machine, or from before the vault moved."""
        parts = link.target.rstrip("/").split("/")
        if parts[0] not in ("", "~"):
            return None
        for at in range(1, len(parts) - 1):
            path = self._vault.root.joinpath(*parts[at:])
            is_in_a_tier = os.path.exists(path) and self._vault.place(path / "_").folder != self._vault.root
            if is_in_a_tier and ".." not in parts:
                return str(path)
        return None

    def _by_name(self, source: str, link: Link) -> str | None:
        """The one note of that name, if it is in the same context and is not known to be another."""
        vault, namesakes = self._vault, self._namesakes.get(link_name(link.target), ())
        if len(namesakes) != 1 or self._is_common(found := namesakes[0]):
            return None
        is_relative = link.target.startswith(".") or link.style not in (Style.WIKI, Style.LISTED)
        named = absolute(link.target, Path(source).parent if is_relative else vault.root)
        if not vault.inside(named) or self._past.held_both(str(named.with_name(Path(found).name)), found):
            return None
        entry = self._catalog.entry(found)
        contexts = {vault.place(named).context}
        if is_relative:
            contexts.add(vault.place(source).context)
        return found if entry and entry.context in contexts else None

    def _is_common(self, path: str) -> bool:
        layout = self._vault.layout
        every_projects = (layout.state_file, layout.backlog, layout.instructions)
        return folded(os.path.basename(path)) in every_projects or is_standing(
            self._vault, path, pinned=False
        )
