import re
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from made_up import TOKEN
from memdeck.activities.edits import add_activity
from memdeck.activities.listed_files import listed_paths
from memdeck.activities.parse import parse_activities
from memdeck.activities.read import read_activities
from memdeck.errors import MemdeckError
from memdeck.vault.privacy import closed_view
from savings import SAVINGS
from support import files_under, memdeck

INDEX = """\
# Индекс

### Сад / Посадки весной
- Keywords: рассада, грядка
- Файлы:
  - План: ~/notes/План на весну.md
  - Грядки: Garden/beds/
- Связанные активности: Бюджет

### Бюджет
- Keywords: money, счёт

## Кросс-ссылки между активностями
| Активность A | Активность B | Связь |
|---|---|---|
| Сад / Посадки | Бюджет | семена |
"""
PLAN = "~/notes/План на весну.md"
VARIANTS = {
    "clean": INDEX,
    "bom": "\ufeff" + INDEX.removeprefix("# Индекс\n\n"),
    "frontmatter": "---\ntitle: Index\n---\n" + INDEX,
    "crlf": INDEX.replace("\n", "\r\n"),
    "trailing-spaces": INDEX.replace("\n", "  \n"),
    "no-break-spaces": INDEX.replace(" |", "\xa0|").replace("- ", "-\xa0").replace("# ", "#\xa0"),
    "tabs": INDEX.replace("  - ", "\t-\t"),
    "one-space": INDEX.replace("  - ", " - "),
    "flat": INDEX.replace("  - ", "- "),
    "stars": INDEX.replace("- ", "* "),
    "numbers": INDEX.replace("- ", "1. "),
    "no-bullets": INDEX.replace("\n- ", "\n"),
    "loose": INDEX.replace("\n- ", "\n\n- "),
    "english": INDEX.replace("Файлы", "Files").replace("Связанные активности", "Related activities"),
    "russian": INDEX.replace("Keywords", "КЛЮЧЕВЫЕ СЛОВА"),
    "bold": INDEX.replace("Keywords:", "**Keywords:**").replace("Файлы:", "**Файлы**:"),
    "semicolons": INDEX.replace(", ", "; "),
    "nested-keywords": INDEX.replace(" рассада, грядка", "\n  - рассада\n  - грядка"),
    "wrapped": INDEX.replace("рассада, ", "рассада,\n  "),
    "backticks": INDEX.replace(PLAN, f"`{PLAN}`"),
    "link": INDEX.replace(f"План: {PLAN}", f"[План](<{PLAN}>)"),
    "wikilink": INDEX.replace(PLAN, f"[[{PLAN}|План]]"),
    "unlabelled": INDEX.replace("План: ", ""),
    "label-like": INDEX.replace("План: ", "Keywords: "),
    "remark": INDEX.replace(PLAN, f"{PLAN} — read before `make`"),
    "closed-headings": INDEX.replace("### Бюджет", "## **Бюджет** ##"),
    "placeholders": INDEX.replace("счёт\n", "счёт\n- Файлы: —\n- Related: none\n"),
    "bare-table": INDEX.replace("\n| ", "\n").replace(" |\n", "\n"),
    "other-captions": INDEX.replace("Кросс-ссылки между активностями", "More")
    .replace("Активность ", "")
    .replace("Связь", "C"),
    "another-table": INDEX + "\n## Legend\n| Sign | Meaning |\n|---|---|\n| ! | urgent |\n",
    "example": "```\n### Example\n- Keywords: x\n```\n" + INDEX,
    "nested-fences": "````\n```\n````\n```inline``` code\n" + INDEX,
    "commented-out": INDEX + "<!--\n### Old\n- Keywords: x\n-->\n",
    "lone-cr": INDEX.replace("\n", "\r"),
    "underlined": re.sub(r"(?m)^#+ (.*)", r"\1\n---", INDEX),
    "bold-names": re.sub(r"(?m)^### (.*)", r"**\1**", INDEX),
    "no-space-after-hashes": INDEX.replace("### ", "###"),
    "numbered-names": INDEX.replace("### ", "### 1. "),
    "subheadings": INDEX.replace("- Файлы:", "#### Файлы").replace("- Keywords: ", "#### Keywords\n"),
    "no-colon": INDEX.replace("- Файлы:", "- **Файлы**"),
    "dashes": INDEX.replace(": ", " — "),
    "no-space-after-colons": INDEX.replace(": ", ":"),
    "dataview": INDEX.replace("Keywords:", "Keywords::"),
    "synonyms": INDEX.replace("Keywords", "Tags").replace("Файлы", "Related files"),
    "hashtags": INDEX.replace("рассада, грядка", "#рассада #грядка"),
    "brackets": INDEX.replace("рассада, грядка", "[рассада, грядка]"),
    "bold-path": INDEX.replace(PLAN, f"**{PLAN}**"),
    "full-stop": INDEX.replace(PLAN, f"{PLAN}."),
    "caption-last": INDEX.replace(f"План: {PLAN}", f"{PLAN}: план"),
    "anchors": INDEX.replace(": Бюджет", ": [[#Бюджет|деньги]]").replace("| Бюджет", "| [Бюджет](#бюджет)"),
}
RESPELLINGS = {
    "bullets": lambda text: text.replace("- ", "– "),
    "tick-boxes": lambda text: re.sub(r"(?m)^(\s*-) (?!\[)", r"\1 [ ] ", text),
    "tabs": lambda text: text.replace("\n  ", "\n\t"),
    "narrow-spaces": lambda text: text.replace(": ", ":\u202f"),
    "capitals": lambda text: text.replace("Keywords", "KEYWORDS").replace("Файлы", "файлы"),
    "emoji": lambda text: text.replace(" Файлы", " 📁 Файлы"),
    "bold": lambda text: text.replace("Keywords:", "__Keywords:__"),
    "middle-dots": lambda text: text.replace(", ", " · "),
    "backslashes": lambda text: text.replace("Garden/beds/", "Garden\\beds\\"),
    "comments": lambda text: text.replace("грядка", "грядка <!-- , more -->"),
    "remark": lambda text: text.replace(": Бюджет\n", ": Бюджет (семена)\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_ordinary_variant_reads_the_same(variant):
    text = VARIANTS[variant]
    index = parse_activities(text, commented_too=False)
    assert [
        (a.name, a.keywords, [text[f.start : f.end] for f in a.files], a.related) for a in index.activities
    ] == [
        ("Сад / Посадки весной", ["рассада", "грядка"], [PLAN, "Garden/beds/"], ["Бюджет"]),
        ("Бюджет", ["money", "счёт"], [], []),
    ]
    assert index.cross_links == [("Сад / Посадки", "Бюджет", "семена")]
    assert list(map(index.related_to, index.activities)) == [["Бюджет"], ["Сад / Посадки весной"]]


def test_names_may_hold_commas_and_signs():
    index = parse_activities(
        "## C#\n- Related: Food, drink, C++\n## C++\n- Keywords: x\n## Food, drink\n- Keywords: y\n"
    )
    assert [a.name for a in index.activities] == ["C#", "C++", "Food, drink"]
    assert index.related_to(index.activities[0]) == ["Food, drink", "C++"]


def test_a_shortened_name_that_fits_two_activities_is_given_to_neither():
    index = parse_activities(INDEX + "### Сад / Посадки осенью\n- Keywords: лук\n")
    assert [len(index.cross_links_of(activity)) for activity in index.activities] == [0, 1, 0]


def test_listed_paths_start_at_home_or_the_root_or_name_a_note(plain_home):
    note = plain_home.write("Long-Term-Memory/Blog/Voice.md")
    plain_home.write(
        "memory-index.md",
        "### A\n- Files:\n  - ~/a.md, b/gone.md\n  - [[voice]]\n  - https://a.example/\n  - \0\n",
    )
    [activity] = read_activities(plain_home.vault).activities
    assert listed_paths(plain_home.vault, activity) == [
        plain_home.folder / "a.md",
        plain_home.root / "b/gone.md",
        note,
    ]


def test_thousands_of_activities_and_rows_are_related():
    blocks = "".join(f"### Topic, {n} / all\n- Related: {'x, ' * 5}\n" for n in range(3000))
    rows = "".join(f"| Topic, {n} / | Topic, {n + 1} / all |\n" for n in range(3000))
    index = parse_activities(f"{blocks}\n| A | B |\n|-|-|\n{rows}")
    assert list(map(index.related_to, index.activities))[7] == ["x", "Topic, 6 / all", "Topic, 8 / all"]


PIECES = [
    "\n",
    "\r\n",
    "### ",
    "- ",
    "  ",
    "Keywords:",
    "Files:",
    "Related:",
    "a.md",
    "[[",
    "]]",
    "](",
    "|-|",
    "я",
]


@given(st.lists(st.sampled_from([*PIECES, *'[]()|`*,;:/#~"\0']), max_size=40).map("".join))
def test_any_text_gives_spans_that_hold_their_paths(tail):
    text = "### A\n- Files: " + tail
    index = parse_activities(text)
    for activity in index.activities:
        assert activity.name not in index.related_to(activity)
        for link in activity.files:
            assert activity.start < link.start < link.end <= activity.end <= len(text)
            assert text[link.start : link.end] == link.target


WORD = st.text("abcяё019", min_size=1, max_size=8)
PHRASE = st.lists(WORD, min_size=1, max_size=3).map(" ".join)


@given(st.lists(st.tuples(PHRASE, st.lists(PHRASE), st.lists(PHRASE.map("notes/{}.md".format))), max_size=4))
def test_what_is_written_reads_back(activities):
    text = "".join(
        f"### {name}\n- Keywords: {', '.join(keywords)}\n- Files:\n"
        + "".join(f"  - It: {f}\n" for f in files)
        for name, keywords, files in activities
    )
    assert [
        (a.name, a.keywords, [f.target for f in a.files]) for a in parse_activities(text).activities
    ] == activities


def read(text):
    index = parse_activities(text)
    activities = [
        (a.name, a.keywords, [f.target for f in a.files], index.related_to(a)) for a in index.activities
    ]
    return activities, index.cross_links, index.warnings


@pytest.mark.parametrize(
    ("written", "path"),
    [
        (r"Plan: Notes\Garden\plan.md", "Notes/Garden/plan.md"),
        (r"`Notes\_drafts\plan.md`", "Notes/_drafts/plan.md"),
        (r"Notes/\_drafts/my\ plan.md", "Notes/_drafts/my plan.md"),
        ("README.md: docs/README.md", "docs/README.md"),
        ("01 - Projects/a — b.md", "01 - Projects/a — b.md"),
        ("Plan — spring.md", "Plan — spring.md"),
        ("Plan — spring: Notes/a.md", "Notes/a.md"),
        ("Notes/talk at 10:30.md", "Notes/talk at 10:30.md"),
        ("Notes/a.md — see: Notes/b.md", "Notes/a.md"),
        ("Tags: Notes/tags.pdf", "Notes/tags.pdf"),
    ],
)
def test_the_path_in_a_line(written, path):
    assert read(f"### A\n- Files:\n  - {written}\n")[0] == [("A", [], [path], [])]


def test_an_activity_or_a_keyword_may_be_called_like_a_label():
    text = "## All\n### Files\n- Keywords:\n  - files\n  - tags\n### Related\n**Important**\n- Keywords: a\n"
    assert read(text)[0] == [("Files", ["files", "tags"], [], []), ("Related", ["a"], [], [])]


def test_decomposed_letters_name_the_same_labels_and_activities():
    text = unicodedata.normalize("NFD", "### Мой сад\n- Файлы: a.md\n") + "### B\n- Related: мой сад\n"
    name = unicodedata.normalize("NFD", "Мой сад")
    assert read(text)[0] == [(name, [], ["a.md"], []), ("B", [], [], [name])]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("---\na: b\n---\n\n```\n### A\n- Keywords: a\n", "has a code block that is never closed (line 5)"),
        ("<!-- old\n### A\n- Keywords: a\n", "has a comment that is never closed (line 1)"),
        ("- Keywords: a\n", "has, on line 1, a “Keywords” line without a heading of its own"),
        (
            "### A\n- Keywords: a\nB\n- Keywords: b\n",
            "has, on line 4, a “Keywords” line without a heading of its own",
        ),
        ("\ufeff### A\r\n- Keywrods: a\r\n", "has, on line 2, a label that is not read; write “Keywords”"),
        pytest.param(
            "### A\n- Files: " + "a/" * 100_000, "has, on line 2, a path that no file can have", id="long"
        ),
    ],
)
def test_what_is_passed_over_is_named_with_its_line(text, warning):
    assert parse_activities(text, commented_too=False).warnings == [warning]


