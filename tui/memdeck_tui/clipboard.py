"""Copying text. Not every terminal takes a copy, so the system's own program gets it too."""

import shutil
import subprocess
from typing import Any

from textual.app import App

from memdeck_tui.memory import Memory

_PROGRAMS = (
    ["pbcopy"],
    ["wl-copy"],
    ["xclip", "-selection", "clipboard"],
    ["xsel", "--clipboard", "--input"],
)


def copy(app: App[Any], memory: Memory, text: str, what: str) -> None:
    def report(is_certain: bool) -> None:
        app.notify(f"{what} is on the clipboard" + ("." if is_certain else ", if this terminal allows that."))

    app.copy_to_clipboard(text)
    memory.lane("clipboard").submit(lambda: any(_took(program, text) for program in _PROGRAMS), report)


def _took(program: list[str], text: str) -> bool:
    if not shutil.which(program[0]):
        return False
    quiet = subprocess.DEVNULL
    try:
        return (
            subprocess.run(program, input=text.encode(), stdout=quiet, stderr=quiet, timeout=3).returncode
            == 0
        )
    except subprocess.TimeoutExpired:
        return False
