"""The review's decisions, and moving a note or folder. Each is one plan, however many notes it covers."""

import os
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from memdeck import clock
from memdeck.cards.note_format import note_format
from memdeck.catalog.catalog import Catalog, Entry, with_nearest
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint
from memdeck.notes.edits import move_note
from memdeck.notes.note import read_note
from memdeck.notes.tasks import Task, read_tasks
from memdeck.review.daily import is_titled_by_day
from memdeck.review.destinations import Placement, destination, keep_date, keep_title, retitle
from memdeck.review.log import (
    DECISIONS,
    Decision,
    ReviewLog,
    Verb,
    fingerprint,
    log_opening,
    log_path,
    read_log,
    tally,
)
from memdeck.review.other_files import file_entries
from memdeck.review.queue import is_emptied_by
from memdeck.vault.context import SHARED, common_context
from memdeck.vault.layout import Archiving, Tier
from memdeck.vault.paths import is_note, is_org
from memdeck.vault.text import text_or_empty
from memdeck.vault.vault import MissingPathError, Vault
from memdeck.vault.walk import is_skipped_name
from memdeck.wording import count

DEFAULT_REASONS = {
    Verb.PROMOTE: "worth keeping",
    Verb.DISTIL: "worth keeping",
    Verb.MERGE: "belongs with it",
    Verb.ARCHIVE: "processed",
    Verb.KEEP: "still in use",
    Verb.DISCARD: "not needed",
    Verb.RESTORE: "needed again",
    Verb.MOVE: "tidying",
    Verb.TASK: "to do",
}
_NEED_A_NOTE = (Verb.PROMOTE, Verb.DISTIL, Verb.MERGE, Verb.TAKE)


def locate_for(vault: Vault, verb: Verb, typed: str) -> Path:
    """A decision's PATH argument. To restore a note, its old path also works."""
    try:
        return vault.locate(typed)
    except MissingPathError as error:
        arrivals = read_log(vault.whole).arrivals if verb is Verb.RESTORE else {}
        for path, arrival in reversed(arrivals.items()):
            if (
                arrival.source in error.meant
                and vault.exists(path)
                and vault.place(path).tier is Tier.ARCHIVE
            ):
                return path
        raise with_nearest(vault, typed, error) from None


def decide(
    vault: Vault, verb: Verb, paths: Sequence[Path], reason: str = "", placement: Placement | None = None
) -> Plan:
    """Promote as it is, archive, discard, keep or restore."""
    catalog, log, notes = Catalog.load(vault), read_log(vault.whole), note_format(vault)
    entries = notes_for(verb, catalog, paths)
    plan = plan_for(vault, verb, entries, reason)
    placement = placement or Placement()
    if placement.title and len(entries) > 1:
        raise MemdeckError("One title cannot name several notes.", "Promote them one by one, or distil them.")
    decisions = []
    for entry in entries:
        source = Path(entry.path)
        if verb is Verb.KEEP:
            decisions.append(
                Decision(clock.today(), verb, source, None, None, plan.reason, fingerprint(source))
            )
            plan.report.append(f"Kept in {entry.context}: {vault.label(source)}")
            continue
        wanted = placement.adjust(vault, entry.context, destination(vault, log, verb, entry))
        target = plan.result = move_or_close(plan, catalog, verb, source, wanted)
        decisions.append(Decision(clock.today(), verb, source, target, reason=plan.reason))
    if verb in (Verb.ARCHIVE, Verb.DISCARD):
        report_dated_tasks(plan, entries)
    if verb is not Verb.KEEP:
        listed = [] if placement.index_line is None else zip(entries, decisions, strict=True)
        indexes = {notes.index_for(entry.context, made.target) for entry, made in listed if made.target}
        relinker = notes.repair_references(plan, catalog, coming=indexes)
        for entry in (entry for entry in entries if is_note(entry.path)):
            target = Path(relinker.moved(entry.path))
            notes.keep_in_context(plan, target, entry.context)
            if placement.title:
                retitle(plan, target, placement.title)
            elif verb is Verb.PROMOTE and vault.layout.latin_names:
                keep_title(plan, target, entry.title)
            if verb is Verb.PROMOTE:
                if notes.adds_date:
                    keep_date(plan, target, entry)
                if is_titled_by_day(entry) and not placement.title:
                    plan.notices.append(
                        f"{vault.label(target)} has only a date for a title, so it will be hard to find."
                    )
                notes.make_valid(plan, target, entry.context, stated=True, title=entry.title)
            if placement.index_line is not None:
                notes.add_to_index(plan, relinker, entry.context, target, placement.index_line)
    write_log(plan, catalog, log, decisions)
    return plan