@pytest.mark.parametrize("sign", ["[", "`", "|", "*", " ", ",", "](", "<!--", ":"])
def test_a_long_run_of_one_sign_costs_no_other_activity(sign):
    run = sign * 100_000
    text = f"### x{run}\n- Files: x{run}x\n- Related: x{run}x\nx{run}\n{INDEX}"
    assert read(text)[0][1:] == read(INDEX)[0]


@given(st.lists(st.sampled_from(list(RESPELLINGS.values())), max_size=4), SAVINGS)
def test_variants_combine(respellings, saved):
    text = INDEX
    for respelled in respellings:
        text = respelled(text)
    assert read(saved(text)) == read(INDEX)


def test_a_private_activity_stays_hidden_when_it_is_commented_out(plain_home):
    plain_home.configure(private=["Diary"])
    plain_home.write(
        "memory-index.md",
        "### Blog\n- Keywords: post\n<!-- ### Grief\n- Keywords: sorrow\n- Files: Diary/a.md -->\n",
    )
    assert [activity.name for activity in read_activities(plain_home.vault).activities] == ["Blog"]
    shown = memdeck("show", "memory-index.md", env={"CLAUDE_CODE_SESSION_ID": "one"}).stdout
    assert shown.strip() == "### Blog\n- Keywords: post"


