import json
import os
import subprocess
import sys

import pytest

from memdeck.capture.following import cursor_after
from memdeck.capture.transcripts import find_transcripts
from memdeck.conversations.save_reminder import LONG_CONVERSATION
from support import MEMDECK, git, memdeck, memdeck_json

AS_THE_AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
EDIT = '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{}}]}}\n'
INDEX = """\
### Сад / Посадки
- Keywords: рассада, seedling
- Files:
  - Long-Term-Memory/Blog/План.md
- Related activities: Budget

### Sessions
- Keywords: boundaries
- Files:
  - Short-Term-Memory/Coaching/Client X.md
"""


@pytest.fixture
def vault(plain_home):
    plain_home.write("Projects/blog/state.md", "## Next step\nПочинить RSS 🎉\n")
    plain_home.write("Projects/coaching/state.md", "## Next step\nCall client X.\n")
    plain_home.write("Long-Term-Memory/Blog/План.md")
    plain_home.write("Short-Term-Memory/Coaching/Client X.md")
    plain_home.write("memory-index.md", INDEX)
    return plain_home


def make_coaching_private(vault):
    contexts = json.loads(vault.config.read_text())["contexts"]
    contexts["coaching"]["private"] = True
    vault.configure(contexts=contexts)


def event(vault, where="work/blog", session="s1", **fields):
    common = {"session_id": session, "cwd": str(vault.folder / where)}
    return json.dumps(
        common | {"transcript_path": str(vault.folder / "t.jsonl")} | fields, ensure_ascii=False
    )


def hook(vault, *arguments, **fields):
    done = memdeck("hook", *arguments, stdin=event(vault, **fields))
    assert done.stderr == ""
    return done.stdout


def stop(vault, **fields):
    return hook(vault, "stop", **fields)


def test_start_prints_the_brief_of_the_directory_and_what_is_shared_elsewhere(vault):
    make_coaching_private(vault)
    vault.write(vault.vault.personal / vault.vault.layout.profile, "# Me\nAnn keeps bees.\n")
    memdeck("card", "add", "Answer in Russian", "-c", "shared")
    memdeck("card", "add", "Post on Mondays", "-c", "blog")
    before = vault.files()
    assert hook(vault, "start") == memdeck("brief", "-c", "blog").stdout
    elsewhere = hook(vault, "start", where="work", session="s2")
    assert all(part in elsewhere for part in ("Ann keeps bees.", "Answer in Russian", "- blog · ~/work/blog"))
    assert "coaching" not in elsewhere and "Mondays" not in elsewhere
    for_gemini = json.loads(hook(vault, "start", "--agent", "gemini"))["hookSpecificOutput"]
    assert for_gemini["hookEventName"] == "SessionStart"
    assert "Починить RSS 🎉" in for_gemini["additionalContext"]
    assert vault.files() == before


def test_a_switch_survives_compaction_in_its_own_conversation_only(vault):
    memdeck("w", "coaching", env=AS_THE_AGENT, cwd=vault.folder / "work/blog")
    assert "Call client X." in hook(vault, "start", source="compact")
    assert "Call client X." not in hook(vault, "start", session="s2")


def test_a_save_after_the_hooks_brief_is_refused_if_the_state_has_moved_on(vault):
    hook(vault, "start")
    vault.write("Projects/blog/state.md", "## Next step\nAnother agent's step.\n")
    done = memdeck("save", "-c", "blog", "--next", "Mine", env=AS_THE_AGENT, status=1)
    assert "Another agent's step." in done.stderr
    assert "Mine" not in vault.read("Projects/blog/state.md")


def test_a_private_context_opens_when_the_person_types_w_and_not_when_the_agent_asks(vault):
    make_coaching_private(vault)
    agent = {"env": AS_THE_AGENT, "cwd": vault.folder / "work/blog"}
    hook(vault, "start")
    assert "private" in memdeck("w", "coaching", status=1, **agent).stderr
    assert "coaching" not in hook(vault, "start", where="work/coaching", source="compact")
    assert "Client X" not in hook(vault, "prompt", prompt="Should I type /w coaching for boundaries?")
    memdeck("w", "coaching", status=1, **agent)
    assert hook(vault, "prompt", "--switch-only", prompt="/w coach and remind me") == ""
    assert "Call client X." in hook(vault, "start", source="compact")
    assert "Call client X." in memdeck("w", "coaching", **agent).stdout
    assert "# blog" in memdeck("w", "-", **agent).stdout
    assert "Call client X." in hook(vault, "start", where="work/coaching", session="s2", source="startup")


