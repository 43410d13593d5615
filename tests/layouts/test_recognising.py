from pathlib import Path

import pytest

from memdeck.notes.file_names import latin_name
from memdeck.review.overview import Overview
from memdeck.setup.contexts import add_context, rename_context
from memdeck.setup.detect_layout import MOST_TO_REVIEW
from memdeck.setup.init import apply_init, init_plan
from memdeck.vault.layout import Tier
from memdeck.vault.walk import walk
from support import PERSON, Home


def adopt(*names):
    home = Home(Path.home(), Path.home() / "notes")
    for name in names:
        home.write(name)
    return home, apply_init(init_plan(home.root), PERSON)


@pytest.mark.parametrize(
    ("names", "layout", "contexts"),
    [
        (["state.md"], "projects", ["notes"]),
        (["kiln/state.md", "work/Shared/state.md"], "projects", ["kiln", "work-shared"]),
        (["personal-memory/index.md"], "projects", []),
        (["main.md", "_inbox/a.md"], "workspace", []),
        (["projects/kiln/memory.md"], "workspace", ["kiln"]),
        (["main.md", "js/state.md", "js/props.md"], "plain", ["js", "shared"]),
        (["1 Go/a.md", "2 Go/b.md", "~x/c.md", "pictures/d.png"], "plain", ["go", "go-2", "x", "shared"]),
    ],
)
def test_a_folder_is_told_by_its_files(names, layout, contexts):
    vault = adopt(*names)[0].vault
    assert (vault.layout.name, [context.name for context in vault.configured]) == (layout, contexts)


def test_code_beside_a_lone_state_is_no_part_of_the_project():
    home, _ = adopt("state.md", "src/main.c")
    assert home.vault.place(home.root / "state.md")[:2] == ("notes", Tier.PROJECT)
    assert home.vault.place(home.root / "src/main.c").tier is Tier.OTHER


@pytest.mark.parametrize(("folder", "for_new_notes"), [("Daily", "Inbox"), ("Inbox", "Inbox/New")])
def test_years_of_notes_do_not_become_a_review_queue(folder, for_new_notes):
    home, outcome = adopt(*(f"{folder}/{number}.md" for number in range(MOST_TO_REVIEW + 1)))
    assert outcome.notices[0].startswith(f"{folder} has over 200 notes, so it counts as long-term")
    health = Overview.load(home.vault).health
    assert (health.waiting, health.long_term) == (0, MOST_TO_REVIEW + 1)
    assert home.vault.context("shared").short_term == home.root / for_new_notes


def test_a_tier_may_list_several_folders(plain_home):
    plain_home.configure(contexts={"blog": {"memory": {"short_term": ["drafts", "ideas"], "long_term": []}}})
    vault = plain_home.vault
    assert vault.place(plain_home.root / "ideas/a.md")[:2] == ("blog", Tier.SHORT_TERM)
    assert vault.folder_for(vault.context("blog"), Tier.SHORT_TERM) == plain_home.root / "drafts"
    assert vault.context("blog").long_term is None


def test_a_project_is_added_and_renamed_with_its_folders(adopted):
    home = adopted("projects")
    home.apply(add_context, "kiln")
    assert home.read("kiln/state.md").startswith("# State — kiln\n")
    home.apply(rename_context, "tides", "ebb")
    assert home.vault.context("ebb").folders(Tier.LONG_TERM) == [
        home.root / "own/ebb/decisions",
        home.root / "own/ebb/specs",
    ]
    assert (home.root / "own/ebb/specs/format.md").exists()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Ёжик в тумане, часть 2", "ezhik-v-tumane-chast-2"),
        ("Объём — Café's  Straße", "obem-cafes-strasse"),
        ("日本語 🎉", "note"),
        ("CON", "con-note"),
        ("word " * 40, "-".join(["word"] * 16)),
    ],
)
def test_latin_names(title, name):
    assert latin_name(title) == name


@pytest.mark.parametrize("layout", ["brain", "obsidian", "org-roam", "projects", "tiers", "workspace"])
def test_the_quick_test_for_searched_notes_agrees_with_their_place(adopted, layout):
    vault = adopted(layout).vault
    folders = [*vault.places, *(f"{folder}/{vault.layout.archive}" for folder in vault.places)]
    names = ("note.md", "below/note.md", vault.memory_index.name, *vault.layout.agent_files)
    paths = [*walk(vault).notes, *(f"{folder}/{name}" for folder in folders for name in names)]
    left_out = [p for p in paths if not vault.place(p).searched or vault.place(p).tier is Tier.ARCHIVE]
    assert left_out and not any(map(vault.is_surely_searched, left_out))
