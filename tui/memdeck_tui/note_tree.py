"""A list of notes as a tree of folders or of tags, in one of several orders."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import takewhile
from typing import Any

from memdeck import api

_UNTAGGED = "no tag"


class Grouping(StrEnum):
    FOLDERS = "folders"
    TAGS = "tags"
    FLAT = "flat"


ORDERS: dict[str, Callable[["api.ListedNote"], Any] | None] = {
    "newest": None,  # as the snapshot has them
    "title": lambda note: note.entry.title.casefold(),
    "last edited": lambda note: -note.entry.modified.toordinal(),
    "oldest": lambda note: note.day,
}


@dataclass(unsafe_hash=True, slots=True)
class Branch:
    """A folder or a tag. Two are equal if they have the same place, so the cursor survives a reload."""

    key: tuple[str, ...]
    branches: dict[str, "Branch"] = field(default_factory=dict, compare=False)
    notes: list["api.ListedNote"] = field(default_factory=list, compare=False)
    size: int = field(default=0, compare=False)
    """With the notes of its branches."""

    def walk(self) -> Iterator["Branch"]:
        yield self
        for branch in self.branches.values():
            yield from branch.walk()


def build_tree(notes: Sequence["api.ListedNote"], grouping: Grouping, order: str) -> Branch:
    ordered = sorted(notes, key=key) if (key := ORDERS[order]) else list(notes)
    if grouping is Grouping.FLAT:
        return Branch((), notes=ordered)
    root, groups = Branch(()), _by_tag(ordered) if grouping is Grouping.TAGS else _by_folder(ordered)
    for place in sorted(groups, key=lambda place: "\0".join(place).casefold()):
        branch = root
        for depth, name in enumerate(place, 1):
            branch = branch.branches.setdefault(name, Branch(place[:depth]))
            branch.size += len(groups[place])
        branch.notes = groups[place]
    if grouping is Grouping.TAGS:  # a note may have two tags below the same one
        for branch in (branch for top in root.branches.values() if top.branches for branch in top.walk()):
            branch.size = len({note.entry.path for each in branch.walk() for note in each.notes})
    return root


def _by_folder(notes: list["api.ListedNote"]) -> dict[tuple[str, ...], list["api.ListedNote"]]:
    """Without the folders that all of them are in."""
    groups = defaultdict(list)
    for note in notes:
        groups[note.entry.path.rpartition(os.sep)[0]].append(note)
    places = [folder.split(os.sep) for folder in groups]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*places, strict=False))))
    return {
        tuple(f"{name}/" for name in place[shared:]): group
        for place, group in zip(places, groups.values(), strict=True)
    }


def _by_tag(notes: list["api.ListedNote"]) -> dict[tuple[str, ...], list["api.ListedNote"]]:
    groups = defaultdict(list)
    for note in notes:
        for tag in note.tags or ("",):
            groups[tag].append(note)
    return {tuple(f"#{tag}".split("/")) if tag else (_UNTAGGED,): group for tag, group in groups.items()}