def test_the_persons_switch_away_closes_a_context_unless_the_conversation_started_there(vault):
    make_coaching_private(vault)
    note = "Short-Term-Memory/Coaching/Client X.md"
    hook(vault, "start")
    for prompt, status in (("/w coaching", 0), ("/w typo", 0), ("/w blog", 1), ("/w -", 0), ("/w -", 1)):
        hook(vault, "prompt", prompt=prompt)
        if prompt == "/w -":  # the skill's part
            memdeck("w", "-", env=AS_THE_AGENT, cwd=vault.folder / "work/blog")
        memdeck("show", note, env=AS_THE_AGENT, status=status)
    hook(vault, "start", where="work/coaching", session="s2")
    hook(vault, "prompt", where="work/coaching", session="s2", prompt="/w blog")
    memdeck("show", note, env={"CLAUDE_CODE_SESSION_ID": "s2"})


@pytest.mark.parametrize("stdin", ["{oops", "[1, 2]", "[" * 100_000], ids=len)
def test_input_that_is_no_json_object_gives_one_message_and_no_brief(vault, stdin):
    done = memdeck("hook", "start", stdin=stdin, cwd=vault.folder / "work/blog")
    assert (done.stdout, done.stderr) == ("", "memdeck hook: standard input is not a JSON object.\n")


def test_prompt_lists_the_files_of_a_matching_activity(vault):
    lines = hook(vault, "prompt", prompt='Когда "сажать" -рассаду?').splitlines()
    assert lines[1:] == ["- Сад / Посадки: Long-Term-Memory/Blog/План.md (related: Budget)"]
    assert "План.md" in hook(vault, "prompt", prompt="seedlings " + "and more " * 50_000)
    assert hook(vault, "prompt", prompt="Fix the build") == ""
    assert hook(vault, "prompt", "--switch-only", prompt="seedlings") == ""
    assert hook(vault, "prompt", prompt="/w nowhere") == ""


def test_stop_reminds_once_and_only_after_work(vault):
    transcript = vault.folder / "t.jsonl"
    transcript.write_text(EDIT)  # from before the conversation was resumed
    hook(vault, "start", source="resume")
    assert hook(vault, "stop") == ""
    transcript.write_text(EDIT * 2)
    assert json.loads(hook(vault, "stop")) == {
        "systemMessage": "memdeck: the state of blog is not saved. Before you leave, run /memdeck-save."
    }
    transcript.write_text(EDIT * 3)
    hook(vault, "start", source="compact")
    assert stop(vault) == ""
    assert stop(vault, where="work", session="s2") == ""


@pytest.mark.parametrize(
    ("record", "is_work"),
    [
        ({"type": "api-request-shape", "shape": {"tools": [{"name": "Edit"}]}}, False),
        ({"type": "assistant", "message": {"content": [{"type": "text", "text": "Edit"}]}}, False),
        ({"type": "compacted", "payload": {"tools": [{"name": "apply_patch"}]}}, False),
        ({"type": "event_msg", "payload": {"item": {"type": "FileChange"}}}, True),
        ({"type": "response_item", "payload": {"type": "custom_tool_call", "name": "apply_patch"}}, True),
        ({"type": "gemini", "toolCalls": [{"name": "write_file"}]}, True),
    ],
)
def test_stop_counts_a_call_of_an_editing_tool_and_not_its_definition(vault, record, is_work):
    (vault.folder / "t.jsonl").write_text(json.dumps(record) + "\n")
    assert ("not saved" in stop(vault)) is is_work


def test_claude_codes_hooks_are_silent_when_cursor_runs_them(vault):
    assert hook(vault, "start", "--agent", "claude", cursor_version="3.20") == ""


