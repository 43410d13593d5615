"""The rules, decisions, notes and activities that a prompt needs.

A search always has a best hit. Here most prompts need nothing, so each note must pass a bar of its own.
"""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from memdeck import clock
from memdeck.activities.read import read_activities
from memdeck.brief.budget import clipped
from memdeck.cards.card import RETIRED, CardType, card_statement_body, is_closed
from memdeck.conversations.given import mark_of
from memdeck.conversations.prompt_words import (
    Prompt,
    Word,
    is_related,
    leading_stems,
    other_stems,
    read_prompt,
    subject_words,
)
from memdeck.errors import MemdeckError
from memdeck.notes.note import is_standing
from memdeck.notes.words import FOLDED_STOP_WORDS, TITLE_WEIGHT, compounds, stem, words
from memdeck.search.passages import Finder, searchable, snippet
from memdeck.search.query import QUERY_LIMIT, Query, Term, whole_term
from memdeck.search.topics import Topic, as_topics, matching_activities
from memdeck.sync.conflict_copies import is_conflict_copy
from memdeck.vault.context import SHARED
from memdeck.vault.fast_header import read_fast_header
from memdeck.vault.layout import Tier
from memdeck.vault.text import UnreadableError, plain, read_text
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing
from memdeck.wording import one_line, printable, shorten, with_tilde

if TYPE_CHECKING:
    from memdeck.search.index import Index, Snapshot
    from memdeck.search.whoosh.shard import Row

MOST_NOTES = 3
MOST_CHARACTERS = 2000
_MOST_ACTIVITIES = 3
_MOST_FILES = 4
_LINE_BYTES = 600
_GIST = (60, 400)
_LONGEST_TITLE = 120
_MOST_REPAIRS = 3
_NOTE = "note"
_KIND_OF_FOLDER = {
    **dict.fromkeys(("rules", "правила"), str(CardType.RULE)),
    **dict.fromkeys(("decisions", "adr", "adrs", "решения"), str(CardType.DECISION)),
}
_STATUS = r"(?im)^[-#* ]*+(?:status|статус)(?:[:*]|[ \t]*+$)\W*+(\w+)"
_NOT_IN_FORCE = (*RETIRED, "rejected", "отклонено")

_IN_TEXT = 0.5
"""What a word counts for in a short text, where one in the title counts for 1."""
_SHORT_TEXT_WORDS = 80
_RELATED_FORM = 0.8
_RARE = 0.01
_UNCOMMON = 0.025
"""The most notes that have such a word, as a share of all."""
_RULE_BAR = 0.85
_NOTE_BAR = 1.9
"""Scores: the sum, over the shared words, of a word's weight times what it counts for in the note."""
_RULE_SHARE = 0.19
_NOTE_SHARE = 0.6
"""How much of the prompt a match must account for."""
_SHARE_OF_TITLE = 0.5
_RUNNER_UP = 0.75
"""A match on the words of a better one needs this much of its score."""
_WORDS_OF_A_TASK = 3
_LONGEST_EMBEDDED = 500
_LEAST_COSINE = 0.825


class Recalled(NamedTuple):
    path: str
    title: str
    kind: str
    context: str
    gist: str
    in_title: list[str]
    """The prompt's words that its title, aliases or tags have."""
    in_text: list[str]

    @property
    def why(self) -> str:
        places = (("title or tags", self.in_title), ("text", self.in_text))
        return (
            "; ".join(f"{', '.join(found)} in its {place}" for place, found in places if found)
            or "near in meaning"
        )


class Recall(NamedTuple):
    text: str
    """What an agent gets; empty if the prompt needs nothing."""
    notes: list[Recalled]
    activities: list[Topic]
    words: list[str]
    """Those of the prompt that were looked for."""
    unindexed: int

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "notes": [note._asdict() for note in self.notes],
            "activities": [topic.as_json() for topic in self.activities],
        }


class _Match(NamedTuple):
    row: "Row"
    strengths: dict[Word, float]
    spread: dict[Word, float]
    """The share of notes that have each of the prompt's words. Two do not count, for a small vault's sake."""

    def is_rare(self, word: Word) -> bool:
        return self.spread[word] <= _RARE

    @property
    def score(self) -> float:
        return sum(word.weight * strength for word, strength in self.strengths.items())

    @property
    def in_title(self) -> list[Word]:
        return [word for word, strength in self.strengths.items() if strength > _IN_TEXT]


