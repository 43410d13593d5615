"""The entry point. A plain `w` or `brief` is answered here, without the cost of importing click."""

import io
import os
import sys

from memdeck.errors import MemdeckError, explaining_os_errors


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
    words, values = [], {}
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("--config", "--cd-file", "-c"):
            values[argument] = next(remaining, "")
        elif argument != "--json":
            words.append(argument)
    if not all(values.values()) or any(word.startswith("-") and word != "-" for word in words):
        return False
    is_switch = len(words) == 2 and words[0] == "w" and "-c" not in values
    if not is_switch and (words != ["brief"] or "--cd-file" in values):
        return False

    from memdeck.cli.switching import print_brief, switch_to
    from memdeck.vault.config import load_vault

    vault, as_json = load_vault(values.get("--config")), "--json" in arguments
    if is_switch:
        switch_to(vault, words[1], values.get("--cd-file"), as_json=as_json)
    else:
        print_brief(vault, values.get("-c"), as_json=as_json)
    return True
