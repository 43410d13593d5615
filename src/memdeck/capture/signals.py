"""The rules, preferences, corrections and decisions in a message, found by their wording."""

import hashlib
import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from memdeck import clock
from memdeck.capture.assent import is_assent, proposal_in
from memdeck.capture.cues import Force, Kind
from memdeck.capture.cursors import Cursor
from memdeck.capture.english import ENGLISH
from memdeck.capture.own_words import own_paragraphs, without_quoted
from memdeck.capture.replies import PROMPT
from memdeck.capture.russian import RUSSIAN
from memdeck.capture.transcript_reader import Message, reply_before
from memdeck.cards.candidate import Box, Candidate, Quote
from memdeck.secrets.scan import REDACTED, redact, redact_personal
from memdeck.wording import one_line, printable, shorten

_FEWEST_WORDS = 2
_FULL_CLAUSE = 4
_CYRILLIC = re.compile("[а-я]")
_POLITE_REQUEST = re.compile(
    r"(?:can|could|would|will) you (?:\w+ ){0,4}(?:always|never|stop|quit)\b"
    r"|можешь .*(?:всегда|больше не|перестать)"
)
_LONGEST_TITLE = 80


class Signal(NamedTuple):
    sentence: str
    kind: Kind
    is_strong: bool


def find_signals(message: str) -> list[Signal]:
    signals = [signal for said in own_paragraphs(message) for signal in _signals_in(said)]
    return [signal for signal in signals if len(signal.sentence.split()) >= _FEWEST_WORDS]


def _signals_in(paragraph: list[str]) -> Iterator[Signal]:
    """An opening like "From now on:" applies to the rest of its paragraph, and "No." to one sentence."""
    opening = ""
    for sentence in paragraph:
        signal = _signal_in(sentence) or (_signal_in(f"{opening} {sentence}") if opening else None)
        is_lead_in = _is_lead_in(sentence)
        if opening.endswith(":") and signal:
            is_bare = len(opening.split()) < _FULL_CLAUSE or _is_lead_in(opening)
            yield signal._replace(sentence=sentence if is_bare else f"{opening} {sentence}")
        elif sentence.endswith(":") and (signal or is_lead_in) and sentence is not paragraph[-1]:
            opening = sentence if signal else "Rule:"
        elif is_lead_in:
            opening = sentence
        else:
            yield from [signal._replace(sentence=sentence)] if signal else []
            opening = opening if opening.endswith(":") else ""


def _signal_in(sentence: str) -> Signal | None:
    text = _folded(sentence)
    languages = (RUSSIAN, ENGLISH) if _CYRILLIC.search(text) else (ENGLISH,)
    is_question = text.rstrip("!) ").endswith("?") and not _POLITE_REQUEST.match(text)
    if is_question or any(language.cancelling.search(text) for language in languages):
        forces = [Force.OUTRIGHT]
    elif any(language.pointing.search(text) for language in languages):
        forces = [Force.OUTRIGHT, Force.STRONG]
    else:
        forces = list(Force)
    for force in forces:
        for cue in (cue for language in languages for cue in language.cues if cue.force is force):
            if cue.pattern.search(text):
                return Signal(sentence, cue.kind, force is not Force.WEAK)
    return None


def _is_lead_in(sentence: str) -> bool:
    return any(language.lead_in.match(_folded(sentence)) for language in (ENGLISH, RUSSIAN))


def _folded(sentence: str) -> str:
    return without_quoted(sentence).lower().replace("ё", "е").replace("’", "'").replace("*", "")


def candidates_in(message: Message, context: str) -> dict[str, Candidate]:
    """Keyed by a hash that is the same for a forked conversation's copy of the message."""
    signals = find_signals(message.text)
    if not signals:
        return {}
    # The whole message, since a secret's label may stand in another sentence or line.
    without_secrets = redact(message.text)
    redacted = redact_personal(without_secrets)
    if redacted != message.text:
        signals = find_signals(redacted)
    moment, held_secret = message.timestamp or message.conversation, without_secrets != message.text
    return {_digest(moment, s.sentence): candidate_for(s, message, context, held_secret) for s in signals}


def agreed_to(message: Message, cursor: Cursor, context: str) -> dict[str, Candidate]:
    """For a bare "yes": the proposal that it answers."""
    is_bare = message.kind == PROMPT and is_assent(message.text)
    if not (proposal := is_bare and proposal_in(redact(reply_before(cursor)))):
        return {}
    signal = Signal(proposal.sentence, "rule" if proposal.is_rule else "decision", proposal.is_strong)
    digest = _digest(message.timestamp or message.conversation, signal.sentence)
    return {digest: candidate_for(signal, message, context, held_secret=False, quoted=message.text)}


def title_for(text: str) -> str:
    return shorten(one_line(text).rstrip(".!;: "), _LONGEST_TITLE) or "Untitled"


def candidate_for(
    signal: Signal, message: Message, context: str, held_secret: bool, quoted: str = ""
) -> Candidate:
    said = redact_personal(redact(signal.sentence))  # collapsing whitespace may have completed a secret
    box = Box.INBOX if signal.is_strong else Box.OBSERVATIONS
    return Candidate(
        title=title_for(said),
        text=said,
        type="decision" if signal.kind == "decision" else "rule",
        origin="inferred" if signal.is_strong else "observation",
        context=context,
        box=Box.QUARANTINE if held_secret or REDACTED in said else box,
        quotes=[Quote(printable(quoted) or said, _day(message.timestamp), printable(message.conversation))],
    )


def _digest(moment: str, sentence: str) -> str:
    return hashlib.sha256(f"{moment} {sentence}".encode(errors="replace")).hexdigest()[:20]


def _day(timestamp: str) -> date:
    try:
        return datetime.fromisoformat(timestamp).astimezone().date()
    except (ValueError, OverflowError, OSError):
        return clock.today()
