"""Running a search: activities, then the notes of every context, then spelling correction if none match."""

import os
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from memdeck import clock
from memdeck.activities.read import read_activities
from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint
from memdeck.notes.words import is_cjk
from memdeck.search.engine import Engine
from memdeck.search.index import Index
from memdeck.search.passages import Snippet, repeated_endings, snippet
from memdeck.search.query import Condition, Query, parse_query
from memdeck.search.ranking import RERANKED, Boost, Ranking, matching, rank
from memdeck.search.results import Hit, Results
from memdeck.search.scope import Filters, Scope, resolved
from memdeck.search.topics import as_topics, matching_activities, nearest_activities
from memdeck.search.whoosh.engine import WhooshEngine
from memdeck.search.whoosh.shard import DamagedShardError, Row
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault
from memdeck.vault.walk import Problem
from memdeck.wording import count, in_other_keyboard_layout, with_tilde

if TYPE_CHECKING:
    from memdeck.search.meaning.fusion import Fused

ENGINE: Engine = WhooshEngine()
DEFAULT_LIMIT = 10
EVERYWHERE = Filters()


def search(
    index: Index,
    text: str,
    filters: Filters = EVERYWHERE,
    *,
    limit: int = DEFAULT_LIMIT,
    active: str | None = None,
    typing: bool = False,
    words_only: bool = False,
) -> Results:
    """Does not refresh the index: call `index.refresh()` first."""
    by_meaning = not words_only and has_meaning(index.vault)
    for repairs_left in reversed(range(len(index.snapshot.shards) + 2)):
        try:
            results = _Search(index, filters, limit, active, typing, by_meaning).run(text)
            break
        except DamagedShardError as error:
            if not repairs_left:
                raise MemdeckError(
                    f"The search index in {with_tilde(error.folder.parent)} cannot be read.",
                    "Delete that folder: it is only a cache.",
                ) from error
            index.discard(error.folder)
            index.refresh()
    notices = [*dict.fromkeys(index.notices), *results.notices]
    index.notices.clear()
    if left := results.unindexed:
        notices.append(f"The index is still being built: {count(left, 'note')} not searched yet.")
    if left := results.unembedded:
        waiting = f"{count(left, 'note')} can be found only by words until embedded; "
        notices.append(Hint(waiting, Action.FINISH_EMBEDDING, "."))
    return results._replace(notices=notices)


def has_meaning(vault: Vault) -> bool:
    """Whether search by meaning is enabled. Asking `meaning.settings` would cost every search an import."""
    return os.path.exists(vault.state_folder / "meaning.json")


def problems(index: Index) -> list[Problem]:
    """What could not be indexed."""
    unreadable = [Problem(row.path, row.problem) for row in index.snapshot.rows if row and row.problem]
    return [p for p in (*index.snapshot.listing.problems, *unreadable) if not index.vault.hides(p.path)]


def as_hit(vault: Vault, row: Row, shown: Snippet, score: float) -> Hit:
    place = vault.place(row.path, row.claimed_by)
    hit = Hit(row.path, row.title, place.context, place.tier, date.fromordinal(row.day), shown, score)
    has_expired = 0 < row.valid_until <= clock.today().toordinal()
    return hit._replace(closed=row.closed or has_expired, origin=row.origin or None)


