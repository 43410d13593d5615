"""The pointer: a few lines in an agent's global instructions that say where the memory is."""

import os
import re
from functools import partial
from pathlib import Path

from memdeck.setup.connect.agents import Agent
from memdeck.setup.connect.launcher import Launcher
from memdeck.setup.connect.part import NotEditableError, Part
from memdeck.vault.text import line_end, with_lines_added

_START, _END = "<!-- memdeck: start -->", "<!-- memdeck: end -->"
_BLOCK = re.compile(rf"(?P<gap>^\r?\n)?(?P<block>{_START}.*?{_END})(?:\r?\n)?", re.S | re.M)
_TEXT = """\
## Memory

The person keeps a memory that they share with their agents, as Markdown files under:

    {root}

Reach it with the tools of the `memdeck` MCP server, or with this command (`--help` lists what it does):

    {command}

- A context's brief says where work stopped and what is next. If none was shown, get it with `brief`.
- Before asking the person to explain a topic, `search` for it. If nothing matches, ask; do not guess.
- As things come up, write them down with `note`, `backlog` and `decide`. When work ends, `save`.
- The person decides what becomes long-term. You may `propose` it; do not promote, archive or delete notes.
- Keep passwords and tokens out."""


def pointer_parts(agent: Agent, launcher: Launcher | None) -> list[Part]:
    overrides, usual = agent.instructions[:-1], agent.instructions[-1:]
    read = next(iter([*filter(_has_own_text, overrides), *usual]), None)
    return [
        Part(path, "pointer", _remove, partial(_add, launcher) if launcher and path == read else None)
        for path in agent.instructions
    ]


def _has_own_text(path: Path) -> bool:
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return is_readable and bool(_BLOCK.sub("", path.read_text("utf-8", "replace")).strip())


def _add(launcher: Launcher, text: str) -> str:
    block = "\n".join([_START, _TEXT.format(root=launcher.root, command=launcher.shell_line()), _END])
    if found := _find(text):
        return text[: found.start("block")] + block.replace("\n", line_end(text)) + text[found.end("block") :]
    return with_lines_added(text, ("\n" if text.strip() else "") + block + "\n")


def _remove(text: str) -> str:
    found = _find(text)
    if found is None:
        return text
    after = text[found.end() :]
    keeps_gap = after[:1].strip()  # or the paragraphs on either side would run together
    return text[: found.start("block") if keeps_gap else found.start()] + after


def _find(text: str) -> re.Match[str] | None:
    found = _BLOCK.search(text)
    if (text.count(_START), text.count(_END)) != ((1, 1) if found else (0, 0)):
        raise NotEditableError(f"does not have one {_START} followed by one {_END}")
    return found
