"""Keyword retrieval: BM25 over the postings in the Whoosh shards."""

from memdeck.search.engine import Scores
from memdeck.search.query import Query, Term
from memdeck.search.scope import Scope, idf
from memdeck.search.whoosh.shard import Postings

SATURATION = 2.0
LENGTH_PENALTY = 0.75
PRESENCE_SHARE = 0.3
"""The share of a term's weight that a note gets for containing it at all, as in BM25+."""
PREFIX_SHARE = 0.6
PERIOD_BOOST = 2.0
"""For a note of the days that "last week" or the like names."""
_TERMS_OF_A_QUESTION = 3
"""From this many terms on, a shared prefix is enough to match: a question seldom uses the note's words."""


class WhooshEngine:
    def matches(self, scope: Scope, query: Query) -> set[int]:
        found = set[int]().union(*map(scope.postings, query.terms))
        if found and len(query.terms) >= _TERMS_OF_A_QUESTION:
            found.update(*map(scope.prefix_postings, query.terms))
        if query.lists_days:
            found.update(scope.in_period(query.days), _titled(scope, query))
        return found

    def scores(self, scope: Scope, query: Query) -> Scores:
        if not query.terms:
            scores = _scores(scope, [])
            for document in _titled(scope, query):
                scores[document] = idf(0, len(scope.rows))
            return scores
        *earlier, last = query.terms
        # While a word is typed, the words before it keep their scores.
        scores = scope.snapshot.cached(
            (*earlier, scope.filters, "scores"), lambda: _scores(scope, earlier)
        ).copy()
        _add_term(scope, scores, last)
        if query.has_relative_days:
            for document in scope.in_period(query.days):
                scores[document] *= PERIOD_BOOST
        return scores


def _titled(scope: Scope, query: Query) -> list[int]:
    """A note may be called "Today" or "This week"."""
    typed = query.text.strip().lower()
    return [d for d, row in scope.rows.items() if row.title.lower() == typed] if query.lists_days else []


def _scores(scope: Scope, terms: list[Term]) -> Scores:
    scores = [0.0] * len(scope.snapshot.rows)
    for term in terms:
        _add_term(scope, scores, term)
    return scores


def _add_term(scope: Scope, scores: Scores, term: Term) -> None:
    exact, by_prefix = scope.postings(term), scope.prefix_postings(term)
    exact_weight = (1 - PREFIX_SHARE) * scope.term_weight(term)
    prefix_weight = PREFIX_SHARE * idf(len(by_prefix), len(scope.rows))
    if by_prefix is exact:
        _add_bm25(scope, scores, exact, exact_weight + prefix_weight)
    else:
        _add_bm25(scope, scores, exact, exact_weight)
        _add_bm25(scope, scores, by_prefix, prefix_weight)


def _add_bm25(scope: Scope, scores: Scores, postings: Postings, weight: float) -> None:
    least, most = weight * PRESENCE_SHARE, weight * (1 - PRESENCE_SHARE) * (SATURATION + 1)
    base, slope = SATURATION * (1 - LENGTH_PENALTY), SATURATION * LENGTH_PENALTY / scope.average_length
    penalties = scope.snapshot.cached(
        ("penalties", slope), lambda: [slope * row.length if row else 0 for row in scope.snapshot.rows]
    )
    for document, frequency in postings.items():
        scores[document] += least + most * frequency / (frequency + base + penalties[document])
