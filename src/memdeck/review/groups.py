"""Waiting notes on one subject, with the earlier notes behind them."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Sequence
from datetime import date
from heapq import nlargest
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from memdeck import clock
from memdeck.catalog.catalog import Catalog, Entry
from memdeck.notes.dates import MONTH_NAMES
from memdeck.review.log import ReviewLog, Verb
from memdeck.review.queue import Status, WaitingNote
from memdeck.search.meaning import VECTOR_FILES
from memdeck.search.meaning.settings import model_folder
from memdeck.sync.conflict_copies import is_conflict_copy
from memdeck.vault.layout import Tier
from memdeck.vault.paths import TEMPLATE_FOLDERS, is_org
from memdeck.vault.text import text_or_empty
from memdeck.vault.vault import Vault
from memdeck.wording import count

if TYPE_CHECKING:
    from memdeck.review.subjects import Subject

MOST_OF_A_TIER = 3000
"""Only the newest notes are compared, which bounds time and memory in any vault."""
_LIKENESS_OF_A_PAIR = 1.3
"""What a note with one forerunner needs: there are far more of those to match by chance."""
_TASKS_OF_A_CHECKLIST = 3
"""A note with so many open tasks is still in use, and distilling would archive them."""
_COMPARED_TIERS = (Tier.SHORT_TERM, Tier.LONG_TERM, Tier.ARCHIVE)
_DAYS_OF_A_PATTERN = 3
"""So many days' jots on one subject are a group, whatever else those days hold."""
_WORDS_IN_WHY, _WORDS_IN_TITLE = 4, 3
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth".split()


class Member(NamedTuple):
    path: str
    title: str
    context: str
    day: date


class Group(NamedTuple):
    notes: list[Member]
    """Those that wait, the oldest first."""
    earlier: list[Member]
    """Archived or kept ones, the oldest first."""
    into: Member | None
    """The long-term note on this subject."""
    words: list[str]

    @property
    def paths(self) -> list[str]:
        return [note.path for note in self.notes]

    @property
    def members(self) -> list[Member]:
        return [*self.notes, *self.earlier, *filter(None, [self.into])]

    def without(self, paths: Container[str]) -> Group:
        notes, earlier = ([n for n in some if n.path not in paths] for some in (self.notes, self.earlier))
        return self._replace(notes=notes, earlier=earlier)

    @property
    def verb(self) -> Verb:
        return Verb.MERGE if self.into else Verb.DISTIL

    @property
    def is_pattern(self) -> bool:
        return bool(self.notes) and len(self.notes) + len(self.earlier) > 1

    @property
    def recurrence(self) -> str:
        """As in "the fourth note on this since May"."""
        every = [*self.earlier, *self.notes]
        first, today = min(note.day for note in every), clock.today()
        months = (today.year - first.year) * 12 + today.month - first.month
        month = MONTH_NAMES[first.month - 1]
        since = f"{month} {first.year}" if months > 11 else month if months > 0 else f"{first.day} {month}"
        said = count(len(every), "note")
        if len(self.notes) == 1 and len(every) - 2 < len(_ORDINALS):
            said = f"the {_ORDINALS[len(every) - 2]} note"
        contexts = len({note.context for note in every})
        return f"{said} on this since {since}" + f", in {contexts} contexts" * (contexts > 1)

    @property
    def title(self) -> str:
        """For the distilled note. Most notes are named after one occasion, and not after the subject."""
        from memdeck.review.terms import SharedWords

        spans = SharedWords(tuple(self.words)).spans
        nearest = max((note.title for note in reversed(self.notes)), key=lambda title: len(spans(title)))
        if len(spans(nearest)) > 1:
            return nearest
        # With other notes behind it, a word may come from private ones alone.
        words = "" if self.earlier or self.into else ", ".join(self.words[:_WORDS_IN_TITLE])
        return words[:1].upper() + words[1:]

    @property
    def why(self) -> str:
        shared = ", ".join(self.words[:_WORDS_IN_WHY]) or "alike in meaning"
        return f"{self.recurrence} ({shared})" + (f"; long-term has “{self.into.title}”" if self.into else "")

    def as_json(self) -> dict[str, Any]:
        return {
            "paths": self.paths,
            "why": self.why,
            "words": self.words,
            "earlier": [note.path for note in self.earlier],
            "into": self.into and self.into.path,
            "suggestion": self.verb.value,
        }


def find_groups(catalog: Catalog, log: ReviewLog, queue: Sequence[WaitingNote]) -> list[Group]:
    """The largest first. `queue` is that of every context."""
    if not queue:
        return []
    waiting = {note.entry.path: note for note in queue}
    seen = [path for path, note in waiting.items() if note.kept_on and note.status is Status.STALE]
    vectors = _vectors_version(catalog.vault)
    state = ascii((list(waiting), seen, len(log.decisions), list(log.set_apart), vectors))
    key, version = f"groups {catalog.vault.hides_anything}", f"{catalog.version()} {crc32(state.encode())}"
    known_version, stored = catalog.recall(key) or (None, [])
    if known_version != version:
        groups = sorted(_groups(catalog, log, waiting, set(seen), vectors), key=_order)
        stored = [(_stored(g.notes), _stored(g.earlier), _stored([g.into]), g.words) for g in groups]
        catalog.keep(key, (version, stored))
    return [
        Group(_members(notes), _members(earlier), next(iter(_members(into)), None), words)
        for notes, earlier, into, words in stored
    ]


