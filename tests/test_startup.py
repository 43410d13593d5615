import subprocess
import sys

import pytest

HEAVY = {"textual", "rich", "whoosh", "git", "mcp", "click", "filelock", "markdown_it"}


@pytest.mark.parametrize(
    "arguments", [["w", "coaching"], ["w", "blog", "--json"], ["brief", "-c", "coaching"]]
)
def test_a_switch_imports_nothing_heavy(home, arguments):
    home.write("Short-Term-Memory/Coaching/a.md", "---\ntitle: A\n---\n[[b]]\n")
    home.write("Projects/coaching/state.md", "## Next step\nCall M.\n")
    home.write("memory-index.md", "### Practice\n- Keywords: client\n- Files: [[a]]\n")
    command = [sys.executable, "-X", "importtime", "-m", "memdeck", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "memdeck" in imported
    assert not imported & HEAVY
