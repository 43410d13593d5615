"""The entry point. `hook`, and the plain forms of the commands in fast_path.py, need no click."""

import gc
import os
import sys

from memdeck import api
from memdeck.cli import streams
from memdeck.cli.fast_path import (
    print_brief,
    print_search,
    print_shell_code,
    print_tasks,
    print_today,
    switch_to,
)
from memdeck.errors import MemdeckError, os_errors_as_messages


def main() -> None:
    try:
        _restart_if_paths_are_not_utf8()
        streams.prepare()
        gc.set_threshold(200_000)  # a command on a large vault makes many objects and few cycles
        status = _run(sys.argv[1:])
        gc.freeze()  # spares the collection at exit
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(130)


def _restart_if_paths_are_not_utf8() -> None:
    """Python fixes the encoding of file names as it starts. The variable reaches index workers too."""
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})


def _run(arguments: list[str]) -> int:
    if _ran_hook(arguments):
        return 0
    if api.Caller.of_this_shell().is_agent:
        streams.mask_secrets()
    try:
        with os_errors_as_messages():
            try:
                _dispatch(arguments)
            except SystemExit as leaving:  # which is how click ends, even when all is well
                if leaving.code:
                    raise
        streams.check_delivery()
    except MemdeckError as error:
        from memdeck.cli.output import complain

        complain(error)
        return 1
    return 0


def _dispatch(arguments: list[str]) -> None:
    match arguments:
        case ["__complete", shell, first, *others]:
            from memdeck.cli.tab import print_completions

            print_completions(shell, [first, *others])
        case _ if not _took_fast_path(arguments):
            from memdeck.cli.app import app

            app(arguments, prog_name="memdeck")


def _ran_hook(arguments: list[str]) -> bool:
    """Mistakes included, since click would answer them with the exit code that blocks an agent."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("--config", "--context", "-c") else 1
    if arguments[at : at + 1] != ["hook"]:
        return False
    gc.disable()
    from memdeck.hooks.run import run_hook

    run_hook(arguments[:at] + arguments[at + 1 :])
    gc.freeze()
    return True


def _took_fast_path(arguments: list[str]) -> bool:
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
    config, context = values.pop("--config", None), values.get("-c")
    as_json = "--json" in arguments
    gc.disable()  # these make many objects and few cycles, and then the process ends
    match words:
        case ["w", name] if values.keys() <= {"--cd-file"}:
            switch_to(api.Memory.open(config), name, values.get("--cd-file"), as_json=as_json)
        case ["brief"] if values.keys() <= {"-c"}:
            print_brief(api.Memory.open(config), context, as_json=as_json)
        case ["today"] if not values:
            print_today(api.Memory.open(config), as_json=as_json)
        case ["tasks"] if values.keys() <= {"-c"}:
            print_tasks(api.Memory.open(config), context, as_json=as_json)
        case ["search", _, *_] if values.keys() <= {"-c", "-n"} and _is_count(values.get("-n", "1")):
            print_search(
                api.Memory.open(config),
                words[1:],
                context,
                as_json=as_json,
                limit=int(values.get("-n", api.DEFAULT_HITS)),
            )
        case ["shell-init", "bash" | "zsh" | "fish" as shell] if not (values or as_json):
            print_shell_code(shell, config)
        case [] if values.keys() <= {"-c"}:
            from memdeck.cli.launch import open_app

            gc.enable()
            open_app(config, context)
        case _:
            gc.enable()
            return False
    gc.freeze()  # spares the collection at exit
    return True


def _is_count(typed: str) -> bool:
    return typed.isdecimal() and len(typed) < 10 and int(typed) > 0
