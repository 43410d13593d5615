"""What memdeck keeps on this machine, outside every vault: settings, state and caches."""

import json
import marshal
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from zlib import crc32

from memdeck import __version__
from memdeck.vault.json_parse import parse_object
from memdeck.vault.paths import real
from memdeck.vault.text import CONFIG_LIMIT, plain, read_text

Kind = Literal["config", "state", "cache"]
_XDG_DEFAULTS = {"config": ".config", "state": ".local/state", "cache": ".cache"}
CACHE_FORMAT = f"{__version__}/{sys.implementation.cache_tag}/3"
"""Raise its number whenever a reader of notes gives other results, so that the caches are rebuilt."""
_FORGET_AFTER_SECONDS = 60 * 24 * 3600


def folder(kind: Kind) -> Path:
    if home := os.environ.get("MEMDECK_HOME"):
        return Path(home).expanduser().absolute() / kind
    base = os.environ.get(f"XDG_{kind.upper()}_HOME") or Path.home() / _XDG_DEFAULTS[kind]
    return Path(base) / "memdeck"


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def read_state(path: Path) -> dict[str, Any]:
    """For state that is safe to lose: a missing or damaged file reads as empty."""
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(state := json.loads(path.read_bytes()), dict):
            return state
    return {}


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(state, indent=2).encode() + b"\n")


def forget_old_files(state_folder: Path) -> None:
    for path in state_folder.iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _FORGET_AFTER_SECONDS:
                path.unlink()


def read_cache(path: Path) -> Any:
    """None where the cache is missing, damaged or another version's."""
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:4] == _checksum(data := memoryview(stored)[4:]):
            return marshal.loads(data)
    return None


def write_cache(path: Path, value: Any) -> None:
    with suppress(OSError):  # a cache that cannot be saved only costs time
        write_atomically(path, as_cache(value))


def as_cache(value: Any) -> bytes:
    """What `read_cache` reads."""
    data = marshal.dumps(value)
    return _checksum(data) + data


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data, crc32(CACHE_FORMAT.encode())).to_bytes(4)


def settings_file() -> Path:
    return folder("config") / "settings.json"


def read_settings() -> dict[str, Any]:
    """Keys are in lower case."""
    settings = parse_object(settings_file(), _settings_text(), "{}")
    return {key.lower(): value for key, value in settings.items()}


def update_settings(**values: Any) -> None:
    """Keeps the file's other bytes, and a symlink: people edit it and link it to their dotfiles."""
    from memdeck.vault.json_edit import with_value

    path, text = settings_file(), _settings_text()
    parse_object(path, text, "{}")
    for key, value in values.items():
        text = with_value(text, [key], value)
    # A path that is not UTF-8 becomes JSON's own \u escapes.
    write_atomically(real(path), text.encode(errors="backslashreplace"))


def _settings_text() -> str:
    path = settings_file()
    text = read_text(path, CONFIG_LIMIT) if os.path.exists(path) else ""
    return text if plain(text).strip() else "{}\n"
