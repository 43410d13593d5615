"""One capture: read new messages, propose their findings, and only then save the cursors."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from memdeck.capture.cursors import Cursor, load_cursors, load_seen, save_cursors, save_seen
from memdeck.capture.following import follow
from memdeck.capture.report import Report
from memdeck.capture.transcripts import Transcript, find_transcripts, is_enabled, usual_folders
from memdeck.errors import MemdeckError, os_errors_as_messages
from memdeck.vault.active import context_at, remembered_context
from memdeck.vault.caller import Caller
from memdeck.vault.context import SHARED
from memdeck.vault.vault import Vault
from memdeck.wording import with_tilde

ContextFinder = Callable[[str], str]


def capture_if_enabled(vault: Vault, caller: Caller) -> str | None:
    """Runs when the review opens. Returns a line to show, or None; a failure is returned, not raised."""
    try:
        with os_errors_as_messages():
            return (capture(vault, caller, unasked=True).news or None) if is_enabled(vault) else None
    except MemdeckError as error:
        return f"Capture failed: {error.message}"


def capture(
    vault: Vault,
    caller: Caller,
    *,
    places: Sequence[Path] = (),
    outside: bool = False,
    again: bool = False,
    dry_run: bool = False,
    reason: str = "",
    unasked: bool = False,
) -> Report:
    """`outside` takes conversations outside every context too. `again` reads everything from its start."""
    vault = vault.whole
    transcripts = find_transcripts(places or usual_folders())
    context_of = context_finder(vault, SHARED if outside else "")
    report = Report()
    if not again and not _unread(transcripts, load_cursors(vault), context_of):
        return report

    from memdeck.capture.deliver import deliver
    from memdeck.capture.repeats import count_repeats
    from memdeck.capture.signals import agreed_to, candidates_in
    from memdeck.cards.candidate import Candidate
    from memdeck.changes.lock import locked

    with locked(vault, "capture"):
        cursors, seen = load_cursors(vault), load_seen(vault)
        found: dict[str, Candidate] = {}
        left, problems = set[str](), []
        starts = (
            {each: Cursor() for each in transcripts} if again else _unread(transcripts, cursors, context_of)
        )
        for transcript, cursor in starts.items():
            cursors[transcript.key] = cursor
            try:
                for message in follow(vault, transcript, cursor, report.tally):
                    context = switched_context(vault, cursor) if cursor.switched else context_of(message.cwd)
                    findings = candidates_in(message, context) or agreed_to(message, cursor, context)
                    if context:
                        found |= {key: each for key, each in findings.items() if again or key not in seen}
                        seen.update(findings)
                    elif not cursor.switched and (unseen := findings.keys() - seen):
                        left |= unseen
                        cursor.passed_over = sorted({*cursor.passed_over, message.cwd})
            except OSError as error:
                problems.append(f"{with_tilde(transcript.path)} cannot be read: {error.strerror}.")
        report.outside = len(left)
        candidates = count_repeats(vault, list(found.values()), dry_run=dry_run)
        report.delivery = deliver(vault, caller, candidates, dry_run=dry_run, reason=reason, unasked=unasked)
        report.delivery.notices += problems
        if not dry_run:
            save_seen(vault, seen)
            save_cursors(vault, cursors)
    return report


def _unread(
    transcripts: list[Transcript], cursors: dict[str, Cursor], context_of: ContextFinder
) -> dict[Transcript, Cursor]:
    """Each with its starting cursor. One is reread whole once a directory skipped in it has a context."""
    starts = {}
    for transcript in transcripts:
        cursor = cursors.get(transcript.key, Cursor())
        if any(map(context_of, cursor.passed_over)):
            starts[transcript] = Cursor()
        elif (cursor.path, cursor.stamp) != (transcript.path, transcript.stamp):
            starts[transcript] = cursor
    return starts


def context_finder(vault: Vault, otherwise: str) -> ContextFinder:
    @cache
    def context_of(cwd: str) -> str:
        try:
            context = context_at(vault, Path(cwd)) if Path(cwd).is_absolute() else None
        except ValueError:  # an invalid path, such as one with a NUL
            context = None
        return context.name if context else otherwise

    return context_of


def switched_context(vault: Vault, cursor: Cursor) -> str:
    """The context's current name. Empty if it was removed, so that its findings go to no other context."""
    context = remembered_context(vault, cursor.switched)
    return context.name if context else ""
