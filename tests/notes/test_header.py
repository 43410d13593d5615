import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memdeck.notes.header import read_header, scalar, with_key
from memdeck.notes.simple_yaml import simple_mapping

PIECES = [
    "---\n",
    "---",
    "...\n",
    "\n",
    "\r\n",
    " ",
    "\t",
    "- ",
    "a: ",
    "title: ",
    "tags:",
    "context: ",
    "x",
    "я",
]
PIECES += [
    *"[]{}'\"#|>&*!?@,:",
    "\ufeff",
    "\0",
    "#+title: ",
    "#+context: ",
    ":END:\n",
    "* ",
    "\r",
    "+++\n",
    "a = ",
]
HEADER_LIKE = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
WORDS = st.text(min_size=1, max_size=30).map(lambda text: " ".join(text.split())).filter(bool)


def test_scalars_stay_as_they_were_typed():
    header = read_header("---\nTitle: 1.10\ndate: 2026-05-26\nid: 007\npinned: Yes\nnone: ~\n---\nText")
    assert [header.text(key) for key in ("title", "date", "id", "none")] == ["1.10", "2026-05-26", "007", ""]
    assert header.flag("pinned")


@pytest.mark.parametrize("value", ["a: b", "{{date}}", "@x", "[open", '"open', "`x`", "*bold*"])
def test_one_bad_value_costs_no_other_key(value):
    text = f"---\ntitle: Plan\nodd: {value}\ntags:\n  - a\n  - b\n---\nText\n"
    header = read_header(text)
    assert (header.text("title"), header.text("odd"), header.items("tags")) == ("Plan", value, ["a", "b"])
    assert header.problem == "has frontmatter that is not valid YAML at `odd`"
    assert text[header.body_start :] == "Text\n"


@pytest.mark.parametrize(
    "body", ["\nText here.\n", "Text here.\n", "\nText here.\n\nMore.\n\n---\n\nAfter a rule.\n"]
)
def test_frontmatter_that_is_never_closed_ends_with_its_keys(body):
    text = "---\ntitle: Plan\n" + body
    header = read_header(text)
    assert (header.text("title"), text[header.body_start :]) == ("Plan", body)
    assert "never closed" in header.problem
    assert with_key(text, "context", "blog") == "---\ntitle: Plan\ncontext: blog\n" + body


@pytest.mark.parametrize(
    "text",
    [
        "---\nJust words.\n---\nMore",
        "---\n- one\n- two\n",
        "Text\n---\na: b\n---\n",
        "",
        "# A\n---\nNote: b\n---\n",
    ],
)
def test_a_rule_is_not_frontmatter(text):
    header = read_header(text)
    assert (header.values, header.body_start, header.problem) == ({}, 0, "")


def test_frontmatter_over_the_limit_is_refused_and_the_body_is_kept():
    text = f"---\ntitle: {'a' * 65 * 1024}\n---\nText"
    header = read_header(text)
    assert (header.values, text[header.body_start :]) == ({}, "Text")
    assert header.problem == "has more than 64 KB of frontmatter"


@pytest.mark.parametrize(
    "deep", ["[" * 30_000 + "]" * 30_000, "[" * 60_000, "\n " + "- " * 21 + "x"], ids=len
)
def test_deep_nesting_is_refused_and_other_keys_are_kept(deep):
    header = read_header(f"---\ntitle: Plan\ndeep: {deep}\n---\n")
    assert header.text("title") == "Plan"
    assert "20 levels" in header.problem


def doubling(value, times):
    return "k0: &k0 {a: b}\n" + "".join(f"k{n + 1}: &k{n + 1} {value.format(n)}\n" for n in range(times))


@pytest.mark.parametrize(
    ("aliases", "cause"),
    [
        (doubling("[*k{0}, *k{0}]", 100), "grows past 64 KB through its aliases"),
        (doubling("{{<<: [*k{0}, *k{0}, *k{0}, *k{0}]}}", 9), "grows past 64 KB through its aliases"),
        (f"a: &a {'x' * 30_000}\nb: [*a, *a, *a]\n", "grows past 64 KB through its aliases"),
        (doubling("[*k{0}]", 1000), "is over 20 levels deep"),
        ("a: &a [*a]\n", "is not valid YAML at `a`"),
    ],
    ids=["laughs", "merge keys", "one long text", "a chain", "recursive"],
)
def test_aliases_that_multiply_are_refused_and_other_keys_are_kept(aliases, cause):
    header = read_header(f"---\n{aliases}title: Plan\n---\n")
    assert (header.text("title"), header.problem) == ("Plan", f"has frontmatter that {cause}")
    assert len(repr(header.values)) < 64 * 1024


def test_modest_aliases_and_twenty_levels_are_read():
    header = read_header(f"---\na: &a [x, y]\ntags: *a\ndeep: {'[' * 19}z{']' * 19}\n---\n")
    assert (header.items("tags"), header.text("deep"), header.problem) == (["x", "y"], "z", "")


def test_the_limit_is_in_bytes():
    problems = [read_header(f"---\ntitle: {'я' * letters}\n---\n").problem for letters in (32_700, 32_800)]
    assert problems == ["", "has more than 64 KB of frontmatter"]


