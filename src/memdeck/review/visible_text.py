"""The text of a file that lists every context, without the lines that a view hides, and without secrets."""

import re
from pathlib import Path

from memdeck.activities.parse import parse_activities
from memdeck.activities.read import name_key, read_activities
from memdeck.notes.links import find_links
from memdeck.review.log import parse_decision, read_log
from memdeck.secrets.scan import redact
from memdeck.vault.paths import absolute
from memdeck.vault.privacy import AgentView
from memdeck.vault.text import plain
from memdeck.vault.vault import Vault

_HEADING = re.compile(r"(?m)^[ \t]*#{1,6}[ \t]")


def visible_text(vault: Vault, path: Path, text: str) -> str:
    text = redact(text) if isinstance(vault, AgentView) else text
    if not (isinstance(vault, AgentView) and vault.hides_anything and vault.lists_everything(path)):
        return text
    if path == vault.memory_index:
        return _index_text(vault, plain(text))
    if path.parent == vault.reviews:
        return _log_text(vault, plain(text))
    return _without_mentions(vault, path, plain(text), [])


def _index_text(view: AgentView, text: str) -> str:
    shown = {activity.name: activity for activity in read_activities(view).activities}
    names: list[str] = []
    for activity in reversed(parse_activities(text).activities):
        if activity.name not in shown:
            following = _HEADING.search(text, activity.end)
            text = text[: activity.start] + (text[following.start() :] if following else "")
            names += [activity.name, *activity.name.split("/")[:1]]
    return _without_mentions(view, view.memory_index, text, names)


def _without_mentions(view: AgentView, path: Path, text: str, names: list[str]) -> str:
    hidden = [
        name for context in view.whole.contexts if view.hides_context(context) for name in context.names
    ]
    keys = {f" {name_key(name)} " for name in (*names, *hidden)}

    def is_shown(line: str) -> bool:
        targets = [link.target for link in find_links(path, line) if "\0" not in link.target]
        paths = [absolute(target, base) for target in targets for base in (path.parent, view.root)]
        words = f" {name_key(line)} "
        return not any(key in words for key in keys) and not any(map(view.hides, paths))

    return "\n".join(filter(is_shown, text.split("\n")))


def _log_text(view: AgentView, text: str) -> str:
    """Keeps only headings and the decisions on notes that the view has: the rest may name a hidden one."""
    decisions = (decision for decision in read_log(view).decisions if decision.source)
    shown = {decision._replace(reason=""): decision for decision in decisions}
    lines = []
    for line in text.split("\n"):
        if line.startswith("# "):
            lines.append(f"{line}\n")
        elif (made := parse_decision(view, line)) and (made := shown.get(made._replace(reason=""))):
            lines.append(made.line(view))
    return "".join(lines)
