import json

import pytest

from memdeck.errors import MemdeckError
from memdeck.setup.contexts import add_context, remove_context, rename_context
from memdeck.vault.active import active_context, switch
from memdeck.vault.config import load_vault
from support import PERSON, memdeck, memdeck_json

BY_HAND = (
    '\ufeff{\r\n\t"mine": [1.50, "\\u044f"],\r\n\t"contexts": {\r\n'
    '\t\t"blog":   {"colour": "red", "memory": {"short_term": "~/memory/Short-Term-Memory/Blog/"}},\r\n'
    '\t\t"tools": {"memory": {"short_term": null}}\r\n\t}\r\n}'
)


def folders(home):
    return {path for path in home.root.rglob("*") if path.is_dir() and ".git" not in path.parts}


def test_contexts_lists_each_with_the_active_one_marked(plain_home):
    (plain_home.folder / "work/archlint").rmdir()
    lines = memdeck("contexts", cwd=plain_home.folder / "work/blog").stdout.splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "coaching ~/work/coaching",
        "● blog ~/work/blog",
        "archlint ~/work/archlint (missing)",
        "shared Notes that no context owns",
    ]
    listed = memdeck_json("contexts")
    assert (listed["active"], listed["contexts"][2]["short_term"]) == (None, None)


def test_add_makes_the_entry_the_folders_and_a_commit(home):
    arguments = ["-d", "work", "--description", "Грядки", "--alias", "garden", "--long-term", "null"]
    memdeck("context", "add", "сад", *arguments)
    assert json.loads(home.read("contexts.json"))["contexts"]["сад"] == {
        "name": "сад",
        "description": "Грядки",
        "directory": "~/work",
        "aliases": ["garden"],
        "memory": {"short_term": "Short-Term-Memory/Сад", "long_term": None},
    }
    assert (home.root / "Short-Term-Memory/Сад").is_dir()
    assert home.subjects()[0] == "memory(сад): add context сад — reason: new context"


def test_add_takes_up_a_folder_of_that_name(plain_home):
    folder = plain_home.write("Long-Term-Memory/GARDEN/a.md").parent
    plain_home.apply(add_context, "garden")
    assert plain_home.vault.context("garden").long_term == folder


def test_add_refuses_a_folder_that_another_context_owns(plain_home):
    done = memdeck("context", "add", "essays", "--short-term", "Short-Term-Memory/Blog", status=1)
    assert "Short-Term-Memory/Blog belongs to blog" in done.stderr


def test_other_bytes_of_the_config_survive(plain_home):
    plain_home.write("contexts.json", BY_HAND)
    plain_home.apply(add_context, "garden")
    assert '\r\n\t\t\t\t"long_term": "~/memory/Long-Term-Memory/Garden"\r\n' in plain_home.read(
        "contexts.json"
    )
    plain_home.apply(remove_context, "garden")
    assert plain_home.read("contexts.json") == BY_HAND
    plain_home.apply(rename_context, "blog", "essays")
    assert plain_home.read("contexts.json") == BY_HAND.replace("blog", "essays").replace("Blog", "Essays")


@pytest.mark.parametrize("name", ["", " a", "a/b", "..", "-", "BLOG", "shared", "discarded", "a\nb"])
def test_a_name_that_is_taken_or_unfit_is_refused(plain_home, name):
    before = plain_home.files()
    for operation, arguments in ((add_context, [name]), (rename_context, ["coaching", name])):
        with pytest.raises(MemdeckError, match=r"cannot name a context|already names"):
            plain_home.apply(operation, *arguments)
    assert plain_home.files() == before


def test_remove_keeps_the_notes(plain_home):
    note = plain_home.write("Short-Term-Memory/Blog/a.md")
    assert "Short-Term-Memory/Blog now count as shared" in memdeck("context", "remove", "blog").stdout
    assert note.exists()
    assert [context.name for context in plain_home.vault.contexts] == ["coaching", "archlint", "shared"]
    with pytest.raises(MemdeckError, match="built in"):
        plain_home.apply(remove_context, "shared")


def test_removing_the_context_that_implied_the_root_keeps_the_root(plain_home):
    config = plain_home.folder / "settings/contexts.json"
    config.parent.mkdir()
    config.write_bytes(BY_HAND.encode())
    memdeck("context", "remove", "blog", "--config", config)
    assert load_vault(config).root == plain_home.root


