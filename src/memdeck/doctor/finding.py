"""Findings: their kinds, levels and remedies, their fixes, and the order in which they are shown."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.hints import Action, Hint
from memdeck.notes.links import Link
from memdeck.vault.vault import Vault
from memdeck.wording import count


class Level(StrEnum):
    ERROR = "error"
    """Something is at risk, or does not work."""
    WARNING = "warning"
    INFO = "info"


class Kind(Enum):
    BAD_CONFIG = Level.ERROR, "A config that cannot be used", "Correct the file."
    SECRET = (
        Level.ERROR,
        "Secrets",
        "Take it out, and revoke it if it was ever committed. If it is none: `memdeck allow PATH`.",
    )
    INTERRUPTED = Level.ERROR, "Work that stopped half-way", Hint(Action.SYNC, " rolls it back.")
    LOST_FOLDER = Level.ERROR, "Memory folders that are gone", "Bring it back, or correct the config."
    UNREADABLE = (
        Level.ERROR,
        "Files that cannot be read",
        "Save it as UTF-8 text within the size limit. Until then, only its name is known.",
    )
    BROKEN_CONNECTION = Level.ERROR, "Agent connections that do not work", "Connect the agent again."
    BROKEN_MEANING = (
        Level.ERROR,
        "Search by meaning that does not work",
        Hint(Action.ENABLE_MEANING, " sets it up again."),
    )
    INVALID_CARD = Level.ERROR, "Invalid cards", "Correct its frontmatter."

    # What may cost notes comes first.
    NO_GIT = Level.WARNING, "Memory outside Git", Hint(Action.SET_REMOTE, " starts a repository, and pushes.")
    NO_REMOTE = (
        Level.WARNING,
        "Memory with no second copy",
        Hint("Make an empty private repository, then run ", Action.SET_REMOTE, "."),
    )
    UNPUSHED = Level.WARNING, "Commits that are only on this machine", Hint(Action.SYNC, " pushes them.")
    CONFLICT = (
        Level.WARNING,
        "Unsettled conflicts",
        Hint("Take what you need from it, then ", Action.DISCARD, " it."),
    )
    MISPLACED = Level.WARNING, "Not where the config expects it", "Rename it back, or correct the config."
    CONTRADICTING_CARDS = (
        Level.WARNING,
        "Cards that may contradict each other",
        "`memdeck card supersede OLD NEW` closes one. If both hold, link one to the other.",
    )
    CONFIG_SLIP = Level.WARNING, "Slips in the config", "Correct that key."
    OTHER_VAULT = Level.WARNING, "Agents that use another vault", "Connect the agent again."
    OLD_CONNECTION = Level.WARNING, "Connections that are out of date", "Connect the agent again."
    SILENT_HOOK = (
        Level.WARNING,
        "Agents whose hooks do not fire",
        "Restart the agent, and see in its /hooks that they are on and approved.",
    )
    DEAD_PATH = Level.WARNING, "Dead paths in the activity index", "Correct the path, or take its line out."
    UNKNOWN_ACTIVITY = (
        Level.WARNING,
        "Activities that are named but not described",
        Hint("Correct the name, or run ", Action.ADD_ACTIVITY, "."),
    )
    BAD_FRONTMATTER = Level.WARNING, "Frontmatter that cannot be parsed", "Correct it; bad keys are ignored."
    UNCLEAR_NOTE = Level.WARNING, "Files that are only partly understood", "Correct it in your editor."
    UNPORTABLE_NAME = (
        Level.WARNING,
        "Names that will break on another system",
        Hint(Action.MOVE_NOTE, " renames it and keeps its links."),
    )
    BROKEN_LINK = Level.WARNING, "Broken links", "Correct the link, or write the note that it waits for."
    MISSING_ATTACHMENT = Level.WARNING, "Missing attachments", "Bring the file back, or take the link out."
    NOT_FOLLOWED = (
        Level.WARNING,
        "Symlinks that are not followed",
        "Remove it, or put the files in its place.",
    )
    CROSS_CONTEXT_LINK = (
        Level.WARNING,
        "Indexes that link into another context",
        Hint("Take the link out, and relate the topics with ", Action.LINK_ACTIVITIES, "."),
    )
    STALE_CARD = Level.WARNING, "Volatile cards that are out of date", "Check it, then set `as_of` to today."
    STALE_STATE = (
        Level.WARNING,
        "States that are behind the work",
        Hint(Action.SAVE, " updates it; if it still holds, add a `--log`."),
    )
    OVER_BUDGET = (
        Level.WARNING,
        "Files over their line budget",
        "Agents read it at every start. Move detail to a note, a log or the backlog.",
    )
    SHORT_TERM_FULL = (
        Level.WARNING,
        "Too many short-term notes",
        Hint(Action.REVIEW, " walks you through them."),
    )
    NO_NEW_MEMORY = (
        Level.WARNING,
        "No new memory",
        Hint("Write down what you are on: ", Action.SAVE, " or ", Action.NEW_NOTE, "."),
    )

    HOOKS_FIRED = Level.INFO, "When each agent's hooks last fired", "Nothing, unless you have used it since."
    UNCOMMITTED = Level.INFO, "Edits that are not committed", Hint(Action.SYNC, " commits them.")
    MISSING_FOLDER = Level.INFO, "Empty folders that are not there", "Create it, or correct the config."
    NO_CONTEXT = Level.INFO, "Folders that have no context", Hint(Action.ADD_CONTEXT, " adds it.")
    UNLISTED_NOTE = Level.INFO, "Long-term notes that no index lists", "Link to it from an index."

    def __init__(self, level: Level, title: str, remedy: str) -> None:
        self.level = level
        self.title = title
        self.remedy = remedy

    @property
    def code(self) -> str:
        return self.name.lower().replace("_", "-")


CODES = [kind.code for kind in Kind]


class FixKind(Enum):
    REPOINT = auto()
    RENAME = auto()
    QUOTE = auto()
    SET_ID = auto()
    LIST = auto()
    MAKE_FOLDER = auto()


class Fix(NamedTuple):
    action: FixKind
    words: str
    target: Path
    """Where the link should lead, the new name, the index, or the file itself."""
    link: Link | None = None
    key: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    path: Path
    message: str
    """Follows the path, as in "PATH: links to x, which is not there"."""
    line: int | None = None
    fix: Fix | None = None
    advice: str = ""
    """Replaces the kind's usual remedy."""
    is_old: bool = False
    """A link that was dead when the vault was adopted, or has been for a month. Lists fold these."""

    @property
    def remedy(self) -> str:
        return self.advice or self.kind.remedy

    def place(self, vault: Vault) -> str:
        return vault.label(self.path) + (f":{self.line}" if self.line else "")

    def as_json(self) -> dict[str, Any]:
        return {
            "code": self.kind.code,
            "level": self.kind.level.value,
            "path": str(self.path),
            "line": self.line,
            "message": self.message,
            "remedy": self.remedy,
            "fixable": self.fix is not None,
            "fix": self.fix and self.fix.words,
            "old": self.is_old,
        }


