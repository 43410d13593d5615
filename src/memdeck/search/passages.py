"""Matching a query's terms in a note's text, and choosing the passage that a hit shows as its snippet."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple
from zlib import crc32

from memdeck.lazy_regex import lazy
from memdeck.notes.letters import HUMP, JOINERS, FoldedText, fold_letters
from memdeck.notes.words import (
    MOST_JOINED,
    WORD,
    composed,
    continues,
    fold,
    irregular_forms,
    solid,
    stem,
)
from memdeck.search.blobs import without_blobs
from memdeck.search.query import Term
from memdeck.secrets.scan import find_secrets, redact

PREFIX_LETTERS = 5
"""Words that share their first five letters are probably related, even if their stems differ."""
PREFIX_STRENGTH = 0.6
PART_STRENGTH = 0.8
"""Of a part of a camelCase word."""
_MOST_MATCHES_OF_A_TERM = 300
_LONGEST_READ_WORD = 200
_NEIGHBOUR_REACH = 24
_SHORTEST_KEPT = 2000
_SMALL_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyzабвгдежзийклмнопрстуфхцчшщъыьэюя")
_HEADER_KEY = re.compile(r"""^[ \t]*+(?:---+|\+\+\+|(?:#\+|[:"'])?[\w -]{1,40}["']?(?::(?!//)|= ))""", re.M)
SNIPPET_LENGTH = 180
_MOST_LEAD = 50
_MOST_READ = 2000
_OPENING_LENGTH = 300
_PASSAGE_LENGTH = SNIPPET_LENGTH - 40
_BLANK = "\0"
# Every alternative starts with a plain character, which lets the regex engine skip over prose.
_MARKUP = re.compile(
    r"""\n[ \t]*+(?: [-+=|: ]{3,}+$ | \#{1,6}[ ] | >+[ ]?(?:\[!\w+\][-+]?)? | (?:\*+|[-+])[ ](?:\[.\][ ])?
                  | ```\w* | \#\+\w+:? | \| )
    | \|[ \t]*+$ | \*\* | ==(?<![ =]==)(?!=) | ==(?=\w) | ` | %% | !(?=\[)
    | \[\[[^][\n]{0,300}\]\[ | \[\[(?:[^][|\n]{0,200}\|)? | \]\]                   # wikilinks and Org links
    | \[(?=[^][\n]{0,300}\]\() | \]\([^)\n]{0,600}\)                               # Markdown links
    | </?(?:a|b|br|button|code|details|div|em|i|iframe|img|kbd|p|span|strong|summary)\b[^<>\n]{0,400}>
    """,
    re.M | re.X,
)
_BLOCK_START = re.compile(r"\s*(?:$|\||(?:#+|\*+|[-+]|\d+[.)]) )")
_OPENING_HEADING = re.compile(r"\s*+(?:(?:# .*+|.++\n {0,3}===++)[ \t]*+\n\s*+(?=\S))?")
_EMPTY_SECTION = re.compile(r"^(#{2,6}) .*+(?=\s*+(?:(?!\1#)#{1,6} |\Z))", re.M)
_FIELD_LINE = lazy(
    r"""(?ix) [ \t>]*+ (?:[-*+][ ])? [*_]{0,2}
    (?: \w[\w -]{0,40}[*_]{0,2} :: (?:[*_]{0,2}\s|\[\[|$) .*                     # Dataview and Logseq
      | :[a-z_]+: (?:\s.*)?                                                       # an Org property
      | (?:\w[\w ]{0,30}[*_]{0,2}:[*_]{0,2})? (?:[ ,|·]*+\#[^\s\#]++)++ \s*       # only tags
      | \w[\w ]{0,30}[*_]{0,2}:[*_]{0,2} (?:[ ,|·]*+\[\[[^\n]{1,200}?\]\])++ \s*  # a label and only links
    )"""
)
_FOOTER_MARKS = ("---", "***", "___", "%%", "<!--")
_FOOTER_LINES = 12
_FEWEST_REPEATS = 3
_SPACE = re.compile(r"\s")
_PAUSE = re.compile(r"[.!?]\s+|\n\s*\n|\n(?=[\0\d])")


class Text(NamedTuple):
    text: str
    body_start: int


class Match(NamedTuple):
    start: int
    end: int
    term: int
    strength: float


def searchable(text: str, body_start: int, known_clean: int = 0) -> Text:
    """Without secrets, blobs or the header's keys ("date" would match every note). Lines stay in place.

    `known_clean` is from `clean_checksum`. It spares the scan only if the text is still the same.
    """
    header, body = text[:body_start], text[body_start:]
    if not known_clean or known_clean != _checksum(text):
        header, body = without_blobs(redact(header)), without_blobs(redact(body))
    header = composed(_HEADER_KEY.sub("", header))
    return Text(header + composed(body), len(header))


def clean_checksum(text: str, body_start: int) -> int:
    """0 if the text has a blob or a secret, even an allowed one: the person may take that back."""
    is_clean = "\0" not in text and all(
        not find_secrets(part, allowed_too=True) and without_blobs(part) == part
        for part in (text[:body_start], text[body_start:])
    )
    return _checksum(text) if is_clean else 0


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="surrogatepass"))


