"""`/w`, typed at the prompt of real interactive shells."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from support import MEMDECK
from terminal import Terminal

INIT = f"{shlex.join(MEMDECK)} shell-init"
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], f'set -u; eval "$({INIT} bash)"'),
    "zsh": (["zsh", "-f"], f'eval "$({INIT} zsh)"'),
    "zsh-compinit": (["zsh", "-f"], f'autoload -U compinit; compinit -u -D; eval "$({INIT} zsh)"'),
    "fish": (["fish", "--no-config"], f"{INIT} fish | source"),
}
ODD = "it's $(here)"


class Shell(Terminal):
    lines_typed = 0

    def type(self, keys):
        self.start(keys)
        return self.finish()

    def start(self, keys):
        self.lines_typed += 1
        self.send(f"{keys} ; printf '<%s:%s>\\n' {self.lines_typed} \"$PWD\"\r")

    def finish(self):
        """Returns what was printed until the line had run."""
        printed = self.wait_for(f"<{self.lines_typed}:")
        self.directory = Path(self.wait_for(">\r\n"))
        return printed


@pytest.fixture(params=SHELLS)
def shell(request, plain_home):
    command, setup = SHELLS[request.param]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (plain_home.folder / ODD).mkdir()
    more = {"сад и дом": {"directory": f"~/{ODD}"}, "gone": {"directory": "~/gone"}}
    plain_home.configure(contexts=json.loads(plain_home.read("contexts.json"))["contexts"] | more)
    with Shell(command, os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "1"}) as shell:
        shell.type(setup)
        yield shell


def test_a_bare_w_opens_the_picker_and_lands_in_the_chosen_directory(shell, plain_home):
    shell.start("/w")
    shell.wait_for("archlint")
    shell.send("bl\r")
    assert "# blog" in shell.finish()
    assert shell.directory == plain_home.folder / "work" / "blog"


def test_w_enters_the_directory_prints_the_brief_completes_and_goes_back(shell, plain_home):
    work = plain_home.folder / "work"
    plain_home.write("Projects/coaching/state.md", "## Next step\nПозвонить М.\n")
    assert "Позвонить М." in shell.type("/w coaching")
    assert shell.directory == work / "coaching"

    # A prefix would switch by itself, so the name must be seen before the brief's own heading.
    assert "chlint" in shell.type("/w ar\t").partition("# archlint")[0]
    assert shell.directory == work / "archlint"
    shell.type("/w -")
    assert shell.directory == work / "coaching"

    typed, heading, printed = shell.type("/w с\t").partition("# сад и дом")
    assert heading
    assert "дом" in typed
    assert "not found" not in printed
    assert shell.directory == plain_home.folder / ODD

    assert "Nearest: blog" in (printed := shell.type("/w blgo || printf '%s-%s' it failed"))
    assert "it-failed" in printed
    assert "~/gone, is missing" in shell.type("/w gone")
    assert shell.directory == plain_home.folder / ODD
    assert "# gone" in shell.type(f"{shlex.join(MEMDECK)} brief")
    assert not list(Path(os.environ["TMPDIR"]).glob("tmp.*"))
