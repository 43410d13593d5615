"""`search --batch`: a question a line on stdin, an answer a line on stdout."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

from memdeck.cli.output import say_json, warn
from memdeck.cli.searching import answer
from memdeck.cli.streams import stdout_failure
from memdeck.errors import MemdeckError
from memdeck.search.index import Index
from memdeck.search.results import Results
from memdeck.search.scope import Filters
from memdeck.vault.context import Context
from memdeck.vault.text import MEGABYTE
from memdeck.vault.vault import Vault


def answer_lines(vault: Vault, index: Index, filters: Filters, limit: int, active: Context | None) -> None:
    failures = 0
    for number, line in enumerate(_lines_of_stdin(on_arrival=index.refresh), 1):
        if line.strip():
            try:
                text, context = _question(line)
                narrowed = replace(filters, context=vault.context(context).name) if context else filters
                say_json(answer(index, text, narrowed, limit, active).as_json(), one_line=True)
            except MemdeckError as error:  # every line gets an answer, so that the two stay in step
                failures += 1
                say_json(Results("").as_json() | {"error": f"Line {number}: {error.message}"}, one_line=True)
                warn([f"Line {number}: {error}"])
        if stdout_failure():  # stdin may never end
            break
    if failures:
        raise SystemExit(1)


def _lines_of_stdin(on_arrival: Callable[[], None]) -> Iterator[bytes]:
    """A caller may keep the pipe open and edit notes between its questions."""
    unfinished = b""
    while arrived := os.read(sys.stdin.fileno(), MEGABYTE):
        *lines, unfinished = (unfinished + arrived).split(b"\n")
        if lines:
            on_arrival()
            yield from lines
    if unfinished:
        on_arrival()
        yield unfinished


def _question(line: bytes) -> tuple[str, str | None]:
    try:
        asked = json.loads(line)
    except (ValueError, RecursionError):
        asked = None
    if not (
        isinstance(asked, dict)
        and isinstance(asked.get("q"), str)
        and isinstance(asked.get("context"), str | None)
    ):
        raise MemdeckError('This is not JSON of the form {"q": "words", "context": null}.')
    return asked["q"], asked.get("context")