def report_dated_tasks(plan: Plan, entries: list[Entry], carried: Sequence[Task] = ()) -> None:
    """For notes that go to the archive. `carried` are tasks that live on in another note."""
    notes = [entry.path for entry in entries if is_note(entry.path)]
    tasks = [task for path in notes for task in read_tasks(text_or_empty(path), org=is_org(path))]
    had, kept = (Counter(t.due for t in each if t.due and t.status.is_open) for each in (tasks, carried))
    if days := list((had - kept).elements()):
        plan.notices.append(leaving_today(days))


def leaving_today(days: Sequence[date]) -> str:
    """The notice of a change after which these deadlines would pass unseen."""
    due = f"{'the first ' if days[1:] else ''}due {min(days)}"
    return f"Today no longer lists {count(len(days), 'open task')}, {due}."


def move_or_close(plan: Plan, catalog: Catalog, verb: Verb, source: Path, wanted: Path) -> Path:
    """Moves a note to its destination, or closes or reopens a card that is there already."""
    done = f"{verb.past.capitalize()} {plan.vault.label(source)}"
    if wanted != source or plan.vault.layout.archiving is not Archiving.IN_PLACE:
        target = move_note(plan, source, wanted)
        plan.report.append(f"{done} → {plan.vault.label(target)}")
        report_renaming(plan, wanted, target)
        return target
    from memdeck.cards.card_writer import close_card, reopen_card

    if verb is Verb.RESTORE:
        reopen_card(plan, catalog, source)
    else:
        close_card(plan, source)
    plan.report.append(f"{done}: {'reopened' if verb is Verb.RESTORE else 'closed'} in place")
    return source


def report_renaming(plan: Plan, wanted: Path, target: Path) -> None:
    if target.name != wanted.name:
        plan.notices.append(f"The name {wanted.name} is taken there, so this one is {target.name}.")


def finish(vault: Vault, reason: str = "") -> Plan:
    """Ends the review, whatever still waits. The next is due in a week."""
    plan, log = Plan(vault, "finish the review"), read_log(vault.whole, since_last_review=True)
    if log.unfinished or log.last_review != clock.today():
        plan.reason = reason or _end_review(log).reason
        _append(plan, [_end_review(log)])
    plan.result = log_path(vault, clock.today())
    plan.report.append(f"The review is finished; its log is {vault.label(plan.result)}")
    return plan


def notes_for(verb: Verb, catalog: Catalog, paths: Sequence[Path]) -> list[Entry]:
    entries = []
    for path in dict.fromkeys(paths):
        label, entry = catalog.vault.label(path), catalog.entry(path)
        entry = entry or next(iter(file_entries(catalog, [path])), None)
        if path.is_dir():
            raise MemdeckError(
                f"{label} is a folder.",
                Hint("Name the notes in it, as with FOLDER/*.md; ", Action.MOVE, " takes a folder."),
            )
        if entry is None:
            cause = "is not a note that memdeck lists" if path.exists() else "is no longer there"
            raise MemdeckError(
                f"{label} {cause}.", "Name a Markdown or Org file that is not hidden or ignored."
            )
        if refusal := _refusal(verb, entry, catalog.vault):
            raise MemdeckError(f"{label} {refusal[0]}.", refusal[1])
        entries.append(entry)
    if not entries:
        raise MemdeckError("No note was named.")
    return entries


def _refusal(verb: Verb, entry: Entry, vault: Vault) -> tuple[str, str] | None:
    if not is_note(entry.path):
        if verb in _NEED_A_NOTE:
            return "is not a note", Hint("It can be kept or archived; ", Action.MOVE, " puts it elsewhere.")
        if entry.tier not in (Tier.SHORT_TERM, Tier.ARCHIVE):
            return "is not a note, nor a short-term file", Hint(Action.MOVE, " puts it elsewhere.")
    if entry.tier is not Tier.INBOX and not vault.place(entry.path).searched:
        return "is one of the vault's own files", Hint(Action.NAME_A_NOTE.on("note"))
    if entry.tier is Tier.INBOX and read_note(entry.path).header.text("candidate"):
        return "is a candidate in the inbox", Hint(Action.DECIDE_IN_INBOX, " decides on it.")
    if vault.layout.map and Path(entry.path) == vault.root / vault.layout.map:
        return "is the vault's map", Hint(Action.NAME_A_NOTE.on("note"))
    if verb is Verb.PROMOTE and entry.tier is Tier.PROJECT and vault.layout.project_suffix:
        return "is a project's card, and long-term already", Hint(Action.NAME_A_NOTE.on("short-term note"))
    if verb is Verb.RESTORE and entry.tier is not Tier.ARCHIVE:
        return "is not in the archive", Hint(Action.FIND_ARCHIVED, ".")
    if verb is not Verb.RESTORE and entry.tier is Tier.ARCHIVE:
        return "is in the archive already", Hint(Action.RESTORE, " brings it back.")
    if verb is Verb.KEEP and entry.tier is not Tier.SHORT_TERM:
        return "is not a short-term note", "Only those are reviewed."
    if verb is Verb.PROMOTE and entry.tier is Tier.LONG_TERM:
        return "is long-term already", Hint(Action.MOVE, " puts it elsewhere.")
    return None


