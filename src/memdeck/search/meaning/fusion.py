"""Joining the ranking by words with nearness in meaning."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from memdeck.notes.letters import fold_letters
from memdeck.notes.words import words
from memdeck.search.meaning.borrowed_words import Borrowed, find_borrowed
from memdeck.search.meaning.nearness import Near, Nearness, passage_of
from memdeck.search.meaning.vectors import CYRILLIC, Floats, Vectors, direction, script_of
from memdeck.search.passages import SNIPPET_LENGTH, Finder, Snippet, shortened, snippet
from memdeck.search.query import Query
from memdeck.search.ranking import Boost, Ranking
from memdeck.search.scope import Scope
from memdeck.search.spelling import is_in_dictionary

MEANING_WEIGHT = 9.0
"""Times the weight of all the query's terms, so words count for little when few of them are found."""
OTHER_SCRIPT_BOOST = 1.5
"""A note in the other language gets no score from words."""
BORROWED_WEIGHT = 2.0
MOST_BY_MEANING = 10
FARTHEST = 0.76
CLOSE = 0.83
"""Cosines. Below the first nothing is a hit, and from the second on it is close."""
_CLEAR_LEAD = 0.1
"""One word is seldom close to a passage, but may still be far nearer to it than to the others."""
_RIVAL_PLACE, _SURE_GAP = 9, 0.05
"""A hit this far ahead of the tenth note is not loose. Where no note answers, many are about as near."""
_SURE_SHARE = 0.5
"""Nor is one whose words have this share of the query's weight."""
_CONSIDERED = 200
_SHARE_OF_BEST = 0.4
_STRAY_WORDS = 1 / 3
"""A hit with less than this share of the query's weight shows its nearest passage, not its words."""
_RANDOM_LETTERS = (("xkqv jwzpf", "wubgh", "ofkqlz yhcmt dvire"), ("жщфк ыцвэп", "шгзхю", "ртжэл бчнцу йдщм"))
_NEVER_GIBBERISH = 0.88
_GIBBERISH_MARGIN = 0.02
_OPERATOR = re.compile(
    r"""(?<!\S) \(* (?: -?(?i:tag): | -(?=["“«]?[^\W\d]) | (?:NOT|НЕ)\s+ )
        (?: ["“«][^"“”«»]+["”»] | \([^()]*\) | \S+ )
    | \b(?:AND|OR|ИЛИ)\b""",
    re.X,
)
"""What a query filters by or leaves out is no part of its meaning."""


class Fused(NamedTuple):
    total: int
    best: list[tuple[float, int]]
    snippets: dict[int, Snippet]
    """Of the hits that words do not explain."""
    loose: bool
    is_respelled: bool
    """Whether a note has the query in the other alphabet."""
    unembedded: int = 0


def fuse(
    vectors: Vectors, scope: Scope, query: Query, text: str, ranking: Ranking, boost: Boost, limit: int
) -> Fused:
    """`text` is what to embed: the query's, or what was typed before a typo was corrected."""
    text, rows = " ".join(_OPERATOR.sub("", text).split()) or text, scope.rows
    script, vector = script_of(text), vectors.model.embed([text])[0]
    nearness = Nearness(vectors, rows, vector)
    borrowed = find_borrowed(scope, query.terms)
    weight = MEANING_WEIGHT * sum(ranking.weights)

    def merit(document: int, near: Near) -> float:
        lead = max(near.lead, 0) * (1 if near.script == script else OTHER_SCRIPT_BOOST)
        # Among notes in the query's own language, words that only sound alike mislead more than they help.
        is_heard = document in borrowed.complete or nearness.scripts - {script}
        return weight * lead + (BORROWED_WEIGHT * borrowed.weights.get(document, 0) if is_heard else 0)

    by_words = {document: score for score, document in ranking.best}
    near = {document: nearness.of(document) for document in by_words if document in nearness}
    nearest = _nearest(nearness, _allowed(scope, query, nearness.in_order), merit)
    if nearest and not _is_gibberish(vectors, text, vector, max(n.cosine for n in nearest.values())):
        near |= nearest
    respelled = _respelled(nearness, scope, query, borrowed)
    if respelled or any(_share_found(scope, query, ranking, d) == 1 for d in by_words):
        # These results carry no warning, so notes that are only the nearest would pass for matches.
        near = {d: n for d, n in near.items() if d in ranking.found or _stands_out(n)} | respelled
    merits = {document: merit(document, near[document]) for document in near}
    # A note without vectors is taken to be as near as the words' best hit, so that it does not sink.
    assumed = next((merits[document] for document in by_words if document in merits), 0)
    scores = {d: by_words.get(d, 0) + merits.get(d, assumed) * boost.of(d) for d in (*by_words, *near)}
    best = sorted(scores, key=lambda d: (-scores[d], -rows[d].day, rows[d].path))[:limit]
    shares = {d: _share_found(scope, query, ranking, d) for d in best if d in near and d not in respelled}
    snippets = {d: _snippet(scope, ranking, d, near[d]) for d in shares if shares[d] < _STRAY_WORDS}
    snippets |= {d: _respelled_snippet(scope, query, borrowed, d) for d in best if d in respelled}
    rests_on_meaning = bool(best) and all(shares.get(d, 1) < _SURE_SHARE for d in best)
    loose = rests_on_meaning and not _is_any_sure(vectors, text, vector, nearness, best)
    total = len(ranking.found.union(near))
    return Fused(total, [(scores[d], d) for d in best], snippets, loose, bool(respelled))


