"""What a language contributes to finding rules: cues, and the wordings that cancel them."""

import re
from enum import Enum
from typing import Literal, NamedTuple

Kind = Literal["rule", "preference", "correction", "decision"]
_CLAUSE_START = r"(?:^|(?<=[,;:—–] )|(?<=\()|(?<= - )|(?<=\b(?:and|but) )|(?<=\b(?:so|но) )|(?<=\b[иа] ))"


class Force(Enum):
    OUTRIGHT = "says that it is meant to last, whatever else the sentence holds"
    STRONG = "lasts unless the sentence cancels it"
    WEAK = "may be about the task at hand only"


class Cue(NamedTuple):
    kind: Kind
    force: Force
    pattern: re.Pattern[str]


class Language(NamedTuple):
    cues: list[Cue]
    cancelling: re.Pattern[str]
    """A question, someone else's view, a supposition, or a wish for this once."""
    pointing: re.Pattern[str]
    """Points at the work at hand, which cancels a weak cue."""
    lead_in: re.Pattern[str]
    """A whole sentence that only announces the next one."""


def any_of(wordings: str) -> re.Pattern[str]:
    """A wording a line, matching whole words in lower case. `^` starts the sentence, and `~` a clause."""
    either = re.sub(r"\s*\n\s*", "|", wordings.strip()).replace("~", _CLAUSE_START)
    return re.compile(rf"(?<![\w'-])(?:{either})(?!(?<=\w)\w)")


def cue(kind: Kind, force: Force, wordings: str) -> Cue:
    return Cue(kind, force, any_of(wordings))


def words(listed: str) -> str:
    return f"(?:{'|'.join(listed.split())})"
