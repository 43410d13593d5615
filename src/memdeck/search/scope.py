"""The documents that a search's filters admit, and their postings and text."""

import math
import os
from datetime import date
from functools import cached_property
from typing import NamedTuple

from memdeck.notes.letters import FoldedText, fold_letters
from memdeck.notes.words import composed, stem
from memdeck.search.blobs import without_blobs
from memdeck.search.index import Snapshot
from memdeck.search.passages import PREFIX_LETTERS, Text, searchable
from memdeck.search.query import EITHER_TAG, Condition, Term, parse_day, parse_tier
from memdeck.search.whoosh.shard import Postings, Row
from memdeck.secrets.scan import false_alarms
from memdeck.vault.layout import Tier
from memdeck.vault.text import text_or_empty
from memdeck.vault.vault import Vault

_MOST_PREFIX_STEMS = 40
_MOST_COMPLETIONS = 40
"""Of a prefix of one or two letters."""
_COMPLETION_WEIGHT = 0.7
_WORDS_IN_A_PASSAGE = 100


class Filters(NamedTuple):
    context: str | None = None
    tiers: tuple[Tier, ...] = ()
    tags: tuple[str, ...] = ()
    excluded_tags: tuple[str, ...] = ()
    since: date | None = None
    archive: bool = False
    as_of: date | None = None
    """Only the cards that were valid on this day, and the notes written by then."""
    conditions: tuple[Condition, ...] = ()
    """With each value as `resolved` gives it."""


def resolved(vault: Vault, condition: Condition) -> Condition:
    """Raises if the value names no context, tier or day."""
    key, value = condition.key, condition.value
    if key == "context":
        value = vault.context(value).name
    elif key == "tier":
        value = parse_tier(value)
    else:
        value = parse_day(value).isoformat() if key == "since" else fold_letters(composed(value))
    return Condition(key, value, condition.is_excluding)


class Scope:
    def __init__(self, vault: Vault, snapshot: Snapshot, filters: Filters) -> None:
        self.vault, self.snapshot, self.filters = vault, snapshot, filters
        self.rows = snapshot.cached(filters, lambda: _filtered_rows(vault, snapshot, filters))
        length = snapshot.cached(("length", filters), lambda: sum(r.length for r in self.rows.values()))
        self.average_length = max(length, 1) / max(len(self.rows), 1)

    def postings(self, term: Term) -> Postings:
        """Each document that has the term, with its weight there."""
        return self.snapshot.cached((term, self.filters), lambda: self._in_any_spelling(term))

    def prefix_postings(self, term: Term) -> Postings:
        """The postings of all stems that start like the term's, added up."""
        if term.is_phrase or term.open_ended or len(term.stem) < PREFIX_LETTERS:
            return self.postings(term)
        return self.snapshot.cached(("prefix", term, self.filters), lambda: self._by_prefix(term))

    def term_weight(self, term: Term) -> float:
        """Rarity among passages, not notes: where notes are long, most of them have most words somewhere."""
        # `sum` would round by the order of the shards, so a rebuild could swap notes that tie.
        occurrences = math.fsum((self.postings(term) or self.prefix_postings(term)).values())
        passages = max(len(self.rows) * self.average_length / _WORDS_IN_A_PASSAGE, len(self.rows))
        return math.log(1 + passages / (occurrences + 0.5))

    def in_period(self, days: tuple[date, date] | None) -> list[int]:
        first, last = (day.toordinal() for day in days) if days else (1, 0)
        return [document for document, row in self.rows.items() if first <= row.day <= last]

    def text(self, document: int) -> Text:
        row = self.rows[document]
        return self.snapshot.cached(("text", document, self._allowed), lambda: searchable_text(row))

    @cached_property
    def _allowed(self) -> frozenset[str]:
        """The app keeps a snapshot until a note changes, and `allow` changes none."""
        return frozenset(false_alarms())

    def _in_any_spelling(self, term: Term) -> Postings:
        """Single words go first: a note that has one need not be read for a phrase."""
        found: Postings = {}
        for each in sorted((term._replace(also=()), *term.also), key=lambda each: each.is_phrase):
            if each.also:
                more = self.postings(each)
            else:
                more = self._phrase(each, found) if each.is_phrase else self._word(each)
            found = more | found if found else more
        return found

    def _stem(self, root: str) -> Postings:
        return self._admitted(self.snapshot.postings(root))

    def _admitted(self, found: Postings) -> Postings:
        if left_out := self._left_out & found.keys():
            found = found.copy()
            for document in left_out:
                del found[document]
        return found

    @property
    def _left_out(self) -> set[int]:
        documents = range(len(self.snapshot.rows))
        return self.snapshot.cached(("left out", self.filters), lambda: set(documents).difference(self.rows))

    def _with_stems(self, term: Term, roots: set[str], share: float) -> Postings:
        found = self.snapshot.postings(term.stem).copy()
        for root in sorted(roots - {term.stem}):
            for document, weight in self.snapshot.postings(root).items():
                found[document] = found.get(document, 0) + weight * share
        return self._admitted(found)

    def _by_prefix(self, term: Term) -> Postings:
        stems = _shortest_first(self.snapshot.find_stems(term.stem[:PREFIX_LETTERS]))[:_MOST_PREFIX_STEMS]
        found = self._with_stems(term, set(stems), 1)
        return self.postings(term) | found if term.also else found

    def _word(self, term: Term) -> Postings:
        if not term.open_ended:
            return self._stem(term.stem)
        completions = _shortest_first(self.snapshot.words_from(term.words[0]))
        if len(term.words[0]) < 3:
            del completions[_MOST_COMPLETIONS:]
        else:
            self.snapshot.find_stems(term.words[0])
        return self._with_stems(term, set(map(stem, completions)), _COMPLETION_WEIGHT)

    def _phrase(self, term: Term, known: Postings) -> Postings:
        """The index has no positions, so the notes that contain all its words are read from disk."""
        last = Term(term.words[-1:], term.open_ended)
        parts = [*(self._stem(stem(word)) for word in dict.fromkeys(term.words[:-1])), self._word(last)]
        found = {}
        for document in set(parts[0]).intersection(*parts[1:]).difference(known):
            row = self.rows[document]
            if any(term.spans(FoldedText(composed(f"{row.title}\n{os.path.basename(row.path)}")))):
                found[document] = min(part[document] for part in parts)
                continue
            text = FoldedText(composed(without_blobs(text_or_empty(row.path))))
            if occurrences := sum(1 for _ in term.spans(text)):
                found[document] = occurrences
        return found


