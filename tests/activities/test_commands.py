import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.activities.edits import add_activity, link_activities
from memdeck.activities.listed_files import listed_paths
from memdeck.activities.parse import parse_activities
from memdeck.activities.read import read_activities
from memdeck.errors import MemdeckError
from memdeck.vault.text import CONFIG_LIMIT
from savings import SAVINGS
from support import memdeck, memdeck_json

INDEX = "memory-index.md"
NOTE = "Long-Term-Memory/Blog/My voice.md"
TABLE = "\n## Связи\n| A | B | Связь |\n|:--|:--|:--|\n"
# Each dialect before and after; what is added stands between « and ».
DIALECTS = {
    "russian": "### Сад\n- Keywords: лук«, new»\n- Файлы:\n  - План: ~/memory/a.md\n"
    f"«  - My voice: ~/memory/{NOTE}\n- Связанные активности: Blog\n»\n"
    f"«### Blog\n\n- Keywords: post\n- Связанные активности: Сад\n\n»{TABLE[1:]}«| Сад | Blog | why |\n»",
    "bold": "## Сад\n* **Keywords:** лук; a«; new».\n* **Files:**\n\t* Plan: `a.md`\n"
    f"«\t* My voice: `{NOTE}`\n»* **Related:** Other«, Blog»\n\nMy remark.\n\n"
    f"«## Blog\n\n* **Keywords:** post\n* **Related activities:** Сад\n\n»{TABLE[1:]}«| Сад | Blog | why |\n»"
    "\n## Legend\n| Sign | Meaning |\n|-|-|\n| ! | urgent |",
    "wikilinks": "### Сад\nKeywords:\n- лук\n«- new\n»Files:\n- [[a]]\n"
    f"«- [[{NOTE[:-3]}]]\nRelated activities: Blog\n»\n"
    f"«### Blog\n\nKeywords: post\nRelated activities: Сад\n\n»{TABLE[1:]}«| Сад | Blog | why |\n»",
    "links": "### Сад\n- Files:\n    - [A](a.md)\n"
    f"«    - [My voice](<{NOTE}>)\n- Keywords: new\n- Related activities: Blog\n»\n"
    f"«### Blog\n\n- Keywords: post\n- Related activities: Сад\n\n»{TABLE[1:]}«| Сад | Blog | why |\n»",
    "underlined": "Сад\n---\n- Keywords: [лук«, new»]\n- Files:\n  1. a.md\n"
    f"«  2. My voice: {NOTE}\n- Related activities: Blog\n»\n"
    "«Blog\n----\n\n- Keywords: post\n- Related activities: Сад\n\n»"
    "Links\n---\n| Activity | B | Link |\n|-|-|-|\n«| Сад | Blog | why |\n»",
    "bold-names": "# Index\n**Сад**\n- Keywords — лук«, new» <!-- mine -->\n"
    f"«- Files —\n  - My voice: {NOTE}\n- Related activities — Blog\n»\n"
    f"«**Blog**\n\n- Keywords — post\n- Related activities — Сад\n\n»{TABLE[1:]}«| Сад | Blog | why |\n»",
    "subheadings": "### Сад\n#### Keywords\n- лук\n«- new\n»#### Files\n- [x] a.md\n"
    f"«- [ ] My voice: {NOTE}\n#### Related activities\n- Blog\n»\n"
    f"«### Blog\n\n#### Keywords\n- post\n#### Related activities\n- Сад\n\n»"
    f"{TABLE[1:]}«| Сад | Blog | why |\n»",
}


