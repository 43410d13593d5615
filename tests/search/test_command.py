"""`memdeck search`, as a person or an agent runs it."""

import json
import subprocess
import sys

import pytest

from support import MEMDECK, memdeck, memdeck_json

FOLDER = "Short-Term-Memory/Coaching"


@pytest.fixture
def boats(plain_home):
    plain_home.write(f"{FOLDER}/a.md", "---\ndate: 2026-03-01\ntags: [sea]\n---\n# Trip\n\nA red kayak.\n")
    plain_home.write("Long-Term-Memory/Blog/b.md", "---\ndate: 2025-01-01\n---\nA kayak draft. Границы.\n")
    plain_home.write("Archive/2026/01-January/blog/c.md", "A canoe.\n")
    return plain_home


def titles(*arguments):
    return [hit["title"] for hit in memdeck_json("search", *arguments)["hits"]]


def test_text_is_grouped_by_context(boats):
    assert memdeck("search", "red", "kayak").stdout.splitlines() == [
        "coaching",
        "  Trip · short-term · 2026-03-01",
        f"    {FOLDER}/a.md:7",
        "    A **red kayak**.",
        "blog",
        "  b · long-term · 2025-01-01",
        "    Long-Term-Memory/Blog/b.md:4",
        "    A **kayak** draft. Границы.",
    ]


def test_json_is_the_same_with_and_without_click(boats):
    answer = memdeck_json("search", "kayak", "-c", "coach", "-n", "3")
    assert answer == memdeck_json("search", "kayak", "--context=coach", "--limit=3")
    (hit,) = answer["hits"]
    assert hit.pop("score") > 0
    assert hit == {
        "by_meaning": False,
        "closed": False,
        "origin": None,
        "path": str(boats.root / FOLDER / "a.md"),
        "title": "Trip",
        "context": "coaching",
        "tier": "short_term",
        "date": "2026-03-01",
        "snippet": "A red kayak.",
        "highlights": [[6, 11]],
        "line": 7,
    }
    assert [answer[key] for key in ("query", "total", "activities", "suggestions")] == ["kayak", 1, [], []]


@pytest.mark.parametrize("is_agent", [False, True])
def test_a_plain_search_imports_only_whoosh_of_the_heavy_libraries(boats, monkeypatch, is_agent):
    memdeck("search", "kayak")
    if is_agent:
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "a-session")
    command = [sys.executable, "-X", "importtime", "-m", "memdeck", "search", "red", "kayak"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert imported & {
        "whoosh",
        "click",
        "yaml",
        "git",
        "dataclasses",
        "filelock",
        "textual",
        "markdown_it",
    } == {"whoosh"}


def test_options(boats):
    assert titles("kayak", "-draft") == titles("--tag", "sea") == ["Trip"]
    assert titles("kayak", "--since", "2026-01-01") == ["Trip"]
    assert titles("kayak", "--tier", "long") == ["b"]
    assert titles("canoe", "--archive") == ["c"]


@pytest.mark.parametrize("arguments", [[], ["a", "-n", "0"], ["a", "--batch"], ["a", "--since", "soon"]])
def test_misuse(boats, arguments):
    assert "Usage:" in memdeck("search", *arguments, status=2).stderr


def test_no_match_and_corrections_say_so(boats):
    assert memdeck("search", "???").stdout == "No match for “???”.\n"
    assert "1 archived note would match: add --archive." in memdeck("search", "canoe").stdout
    assert memdeck("search", "uhfybws").stdout.startswith("No match for “uhfybws”; showing “границы”.\n")


def test_problems_go_to_stderr_and_escape_codes_are_shown_as_text(boats):
    boats.write(f"{FOLDER}/bad.md", b"\xff")
    boats.write(f"{FOLDER}/codes.md", "# \x1b[31m[/x]\n\nA paddle \x1b]0;title\x07\n")
    done = memdeck("search", "paddle")
    assert done.stderr == f"{FOLDER}/bad.md is not UTF-8 (line 1).\n"
    assert "␛[31m[/x]" in done.stdout and "\x1b" not in done.stdout


def test_batch_answers_every_line_in_step(boats):
    lines = ['{"q": "kayak"}', "", '{"q": "границ", "context": "blog"}', "[", '{"q": "a", "context": "zzz"}']
    done = memdeck("search", "--batch", stdin="\n".join(lines), status=1, env={"LC_ALL": "C"})
    answers = list(map(json.loads, done.stdout.splitlines()))
    assert [(one["query"], one["total"]) for one in answers] == [
        ("kayak", 2),
        ("границ", 1),
        ("", 0),
        ("", 0),
    ]
    assert [one.get("error", "")[:7] for one in answers] == ["", "", "Line 4:", "Line 5:"]


def test_batch_sees_an_edit_between_two_questions(boats):
    pipe = subprocess.PIPE
    with subprocess.Popen([*MEMDECK, "search", "--batch"], stdin=pipe, stdout=pipe, bufsize=0) as batch:
        for expected in (2, 3):
            batch.stdin.write(b'{"q": "kayak"}\n')
            assert json.loads(batch.stdout.readline())["total"] == expected
            boats.write(f"{FOLDER}/new.md", "A new kayak")


def test_reindex(boats):
    assert memdeck_json("reindex") == {"notes": 3, "problems": []}


def write_long_notes_and_activities(home, activities):
    for number in range(8):
        title = f"A rather long title about a trip, number {number}"
        home.write(f"{FOLDER}/{title}.md", "The red kayak went on down the river. " * 30)
    sections = [
        f"### Topic {n}\n- Keywords: kayak\n- Files: {FOLDER}/{n}a.md, {FOLDER}/{n}b.md\n"
        for n in range(activities)
    ]
    table = "| A | B | Link |\n|---|---|---|\n| Topic 0 | Topic 1 | The same river |\n"
    home.write("memory-index.md", "\n".join([*sections, table]))


@pytest.mark.parametrize("activities", [0, 60])
def test_five_hits_stay_under_two_thousand_characters(plain_home, activities):
    write_long_notes_and_activities(plain_home, activities)
    text = memdeck("search", "red kayak", "-n", "5").stdout
    assert len(text) < 2000
    assert text.count(".md:1\n    The **red kayak** went") == 5
    assert text.endswith("5 of 8 notes; -n shows more.\n")


def test_every_activity_keeps_its_files_and_a_cross_link_shows_once(plain_home):
    write_long_notes_and_activities(plain_home, 5)
    text = memdeck("search", "red kayak", "-n", "5").stdout
    assert len(text) < 2000
    assert all(f"  {FOLDER}/{number}{letter}.md\n" in text for number in range(5) for letter in "ab")
    assert text.count("Topic 0 ↔ Topic 1: The same river") == 1
