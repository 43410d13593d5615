"""Where a link in a note leads, and what the notes that link to one say of it."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from memdeck.catalog.catalog import Catalog, Entry
from memdeck.lazy_regex import lazy
from memdeck.notes.blocks import Block, BlockKind
from memdeck.notes.file_names import fold_name
from memdeck.notes.inline import Ref, RefKind, Run, plain_text, runs_of
from memdeck.notes.links import Link
from memdeck.vault.paths import is_org
from memdeck.vault.text import text_or_empty

_ORG_ID = lazy(r"^[ \t]*+:ID:[ \t]++(\S++)", re.I | re.M)
_ORG_ID_LINK = lazy(r"\[\[id:([^\]\s:]++)")
_SENTENCE_END = lazy(r"(?<!\b\w)[.!?…。][\"»”)]?\s++(?![a-zа-яё])|\n")
_MOST_AROUND_A_LINK = 160


class Destination(NamedTuple):
    subject: Path | str
    """A note, a folder or another file; or an activity's name."""
    fragment: str = ""
    line: int = 0


class LinkTargets:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def destination(self, ref: Ref) -> Destination | None:
        """None for a URL, and for what is missing or hidden: a view cannot tell those two apart."""
        if ref.kind is RefKind.ACTIVITY:
            return Destination(ref.target)
        path, fragment = None, ref.fragment
        if ref.kind is RefKind.ORG_ID:
            path, fragment = self._org_owners.get(_digest(ref.target)), f"id:{ref.target}"
        elif ref.kind is RefKind.FILE and not ref.target:
            path = ref.source
        elif ref.kind is RefKind.FILE:
            found = self._catalog.resolver.resolve(ref.source, Link(ref.style, ref.target, 0, 0))
            path = found.path if found else None
        is_there = path and self._catalog.vault.exists(path)
        return Destination(Path(path), fragment, ref.line) if path and is_there else None

    def prepare(self, path: Path) -> None:
        """Does the slow part of following this note's links, so that a face can do it in a thread."""
        _ = self._catalog.resolver, is_org(path) and self._org_owners

    def citing(self, path: Path) -> list[Entry]:
        sources = set(self._catalog.backlinks(str(path)))
        if is_org(path) and (own := set(self._org_ids.get(str(path), [[]])[0])):
            sources |= {source for source, (_, cited) in self._org_ids.items() if not own.isdisjoint(cited)}
        entries = filter(None, map(self._catalog.entry, sources - {str(path)}))
        return sorted(entries, key=lambda entry: (entry.title.casefold(), entry.path))

    def citation(self, blocks: list[Block], path: Path) -> tuple[int, list[Run]]:
        """The line and the sentence of the first link among these blocks that leads to the note."""
        name = fold_name(path.stem).split()[:1] or [""]
        for block in blocks:
            if block.kind is BlockKind.CODE or not re.search(r"\]|file:|href", block.text):
                continue
            if not any(hint in fold_name(block.text) for hint in (*name, "id:", "%", "][")):
                continue
            runs = runs_of(block)
            for at, run in enumerate(runs):
                if run.link and run.link.target and (to := self.destination(run.link)) and to.subject == path:
                    key = [Run(f"{block.label}: ")] if block.kind is BlockKind.PROPERTY else []
                    return block.line, [*key, *_sentence(runs, at)]
        return 0, []

    @cached_property
    def _org_ids(self) -> dict[str, list[list[str]]]:
        """For each Org note, the ids that it has and those that it links to."""

        def read(entry: Entry) -> list[list[str]]:
            text = text_or_empty(entry.path)
            return [sorted(set(map(_digest, form.findall(text)))) for form in (_ORG_ID, _ORG_ID_LINK)]

        return self._catalog.memos("org ids", [e for e in self._catalog.entries() if is_org(e.path)], read)

    @cached_property
    def _org_owners(self) -> dict[str, str]:
        return {own: path for path, (ids, _) in self._org_ids.items() for own in ids}


def _digest(org_id: str) -> str:
    """The catalogue keeps nothing that could be a secret."""
    return sha256(os.fsencode(org_id.lower())).hexdigest()[:16]


def _sentence(runs: list[Run], at: int) -> Iterator[Run]:
    cited = [number for number, run in enumerate(runs) if run.link is runs[at].link]
    before, after = plain_text(runs[:at]), plain_text(runs[cited[-1] + 1 :])
    before, end = _SENTENCE_END.split(before)[-1], _SENTENCE_END.search(after)
    after = (after[: end.end()] if end else after).rstrip()
    if len(before) > _MOST_AROUND_A_LINK:
        before = "…" + before[-_MOST_AROUND_A_LINK:].split(" ", 1)[-1]
    if len(after) > _MOST_AROUND_A_LINK:
        after = after[:_MOST_AROUND_A_LINK].rsplit(" ", 1)[0] + "…"
    yield Run(before, ("muted",))
    yield Run(plain_text(runs[at : cited[-1] + 1]))
    yield Run(after, ("muted",))
