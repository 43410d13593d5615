"""Who has marked a project as theirs to work on."""

import os

from memdeck.notes.header import read_header
from memdeck.projects.state import project_folder
from memdeck.vault.context import Context
from memdeck.vault.paths import in_any_case
from memdeck.vault.text import CONFIG_LIMIT, plain, read_text
from memdeck.vault.vault import Vault
from memdeck.wording import one_line


def read_owner(vault: Vault, context: Context) -> str:
    folder = project_folder(context)
    path = folder and in_any_case(folder / vault.layout.project_card)
    if path is None or not os.path.isfile(path) or vault.hides(path):
        return ""
    text = plain(read_text(path, CONFIG_LIMIT)).replace("\N{NO-BREAK SPACE}", " ")
    lines = [line for line in text.split("\n") if not line.startswith(("---", "...", "%"))]
    # As frontmatter, where one bad line does not cost the other keys.
    header = read_header("\n".join(["---", *lines, "---", ""]))
    owner = header.values.get("owner")
    if isinstance(owner, dict):
        return one_line(", ".join(value for value in owner.values() if isinstance(value, str)))
    return header.text("owner") or one_line(", ".join(header.items("owner")))