@pytest.mark.parametrize(
    ("start", "ending"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")], ids=["lf", "bom-crlf", "cr"]
)
@pytest.mark.parametrize("dialect", DIALECTS)
def test_additions_follow_the_dialect_and_disturb_no_byte(plain_home, dialect, start, ending):
    pieces = (start + DIALECTS[dialect]).replace("\n", ending).replace("»", "«").split("«")
    plain_home.write(INDEX, "".join(pieces[::2]))
    note = plain_home.write(NOTE)
    for _ in range(2):  # the second time, there is nothing to add
        plain_home.apply(add_activity, "Blog", ["post"])
        plain_home.apply(add_activity, "САД", [], [note])
        plain_home.apply(add_activity, "сад", ["new"])
        plain_home.apply(link_activities, "Сад", "bl", "why")
        assert plain_home.read(INDEX) == "".join(pieces)


def test_an_index_is_started_linked_and_listed(home):
    note = home.write(NOTE)
    memdeck("activity", "add", "Writing", "-k", "post, черновик", "-f", NOTE, "-f", note.parent)
    home.apply(add_activity, "Public talks")
    memdeck("activity", "link", "writ", "public", "--note", "a | b")
    row = {"a": "Writing", "b": "Public talks", "note": "a | b"}
    assert memdeck_json("activity", "list")["activities"] == [
        {
            "name": "Writing",
            "keywords": ["post", "черновик"],
            "paths": [str(note), str(note.parent)],
            "related": ["Public talks"],
            "cross_links": [row],
        },
        {
            "name": "Public talks",
            "keywords": ["public", "talks"],
            "paths": [],
            "related": ["Writing"],
            "cross_links": [row],
        },
    ]
    assert home.subjects()[0] == "memory(shared): link Writing and Public talks — reason: a | b"
    note.unlink()
    assert f"  {NOTE} (missing)\n" in memdeck("activity", "list").stdout


def test_names_that_differ_only_in_signs_are_different_activities(plain_home):
    for name in ("C", "C#", "C++"):
        plain_home.apply(add_activity, name, ["C#, C++"])
    activities = read_activities(plain_home.vault).activities
    assert [(a.name, a.keywords) for a in activities] == [
        (name, ["C#", "C++"]) for name in ("C", "C#", "C++")
    ]


def test_any_file_name_reads_back(plain_home):
    names = [
        "Keywords.md",
        "Related.md",
        "a, b.md",
        "a: b.md",
        "[x] (y).md",
        "a - b.org",
        "C#.md",
        "it's.pdf",
    ]
    paths = [plain_home.write(f"Long-Term-Memory/{name}") for name in names]
    plain_home.apply(add_activity, "All", ["all"], paths)
    [activity] = read_activities(plain_home.vault).activities
    assert (activity.keywords, listed_paths(plain_home.vault, activity)) == (["all"], paths)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("### Сад\n- Keywords: лук\n".encode("cp1251"), "is not UTF-8"),
        (b"\n" * (5 * 2**20 + 1), "is larger than 5 MB"),
        (b"```\nAn example\n", "has a code block that is never closed (line 1)"),
        (b"x" * (CONFIG_LIMIT - 10), "would be over 5 MB"),
    ],
    ids=["cp1251", "large", "open-fence", "nearly-full"],
)
def test_an_index_that_cannot_be_read_is_left_alone(plain_home, content, cause):
    index = plain_home.write(INDEX, content)
    assert f"memory-index.md {cause}" in memdeck("activity", "add", "Blog", status=1).stderr
    assert index.read_bytes() == content


@pytest.mark.parametrize(
    ("other", "cause"),
    [("Cooking", "is not an activity"), ("Garden", "could be several"), ("blog", "to itself")],
)
def test_a_link_needs_two_known_activities(plain_home, other, cause):
    plain_home.write(
        INDEX, "".join(f"### {name}\n- Keywords: a\n" for name in ("Blog", "Garden / A", "Garden / B"))
    )
    with pytest.raises(MemdeckError, match=cause):
        plain_home.apply(link_activities, "Blog", other)


def test_a_placeholder_gives_way_to_the_first_item(plain_home):
    plain_home.write(INDEX, "### A\n- Keywords: —\n")
    plain_home.apply(add_activity, "A", ["one"])
    assert plain_home.read(INDEX) == "### A\n- Keywords: one\n"


def test_an_index_named_in_another_case_is_the_one_that_is_edited(plain_home):
    plain_home.write("Memory-Index.md", "### A\n- Keywords: one\n")
    plain_home.apply(add_activity, "A", ["two"])
    assert plain_home.read("Memory-Index.md") == "### A\n- Keywords: one, two\n"


WORDS = st.lists(st.sampled_from([*"aя1 #*[]|:,`", "Files", "<!--", "-->"]), min_size=1, max_size=4).map(
    "".join
)


@given(dialect=st.sampled_from(list(DIALECTS.values())), saved=SAVINGS, name=WORDS, keyword=WORDS)
def test_an_addition_only_inserts_or_is_refused(plain_home, dialect, saved, name, keyword):
    before = saved("".join(dialect.replace("»", "«").split("«")[::2]))
    index = plain_home.write(INDEX, before)
    try:
        after = add_activity(plain_home.vault, name, [keyword]).read(index)
    except MemdeckError:
        return
    rest = iter(after)
    assert all(character in rest for character in before)
    (old,), (kept, _) = (parse_activities(text).activities for text in (before, after))
    assert (kept.name, kept.keywords, kept.files, kept.related) == (
        old.name,
        old.keywords,
        old.files,
        old.related,
    )


def test_a_path_without_its_suffix_is_the_note(home):
    note = home.write("Long-Term-Memory/Blog/Plan.md")
    home.write("memory-index.md", "### Blog\n\n- Files: Long-Term-Memory/Blog/Plan\n")
    assert memdeck_json("activity", "list")["activities"][0]["paths"] == [str(note)]
