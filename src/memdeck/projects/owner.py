"""Who has marked a project as theirs to work on."""

import os
from pathlib import Path
from typing import Any

from memdeck.notes.header import read_header
from memdeck.notes.yaml_limits import limit_passed
from memdeck.projects.files import project_file
from memdeck.vault.context import Context
from memdeck.vault.header_block import HEADER_LIMIT, NOTHING
from memdeck.vault.text import CONFIG_LIMIT, UnreadableError, plain, read_text
from memdeck.vault.vault import Vault
from memdeck.wording import one_line

_KEYS = ("owner", "owners", "владелец")


def read_owner(vault: Vault, context: Context) -> str:
    path = project_file(context, vault.layout.project_card)
    if path and not os.path.isfile(path):
        path = project_file(context, str(Path(vault.layout.project_card).with_suffix(".yml")))
    if path is None or not os.path.isfile(path) or vault.hides(path):
        return ""
    return parse_owner(path, read_text(path, CONFIG_LIMIT))


def parse_owner(path: Path, text: str) -> str:
    """Read as frontmatter, with its limits, where one bad line does not cost the other keys."""
    if len(text.encode()) > HEADER_LIMIT:
        raise UnreadableError(path, f"is larger than {HEADER_LIMIT // 1024} KB", "Move its prose to a note.")
    keys = "\n".join(line for line in plain(text).split("\n") if not line.startswith(("---", "...", "%")))
    if cause := limit_passed(keys):
        raise UnreadableError(path, cause, "Make it simpler.")
    values = read_header(f"---\n{keys}\n---\n").values
    return ", ".join(dict.fromkeys(_texts([values.get(key) for key in _KEYS])))


def _texts(value: Any) -> list[str]:
    """An owner may be a name, a list of them, or a record with a name and an address."""
    if isinstance(value, dict | list):
        return [
            text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item)
        ]
    text = one_line(value or "")
    return [] if text.lower() in NOTHING else [text]
