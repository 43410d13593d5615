"""What the commands that must start quickly do. The entry point calls these without loading click."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from memdeck import api
from memdeck.cli.output import (
    has_colour,
    is_dumb_terminal,
    line_width,
    paint,
    say,
    say_json,
    terminal_size,
    warn,
)
from memdeck.cli.streams import mark_changed
from memdeck.wording import count


def switch_to(memory: "api.Memory", name: str, cd_file: str | None, *, as_json: bool) -> None:
    """A process cannot move its shell, so `/w` passes a file in which to leave the directory."""
    is_read_by_a_person = sys.stdout.isatty() and not (as_json or memory.caller.is_agent)
    try:
        context = memory.switch(name, enters_directory=bool(cd_file))
    except api.UnknownContextError as error:
        if not (error.to_add and is_read_by_a_person and _agrees(f"{error.hint.partition(' `')[0]} Add it?")):
            raise
        added = memory.contexts.add(error.to_add)
        warn([*added.report, *added.notices])
        context = memory.switch(error.to_add, enters_directory=bool(cd_file))
    mark_changed()
    if cd_file and context.directory and os.path.isdir(context.directory):
        Path(cd_file).write_bytes(bytes(context.directory))
    if not is_read_by_a_person:
        print_brief(memory, context.name, as_json=as_json)
        return
    glance, (width, height) = memory.glance(context.name), terminal_size()
    notices = [*glance.notices, *memory.warnings()]
    # The command's own line and the next prompt stay on the screen too.
    room = min(height, 24) - 3 - sum(len(notice) // width + 1 for notice in notices)
    print("\n".join(glance.lines(width, room, paint)))
    warn(notices)


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "д", "да")


def print_today(memory: "api.Memory", *, as_json: bool, every: bool = False) -> None:
    today = memory.today()
    if as_json:
        say_json(today.as_json())
    else:
        print(api.format_today(today, paint, line_width(), every=every))
    warn(memory.warnings())


def print_tasks(memory: "api.Memory", context: str | None, *, as_json: bool) -> None:
    tasks = memory.tasks(context)
    if as_json:
        say_json({"tasks": [task.as_json() for task in tasks]})
    else:
        print(api.format_tasks(memory.vault, tasks, paint, line_width()))
    warn([*memory.task_warnings(context), *memory.warnings()])


def print_brief(memory: "api.Memory", context: str | None, *, as_json: bool) -> None:
    brief = memory.brief(context)
    if as_json:
        say_json(brief.as_json())
    else:
        for line in brief.text.split("\n"):
            say(line, "heading" if line.startswith(("# ", "## ")) else "")
    on_screen = brief.text if sys.stdout.isatty() and not as_json else ""
    warn([*(notice for notice in brief.notices if notice not in on_screen), *memory.warnings()])


def print_search(
    memory: "api.Memory", words: Sequence[str], context: str | None, *, as_json: bool, **options: Any
) -> None:
    # With meaning on, NumPy would start a thread for each core, and they spin with nothing to do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    query = " ".join(word.strip() for word in words)
    with index_progress(memory) as show:
        results = memory.search(query, context=context, prefer=context, on_progress=show, **options)
    warn(results.notices)
    if as_json:
        say_json(results.as_json())
    else:
        print(api.format_results(memory.vault, results, paint if has_colour(sys.stdout) else None))


@contextmanager
def index_progress(memory: "api.Memory") -> Iterator[Callable[["api.Progress"], None]]:
    """Draws a bar if there is much to index, and afterwards names the files that could not be read."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def show(progress: "api.Progress") -> None:
            if not bars:
                from click import progressbar

                label = f"Indexing {count(progress.total, 'note')}"
                bar = progressbar(
                    length=progress.total, label=label, file=sys.stderr, hidden=is_dumb_terminal()
                )
                bars.append(stack.enter_context(bar))
            bars[0].update(progress.done - bars[0].pos)

        yield show
    warn(memory.warnings())


SHELLS = ("bash", "zsh", "fish")


def print_shell_code(shell: str, config: str | None) -> None:
    import shlex

    quote = _fish_quote if shell == "fish" else shlex.quote
    words = {
        # By its full path: /w must go on working after a virtual environment is left.
        "MEMDECK": [sys.executable, "-P", "-m", "memdeck"],
        "W": ["--config", str(api.absolute(config, Path.cwd())), "w"] if config else ["w"],
    }
    script = (Path(__file__).parent / "shells" / f"init.{shell}").read_text(encoding="utf-8")
    sys.stdout.write(re.sub("__(MEMDECK|W)__", lambda found: " ".join(map(quote, words[found[1]])), script))


def _fish_quote(word: str) -> str:
    return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"