class _Search:
    def __init__(
        self, index: Index, filters: Filters, limit: int, active: str | None, typing: bool, by_meaning: bool
    ) -> None:
        self._vault, self._snapshot = index.vault, index.snapshot
        self._filters, self._limit, self._active, self._typing = filters, limit, active, typing
        self._by_meaning = by_meaning
        self._is_respelled = False
        self._activities = read_activities(self._vault, self._snapshot.listing)
        self._notices: list[str] = []

    def run(self, text: str) -> Results:
        query = self._parse(text)
        try:
            self._filters = self._filters._replace(conditions=tuple(self._resolved(query.conditions)))
        except MemdeckError as error:
            return Results(text)._replace(notices=[error.text])
        results = self._answer(query)
        if not results.total or (self._by_meaning and not self._matches_words(query)):
            results = self._without_match(query, results)
        if problem := self._activities.problem:
            self._notices.append(problem.describe(self._vault))
        return results._replace(query=text, unindexed=len(self._snapshot.missing), notices=self._notices)

    def _matches_words(self, query: Query) -> bool:
        return bool(matching(ENGINE, self._scope(query, self._filters), query))

    def _resolved(self, conditions: list[Condition]) -> Iterator[Condition]:
        for condition in conditions:
            try:
                yield resolved(self._vault, condition)
            except MemdeckError:
                if not condition.is_unfinished:
                    raise

    def _parse(self, text: str) -> Query:
        query = parse_query(text, typing=self._typing)
        query.tags += self._filters.tags
        return query

    def _scope(self, query: Query, filters: Filters) -> Scope:
        tagged = filters._replace(tags=tuple(query.tags), excluded_tags=tuple(query.excluded_tags))
        return Scope(self._vault, self._snapshot, tagged)

    def _answer(self, query: Query, meant: str = "") -> Results:
        """`meant` is searched for by meaning in place of the query's text."""
        vault, notes = self._vault, self._snapshot.listing.notes
        matched = matching_activities(self._activities, query)
        topics = as_topics(vault, self._activities, matched, notes)
        scope = self._scope(query, self._filters)
        if query.period_terms and scope.in_period(query.days):
            query.terms = [term for term in query.terms if term not in query.period_terms]
        boost = Boost(scope, topics, self._active)
        by_meaning = self._by_meaning and self._has_prose(query)
        ranking = rank(ENGINE, scope, query, max(self._limit, RERANKED * by_meaning), boost)
        fused = self._fused(scope, query, meant or query.text, ranking, boost) if by_meaning else None
        hits, repeated = [], repeated_endings(scope.text(document) for _, document in ranking.best)
        for score, document in fused.best if fused else ranking.best[: self._limit]:
            row, shown = scope.rows[document], fused.snippets.get(document) if fused else None
            shown = shown or snippet(
                scope.text(document), row.title, ranking.finder, ranking.weights, repeated
            )
            hits.append(as_hit(vault, row, shown, score)._replace(by_meaning=document not in ranking.found))
        if not fused:
            return Results(query.text, len(ranking.found), topics, hits)
        self._is_respelled = fused.is_respelled
        return Results(query.text, fused.total, topics, hits, unembedded=fused.unembedded, loose=fused.loose)

    def _has_prose(self, query: Query) -> bool:
        """Phrases, identifiers, numbers and prefixes ask for exactly what they say; so does a period."""
        return not query.lists_days and any(
            is_cjk(term.words[0][0])
            or (not term.is_phrase and term.words[0].isalpha() and (self._typing or not term.open_ended))
            for term in query.terms
            if term not in query.required
        )

    def _fused(self, scope: Scope, query: Query, text: str, ranking: Ranking, boost: Boost) -> "Fused | None":
        try:
            from memdeck.search.meaning.backlog import catch_up
            from memdeck.search.meaning.fusion import fuse
            from memdeck.search.meaning.vectors import vectors_of

            if not (vectors := vectors_of(self._vault)):
                return None
            unembedded = catch_up(vectors, scope, self._notices, embeds=not self._typing)
            fused = fuse(vectors, scope, query, text, ranking, boost, self._limit)
            return fused._replace(unembedded=unembedded)
        except MemdeckError as error:
            self._by_meaning = False
            self._notices[:] = [Hint("Searched by words only. ", error.text)]
            return None

    def _without_match(self, query: Query, results: Results) -> Results:
        """No note has the words. `results` may have hits by meaning."""
        from memdeck.search.spelling import corrected, spellings

        archive = self._scope(query, self._filters._replace(tiers=(Tier.ARCHIVE,)))
        results = results._replace(in_archive=len(matching(ENGINE, archive, query)))
        # A word that some note has is no typo, even if the filters leave that note out.
        known = Scope(self._vault, self._snapshot, Filters(archive=True))
        is_sure = not results.activities and not results.in_archive and not self._snapshot.missing
        if is_sure and not self._is_respelled and (better := corrected(known, query, typing=self._typing)):
            # What looks like a typo may be a word that the notes have only in the other language.
            meant = better if better == in_other_keyboard_layout(query.text) else query.text
            fixed = self._parse(better)
            is_mostly_known = 2 * sum(bool(known.postings(term)) for term in fixed.terms) > len(fixed.terms)
            if is_mostly_known or not results.total:
                second = self._answer(fixed, meant)
                if second.activities or self._matches_words(fixed):
                    return second._replace(query=query.text, corrected=better)
        if results.total and not results.loose:
            return results
        nearest = [] if results.activities else nearest_activities(self._activities, query)
        return results._replace(spellings=spellings(known, query), nearest_activities=nearest)
