"""`capture --assist`: the person's assistant reads conversations, and proposes what lasts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memdeck.capture.cursors import Cursor, load_cursors, save_cursors
from memdeck.capture.deliver import deliver
from memdeck.capture.following import follow
from memdeck.capture.replies import PROMPT, REPLY, SWITCH
from memdeck.capture.report import ReadCounts, Report
from memdeck.capture.run import context_finder, switched_context
from memdeck.capture.signals import Signal, candidate_for
from memdeck.capture.transcript_reader import Message
from memdeck.capture.transcripts import Transcript, find_transcripts, usual_folders
from memdeck.cards.candidate import Candidate
from memdeck.changes.lock import locked
from memdeck.conversations.keep import cleaned
from memdeck.conversations.store import quote
from memdeck.errors import MemdeckError
from memdeck.notes.words import words
from memdeck.projects.unsaved import is_private
from memdeck.review.assistant import find_lasting
from memdeck.secrets.scan import redact_personal
from memdeck.vault.caller import Caller
from memdeck.vault.context import SHARED
from memdeck.vault.vault import Vault
from memdeck.wording import count, shorten, with_tilde

MOST_QUESTIONS = 20
_CURSORS = "capture/assisted.json"
_CHARACTERS_AT_ONCE = 40_000
_END_OF_A_REPLY = 1500
_MOST_PROPOSALS, _LONGEST_PROPOSAL = 10, 600


def assist(
    vault: Vault,
    caller: Caller,
    report: Report,
    places: Sequence[Path],
    *,
    outside: bool,
    again: bool,
    dry_run: bool,
    reason: str,
) -> None:
    """Adds to the report. It has cursors of its own, so a plain capture takes nothing away from it."""
    vault, asked, notices = vault.whole, 0, report.delivery.notices
    found: list[Candidate] = []
    with locked(vault, "assist"):
        cursors = {} if again else load_cursors(vault, _CURSORS)
        transcripts = find_transcripts(places or usual_folders())
        unread = [each for each in transcripts if cursors.get(each.key, Cursor()).stamp != each.stamp]
        while unread and asked < MOST_QUESTIONS:
            transcript = unread[-1]
            cursor = Cursor(**vars(cursors.get(transcript.key, Cursor())))
            try:
                talks = _next_talks(vault, transcript, cursor, outside)
            except OSError as error:
                notices.append(f"{with_tilde(unread.pop().path)} cannot be read: {error.strerror}.")
                continue
            try:
                for context, messages in talks.items():
                    found += [] if dry_run else _proposed(context, messages)
                    asked += 1
            except MemdeckError as error:
                if not asked:
                    raise
                notices.append(error.text)
                break
            cursors[transcript.key] = cursor
            del unread[len(unread) - bool(cursor.stamp) :]
        delivery = deliver(vault, caller, found, dry_run=dry_run, reason=reason)
        if not dry_run:
            save_cursors(vault, cursors, _CURSORS)
    report.assisted = asked
    told = f"{'Would ask' if dry_run else 'Asked'} the assistant about {count(asked, 'conversation')}."
    left = [f"It has not seen {count(len(unread), 'transcript')} yet; run this again."] * bool(unread)
    delivery.lines = [told, *delivery.lines, *left]
    report.delivery.add(delivery)


def _next_talks(
    vault: Vault, transcript: Transcript, cursor: Cursor, outside: bool
) -> dict[str, list[Message]]:
    """As much as one question takes, by context. The cursor has no stamp while more is left."""
    context_of, size, is_cut = context_finder(vault, SHARED if outside else ""), 0, False
    talks: dict[str, list[Message]] = {}

    def is_full(_: object) -> bool:
        nonlocal is_cut
        return (is_cut := size > _CHARACTERS_AT_ONCE)

    for message in follow(vault, transcript, cursor, ReadCounts(), is_full, replies=True):
        name = switched_context(vault, cursor) if cursor.switched else context_of(message.cwd)
        context = vault.named(name)
        if context and is_private(vault, context):
            cursor.switched = name  # only the person's `/w` leaves it, not the agent's change of directory
        elif context and message.kind in (PROMPT, SWITCH, REPLY):
            text = redact_personal(cleaned(message.text, message.kind != REPLY))
            text = text[-_END_OF_A_REPLY:] if message.kind == REPLY else text
            talks.setdefault(name, []).append(message._replace(text=text))
            size += len(text) + 20
    if is_cut:
        cursor.stamp = []
    return {name: said for name, said in talks.items() if any(each.kind != REPLY for each in said)}


def _proposed(context: str, messages: list[Message]) -> Iterator[Candidate]:
    """A proposal counts only with words that the person did say."""
    said = (f"{'Agent' if each.kind == REPLY else 'Person'}:\n{quote(each.text)}" for each in messages)
    own = [(f" {' '.join(words(each.text))} ", each) for each in messages if each.kind != REPLY]
    for kind, statement, quoted in find_lasting("\n\n".join(said))[:_MOST_PROPOSALS]:
        sought = " ".join(words(quoted))
        if source := next((each for text, each in own if sought and f" {sought} " in text), None):
            signal = Signal(
                shorten(statement, _LONGEST_PROPOSAL), "decision" if kind == "decision" else "rule", True
            )
            yield candidate_for(signal, source, context, held_secret=False, quoted=quoted)