def recall(vault: Vault, prompt: str, active: str | None, given: Container[int] = ()) -> Recall:
    """`given` has the marks of the notes to leave out."""
    request, notes, unindexed = read_prompt(prompt), [], 0
    asked, listing = request.words, None
    if not all(word.is_code for word in asked):  # else Whoosh is not even imported
        from memdeck.search.index import Index

        index = Index(vault)
        matches = _matches_from(index, asked)
        contexts = _contexts_meant(vault, prompt, active)
        passing = list(_passing(vault, matches, request, contexts))
        if not passing and _is_a_task(request):
            passing = _nearest_rule(index, prompt, contexts)
        notes = _chosen(vault, passing, given)
        listing, unindexed = index.snapshot.listing, len(index.snapshot.missing)
    topics = _topics(vault, prompt, listing)
    listed = _activity_lines(vault, topics)
    notes, lines = _fitted(vault, notes, MOST_CHARACTERS - len(listed) - 3)
    text = "\n\n".join(filter(None, [lines, listed]))
    return Recall(text, notes, topics, [word.typed for word in asked], unindexed)


# Which notes have the prompt's words.


def _matches_from(index: "Index", asked: list[Word]) -> list[_Match]:
    from memdeck.search.whoosh.shard import DamagedShardError

    for _ in range(_MOST_REPAIRS):
        index.refresh_quickly(urgent=lambda path: bool(_kind_by_folder(path)))
        try:
            return _matches(index.snapshot, asked)
        except DamagedShardError as error:
            index.discard(error.folder)
    return []


def _matches(snapshot: "Snapshot", asked: list[Word]) -> list[_Match]:
    """The best first. An ordinary note counts only if two of the words may be in its title."""
    rows = snapshot.rows
    standing = {n for n, row in enumerate(rows) if row and (row.origin or _kind_by_folder(row.path))}
    # A lower weight is a part of a camelCase word, and a rule on TypeScript is not about any script.
    postings = {word: {d: w for d, w in snapshot.postings(word.stem).items() if w >= 1} for word in asked}
    named: dict[int, int] = defaultdict(int)
    for found in postings.values():
        for document, weight in found.items():
            if weight >= TITLE_WEIGHT:
                named[document] += 1
    spread = {word: max(len(found) - 2, 0) / len(rows) for word, found in postings.items()}
    for word in asked:
        for form in () if word.is_code else other_stems(word.typed):
            postings[word] = dict.fromkeys(snapshot.postings(form), 1.0) | postings[word]
    matches = []
    for document in standing | {document for document, count in named.items() if count > 1}:
        if row := rows[document]:
            names = set(map(stem, subject_words(" ".join([row.title, *row.tags]))))
            strengths = {
                word: strength
                for word in asked
                if (strength := _strength(word, row, names, postings[word].get(document, 0)))
            }
            if strengths:
                matches.append(_Match(row, strengths, spread))
    return sorted(matches, key=lambda match: (-match.score, -match.row.day, match.row.path))


def _strength(word: Word, row: "Row", names: set[str], weight: float) -> float:
    if word.stem in names or (_is_short(row) and weight >= TITLE_WEIGHT):  # an alias weighs as a title does
        return 1
    if any(is_related(word.typed, name) for name in names):
        return _RELATED_FORM
    if word.typed in _KIND_OF_FOLDER:  # the index counts a folder's name as text
        return 0
    return _IN_TEXT * min(1, _SHORT_TEXT_WORDS / max(row.length, 1)) if weight else 0


def _is_short(row: "Row") -> bool:
    return row.length <= _SHORT_TEXT_WORDS


def _kind_by_folder(path: str) -> str:
    """For what was written by hand, and has no card's header."""
    return _kind_of_folder(path.rpartition(os.sep)[0])


@lru_cache(maxsize=4096)
def _kind_of_folder(folder: str) -> str:
    *_, outer, inner = ["", *folder.lower().rsplit(os.sep, 2)]
    return _KIND_OF_FOLDER.get(inner) or _KIND_OF_FOLDER.get(outer, "")


# Which of them the prompt needs.


def _contexts_meant(vault: Vault, prompt: str, active: str | None) -> set[str]:
    typed = f" {' '.join(words(prompt[:QUERY_LIMIT]))} "
    named = {c.name for c in vault.contexts if any(f" {' '.join(words(name))} " in typed for name in c.names)}
    return {SHARED, active or SHARED, *named}


def _chosen(vault: Vault, passing: list[tuple[_Match, str, str]], given: Container[int]) -> list[Recalled]:
    """What was given before still outranks the rest: a repeated prompt must not bring the second best."""
    chosen: list[Recalled] = []
    best: dict[Word, float] = {}
    for match, kind, context in passing:
        own = sum(w.weight * s for w, s in match.strengths.items() if w not in best)
        is_outdone = own < _RELATED_FORM and match.score < _RUNNER_UP * max(
            (best.get(w, 0) for w in match.strengths), default=0
        )
        if is_outdone or not (recalled := _read(match, kind, context)):
            continue
        best = dict.fromkeys(match.strengths, match.score) | best
        if mark_of(vault.label(match.row.path)) not in given:
            chosen.append(recalled)
        if len(chosen) == MOST_NOTES:
            break
    return chosen