def idf(matching: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5))


def _shortest_first(some_words: set[str]) -> list[str]:
    return sorted(sorted(some_words), key=len)


def searchable_text(row: Row) -> Text:
    return searchable(text_or_empty(row.path), row.body_start, row.clean_checksum)


def _filtered_rows(vault: Vault, snapshot: Snapshot, filters: Filters) -> dict[int, Row]:
    named = tuple(Tier(c.value) for c in filters.conditions if c.key == "tier" and not c.is_excluding)
    tiers = set(filters.tiers or named or set(Tier) - {Tier.ARCHIVE}) | (
        {Tier.ARCHIVE} if filters.archive else set()
    )
    since = filters.since.toordinal() if filters.since else 0
    as_of = filters.as_of.toordinal() if filters.as_of else 0
    rows, only = {}, filters.context
    is_anywhere = not (only or filters.tiers or named or since or as_of)
    is_surely_searched = vault.is_surely_searched
    for document, row in enumerate(snapshot.rows):
        if row and is_anywhere and is_surely_searched(row.path):
            rows[document] = row
        elif row and row.day >= since and (not as_of or _valid_on(row, as_of)):
            context, tier, _, searched = vault.place(row.path, row.claimed_by)
            # The library layout archives a closed card, which was open on an earlier day.
            is_of_tier = tier in tiers or (as_of and row.closed and not filters.tiers)
            if searched and is_of_tier and only in (None, context):
                rows[document] = row
    for tag in filters.tags:
        rows = {document: row for document, row in rows.items() if _has_tag(row, tag)}
    for tag in filters.excluded_tags:
        rows = {document: row for document, row in rows.items() if not _has_tag(row, tag)}
    for key, is_excluding in {(c.key, c.is_excluding) for c in filters.conditions}:
        values = [c.value for c in filters.conditions if (c.key, c.is_excluding) == (key, is_excluding)]
        rows = {d: row for d, row in rows.items() if _meets_any(vault, row, key, values) != is_excluding}
    return rows


def _meets_any(vault: Vault, row: Row, key: str, values: list[str]) -> bool:
    if key == "since":
        return date.fromordinal(row.day).isoformat() >= min(values)
    if key == "path":
        return any(map(fold_letters(composed(vault.label(row.path))).__contains__, values))
    place = vault.place(row.path, row.claimed_by)
    return (place.context if key == "context" else place.tier) in values


def _valid_on(row: Row, day: int) -> bool:
    has_ended = row.valid_until <= day if row.valid_until else row.closed
    return (row.valid_from or row.day) <= day and not has_ended


def _has_tag(row: Row, wanted: str) -> bool:
    starts = tuple(f"{each}/" for each in fold_letters(composed(wanted)).split(EITHER_TAG))
    return any(f"{fold_letters(composed(tag))}/".startswith(starts) for tag in row.tags)
