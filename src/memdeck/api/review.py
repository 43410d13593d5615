"""`memory.review`: the weekly review's queue and its decisions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck import api, clock
from memdeck.api.memory import Memory, Paths, listed, masks_secrets
from memdeck.catalog.catalog import Catalog
from memdeck.review.log import DECISIONS, Decision, Verb, log_path, tally

if TYPE_CHECKING:
    from memdeck.changes.plan import Plan
    from memdeck.today.take_lines import Taking

    Lines = Iterable[int | api.Line]

_LONGEST_COMPARED = 300


def _day(due: date | str | None) -> date | None:
    from memdeck.today.due_dates import parse_due

    return (parse_due(due) if due.strip() else None) if isinstance(due, str) else due


@masks_secrets
@dataclass
class Review:
    _memory: Memory

    def overview(self, context: str | None = None) -> api.Overview:
        """The queue, a suggestion for each note in it, and the health figures."""
        vault = self._memory.vault
        return api.Overview.load(vault, vault.context(context).name if context else None)

    def locate(self, verb: str, paths: Paths) -> list[Path]:
        """To restore a note, the path that it had will do."""
        from memdeck.review import verbs

        return [verbs.locate_for(self._memory.vault, Verb(verb), path) for path in listed(paths)]

    def decide(
        self, verb: str, paths: Paths, *, placement: api.Placement | None = None, reason: str = ""
    ) -> api.WriteResult:
        """`verb` is promote, archive, keep, discard or restore. `placement` is for promote."""
        from memdeck.review import verbs

        if verb not in (plain := (Verb.PROMOTE, Verb.ARCHIVE, Verb.KEEP, Verb.DISCARD, Verb.RESTORE)):
            raise ValueError(f"{verb!r} is not one of {', '.join(plain)}")
        typed = listed(paths)
        if verb == Verb.KEEP:
            from memdeck.review.card_findings import findings_on

            if findings := findings_on(self._memory.vault, self.locate(verb, typed)):
                return self.pass_over(findings, reason=reason)
        return self._memory.write(
            lambda vault: verbs.decide(vault, Verb(verb), self.locate(verb, typed), reason, placement)
        )

    def ungroup(self, paths: Paths, *, detach: bool = False, reason: str = "") -> api.WriteResult:
        """Their group is not offered again until it grows. With `detach`, it goes on without them."""
        from memdeck.review.ungroup import set_apart

        verb = Verb.DETACH if detach else Verb.UNGROUP
        return self._memory.write(set_apart, verb, self.locate(verb, paths), reason)

    def pass_over(self, findings: Iterable[api.CardFinding], *, reason: str = "") -> api.WriteResult:
        """Leaves the cards as they are. These findings come back only with new evidence."""
        from memdeck.review.card_findings import pass_over

        return self._memory.write(pass_over, list(findings), reason)

    def move_to_context(
        self, paths: Paths, context: str, *, keep: bool = False, reason: str = ""
    ) -> api.WriteResult:
        """They stay short-term. With `keep` they rest as kept notes do; else what waited still waits."""
        from memdeck.review.refile import move_to_context

        located, to = self.locate(Verb.MOVE, paths), self._memory.vault.context(context)
        return self._memory.write(move_to_context, located, to, reason, keep=keep)

    def to_task(
        self,
        paths: Paths,
        text: str = "",
        *,
        context: str | None = None,
        due: date | str | None = None,
        reason: str = "",
    ) -> api.WriteResult:
        """Archives each note, and adds a task that links to it: by default its title, in its context."""
        from memdeck.review.to_task import to_task

        located = self.locate(Verb.TASK, paths)
        return self._memory._write_beside_state(
            to_task, located, text, self._context(context), _day(due), reason
        )

    def _context(self, name: str | None) -> api.Context | None:
        return self._memory.vault.context(name) if name else None

    def lines(self, path: str | Path) -> list[api.Line]:
        """The lines that can be taken out of a note. The `lines_…` calls take these, or their numbers."""
        from memdeck.notes.lines import read_lines

        note = self._memory.read(path)
        return read_lines(note.path, note.text)

    def _take(
        self, path: str | Path, lines: Lines, reason: str, to: Callable[[Taking], Plan]
    ) -> api.WriteResult:
        from memdeck.today.take_lines import Taking

        source, wanted = self._memory.locate(path), list(lines)
        return self._memory._write_beside_state(lambda vault: to(Taking(vault, source, wanted, reason)))

    def lines_to_tasks(
        self,
        path: str | Path,
        lines: Lines,
        text: str = "",
        *,
        context: str | None = None,
        due: date | str | None = None,
        reason: str = "",
    ) -> api.WriteResult:
        """A task for each line. `text` replaces the words of a single one."""
        owner, day = self._context(context), _day(due)
        return self._take(path, lines, reason, lambda taking: taking.to_tasks(owner, text, day))

    def lines_to_note(
        self, path: str | Path, lines: Lines, title: str = "", *, context: str | None = None, reason: str = ""
    ) -> api.WriteResult:
        """One new short-term note. By default its title is the first line's first words."""
        owner = self._context(context)
        return self._take(path, lines, reason, lambda taking: taking.to_note(owner, title))

    def lines_into_note(
        self, path: str | Path, lines: Lines, into: str | Path, *, reason: str = ""
    ) -> api.WriteResult:
        """To the end of a long-term note."""
        target = self._memory.locate(into)
        return self._take(path, lines, reason, lambda taking: taking.into_note(target))

    def lines_to_context(
        self, path: str | Path, lines: Lines, context: str, *, reason: str = ""
    ) -> api.WriteResult:
        """To that context's note of the same day."""
        to, is_agent = self._memory.vault.context(context), self._memory.caller.is_agent
        return self._take(path, lines, reason, lambda taking: taking.to_context(to, short_term_only=is_agent))

    def title_for(self, path: str | Path, snapshot: api.VaultSnapshot | None = None) -> str:
        """A title to offer for a long-term note or a task: the note's own, unless that is only a date."""
        from memdeck.notes.note import read_note
        from memdeck.review.daily import better_title
        from memdeck.review.verbs import notes_for

        [entry] = notes_for(Verb.TASK, self._catalog(snapshot), self.locate(Verb.TASK, path))
        return better_title(entry, read_note(entry.path))

    def similar(
        self, paths: Paths, limit: int = 5, *, refresh: bool = True, words: str = ""
    ) -> list[api.Hit]:
        """Long-term notes that these could be merged into, or else only these `words` of theirs."""
        from memdeck.notes import words as wording
        from memdeck.search.similar import similar

        if query := " ".join(wording.meaningful(wording.words(words[:_LONGEST_COMPARED]))):
            return list(self._memory.search(query, tiers=["long_term"], limit=limit, refresh=refresh).hits)
        located = list(map(self._memory.locate, listed(paths)))
        if refresh:
            self._memory.refresh_index()
        return similar(self._memory.index, located, limit)

    def _catalog(self, snapshot: api.VaultSnapshot | None) -> Catalog:
        return snapshot.overview.catalog if snapshot else Catalog.load(self._memory.vault)

    def templates(self) -> list[str]:
        from memdeck.review import distil

        return distil.template_names(self._memory.vault)

    def draft(
        self, paths: Paths, template: str, title: str, snapshot: api.VaultSnapshot | None = None
    ) -> str:
        """A text to edit and pass to `distil`."""
        from memdeck.review import distil

        return distil.draft(self._catalog(snapshot), self.locate(Verb.PROMOTE, paths), template, title)

    def distil(
        self, paths: Paths, text: str, placement: api.Placement, *, reason: str = ""
    ) -> api.WriteResult:
        """Writes a long-term note, and archives its sources."""
        from memdeck.review import distil

        return self._memory.write(distil.distil, self.locate(Verb.PROMOTE, paths), text, placement, reason)

    def merge_draft(self, paths: Paths, into: str | Path, snapshot: api.VaultSnapshot | None = None) -> str:
        """A text to edit and pass to `merge`."""
        from memdeck.review import distil

        sources, [target] = self.locate(Verb.PROMOTE, paths), self.locate(Verb.MERGE, into)
        return distil.merge_draft(self._catalog(snapshot), sources, target)

    def merge(self, paths: Paths, into: str | Path, text: str, *, reason: str = "") -> api.WriteResult:
        """Adds the text to a long-term note, and archives its sources."""
        from memdeck.review import distil

        sources, [target] = self.locate(Verb.PROMOTE, paths), self.locate(Verb.MERGE, into)
        return self._memory.write(distil.merge, sources, target, text, reason)

    def check_ins(
        self, context: str | None = None, snapshot: api.VaultSnapshot | None = None
    ) -> list[api.CheckIn]:
        """What to ask about each context at the review's end: its next step, unsaved work, and parking."""
        from memdeck.today.check_in import check_ins
        from memdeck.today.today import make_today

        catalog = self._catalog(snapshot)
        return check_ins(catalog.vault, make_today(catalog), context and catalog.vault.context(context).name)

    def finish(self, *, reason: str = "") -> api.WriteResult:
        """Ends this week's review, whatever still waits."""
        from memdeck.review import verbs

        return self._memory.write(verbs.finish, reason)


def this_week(overview: api.Overview) -> tuple[Path, list[Decision]]:
    """This week's review log, and the decisions in it."""
    vault = overview.catalog.vault
    log = log_path(vault, clock.today())
    return log, [d for d in overview.log.decisions if d.verb in DECISIONS and log_path(vault, d.day) == log]


def tally_decisions(decisions: Iterable[Decision]) -> str:
    return tally(Counter(decision.verb for decision in decisions))
