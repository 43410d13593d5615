"""Spelling correction for a query that found nothing.

A word that the vault lacks may well be a real one, so a word of the dictionary is not corrected, but
for the last letter of a long one, which gives a form of the same word. The Russian dictionary is small, so
there only a likely slip of the fingers counts, and the shorter the word, the fewer slips do. Other near words
are only suggested.
"""

from collections.abc import Container, Iterator
from functools import cache
from string import ascii_lowercase

from memdeck.notes.letters import fold_letters
from memdeck.notes.words import LONGEST_WORD, WORD, composed, stem
from memdeck.search.passages import Finder
from memdeck.search.query import QUERY_LIMIT, Query, Term, parse_query
from memdeck.search.scope import Scope
from memdeck.wording import in_other_keyboard_layout

MOST_WORDS = 8
_NOTES_READ = 20
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_A_SLIP = 5
"""Two swapped letters, or one that is doubled or undoubled."""
_SHORTEST_WITH_WRONG_KEY = 6
_SHORTEST_WITH_ANY_SLIP = 7
"""A missing or an extra letter, or one that sounds like the right one."""
_SHORTEST_WITH_ANY_LETTER = 9
_KEY_ROWS = "йцукенгшщзхъ фывапролджэ ячсмитьбю".split()
_SOUND_ALIKE = "ао еия зс дт бп вф жшщ ьъ иы ий".split()
_RUSSIAN_LETTERS = "абвгдежзийклмнопрстуфхцчшщъыьэюя"


def corrected(scope: Scope, query: Query, *, typing: bool) -> str | None:
    """The query in the other keyboard layout, or with its one-letter typos fixed. None if neither helps."""
    unknown = _unknown(scope, query)
    switched = in_other_keyboard_layout(query.text)
    other = parse_query(switched, typing=typing)
    if unknown and len(query.text.strip()) > 2 and other.terms and not _unknown(scope, other):
        return switched
    fixes = {word: _one_edit_away(scope, word) for term in unknown[:MOST_WORDS] for word in term.words}
    text = WORD.sub(lambda found: fixes.get(fold_letters(found[0])) or found[0], composed(query.text))
    return text[:QUERY_LIMIT] if any(fixes.values()) else None


def spellings(scope: Scope, query: Query) -> list[str]:
    """Words of the vault that look like the unknown ones."""
    from difflib import get_close_matches

    found = []
    for word in [term.words[0] for term in _unknown(scope, query) if not term.is_phrase][:MOST_WORDS]:
        alike = [other for other in scope.snapshot.words_from(word[0]) if abs(len(other) - len(word)) <= 3]
        found += [w for w in get_close_matches(word, alike, n=8, cutoff=0.7) if scope.postings(Term((w,)))][
            :3
        ]
    return [_as_written(scope, word) for word in list(dict.fromkeys(found))[:5]]


def _unknown(scope: Scope, query: Query) -> list[Term]:
    return [term for term in query.terms if not scope.postings(term)]


def _one_edit_away(scope: Scope, word: str) -> str | None:
    is_checked = _SHORTEST_CORRECTED <= len(word) <= LONGEST_WORD and word.isalpha()
    if not is_checked or scope.postings(Term((word,))):
        return None
    edits = set(_edits(word) if word.isascii() else _russian_slips(word))
    known = {spelling for shard, _ in scope.snapshot.shards for spelling in edits.intersection(shard.words)}
    holders, best = max(((len(scope.postings(Term((edit,)))), edit) for edit in known), default=(0, ""))
    is_another_form = word.isascii() and len(word) >= _SHORTEST_WITH_ANY_LETTER and best.startswith(word[:-1])
    return _as_written(scope, best) if holders and (is_another_form or not is_in_dictionary(word)) else None


def is_in_dictionary(word: str) -> bool:
    return word in _dictionary("en") if word.isascii() else stem(word) in _dictionary("ru")


@cache
def _dictionary(language: str) -> Container[str]:
    """For Russian it has stems, since few forms of each word are listed."""
    from spellchecker import SpellChecker

    listed = SpellChecker(language).word_frequency.dictionary
    return listed if language == "en" else set(map(stem, listed))


def _edits(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))


def _russian_slips(word: str) -> Iterator[str]:
    """What the word may have been meant as. A first letter is seldom wrong, and often makes another word."""
    for at in range(len(word) if len(word) >= _SHORTEST_WITH_A_SLIP else 0):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        if head.endswith(letter):
            yield head + tail
        if at:
            yield head + letter * 2 + tail
        if at and len(word) >= _SHORTEST_WITH_WRONG_KEY:
            beside = _keys_beside(letter)
            yield from (head + other + tail for other in beside)
            if head[-1] in beside or (tail and tail[0] in beside):  # two keys at once
                yield head + tail
        if len(word) + 1 >= _SHORTEST_WITH_ANY_SLIP:
            yield from (head + letter + missing + tail for missing in _RUSSIAN_LETTERS)
        if at and len(word) >= _SHORTEST_WITH_ANY_SLIP:
            yield from (head + other + tail for group in _SOUND_ALIKE if letter in group for other in group)
        if at and len(word) >= _SHORTEST_WITH_ANY_LETTER:
            yield from (head + other + tail for other in _RUSSIAN_LETTERS)
        if at and len(word) > _SHORTEST_WITH_ANY_SLIP:
            yield head + tail


def _keys_beside(letter: str) -> str:
    for row, keys in enumerate(_KEY_ROWS):
        if (at := keys.find(letter)) >= 0:
            above = _KEY_ROWS[row - 1][at : at + 2] if row else ""
            below = _KEY_ROWS[row + 1][max(at - 1, 0) : at + 1] if row < 2 else ""
            return fold_letters(above + keys[max(at - 1, 0) : at + 2] + below)
    return ""


def _as_written(scope: Scope, word: str) -> str:
    """The index has it in plain letters, and nobody should be offered "екран"."""
    term = Term((word,))
    for document in list(scope.postings(term))[:_NOTES_READ]:
        text = f"{scope.rows[document].title}\n{scope.text(document).text}"
        for start, end in Finder([term]).spans(text):
            if fold_letters(text[start:end]) == word:
                return text[start:end].lower()
    return word
