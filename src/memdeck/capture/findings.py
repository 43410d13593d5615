"""From a message to candidates, redacted before anything else sees them."""

import hashlib
from datetime import date, datetime

from memdeck import clock
from memdeck.capture.reader import Message
from memdeck.capture.signals import Signal, find_signals
from memdeck.cards.inbox import INBOX, OBSERVATIONS, QUARANTINE, Candidate, Quote
from memdeck.notes.secrets import REDACTED, redact, redact_personal
from memdeck.wording import one_line, printable, shorten

_LONGEST_TITLE = 80


def findings_in(message: Message, context: str) -> dict[str, Candidate]:
    """By a hash that a fork's copy of the message shares."""
    signals = find_signals(message.text)
    if not signals:
        return {}
    # The whole message, since a secret's label may stand in another sentence or line.
    without_secrets = redact(message.text)
    redacted = redact_personal(without_secrets)
    if redacted != message.text:
        signals = find_signals(redacted)
    moment = message.timestamp or message.conversation
    return {
        _digest(moment, signal.sentence): _candidate(
            signal, message, context, without_secrets != message.text
        )
        for signal in signals
    }


def title_for(text: str) -> str:
    return shorten(one_line(text).rstrip(".!;: "), _LONGEST_TITLE) or "Untitled"


def _candidate(signal: Signal, message: Message, context: str, held_secret: bool) -> Candidate:
    said = redact_personal(redact(signal.sentence))  # joining its spaces may have made one whole
    box = INBOX if signal.is_strong else OBSERVATIONS
    return Candidate(
        title=title_for(said),
        text=said,
        type="decision" if signal.kind == "decision" else "rule",
        origin="inferred" if signal.is_strong else "observation",
        context=context,
        box=QUARANTINE if held_secret or REDACTED in said else box,
        quotes=[Quote(said, _day(message.timestamp), printable(message.conversation))],
    )


def _digest(moment: str, sentence: str) -> str:
    return hashlib.sha256(f"{moment} {sentence}".encode(errors="replace")).hexdigest()[:20]


def _day(timestamp: str) -> date:
    try:
        return datetime.fromisoformat(timestamp).astimezone().date()
    except (ValueError, OverflowError, OSError):
        return clock.today()
