"""The documents that a search may return, and which of them hold a term."""

from dataclasses import dataclass
from datetime import date

from memdeck.notes.note import Note, read_note
from memdeck.search.analyzer import composed, fold, stem
from memdeck.search.index import Snapshot
from memdeck.search.passages import KIN_LETTERS
from memdeck.search.query import Term
from memdeck.search.shard import Row
from memdeck.vault.layout import Tier
from memdeck.vault.text import UnreadableError, read_text
from memdeck.vault.vault import Vault

_MOST_COMPLETIONS = 40
_COMPLETION_WEIGHT = 0.7
_MOST_REMEMBERED = 2000


@dataclass(frozen=True)
class Filters:
    context: str | None = None
    tiers: tuple[Tier, ...] = ()
    tags: tuple[str, ...] = ()
    excluded_tags: tuple[str, ...] = ()
    since: date | None = None
    archive: bool = False


class Scope:
    def __init__(self, vault: Vault, snapshot: Snapshot, filters: Filters) -> None:
        self.snapshot = snapshot
        if len(snapshot.memo) > _MOST_REMEMBERED:
            snapshot.memo.clear()
        if filters not in snapshot.memo:
            rows = _admitted(vault, snapshot, filters)
            snapshot.memo[filters] = rows, sum(row.length for row in rows.values()) / max(len(rows), 1) or 1.0
        self.rows: dict[int, Row] = snapshot.memo[filters][0]
        self.average_length: float = snapshot.memo[filters][1]
        self._terms: dict[Term, dict[int, float]] = {}

    def holding(self, term: Term) -> dict[int, float]:
        """Each document that has the term, with its weight there."""
        if term not in self._terms:
            self._terms[term] = self._phrase(term) if term.is_phrase else self._word(term)
        return self._terms[term]

    def holding_kin(self, term: Term) -> dict[int, float]:
        """Likewise for every word that starts like the term."""
        if term.is_phrase or term.open_ended or len(term.stem) < KIN_LETTERS:
            return self.holding(term)
        found: dict[int, float] = {}
        for kin in sorted(self.snapshot.stems_from(term.stem[:KIN_LETTERS]), key=lambda s: (len(s), s))[
            :_MOST_COMPLETIONS
        ]:
            for document, weight in self._stem(kin).items():
                found[document] = found.get(document, 0) + weight
        return self.holding(term) | found

    def note(self, document: int) -> Note:
        if ("note", document) not in self.snapshot.memo:
            self.snapshot.memo["note", document] = read_note(self.rows[document].path)
        note: Note = self.snapshot.memo["note", document]
        return note

    def _stem(self, root: str) -> dict[int, float]:
        rows = self.rows
        return {
            document: weight for document, weight in self.snapshot.postings(root).items() if document in rows
        }

    def _word(self, term: Term) -> dict[int, float]:
        found = self._stem(term.stem)
        if term.open_ended:
            completions = sorted(self.snapshot.words_from(term.words[0]), key=lambda word: (len(word), word))
            most = _MOST_COMPLETIONS if len(term.words[0]) < 3 else None
            for root in set(map(stem, completions[:most])) - {term.stem}:
                for document, weight in self._stem(root).items():
                    found[document] = found.get(document, 0) + weight * _COMPLETION_WEIGHT
        return found

    def _phrase(self, term: Term) -> dict[int, float]:
        """The index has no positions, so the notes that hold every word are read."""
        last = Term(term.words[-1:], term.open_ended)
        parts = [*(self._stem(stem(word)) for word in dict.fromkeys(term.words[:-1])), self._word(last)]
        found = {}
        for document in set(parts[0]).intersection(*parts[1:]):
            row = self.rows[document]
            try:
                text = f"{row.path.rpartition('/')[2]}\n{read_text(row.path)}"
            except UnreadableError:
                text = row.title
            if occurrences := len(term.pattern.findall(fold(composed(text)))):
                in_title = term.pattern.search(fold(composed(row.title)))
                found[document] = min(part[document] for part in parts) if in_title else float(occurrences)
        return found


def _admitted(vault: Vault, snapshot: Snapshot, filters: Filters) -> dict[int, Row]:
    tiers = set(filters.tiers or set(Tier) - {Tier.ARCHIVE}) | ({Tier.ARCHIVE} if filters.archive else set())
    since = filters.since.toordinal() if filters.since else 0
    rows = {}
    for document, row in enumerate(snapshot.rows):
        if row and row.day >= since:
            context, tier, _, searched = vault.place(row.path, row.claimed_by)
            if searched and tier in tiers and filters.context in (None, context):
                rows[document] = row
    for tag in filters.tags:
        rows = {document: row for document, row in rows.items() if _has_tag(row, tag)}
    for tag in filters.excluded_tags:
        rows = {document: row for document, row in rows.items() if not _has_tag(row, tag)}
    return rows


def _has_tag(row: Row, wanted: str) -> bool:
    return any(f"{fold(tag)}/".startswith(f"{fold(wanted)}/") for tag in row.tags)
