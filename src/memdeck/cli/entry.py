"""The entry point. A plain `w`, `brief` or `search` is answered here, without the cost of importing click."""

import gc
import io
import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from memdeck.errors import MemdeckError, explaining_os_errors

if TYPE_CHECKING:
    from memdeck.vault.vault import Vault


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # notes are UTF-8, whatever the locale says
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with explaining_os_errors():
            _run(sys.argv[1:])
            sys.stdout.flush()
    except MemdeckError as error:
        from memdeck.cli.output import complain

        complain(error)
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    if not _took_short_path(arguments):
        from memdeck.cli.app import app

        app(arguments, prog_name="memdeck")


def _took_short_path(arguments: list[str]) -> bool:
    """Takes only what it is sure of; anything else, mistakes included, is left to click."""
    words: list[str] = []
    values = {}
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("--config", "--cd-file", "-c") or (argument == "-n" and words):
            values[argument] = next(remaining, "")
        elif argument != "--json" or not words:
            words.append(argument)
    if not all(values.values()) or any(word.startswith("-") and word != "-" for word in words):
        return False
    config, context, limit = values.pop("--config", None), values.get("-c"), values.get("-n", "1")
    as_json = "--json" in arguments
    gc.disable()  # these make many objects and few cycles, and then the process ends
    match words:
        case ["w", name] if values.keys() <= {"--cd-file"}:
            from memdeck.cli.switching import switch_to

            switch_to(_vault(config), name, values.get("--cd-file"), as_json=as_json)
        case ["brief"] if values.keys() <= {"-c"}:
            from memdeck.cli.switching import print_brief

            print_brief(_vault(config), context, as_json=as_json)
        case ["search", _, *_] if values.keys() <= {"-c", "-n"} and _is_count(limit):
            _import_whoosh_without_http()
            from memdeck.cli.searching import print_search

            print_search(_vault(config), words[1:], context, int(values.get("-n", 0)), as_json=as_json)
        case _:
            gc.enable()
            return False
    gc.freeze()  # spares the collection at exit
    return True


def _import_whoosh_without_http() -> None:
    """whoosh.compat imports urllib.request, a twelfth of a search's time, for a name that nothing uses."""
    stand_in = ModuleType("urllib.request")
    vars(stand_in)["urlretrieve"] = None
    if sys.modules.setdefault(stand_in.__name__, stand_in) is stand_in:
        try:
            import whoosh.compat  # noqa: F401
        finally:
            del sys.modules[stand_in.__name__]


def _is_count(typed: str) -> bool:
    return typed.isdecimal() and len(typed) < 10 and int(typed) > 0


def _vault(config: str | None) -> "Vault":
    from memdeck.vault.config import load_vault

    return load_vault(config)
