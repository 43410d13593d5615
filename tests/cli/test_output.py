"""Colour, streams that cannot be written, and Ctrl+C."""

import json
import os
import re
import shlex
import signal
import subprocess

import pytest

from support import MEMDECK, memdeck
from terminal import Terminal

NOTE = "Short-Term-Memory/Blog/Feeds.md"
COLOURED = [
    "w blog",
    "brief -c blog",
    "search feeds",
    "search feeds --archive",
    "contexts",
    "health",
    "w zzz",
]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
MCP_HELLO = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}) + "\n"
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has /dev/full")


@pytest.fixture
def vault(home):
    home.write(NOTE, "# Feeds\n" + "A line about feeds.\n" * 5000)
    home.commit()
    return home


def on_a_terminal(line, **variables):
    with Terminal([*MEMDECK, *shlex.split(line)], os.environ | {"TERM": "xterm"} | variables) as terminal:
        return terminal.wait_for_exit()


@pytest.mark.parametrize("line", COLOURED)
def test_colour_is_only_for_a_terminal_that_wants_it(vault, line):
    assert "\x1b" not in on_a_terminal(line, TERM="dumb")[1]
    assert not re.search(r"\x1b\[[\d;]*m", on_a_terminal(line, NO_COLOR="1")[1])
    status, printed = on_a_terminal(line, NO_COLOR="")
    assert "\x1b[0m" in printed
    done = memdeck(*line.split(), status=status)
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("", 1, "The app needs a terminal"),
        ("w", 1, "No context was named"),
        ("review", 0, "1 note to review"),
        ("demo", 0, "The sample vault is in"),
    ],
)
def test_a_dumb_terminal_gets_text_in_place_of_a_screen(vault, line, status, expected):
    ended_with, printed = on_a_terminal(line, TERM="dumb")
    assert ended_with == status
    assert expected in printed and "\x1b" not in printed


@pytest.mark.parametrize(("no_color", "is_grey"), [("1", True), ("", False)])
def test_the_app_is_grey_under_no_color(vault, no_color, is_grey):
    env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "NO_COLOR": no_color}
    with Terminal([*MEMDECK, "-c", "blog"], env) as terminal:
        colours = re.findall(r"[34]8;2;(\d+);(\d+);(\d+)", terminal.wait_for("Feeds"))
    assert all(red == green == blue for red, green, blue in colours) is is_grey


def into(sink, line, streams=("stdout",), stdin=""):
    """Runs a command whose streams lead to a pipe without a reader, or to a full disk."""
    if sink == "full":
        end = os.open("/dev/full", os.O_WRONLY)
    else:
        reader, end = os.pipe()
        os.close(reader)
    ends = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | dict.fromkeys(streams, end)
    try:
        return subprocess.run([*MEMDECK, *shlex.split(line)], input=stdin, text=True, timeout=120, **ends)
    finally:
        os.close(end)


READING = [
    "--help",
    "--version",
    "shell-init zsh",
    "brief -c blog",
    f"show {NOTE}",
    "history -p",
    "health --json",
]


@pytest.mark.parametrize("line", READING)
def test_a_reader_that_leaves_is_no_failure(vault, line):
    done = into("pipe", line)
    assert (done.returncode, done.stderr) == (0, "")


@needs_full_device
@pytest.mark.parametrize("line", [*READING, "note A --dry-run"])
def test_a_result_that_cannot_be_written_is_a_failure(vault, line):
    done = into("full", line)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: The output could not be written: No space left on device.\n")
    assert len(done.stderr.splitlines()) == 2


@pytest.mark.parametrize("sink", ["pipe", pytest.param("full", marks=needs_full_device)])
@pytest.mark.parametrize("line", ["note A", "note A --json", f"archive {NOTE}", "save --now A -c blog"])
def test_a_change_succeeds_whatever_becomes_of_its_output(vault, sink, line):
    assert into(sink, line, ("stdout", "stderr")).returncode == 0
    assert len(vault.subjects()) == 3
    assert vault.git("status", "--porcelain") == ""


@pytest.mark.parametrize("sink", ["pipe", pytest.param("full", marks=needs_full_device)])
def test_a_command_that_prints_between_its_changes_makes_them_all(vault, sink):
    for name in ("one", "two"):
        (folder := vault.folder / "code" / name).mkdir(parents=True)
        (folder / ".git").mkdir()
        (folder / "AGENTS.md").write_text(f"- Always run the tests of {name} before a commit.\n")
    assert into(sink, "import code --yes", ("stdout", "stderr")).returncode == 0
    assert {"one", "two"} <= {context.name for context in vault.vault.contexts}
    assert "2 candidates" in memdeck("inbox").stdout


@needs_full_device
@pytest.mark.parametrize(("line", "status"), [("search feeds", 0), ("w zzz", 1), ("frobnicate", 2)])
def test_lost_messages_leave_the_status_as_it_is(vault, line, status):
    assert into("full", line, ("stderr",)).returncode == status


def test_a_batch_ends_when_its_reader_does(vault):
    memdeck("reindex")
    script = f"""yes '{{"q": "feeds"}}' | {shlex.join(MEMDECK)} search --batch | head -1"""
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=120)
    assert json.loads(done.stdout)["total"] == 1
    assert done.stderr == ""


def test_the_server_ends_quietly_when_its_agent_has_gone(vault):
    done = into("pipe", "mcp", stdin=MCP_HELLO)
    assert (done.returncode, done.stderr) == (0, "")


@needs_full_device
def test_the_server_names_output_that_it_cannot_write(vault):
    done = into("full", "mcp", stdin=MCP_HELLO)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: No space left on device.\n")


@pytest.mark.parametrize(
    ("line", "question"), [("mcp", MCP_HELLO), ("search --batch", '{"q": "feeds"}\n')], ids=["mcp", "batch"]
)
def test_ctrl_c_ends_a_command_that_waits_for_input(vault, line, question):
    memdeck("reindex")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*MEMDECK, *line.split()], text=True, **pipes) as process:
        process.stdin.write(question)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) in (130, -signal.SIGINT)
        assert process.stderr.read() == ""


def test_ctrl_c_at_a_question_changes_nothing(tmp_path):
    with Terminal([*MEMDECK, "init"], os.environ) as terminal:
        terminal.wait_for("(like: ")
        terminal.interrupt()
        status, printed = terminal.wait_for_exit()
    assert status == 1
    assert printed.endswith("Aborted!\r\n") and "Traceback" not in printed
    assert not (tmp_path / "home/memory").exists()
