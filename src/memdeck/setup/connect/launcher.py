"""How an agent starts memdeck: by absolute paths, since its PATH and directory are not the person's."""

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from memdeck.vault.vault import Vault

_FOLDER_VARIABLES = ("MEMDECK_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


@dataclass(frozen=True)
class Launcher:
    words: tuple[str, ...]
    root: Path
    environment: dict[str, str]
    """A server may inherit none of these, and must still share the lock with every other memdeck."""

    @classmethod
    def of(cls, vault: Vault) -> "Launcher":
        folders = {name: os.environ[name] for name in _FOLDER_VARIABLES if os.environ.get(name)}
        return cls(
            (*_program(), "--config", str(vault.config)),
            vault.root,
            {name: str(Path(folder).expanduser().absolute()) for name, folder in folders.items()},
        )

    def shell_line(self, *arguments: str) -> str:
        return shlex.join([*self.words, *arguments])


def _program() -> list[str]:
    """Symlinks stay unresolved: the one that pipx or uv made outlives an upgrade."""
    for script in (Path(sys.argv[0]), Path(sys.executable).with_name("memdeck")):
        if script.stem == "memdeck" and script.is_file():
            return [os.path.abspath(script)]
    return [sys.executable, "-P", "-m", "memdeck"]
