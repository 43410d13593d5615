"""Ranking: BM25 over the index, then a closer reading of the best few notes."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from memdeck.search.analyzer import composed, meaningful, words
from memdeck.search.passages import Finder, adjacent_pairs, best_passage, searchable_text
from memdeck.search.query import Query
from memdeck.search.scope import Scope
from memdeck.search.shard import Row

SATURATION = 1.0
LENGTH_PENALTY = 0.6
KIN_SHARE = 0.4
REREAD = 20
PASSAGES = ((160, 0.4), (500, 0.4))
"""About a sentence and a paragraph, in characters, each with its weight."""
PAIR_WEIGHT = 0.3
PAIR_GAP = 6
TITLE_WEIGHT = 1.0
DATE_WEIGHT = 1.5
DAYS_AFTER = 7
"""What happened on a day is often written down in the days after."""


@dataclass
class Ranking:
    total: int
    best: list[tuple[float, int]]
    finder: Finder
    worth: list[float]


def rank(scope: Scope, query: Query, limit: int, favour: Callable[[Row], float]) -> Ranking:
    worth = [_rarity(scope, len(scope.holding(term) or scope.holding_kin(term))) for term in query.terms]
    finder = Finder(query.terms)
    matching = _matching(scope, query)
    if not matching:
        return Ranking(0, [], finder, worth)
    scores: dict[int, float] = defaultdict(float)
    for term in query.terms:
        same, kin = scope.holding(term), scope.holding_kin(term)
        for holders, share in ((same, 1.0),) if same == kin else ((same, 1 - KIN_SHARE), (kin, KIN_SHARE)):
            _add_bm25(scope, scores, holders, share)
    if query.days:
        _add_dates(scope, scores, *(day.toordinal() for day in query.days))
    rows = scope.rows
    first_pass = ((scores[d] * favour(rows[d]), rows[d].day, rows[d].path, d) for d in matching)
    best = []
    for at, (score, day, path, document) in enumerate(heapq.nlargest(max(limit, REREAD), first_pass)):
        if at < REREAD and query.terms:
            score += _closer_reading(scope, document, finder, worth) * favour(rows[document])
        best.append((-score, -day, path, document))
    return Ranking(len(matching), [(-score, d) for score, _, _, d in sorted(best)[:limit]], finder, worth)


def _matching(scope: Scope, query: Query) -> set[int]:
    if query.terms:
        matching = set[int]().union(*map(scope.holding, query.terms))
    else:
        matching = set(scope.rows) if query.tags else set()
    if query.days and query.days[0] == query.days[1]:
        day = query.days[0].toordinal()
        matching.update(document for document, row in scope.rows.items() if row.day == day)
    return matching.intersection(*map(scope.holding, query.required)).difference(
        *map(scope.holding, query.excluded)
    )


def _rarity(scope: Scope, holders: int) -> float:
    return math.log(1 + (len(scope.rows) - holders + 0.5) / (holders + 0.5))


def _add_bm25(scope: Scope, scores: dict[int, float], holders: dict[int, float], share: float) -> None:
    worth = share * _rarity(scope, len(holders)) * (SATURATION + 1)
    base, slope = SATURATION * (1 - LENGTH_PENALTY), SATURATION * LENGTH_PENALTY / scope.average_length
    rows = scope.rows
    for document, weight in holders.items():
        scores[document] += worth * weight / (weight + base + slope * rows[document].length)


def _add_dates(scope: Scope, scores: dict[int, float], first: int, last: int) -> None:
    near = {d: row.day - last for d, row in scope.rows.items() if first <= row.day <= last + DAYS_AFTER}
    worth = DATE_WEIGHT * _rarity(scope, len(near))
    for document, days_after in near.items():
        scores[document] += worth if days_after <= 0 else worth / 2


def _closer_reading(scope: Scope, document: int, finder: Finder, worth: list[float]) -> float:
    score = 0.0
    if len(worth) > 1:
        matches = finder.find(searchable_text(scope.note(document)))
        score += sum(weight * best_passage(matches, worth, length)[0] for length, weight in PASSAGES)
        score += PAIR_WEIGHT * sum(min(worth[a], worth[b]) for a, b in adjacent_pairs(matches, PAIR_GAP))
    title = composed(scope.rows[document].title)
    if in_title := {match.term for match in finder.find(title)}:
        covered = min(1, len(in_title) / max(len(meaningful(words(title))), 1))
        score += TITLE_WEIGHT * covered * len(in_title) / len(worth) * sum(worth[term] for term in in_title)
    return score
