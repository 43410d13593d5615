"""Which candidates an ordinary note holds already. Cards are the inbox's to compare."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memdeck.capture.own_words import sentences
from memdeck.cards.gist import Gist, gist, subject
from memdeck.cards.inbox import Candidate
from memdeck.notes.card import card_marks
from memdeck.notes.note import read_note
from memdeck.search.analyzer import stem, words
from memdeck.vault.context import SHARED
from memdeck.vault.layout import Tier
from memdeck.vault.vault import Vault
from memdeck.vault.walk import walk

_LONGEST_PASSAGE = 2000
_ANNOUNCING = frozenset(gist("from now on, going forward, ok, also, btw; впредь, отныне, теперь, кстати"))


def not_yet_held(vault: Vault, candidates: Sequence[Candidate]) -> list[Candidate]:
    """A note counts for its own context; a shared or personal one, for all."""
    by_longest_word: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for candidate in candidates:
        longest = max(subject(candidate.text) - _ANNOUNCING, key=len, default="")
        by_longest_word[longest].add((candidate.context, candidate.text))
    held: set[tuple[str, str]] = set()
    for context, body in _notes(vault, {candidate.context for candidate in candidates}):
        stems = set(map(stem, set(words(body))))
        suspects = [
            (owner, text)
            for word in stems & by_longest_word.keys()
            for owner, text in by_longest_word[word]
            if context in (SHARED, owner) and subject(text) - _ANNOUNCING <= stems
        ]
        if suspects:
            said = set(map(_core, _passages(body)))
            held.update((owner, text) for owner, text in suspects if _core(text) in said)
    return [candidate for candidate in candidates if (candidate.context, candidate.text) not in held]


def _notes(vault: Vault, contexts: set[str]) -> Iterator[tuple[str, str]]:
    for path in walk(vault).notes if contexts else ():
        place = vault.place(path)
        if place.searched and place.tier is not Tier.ARCHIVE and place.context in (SHARED, *contexts):
            note = read_note(path)
            if card_marks(note.text) is None:
                yield vault.place(path, note.claimed_by).context, note.body


def _passages(body: str) -> Iterator[str]:
    """A statement may be a line, a paragraph wrapped over several, or a sentence of either."""
    for passage in {*body.split("\n"), *body.split("\n\n")}:
        parts = sentences(passage.lstrip("#> "))
        yield from (each for each in (" ".join(parts), *parts) if len(each) <= _LONGEST_PASSAGE)


def _core(text: str) -> Gist:
    """The same words in the same order, so that a reversed rule is never taken for a known one."""
    return tuple(word for word in gist(text) if word not in _ANNOUNCING)
