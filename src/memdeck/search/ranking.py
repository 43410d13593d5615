"""Ranking: an engine's scores, boosted by dates, titles and activities; then the best few are reranked."""

import heapq
import os
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from memdeck.notes.letters import fold_letters
from memdeck.notes.words import TITLE_WEIGHT, composed, meaningful, stem, words
from memdeck.search.engine import Engine, Scores
from memdeck.search.passages import Finder, adjacent_terms, best_passage, word_pairs
from memdeck.search.query import Query
from memdeck.search.scope import Scope, idf
from memdeck.search.topics import Topic

RERANKED = 20
PASSAGES = ((100, 0.5), (400, 0.5))
"""About a sentence and a paragraph, in characters, each with its weight."""
ADJACENT_WEIGHT = 0.4
ADJACENT_GAP = 6
WORD_PAIR_WEIGHT = 0.4
IN_TITLE_WEIGHT = 1.0
EXACT_TITLE_BOOST = 2.0
"""For a title with the query's words in any form or order. Squared if it is the query as typed."""
DATE_WEIGHT = 1.0
DAYS_AFTER = 7
"""What happened on a day is often written down in the days after."""
_LONGEST_ENDING = 6
LISTED_FILE_BOOST = 1.35
LISTED_FOLDER_BOOST = 1.1
ACTIVE_CONTEXT_BOOST = 1.02
ORIGIN_BOOST = {"imported": 0.95, "inferred": 0.9, "observation": 0.8}
"""A stated card ranks as an ordinary note does."""
CLOSED_BOOST = 0.25
"""Low enough that a closed card ranks below its successor, even in a search for its own title."""


class Boost:
    """The factor on a note's score for being listed in an activity, in the active context, or a card."""

    def __init__(self, scope: Scope, topics: list[Topic], active: str | None) -> None:
        self._scope, self._active = scope, active
        self._listed = {str(path) for topic in topics for path in topic.paths}
        self._folders = tuple(path + os.sep for path in self._listed)
        self.most = (LISTED_FILE_BOOST if topics else 1) * (ACTIVE_CONTEXT_BOOST if active else 1)
        """The largest ratio between two notes' factors."""
        if scope.snapshot.cached("has cards", lambda: any(r.origin for r in scope.snapshot.rows if r)):
            self.most /= CLOSED_BOOST * min(ORIGIN_BOOST.values())

    def of(self, document: int) -> float:
        row = self._scope.rows[document]
        in_folder = LISTED_FOLDER_BOOST if row.path.startswith(self._folders) else 1
        factor = LISTED_FILE_BOOST if row.path in self._listed else in_folder
        is_closed = row.closed and not self._scope.filters.as_of
        factor *= ORIGIN_BOOST.get(row.origin, 1) * (CLOSED_BOOST if is_closed else 1)
        is_active = self._active and self._scope.vault.place(row.path, row.claimed_by).context == self._active
        return factor * ACTIVE_CONTEXT_BOOST if is_active else factor


class Ranking(NamedTuple):
    found: set[int]
    best: list[tuple[float, int]]
    finder: Finder
    weights: list[float]


def rank(engine: Engine, scope: Scope, query: Query, limit: int, boost: Boost) -> Ranking:
    """Boosts are worked out only for the notes that the largest boost could lift among the best."""
    weights, finder = list(map(scope.term_weight, query.terms)), Finder(query.terms)
    found, rows = matching(engine, scope, query), scope.rows
    if not found:
        return Ranking(found, [], finder, weights)
    scores = engine.scores(scope, query)
    if query.days:
        _add_dates(scope, scores, *(day.toordinal() for day in query.days))
    contenders = max(limit, RERANKED)
    cutoff = heapq.nlargest(contenders, map(scores.__getitem__, found))[-1] / boost.most
    titled = _exact_titles(scope, query)
    factors = {d: boost.of(d) * titled.get(d, 1) for d in found if scores[d] >= cutoff or d in titled}

    def best_of(documents: Iterable[int], most: int) -> list[int]:
        order = [(-scores[d] * factors[d], -rows[d].day, rows[d].path, d) for d in documents]
        return [entry[-1] for entry in heapq.nsmallest(most, order)]

    leaders = best_of(factors, contenders)
    if len(weights) > 1:
        _rerank(scope, scores, leaders[:RERANKED], query, finder, weights)
    for document in leaders[:RERANKED]:
        scores[document] += _title_score(composed(rows[document].title), finder, weights)
    return Ranking(found, [(scores[d] * factors[d], d) for d in best_of(leaders, limit)], finder, weights)


