"""The skills: thin shims that send the agent to memdeck."""

import json
import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memdeck.setup.connect.agents import Agent
from memdeck.setup.connect.launcher import Launcher
from memdeck.setup.connect.part import NotEditableError, Part

SWITCH, SPARE_SWITCH = "w", "memdeck-w"
_MARK = "<!-- Written by `memdeck connect`. Delete this line to make the file your own. -->"


class _Skill(NamedTuple):
    description: str
    hint: str
    commands: tuple[str, ...]
    """Those that the skill may run without asking."""
    with_shell: str
    with_tools: str
    afterwards: str


_SWITCHING = _Skill(
    "Switch to a context of the person's memory, and load where work stopped",
    "[context]",
    ("w", "contexts"),
    "Run this, with the context's name as one quoted word:\n\n    {memdeck} w NAME\n\n"
    "If no name was given, list them with `contexts` in place of `w NAME`, and ask.",
    "Call the memdeck server's `switch` tool with the context that the person named. If they named none, "
    "call `contexts`, and ask. If the server says that it is private, run:\n\n"
    "    {memdeck} brief -c NAME",
    "Then say in two or three lines where work stopped and what is next. From here on, name this context in "
    "every call to memdeck. If it is private, only the command can reach it, and not the MCP server.",
)
_SAVING = _Skill(
    "Save where work stopped to the person's memory. Use when they end a session or ask to save",
    "[what to stress]",
    ("save", "decide", "backlog", "brief"),
    "Run this, with each text quoted for the shell. Repeat --next and --blocker as needed, and leave out "
    "what has not changed:\n\n"
    "    {memdeck} save -c CONTEXT --now TEXT --next TEXT --blocker TEXT --log TEXT\n\n"
    "Record a lasting decision with `decide TITLE --why TEXT`, and a task for later with `backlog TEXT`. "
    "To save again after a refusal, add `--based-on` with the revision that it names.",
    "Call the memdeck server's `save` tool with how things stand, the next steps, the blockers and a short "
    "log. Record a lasting decision with `decide`, and a task for later with `backlog`.",
    "Write for an agent that has not seen this conversation. If the save is refused because the state has "
    "moved on, merge your text with the newer state and save again. Tell the person just what memdeck "
    "reported: saved, committed, pushed or not.",
)
_REVIEW = (
    "List the notes that wait, each with a suggestion:\n\n    {memdeck} review --list\n\n"
    "Add `-c NAME` if the person named a context. "
    "Take them one at a time: `show PATH` prints one. When the person has decided, run `promote`, "
    "`archive`, `keep` or `discard` with its path. `undo` takes back the last decision."
)
_REVIEWING = _Skill(
    "Walk the person through the weekly review of their short-term notes",
    "[context]",
    ("review", "show"),
    _REVIEW,
    _REVIEW,
    "The person makes every decision. Never promote, archive or discard a note on your own.",
)


def skill_parts(agent: Agent, folder: Path, launcher: Launcher | None, switch_name: str) -> list[Part]:
    skills = {
        SWITCH: _SWITCHING,
        SPARE_SWITCH: _SWITCHING,
        "memdeck-save": _SAVING,
        "memdeck-review": _REVIEWING,
    }
    parts = []
    for name, skill in skills.items():
        is_wanted = skill is not _SWITCHING or name == switch_name
        add = partial(_add, _text(agent, launcher, name, skill)) if launcher and is_wanted else None
        parts.append(Part(_file(folder, name), f"skill {name}", _remove, add))
    return parts


def own_switch(agent: Agent) -> Path | None:
    """The person's own /w, unless memdeck's shadows it already."""
    if agent.skills and os.path.lexists(skill := _file(agent.skills, SWITCH)):
        is_ours = os.path.isfile(skill) and os.access(skill, os.R_OK) and _MARK.encode() in skill.read_bytes()
        return None if is_ours else skill
    command = agent.commands and agent.commands / f"{SWITCH}.md"
    return command if command and os.path.lexists(command) else None


def can_be_shadowed(agent: Agent, own: Path) -> bool:
    """A command can; a skill would have to be overwritten."""
    return own.parent == agent.commands


def _file(folder: Path, name: str) -> Path:
    return folder / name / "SKILL.md"


def _text(agent: Agent, launcher: Launcher, name: str, skill: _Skill) -> str:
    header: dict[str, object] = {"name": name, "description": skill.description}
    if agent.shares_session_with_shell:
        header |= {
            "argument-hint": skill.hint,
            "disable-model-invocation": skill is not _SAVING,
            "allowed-tools": [f"Bash({launcher.shell_line(command)} *)" for command in skill.commands],
        }
        # Claude Code would take these in a path for the skill's arguments.
        memdeck = re.sub(r"\$(?=\d|ARGUMENTS)", r"\\$", launcher.shell_line())
        steps = ["The person's words: $ARGUMENTS", skill.with_shell.format(memdeck=memdeck)]
    else:
        steps = [skill.with_tools.format(memdeck=launcher.shell_line())]
    keys = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in header.items()]
    return "\n\n".join(["\n".join(["---", *keys, "---"]), *steps, skill.afterwards, _MARK]) + "\n"


def _add(wanted: str, text: str) -> str:
    if text and _MARK not in text:
        raise NotEditableError("is a skill of your own")
    return wanted


def _remove(text: str) -> str:
    return "" if _MARK in text else text
