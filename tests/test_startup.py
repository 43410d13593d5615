"""What a new interpreter imports. `w`, `brief` and `hook start` spend most of their time on that."""

import os
import subprocess
import sys

import pytest

from support import memdeck

HEAVY = {"textual", "rich", "whoosh", "git", "mcp", "click", "filelock", "markdown_it", "sqlite3", "numpy"}
YAML = {"yaml", "frontmatter"}
NOTE = "Short-Term-Memory/Coaching/a.md"


@pytest.fixture(params=["w coaching", "w coaching --json", "brief -c coaching", "hook start"])
def imports(request, home):
    """Runs the command, and gives what it imported."""
    home.write(NOTE, "---\ntitle: Okapi\n---\n[[b]]\n")
    home.write("Long-Term-Memory/Coaching/b.md", "---\ntype: person\norigin: stated\n---\nA client.\n")
    home.write("Projects/coaching/state.md", "## Next step\nCall M.\n")
    home.write("memory-index.md", "### Practice\n- Keywords: client\n- Files: [[a]]\n")

    def run():
        env = {"PYTHONPROFILEIMPORTTIME": "1"}
        done = memdeck(*request.param.split(), cwd=home.folder / "work/coaching", env=env, fresh=True)
        assert "Call M." in done.stdout and "Okapi" in done.stdout
        imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
        assert "memdeck" in imported
        return imported

    return run


def test_a_brief_imports_nothing_heavy_and_yaml_only_for_a_changed_header_that_is_not_simple(imports, home):
    assert imports() & HEAVY == set()
    assert imports() & (HEAVY | YAML) == set()
    home.write(NOTE, "---\ntitle: Okapi facts\n---\n")
    assert imports() & (HEAVY | YAML) == set()
    home.write(NOTE, "---\ntitle: Okapi facts\ncover: {a: b}\n---\n")
    assert imports() & (HEAVY | {"yaml"}) == {"yaml"}


def test_a_brief_needs_no_yaml_for_notes_without_a_header(imports, home):
    home.write(NOTE, "# Okapi\n")
    assert imports() & (HEAVY | YAML) == set()


def test_each_command_module_can_be_the_first_to_be_imported():
    """Other tests run with everything imported, which hides a cycle that depends on the order."""
    script = """
import importlib, pkgutil, sys, memdeck.cli
for module in list(pkgutil.walk_packages(memdeck.cli.__path__, "memdeck.cli.")):
    for name in [name for name in sys.modules if name.partition(".")[0] == "memdeck"]:
        del sys.modules[name]
    print(importlib.import_module(module.name).__name__)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "memdeck.cli.entry" in done.stdout.split()


def test_the_frame_rate_is_set_before_textual_reads_it():
    script = "import memdeck_tui.app, textual.constants as constants; print(constants.MAX_FPS)"
    env = {name: value for name, value in os.environ.items() if name != "TEXTUAL_FPS"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env)
    assert done.stdout == "1000\n"


def test_a_search_parses_the_activities_only_after_they_have_changed(home):
    def parses():
        done = memdeck("search", "client", env={"PYTHONPROFILEIMPORTTIME": "1"}, fresh=True)
        return "memdeck.activities.parse" in done.stderr, "Practice" in done.stdout

    home.write("memory-index.md", "### Practice\n- Keywords: client\n")
    assert [parses(), parses()] == [(True, True), (False, True)]
    home.write("memory-index.md", "### Practice\n- Keywords: clinic\n")
    assert parses()[0] and not home.memory().search("client").activities
    home.vault.memory_index.unlink()
    assert parses() == (False, False)
