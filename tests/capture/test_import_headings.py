import pytest

from memdeck.capture.statements import statements_in
from support import memdeck


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Never\n### Git\n- Force push to release", ["Never / Git: Force push to release"]),
        ("## Anti-patterns\n- Catch every exception", ["Anti-patterns: Catch every exception"]),
        ("## Deprecated\n- Use v1\n## Style\n- Use tabs", ["Deprecated: Use v1", "Use tabs"]),
        ("# Never\nPush to main.", ["Never: Push to main."]),
        ("**Bad ideas**\n- Mock the base", ["Bad ideas: Mock the base"]),
        ("## Never\nIn Git:\n- force push", ["Never: In Git: force push"]),
        ("Do not:\n- use globals\n\n- Use pnpm, not npm", ["Do not: use globals", "Use pnpm, not npm"]),
        ("Do not:\n\n- Use globals\n\n- Skip tests", ["Do not: Use globals", "Do not: Skip tests"]),
        ("- Use tabs\n@AGENTS.md\n- Use pnpm", ["Use tabs", "Use pnpm"]),
        ("Mark it:\n```\n@cache\n```", ["Mark it:\n\n```\n@cache\n```"]),
    ],
)
def test_a_statement_keeps_what_governs_it_and_nothing_else(text, expected):
    assert [statement.text for statement in statements_in(text)] == expected


def test_the_title_and_the_source_keep_the_headings(talks):
    folder = talks.home.folder / "work/blog"
    (folder / "CLAUDE.md").write_text("# Blog\n## Never\n### Git\n- Force push to release\n")
    memdeck("import", folder, "--yes")
    (item,) = talks.items()
    assert item.title == "Never / Git: Force push to release"
    assert item.quotes[0].source == "~/work/blog/CLAUDE.md § Blog / Never / Git"
