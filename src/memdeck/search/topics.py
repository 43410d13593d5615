"""The first stage of a search: the activities of memory-index.md whose keywords match."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.activities.read import Activity, ActivityIndex, CrossLink
from memdeck.notes.words import LONGEST_WORD, meaningful, stem, words
from memdeck.search.query import Query, whole_term
from memdeck.vault.vault import Vault

_SHORTEST_PREFIX = 3
_MOST_NEAREST = 3


class Topic(NamedTuple):
    name: str
    keywords: list[str]
    paths: list[Path]
    related: list[str]
    cross_links: list[CrossLink]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "paths": list(map(str, self.paths)),
            "cross_links": [{"a": row.first, "b": row.second, "note": row.note} for row in self.cross_links],
        }


def as_topics(
    vault: Vault, index: ActivityIndex, activities: Sequence[Activity], notes: Iterable[str] | None = None
) -> list[Topic]:
    if not activities:
        return []
    from memdeck.activities.listed_files import listed_paths, resolver_for

    resolver = resolver_for(vault, activities, notes)
    return [
        Topic(
            activity.name,
            activity.keywords,
            listed_paths(vault, activity, resolver),
            index.related_to(activity),
            index.cross_links_of(activity),
        )
        for activity in activities
    ]


def matching_activities(index: ActivityIndex, query: Query) -> list[Activity]:
    """Those with the most matching keywords first. A keyword of several words needs them all."""
    stems = {stem(word) for term in query.terms for each in (term, *term.also) for word in each.words}
    prefixes = tuple(
        t.words[-1] for t in query.terms if t.open_ended and len(t.words[-1]) >= _SHORTEST_PREFIX
    )

    def matches(keyword: str) -> bool:
        return any(map(has_all, _spellings(keyword)))

    def has_all(parts: list[str]) -> bool:
        return bool(parts) and all(stem(part) in stems or part.startswith(prefixes) for part in parts)

    # A side of a cross-link may have no section of its own, and then has only its name.
    sides = dict.fromkeys(side for row in index.cross_links for side in row[:2] if not index.knows(side))
    activities = [*index.activities, *map(Activity, sides)]
    scored = [(sum(map(matches, _keywords(activity))), activity) for activity in activities]
    return [activity for score, activity in sorted(scored, key=lambda pair: -pair[0]) if score]


@lru_cache(maxsize=5000)  # the app asks again at each key
def _spellings(keyword: str) -> list[list[str]]:
    term = whole_term(keyword)
    return [meaningful(list(spelling.words)) for spelling in (term, *term.also)]


def nearest_activities(index: ActivityIndex, query: Query) -> list[str]:
    from difflib import SequenceMatcher

    typed = [word[:LONGEST_WORD] for term in query.terms for word in term.words][:8]

    def similarity(activity: Activity) -> float:
        own = set(words(" ".join(_keywords(activity))))
        return max((SequenceMatcher(None, a, b).ratio() for a in typed for b in own), default=0)

    return [
        activity.name for activity in sorted(index.activities, key=similarity, reverse=True)[:_MOST_NEAREST]
    ]


def _keywords(activity: Activity) -> list[str]:
    return [*activity.keywords, *activity.name.split("/")]