def test_rename_moves_folders_keeps_links_and_undoes_cleanly(home):
    home.write("Short-Term-Memory/Blog/a.md", "[v](../../Long-Term-Memory/Blog/voice.md) ![](pic.png)\n")
    home.write("Short-Term-Memory/Blog/pic.png", b"\x89PNG")
    home.write("Long-Term-Memory/Blog/voice.md")
    home.write("Long-Term-Memory/Coaching/b.md", "[[Long-Term-Memory/Blog/voice]] and [[voice]]\n")
    home.write("Short-Term-Memory/idea.md", "---\ncontext: blog\n---\n")
    home.write("Projects/blog/state.md")
    home.write("Archive/2026/01-January/blog/old.md")
    home.write("memory-index.md", "### Writing\n- Files:\n  - All: ~/memory/Long-Term-Memory/Blog/\n")
    home.commit()
    before = home.files(), folders(home)
    memdeck("context", "rename", "blog", "essays")
    assert (
        home.read("Short-Term-Memory/Essays/a.md")
        == "[v](../../Long-Term-Memory/Essays/voice.md) ![](pic.png)\n"
    )
    assert home.read("Long-Term-Memory/Coaching/b.md") == "[[Long-Term-Memory/Essays/voice]] and [[voice]]\n"
    assert home.read("Short-Term-Memory/idea.md") == "---\ncontext: essays\n---\n"
    assert home.read("memory-index.md").endswith("~/memory/Long-Term-Memory/Essays/\n")
    assert {"Projects/essays/state.md", "Archive/2026/01-January/essays/old.md"} <= home.files().keys()
    assert not [folder for folder in folders(home) if folder.name.lower() == "blog"]
    assert home.vault.context("essays").directory == home.folder / "work/blog"
    assert home.git("status", "--porcelain") == ""

    switch(home.vault, PERSON, "essays")
    memdeck("undo")
    assert (home.files(), folders(home)) == before
    assert home.git("status", "--porcelain") == ""
    assert active_context(home.vault, PERSON).name == "blog"


def test_a_terminal_follows_its_context_through_renames(plain_home):
    switch(plain_home.vault, PERSON, "blog")
    plain_home.apply(rename_context, "blog", "essays")
    plain_home.apply(rename_context, "essays", "Texts")
    assert active_context(plain_home.vault, PERSON).name == "Texts"


def test_rename_onto_an_existing_folder_changes_nothing(plain_home):
    plain_home.write("Short-Term-Memory/Blog/a.md")
    plain_home.write("Short-Term-Memory/Essays/a.md")
    before = plain_home.files()
    with pytest.raises(MemdeckError, match="Short-Term-Memory/Essays exists already"):
        plain_home.apply(rename_context, "blog", "essays")
    assert plain_home.files() == before


def test_rename_follows_a_variable_and_a_directory_inside_and_leaves_other_folders(plain_home, monkeypatch):
    note = plain_home.write("Short-Term-Memory/Blog/drafts/a.md")
    kept = plain_home.write("Long-Term-Memory/Writing/b.md")
    monkeypatch.setenv("Blog", str(note.parents[1]))
    memory = {"short_term": "$Blog", "long_term": "Long-Term-Memory/Writing"}
    plain_home.configure(contexts={"blog": {"directory": str(note.parent), "memory": memory}})
    plain_home.apply(rename_context, "blog", "essays")
    essays = plain_home.vault.context("essays")
    assert (essays.short_term, essays.long_term) == (
        plain_home.root / "Short-Term-Memory/Essays",
        kept.parent,
    )
    assert (essays.directory / "a.md").exists()


def test_adding_a_context_that_lacks_a_directory_gives_it_one(home):
    home.configure(contexts={"Сад": {"description": "Beds"}})
    assert "was there already" in memdeck("context", "add", "сад", "--directory", "~/work/blog").stdout
    (context,) = home.vault.configured
    assert (context.name, context.description, context.directory) == (
        "Сад",
        "Beds",
        home.folder / "work/blog",
    )
    assert "already names" in memdeck("context", "add", "сад", "--directory", "~/work", status=1).stderr