@pytest.mark.parametrize(
    "written",
    ["{} / {}", "{}/{}", "{} | {}", "`{}` `{}`", '"{}" "{}"', "[[{}]] [[{}]]", "{} — {}", "**{}** **{}**"],
)
def test_keywords_between_other_signs(written):
    text = (
        f"### A\n- Keywords: {written.format('compost', 'рассада')}\n### B\n- Keywords: CI/CD, raised beds\n"
    )
    assert [keywords for _, keywords, *_ in read(text)[0]] == [
        ["compost", "рассада"],
        ["CI/CD", "raised beds"],
    ]


NESTED = "- Garden\n  - Keywords: beds\n  - Files:\n    - a.mdx\n- Budget\n  - Keywords: money\n"


@pytest.mark.parametrize(
    "text",
    [
        NESTED,
        "# Index\n## Activities\n" + NESTED.replace("  ", "\t"),
        "## Activities\n" + NESTED.replace("Garden", "Garden:").replace("Budget", "Budget:"),
        NESTED.replace("Garden\n", "**Garden** — outside\n  - All about beds\n"),
        NESTED.replace("- Garden", "- ## Garden").replace("- Keywords:", "keywords::"),
        "- Home\n" + re.sub(r"(?m)^(?=.)", "  ", NESTED),
        "### Garden\n- Details:\n  - Keywords: beds\n  - Files: a.mdx\n### Budget\n- Keywords: money\n",
    ],
)
def test_activities_as_a_nested_list(text):
    assert read(text) == ([("Garden", ["beds"], ["a.mdx"], []), ("Budget", ["money"], [], [])], [], [])