def _passing(
    vault: Vault, matches: list[_Match], request: Prompt, contexts: set[str]
) -> Iterator[tuple[_Match, str, str]]:
    """With its kind and context. Another project's rule or decision must match as well as a note."""
    notes = []
    for match in matches:
        row, is_about = match.row, _is_about(match, request)
        if not (is_about or ((row.origin or _kind_by_folder(row.path)) and _applies(match, request))):
            continue
        if not (in_force := _in_force(vault, row)):
            continue
        kind, context = in_force
        if kind != _NOTE and (is_about or context in contexts):
            yield match, kind, context
        elif is_about:
            notes.append((match, kind, context))
    yield from notes[:1]


def _in_force(vault: Vault, row: "Row") -> tuple[str, str] | None:
    """Its kind and context, if it may be recalled at all."""
    context, tier, _, searched = vault.place(row.path, row.claimed_by)
    today = clock.today().toordinal()
    is_valid = not row.closed and row.valid_from <= today and not 0 < row.valid_until <= today
    if not searched or tier in (Tier.ARCHIVE, Tier.INBOX) or not is_valid or is_conflict_copy(row.path):
        return None
    header = read_fast_header(row.path)
    if is_closed(header) or is_standing(vault, row.path, pinned=False):
        return None
    declared = header.type.lower()
    return declared if declared in _KIND_OF_FOLDER.values() else _kind_by_folder(row.path) or _NOTE, context


def _is_a_task(request: Prompt) -> bool:
    """Whether it is worth the model's time. Short replies and coding requests are near to any rule."""
    own = [word for word in request.words if not word.is_pasted]
    code = sum(word.is_code for word in own)
    return not request.is_impersonal and code <= 1 and len(own) >= _WORDS_OF_A_TASK


def _nearest_rule(index: "Index", prompt: str, contexts: set[str]) -> list[tuple[_Match, str, str]]:
    """At most one rule or decision, by meaning. It embeds only the prompt, and is silent on any failure."""
    from memdeck.search.meaning.settings import model_folder

    vault, found = index.vault, {}
    for row in index.snapshot.rows if model_folder(vault) else ():
        is_card = row and (row.origin or _kind_by_folder(row.path))
        if row and is_card and (in_force := _in_force(vault, row)):
            kind, context = in_force
            if kind != _NOTE and context in contexts:
                found[row.path] = _Match(row, {}, {}), kind, context
    with suppress(MemdeckError):
        if found:
            from memdeck.search.meaning.neighbours import cosines_with

            cosines = cosines_with(index, prompt[:_LONGEST_EMBEDDED], found)
            nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)[:1]
            return [found[path] for path in nearest if cosines[path] >= _LEAST_COSINE]
    return []


def _applies(match: _Match, request: Prompt) -> bool:
    """A rule or a decision holds for a whole kind of task, so one word that names the task may be enough."""
    telling = [word for word in match.strengths if not word.is_code]
    unmatched = [word for word in request.words if word not in match.strengths and not word.is_pasted]
    is_much = match.score >= _RULE_SHARE * (match.score + sum(word.weight for word in unmatched))
    has_rare = any(match.is_rare(word) and not word.is_pasted for word in telling)
    if telling and len(match.strengths) > 1 and is_much and (match.score >= _RULE_BAR or has_rare):
        return True
    alone = (word for word in telling if not word.is_pasted and not request.is_impersonal)
    return any(_names_task(word, match, unmatched, is_much) for word in alone)


def _names_task(word: Word, match: _Match, unmatched: list[Word], is_much: bool) -> bool:
    """A single word must not be a coding request's by chance, nor part of another thing's name."""
    in_title, is_rare = word in match.in_title, match.is_rare(word)
    code = [other for other in unmatched if other.is_code]
    if in_title and word.opens:  # "commit this and open the file" is two tasks
        code = [other for other in code if other.clause == word.clause]
    qualified = [other for other in unmatched if other.stem == word.qualifies]
    if len(code) > 1 or any(other.is_code or (in_title and not is_rare) for other in qualified):
        return False
    if in_title:
        return word.leads or (is_much and is_rare)
    if not _is_short(match.row):
        return False
    is_object = word.leads and not word.opens
    if is_rare and not code:
        return is_object or _opens_sentence(word, match.row)
    return is_object and match.spread[word] <= _UNCOMMON and _opens_sentence(word, match.row)


def _opens_sentence(word: Word, row: "Row") -> bool:
    try:
        text = searchable(plain(read_text(row.path)), row.body_start, row.clean_checksum)
    except UnreadableError:
        return False
    opening = leading_stems(card_statement_body(text.text[text.body_start :]))
    return not opening.isdisjoint({word.stem, *other_stems(word.typed)})


