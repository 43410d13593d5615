"""The long-term notes that a note could be merged into."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memdeck.errors import MemdeckError
from memdeck.notes.note import is_standing, read_note
from memdeck.notes.words import LONGEST_WORD, STOP_WORDS, words
from memdeck.search.index import Index
from memdeck.search.passages import SNIPPET_LENGTH, Snippet, shortened
from memdeck.search.results import Hit
from memdeck.search.scope import Filters
from memdeck.search.search import DEFAULT_LIMIT, as_hit, has_meaning, search
from memdeck.vault.layout import Tier

_WORDS_OF_A_NOTE = 25


def similar(index: Index, paths: Sequence[Path], limit: int = DEFAULT_LIMIT) -> list[Hit]:
    """Long-term notes on the same subject as these."""
    notes = [read_note(path) for path in paths]
    frequent = Counter(
        words(" ".join(f"{note.title} " * 3 + " ".join(note.tags) + " " + note.body for note in notes))
    )
    keywords = [w for w, _ in frequent.most_common() if w not in STOP_WORDS and len(w) > 3 and w.isalpha()]
    text = " ".join(word[:LONGEST_WORD] for word in keywords[:_WORDS_OF_A_NOTE])
    context = index.vault.place(paths[0], notes[0].claimed_by).context
    filters, most = Filters(tiers=(Tier.LONG_TERM,)), limit + len(paths) + 5
    results = search(index, text, filters, limit=most, active=context, words_only=True)
    hits = [] if results.corrected else list(results.hits)
    if has_meaning(index.vault):
        with suppress(MemdeckError):  # a search says what is wrong
            hits = _with_neighbours(index, paths, filters, most, hits)
    return [
        hit
        for hit in hits
        if not hit.closed
        and Path(hit.path) not in paths
        and not is_standing(index.vault, hit.path, pinned=False)
    ][:limit]


def _with_neighbours(
    index: Index, paths: Sequence[Path], filters: Filters, most: int, by_words: list[Hit]
) -> list[Hit]:
    """Joined by place, not by score, which for a whole note's words has no scale. Meaning wins a tie."""
    from memdeck.search.meaning.neighbours import RELATED, embed_latest, near_notes, unrelated

    embed_latest(index)  # or a note that has just moved would be judged by words alone
    far = unrelated(index, paths, (hit.path for hit in by_words))
    hits = {hit.path: hit for hit in by_words if Path(hit.path) not in paths and hit.path not in far}
    merit = {path: 1 / (place + 2.5) for place, path in enumerate(hits)}
    related = [near for near in near_notes(index, paths, filters, most) if near.cosine >= RELATED]
    for place, (row, cosine, passage, line) in enumerate(related):
        shown = shortened(Snippet(passage, [], line), SNIPPET_LENGTH)
        hits.setdefault(row.path, as_hit(index.vault, row, shown, cosine)._replace(by_meaning=True))
        merit[row.path] = merit.get(row.path, 0) + 1 / (place + 2)
    return [hits[path]._replace(score=merit[path]) for path in sorted(merit, key=lambda path: -merit[path])]