def _allowed(scope: Scope, query: Query, documents: Iterable[int]) -> Iterator[int]:
    required, excluded = (list(map(scope.postings, terms)) for terms in (query.required, query.excluded))
    return (
        document
        for document in documents
        if all(document in holders for holders in required)
        and not any(document in holders for holders in excluded)
    )


def _nearest(
    nearness: Nearness, allowed: Iterator[int], merit: Callable[[int, Near], float]
) -> dict[int, Near]:
    """The notes that meaning puts forward, whatever their words."""
    near = {document: nearness.of(document) for document in islice(allowed, _CONSIDERED)}
    merits = {d: merit(d, near[d]) for d in near if near[d].cosine >= FARTHEST}
    best = sorted(merits, key=lambda document: -merits[document])[:MOST_BY_MEANING]
    return {d: near[d] for d in best if merits[d] >= _SHARE_OF_BEST * merits[best[0]]}


def _respelled(nearness: Nearness, scope: Scope, query: Query, borrowed: Borrowed) -> dict[int, Near]:
    """The notes that have the query in the other alphabet. The model need not know a name for it to count."""
    complete = (d for d in nearness.in_order if d in borrowed.complete) if borrowed.complete else ()
    return {d: nearness.of(d) for d in islice(_allowed(scope, query, complete), MOST_BY_MEANING)}


def _stands_out(near: Near) -> bool:
    return near.cosine >= CLOSE or near.lead >= _CLEAR_LEAD


def _is_any_sure(vectors: Vectors, text: str, query: Floats, nearness: Nearness, hits: list[int]) -> bool:
    """In a large vault even random letters are close to some note, but no closer than to other letters."""
    order = nearness.in_order
    rival = nearness.of(order[min(_RIVAL_PLACE, len(order) // 2)])
    close = [
        n.cosine for n in map(nearness.of, hits) if n.cosine >= CLOSE or n.lead - rival.lead >= _SURE_GAP
    ]
    return bool(close) and max(close) >= _cosine_to_gibberish(vectors, text, query) + _GIBBERISH_MARGIN


def _is_gibberish(vectors: Vectors, text: str, query: Floats, best_cosine: float) -> bool:
    """Random letters are about as near to some note as a fair question is, but far nearer to each other.

    So is a short word, which only the dictionary tells from them.
    """
    if best_cosine >= _NEVER_GIBBERISH:
        return False
    is_suspect = _cosine_to_gibberish(vectors, text, query) >= max(CLOSE, best_cosine + _GIBBERISH_MARGIN)
    return is_suspect and not all(map(is_in_dictionary, words(fold_letters(text))))


def _cosine_to_gibberish(vectors: Vectors, text: str, query: Floats) -> float:
    return float(_gibberish(vectors, script_of(text) == CYRILLIC) @ query)


@lru_cache(maxsize=2)
def _gibberish(vectors: Vectors, is_cyrillic: bool) -> Floats:
    return direction(vectors.model.embed(_RANDOM_LETTERS[is_cyrillic]))


def _share_found(scope: Scope, query: Query, ranking: Ranking, document: int) -> float:
    if document not in ranking.found:
        return 0
    terms = zip(query.terms, ranking.weights, strict=True)
    found = sum(weight for term, weight in terms if document in scope.prefix_postings(term))
    return found / sum(ranking.weights)


def _snippet(scope: Scope, ranking: Ranking, document: int, near: Near) -> Snippet:
    passage = passage_of(scope.rows[document], near)
    highlights = [(match.start, match.end) for match in ranking.finder.find(passage.text)]
    return shortened(Snippet(passage.text, highlights, passage.line), SNIPPET_LENGTH)


def _respelled_snippet(scope: Scope, query: Query, borrowed: Borrowed, document: int) -> Snippet:
    terms = [*query.terms, *borrowed.respelled]
    weights = list(map(scope.term_weight, terms))
    return snippet(scope.text(document), scope.rows[document].title, Finder(terms), weights)
