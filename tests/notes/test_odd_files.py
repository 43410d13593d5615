"""Files that are no sound notes, and notes at the limits, through the real program."""

from pathlib import Path

import pytest

from support import memdeck, memdeck_json

TEXT = "---\ntitle: Байдарка\n---\nA kayak, and [[other]].\n"
ODD = {
    "cp1251": (TEXT.encode("cp1251"), "is not UTF-8"),
    "utf-16": (TEXT.encode("utf-16"), "is not UTF-8"),
    "utf-16 without a BOM": (TEXT.encode("utf-16-le"), "is not UTF-8"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "is only a Git LFS"),
    "large": (b"A kayak. " * 1_200_000, "is larger than 10 MB"),
}


def test_each_is_named_and_listed_and_the_rest_is_searched(home):
    home.write("Short-Term-Memory/Blog/other.md", "A kayak.\n")
    for name, (data, _) in ODD.items():
        home.write(f"Short-Term-Memory/Blog/{name}.md", data)
    found = memdeck("search", "kayak")
    assert "Blog/other.md" in found.stdout
    listed = {note["title"]: note for note in memdeck_json("review", "--list")["notes"]}
    for name, (_, cause) in ODD.items():
        assert f"Blog/{name}.md {cause}" in found.stderr
        assert listed[name]["suggestion"] == "keep"
        assert listed[name]["why"].startswith(f"it {cause}")


def test_every_decision_moves_them_byte_for_byte(plain_home):
    contexts = {"blog": {"memory": {"short_term": "Short-Term-Memory/Blog", "long_term": None}}}
    plain_home.configure(contexts=contexts)  # so a sound note would get a `context:` line when promoted
    contents = [data for name, (data, _) in ODD.items() if name != "large"]
    paths = [plain_home.write(f"Short-Term-Memory/Blog/{n}.md", data) for n, data in enumerate(contents)]
    before = plain_home.files()
    commands = ["archive", "restore", "discard", "restore", "promote"]
    for command in commands:
        moved = memdeck_json(command, *paths)["moved"]
        paths = [Path(moved[str(path)]) for path in paths]
        assert [path.read_bytes() for path in paths] == contents
    memdeck("move", paths[0], "Kept.md")
    assert (plain_home.root / "Kept.md").read_bytes() == contents[0]
    for _ in range(len(commands) + 1):
        memdeck("undo")
    assert plain_home.files() == before


@pytest.mark.parametrize(("name", "link"), [("a.md", "[it]({})"), ("a.org", "[[file:{}][it]]")])
def test_a_note_of_floods_is_searched_and_its_links_are_repaired(plain_home, name, link):
    signs = ["[", "[[", "](", "`", ">", "<a ", "*", "#", " ", "1", "password ", "sk-", "a\n", "\u0301\u0316"]
    floods = "\n\n".join(["k" * 1_000_000, *("x " + sign * 50_000 for sign in signs)])
    note = plain_home.write(f"Short-Term-Memory/Blog/{name}", f"{floods}\n\nA kayak {link.format('b.md')}\n")
    plain_home.write("Short-Term-Memory/Blog/b.md")
    [hit] = memdeck_json("search", "kayak trip")["hits"]
    assert (hit["snippet"], hit["line"]) == ("A kayak it", floods.count("\n") + 3)
    memdeck("move", "Short-Term-Memory/Blog/b.md", "Short-Term-Memory/Blog/c.md")
    assert note.read_text().replace(floods, "…") == f"…\n\nA kayak {link.format('c.md')}\n"