def _vectors_version(vault: Vault) -> str:
    """Empty unless meaning is enabled. It imports nothing of the extra."""
    if not (model := model_folder(vault)):
        return ""
    written = (file.stat().st_mtime_ns for file in vault.cache_folder.glob(f"{VECTOR_FILES}.sqlite3"))
    return f"{model} {max(written, default=0)}"


def _order(group: Group) -> tuple[int, int, str]:
    return -len(group.notes) - len(group.earlier), -group.notes[-1].day.toordinal(), group.notes[0].path


def _stored(members: Sequence[Member | None]) -> list[tuple[str, str, str, int]]:
    return [(*member[:3], member.day.toordinal()) for member in members if member]


def _members(stored: list[Any]) -> list[Member]:
    return [Member(path, title, context, date.fromordinal(day)) for path, title, context, day in stored]


def _open_tasks(entry: Entry) -> int:
    from memdeck.notes.tasks import read_tasks

    return sum(task.status.is_open for task in read_tasks(text_or_empty(entry.path), org=is_org(entry.path)))


def _newest(entries: list[Entry]) -> Iterator[Entry]:
    for tier in _COMPARED_TIERS:
        of_tier = (entry for entry in entries if entry.tier is tier)
        yield from nlargest(MOST_OF_A_TIER, of_tier, key=lambda entry: entry.written or entry.modified)


def _without_mixed_days(subject: Subject) -> Subject:
    """One jot does not put a day's note on the subject: distilling would archive all the others with it."""
    from memdeck.notes.lines import read_lines
    from memdeck.notes.note import read_note
    from memdeck.review.daily import is_titled_by_day
    from memdeck.review.terms import SharedWords

    def is_mixed(entry: Entry) -> bool:
        lines = [line for line in read_lines(entry.path, text_or_empty(entry.path)) if not line.depth]
        jots = ["\n".join(line.written) for line in lines if line.text != line.written[0].strip()]
        return 2 * sum(not SharedWords(tuple(subject.words)).spans(jot) for jot in jots) > len(lines)

    mixed = [entry for entry in subject.entries if is_titled_by_day(entry) and is_mixed(entry)]
    if not 0 < len(mixed) < _DAYS_OF_A_PATTERN:
        return subject
    rest = [entry for entry in subject.entries if entry not in mixed]
    texts = [f"{entry.title}\n{read_note(entry.path).body}" for entry in rest]
    words = [word for word in subject.words if sum(bool(SharedWords((word,)).spans(t)) for t in texts) > 1]
    # Without a word in common, only the day's note held the others together.
    return subject._replace(entries=rest if words or not subject.words else [], words=words)


def _groups(
    catalog: Catalog, log: ReviewLog, waiting: dict[str, WaitingNote], seen: set[str], vectors_version: str
) -> Iterator[Group]:
    """`seen` are the waiting notes that were kept and have not changed."""
    from memdeck.review.subjects import subjects

    apart = {str(path): decision.verb for path, decision in log.set_apart.items()}
    arrivals = {str(path): decision for path, decision in log.arrivals.items()}
    entries = [
        entry
        for entry in catalog.entries()
        if entry.tier in _COMPARED_TIERS
        and entry.searched
        and not (entry.standing or is_conflict_copy(entry.path))
        and entry.path.rsplit(os.sep, 2)[1].lower() not in TEMPLATE_FOLDERS
    ]
    long_term = {entry.path: entry for entry in entries if entry.tier is Tier.LONG_TERM}

    def group_of(subject: Subject) -> Group:
        members = [
            Member(entry.path, entry.title, entry.context, catalog.dates.of(entry))
            for entry in subject.entries
            if entry.tier is not Tier.LONG_TERM
            and apart.get(entry.path) is not Verb.DETACH
            and not (entry.path in arrivals and arrivals[entry.path].verb is Verb.DISCARD)
        ]
        members.sort(key=lambda member: (member.day, member.path))
        results = [str(arrivals[m.path].into) for m in reversed(members) if m.path in arrivals]
        targets = [long_term[p] for p in (*results, *(e.path for e in subject.entries)) if p in long_term]
        return Group(
            [member for member in members if member.path in waiting],
            [member for member in members if member.path not in waiting],
            next((Member(e.path, e.title, e.context, catalog.dates.of(e)) for e in targets), None),
            subject.words,
        )

    found = [
        _without_mixed_days(subject)
        for subject in subjects(catalog, list(_newest(entries)), vectors_version)
        if any(entry.path in waiting for entry in subject.entries)
    ]
    candidates = [entry for subject in found for entry in subject.entries if entry.path in waiting]
    for path, open_tasks in catalog.memos("open tasks", candidates, _open_tasks).items():
        if open_tasks >= _TASKS_OF_A_CHECKLIST:
            apart[path] = Verb.DETACH
    for subject in found:
        if any(e.path in waiting and e.path not in seen and e.path not in apart for e in subject.entries):
            group = group_of(subject)
            is_thin = len(group.notes) == len(group.earlier) == 1 and not group.into
            if group.is_pattern and not (is_thin and subject.likeness < _LIKENESS_OF_A_PAIR):
                yield group
