import re
import shutil
import subprocess

import pytest

from support import memdeck

OWN_LINES = b"MAILTO=ann\n\n# caf\xe9\n5 4 * * * backup  # memdeck capture by hand\n"
CRONTAB = """#!/bin/sh
if [ -e "$HOME/refuses" ]; then echo "not allowed" >&2; exit 1; fi
if [ "$1" = - ]; then exec {cat} > "$HOME/table"; fi
if [ -e "$HOME/table" ]; then exec {cat} "$HOME/table"; fi
echo "no crontab for ann" >&2; exit 1
"""


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on PATH, so the machine's own crontab is out of reach."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "crontab").write_text(CRONTAB.format(cat=shutil.which("cat")))
    (folder / "notify-send").write_text('#!/bin/sh\necho "$@" >> "$HOME/notified"\n')
    for program in folder.iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return folder


def test_only_its_own_line_is_added_and_removed(plain_home):
    table = plain_home.folder / "table"
    table.write_bytes(OWN_LINES)
    memdeck("capture", "--schedule", "--dry-run")
    assert table.read_bytes() == OWN_LINES
    memdeck("capture", "--schedule")
    memdeck("capture", "--schedule", "--outside")
    (added,) = table.read_bytes().removeprefix(OWN_LINES).splitlines()
    assert added.startswith(b"0 12 * * 5 ") and b" capture --notify --outside " in added
    memdeck("capture", "--schedule", "--remove")
    assert table.read_bytes() == OWN_LINES


def test_the_line_runs_as_cron_would_run_it_whatever_a_folder_is_called(talks, programs):
    home = talks.home.folder
    odd = home / "it's 100% $(here) \\%"
    talks.append(odd / "a.jsonl", talks.user("Never ship on Saturday."))
    memdeck("capture", "--schedule", "--from", odd)
    command = (home / "table").read_text().split(" ", 5)[5]
    assert not re.search(r"(?<!\\)%", command)
    for as_given_to_the_shell in (command.replace("\\%", "%"), command):
        environment = {"HOME": str(home), "PATH": str(programs)}
        subprocess.run(["/bin/sh", "-c", as_given_to_the_shell], env=environment, check=True)
    assert talks.waiting() == ["Never ship on Saturday."]
    told = "memdeck Found 1 new candidate in your conversations. Run memdeck review.\n"
    assert (home / "notified").read_text() == told


def test_a_crontab_that_refuses_or_is_missing_is_reported(plain_home, programs):
    (plain_home.folder / "refuses").touch()
    assert "`crontab -l` failed: not allowed" in memdeck("capture", "--schedule", status=1).stderr
    (programs / "crontab").unlink()
    assert "no `crontab`" in memdeck("capture", "--schedule", status=1).stderr
