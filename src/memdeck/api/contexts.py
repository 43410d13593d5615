"""`memory.contexts` and `memory.activities`: the two ways in which a memory is organised."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdeck import api
from memdeck.api.memory import Memory, Paths, listed, masks_secrets
from memdeck.errors import MemdeckError, os_errors_as_messages
from memdeck.vault import active
from memdeck.vault.context import Context, UnknownContextError, fuzzy_match
from memdeck.vault.layout import Tier
from memdeck.vault.paths import absolute
from memdeck.vault.vault import working_directory

_CHARACTERS_COMPARED = 2000


@masks_secrets
class Contexts:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __iter__(self) -> Iterator[Context]:
        return iter(self._memory.vault.contexts)

    def __getitem__(self, name: str) -> Context:
        """By name, alias or unique prefix."""
        return self._memory.vault.context(name)

    def matching(self, typed: str) -> Context:
        """Also by some of its letters, as `alint` for archlint. That is for reading and switching only."""
        vault = self._memory.vault
        try:
            return vault.context(typed)
        except UnknownContextError:
            from memdeck.setup.detect_layout import new_folders
            from memdeck.today.report import new_folder_offer

            found = {name: each for name, each in new_folders(vault).items() if each.is_named(typed)}
            if len(found) == 1:
                [(name, folder)] = found.items()
                error = UnknownContextError(
                    f'No context is named "{typed}".', new_folder_offer(name, folder.label)
                )
                error.to_add = name
                raise error from None
            if context := fuzzy_match(vault.contexts, typed):
                return context
            raise

    def by_recency(self) -> list[api.ContextRow]:
        """For a picker: the last worked on first and the parked ones last, each with its next steps."""
        from memdeck.catalog.catalog import Catalog
        from memdeck.today.today import context_rows

        return context_rows(Catalog.load(self._memory.vault))

    def last_used(self) -> Context:
        """The one last switched to on this machine, or else the first."""
        return active.last_context(self._memory.vault) or self._memory.vault.contexts[0]

    def set_last_used(self, context: Context) -> None:
        with os_errors_as_messages():
            active.remember_as_last(self._memory.vault, context)

    def is_project(self, context: Context) -> bool:
        """Whether it can have a state, a backlog and decisions."""
        from memdeck.projects.state import state_path

        return state_path(self._memory.vault, context) is not None

    def require_project(self, context: Context) -> None:
        from memdeck.projects.files import required_state_path

        required_state_path(self._memory.vault, context)

    def state(self, context: Context) -> api.State | None:
        from memdeck.projects.state import read_state

        return read_state(self._memory.vault, context)

    def warnings(self) -> list[str]:
        """Mistakes in the config that do not keep it from loading."""
        from memdeck.vault.config_warnings import config_warnings

        return config_warnings(self._memory.vault)

    def add(
        self,
        name: str,
        *,
        description: str = "",
        directory: str | Path | None = None,
        folders: Mapping[Tier, str | Path | None] | None = None,
        aliases: Sequence[str] = (),
        private: bool = False,
        reason: str = "",
    ) -> api.WriteResult:
        """A folder that is left out is named after the context; None is the shared one."""
        from memdeck.setup.contexts import add_context

        return self._memory.write(
            add_context,
            name,
            description=description,
            directory=absolute(directory, working_directory()) if directory else None,
            folders={
                tier: self._folder(str(each)) if each else None for tier, each in (folders or {}).items()
            },
            aliases=aliases,
            private=private,
            reason=reason,
        )

    def _folder(self, typed: str) -> Path:
        here = absolute(typed, working_directory())
        return here if typed.startswith(".") or here.is_dir() else absolute(typed, self._memory.vault.root)

    def rename(self, old: str, new: str, *, reason: str = "") -> api.WriteResult:
        from memdeck.setup.contexts import rename_context

        return self._memory.write(rename_context, old, new, reason)

    def park(self, name: str, *, parked: bool = True, reason: str = "") -> api.WriteResult:
        """Takes a context out of Today and to the end of the pickers, or brings it back."""
        from memdeck.setup.contexts import park_context

        return self._memory.write(park_context, name, parked=parked, reason=reason)

    def remove(self, name: str, *, reason: str = "") -> api.WriteResult:
        from memdeck.setup.contexts import remove_context

        return self._memory.write(remove_context, name, reason)


@masks_secrets
class Activities:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def read(self) -> tuple[list[api.Topic], list[str]]:
        """The activities of memory-index.md, and warnings about the lines that were not understood."""
        from memdeck.activities.read import read_activities
        from memdeck.search.topics import as_topics

        vault = self._memory.vault
        index = read_activities(vault)
        if index.problem:
            hint = "Save it as UTF-8 text of at most 5 MB that you may read."
            raise MemdeckError(index.problem.describe(vault), hint)
        warnings = [f"{vault.label(vault.memory_index)} {warning}." for warning in index.warnings]
        return as_topics(vault, index, index.activities), warnings

    def ranked_for(self, note: api.Note) -> dict[str, list[str]]:
        """Each activity's keywords, by its name. Those whose keywords the note uses come first."""
        from memdeck.activities.read import read_activities
        from memdeck.search.query import parse_query
        from memdeck.search.topics import matching_activities

        index = read_activities(self._memory.vault)
        words = f"{note.title} {' '.join(note.tags)} {note.body[:_CHARACTERS_COMPARED]}"
        matching = matching_activities(index, parse_query(words[:_CHARACTERS_COMPARED]))
        return {activity.name: list(activity.keywords) for activity in (*matching, *index.activities)}

    def add(
        self,
        name: str,
        *,
        keywords: Sequence[str] = (),
        files: Paths = (),
        related: Sequence[str] = (),
        reason: str = "",
    ) -> api.WriteResult:
        """Adds an activity, or adds to one that exists."""
        from memdeck.activities.edits import add_activity

        paths = list(map(self._memory.locate, listed(files)))
        return self._memory.write(add_activity, name, keywords, paths, related, reason)

    def link(self, first: str, second: str, *, note: str = "", reason: str = "") -> api.WriteResult:
        from memdeck.activities.edits import link_activities

        return self._memory.write(link_activities, first, second, note, reason)
