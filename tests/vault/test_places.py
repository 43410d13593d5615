import pytest

from memdeck.errors import MemdeckError


@pytest.mark.parametrize(
    ("name", "claim", "context", "tier"),
    [
        ("Short-Term-Memory/Coaching/deep/a.md", "", "coaching", "short_term"),
        ("Short-Term-Memory/Coaching/a.md", "blog", "coaching", "short_term"),
        ("Short-Term-Memory/Coaching2/a.md", "", "shared", "short_term"),
        ("Short-Term-Memory/a.md", "Archlint", "archlint", "short_term"),
        ("Short-Term-Memory/a.md", "unknown", "shared", "short_term"),
        ("Long-Term-Memory/Blog/a.md", "", "blog", "long_term"),
        ("Projects/archlint/state.md", "", "archlint", "project"),
        ("Archive/2026/02-February/blog/a.md", "", "blog", "archive"),
        ("Archive/2026/02-February/discarded/blog/a.md", "", "blog", "archive"),
        ("Personal/profile.md", "", "shared", "personal"),
        ("a.md", "", "shared", "other"),
    ],
)
def test_a_path_has_a_context_and_a_tier(plain_home, name, claim, context, tier):
    assert plain_home.vault.place(plain_home.root / name, claim)[:2] == (context, tier)


def test_a_path_is_absolute_or_from_the_directory_or_from_the_root(plain_home, monkeypatch):
    note = plain_home.write("Short-Term-Memory/Blog/a.md")
    (plain_home.folder / "link").symlink_to(note.parent)
    monkeypatch.chdir(note.parent)
    for typed in (note, "a.md", "../Blog/a.md", "Short-Term-Memory/Blog/a.md", "~/link/a.md"):
        assert plain_home.vault.locate(typed) == note


@pytest.mark.parametrize("typed", ["../x.md", "out/x.md", ".git/config"])
def test_a_path_that_leaves_the_memory_is_refused(home, typed):
    (home.folder / "x.md").write_text("Not a part of it")
    (home.root / "out").symlink_to(home.folder)
    with pytest.raises(MemdeckError, match="outside the memory"):
        home.vault.locate(typed)
