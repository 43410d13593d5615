"""`/w`, typed at the prompt of real interactive shells."""

import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import MEMDECK

INIT = f"{shlex.join(MEMDECK)} shell-init"
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], f'set -u; eval "$({INIT} bash)"'),
    "zsh": (["zsh", "-f"], f'eval "$({INIT} zsh)"'),
    "zsh-compinit": (["zsh", "-f"], f'autoload -U compinit; compinit -u -D; eval "$({INIT} zsh)"'),
    "fish": (["fish", "--no-config"], f"{INIT} fish | source"),
}
AS_TERMINAL = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"
ODD = "it's $(here)"


class Shell:
    def __init__(self, command):
        self._terminal, other_end = pty.openpty()
        env = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-c", AS_TERMINAL, *command], stdin=other_end, env=env
        )
        os.close(other_end)
        self._lines_typed = 0

    def type(self, keys):
        """Presses Enter after the keys, and returns what was printed until the line had run."""
        self._lines_typed += 1
        os.write(self._terminal, f"{keys} ; printf '<%s:%s>\\n' {self._lines_typed} \"$PWD\"\r".encode())
        printed, mark = b"", f"<{self._lines_typed}:".encode()
        while b">\r\n" not in printed.partition(mark)[2]:
            assert select.select([self._terminal], [], [], 60)[0], printed
            printed += (chunk := os.read(self._terminal, 65536))
            if b"\x1b[0c" in chunk:  # fish waits to be told what kind of terminal this is
                os.write(self._terminal, b"\x1b[?62c")
        output, _, end = printed.partition(mark)
        self.directory = Path(end.partition(b">\r\n")[0].decode())
        return output.decode(errors="replace")

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)


@pytest.fixture(params=SHELLS)
def shell(request, plain_home):
    command, setup = SHELLS[request.param]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (plain_home.folder / ODD).mkdir()
    more = {"сад и дом": {"directory": f"~/{ODD}"}, "gone": {"directory": "~/gone"}}
    plain_home.configure(contexts=json.loads(plain_home.read("contexts.json"))["contexts"] | more)
    shell = Shell(command)
    shell.type(setup)
    yield shell
    shell.close()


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
