"""A loaded vault: its contexts, its folders, and which context and tier own a path."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint
from memdeck.vault import machine
from memdeck.vault.context import SHARED, Context, find_context
from memdeck.vault.fast_header import FastHeader, read_fast_header
from memdeck.vault.layout import Archiving, Layout, Tier
from memdeck.vault.paths import TEMPLATE_FOLDERS, absolute, is_note, real, repository_of
from memdeck.vault.text import nfc
from memdeck.wording import with_tilde


class MissingPathError(MemdeckError):
    """`meant` holds the absolute paths in the vault that the typed one could mean."""

    def __init__(self, typed: str | Path, meant: list[Path]) -> None:
        super().__init__(f"{typed} does not exist.", Hint(Action.SEARCH, " finds a note's path."))
        self.meant = meant


class Place(NamedTuple):
    context: str
    tier: Tier
    folder: Path
    searched: bool = True


class Vault:
    """For an agent this is a `privacy.AgentView`, which gives only what is visible. `whole` has the rest."""

    config: Path
    root: Path
    layout: Layout
    configured: tuple[Context, ...]
    memory_index: Path
    archive: Path
    personal: Path
    inbox: Path
    ignore: tuple[str, ...]
    private: tuple[str, ...]
    mirrors: tuple[str, ...]
    stale_days: int

    def __init__(self, **settings: object) -> None:
        """Takes the attributes above. Importing `dataclasses` for this would slow every search."""
        vars(self).update(settings)
        self.settings = settings
        self._folder_places: dict[str, Place] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vault) and self.settings == other.settings

    def __repr__(self) -> str:
        """The same in every process: the catalogue tells a changed config by it."""
        return f"{type(self).__name__}({self.settings})"

    def __hash__(self) -> int:
        return hash(self.config)

    @property
    def reviews(self) -> Path:
        return self.root / self.layout.reviews

    @property
    def templates(self) -> Path:
        return self.root / self.layout.templates

    @cached_property
    def shared(self) -> Context:
        return Context(
            SHARED,
            "Notes that no context owns",
            short_term=self.root / self.layout.short_term,
            long_term=self.root / self.layout.long_term,
            more_short_term=tuple(self.root / name for name in self.layout.more_short_term),
            more_long_term=tuple(self.root / name for name in self.layout.more_long_term),
        )

    @cached_property
    def contexts(self) -> tuple[Context, ...]:
        redefined = any(context.name == SHARED for context in self.configured)
        return self.configured if redefined else (*self.configured, self.shared)

    @cached_property
    def _by_name(self) -> dict[str, Context]:
        return {nfc(context.name).casefold(): context for context in self.contexts}

    def named(self, name: str) -> Context | None:
        return self._by_name.get(nfc(name).casefold())

    def context(self, typed: str) -> Context:
        return find_context(self.contexts, typed)

    @property
    def hides_anything(self) -> bool:
        return False

    def hides_context(self, context: Context | str) -> bool:
        return False

    def hides(self, path: Path | str, claimed_by: str | None = None) -> bool:
        """Without `claimed_by`, a view looks in the note for its `context:`."""
        return False

    def hides_version(self, path: Path | None, contents: Iterable[bytes]) -> bool:
        return False

    def hides_change(self, context: str, paths: list[Path]) -> bool:
        return False

    def exists(self, path: Path | str) -> bool:
        """False for a hidden file, too."""
        return os.path.exists(path) and not self.hides(path)

    @property
    def whole(self) -> "Vault":
        """The vault with nothing hidden."""
        return self

    def folder_for(self, context: Context, tier: Tier) -> Path:
        """Where a write goes: the context's folder or, for a null path, the shared one."""
        return self.folders_for(context, tier)[0]

    def folders_for(self, context: Context, tier: Tier) -> list[Path]:
        """Every folder that may hold the context's short-term notes, or else its long-term ones."""
        tier = tier if tier is Tier.SHORT_TERM else Tier.LONG_TERM
        return context.folders(tier) or self.whole._by_name[SHARED].folders(tier) or self.shared.folders(tier)

    def is_read_only(self, path: Path) -> bool:
        long_term = self.root / self.layout.long_term
        return path.is_relative_to(long_term) and self.layout.read_only in path.relative_to(long_term).parts

    def card_id(self, path: Path) -> str:
        return self.whole.label(path).removesuffix(".md")

    @cached_property
    def code_folders(self) -> set[str]:
        """Where the layout keeps each project's code, whether or not a context names the project."""
        if not self.layout.code:
            return set()
        projects = self.root / self.layout.projects
        found = [*projects.glob("*"), *(projects / self.layout.archive).glob("*")]
        named = [folder for context in self.whole.configured for folder in context.folders(Tier.PROJECT)]
        return {str(project / self.layout.code) for project in (*found, *named)}

    def archive_for(self, path: Path) -> Path:
        """A note is archived within its own repository."""
        repository = repository_of(path)
        if repository in (None, repository_of(self.archive)):
            return self.archive
        return repository / self.layout.archive

    @cached_property
    def places(self) -> dict[str, Place]:
        """Every folder that the config or the layout names. If two name the same one, the later wins."""
        if self.whole is not self:  # a hidden context's folder must not count as shared
            return self.whole.places
        found = [
            Place(SHARED, Tier.PROJECT, self.root / self.layout.projects),
            Place(SHARED, Tier.OTHER, self.root),
            *(Place(SHARED, Tier.OTHER, self.root / name, searched=False) for name in self.layout.unsearched),
            Place(SHARED, Tier.OTHER, self.reviews, searched=False),
            Place(SHARED, Tier.OTHER, self.templates, searched=False),
            Place(SHARED, Tier.PERSONAL, self.personal),
            Place(SHARED, Tier.INBOX, self.inbox, searched=False),
            Place(SHARED, Tier.ARCHIVE, self.archive),
        ]
        for context in (self.shared, *reversed(self.configured)):
            for tier in (Tier.PROJECT, Tier.LONG_TERM, Tier.SHORT_TERM):
                is_common = context is self.shared and tier is not Tier.PROJECT
                common = self._by_name[SHARED].folders(tier) if is_common else []
                for folder in common or context.folders(tier):
                    found.append(Place(context.name, tier, folder))
                    if self.layout.archiving is Archiving.BESIDE:
                        found.append(Place(context.name, Tier.ARCHIVE, folder / self.layout.archive))
                    elif self._may_be_another_repository(folder):
                        found.append(Place(SHARED, Tier.ARCHIVE, self.archive_for(folder)))
        return {str(place.folder): place for place in found}

    def _may_be_another_repository(self, folder: Path) -> bool:
        path, root = str(folder), str(self.root)
        while path.startswith(root + os.sep):
            if os.path.islink(path) or os.path.exists(path + "/.git"):
                return True
            path = os.path.dirname(path)
        return path != root

    def place(self, path: Path | str, claimed_by: str = "", header: FastHeader | None = None) -> Place:
        """`claimed_by` is the note's own `context:`, which counts where no context owns the folder.

        `header` stands in for the one on disk, for a version that is planned or past.
        """
        folder, _, name = str(path).rpartition(os.sep)
        place = self._folder_places.get(folder) or self._place_of_folder(folder)
        if self.layout.has_cards and is_note(name):
            place = self._place_of_card(str(path), place, header or read_fast_header(path))
        elif place is self._root_tier and not is_note(name):  # code may lie among these notes
            place = place._replace(tier=Tier.OTHER)
        if claimed_by and place.context == SHARED and (claimant := self.named(claimed_by)):
            place = place._replace(context=claimant.name)
        if name in self._own_file_names:
            is_own_file = place.tier is Tier.OTHER or place.folder == self.root
            return place._replace(searched=place.searched and not is_own_file)
        return place

    @cached_property
    def is_surely_searched(self) -> Callable[[str], bool]:
        """A quick yes for most notes: they are searched, and not archived. Ask `place` about the others."""
        if self.hides_anything or self.layout.has_cards or self.layout.archiving is Archiving.BESIDE:
            return lambda _: False
        apart = (folder for folder, at in self.places.items() if at.tier is Tier.ARCHIVE or not at.searched)
        starts, ends = tuple(apart), tuple(self._own_file_names)
        return lambda path: not (path.startswith(starts) or path.endswith(ends))

    @cached_property
    def _own_file_names(self) -> set[str]:
        return {self.memory_index.name, *self.layout.agent_files}

    @cached_property
    def _root_tier(self) -> Place | None:
        """The root's place, where the root itself is a project or the long-term folder."""
        place = self.places[str(self.root)]
        return None if place.tier is Tier.OTHER else place

    @cached_property
    def _card_owners(self) -> dict[str, str]:
        return {str(context.project): context.name for context in self.configured if context.has_card}

    def _place_of_card(self, path: str, place: Place, header: FastHeader) -> Place:
        if path in self._card_owners:
            place = place._replace(context=self._card_owners[path], tier=Tier.PROJECT)
        elif (project := header.project.strip("[]")) and place.context == SHARED:
            place = place._replace(context=self._card_owners.get(f"{self.root}{os.sep}{project}.md", SHARED))
        return place._replace(tier=Tier.ARCHIVE) if header.closed_at else place

    def _place_of_folder(self, folder: str) -> Place:
        owner, places = folder, self.places
        while owner not in places and os.sep in owner[1:]:
            owner = owner.rpartition(os.sep)[0]
        owner = owner if owner in places else os.sep
        place = self.places.get(owner) or Place(SHARED, Tier.OTHER, Path(folder))
        if self.layout.archiving is Archiving.BESIDE:
            if self.layout.archive in folder[len(owner) :].split(os.sep):
                place = place._replace(tier=Tier.ARCHIVE)
        elif place.tier is Tier.ARCHIVE:
            names = [part for part in folder[len(owner) :].split(os.sep)[3:] if part != self.layout.discarded]
            if names and (context := self.named(names[0])):
                place = place._replace(context=context.name)
        elif not self.layout.long_term and place.folder.parent == self.root:
            # A vault within a plain folder brings its own templates. They may be notes, so stay searched.
            below = folder[len(owner) + 1 :].partition(os.sep)[0]
            if place.tier is Tier.LONG_TERM and nfc(below).lower() in TEMPLATE_FOLDERS:
                place = place._replace(tier=Tier.OTHER)
        self._folder_places[folder] = place
        return place

    @cached_property
    def _real_folders(self) -> dict[tuple[str, ...], Path]:
        """By the parts of each folder's real path. Of two that lead to one, the first counts."""
        return {real(place.folder).parts: place.folder for place in reversed(self.places.values())}

    def inside(self, path: Path) -> Path | None:
        """The path through the vault's own folders. None if, with symlinks resolved, it is outside them."""
        parts = real(path).parts
        if parts == real(self.memory_index).parts:
            return self.memory_index
        for depth in range(len(parts), 0, -1):
            if folder := self._real_folders.get(parts[:depth]):
                return None if ".git" in parts[depth:] else folder.joinpath(*parts[depth:])
        return None

    def locate(self, typed: str | Path, *, must_exist: bool = True) -> Path:
        """A PATH argument: absolute, or relative to the working directory or to the root."""
        tried = [absolute(typed, base) for base in (working_directory(), self.root)]
        within = [found for path in tried if (found := self.inside(path))]
        existing = [path for path in within if os.path.exists(path)]
        if not existing and not must_exist:
            existing = [path for path in within if path.parent.is_dir()] or within
        if existing:
            return existing[0]
        if within and not any(map(os.path.exists, tried)):
            raise MissingPathError(typed, within)
        raise MemdeckError(
            f"{typed} is outside the memory folders.", f"Use a path under {with_tilde(self.root)}."
        )

    def label(self, path: Path | str) -> str:
        """A path for messages, which commands also accept: relative to the root, else to `~`."""
        text, prefix = str(path), str(self.root) + os.sep
        return text[len(prefix) :] if text.startswith(prefix) else with_tilde(text)

    @cached_property
    def _key(self) -> str:
        return state_key(real(self.root))

    @property
    def state_folder(self) -> Path:
        return machine.folder("state") / "vaults" / self._key

    @property
    def applying_file(self) -> Path:
        """Exists while a change is being made, and after a crash in the middle of one."""
        return self.state_folder / "journal" / "applying"

    @property
    def cache_folder(self) -> Path:
        return machine.folder("cache") / "vaults" / self._key


def state_key(root: Path) -> str:
    """Names a vault's state and cache folders. `changes.moved_vault` brings the state along after a move."""
    return f"{root.name[:40]}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"


def working_directory() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:  # the shell's directory has been deleted
        return Path(os.sep)
