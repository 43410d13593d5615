"""Finding and reading contexts.json."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from memdeck.errors import MemdeckError
from memdeck.vault import machine
from memdeck.vault.context import SHARED, Context
from memdeck.vault.layout import CONFIG_NAME, LAYOUTS, TIERS, Layout
from memdeck.vault.paths import absolute, is_note, real
from memdeck.vault.text import BOM, CONFIG_LIMIT, read_text
from memdeck.vault.vault import Vault, working_directory
from memdeck.wording import shorten, with_tilde

DEFAULT_STALE_DAYS = 90
_UNSET_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
T = TypeVar("T")


class NoVaultError(MemdeckError):
    def __init__(self) -> None:
        super().__init__(
            "No vault is set up yet.",
            "`memdeck init` makes one, `memdeck init --config FILE` uses an existing "
            f"{CONFIG_NAME}, and `memdeck demo` opens a sample.",
        )


def find_config(given: str | Path | None = None) -> Path:
    named = given or os.environ.get("MEMDECK_CONFIG") or machine.read_settings().get("config")
    if not named:
        raise NoVaultError
    path = absolute(str(named), working_directory())
    if path.is_dir():
        path /= CONFIG_NAME
    if not path.exists():
        raise MemdeckError(
            f"{with_tilde(path)} does not exist.",
            "If it has moved, run `memdeck init --config FILE`; `memdeck init DIR` makes a new vault.",
        )
    return path


def load_vault(given: str | Path | None = None) -> Vault:
    config = find_config(given)
    return parse_vault(config, read_text(config, CONFIG_LIMIT))


def parse_vault(config: Path, text: str) -> Vault:
    top = _Section(config, "", _parse_json(config, text))
    layout_name = top.text("layout").casefold() or TIERS.name
    if layout_name not in LAYOUTS:
        raise top.wrong("layout", f"one of {', '.join(LAYOUTS)}")
    layout = LAYOUTS[layout_name]
    if top.get("contexts") is None:
        raise top.wrong("contexts", 'an object such as {"blog": {"directory": "~/blog"}}')
    listed = top.section("contexts")
    entries = {name: listed.section(name) for name in listed.values}

    stated_root = top.path("root", config.parent)
    paths = _Paths(stated_root, stated_root) if stated_root else _implied(entries, config.parent, layout)
    root = paths.root
    index_places = [root / layout.memory_index, config.parent / layout.memory_index]
    stale_days = top.typed("stale_days", int, "a number of days", DEFAULT_STALE_DAYS)
    if stale_days < 1:
        raise top.wrong("stale_days", "a number of days")
    return Vault(
        config=config,
        root=root,
        layout=layout,
        configured=tuple(_context(name, entry, paths, layout) for name, entry in entries.items()),
        memory_index=paths.memory(top, "memory_index")
        or next(filter(os.path.lexists, index_places), index_places[0]),
        archive=paths.memory(top, "archive") or root / layout.archive,
        personal=paths.memory(top, "personal") or root / layout.personal,
        inbox=paths.memory(top, "inbox") or root / layout.inbox,
        ignore=top.texts("ignore"),
        private=top.texts("private"),
        mirrors=top.texts("mirrors"),
        stale_days=stale_days,
    )


def _parse_json(config: Path, text: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: set[str] = set()
        for key, _ in pairs:
            if key.casefold() in seen:
                raise MemdeckError(f'{with_tilde(config)}: "{key}" appears twice.', "Rename or remove one.")
            seen.add(key.casefold())
        return dict(pairs)

    text = text.removeprefix(BOM)
    if not text.strip():
        raise MemdeckError(f"{with_tilde(config)} is empty.", 'Restore it, or start from {"contexts": {}}.')
    try:
        values = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        position, cause = _json_mistake(text, error)
        line = text.count("\n", 0, position) + 1
        raise MemdeckError(f"{with_tilde(config)}, line {line}: {cause}.", "Correct that line.") from error
    except (RecursionError, ValueError) as error:
        raise MemdeckError(f"{with_tilde(config)} cannot be read: {error}.", "Correct the file.") from error
    if not isinstance(values, dict):
        raise MemdeckError(f"{with_tilde(config)} must hold a JSON object.", 'Start from {"contexts": {}}.')
    return values


def _json_mistake(text: str, error: json.JSONDecodeError) -> tuple[int, str]:
    before, after = text[: error.pos].rstrip(), text[error.pos :]
    if before.endswith(",") and after.startswith(("}", "]")):
        return len(before), "a trailing comma, which JSON does not allow"
    if after.startswith(("//", "/*", "#")):
        return error.pos, "a comment, which JSON does not allow"
    if after.startswith(("'", "“", "«")):
        return error.pos, 'JSON needs straight double quotes (")'
    if after.startswith("```"):
        return error.pos, "a Markdown code fence, which is no part of the JSON"
    if "escape" in error.msg:
        return error.pos, "a lone backslash; write a path with /"
    if after[:1].isspace() and after[0] not in " \t\r\n":
        return error.pos, "a non-breaking space, as copying from a web page leaves"
    if "',' delimiter" in error.msg:
        return len(before), "a comma is missing" if after else "a closing brace is missing"
    return error.pos, f"not valid JSON ({error.msg.removesuffix(' at')})"


@dataclass(frozen=True)
class _Section:
    """One JSON object of the config, whose errors name the key."""

    config: Path
    trail: str
    values: dict[str, Any]

    def get(self, key: str) -> Any:
        if key in self.values:
            return self.values[key]
        return next((value for name, value in self.values.items() if name.casefold() == key), None)

    def wrong(self, key: str, expected: str) -> MemdeckError:
        value = self.get(key)
        found = "missing" if value is None else shorten(json.dumps(value, ensure_ascii=False), 60)
        return MemdeckError(
            f"{with_tilde(self.config)}: {self.trail}{key} is {found}.", f"Make it {expected}."
        )

    def typed(self, key: str, kind: type[T], expected: str, default: T) -> T:
        value = self.get(key)
        if value is not None and type(value) is not kind:
            raise self.wrong(key, expected)
        return default if value is None else value

    def text(self, key: str, expected: str = "text in quotes") -> str:
        text = self.typed(key, str, expected, "").strip()
        if _HALF_CHARACTER.search(text):
            raise self.wrong(key, f"{expected}, without half of a \\u escape pair")
        return text

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.get(key)
        items = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise self.wrong(key, "a list of texts in quotes")
        return tuple(items)

    def section(self, key: str) -> "_Section":
        return _Section(self.config, f"{self.trail}{key}.", self.typed(key, dict, "an object in braces", {}))

    def each(self, key: str) -> list["_Section"]:
        """A key that may hold a list, as one section for each of its values."""
        value = self.get(key)
        items = value if isinstance(value, list) else [value]
        return [_Section(self.config, self.trail, {key: item}) for item in items]

    def path(self, key: str, base: Path, *, written_to: bool = True) -> Path | None:
        written = os.path.expandvars(self.text(key, "a path in quotes, or null"))
        if "\0" in written:
            raise self.wrong(key, "a path in quotes, or null")
        path = absolute(written, base) if written else None
        if path and written_to and (unset := _UNSET_VARIABLE.search(written)) and not path.exists():
            raise self.wrong(key, f"a path without ${unset[1]}, or set that variable")
        return path


@dataclass(frozen=True)
class _Paths:
    base: Path
    root: Path

    def memory(self, section: _Section, key: str) -> Path | None:
        """A path that reaches the root through a symlink is spelled from the root, like all others."""
        path = section.path(key, self.base)
        if path is None or path.is_relative_to(self.root):
            return path
        twin = next((above for above in (path, *path.parents) if real(above) == real(self.root)), None)
        return self.root / path.relative_to(twin) if twin else path

    def tier(self, memory: _Section, key: str, usual: list[Path]) -> list[Path]:
        """`null` is the shared folder; a key that is left out is the layout's custom."""
        if key not in map(str.casefold, memory.values):
            return usual
        return [path for item in memory.each(key) if (path := self.memory(item, key))]


