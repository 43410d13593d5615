import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.notes.activities import listed_paths, parse_activities, read_activities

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
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_ordinary_variant_reads_the_same(variant):
    text = VARIANTS[variant]
    index = parse_activities(text)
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
