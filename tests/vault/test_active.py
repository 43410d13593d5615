import json
import os
import subprocess

import pytest

from memdeck.errors import MemdeckError
from memdeck.vault.active import active_context, last_context, switch
from memdeck.vault.caller import Caller
from support import MEMDECK, PERSON, git, memdeck_json


def active(home, folder=".", caller=PERSON, named=None):
    (home.folder / folder).mkdir(parents=True, exist_ok=True)
    context = active_context(home.vault, caller, named, cwd=home.folder / folder)
    return context and context.name


def add_context(home, name, directory):
    home.configure(
        contexts=json.loads(home.config.read_text())["contexts"] | {name: {"directory": directory}}
    )


class Terminal:
    """A shell in a process session of its own, as each terminal window has."""

    def __init__(self):
        self._shell = subprocess.Popen(
            ["sh"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )

    def run(self, arguments):
        print(f"'{MEMDECK[0]}' -m memdeck {arguments} --json </dev/null; echo end", file=self._shell.stdin)
        self._shell.stdin.flush()
        return json.loads("".join(iter(self._shell.stdout.readline, "end\n")))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._shell.communicate()


def test_a_switch_in_one_terminal_never_redirects_another(plain_home):
    with Terminal() as first, Terminal() as second, Terminal() as third:
        first.run("w coaching")
        second.run("w blog")
        paths = [terminal.run("note Idea")["path"] for terminal in (first, second, third)]
    folder = plain_home.root / "Short-Term-Memory"
    assert paths == [str(folder / name) for name in ("Coaching/Idea.md", "Blog/Idea.md", "Idea.md")]
    assert last_context(plain_home.vault).name == "blog"


def test_an_agents_conversation_is_one_terminal_apart_from_the_persons(plain_home):
    agent = {"CLAUDE_CODE_SESSION_ID": "one"}
    memdeck_json("w", "coaching")
    subprocess.run(
        [*MEMDECK, "w", "blog"],
        env=os.environ | agent,
        start_new_session=True,
        capture_output=True,
        check=True,
    )
    assert memdeck_json("brief", env=agent)["context"] == "blog"
    assert memdeck_json("brief")["context"] == "coaching"
    assert active(plain_home, caller=Caller.of_conversation("one")) == "blog"
    assert active(plain_home, caller=Caller.of_conversation("two")) is None


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("work/blog", "blog"),
        ("work/blog/drafts/2026", "blog"),
        ("work/blog-old", None),
        ("work", None),
        ("memory/Short-Term-Memory/Coaching/clients", "coaching"),
        ("memory/Projects/archlint", "archlint"),
        ("memory/Short-Term-Memory", None),
    ],
)
def test_the_working_directory_gives_the_context(plain_home, folder, expected):
    assert active(plain_home, folder) == expected


def test_the_deepest_directory_wins(plain_home):
    add_context(plain_home, "everything", "/")
    add_context(plain_home, "theme", "~/work/blog/theme")
    folders = ("work", "work/blog", "work/blog/theme/css")
    assert [active(plain_home, folder) for folder in folders] == ["everything", "blog", "theme"]


def test_a_symlink_on_either_side_gives_the_same_context(plain_home):
    (plain_home.folder / "shortcut").symlink_to("work/blog")
    (plain_home.folder / "disk").mkdir()
    (plain_home.folder / "photos").symlink_to("disk")
    add_context(plain_home, "photos", "~/photos")
    assert active(plain_home, "shortcut/drafts") == "blog"
    assert active(plain_home, "disk/2026") == "photos"


def test_a_worktree_counts_as_its_main_checkout(plain_home):
    main, worktree = plain_home.folder / "work/blog", plain_home.folder / "all-my-other-trees/fix"
    git(main, "init", "--quiet")
    git(main, "commit", "--quiet", "--allow-empty", "--message", "First")
    git(main, "worktree", "add", "--quiet", worktree)
    git(worktree, "init", "--quiet", "vendored")
    assert active(plain_home, worktree / "src") == active(plain_home, worktree / "vendored") == "blog"
    add_context(plain_home, "trees", str(worktree.parent))
    assert active(plain_home, worktree) == "blog"
    add_context(plain_home, "fix", str(worktree))
    assert active(plain_home, worktree) == "fix"


def test_a_switch_holds_until_the_directorys_context_changes(plain_home):
    switch(plain_home.vault, PERSON, "coaching", cwd=plain_home.folder / "work/blog")
    assert active(plain_home, "work/blog/drafts") == "coaching"
    assert active(plain_home, "work/blog", named="arch") == "archlint"
    assert active(plain_home, "work/archlint") == "archlint"
    assert active(plain_home, "work/blog") == "blog"


def test_a_dash_goes_back_and_forth(plain_home):
    vault = plain_home.vault
    with pytest.raises(MemdeckError, match="no earlier context"):
        switch(vault, PERSON, "-")
    typed = ("blog", "coaching", "coaching", "-", "-")
    assert [switch(vault, PERSON, name).name for name in typed][-2:] == ["blog", "coaching"]


def test_a_switch_to_a_context_since_removed_is_forgotten(plain_home):
    switch(plain_home.vault, PERSON, "blog")
    plain_home.configure(contexts={"none": {}})
    assert active(plain_home) is None


def test_damaged_machine_state_is_forgotten(plain_home):
    switch(plain_home.vault, PERSON, "blog")
    for path in filter(os.path.isfile, plain_home.vault.state_folder.rglob("*")):
        path.write_bytes(b'{"context": "bl\xff')
    assert active(plain_home) is last_context(plain_home.vault) is None


def test_a_switch_works_from_a_deleted_directory(plain_home, monkeypatch):
    monkeypatch.chdir(plain_home.folder / "work/blog")
    (plain_home.folder / "work/blog").rmdir()
    assert switch(plain_home.vault, PERSON, "coaching").name == "coaching"
