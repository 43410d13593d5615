"""The rules, preferences, corrections and decisions in a message, found by their wording."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdeck.capture.cues import Force, Kind
from memdeck.capture.english import ENGLISH
from memdeck.capture.own_words import own_paragraphs, without_quoted
from memdeck.capture.russian import RUSSIAN

_FEWEST_WORDS = 2
_FULL_CLAUSE = 4
_CYRILLIC = re.compile("[а-я]")
_POLITE_REQUEST = re.compile(
    r"(?:can|could|would|will) you (?:\w+ ){0,4}(?:always|never|stop|quit)\b"
    r"|можешь .*(?:всегда|больше не|перестать)"
)


class Signal(NamedTuple):
    sentence: str
    kind: Kind
    is_strong: bool


def find_signals(message: str) -> list[Signal]:
    signals = [signal for said in own_paragraphs(message) for signal in _signals_in(said)]
    return [signal for signal in signals if not _is_short(signal.sentence, _FEWEST_WORDS)]


def _signals_in(paragraph: list[str]) -> Iterator[Signal]:
    """An opening like "From now on:" speaks for the rest of its paragraph, and "No." for one sentence."""
    opening = ""
    for sentence in paragraph:
        signal = _signal_in(sentence) or (_signal_in(f"{opening} {sentence}") if opening else None)
        is_lead_in = _is_lead_in(sentence)
        if opening.endswith(":") and signal:
            is_bare = _is_short(opening, _FULL_CLAUSE) or _is_lead_in(opening)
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


def _is_short(sentence: str, fewest_words: int) -> bool:
    return len(sentence.split()) < fewest_words


def _folded(sentence: str) -> str:
    return without_quoted(sentence).lower().replace("ё", "е").replace("’", "'").replace("*", "")
