"""Which file a link leads to, by Obsidian's rules for wikilinks and by path for the rest."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import copy
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from memdeck.notes.file_names import fold_name
from memdeck.notes.links import Link, Style, link_name
from memdeck.vault.paths import MARKDOWN_SUFFIXES
from memdeck.vault.vault import Vault


class LinkMatch(Enum):
    ABSOLUTE = auto()
    RELATIVE = auto()
    FROM_ROOT = auto()
    BY_NAME = auto()
    GUESSED = auto()  # several files fit, and programs differ on which is meant
    TIED = auto()  # several fit equally, and even one program may pick any of them

    @property
    def is_sure(self) -> bool:
        return self not in (LinkMatch.GUESSED, LinkMatch.TIED)


class Target(NamedTuple):
    path: str
    way: LinkMatch
    respelled: bool = False
    """Found only by ignoring case, which most programs do not."""


class _Namesakes:
    """The files of one name. There may be thousands named index.md, so no look-up goes through them all."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = dict.fromkeys(paths)
        self._shortest: dict[tuple[str, str], list[str]] = {}

    def at(self, path: str) -> str | None:
        return path if path in self._paths else self._by_folded_path.get(fold_name(path))

    @cached_property
    def _by_folded_path(self) -> dict[str, str]:
        return {fold_name(path): path for path in reversed(self._paths)}

    @cached_property
    def by_real_path(self) -> dict[str, str]:
        return {os.path.realpath(path): path for path in reversed(self._paths)}

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        by_ending = defaultdict(list)
        for path in sorted(self._paths):
            parts = fold_name(path).split("/")
            for first in range(1, len(parts)):
                by_ending["/".join(parts[first:])].append(path)
        return by_ending

    def shortest(self, text: str, folder: str = "") -> list[str]:
        """Paths below the folder that end with the text: the two shortest, then the shallowest rival."""
        if (text, folder) not in self._shortest:
            fitting: list[str] = []
            for suffixes in (("", MARKDOWN_SUFFIXES[0]), MARKDOWN_SUFFIXES[1:]):
                for paths in [] if fitting else [self._by_ending.get(text + end, []) for end in suffixes]:
                    # "0" is the character after the slash.
                    fitting += paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
            fitting.sort(key=lambda path: (len(path), path))
            shallowest = sorted(fitting[1:], key=lambda path: path.count("/"))[:1]
            self._shortest[text, folder] = fitting[:2] + shallowest
        return self._shortest[text, folder]


class Resolver:
    def __init__(
        self, vault: Vault, files: Iterable[str], exists: Callable[[str], bool] = os.path.exists
    ) -> None:
        """`exists` answers for what `files` does not list: folders, and files outside the vault."""
        self._root = str(vault.root)
        self._exists = exists
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._namesakes: dict[str, _Namesakes] = {}
        for path in files:
            self._by_name[link_name(path)].append(path)

    def after(
        self, moves: dict[str, str], created: Iterable[str], exists: Callable[[str], bool]
    ) -> "Resolver":
        """The resolver for these files once some have moved or been added, without listing them all again."""
        later = copy(self)
        later._exists, later._by_name, later._namesakes = exists, dict(self._by_name), {}
        arriving = list(created)
        for name in set(map(link_name, moves)):
            same_name = self._by_name.get(name, ())
            arriving += [moves[path] for path in same_name if path in moves]
            later._by_name[name] = [path for path in same_name if path not in moves]
        for name in set(map(link_name, arriving)):
            later._by_name[name] = list(later._by_name.get(name, ()))
        for path in arriving:
            later._by_name[link_name(path)].append(path)
        return later

    def resolve(self, source: str, link: Link) -> Target | None:
        found = self._as_written(source, link)
        if found is None and "\\" in link.target:  # typed on Windows
            return self._as_written(source, link._replace(target=link.target.replace("\\", "/")))
        return found

    def _as_written(self, source: str, link: Link) -> Target | None:
        text, folder = link.target, os.path.dirname(source)
        if link.style is Style.LISTED:
            text = os.path.expandvars(text)
        if "\0" in text:
            return None
        beside = (os.path.join(folder, text), LinkMatch.RELATIVE)
        from_root = (os.path.join(self._root, text.lstrip("/")), LinkMatch.FROM_ROOT)
        by_name = False
        if text.startswith(("/", "~/")):
            tries = [(os.path.expanduser(text), LinkMatch.ABSOLUTE), from_root]
        elif link.style is Style.LISTED:
            tries = [from_root, beside]
        elif text.startswith(("./", "../")) or link.style in (Style.ORG, Style.HTML):
            tries = [beside]
        else:
            tries = [beside, from_root] if link.style is Style.MARKDOWN else [from_root, beside]
            by_name = True
        for path, way in tries:
            path = os.path.normpath(path)
            found = self._listed_at(path, link.style)
            if found:
                return Target(found, way, respelled=path not in (found, os.path.splitext(found)[0]))
            if not (by_name and link.style is Style.WIKI) and self._exists(path):
                return Target(self._as_listed(path), way)
        return self._ending_in(text, folder) if by_name else None

    def _named_like(self, path: str) -> _Namesakes:
        name = link_name(path)
        if name not in self._namesakes:
            self._namesakes[name] = _Namesakes(self._by_name.get(name, ()))
        return self._namesakes[name]

    def _listed_at(self, path: str, style: Style) -> str | None:
        namesakes = self._named_like(path)
        for suffix in (*((".md", "") if style is Style.WIKI else ("", ".md")), *MARKDOWN_SUFFIXES[1:]):
            if found := namesakes.at(path + suffix):
                return found
        return None

    def _as_listed(self, path: str) -> str:
        """A link may reach a listed file through a symlink."""
        listed = self._named_like(path).by_real_path
        return listed.get(os.path.realpath(path), path) if listed else path

    def _ending_in(self, text: str, folder: str) -> Target | None:
        """One below the linking note's folder comes before a shorter path elsewhere."""
        namesakes, text = self._named_like(text), fold_name(text)
        anywhere = namesakes.shortest(text)
        if len(anywhere) < 2:
            return Target(anywhere[0], LinkMatch.BY_NAME) if anywhere else None
        best, *others = namesakes.shortest(text, folder) or anywhere
        if others and len(others[0]) == len(best):
            return Target(best, LinkMatch.TIED)
        is_clear = best == anywhere[0] and len(anywhere[1]) > len(best)
        is_clear = is_clear and anywhere[-1].count("/") > best.count("/")
        return Target(best, LinkMatch.BY_NAME if is_clear else LinkMatch.GUESSED)