def test_a_blank_line_inside_quotes_does_not_end_the_frontmatter():
    header = read_header('---\nsummary: "One.\n\nTwo."\ntitle: Plan\n---\n')
    assert (header.text("summary"), header.text("title"), header.problem) == ("One. Two.", "Plan", "")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Text", "---\nkey: new\n---\nText"),
        ("\ufeffText\r\n", "\ufeff---\r\nkey: new\r\n---\r\nText\r\n"),
        ("---\n# why\nb:   'x' # so\n---\n", "---\n# why\nb:   'x' # so\nkey: new\n---\n"),
        ("---\r\nKey: old\r\nb: 1\r\n---\r\n", "---\r\nkey: new\r\nb: 1\r\n---\r\n"),
        ('---\n"key" : old\n---\n', "---\nkey: new\n---\n"),
        ("---\nkey:\n- a\n- b\n\nb: 1\n---\n", "---\nkey: new\n\nb: 1\n---\n"),
        ("---\nkey: |\n  a\n\n  b\nc: 1\n---\n", "---\nkey: new\nc: 1\n---\n"),
        ("---\ra: 1\r---\rText\r", "---\ra: 1\rkey: new\r---\rText\r"),
        ("---\n  key: old\n  b: 1\n---\n", "---\n  key: new\n  b: 1\n---\n"),
        ("---\n  b: 1\n---\n", "---\n  b: 1\n  key: new\n---\n"),
        ("# A\n\n---\ntags: a\n---\n", "# A\n\n---\ntags: a\nkey: new\n---\n"),
        ("+++\nb = 1\n[c]\nkey = 2\n+++\n", '+++\nkey = "new"\nb = 1\n[c]\nkey = 2\n+++\n'),
        ("+++\nkey = [\n  1,\n]\nb = 1\n+++\n", '+++\nkey = "new"\nb = 1\n+++\n'),
        ("---\nkey: a\nkey: b\n---\n", "---\nkey: a\nkey: new\n---\n"),
        ("---\nb:\n  key: a\n---\nkey: c\n", "---\nb:\n  key: a\nkey: new\n---\nkey: c\n"),
    ],
)
def test_setting_a_key_changes_no_other_byte(before, after):
    assert with_key(before, "key", "new") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("* One\n", "#+key: new\n* One\n"),
        ("\ufeff#+KEY: old\r\n", "\ufeff#+key: new\r\n"),
        (":PROPERTIES:\n:ID: 1\n:END:\n\nText", ":PROPERTIES:\n:ID: 1\n:END:\n#+key: new\n\nText"),
        ("#+title: A\n#+begin_src\n#+end_src\n", "#+title: A\n#+key: new\n#+begin_src\n#+end_src\n"),
    ],
)
def test_setting_an_org_keyword_changes_no_other_byte(before, after):
    assert with_key(before, "key", "new", org=True) == after


@given(st.text())
def test_any_yaml_reader_takes_a_scalar_for_the_same_text(value):
    assert yaml.safe_load(f"key: {scalar(value)}") == {"key": value}


@given(HEADER_LIKE, st.booleans())
def test_any_text_has_a_header_within_it(text, org):
    header = read_header("---\n" * (not org) + text, org=org)
    assert 0 <= header.start <= header.end <= header.body_start <= len(text) + 4
    assert all(isinstance(item, str) for item in [header.text("title"), *header.items("tags", "a")])


@given(HEADER_LIKE, st.booleans())
def test_setting_a_key_keeps_the_body_of_any_text(text, org):
    text = "---\n" * (not org) + text
    body = text[read_header(text, org=org).body_start :]
    assert with_key(text, "context", "blog", org=org).endswith(body)


@given(HEADER_LIKE.filter(lambda text: "\0" not in text), WORDS.filter(str.isprintable))
def test_an_org_keyword_set_in_any_text_reads_back(text, value):
    changed = with_key(text, "key", value, org=True)
    assert read_header(changed, org=True).values == read_header(text, org=True).values | {"key": value}


@given(st.dictionaries(st.sampled_from(["title", "tags", "a"]), st.text() | st.lists(WORDS)), WORDS)
def test_a_key_set_in_valid_frontmatter_reads_back_with_the_others(values, title):
    block = yaml.safe_dump(values | {"z": "last"})
    changed = with_key(f"---\n{block}---\nText", "title", title)
    assert read_header(changed).values == values | {"z": "last", "title": title}


def test_the_usual_frontmatter_is_read_without_the_library():
    block = "title: \"A: b\"\naliases:\n- \ntags:\n  - C# \n  - 'я'\n\nurl: http://a.b/#c\nseen: []\nnone:\n"
    assert simple_mapping(block) == {
        "title": "A: b",
        "aliases": [""],
        "tags": ["C#", "я"],
        "url": "http://a.b/#c",
        "seen": [],
        "none": "",
    }


LINE_STARTS = st.sampled_from(["a:", "b: ", "c: x", 'd: "', "e: '", "-", "- x", "  - ", " ", ""])
LINE_ENDS = st.lists(st.sampled_from([*"xя :#-'\"\\[],&\t\x85", ": ", " #", "[]"]), max_size=3).map("".join)


@given(st.lists(st.tuples(LINE_STARTS, st.just("") | LINE_ENDS).map("".join), min_size=1, max_size=4))
def test_simple_frontmatter_is_read_as_the_library_reads_it(lines):
    block = "\n".join(["tags:", *lines])
    if (values := simple_mapping(block)) is not None:
        assert values == yaml.load(block, yaml.BaseLoader)
