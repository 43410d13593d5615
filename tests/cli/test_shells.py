"""`/w` and Tab, typed at the prompt of real interactive shells."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support import MEMDECK
from terminal import Shell

INIT = f"{shlex.join(MEMDECK)} shell-init"
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], f'set -u; eval "$({INIT} bash)"'),
    "zsh": (["zsh", "-f"], f'eval "$({INIT} zsh)"'),
    "zsh-compinit": (["zsh", "-f"], f'autoload -U compinit; compinit -u -D; eval "$({INIT} zsh)"'),
    "fish": (["fish", "--no-config"], f"{INIT} fish | source"),
}
ODD = "it's $(here)"


@pytest.fixture(params=SHELLS)
def shell(request, plain_home):
    command, setup = SHELLS[request.param]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (plain_home.folder / ODD).mkdir()
    more = {"сад и дом": {"directory": f"~/{ODD}"}, "gone": {"directory": "~/gone"}}
    plain_home.configure(contexts=json.loads(plain_home.read("contexts.json"))["contexts"] | more)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "1", "PATH": path}
    with Shell(command, env) as shell:
        shell.kind = request.param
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


def test_tab_completes_commands_options_and_choices(shell):
    assert "Usage: memdeck context rename" in shell.type("memdeck context ren\t--he\t")
    assert '"context": "blog"' in shell.type("memdeck bri\t--cont\tbl\t--js\t")
    assert "abbr --add" in shell.type("memdeck shell-i\tf\t")
    assert "Nothing was changed" in shell.type("memdeck context remove bl\t--dry\t")
    if shell.kind != "zsh":  # compctl cannot complete a part of a word
        assert "Usage: memdeck card add" in shell.type("memdeck card add A --origin=imp\t--he\t")


def test_tab_puts_any_name_on_the_line_as_text(shell, plain_home):
    names = ["a $(touch ran) `touch ran`", 'b it\'s "so", *!', "c: d=e; f\\g", "Ёж и уж", "$(touch ran) ~"]
    for number, name in enumerate(names):
        plain_home.write(f"Long-Term-Memory/Мои заметки/{name}.md", f"Text of note {number}.\n")
    typed = ["a", "b", "c", "Ё", "\\$"]
    for number, start in enumerate(typed):
        assert f"Text of note {number}." in shell.type(f"memdeck show Lo\tМ\t{start}\t")
    assert "Text of note 2." in shell.type("memdeck show Lo\tМ\tc:\\ d=\t")
    if shell.kind != "zsh":
        assert "Text of note 3." in shell.type("memdeck show ~/mem\tLo\tМ\tЁж\\ \t")
        assert "Text of note 3." in shell.type("memdeck show lo\tмо\tёж\t")
        assert "Text of note 3." in shell.type("memdeck show Lo\tМ\tЁ\t--config=mem\tcont\t")
        shell.type("cd ~/memory/Long-Term-Memory/Мои*")
        for quote in "\"'":
            for number, start in enumerate(["a ", "b i", "c: ", "Ёж и"]):
                assert f"Text of note {number}." in shell.type(f"memdeck show {quote}{start}\t")
    assert not list(plain_home.folder.rglob("ran"))


def test_tab_completes_the_config_and_then_reads_it(shell, plain_home):
    (plain_home.folder / "other.json").write_text('{"contexts": {"zebra $(touch ran)": {}}}')
    assert "# zebra $(touch ran)" in (printed := shell.type("memdeck --config oth\t w z\t"))
    assert "touch" in printed.partition("# zebra")[0]
    assert not list(plain_home.folder.rglob("ran"))


def test_w_keeps_the_config_that_shell_init_was_given(shell, plain_home):
    (plain_home.folder / "o t'her.json").write_text('{"contexts": {"zebra": {}}}')
    shell.type(SHELLS[shell.kind][1].replace("shell-init", "--config o*.json shell-init"))
    assert "bra" in shell.type("/w ze\t").partition("# zebra")[0]
