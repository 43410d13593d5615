"""The hooks' entries, in the JSON shape that Claude Code, Codex and Gemini CLI share."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memdeck.setup.connect.agents import Agent
from memdeck.setup.connect.json_settings import container_at, with_nested, without_nested
from memdeck.setup.connect.launcher import Launcher
from memdeck.setup.connect.part import Part
from memdeck.vault.json_edit import Trail, value_at, with_value

_TIMEOUT_SECONDS = 10
_SWITCH_ONLY = "--switch-only"
_OURS = re.compile(rf"memdeck.* --config .* hook \w+ --agent \w+( {_SWITCH_ONLY})?", re.S)


def hooks_part(agent: Agent, path: Path, launcher: Launcher | None, keywords: bool | None) -> Part:
    """`keywords` turns the prompt hook's keyword matching on or off; None leaves it as it is."""
    add = partial(_add, agent, launcher, keywords) if launcher else None
    return Part(path, "hooks", partial(_remove, agent), add)


def hook_commands(agent: Agent, text: str) -> list[str]:
    return [command for event in agent.events.values() for _, command in _our_handlers(text, event)]


def _add(agent: Agent, launcher: Launcher, keywords: bool | None, text: str) -> str:
    for hook, event in agent.events.items():
        trail, present = next(_our_handlers(text, event), (None, _SWITCH_ONLY))
        matches_keywords = not present.endswith(_SWITCH_ONLY) if keywords is None else keywords
        options = [_SWITCH_ONLY] if hook == "prompt" and not matches_keywords else []
        command = launcher.shell_line("hook", hook, "--agent", agent.name, *options)
        if trail is None:
            timeout = _TIMEOUT_SECONDS * agent.timeout_units_per_second
            group = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
            text = with_nested(text, ["hooks", event, len(container_at(text, ["hooks", event], list))], group)
        elif present != command:
            text = with_value(text, [*trail, "command"], command)
    return text


def _remove(agent: Agent, text: str) -> str:
    for event in agent.events.values():
        for trail, _ in reversed(list(_our_handlers(text, event))):
            is_alone = len(value_at(text, trail[:-1])) == 1
            text = without_nested(text, trail[:-2] if is_alone else trail)
    return text


def _our_handlers(text: str, event: str) -> Iterator[tuple[Trail, str]]:
    for group_at, group in enumerate(container_at(text, ["hooks", event], list)):
        handlers = group.get("hooks") if isinstance(group, dict) else None
        for at, handler in enumerate(handlers if isinstance(handlers, list) else []):
            command = str(handler.get("command")) if isinstance(handler, dict) else ""
            if (found := _OURS.search(command)) and found.end() == len(command):
                yield ["hooks", event, group_at, "hooks", at], command
