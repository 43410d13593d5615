"""What `shell-init` prints, shared by the short path and by click. Every new shell waits for it."""

import re
import shlex
import sys
from pathlib import Path

from memdeck.vault.paths import absolute

SHELLS = ("bash", "zsh", "fish")


def print_shell_code(shell: str, config: str | None) -> None:
    quote = _fish_quote if shell == "fish" else shlex.quote
    words = {
        # By its full path: /w must go on working after a virtual environment is left.
        "MEMDECK": [sys.executable, "-P", "-m", "memdeck"],
        "W": ["--config", str(absolute(config, Path.cwd())), "w"] if config else ["w"],
    }
    script = (Path(__file__).parent / "shells" / f"init.{shell}").read_text(encoding="utf-8")
    sys.stdout.write(re.sub("__(MEMDECK|W)__", lambda found: " ".join(map(quote, words[found[1]])), script))


def _fish_quote(word: str) -> str:
    return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"