def _is_about(match: _Match, request: Prompt) -> bool:
    """Whether the prompt and the title are mostly about each other."""
    in_title, asked = match.in_title, request.words
    is_coding = not request.is_question and any(word.is_code and word not in in_title for word in asked)
    if is_coding or sum(word.weight for word in in_title) < _NOTE_BAR:
        return False
    share = match.score / sum(word.weight for word in asked)
    return share >= _NOTE_SHARE and len(in_title) >= _SHARE_OF_TITLE * len(subject_words(match.row.title))


# The wording.


def _read(match: _Match, kind: str, context: str) -> Recalled | None:
    """None if it has gone, or its text says that it no longer holds."""
    row, in_title = match.row, match.in_title
    try:
        text = searchable(plain(read_text(row.path)), row.body_start, row.clean_checksum)
    except UnreadableError:
        return None
    body = text.text[text.body_start :]
    statuses = [read_fast_header(row.path).status, *re.findall(_STATUS, body[:QUERY_LIMIT])[:1]]
    if any(status.lower().startswith(_NOT_IN_FORCE) for status in statuses):
        return None
    gist = _as_one_line(card_statement_body(body), row.title)
    if kind == _NOTE and len(gist) > _GIST[1]:
        terms = [Term((word.typed,)) for word in match.strengths]
        gist = snippet(text, row.title, Finder(terms), [word.weight for word in match.strengths]).text
    in_text = [word.typed for word in match.strengths if word not in in_title]
    return Recalled(row.path, row.title, kind, context, gist, [word.typed for word in in_title], in_text)


def _as_one_line(body: str, title: str) -> str:
    """Without empty sections or one that repeats the title. A heading stays: it may say "Rejected"."""
    parts = ["", *re.split(r"(?m)^#{1,6} (.*)", re.sub(r"(?s)<!--.*?-->", "", body[:QUERY_LIMIT]))]
    said = []
    for heading, text in zip(parts[::2], map(one_line, parts[1::2]), strict=True):
        if text and not title.endswith(text.rstrip(".")):
            said.append(f"{heading.strip()}: {text}" if heading and heading.strip() != title else text)
    return " ".join(said)


def _fitted(vault: Vault, notes: list[Recalled], room: int) -> tuple[list[Recalled], str]:
    """The gists share the room that titles and paths leave. If that is too little, the last note goes."""

    def lines(shown: list[Recalled]) -> str:
        opening = f"From the person's memory ({with_tilde(vault.root)}). Use what applies to the prompt:"
        return printable("\n".join([opening, *(_note_line(vault, note) for note in shown)]))

    while notes:
        bare = lines([note._replace(gist="…") for note in notes])
        length = min((room - len(bare)) // len(notes), _GIST[1])
        if length >= _GIST[0]:
            notes = [note._replace(gist=shorten(printable(note.gist), length)) for note in notes]
            return notes, lines(notes)
        notes = notes[:-1]
    return [], ""


def _note_line(vault: Vault, note: Recalled) -> str:
    owner = "" if note.context == SHARED else f" of {note.context}"
    line = (
        f"- {note.kind.capitalize()}{owner}: {shorten(note.title, _LONGEST_TITLE)} ({vault.label(note.path)})"
    )
    return f"{line}\n  {note.gist}" if note.gist else line


def _topics(vault: Vault, prompt: str, listing: FileListing | None) -> list[Topic]:
    index = read_activities(vault, listing)
    # As bare words, since a prompt's dashes and quotes are not a search's operators.
    query = Query(prompt)
    written = dict.fromkeys(compounds(prompt[:QUERY_LIMIT]) if index.activities or index.cross_links else ())
    query.terms = [whole_term(word) for word in written if word.lower() not in FOLDED_STOP_WORDS]
    matched = matching_activities(index, query)[:_MOST_ACTIVITIES]
    return as_topics(vault, index, matched, listing.notes if listing else None) if matched else []


def _activity_lines(vault: Vault, topics: list[Topic]) -> str:
    opening = f"The person's memory ({with_tilde(vault.root)}) lists these files for the prompt's topics:"
    lines = [opening, *(_activity_line(vault, topic) for topic in topics)]
    return shorten(printable("\n".join(lines)), MOST_CHARACTERS - 1) if topics else ""


def _activity_line(vault: Vault, topic: Topic) -> str:
    files = [vault.label(path) for path in topic.paths]
    if len(files) > _MOST_FILES:
        files[_MOST_FILES:] = [f"and {len(files) - _MOST_FILES} more"]
    related = f" (related: {'; '.join(topic.related)})" if topic.related else ""
    return clipped(f"- {topic.name}: {'; '.join(files) or 'no files'}{related}", _LINE_BYTES)
