"""What memdeck keeps on this machine, outside every vault: settings, state and caches."""

import json
import marshal
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from memdeck import __version__
from memdeck.errors import MemdeckError

Kind = Literal["config", "state", "cache"]
_XDG_DEFAULTS = {"config": ".config", "state": ".local/state", "cache": ".cache"}
CACHE_FORMAT = f"{__version__}/{sys.implementation.cache_tag}/1"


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
    """Small state that can be done without: a damaged file reads as empty."""
    with suppress(OSError, ValueError):
        if isinstance(state := json.loads(path.read_bytes()), dict):
            return state
    return {}


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(state, indent=2).encode() + b"\n")


def read_cache(path: Path) -> Any:
    """None where the cache is missing, damaged or another version's."""
    with suppress(OSError, ValueError, EOFError, TypeError):
        written_by, value = marshal.loads(path.read_bytes())
        if written_by == CACHE_FORMAT:
            return value
    return None


def write_cache(path: Path, value: Any) -> None:
    with suppress(OSError):  # a cache that cannot be saved only costs time
        write_atomically(path, marshal.dumps((CACHE_FORMAT, value)))


def settings_file() -> Path:
    return folder("config") / "settings.json"


def read_settings() -> dict[str, Any]:
    path = settings_file()
    try:
        settings = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise MemdeckError(f"{path} is not valid JSON: {error}.", "Correct it, or delete it.") from error
    if not isinstance(settings, dict):
        raise MemdeckError(f"{path} must hold a JSON object.", "Correct it, or delete it.")
    return settings


def update_settings(**values: Any) -> None:
    write_state(settings_file(), read_settings() | values)