def matching(engine: Engine, scope: Scope, query: Query) -> set[int]:
    is_filtered = (query.tags or scope.filters.since or scope.filters.conditions) and not query.lists_days
    found = set(scope.rows) if is_filtered and not query.terms else engine.matches(scope, query)
    if query.days and query.days[0] == query.days[1]:
        day = query.days[0].toordinal()
        found.update(document for document, row in scope.rows.items() if row.day == day)
    for term in query.required:
        found.intersection_update(scope.postings(term))
    found.difference_update(*map(scope.postings, query.excluded))
    return found


def _add_dates(scope: Scope, scores: Scores, first: int, last: int) -> None:
    near = {d: row.day - last for d, row in scope.rows.items() if first <= row.day <= last + DAYS_AFTER}
    weight = DATE_WEIGHT * idf(len(near), len(scope.rows))
    for document, days_after in near.items():
        scores[document] += weight if days_after <= 0 else weight / 2


def _exact_titles(scope: Scope, query: Query) -> dict[int, float]:
    """The notes whose title is the query, each with its boost."""
    if not query.terms:
        return {}
    sought, as_typed = [word for term in query.terms for word in term.words], words(query.text)
    stems, longest = set(map(stem, meaningful(sought))), len(query.text) + _LONGEST_ENDING * len(sought)
    rarest = min(query.terms, key=lambda term: len(scope.postings(term)))
    found = {}
    postings = scope.postings(rarest)
    for document in postings.keys() & scope.snapshot.postings(max(stems, key=len)).keys():
        title = scope.rows[document].title
        if (
            postings[document] >= TITLE_WEIGHT
            and len(title) <= longest
            and rarest.words[0][:2] in fold_letters(composed(title))
        ):
            title_words = words(title)
            if set(map(stem, meaningful(title_words))) == stems:
                found[document] = EXACT_TITLE_BOOST ** (2 if title_words == as_typed else 1)
    return found


def _rerank(
    scope: Scope, scores: Scores, documents: list[int], query: Query, finder: Finder, weights: list[float]
) -> None:
    wording = set(pairwise(map(stem, words(query.text))))
    shared_pairs = {}
    for document in documents:
        text = scope.text(document).text
        matches = finder.find(text)
        adjacent = sum(min(weights[a], weights[b]) for a, b in adjacent_terms(matches, ADJACENT_GAP))
        scores[document] += ADJACENT_WEIGHT * adjacent
        scores[document] += sum(weight * best_passage(matches, weights, size)[0] for size, weight in PASSAGES)
        shared_pairs[document] = sorted(word_pairs(text, matches, wording))
    holders = Counter(pair for pairs in shared_pairs.values() for pair in pairs)
    for document, pairs in shared_pairs.items():
        scores[document] += WORD_PAIR_WEIGHT * sum(idf(holders[pair], len(documents)) for pair in pairs)


def _title_score(title: str, finder: Finder, weights: list[float]) -> float:
    """Highest when the title has all of the query's terms and few other words."""
    if not (found := {match.term for match in finder.find(title)}):
        return 0
    covered = min(1, len(found) / max(len(meaningful(words(title))), 1))
    return IN_TITLE_WEIGHT * covered * len(found) / len(weights) * sum(weights[term] for term in found)
