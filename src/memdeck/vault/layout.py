"""The names of a vault's folders and files. No other code knows them."""

from dataclasses import dataclass
from enum import StrEnum


class Tier(StrEnum):
    SHORT_TERM = "short_term"
    LONG_TERM = "long_term"
    ARCHIVE = "archive"
    PROJECT = "project"
    PERSONAL = "personal"
    INBOX = "inbox"
    OTHER = "other"

    @property
    def label(self) -> str:
        return self.value.replace("_", "-")


@dataclass(frozen=True)
class Layout:
    name: str
    short_term: str = "Short-Term-Memory"
    long_term: str = "Long-Term-Memory"
    daily: str = "daily"
    archive: str = "Archive"
    discarded: str = "discarded"
    projects: str = "Projects"
    personal: str = "Personal"
    inbox: str = "Inbox"
    reviews: str = "Reviews"
    templates: str = "Templates"
    memory_index: str = "memory-index.md"
    state_file: str = "state.md"
    instructions: str = "instructions.md"
    project_index: str = "index.md"
    decisions: str = "decisions"
    backlog: str = "backlog.md"
    logs: str = "logs"
    log_index: str = "index.md"
    project_card: str = "project.yaml"
    pointed_to: tuple[str, ...] = ("constitution.md", "links", "specs", "prompts")
    profile: str = "profile.md"
    other_profiles: tuple[str, ...] = ("instructions.md", "identity/index.md")
    context_index: str = "INDEX.md"
    agent_files: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
    standing_names: tuple[str, ...] = ("todos", "todo", "index", "_index", "memory-index", "readme")


CONFIG_NAME = "contexts.json"
TIERS = Layout("tiers")
LAYOUTS = {layout.name: layout for layout in (TIERS,)}
