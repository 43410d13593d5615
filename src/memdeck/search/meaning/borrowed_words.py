"""Words that sound alike in English and Russian: names and borrowed terms, such as «докер» and Docker.

The model knows common words in both languages, but seldom the rare names that tell notes apart.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memdeck.notes.words import stem
from memdeck.search.query import Term
from memdeck.search.scope import Scope

_SPELLINGS = {
    "a": ("aeiouyh", "аеиоуыэюяйьъх"),
    "b": ("b", "б"),
    "d": ("d", "д"),
    "f": ("fp", "ф"),
    "g": ("gj", "гд"),
    "k": ("kcqx", "кч"),
    "l": ("l", "л"),
    "m": ("m", "м"),
    "n": ("n", "н"),
    "p": ("p", "п"),
    "r": ("r", "р"),
    "s": ("sczt", "сзцшщж"),
    "t": ("t", "т"),
    "v": ("vw", "в"),
}
"""Each sound, with the Latin and the Cyrillic letters that may stand for it. Every vowel is "a"."""
_SOUND_OF_LETTER = str.maketrans(
    dict(zip("бвгджзклмнпрстфцчшщ", "bvgdgsklmnprstfskss", strict=True))
    | {"c": "k", "q": "k", "x": "ks", "z": "s", "w": "v", "j": "g", "h": "", "х": ""}
    | dict.fromkeys("eiouyаеиоуыэюяйьъ", "a")
)
_LATIN_LETTER = _SOUND_OF_LETTER | str.maketrans("eiouyеиоуыэюйh", "eiouieiouieuih", "ьъ") | {ord("х"): "h"}
_PLURAL = re.compile("(?<=[^aiu])s$")
_SOFT = re.compile("c(?=[eiy])|t(?=io)")
_UNWRITTEN_H = re.compile("(?<=[st])h")
_REPEATED = re.compile(r"(.)\1+")
_SHORTEST_WORD = 4
_FEWEST_SOUNDS, _COMPARED_SOUNDS = 3, 4
_MOST_TERMS = 10
_MOST_STEMS = 6
_SHORTEST_SPELLING = 5
"""Shorter words are often spelled alike by chance, as «мост» and "most" are."""


class Borrowed(NamedTuple):
    weights: dict[int, float]
    """For each note, the summed rarity of the terms that sound like words of its own."""
    respelled: list[Term]
    """The vault's words that are a term letter for letter."""
    complete: set[int]
    """The notes that have every term, if those count."""


def sounds(word: str) -> str:
    """Its first sound and its other consonants, without an ending. English stems would maim names."""
    root = _PLURAL.sub("", word) if word.isascii() else stem(word)
    spelled = _SOFT.sub("s", root.replace("ph", "f").replace("дж", "г"))
    heard = _REPEATED.sub(r"\1", spelled.translate(_SOUND_OF_LETTER))
    return heard[:1] + heard[1:].replace("a", "")


def _spellings(word: str) -> set[str]:
    """In Latin letters, with its vowels. Also with its ending, since the stem of «Краков» is «крак»."""
    roots = {_PLURAL.sub("", word), word} if word.isascii() else {stem(word), word}
    spelled = (_SOFT.sub("s", root.replace("ph", "f").replace("дж", "г")) for root in roots)
    letters = (_UNWRITTEN_H.sub("", root).translate(_LATIN_LETTER) for root in spelled)
    return {_REPEATED.sub(r"\1", root).removesuffix("e") for root in letters}


def find_borrowed(scope: Scope, terms: Sequence[Term]) -> Borrowed:
    weights: dict[int, float] = defaultdict(float)
    respelled: dict[Term, list[Term]] = {}
    long_terms = [term for term in terms if not term.is_phrase and len(term.words[0]) >= _SHORTEST_WORD]
    for term in long_terms[:_MOST_TERMS]:
        alike, respelled[term] = _alike(scope, term.words[0])
        holders = _holders(scope, [*alike, *respelled[term]])
        for document in holders:
            weights[document] += math.log(1 + len(scope.rows) / len(holders))
    others = [other for some in respelled.values() for other in some]
    each_term = (_holders(scope, [term, *respelled.get(term, ())]) for term in terms)
    return Borrowed(weights, others, _holders(scope, others).intersection(*each_term) if others else set())


def _holders(scope: Scope, terms: Sequence[Term]) -> set[int]:
    return set[int]().union(*map(scope.postings, terms))


def _alike(scope: Scope, word: str) -> tuple[list[Term], list[Term]]:
    """The words of the other alphabet that have its consonants, and those that have all its letters."""
    heard = sounds(word)
    if len(heard) < _FEWEST_SOUNDS or not set(heard) <= _SPELLINGS.keys():
        return [], []
    # A pattern leaves few of the vault's words to be stemmed.
    vowels, *letters = (_SPELLINGS[sound][word.isascii()] for sound in "a" + heard[:_COMPARED_SOUNDS])
    pattern = re.compile("".join(f"(?:[{some}][{some}{vowels}ж]*|(?<=x))" for some in letters))
    likely = sorted(filter(pattern.match, set[str]().union(*map(scope.snapshot.words_from, letters[0]))))
    alike = [other for other in likely if sounds(other)[:_COMPARED_SOUNDS] == heard[:_COMPARED_SOUNDS]]
    alike.sort(key=lambda other: (sounds(other) != heard, abs(len(other) - len(word))))
    spellings = {spelling for spelling in _spellings(word) if len(spelling) >= _SHORTEST_SPELLING}
    return _terms(alike), _terms([other for other in likely if spellings & _spellings(other)])


def _terms(words: list[str]) -> list[Term]:
    return [Term((word,)) for word in {stem(word): word for word in words}.values()][:_MOST_STEMS]