class Group(NamedTuple):
    kind: Kind
    findings: list[Finding]

    @property
    def size(self) -> str:
        files, fixes = len({finding.path for finding in self.findings}), len(fixable(self.findings))
        spread = f" in {count(files, 'file')}" if files < len(self.findings) else ""
        share = "" if fixes == len(self.findings) else f"{fixes:,} "
        return f"{len(self.findings):,}{spread}" + (f", {share}fixable" if fixes else "")

    def first(self, most: int | None) -> list[Finding]:
        """Never leaves out just one, as the "and 1 more" line would take the same room."""
        return self.findings if most is None or len(self.findings) <= most + 1 else self.findings[:most]


def grouped(findings: Iterable[Finding]) -> list[Group]:
    """The worst kind first. Within one, the recent and then the fixable come first."""
    by_kind = defaultdict(list)
    for finding in sorted(findings, key=lambda f: (f.is_old, not f.fix, str(f.path), f.line or 0)):
        by_kind[finding.kind].append(finding)
    return [Group(kind, by_kind[kind]) for kind in Kind if kind in by_kind]


def fixable(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.fix]


def recent(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if not finding.is_old]


def old_links(findings: Iterable[Finding]) -> str:
    """The line that stands for the old ones, if there are any."""
    old = [finding.path for finding in findings if finding.is_old]
    return f"{count(len(old), 'old dead link')} in {count(len(set(old)), 'note')}" if old else ""


def tally(findings: Sequence[Finding]) -> str:
    levels, old = Counter(finding.kind.level for finding in recent(findings)), sum(f.is_old for f in findings)
    nouns = {Level.ERROR: "error", Level.WARNING: "warning", Level.INFO: "remark"}
    told = ", ".join(count(levels[level], noun) for level, noun in nouns.items() if levels[level])
    told = ", ".join(filter(None, [told, count(old, "old dead link") if old else ""]))
    return f"{told}." if told else "Nothing is wrong."