def _folded(text: str) -> tuple[FoldedText, str]:
    """And the same with a hyphen for every joiner."""
    folded = FoldedText(text)
    return folded, folded.text.replace("'", "-").replace("_", "-")


_kept_folded = lru_cache(maxsize=64)(_folded)  # one key press brings mostly the same hits as the last


class Finder:
    """Finds terms in a text. For speed, it stems only the words that start like a term."""

    def __init__(self, terms: Sequence[Term]) -> None:
        spellings = [(number, each) for number, term in enumerate(terms) for each in (term, *term.also)]
        self._phrases = [(number, term) for number, term in spellings if term.is_phrase]
        self._words = [(number, term) for number, term in spellings if not term.is_phrase]
        starts = {
            form[:3]
            for _, term in self._words
            for form in (fold_letters(term.words[0]), term.stem, *irregular_forms(term.stem))
        }
        self._starts = [start for start in starts if not starts & ({start[:1], start[:2]} - {start})]
        hyphenated = {f"{start[:at]}-{start[at]}" for start in starts for at in range(1, len(start))}
        self._starts += [start for start in hyphenated if not starts & {start[:1], start[:2]}]
        self._known: dict[str, tuple[int, float] | None] = {}

    def find(self, text: str) -> list[Match]:
        """In order, by position in the text as it is written."""
        (folded, hyphenated), matches = (_folded if len(text) < _SHORTEST_KEPT else _kept_folded)(text), []
        for number, term in self._phrases:
            matches += [
                Match(*span, number, 1.0) for span in islice(term.spans(folded), _MOST_MATCHES_OF_A_TERM)
            ]
        for start in self._starts:
            if start in hyphenated:
                matches += islice(self._words_starting(start, folded, hyphenated), _MOST_MATCHES_OF_A_TERM)
        if folded.is_shifted:
            place = folded.written_position
            matches = [match._replace(start=place(match.start), end=place(match.end)) for match in matches]
        return sorted(matches)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """What to highlight: the matches, with those that overlap made one."""
        spans: list[tuple[int, int]] = []
        for start, end, _, _ in self.find(text):
            if spans and start < spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        return spans

    def _words_starting(self, start: str, folded: FoldedText, hyphenated: str) -> Iterator[Match]:
        text = folded.text
        at = hyphenated.find(start)
        while at >= 0:
            match = None
            if at and text[at - 1] in _SMALL_LETTERS and folded.cased[at] in _SMALL_LETTERS:
                pass  # the middle of a word, as most are, told without a call
            elif not continues(text, at):
                match = self._word_at(folded, at) or self._part_at(folded, at)
            elif folded.is_hump(at):
                match = self._part_at(folded, at)
            if match:
                yield match
            at = hyphenated.find(start, match.end if match else at + 1)

    def _word_at(self, folded: FoldedText, at: int) -> Match | None:
        """The word there, or the compound that it starts, if that is a term written solid."""
        text = folded.text
        if not (word := WORD.match(text, at, at + _LONGEST_READ_WORD)):
            return None
        end = word.end()
        meaning = self._term_for(word[0])
        if meaning and meaning[1] == 1:
            return Match(at, end, *meaning)
        best = Match(at, end, *meaning) if meaning else None
        for _ in range(MOST_JOINED - 1):
            if (best and best.strength == 1) or not text.startswith(tuple(JOINERS), end):
                break
            if not (word := WORD.match(text, end + 1, end + _LONGEST_READ_WORD)) or not word[0].isalpha():
                break
            end = word.end()
            meaning = self._term_for(closed_up) if (closed_up := solid(text[at:end])) else None
            if meaning and meaning[1] == 1:
                best = Match(at, end, *meaning)
        return (self._part_at(folded, at) or best) if best and best.strength < 1 else best

    def _part_at(self, folded: FoldedText, at: int) -> Match | None:
        """A part of a camelCase word."""
        word = WORD.match(folded.cased, at, at + _LONGEST_READ_WORD)
        if not word or (word[0][1:].islower() and not continues(folded.text, at)):
            return None
        hump = HUMP.search(folded.cased, at + 1, word.end())
        end = hump.start() if hump else word.end()
        meaning = self._term_for(folded.text[at:end])
        return Match(at, end, meaning[0], PART_STRENGTH) if meaning and meaning[1] == 1 else None

    def _term_for(self, word: str) -> tuple[int, float] | None:
        if word not in self._known:
            root, meaning = stem(word), None
            for number, term in self._words:
                if term.stem == root or (term.open_ended and word.startswith(term.words[0])):
                    meaning = number, 1.0
                    break
                if len(term.stem) >= PREFIX_LETTERS and root.startswith(term.stem[:PREFIX_LETTERS]):
                    meaning = meaning or (number, PREFIX_STRENGTH)
            self._known[word] = meaning
        return self._known[word]


