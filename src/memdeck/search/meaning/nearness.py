"""How near each of some notes is to a vector. Search and neighbours both start here.

The thresholds belong to the model: with Granite, unrelated texts have a cosine of about .72.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from memdeck.search.meaning.passages import Passage
from memdeck.search.meaning.settings import needs_extra
from memdeck.search.meaning.vectors import Floats, Vectors, passages_in
from memdeck.search.whoosh.shard import Row
from memdeck.secrets.scan import redact

with needs_extra():
    import numpy as np

_HUB_PENALTY = 0.5
"""A passage that is like the average one is near to every query, so it is marked down."""
_SAMPLED_PASSAGES = 1000
_PRIOR_PASSAGES = 20
_UNRELATED = 0.72
"""Where a script has few passages, their average says little, and this stands in for it."""


class Near(NamedTuple):
    lead: float
    """How far its best passage is ahead of the average one in the same script."""
    cosine: float
    script: int
    passage: int
    """The last three are of its best passage."""


class Nearness:
    """Only the given notes count, in the averages too: a hidden note changes no result."""

    def __init__(self, vectors: Vectors, rows: Mapping[int, Row], query: Floats) -> None:
        held = {document: records for document, row in rows.items() if (records := vectors.records(row))}
        self.documents = list(held)
        self._places = {document: place for place, document in enumerate(held)}
        notes = list(held.values())
        centres = vectors.centres(notes, _SAMPLED_PASSAGES)
        products, self._scripts, self._starts = vectors.products(notes, np.vstack([query, centres]))
        self._cosines = products[:, 0]
        self._leads = np.empty_like(self._cosines)
        self.scripts: set[int] = set()
        for script in range(len(centres)):
            if size := int((chosen := self._scripts == script).sum()):
                self.scripts.add(script)
                cosines, typical = self._cosines[chosen], products[chosen, 1 + script]
                trust = size / (size + _PRIOR_PASSAGES)
                average = trust * cosines.mean() + (1 - trust) * _UNRELATED
                self._leads[chosen] = cosines - average - trust * _HUB_PENALTY * (typical - typical.mean())

    def __contains__(self, document: int) -> bool:
        return document in self._places

    def of(self, document: int) -> Near:
        place = self._places[document]
        first, end = self._starts[place : place + 2]
        best = first + self._leads[first:end].argmax()
        cosine, script = float(self._cosines[best]), int(self._scripts[best])
        return Near(float(self._leads[best]), cosine, script, int(best - first))

    @cached_property
    def in_order(self) -> list[int]:
        """The nearest first."""
        if not self.documents:
            return []
        leads = np.maximum.reduceat(self._leads, self._starts[:-1])
        return [self.documents[place] for place in np.argsort(-leads, kind="stable").tolist()]


def passage_of(row: Row, near: Near) -> Passage:
    """Read from the note again, since the cache has no text. Dropping markup may have joined a secret."""
    passages = passages_in(row)[near.passage :] or [Passage("", 1, "")]  # it has just been edited
    return passages[0]._replace(text=redact(passages[0].text))
