"""What an agent may see of a vault."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

from memdeck.errors import MemdeckError
from memdeck.vault.active import context_at, terminal_state, update_terminal
from memdeck.vault.caller import Caller
from memdeck.vault.context import SHARED, Context
from memdeck.vault.paths import glob_pattern
from memdeck.vault.vault import Place, Vault, working_directory

_CLAIM = re.compile(r"""(?im)^\W*context["']?\s*:[\s"'\[-]*([^\r\n"'\]#]*)""")
_HEADER_BYTES = 16_384


@dataclass(frozen=True)
class View(Vault):
    """The same paths, without what is private or lies outside the one context allowed."""

    source: Vault = field(kw_only=True, compare=False, repr=False)
    opened: frozenset[str] = frozenset()
    confined_to: str | None = None

    @property
    def whole(self) -> Vault:
        return self.source

    @property
    def hides_anything(self) -> bool:
        return bool(self.private or self._hidden_names)

    @cached_property
    def _hidden_names(self) -> frozenset[str]:
        if self.confined_to:
            return frozenset(c.name for c in self.contexts if c.name != self.confined_to)
        return frozenset(c.name for c in self.contexts if c.private) - self.opened

    @cached_property
    def _private_paths(self) -> re.Pattern[str] | None:
        return glob_pattern(self.private)

    def hides_context(self, context: Context | str) -> bool:
        named = self.named(context if isinstance(context, str) else context.name)
        return named is not None and named.name in self._hidden_names

    def hides(self, path: Path | str, claimed_by: str | None = None) -> bool:
        if not self.hides_anything:
            return False
        if claimed_by is None:
            claimed_by = self._claim_in(path) if self.source.place(path).context == SHARED else ""
        return self._hides_at(str(path), self.source.place(path, claimed_by))

    def _hides_at(self, path: str, place: Place) -> bool:
        if place.context in self._hidden_names:
            return True
        pattern = self._private_paths
        return bool(pattern and place.context not in self.opened and pattern.match(self.label(path)))

    def _claim_in(self, path: Path | str) -> str:
        with suppress(OSError), open(path, "rb") as file:
            names = _CLAIM.findall(file.read(_HEADER_BYTES).decode(errors="replace"))
            return str(names[0].strip()) if names else ""
        return ""

    def place(self, path: Path | str, claimed_by: str = "") -> Place:
        place = self.source.place(path, claimed_by)
        return place._replace(searched=False) if self._hides_at(str(path), place) else place

    def context(self, typed: str) -> Context:
        wanted = typed.strip().casefold()
        meant = [c for c in self.contexts if c.name.casefold() == wanted]
        meant = meant or [c for c in self.contexts if wanted in c.names]
        if meant and all(map(self.hides_context, meant)):
            raise self._refusal(f'The context "{typed}"', f"`/w {meant[0].name}`")
        return super().context(typed)

    def locate(self, typed: str | Path, *, must_exist: bool = True) -> Path:
        path = self.source.locate(typed, must_exist=must_exist)
        if self.hides(path / "_" if os.path.isdir(path) else path):
            raise self._refusal(str(typed), "`/w` with its context's name")
        return path

    def _refusal(self, what: str, command: str) -> MemdeckError:
        if self.confined_to:
            return MemdeckError(
                f"{what} is out of reach: this connection is confined to {self.confined_to}.",
                "The person can start the server without `-c`.",
            )
        return MemdeckError(
            f"{what} is private, and is not open to this conversation.",
            f"The person can open it by typing {command}, or by starting the agent in its directory.",
        )


def view_for(
    vault: Vault, caller: Caller, *, cwd: Path | None = None, confined_to: str | None = None
) -> Vault:
    """The first call of a conversation records `cwd` as where it started; later ones open nothing."""
    vault = vault.whole
    if not caller.is_agent and not confined_to:
        return vault
    only = vault.context(confined_to).name if confined_to else None
    opened = [only] if only else _opened(vault, caller, cwd)
    values = {each.name: getattr(vault, each.name) for each in fields(vault) if each.init}
    return View(**values, source=vault, opened=frozenset(opened), confined_to=only)


def open_for(vault: Vault, caller: Caller, context: Context | None) -> None:
    """For where a conversation starts (None is outside every context), and for a `/w` the person typed."""
    opened = _recorded(vault, caller) or []
    update_terminal(vault, caller, opened=sorted({*opened, *([context.name] if context else [])}))


def _opened(vault: Vault, caller: Caller, cwd: Path | None) -> list[str]:
    if _recorded(vault, caller) is None:
        with suppress(OSError):  # a start that cannot be recorded opens nothing, or else any `cd` would
            open_for(vault, caller, context_at(vault, cwd or working_directory()))
    return _recorded(vault, caller) or []


def _recorded(vault: Vault, caller: Caller) -> list[str] | None:
    opened = terminal_state(vault, caller).get("opened")
    return list(map(str, opened)) if isinstance(opened, list) else None
