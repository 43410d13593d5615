"""The MCP server's entry, in JSON or TOML settings."""

import json
import re
import tomllib
from functools import partial
from typing import Any

from memdeck.setup.connect.agents import Agent
from memdeck.setup.connect.json_settings import container_at, with_nested, without_nested
from memdeck.setup.connect.launcher import Launcher
from memdeck.setup.connect.part import SETTINGS_LIMIT, NotEditableError, Part
from memdeck.vault.text import BOM, UnreadableError, line_end, read_text, with_lines_added

_NAME = "memdeck"
_MARK = "MEMDECK_AGENT"
"""In the entry's environment. An entry without it is the person's own."""
_JSON_TRAIL = ["mcpServers", _NAME]
_STARTUP_SECONDS = 30
# Up to its last setting: comments below that belong to what follows.
_TOML_TABLE = re.compile(
    rf"(?:^\r?\n)?^\[mcp_servers\.{_NAME}[.\]].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*", re.M
)
Entry = dict[str, Any]


def server_part(agent: Agent, launcher: Launcher | None) -> Part:
    is_toml = agent.servers.suffix == ".toml"
    add, remove = (_add_to_toml, _remove_from_toml) if is_toml else (_add_to_json, _remove_from_json)
    if launcher is None:
        return Part(agent.servers, "MCP server", remove)
    program, *arguments = launcher.words
    entry = {
        **({"type": "stdio"} if agent.name in ("claude", "cursor") else {}),
        "command": program,
        "args": [*arguments, "mcp"],
        "env": {_MARK: agent.name, **launcher.environment},
    }
    return Part(agent.servers, "MCP server", remove, partial(add, entry))


def server_command(agent: Agent, text: str) -> list[str]:
    """Empty where the settings have no entry of memdeck's."""
    is_toml = agent.servers.suffix == ".toml"
    entry = _read_toml(text)[0] if is_toml else container_at(text, _JSON_TRAIL, dict)
    if not (entry and _is_ours(entry)):
        return []
    arguments = entry["args"] if isinstance(entry.get("args"), list) else []
    return list(map(str, [entry.get("command"), *arguments]))


def has_server(agent: Agent) -> bool:
    try:
        return bool(server_command(agent, read_text(agent.servers, SETTINGS_LIMIT)))
    except (NotEditableError, UnreadableError):
        return False


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("env"), dict) and _MARK in entry["env"]


def _updates(present: Entry, wanted: Entry) -> Entry:
    """What the person added to the entry stays: other keys, and options such as --read-only."""
    if not _is_ours(present):
        raise NotEditableError(f'has a server named "{_NAME}" that `connect` did not add')
    arguments = present["args"] if isinstance(present.get("args"), list) else []
    options = arguments[arguments.index("mcp") + 1 :] if "mcp" in arguments else []
    merged = wanted | {"args": wanted["args"] + options, "env": present["env"] | wanted["env"]}
    return {key: value for key, value in merged.items() if present.get(key) != value}


def _add_to_json(entry: Entry, text: str) -> str:
    present = container_at(text, _JSON_TRAIL, dict)
    if not present:
        return with_nested(text, _JSON_TRAIL, entry)
    for key, value in _updates(present, entry).items():
        text = with_nested(text, [*_JSON_TRAIL, key], value)
    return text


def _remove_from_json(text: str) -> str:
    return without_nested(text, _JSON_TRAIL) if _is_ours(container_at(text, _JSON_TRAIL, dict)) else text


def _add_to_toml(entry: Entry, text: str) -> str:
    present, others = _read_toml(text)
    if present is None:
        # Loading the MCP SDK on a busy machine can outlast Codex's default of ten seconds.
        expected = entry | {"startup_timeout_sec": _STARTUP_SECONDS}
    elif updates := _updates(present, entry):
        expected, text = present | updates, _remove_from_toml(text)
    else:
        return text
    lines = [f"[mcp_servers.{_NAME}]", *(_toml_pair(*pair) for pair in expected.items()), ""]
    gap = "\n" if text.strip() else ""
    return _checked_toml(with_lines_added(text, gap + "\n".join(lines)), expected, others)


def _remove_from_toml(text: str) -> str:
    present, others = _read_toml(text)
    if not _is_ours(present):
        return text
    rest = _TOML_TABLE.sub("", text)
    if _TOML_TABLE.match(text):
        rest = rest.removeprefix(line_end(text))
    return _checked_toml(rest, None, others)


def _read_toml(text: str) -> tuple[Entry | None, Entry]:
    """memdeck's entry, and everything else."""
    try:
        settings = tomllib.loads(text.removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NotEditableError(f"is not valid TOML ({error})") from error
    servers = settings.setdefault("mcp_servers", {})
    if not isinstance(servers, dict):
        raise NotEditableError('has an unexpected shape at "mcp_servers"')
    return servers.pop(_NAME, None), settings


def _checked_toml(text: str, entry: Entry | None, others: Entry) -> str:
    """The edit is made on text, to keep comments, so the parser must confirm it."""
    try:
        if _read_toml(text) == (entry, others):
            return text
    except NotEditableError:
        pass
    raise NotEditableError('writes "mcp_servers" in a form that memdeck cannot edit')


def _toml_pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _toml_value(key)} = {_toml_value(value)}"


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_toml_pair(*pair) for pair in value.items())} }}"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", r"\u007f")