def test_gemini_gets_the_brief_with_the_first_prompt_after_a_clear_or_a_compression(vault):
    def prompt():
        return hook(vault, "prompt", "--agent", "gemini", "--switch-only", prompt="go on")

    assert hook(vault, "start", "--agent", "gemini", source="clear") == ""
    assert ["Починить RSS" in prompt(), prompt()] == [True, ""]
    (vault.folder / "t.jsonl").write_text('{"type": "user", "content": [{"text": "<state_snapshot>"}]}\n')
    assert ["Починить RSS" in prompt(), prompt()] == [True, ""]


def test_geminis_w_is_read_from_its_log_and_reaches_its_shell(vault):
    """This process stands for Gemini CLI: it is the parent of the hooks and of the shell."""
    make_coaching_private(vault)
    folder = vault.folder / ".gemini/tmp/blog"
    folder.mkdir(parents=True)

    def shell_sees_it(typed, prompt, session="s1"):
        (folder / "logs.json").write_text(json.dumps([{"sessionId": "s1", "message": typed}]))
        fields = event(vault, session=session, prompt=prompt, transcript_path=str(folder / "chats/s.jsonl"))
        subprocess.run([*MEMDECK, "hook", "prompt", "--agent", "gemini"], input=fields.encode(), check=True)
        show = [*MEMDECK, "show", "Short-Term-Memory/Coaching/Client X.md"]
        options = {"env": os.environ | {"GEMINI_CLI": "1"}, "start_new_session": True, "capture_output": True}
        return subprocess.run(show, **options).returncode == 0

    assert not shell_sees_it("/w coaching", prompt="something else")
    assert shell_sees_it("/w coaching", prompt="coaching")
    assert not shell_sees_it("hello", prompt="hello", session="s2")  # it holds two, so it stands for neither
    assert not shell_sees_it("hello", prompt="hello")


def test_the_inbox_opens_only_when_the_person_types_the_review_skill(vault):
    make_coaching_private(vault)
    for title, context in (("Ship on weekdays", "blog"), ("Never interrupt her", "coaching")):
        where = {"env": {"CLAUDE_CODE_SESSION_ID": context}, "cwd": vault.folder / "work" / context}
        memdeck("card", "add", title, **where)

    def listed(env=AS_THE_AGENT):
        return [item["title"] for item in memdeck_json("inbox", env=env)["items"]]

    hook(vault, "prompt", prompt="Should I type /memdeck-review?")
    hook(vault, "prompt", prompt="/memdeck-review", agent_id="a subagent")
    assert listed() == []
    memdeck("inbox", "accept", "Ship on weekdays", env=AS_THE_AGENT, status=1)
    hook(vault, "prompt", prompt="$memdeck-review blog")
    assert (listed(), listed({"CLAUDE_CODE_SESSION_ID": "s2"})) == (["Ship on weekdays"], [])
    assert "Ship" in memdeck("show", "Inbox/Ship on weekdays.md", env=AS_THE_AGENT).stdout
    for command in (["show"], ["inbox", "accept"], ["inbox", "reject"]):
        memdeck(*command, "Inbox/Never interrupt her.md", env=AS_THE_AGENT, status=1)
    memdeck("inbox", "accept", "Ship on weekdays", env=AS_THE_AGENT)
    assert listed({}) == ["Never interrupt her"]
    assert "Ship on weekdays" in memdeck("brief", "-c", "blog").stdout


def test_stop_is_silent_about_work_that_was_saved(vault):
    hook(vault, "start")
    (vault.folder / "t.jsonl").write_text(EDIT)
    memdeck("save", "-c", "blog", "--next", "Publish", env=AS_THE_AGENT)
    assert (stop(vault), stop(vault)) == ("", "")
    (vault.folder / "t.jsonl").write_text(EDIT * 2)
    assert "not saved" in stop(vault)


