import json
from pathlib import Path

from memdeck.activities.listed_files import listed_paths
from memdeck.activities.read import read_activities
from memdeck.notes.note import read_note
from memdeck.vault import machine
from memdeck.vault.config import load_vault
from memdeck.vault.walk import walk
from support import Home, files_under, git, memdeck, memdeck_json


def test_init_makes_a_vault_in_git_and_a_second_run_changes_nothing():
    root = Path.home() / "memory"
    assert "memdeck context add" in memdeck("init").stderr
    made = files_under(root)
    assert {"contexts.json", "memory-index.md", "AGENTS.md", "CLAUDE.md"} <= made.keys()
    assert load_vault().root == root
    assert read_activities(load_vault()).activities == []
    assert memdeck_json("init")["changed"] == []
    assert files_under(root) == made
    assert git(root, "log", "--format=%s") == "memory(shared): start the memory — reason: a new vault"
    assert git(root, "status", "--porcelain") == ""


def test_a_dry_run_makes_and_records_nothing():
    assert "\n  contexts.json\n" in memdeck("init", "notes", "--dry-run").stdout
    assert not Path("notes").exists()
    assert machine.read_settings() == {}


def test_init_works_without_git():
    assert "Git is not installed" in memdeck("init", env={"PATH": ""}).stderr
    assert load_vault().memory_index.exists()


def test_a_folder_of_notes_gets_only_a_config():
    home = Home(Path.home(), Path.home() / "notes")
    for name in ("Short-Term-Memory/Сад/a.md", "Short-Term-Memory/daily/b.md", "Long-Term-Memory/САД/c.md"):
        home.write(name)
    before = home.files()
    memdeck("init", "notes")
    assert home.files() == before | {"contexts.json": home.config.read_bytes()}
    [garden] = load_vault().configured
    assert (garden.name, garden.long_term) == ("сад", home.root / "Long-Term-Memory/САД")


def test_an_existing_config_becomes_the_default_untouched():
    memory = {"short_term": "~/roam/Short-Term-Memory/Garden", "long_term": None}
    text = json.dumps({"contexts": {"garden": {"name": "garden", "directory": "~/garden", "memory": memory}}})
    Path("mine.json").write_text(text)
    machine.update_settings(config="/elsewhere/contexts.json", theme="light")
    assert "The default was /elsewhere/contexts.json" in memdeck("init", "--config", "mine.json").stderr
    assert machine.read_settings() == {"config": str(Path.home() / "mine.json"), "theme": "light"}
    assert Path("mine.json").read_text() == text
    assert not Path("roam").exists()
    memdeck("note", "Seeds", "-c", "garden", cwd="/")
    assert Path("roam/Short-Term-Memory/Garden/Seeds.md").exists()


def test_a_broken_config_does_not_become_the_default():
    Path("mine.json").write_text("{")
    memdeck("init", "--config", "mine.json", status=1)
    assert machine.read_settings() == {}


def test_the_demo_is_a_whole_vault_with_a_review_due_and_records_nothing():
    vault = load_vault(memdeck_json("demo", "it's here", "--no-tui")["config"])
    notes = [read_note(path) for path in walk(vault).notes]
    assert len(notes) > 40
    assert [note.title for note in notes if note.problem or "{{-" in note.text] == []
    assert all(context.directory.is_dir() for context in vault.configured)
    assert any(context.short_term is None for context in vault.configured)
    paths = [path for a in read_activities(vault).activities for path in listed_paths(vault, a)]
    assert paths
    assert [path for path in paths if not path.exists()] == []
    brief = memdeck_json("w", "coaching", "--config", vault.config)
    assert brief["next_steps"]
    assert "## Due" in brief["text"]
    assert git(vault.root, "status", "--porcelain") == ""
    assert machine.read_settings() == {}
    assert "is not an empty folder" in memdeck("demo", "it's here", status=1).stderr


def test_no_vault_is_made_inside_another():
    memdeck("init", "first")
    memdeck("init", "second")
    Path("link").symlink_to("first/Templates")
    before, settings = files_under("first"), machine.read_settings()
    for folder in ("first/new/deep", "first/Templates", "link"):
        assert "is part of the vault in ~/first." in memdeck("init", folder, status=1).stderr
    assert (files_under("first"), machine.read_settings()) == (before, settings)


def test_a_vault_is_known_by_its_root_and_not_by_a_files_name():
    Path("contexts.json").write_text("[]")
    Path("mine.json").write_text(json.dumps({"root": "~/roam", "contexts": {}}))
    memdeck("init", "--config", "mine.json")
    assert "the vault in ~/roam." in memdeck("init", "roam/inner", status=1).stderr
    memdeck("init", "elsewhere")
