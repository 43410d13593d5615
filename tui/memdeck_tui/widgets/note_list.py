"""The middle of the main screen: a context's notes by tier, or what a search found."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from operator import add
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from memdeck import api
from memdeck.api import Tier
from memdeck.hints import worded
from memdeck.wording import count
from memdeck_tui.commands import APP_WORDING
from memdeck_tui.note_tree import ORDERS, Branch, Grouping, build_tree
from memdeck_tui.text import MUTED, TABS, TIER_STYLES, age, dotted, highlighted, plain
from memdeck_tui.widgets.labels import Clickable
from memdeck_tui.widgets.row_list import Item, ItemLike, Row, RowList, fixed_row

MORE = object()
"""The value of the row that asks for more hits."""
_EMPTY = {
    Tier.SHORT_TERM: "No short-term notes.\n\n/new adds one.",
    Tier.LONG_TERM: "Nothing long-term yet.\n\n/review promotes what is worth keeping.",
    Tier.ARCHIVE: "Nothing is archived.\n\n/review puts away what is done with.",
    Tier.PROJECT: "No state, backlog, logs or decisions yet.\n\n/save, /backlog and /decide write them.",
    Tier.OTHER: "No other files.",
}
_MOST_UNFOLDED = 30
"""A longer list starts with its folders closed."""


class _Tabs(Clickable):
    tier = Tier.SHORT_TERM
    counts: Mapping[Tier, int] = {}
    found = Content()
    """Shown instead during a search. On the border, it would have the whole panel painted at each key."""

    @property
    def tiers(self) -> list[Tier]:
        """The last tab is there only for a context that has such files."""
        return [t for t in TABS if t is not Tier.OTHER or self.counts.get(t) or t is self.tier]

    def render(self) -> Content:
        """Where room is short the names are cut first, and then only the open tab keeps its count."""
        if self.found:
            return self.found
        tiers = self.tiers
        whole = [TABS[tier] for tier in tiers]
        short = [name.removesuffix("-term") for name in whole]
        shortest = [name.split()[0] for name in short]
        numbers = [f" {self.counts[t]:,}" if self.counts.get(t) else "" for t in tiers]
        own = [number * (tier is self.tier) for tier, number in zip(tiers, numbers, strict=True)]
        forms = [
            (list(map(add, names, counts)), gap)
            for counts in (numbers, own)
            for names, gap in ((whole, "  "), (short, "  "), (shortest, "  "), (shortest, " "))
        ]
        names, gap = next(((n, g) for n, g in forms if len(g.join(n)) <= self.size.width), (shortest, " "))
        return Content(gap).join(
            plain(name, "bold underline $primary" if tier is self.tier else MUTED).stylize(
                f"@click=screen.show_tier('{tier.value}')"
            )
            for tier, name in zip(tiers, names, strict=True)
        )


class NoteList(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._tabs = _Tabs(id="tabs")
        self.rows = RowList("notes")
        self._results = api.Results("")
        self.grouping, self.order = Grouping.FOLDERS, next(iter(ORDERS))
        self._tree, self._opens_folders = Branch(()), True
        self._built_from: tuple[object, ...] = ()
        self._unfolded: dict[tuple[str, Tier], dict[Branch, bool]] = {}
        self._unfolded_here: dict[Branch, bool] = {}

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self.rows)

    def show_tier(
        self,
        snapshot: "api.VaultSnapshot | None",
        context: str,
        tier: Tier,
        at: Path | None,
        *,
        keep_place: bool,
    ) -> None:
        notes = snapshot.notes_in(context, tier) if snapshot else None
        self._tabs.tier, self._tabs.found = tier, Content()
        self._tabs.counts = {each: len(snapshot.notes_in(context, each)) for each in TABS} if snapshot else {}
        self._tabs.refresh()
        self.border_title = plain("Notes") + plain(f" · {self.grouping} · {self.order}", f"not bold {MUTED}")
        waiting = sum(listed.waiting for listed in notes or ())
        self.border_subtitle = plain("• ", "$accent") + plain(f"{waiting:,} to review") if waiting else ""
        if self._built_from != (wanted := (snapshot, context, tier, self.grouping, self.order)):
            self._built_from, self._tree = wanted, build_tree(notes or (), self.grouping, self.order)
        self._opens_folders = len(notes or ()) <= _MOST_UNFOLDED and self.grouping is Grouping.FOLDERS
        self._unfolded_here = self._unfolded.setdefault((context, tier), {})
        target = str(at) if at else None
        if target:
            self._unfold_to(target)
        elif notes and self._opens_folders and not (keep_place and self.rows.items):
            target = build_tree(notes, Grouping.FLAT, self.order).notes[0].entry.path
        empty = "Reading the notes…" if notes is None else _EMPTY[tier]
        self.rows.show(list(self._items(self._tree)), empty, at=target, keep_place=keep_place)

    @property
    def tiers(self) -> list[Tier]:
        return self._tabs.tiers

    def is_unfolded(self, branch: Branch) -> bool:
        return self._unfolded_here.get(branch, self._opens_folders)

    def toggle(self, branch: Branch) -> None:
        self._unfolded_here[branch] = not self.is_unfolded(branch)
        self.rows.show(list(self._items(self._tree)), keep_place=True)

    def _unfold_to(self, path: str) -> None:
        holders = (b.key for b in self._tree.walk() if any(note.entry.path == path for note in b.notes))
        key = next(holders, ())
        self._unfolded_here.update({Branch(key[: depth + 1]): True for depth in range(len(key))})

    def _items(self, parent: Branch) -> Iterator[ItemLike]:
        for branch in parent.branches.values():
            is_unfolded = self.is_unfolded(branch)
            yield _BranchItem(branch, is_unfolded)
            if is_unfolded:
                yield from self._items(branch)
        indent = "  " * len(parent.key)
        yield from [_NoteItem(listed.entry.path, listed, indent) for listed in parent.notes]

    def show_results(
        self,
        results: "api.Results",
        *,
        archive: bool,
        archive_key: str,
        keep_place: bool,
        remark: str = "",
        by_meaning: bool = False,
    ) -> "api.Results":
        """Returns them as they are shown: hits `by_meaning` do not push away the one under the cursor."""
        if not self._tabs.found:
            self.border_title, self.border_subtitle = "Search", ""
        groups = list(results.by_context().items())
        if keep_place and by_meaning and (held := self._held_hit(results)):
            results, groups = _holding(results, held, on_top=held.path == self._results.hits[0].path)
        shown = f"{len(results.hits)} of " if results.total > len(results.hits) else ""
        backlog = f"{results.unembedded:,} not embedded yet" if results.unembedded else ""
        remarks = (
            [f"{results.unindexed:,} not indexed yet"]
            if results.unindexed
            else ["with the archive" * archive, remark, backlog]
        )
        total = shown + count(results.total, "note") if results.total else "No match"
        self._tabs.found = dotted(plain(total, "bold"), *(plain(each, MUTED) for each in remarks))
        self._tabs.refresh()
        items = (
            [fixed_row(None, plain(f"Showing “{results.corrected}”", "$warning"))]
            if results.corrected
            else []
        )
        items += [
            fixed_row(None, plain("No close match; the nearest in meaning", "$warning"))
        ] * results.loose
        items += [fixed_row(None, plain("Activities", "bold $secondary"))] if results.activities else []
        items += [
            fixed_row(topic, plain("◆ ", "$secondary") + plain(topic.name)) for topic in results.activities
        ]
        for context, hits in groups:
            items.append(fixed_row(None, plain(context, "bold $primary")))
            items += [Item(hit.path, partial(_hit_row, hit), 2) for hit in hits]
        if (left_out := results.total - len(results.hits)) > 0:
            items.append(fixed_row(MORE, plain(f"Show more of the other {left_out:,}…", "$primary")))
        tips = api.advice(results, f"{archive_key or '/search-archive'} includes it")
        verdict = f"No note has “{results.query.strip()}”."
        if results.notices and not (results.total or results.unembedded):
            verdict = "\n".join(worded(notice, APP_WORDING) for notice in results.notices)
        if results.unindexed:
            verdict = "Nothing so far. Notes are still being indexed, and show here as they are found."
        if items and not results.total:
            items += [fixed_row(None, plain(tip, MUTED)) for tip in tips]
        unseen = results.hits[len(self._results.hits) :] if self.rows.value is MORE else []
        best = next((hit.path for hit in (unseen if keep_place else results.hits)), None)
        self._results = results
        self.rows.show(items, "\n\n".join([verdict, *tips]), at=best, keep_place=keep_place)
        return results

    def _held_hit(self, results: "api.Results") -> "api.Hit | None":
        """The hit under the cursor, unless it is only the first for a misjudged spelling, or is gone."""
        old = self._results
        held = next((hit for hit in old.hits if hit.path == self.rows.value), None)
        if held is None or (old.corrected and not results.corrected and held is old.hits[0]):
            return None
        return held if os.path.exists(held.path) else None


def _holding(
    results: "api.Results", held: "api.Hit", *, on_top: bool
) -> tuple["api.Results", list[tuple[str, list["api.Hit"]]]]:
    """The results with this hit among them, and their groups.

    On top it has a group to itself, or the rest of its context would hide the best of the others.
    """
    held = next((hit for hit in results.hits if hit.path == held.path), held)
    others = [hit for hit in results.hits if hit is not held]
    if on_top:
        groups = list(results._replace(hits=others).by_context().items())
        first = groups.pop(0)[1] if groups and groups[0][0] == held.context else []
        groups.insert(0, (held.context, [held, *first]))
        results = results._replace(hits=[held, *others])
    else:
        results = results._replace(hits=results.hits if held in results.hits else [*others, held])
        groups = list(results.by_context().items())
    return results._replace(total=max(results.total, len(results.hits))), groups


@dataclass(slots=True)
class _BranchItem:
    value: Branch
    is_unfolded: bool
    height = 1

    def draw(self, _width: int) -> Row:
        *above, name = self.value.key
        arrow = plain("  " * len(above) + ("▾ " if self.is_unfolded else "▸ "), MUTED)
        return Row(arrow + plain(name, "bold $secondary"), plain(f"{self.value.size:,}", "$secondary"))


@dataclass(slots=True)
class _NoteItem:
    value: str
    listed: "api.ListedNote"
    indent: str
    height = 1

    def draw(self, _width: int) -> Row:
        entry, day, waiting, _ = self.listed
        mark = plain("! ", "$error") if entry.problem else plain("• " if waiting else "  ", "$accent")
        return Row(plain(self.indent) + mark + plain(entry.title), plain(age(day), MUTED))


def _hit_row(hit: "api.Hit", width: int) -> Row:
    text, highlights, start = hit.snippet.text, hit.snippet.highlights, 0
    if highlights and highlights[0][1] > width - 6:  # slide the first match into view
        start = (
            text.find(" ", max(highlights[0][0] - width // 3, 0), highlights[0][0]) + 1 or highlights[0][0]
        )
    # Textual is slow to measure text, so it gets little more than fits.
    end = start + 2 * width
    spans = [(left - start, right - start) for left, right in highlights if left < end]
    snippet = highlighted(text[start:end], spans, MUTED)
    if start:
        snippet = plain("…", MUTED) + snippet
    if hit.by_meaning:
        snippet = plain("by meaning: " if text else "by the meaning of its title", "$secondary") + snippet
    tier = plain(hit.tier.label.removesuffix("-term"), TIER_STYLES.get(hit.tier, MUTED))
    tier = plain("closed", "$error") if hit.closed else tier
    return Row(
        plain(f" {hit.title}", "bold"), tier + plain(f" {age(hit.date):>5}", MUTED), [plain(" ") + snippet]
    )
