"""The interface of a search engine. Each engine is a folder beside this file, such as `whoosh/`."""

from typing import Protocol

from memdeck.search.query import Query
from memdeck.search.scope import Scope

Scores = list[float]
"""One for each of the snapshot's rows."""


class Engine(Protocol):
    """Retrieves candidates. Ranking then applies dates, required and excluded terms, boosts and reranking."""

    def matches(self, scope: Scope, query: Query) -> set[int]:
        """The documents in the scope that match the query's terms."""

    def scores(self, scope: Scope, query: Query) -> Scores:
        """Higher is better."""
