import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memdeck.catalog.link_rewriter import escaped
from memdeck.notes.code_blocks import CodeLines, markdown_prose, org_prose
from memdeck.notes.links import Link, Style, find_links, link_name, linked_names

PIECES = ["[[", "]]", "](", "[a]: ", "<a href='", "file:", "#+begin_src\n", "#+end_src\n", "```", "    "]
PIECES += [*"[]()<>`'\"\\|#=~% \t\r\n\ufeff\0", "---\n", "a.md", "./", "я", "- ", '"text":"', '"file":"']
TEXTS = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)
NAMES = st.text("aя🐘 ()[]#%'\"&<>_-", max_size=8).map("a{}.md".format)
OPENINGS = ["> ", ">", "- ", "-", "1. ", "2. ", "10) ", "  ", "    ", " ", "\t", "* "]
ENDINGS = ["", "a", "```", "````", "~~~", "``` `", "# a", "---", "=="]
LINES = st.tuples(st.lists(st.sampled_from(OPENINGS), max_size=2).map("".join), st.sampled_from(ENDINGS))
MARKDOWN_IT = MarkdownIt()


@settings(max_examples=300)
@given(st.lists(LINES.map("".join), max_size=6))
def test_code_is_what_markdown_it_takes_for_code(lines):
    # markdown-it departs from CommonMark on an indented line right under a quote or a wide list item.
    for at in reversed(range(1, len(lines))):
        if lines[at].expandtabs(4).startswith("    ") and any(">" in a or ")" in a for a in lines[:at]):
            lines.insert(at, "")
    tokens = MARKDOWN_IT.parse("\n".join(lines) + "\n")
    theirs = {at for token in tokens if token.type in ("fence", "code_block") for at in range(*token.map)}
    ours = {at for at, is_code in enumerate(map(CodeLines().is_code, lines)) if is_code}
    assert not [at for at in theirs ^ ours if lines[at].strip(" \t>")]


@given(TEXTS, st.sampled_from([markdown_prose, org_prose]))
def test_prose_is_the_text_with_spaces_for_code(text, prose):
    for was, now in zip(text, prose(text), strict=True):
        assert now == was or (now == " " and was not in "\r\n")


@settings(max_examples=300)
@given(TEXTS, st.sampled_from(["a.md", "a.mdx", "INDEX.md", "a.org", "a.canvas"]))
def test_any_text_has_links_that_lie_within_it(text, name):
    links = find_links(name, text)
    assert all(0 <= link.start <= link.end <= len(text) for link in links)
    assert [link.start for link in links] == sorted(link.start for link in links)


@given(
    TEXTS.map(lambda text: text.replace("\r", "").replace("\ufeff", "")), st.sampled_from(["a.md", "a.org"])
)
def test_line_ends_change_no_link(text, name):
    clean, *others = (
        [link.target for link in find_links(name, text.replace("\n", end))] for end in ("\n", "\r\n", "\r")
    )
    assert others == [clean, clean]


@given(
    NAMES,
    st.sampled_from(
        [
            ("a.md", "See [it]({}#part).", Style.MARKDOWN, ""),
            ("a.md", "![it](<{}> 'title')", Style.MARKDOWN, "<"),
            ("a.md", "Text\n\n[1]: {}\n", Style.MARKDOWN, ""),
            ("a.md", '<img alt="it" src="{}">', Style.HTML, ""),
            ("a.org", "See [[file:{}::*Part][it]].", Style.ORG, ""),
            ("a.canvas", '{{"file": "{}"}}', Style.CANVAS, '"'),
        ]
    ),
)
def test_a_target_that_memdeck_spells_reads_back(target, place):
    name, form, style, wrapper = place
    written = escaped(Link(style, "", 0, 0, wrapper), "", target)
    text = form.format(written)
    [link] = find_links(name, text)
    assert (link.style, link.target, text[link.start : link.end]) == (style, target, written)
    assert name == "a.canvas" or link_name(target) in linked_names(name, text)


@pytest.mark.parametrize(
    "noise",
    [
        "> # a\nb\n" * 20_000 + "\n    [[code]]",
        "```\n" + "[[code]]\n" * 50_000 + "```",
        "".join(f"{'  ' * depth}- a\n" for depth in range(500)),
        "\t" + ">" * 100_000,
        "` " * 100_000,
    ],
    ids=["quotes", "fence", "deep list", "deep quote", "backticks"],
)
def test_a_link_is_found_after_a_great_many_blocks(noise):
    assert [link.target for link in find_links("a.md", f"{noise}\n\n[[b]]\n")] == ["b"]


def test_a_link_deep_in_a_list_is_no_code():
    text = "".join(f"{'    ' * depth}- a\n" for depth in range(60)) + "    " * 60 + "- [[b]]\n"
    assert [link.target for link in find_links("a.md", text)] == ["b"]
