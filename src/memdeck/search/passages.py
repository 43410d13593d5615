"""Where a query's terms stand in a text: the best passage, and the snippet shown for it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from memdeck.notes.note import Note
from memdeck.search.analyzer import LETTER, WORD, composed, fold, stem
from memdeck.search.query import Term

KIN_LETTERS = 5
"""Words that start with the same five letters are likely kin that the stemmer missed."""
KIN_STRENGTH = 0.6
SNIPPET_LENGTH = 180
_MOST_MATCHES = 1500
_HEADER_KEY = re.compile(r"^[ \t]*(?:---+|(?:#\+|:)?[\w -]{1,40}:(?!//))", re.M)
_MARKUP = re.compile(
    r"^[ \t]*(?:#{1,6} |>+ ?|[-*+] (?:\[.\] )?|```\w*|[-|: ]{4,}$)"
    r"|\*\*|==|`|!?\[\[|\]\]|\]\([^)\s]{0,300}\)",
    re.M,
)


class Match(NamedTuple):
    start: int
    end: int
    term: int
    strength: float


def searchable_text(note: Note) -> str:
    """The header's values count, but not its keys, or "date" would match every note. Lines keep their numbers."""
    return composed(_HEADER_KEY.sub("", note.text[: note.header.body_start]) + note.body)


class Finder:
    """Finds terms without stemming every word: only those that start like one of them."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = list(enumerate(terms))
        self._phrases = [(number, term) for number, term in self._terms if term.is_phrase]
        self._words = [(number, term) for number, term in self._terms if not term.is_phrase]
        starts = {form[:3] for _, term in self._words for form in (term.words[0], term.stem)}
        self._starts = re.compile("|".join(map(re.escape, sorted(starts))) or "(?!)")
        self._known: dict[str, tuple[int, float] | None] = {}

    def find(self, text: str) -> list[Match]:
        text = fold(text)
        matches = [
            Match(*found.span(), number, 1.0)
            for number, term in self._phrases
            for found in islice(term.pattern.finditer(text), _MOST_MATCHES)
        ]
        for start in self._starts.finditer(text):
            at = start.start()
            if at and _continues(text[at - 1], text[at]):
                continue
            word = WORD.match(text, at)
            if word and (meaning := self._meaning(word[0])):
                matches.append(Match(at, word.end(), *meaning))
                if len(matches) >= _MOST_MATCHES:
                    break
        return sorted(matches)

    def _meaning(self, word: str) -> tuple[int, float] | None:
        if word not in self._known:
            root = stem(word)
            same = (
                n for n, t in self._words if t.stem == root or (t.open_ended and word.startswith(t.words[0]))
            )
            kin = (
                n
                for n, t in self._words
                if len(t.stem) >= KIN_LETTERS and root.startswith(t.stem[:KIN_LETTERS])
            )
            meanings = [*((number, 1.0) for number in same), *((number, KIN_STRENGTH) for number in kin)]
            self._known[word] = meanings[0] if meanings else None
        return self._known[word]


_TWO_LETTERS = re.compile(rf"{LETTER}{{2}}|\d\d")


def _continues(before: str, first: str) -> bool:
    return before.isalnum() and bool(_TWO_LETTERS.match(before + first))


def best_passage(matches: list[Match], worth: Sequence[float], length: int) -> tuple[float, list[Match]]:
    """The stretch of at most `length` characters in which the most telling terms meet, and their worth."""
    best, best_range, first = 0.0, (0, 0), 0
    inside: Counter[tuple[int, float]] = Counter()
    for last, match in enumerate(matches):
        is_news = (match.term, match.strength) not in inside
        inside[match.term, match.strength] += 1
        while first < last and match.end - matches[first].start > length:
            leaving = matches[first].term, matches[first].strength
            inside[leaving] -= 1
            if not inside[leaving]:
                del inside[leaving]
            first += 1
        if is_news:
            strongest = dict(sorted(inside))
            score = sum(worth[term] * strength for term, strength in strongest.items())
            if score > best:
                best, best_range = score, (first, last + 1)
    return best, matches[slice(*best_range)]


def adjacent_pairs(matches: list[Match], gap: int) -> set[tuple[int, int]]:
    """Terms that follow each other in the query and stand side by side in the text."""
    return {
        (min(a.term, b.term), max(a.term, b.term))
        for a, b in pairwise(matches)
        if abs(b.term - a.term) == 1 and b.start - a.end <= gap
    }


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    line: int


def snippet(note: Note, finder: Finder, worth: Sequence[float]) -> Snippet:
    """From the body if it has a match; else from the header if that has one beyond the title."""
    text = searchable_text(note)
    body_start = len(text) - len(composed(note.body))
    opening = re.compile(r"\s*(?:# .*\s*(?=\S))?").match(text, body_start)
    start = opening.end() if opening else body_start
    matches = finder.find(text)
    candidates = [match for match in matches if match.start >= start]
    if not candidates and not finder.find(composed(note.title)):
        candidates = matches
    _, passage = best_passage(candidates, worth, SNIPPET_LENGTH - 40)
    at = passage[0].start if passage else start
    if passage:
        room = (SNIPPET_LENGTH - (passage[-1].end - at)) // 2
        start = _natural_start(text, max(at - min(room, 50), start if at >= start else 0), at)
    shown = " ".join(_MARKUP.sub("", text[start : start + 2 * SNIPPET_LENGTH]).split())
    if passage and not finder.find(shown):  # the match was inside markup, such as an address
        shown = " ".join(text[start : start + 2 * SNIPPET_LENGTH].split())
    if start > body_start and not re.search(r"(?:\n|[.!?] )\Z", text[max(0, start - 2) : start]):
        shown = "…" + shown
    if len(shown) > SNIPPET_LENGTH:
        shown = (shown[:SNIPPET_LENGTH].rpartition(" ")[0] or shown[:SNIPPET_LENGTH]) + "…"
    return Snippet(
        shown, [(match.start, match.end) for match in finder.find(shown)], text.count("\n", 0, at) + 1
    )


def _natural_start(text: str, earliest: int, match_start: int) -> int:
    """The start of the match's sentence or paragraph if that is near, else of a word."""
    lead = text[earliest:match_start]
    breaks = [found.end() for found in re.finditer(r"[.!?]\s+|\n\s*\n|\n(?=[-*#>|])", lead)]
    if breaks:
        return earliest + breaks[-1]
    if earliest == 0 or text[earliest - 1].isspace():
        return earliest
    space = re.search(r"\s", lead)
    return earliest + (space.end() if space else 0)