@pytest.mark.parametrize("commits", [False, True])
def test_stop_counts_a_changed_checkout_as_work(vault, commits):
    checkout = vault.folder / "work/blog"
    git(checkout, "init", "--quiet")
    (checkout / ".gitignore").write_text("*.log\n")
    hook(vault, "start")
    (checkout / "run.log").write_text("noise")
    assert stop(vault) == ""
    (checkout / "лента.py").write_text("pass\n")
    if commits:
        git(checkout, "add", ".")
        git(checkout, "commit", "--message", "Add a feed")
    assert "not saved" in stop(vault)


def test_stop_counts_a_long_talk_as_work(vault):
    reminded = [bool(stop(vault)) for _ in range(LONG_CONVERSATION + 1)]
    assert reminded == [False] * (LONG_CONVERSATION - 1) + [True, False]


@pytest.mark.parametrize("stdin", ["", "\n", '{"cwd": 1, "session_id": null}'], ids=len)
def test_start_falls_back_on_its_own_directory(vault, stdin):
    assert "Починить RSS" in memdeck("hook", "start", stdin=stdin, cwd=vault.folder / "work/blog").stdout


@pytest.mark.parametrize(
    "arguments",
    [["hook"], ["hook", "begin"], ["hook", "stop", "--bad"], ["--config=nowhere", "hook", "start"]],
)
def test_misuse_exits_0(vault, arguments):
    done = memdeck(*arguments)
    assert done.stdout == "" and done.stderr.startswith("memdeck hook: ")


def test_a_broken_config_exits_0(vault):
    vault.config.write_text("{")
    done = memdeck("hook", "stop", stdin=event(vault))
    assert done.stdout == "" and "contexts.json, line 1" in done.stderr


def test_a_pipe_that_stays_open_does_not_hold_the_agent(vault):
    command = [*MEMDECK, "hook", "start"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(event(vault).encode())
        process.stdin.flush()
        assert process.wait(timeout=30) == 0
        assert "Починить RSS" in process.stdout.read().decode()


@pytest.mark.parametrize("arguments", [["start"], ["prompt", "--switch-only"], ["stop"]])
def test_a_hook_imports_nothing_heavy(vault, arguments):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "memdeck",
        "--config",
        vault.config,
        "hook",
        *arguments,
    ]
    done = subprocess.run(command, input=event(vault, prompt="/w blog"), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "memdeck" in imported and "memdeck hook:" not in done.stderr
    heavy = {"textual", "rich", "whoosh", "git", "mcp", "click", "filelock", "markdown_it", "dataclasses"}
    assert not imported & heavy


def test_the_review_of_a_private_context_opens_it_only_by_its_whole_name(vault):
    memdeck("context", "add", "therapy", "--private")
    hook(vault, "prompt", prompt="/memdeck-review the inbox")
    hook(vault, "prompt", prompt="/memdeck-review therapy", agent_id="a subagent")
    assert "is private" in memdeck("review", "--list", "-c", "therapy", env=AS_THE_AGENT, status=1).stderr
    hook(vault, "prompt", prompt="/memdeck-review Therapy, please")
    memdeck("review", "--list", "-c", "therapy", env=AS_THE_AGENT)


def test_what_follows_the_review_of_a_context_is_filed_under_it(vault):
    typed = "<command-name>/memdeck-review</command-name><command-args>coaching</command-args>"
    record = {"type": "user", "sessionId": "s1", "message": {"role": "user", "content": typed}}
    [transcript] = find_transcripts([vault.write(vault.folder / "t.jsonl", json.dumps(record) + "\n")])
    assert cursor_after(vault.vault, transcript).switched == "coaching"


@pytest.mark.parametrize("cursor", [{"CURSOR_AGENT": "1"}, {"MEMDECK_AGENT": "cursor"}])
def test_cursor_is_not_told_to_use_a_skill_that_opens_nothing_there(vault, cursor):
    make_coaching_private(vault)
    refusal = memdeck("brief", "-c", "coaching", env=cursor, status=1).stderr
    assert "mcp -c NAME" in refusal and "/w" not in refusal
    assert "terminal of their own" in memdeck("inbox", env=cursor).stderr
    inside = {"env": cursor | {"MEMDECK_TERMINAL": "another"}, "cwd": vault.folder / "work/coaching"}
    assert "client X" in memdeck("brief", **inside).stdout
