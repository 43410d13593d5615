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


def language(
    *,
    outright_rules: str,
    reproaches: str,
    decisions: str,
    rules: str,
    preferences: str,
    corrections: str,
    weak_decisions: str,
    weak_preferences: str,
    weak_corrections: str,
    weak_rules: str,
    cancelling: str,
    pointing: str,
    lead_ins: str,
) -> Language:
    """A language gives only its wordings: their kinds, forces and order are the same in all."""
    cues = [
        Cue("rule", Force.OUTRIGHT, any_of(outright_rules)),
        Cue("correction", Force.OUTRIGHT, any_of(reproaches)),
        Cue("decision", Force.STRONG, any_of(decisions)),
        Cue("rule", Force.STRONG, any_of(rules)),
        Cue("preference", Force.STRONG, any_of(preferences)),
        Cue("correction", Force.STRONG, any_of(corrections)),
        Cue("decision", Force.WEAK, any_of(weak_decisions)),
        Cue("preference", Force.WEAK, any_of(weak_preferences)),
        Cue("correction", Force.WEAK, any_of(weak_corrections)),
        Cue("rule", Force.WEAK, any_of(weak_rules)),
    ]
    return Language(cues, any_of(cancelling), any_of(pointing), any_of(lead_ins))


def words(listed: str) -> str:
    return f"(?:{'|'.join(listed.split())})"