def best_passage(matches: list[Match], weights: Sequence[float], length: int) -> tuple[float, list[Match]]:
    """The stretch of at most `length` characters whose terms weigh most: its score and its matches."""
    best, best_range, first = 0.0, (0, 0), 0
    latest: dict[tuple[float, int], int] = {}
    for last, (_, end, term, strength) in enumerate(matches):
        while first < last and end - matches[first].start > length:
            first += 1
        is_new = latest.get((strength, term), -1) < first
        latest[strength, term] = last
        if is_new:
            latest = {kind: at for kind, at in latest.items() if at >= first}
            strongest = {t: s for s, t in sorted(latest)}
            score = sum([weights[t] * s for t, s in strongest.items()])
            if score > best:
                best, best_range = score, (first, last + 1)
                if sum(strongest.values()) == len(weights):  # it has every term
                    break
    return best, matches[slice(*best_range)]


def adjacent_terms(matches: list[Match], gap: int) -> set[tuple[int, int]]:
    """Terms that follow each other in the query and stand near each other in the text, in either order."""
    return {
        (min(a.term, b.term), max(a.term, b.term))
        for a, b in pairwise(matches)
        if abs(b.term - a.term) == 1 and b.start - a.end <= gap
    }


def word_pairs(text: str, matches: list[Match], wanted: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Those of these pairs of stems that a match makes with a word beside it, stop words included."""
    followers, leaders = defaultdict(set), defaultdict(set)  # of each stem, in the pairs not yet found
    for first, second in wanted:
        followers[first].add(second)
        leaders[second].add(first)

    def cross_off(first: str, second: str) -> None:
        followers[first].discard(second)
        leaders[second].discard(first)

    text = fold(text) if matches else ""
    for start, end, _, strength in matches:
        if strength == 1 and (word := WORD.search(text, start, end + _NEIGHBOUR_REACH)):
            own = stem(word[0])
            if followers[own] and (after := WORD.search(text, word.end(), end + _NEIGHBOUR_REACH)):
                cross_off(own, stem(after[0]))
            if leaders[own] and (before := WORD.findall(text, max(0, start - _NEIGHBOUR_REACH), start)):
                cross_off(stem(before[-1]), own)
    return {(first, second) for first, second in wanted if second not in followers[first]}


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    line: int


def repeated_endings(notes: Iterable[Text]) -> set[str]:
    """The lines that several of these notes have near their end, as they read without markup."""
    holders = Counter(line for note in notes for line in _ending(note.text))
    return {line for line, count in holders.items() if count >= _FEWEST_REPEATS}


def snippet(
    note: Text, title: str, finder: Finder, weights: Sequence[float], repeated: Container[str] = ()
) -> Snippet:
    """The best passage of the note's own text; the opening if only the title or a footer matches; else a
    field, the header or markup. `repeated` is from `repeated_endings`."""
    opening = _OPENING_HEADING.match(note.text, note.body_start)
    floor = opening.end() if opening else note.body_start
    prose = _prose(note.text)
    footer = _footer_start(prose, note.text, floor, repeated)
    text = _without_fields(prose[:footer], note.text, floor)
    if not text[floor:].strip(f"{_BLANK} \n"):
        text, footer = prose, len(prose)
    matches = _enough_matches(text, floor, finder, weights)
    if not matches and not finder.find(composed(title)):
        if elsewhere := finder.find(prose[:footer]):
            text, matches = prose[:footer], elsewhere
            matches = [match for match in matches if match.start >= floor] or matches
        elif not finder.find(prose[footer:]) and (matches := finder.find(note.text)):
            text = note.text
    _, passage = best_passage(matches, weights, _PASSAGE_LENGTH)
    at = passage[0].start if passage else floor
    start, is_mid_sentence = _start(text, passage, floor if at >= floor else 0) if passage else (floor, False)
    written = note.text[: len(text)]
    told = _without_empty_sections(text, written, passage[-1].end if passage else start)
    shown = _cut("…" * is_mid_sentence + _as_one_line(told, written, start))
    return Snippet(shown, finder.spans(shown), text.count("\n", 0, min(at, len(text.rstrip()))) + 1)


def _enough_matches(text: str, floor: int, finder: Finder, weights: Sequence[float]) -> list[Match]:
    """No passage beats the first that has every term, and a word's first letters are in most openings."""
    if floor < (end := text.find("\n\n", floor + _OPENING_LENGTH)) < len(text) // 3:
        matches = [match for match in finder.find(text[:end]) if match.start >= floor]
        if matches and best_passage(matches, weights, _PASSAGE_LENGTH)[0] >= sum(weights):
            return matches
    return [match for match in finder.find(text) if match.start >= floor]


@lru_cache(maxsize=64)  # one key press brings mostly the same hits as the last
def _prose(text: str) -> str:
    """Markup is blanked out, not removed, so that positions and lines stay as they are."""

    def blank(markup: re.Match[str]) -> str:
        return ("\n" if markup[0][0] == "\n" else "").ljust(len(markup[0]), _BLANK)

    return _MARKUP.sub(blank, "\n" + text)[1:]


@lru_cache(maxsize=64)
def _ending(text: str) -> frozenset[str]:
    return frozenset(map(_as_read, _prose(text).rstrip().rsplit("\n", _FOOTER_LINES)[1:]))


def _as_read(line: str) -> str:
    return line.replace(_BLANK, "").strip()


def _footer_start(prose: str, written: str, floor: int, repeated: Container[str]) -> int:
    """A footer is made of lines that other notes end with too, from a rule, a comment or a field on."""
    footer = end = len(prose)
    for _ in range(2 * _FOOTER_LINES if repeated else 0):
        start = prose.rfind("\n", 0, end) + 1
        line = _as_read(prose[start:end])
        is_field = _FIELD_LINE.fullmatch(written, start, end)
        if start <= floor or (line and line not in repeated):
            break
        if is_field or written.startswith(_FOOTER_MARKS, start):
            footer = start
        end = start - 1
    return footer


@lru_cache(maxsize=64)
def _without_fields(prose: str, written: str, floor: int) -> str:
    """Blanks the body's lines such as `Parent:: [[Caching]]`, which say where a note belongs."""
    lines = prose[floor:].split("\n")
    for at, line in enumerate(written[floor : len(prose)].split("\n")):
        may_be_field = (
            "::" in line
            or "[[" in line
            or ("#" in line and "# " not in line)
            or line.lstrip().startswith(":")
        )
        if may_be_field and _FIELD_LINE.fullmatch(line):
            lines[at] = _BLANK * len(line)
    return prose[:floor] + "\n".join(lines)


def _start(text: str, passage: list[Match], floor: int) -> tuple[int, bool]:
    """Where the passage's sentence starts if that is near, else where a word does."""
    at = passage[0].start
    earliest = max(at - max(min(SNIPPET_LENGTH - 10 - (passage[-1].end - at), 2 * _MOST_LEAD), 0), floor)
    if pauses := list(_PAUSE.finditer(text, earliest, at)):
        return pauses[-1].end(), False
    if earliest == floor:
        return floor, False
    earliest = max(earliest, at - _MOST_LEAD)
    space = _SPACE.search(text, earliest - 1, at)
    return space.end() if space else at, True


def _without_empty_sections(text: str, written: str, start: int) -> str:
    """A template's headings that were never filled in say nothing about the note."""
    kept = text[:start]
    for heading in _EMPTY_SECTION.finditer(written, start, start + _MOST_READ):
        kept += text[len(kept) : heading.start()] + _BLANK * len(heading[0])
    return kept + text[len(kept) :]


def _as_one_line(text: str, written: str, start: int) -> str:
    """On one line: commas between a table's cells, and a dot after a heading, an item or a row."""
    end, joined, has_ended = start + _MOST_READ, "", False
    written_lines = written[written.rfind("\n", 0, start) + 1 : end].split("\n")
    for line, as_written in zip(text[start:end].split("\n"), written_lines, strict=True):
        line = line.replace(_BLANK, "").replace("%20", " ")
        if as_written.lstrip().startswith("|") or as_written.count(" | ") > 1:
            line = ", ".join(filter(None, map(str.strip, line.split("|"))))
        has_ended = has_ended or bool(_BLOCK_START.match(as_written))
        if line := " ".join(line.split()):
            needs_dot = has_ended and joined[-1:] not in ".,:;!?…"
            joined += (" · " if needs_dot else " ") + line
            has_ended = as_written.startswith("#")
        if len(joined) > SNIPPET_LENGTH + 1:
            break
    return joined.lstrip()


def _cut(shown: str, length: int = SNIPPET_LENGTH) -> str:
    if len(shown) <= length:
        return shown
    whole_words = shown[:length].rpartition(" ")[0]
    return (whole_words if len(whole_words) > length // 3 else shown[: length - 1]).rstrip("·,;: ") + "…"


def shortened(whole: Snippet, length: int) -> Snippet:
    """Cut between words, and with its first match still in view."""
    first_start, first_end = whole.highlights[0] if whole.highlights else (0, 0)
    skipped = 0
    if len(whole.text) > length and first_end > length * 2 // 3:
        skipped = whole.text.rfind(" ", 0, max(first_start - length // 5, 0)) + 1
        skipped = first_start if first_end - skipped >= length - 1 else skipped
    text = _cut("…" * bool(skipped) + whole.text[skipped:], length)
    shift = bool(skipped) - skipped
    end = len(text.removesuffix("…"))
    return Snippet(
        text, [(a + shift, b + shift) for a, b in whole.highlights if b + shift <= end], whole.line
    )
