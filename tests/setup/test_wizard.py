import os
import subprocess
from pathlib import Path

import pytest

from memdeck.setup.wizard import contexts_from, profile_text
from memdeck.vault.config import load_vault
from support import MEMDECK, memdeck


def on_a_terminal(*arguments, typed):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        command = [*MEMDECK, *arguments]
        return subprocess.run(
            command, stdin=terminal, stdout=terminal, stderr=subprocess.PIPE, text=True, timeout=60
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def planned(output):
    lines = output.partition("this makes:\n")[2].replace("\n    ", " ").splitlines()
    groups = (line.strip().partition(": ") for line in lines if line.startswith("  "))
    return {folder + name for folder, _, names in groups for name in names.split(", ")}


def made(root):
    """Files, and folders that nothing inside accounts for."""
    paths = [path for path in root.rglob("*") if ".git" not in path.parent.parts]
    return {
        str(path.relative_to(root)) + "/" * path.is_dir()
        for path in paths
        if path.is_file() or path.name == ".git" or not any(path.iterdir())
    }


def test_the_answers_become_a_profile_and_contexts_exactly_as_planned():
    done = on_a_terminal("init", typed="Аня\nне знаю\nCoaching, my blog: essays on Go\n\n")
    vault = load_vault()
    assert planned(done.stderr) == made(vault.root)
    assert (vault.root / "Personal/profile.md").read_text() == "# About me\n\n- Name: Аня\n"
    assert [(c.name, c.description) for c in vault.configured] == [
        ("coaching", ""),
        ("my-blog", "essays on Go"),
    ]


def test_enter_answers_everything_and_makes_what_yes_makes():
    done = on_a_terminal("init", "asked", typed="\n\n\n\n")
    assert "?" not in on_a_terminal("init", "unasked", "--yes", typed="").stderr
    dry_run = memdeck("init", "dry", "--dry-run").stdout
    assert planned(done.stderr) == made(Path("asked")) == made(Path("unasked")) == planned(dry_run)


def test_saying_no_to_the_plan_makes_nothing():
    assert on_a_terminal("init", typed="Ann\n\nblog\nn\n").returncode == 1
    assert not Path("memory").exists()


@pytest.mark.parametrize(
    "answer", ["", " ? ", "I don't know.", "dont know", "Don’t know", "idk", "Не знаю", "—"]
)
def test_not_knowing_invents_nothing(answer):
    answers = dict.fromkeys(["name", "role", "work"], answer)
    assert (profile_text(answers), contexts_from(answers)) == ("", {})


def test_any_answer_gives_names_that_load():
    assert list(contexts_from({"work": "A/B tests, shared, Blog; blog, ..., C#"})) == [
        "a-b-tests",
        "blog",
        "c",
    ]


@pytest.mark.parametrize(
    ("answer", "described"),
    [
        ("blog: essays on Go, Rust and life", {"blog": "essays on Go, Rust and life"}),
        ("art, blog: Go, Rust; shop, gym", {"art": "", "blog": "Go, Rust", "shop": "", "gym": ""}),
        ("blog — Go, Rust, shop: cups,", {"blog": "Go, Rust", "shop": "cups"}),
    ],
)
def test_a_description_keeps_its_commas(answer, described):
    assert {name: c["description"] for name, c in contexts_from({"work": answer}).items()} == described


def test_the_whole_plan_fits_a_small_terminal():
    asked = on_a_terminal("init", typed="Ann\na coach\ncoaching, blog, garden, shop\n\n").stderr
    shown = asked[asked.index("Layout:") : asked.index("Go ahead?")].splitlines()
    assert len(shown) < 24 and max(map(len, shown)) <= 80
    assert planned(asked) == made(load_vault().root)


def test_a_folder_inside_a_vault_is_refused_before_any_question():
    memdeck("init")
    done = on_a_terminal("init", "memory/inner", typed="")
    assert done.returncode == 1 and "?" not in done.stderr
