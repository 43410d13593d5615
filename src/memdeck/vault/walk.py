"""Listing a vault's files. Paths here are strings: every search walks the whole vault."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from memdeck.vault.layout import Tier
from memdeck.vault.paths import NOTE_SUFFIXES, glob_pattern, is_backup_folder, real
from memdeck.vault.vault import Vault

Stamp = tuple[int, int, int]
"""Modification time, change time and size: equal stamps mean equal contents."""


_name_of = attrgetter("name")


class Problem(NamedTuple):
    path: str
    cause: str

    def describe(self, vault: Vault) -> str:
        return f"{vault.label(self.path)} {self.cause}."


class FileListing:
    def __init__(
        self,
        notes: dict[str, Stamp] | None = None,
        attachments: list[str] | None = None,
        problems: list[Problem] | None = None,
    ) -> None:
        self.notes = notes or {}
        self.attachments = attachments or []
        self.problems = problems or []
        self.is_complete = True
        self.started_ns = time.time_ns()
        self._unfiltered: FileListing | None = None

    @property
    def whole(self) -> "FileListing":
        """With the hidden files too, as a cache that all callers share needs it."""
        return self._unfiltered or self

    def visible_in(
        self, vault: Vault, claimed_by: Callable[[str], str | None] = lambda _: None
    ) -> "FileListing":
        """`claimed_by` gives a note's `context:` where it is known, which saves reading the note."""
        if not vault.hides_anything:
            return self
        visible = FileListing(
            notes={path: at for path, at in self.notes.items() if not vault.hides(path, claimed_by(path))},
            attachments=[path for path in self.attachments if not vault.hides(path, "")],
            problems=[problem for problem in self.problems if not vault.hides(problem.path)],
        )
        visible.is_complete, visible.started_ns, visible._unfiltered = self.is_complete, self.started_ns, self
        return visible

    def updated(self, vault: Vault, paths: Collection[str]) -> "FileListing":
        """With these files and folders listed again, and no others."""
        new, is_listed_again = walk(vault, paths), at_or_below(paths)
        kept = [p for p in self.problems if not is_listed_again(p.path) and p not in new.problems]
        listing = FileListing(
            {path: stamp for path, stamp in self.notes.items() if not is_listed_again(path)} | new.notes,
            [path for path in self.attachments if not is_listed_again(path)] + new.attachments,
            kept + new.problems,
        )
        listing.started_ns = self.started_ns
        return listing


def at_or_below(paths: Collection[str]) -> Callable[[str], bool]:
    """A test for being one of these paths, or inside one."""
    chosen = frozenset(paths)

    @cache
    def is_chosen(folder: str) -> bool:
        return folder in chosen or (folder != "" and is_chosen(folder.rpartition(os.sep)[0]))

    return lambda path: path in chosen or is_chosen(path.rpartition(os.sep)[0])


def _on_the_way_to(paths: Collection[str]) -> Callable[[str], bool]:
    folders = {os.path.dirname(path) for path in paths}
    folders |= {str(above) for folder in folders for above in Path(folder).parents}
    is_chosen = at_or_below(paths)
    return lambda path: path in folders or is_chosen(path)


def is_skipped_name(name: str) -> bool:
    return name[:1] == "." or name == "node_modules"


def walk(vault: Vault, only: Collection[str] | None = None) -> FileListing:
    """The files that the vault shows, or those at or below `only`. Shared caches walk `vault.whole`."""
    folders = [place.folder for place in vault.places.values()]
    listing = walk_folders(vault.whole, folders, wanted=None if only is None else _on_the_way_to(only))
    outside = [
        f for c in vault.whole.configured for f in c.memory_folders if not f.is_relative_to(vault.root)
    ]
    listing.problems += [
        Problem(str(folder), f"is missing; create it, or correct the path in {vault.config.name}")
        for folder in (vault.root, *outside)
        if not os.path.exists(folder)
    ]
    return listing.visible_in(vault)


def walk_folders(
    vault: Vault,
    folders: Iterable[Path],
    most: int | None = None,
    wanted: Callable[[str], bool] | None = None,
) -> FileListing:
    """Skips a subfolder that is in `vault.places` unless it is given too. Stops after `most` entries."""
    listing = FileListing()
    ignored = glob_pattern(vault.ignore)
    not_entered = vault.places.keys() | work_directories(vault)
    tops = {real(folder): str(folder) for folder in folders if os.path.exists(folder)}
    pending = list(filter(wanted, tops.values()))
    entries_seen = 0
    while pending:
        folder = pending.pop()
        if is_backup_folder(folder):
            continue
        try:
            with os.scandir(folder) as scan:
                entries = list(islice(scan, most))
        except OSError as error:
            listing.problems.append(Problem(folder, f"cannot be listed ({error.strerror})"))
            continue
        entries_seen += len(entries)
        if ".git" in map(_name_of, entries) and folder not in vault.places:
            continue
        if wanted:
            entries = [entry for entry in entries if wanted(entry.path)]
        if ignored:
            entries = [entry for entry in entries if not ignored.match(vault.whole.label(entry.path))]
        for entry in entries:
            name, path = entry.name, entry.path
            if is_skipped_name(name):
                continue
            if name.lower().endswith(NOTE_SUFFIXES) and entry.is_file(follow_symlinks=False):
                try:
                    stat = os.stat(path)  # `entry.stat()` keeps each result until the folder is done
                except FileNotFoundError:  # moved or deleted this instant
                    continue
                except OSError as error:
                    listing.problems.append(Problem(path, f"cannot be read ({error.strerror})"))
                else:
                    listing.notes[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
            elif entry.is_symlink():
                if cause := _why_not_followed(vault, Path(path)):
                    listing.problems.append(Problem(path, cause))
            elif not entry.is_dir():
                listing.attachments.append(path)
            elif path not in not_entered:
                pending.append(path)
        if most is not None and entries_seen >= most:
            listing.is_complete = False
            break
    return listing.visible_in(vault)


def work_directories(vault: Vault) -> set[str]:
    return vault.code_folders | {
        str(context.directory)
        for context in vault.whole.configured
        if context.directory and vault.place(context.directory / "note").tier is Tier.OTHER
    }


def _why_not_followed(vault: Vault, link: Path) -> str:
    """Empty for a symlink whose target is walked under its own name."""
    try:
        link.stat()
    except FileNotFoundError:
        return "is a symlink to nothing"
    except OSError as error:
        return f"is a symlink that cannot be followed ({error.strerror})"
    if real(link.parent).is_relative_to(real(link)):
        return "is a symlink loop"
    return "" if vault.inside(link) else "is a symlink that leaves the vault"
