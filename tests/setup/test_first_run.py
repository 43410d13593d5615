import asyncio
import shutil
from pathlib import Path

from memdeck.vault.config import load_vault
from piloting import opened


def test_the_app_asks_shows_the_plan_and_makes_it():
    async def play():
        async with opened(None, size=(80, 24)) as person:
            await person.press("enter", "enter")
            await person.type("Ann", "tab", "tab")
            await person.type("blog", "enter")
            await person.sees("this makes:")
            await person.press("escape")
            assert not Path("memory").exists()
            await person.press("enter")
            await person.sees("Short-Term-Memory/Blog")
            await person.press("enter")
            await person.sees("Contexts ─")

    asyncio.run(play())
    vault = load_vault()
    assert [context.name for context in vault.configured] == ["blog"]
    assert (vault.personal / "profile.md").read_text() == "# About me\n\n- Name: Ann\n"


def test_the_app_shows_the_contexts_of_an_existing_folder_before_it_writes():
    shutil.copytree(Path(__file__).parents[1] / "layouts/fixtures/brain", "notes")

    async def play():
        async with opened(None) as person:
            await person.press("down", "enter")
            await person.type("~/notes", "enter")
            await person.sees("projects/atlas.md")
            assert not Path("notes/contexts.json").exists()
            await person.press("enter")
            await person.sees("Contexts ─")

    asyncio.run(play())
    assert load_vault().layout.name == "brain"