def plan_for(vault: Vault, verb: Verb, entries: list[Entry], reason: str) -> Plan:
    first = Path(entries[0].path)
    what = (
        (first.stem if is_note(first) else first.name) if len(entries) == 1 else count(len(entries), "note")
    )
    context = common_context(entry.context for entry in entries)
    return Plan(vault, f"{verb} {what}", context, reason.strip() or DEFAULT_REASONS[verb])


def write_log(plan: Plan, catalog: Catalog, log: ReviewLog, decisions: list[Decision]) -> None:
    """The decision that empties the queue also ends the review."""
    decided = {str(decision.source) for decision in decisions}  # a note that moves is here by both paths
    if decisions[-1].verb in DECISIONS and is_emptied_by(
        catalog.whole, log, decided
    ):  # hidden notes wait too
        for decision in decisions:
            log.record(decision)
        decisions = [*decisions, _end_review(log)]
        plan.report.append(f"That was the last note: the review is finished ({decisions[-1].reason})")
    _append(plan, decisions)


def log_moves(plan: Plan, moves: dict[Path, Path]) -> None:
    """Logs the moves that the review must follow to know what was kept, and what came from where."""
    log = read_log(plan.vault.whole)
    known = [*log.kept, *log.set_apart, *log.arrivals]
    known += [d.source.parent for d in log.arrivals.values() if d.source]
    followed = {old: new for old, new in moves.items() if any(path.is_relative_to(old) for path in known)}
    if followed:
        _append(
            plan, [Decision(clock.today(), Verb.MOVE, *move, reason=plan.reason) for move in followed.items()]
        )


def _end_review(log: ReviewLog) -> Decision:
    return Decision(clock.today(), Verb.FINISH, reason=tally(Counter(d.verb for d in log.unfinished)))


def _append(plan: Plan, decisions: list[Decision]) -> None:
    lines = "".join(decision.line(plan.vault) for decision in decisions)
    plan.append(log_path(plan.vault, clock.today()), lines, opening=log_opening(clock.today()))


def move(vault: Vault, source: Path, wanted: Path, reason: str = "", *, into_folder: bool = False) -> Plan:
    catalog = Catalog.load(vault)
    if into_folder or wanted.is_dir() or (source.is_file() and not wanted.suffix):
        wanted /= source.name
    _check_move(vault, source, wanted)
    entry = catalog.entry(source)
    context = entry.context if entry else vault.place(source).context
    plan = Plan(vault, f"move {source.stem}", context, reason or DEFAULT_REASONS[Verb.MOVE])
    target = plan.move_folder(source, wanted) if source.is_dir() else move_note(plan, source, wanted)
    plan.result = target
    plan.report.append(f"Moved {vault.label(source)} → {vault.label(target)}")
    report_renaming(plan, wanted, target)
    notes = note_format(vault)
    notes.repair_references(plan, catalog)
    for old, new in plan.moves.items():
        if notes.is_strict(new) and notes.is_strict(old):
            notes.check(plan, new)
        elif notes.is_strict(new):
            notes.make_valid(plan, new, SHARED, stated=True, title=read_note(old).title)
    archived = (
        catalog.entry(old) for old, new in plan.moves.items() if vault.place(new).tier is Tier.ARCHIVE
    )
    report_dated_tasks(plan, [e for e in archived if e and e.searched and e.tier is not Tier.ARCHIVE])
    log_moves(plan, {source: target})
    return plan


def _check_move(vault: Vault, source: Path, wanted: Path) -> None:
    label = vault.label(source)
    known = [*(place.folder for place in vault.places.values()), vault.config, vault.memory_index]
    known += [context.project for context in vault.whole.configured if context.project]
    known += [vault.root / name for name in (vault.layout.map, vault.layout.marker) if name]
    if any(path.is_relative_to(source) and path.exists() for path in known):
        raise MemdeckError(
            f"{label} is part of the vault's own layout.", "`memdeck context rename` moves a context."
        )
    if source.is_dir() and not any(files for _, _, files in os.walk(source)):
        raise MemdeckError(f"{label} is an empty folder.", "There is nothing to move.")
    if wanted.is_relative_to(source):
        raise MemdeckError(f"{label} is already there, or would go inside itself.", "Name another place.")
    if any(map(is_skipped_name, wanted.relative_to(vault.place(wanted).folder).parts)):
        raise MemdeckError(
            f"{vault.label(wanted)} would be hidden from memdeck.", "Use a name without a leading dot."
        )
    if source.is_file() and is_note(source) and wanted.suffix.lower() != source.suffix.lower():
        raise MemdeckError(
            f"{wanted.name} does not end in {source.suffix}.",
            f"Add {source.suffix} for a file, or / for a folder.",
        )