def _implied(entries: dict[str, _Section], beside: Path, layout: Layout) -> _Paths:
    """A root that relative paths imply cannot be what they start from: that is the file's own folder."""
    for entry in entries.values():
        tiers = ("short_term", "long_term") if layout is TIERS else ()
        listed = [(key, item) for key in tiers for item in entry.section("memory").each(key)]
        for key, memory in listed:
            if path := memory.path(key, beside):
                is_relative = not memory.text(key).startswith(("~", "$", path.anchor))
                for folder in (path, *path.parents):
                    if folder.name in (layout.short_term, layout.long_term):
                        return _Paths(beside if is_relative else folder.parent, folder.parent)
    return _Paths(beside, beside)


def _context(name: str, entry: _Section, paths: _Paths, layout: Layout) -> Context:
    if not name.strip(". ") or re.search(r"[/\\\x00-\x1f]", name) or _HALF_CHARACTER.search(name):
        raise MemdeckError(
            f"{with_tilde(entry.config)}: {name!r} cannot name a context, as it cannot name a folder.",
            "Use a name without slashes; `group` puts contexts together.",
        )
    memory = entry.section("memory")
    other_name = entry.text("name")
    usual_project = paths.root / layout.projects / (f"{name}.md" if layout.has_cards else name)
    project = paths.memory(memory, "project") or usual_project
    has_card = layout.has_cards and is_note(project)
    own_short = [project / folder for folder in layout.own_short_term]
    own_long = [layout.folder_of_card(project)] if has_card else [project / f for f in layout.own_long_term]
    is_shared = name.casefold() == SHARED
    short_term = paths.tier(memory, "short_term", [] if is_shared else own_short)
    long_term = paths.tier(memory, "long_term", [] if is_shared else own_long)
    return Context(
        name=SHARED if is_shared else name,
        description=entry.text("description"),
        directory=entry.path("directory", paths.base, written_to=False),
        short_term=next(iter(short_term), None),
        long_term=next(iter(long_term), None),
        more_short_term=tuple(short_term[1:]),
        more_long_term=tuple(long_term[1:]),
        project=project,
        has_card=has_card,
        aliases=(*entry.texts("aliases"), *([other_name] if other_name not in ("", name) else [])),
        group=entry.text("group"),
        private=entry.typed("private", bool, "true or false, without quotes", False),
    )