def test_a_nested_list_is_extended_as_one(plain_home):
    plain_home.write("memory-index.md", NESTED + "  - A remark\n\nThe end.\n")
    plain_home.apply(add_activity, "Blog", ["posts / essays"], [plain_home.write("b.md")])
    added = "- Blog\n  - Keywords: posts, essays\n  - Files:\n    - b: b.md\n"
    assert plain_home.read("memory-index.md") == f"{NESTED}  - A remark\n{added}\nThe end.\n"


@pytest.mark.parametrize(
    "text",
    [
        "### A\n- Keywords: compost beds seeds soil\n",
        "# Index\n- Garden — keywords: beds\n",
        "\n| Activity | Keywords |\n|---|---|\n| Garden | beds |\n",
    ],
)
def test_keywords_that_may_be_misread_are_named(text):
    _, cross_links, [warning] = read(text)
    assert "line 2" in warning and not cross_links


LINES = [
    "- A",
    "- B:",
    "  - Keywords: a / b",
    "\t- Files:",
    "    - a.md",
    "### C",
    "**D**",
    "Tags: x",
    "",
    "```",
]


@given(st.lists(st.sampled_from(LINES), max_size=8), st.sampled_from(["A", "C", "New"]))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
def test_adding_to_any_index_only_inserts(plain_home, lines, name):
    text = "\n".join(["# Index", *lines])
    index = plain_home.write("memory-index.md", text)
    with suppress(MemdeckError):
        edited = add_activity(plain_home.vault, name, ["zebra"], [plain_home.root / "z.md"]).read(index)
        rest = iter(edited)
        assert all(character in rest for character in text)
        before, after = ({(a[0], k) for a in read(t)[0] for k in a[1] + a[2]} for t in (text, edited))
        assert after == before | {(name, "zebra"), (name, "z.md")}


