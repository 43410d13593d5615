"""The notes nearest in meaning to other notes. It shows neighbours, and gives no verdict.

Each function returns nothing where meaning is off, and may raise `MeaningUnavailableError`, as importing
this may. None refreshes the index, and a note that is not embedded yet is nobody's neighbour.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memdeck.search.index import Index
from memdeck.search.meaning.backlog import catch_up
from memdeck.search.meaning.nearness import Nearness, passage_of
from memdeck.search.meaning.settings import needs_extra
from memdeck.search.meaning.vectors import Floats, direction, passages_in, vectors_of
from memdeck.search.scope import Filters, Scope
from memdeck.search.whoosh.shard import Row

with needs_extra():
    import numpy as np

RELATED = 0.85
"""Two notes with a lower cosine are seldom on one subject."""
_UNRELATED = 0.76
_PASSAGES_OF_A_NEW_NOTE = 4


class Neighbour(NamedTuple):
    row: Row
    cosine: float
    passage: str
    """The nearest one, without secrets. Empty if the note has only a title."""
    line: int


def embed_latest(index: Index) -> None:
    """The few notes that a search would embed first."""
    if vectors := vectors_of(index.vault):
        catch_up(vectors, Scope(index.vault, index.snapshot, Filters()), [], embeds=True)


def near_notes(index: Index, paths: Sequence[Path | str], filters: Filters, limit: int) -> list[Neighbour]:
    """Without the notes themselves. Loads the model only if one of them is not embedded."""
    if not (vectors := vectors_of(index.vault)):
        return []
    rows = _rows_at(index, paths)
    waiting = vectors.waiting(rows)
    parts = [direction(vectors.unit_vectors(records)) for row in rows if (records := vectors.records(row))]
    for row in waiting[:_PASSAGES_OF_A_NEW_NOTE]:
        if texts := [passage.embedded for passage in passages_in(row)[:_PASSAGES_OF_A_NEW_NOTE]]:
            parts.append(direction(vectors.model.embed(texts)))
    if not parts:
        return []
    searched, own = Scope(index.vault, index.snapshot, filters).rows, set(map(str, paths))
    vectors.waiting(searched.values())
    nearness, found = Nearness(vectors, searched, direction(np.array(parts))), []
    for document in islice((d for d in nearness.in_order if searched[d].path not in own), limit):
        near = nearness.of(document)
        passage = passage_of(searched[document], near)
        found.append(Neighbour(searched[document], near.cosine, passage.text, passage.line))
    return found


def unrelated(index: Index, paths: Sequence[Path | str], others: Iterable[str]) -> set[str]:
    """Those of `others` that have no passage near any of the notes. Empty unless those are all embedded."""
    own = note_vectors(index, paths)
    if len(own) < len(paths) or not (vectors := vectors_of(index.vault)):
        return set()
    rows, centres = _rows_at(index, others), np.array(list(own.values())).T
    vectors.waiting(rows)
    held = {row.path: records for row in rows if (records := vectors.records(row))}
    return {path for path in held if (vectors.unit_vectors(held[path]) @ centres).max() < _UNRELATED}


def cosines_with(index: Index, text: str, paths: Iterable[Path | str]) -> dict[str, float]:
    """By path, that of each embedded note's nearest passage. Loads the model only if there is such a note."""
    if not (vectors := vectors_of(index.vault)):
        return {}
    rows = _rows_at(index, paths)
    vectors.waiting(rows)
    held = {row.path: records for row in rows if (records := vectors.records(row))}
    if not held:
        return {}
    [vector] = vectors.model.embed([text])
    return {path: float((vectors.unit_vectors(records) @ vector).max()) for path, records in held.items()}


def note_vectors(index: Index, paths: Iterable[Path | str]) -> dict[str, Floats]:
    """By path, a unit vector for each note that is embedded. Never loads the model.

    It is the mean of the passages', so long notes are nearer to each other than short ones are.
    """
    if not (vectors := vectors_of(index.vault)):
        return {}
    rows = _rows_at(index, paths)
    vectors.waiting(rows)
    return {row.path: direction(vectors.unit_vectors(held)) for row in rows if (held := vectors.records(row))}


def _rows_at(index: Index, paths: Iterable[Path | str]) -> list[Row]:
    wanted = set(map(str, paths))
    rows = (row for row in index.snapshot.rows if row and row.path in wanted)
    return [row for row in rows if not index.vault.hides(row.path, row.claimed_by)]
