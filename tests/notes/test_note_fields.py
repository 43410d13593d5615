from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.notes.names import safe_name
from memdeck.notes.note import parse_note, read_note

MARKDOWN = (
    "---\ntitle: Третья встреча\ndate: 2026-12-25\ntags: [границы, client]\ncontext: blog\n---\n\nText\n"
)
ORG = ":PROPERTIES:\n:ID: 1\n:END:\n#+title: Третья встреча\n#+date: <2026-12-25 Fri>\n"
ORG += "#+filetags: :границы:client:\n#+context: blog\n\nText\n"
SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank-first": lambda text: "\n\n" + text,
    "trailing-spaces": lambda text: text.replace("\n", "  \n"),
    "tabs": lambda text: text.replace(": ", ":\t"),
    "capitals": lambda text: text.replace("title", "TITLE").replace("date", "Date"),
}


@pytest.mark.parametrize("variant", SAVED_AS)
@pytest.mark.parametrize(("name", "text"), [("a.md", MARKDOWN), ("a.ORG", ORG)], ids=["md", "org"])
def test_an_ordinary_variant_reads_the_same(name, text, variant):
    note = parse_note(name, SAVED_AS[variant](text))
    assert (note.title, note.written, note.claimed_by) == ("Третья встреча", date(2026, 12, 25), "blog")
    assert (note.tags, note.body.strip(), note.problem) == (["границы", "client"], "Text", "")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: 2026-05-26\n---\n# Other", "2026-05-26"),
        ("---\ntitle: 1.0\n---\n", "1.0"),
        ("---\ntitle: [draft] Plan\n---\n", "[draft] Plan"),
        ("---\ntitle:\n---\n\n# Heading ##\n", "Heading"),
        ("#\tLearning C#\n", "Learning C#"),
        ("#tag\n", "file.v2"),
        ("Text\n# Later", "file.v2"),
        ("# " + "a" * 400, "a" * 299 + "…"),
    ],
)
def test_the_title_is_the_key_else_the_opening_heading_else_the_name(text, title):
    assert parse_note("file.v2.md", text).title == title


@pytest.mark.parametrize(
    ("written", "tags"),
    [
        ("", []),
        ("[null]", []),
        ("{a: b}", ["a"]),
        ("a, b", ["a", "b"]),
        ("A; b a", ["a", "b"]),
        ("[#a, #b]", ["a", "b"]),
        ('["#a", 2026, [x], "#"]', ["a", "2026"]),
        ("\n\t- a\n\t- b/c", ["a", "b/c"]),
    ],
)
def test_tags_are_read_sensibly(written, tags):
    assert parse_note("a.md", f"---\ntags: {written}\n---\n").tags == tags


def test_inline_tags_count_outside_code():
    assert parse_note("a.md", "#Идея, #12, a#b, `x #no`\n```\n#include\n```\n#to/do").tags == [
        "идея",
        "to/do",
    ]


def test_org_roam_aliases_are_parted_by_spaces_outside_quotes():
    note = parse_note("a.org", ':PROPERTIES:\n:ROAM_ALIASES: "Beds, raised" plot\n:END:\n')
    assert note.aliases == ["Beds, raised", "plot"]


def test_the_date_is_the_latest_edit_else_the_stated_one_else_the_names():
    headers = ("date: 2026-01-02\nupdated: 2026-01-03", "created: 2026-01-02", "date: {{date}}")
    assert [parse_note("2026-01-01.md", f"---\n{h}\n---\n").written.day for h in headers] == [3, 2, 1]


def test_an_ambiguous_date_is_named():
    note = parse_note("a.md", "---\ndate: 03/04/2026\n---\n")
    assert note.written is None
    assert "03/04/2026" in note.problem
    assert "YYYY-MM-DD" in note.problem


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ("a\nПривет".encode("cp1251"), "is not UTF-8 (line 2)"),
        (b"a" * (10 * 2**20 + 1), "is larger than 10 MB"),
    ],
    ids=["cp1251", "large"],
)
def test_an_unreadable_note_keeps_its_name_and_says_why(tmp_path, data, problem):
    (tmp_path / "2026-01-02 Old.md").write_bytes(data)
    note = read_note(tmp_path / "2026-01-02 Old.md")
    assert (note.title, note.written.day, note.readable, note.problem) == (
        "2026-01-02 Old",
        2,
        False,
        problem,
    )


@pytest.mark.parametrize(
    ("piece", "times"), [("a", 5_000_000), ("[", 100_000), (" ", 500_000), ("`", 100_000)]
)
def test_a_very_long_line_is_read(piece, times):
    note = parse_note("a.md", f"# Title\n{piece * times}\n\n")
    assert (note.title, note.tags, len(note.body)) == ("Title", [], times + 10)


@given(st.text(max_size=300) | st.text("./\\ -~я🐘conCON", max_size=8))
def test_a_safe_name_is_one_visible_file_name(title):
    name = safe_name(title)
    assert 0 < len(name.encode()) <= 151
    assert not set(name) & set('/\\:*?"<>|\0\n')
    assert name[0] not in ". -~"
    assert name[-1] not in ". "
    assert name.lower() != "con"