def test_a_private_activity_in_a_nested_list_stays_hidden(plain_home):
    plain_home.configure(private=["Diary"])
    private = "- Grief\n  - Keywords: sorrow\n  - Files: Diary/a.md\n"
    plain_home.write("memory-index.md", NESTED + private)
    assert [a.name for a in read_activities(closed_view(plain_home.vault)).activities] == ["Garden", "Budget"]
    shown = memdeck("show", "memory-index.md", env={"CLAUDE_CODE_SESSION_ID": "one"}).stdout
    assert shown.strip() == NESTED.strip()


def everything_in(index):
    activities = [vars(a) | {"fields": {k: vars(f) for k, f in a.fields.items()}} for a in index.activities]
    return repr((activities, index.cross_links, index.table_end, index.warnings))


@pytest.mark.parametrize("variant", ["clean", "wikilink", "link", "commented-out"])
def test_the_cache_gives_what_the_parser_does_even_if_it_is_damaged(home, variant):
    text = VARIANTS[variant] + "\n### Odd\n- Keywords: one\n- Keywrods: two\n"
    home.write("memory-index.md", text)
    parsed = parse_activities(text, commented_too=False)
    assert parsed.warnings and parsed.cross_links
    assert [everything_in(read_activities(home.vault)) for _ in range(2)] == [everything_in(parsed)] * 2
    cache = home.vault.cache_folder / "activities"
    whole = cache.read_bytes()
    for damaged in (whole.replace(b"money", b"honey"), whole[:-9], b""):
        cache.write_bytes(damaged)
        assert everything_in(read_activities(home.vault)) == everything_in(parsed)


def test_a_secret_among_the_keywords_is_not_cached(home):
    home.write("memory-index.md", f"### Deploys\n- Keywords: {TOKEN}\n")
    assert read_activities(home.vault).activities[0].name == "Deploys"
    assert not any(TOKEN.encode() in data for data in files_under(home.vault.cache_folder).values())
