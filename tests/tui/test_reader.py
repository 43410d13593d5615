"""Reading a note, following its links and coming back."""

import json
from contextlib import nullcontext

import pytest

from memdeck_tui.app import MemdeckApp
from memdeck_tui.screens.main import MainScreen
from memdeck_tui.screens.reader import ReaderScreen
from piloting import opened

SHORT, OTHER = "Short-Term-Memory/Coaching", "Short-Term-Memory/Blog"
SMALL = (80, 24)


def filler(name, lines=40):
    return "".join(f"{name} {number}.\n\n" for number in range(lines))


@pytest.fixture
def notes(home):
    links = "Otters. See [[Garden#Beds]], [[Garden#^seeds]], [[Nowhere]] and [[Garden#Roof]].\n\n"
    home.write(
        f"{SHORT}/Start.md", links + filler("Step") + "First this. Then read [[Garden]] well. Not this.\n"
    )
    parts = (
        filler("Soil"),
        "## Beds!\nRaised ones.\n\n",
        filler("Row"),
        "Buy peas. ^seeds\n\n",
        filler("End"),
    )
    home.write(f"{OTHER}/Garden.md", "".join(parts))
    home.commit()
    return home


async def test_a_link_is_followed_and_the_context_and_the_search_stay(notes):
    async with opened(notes.vault, size=SMALL) as person:
        await person.type("otters\rl\r")  # in one burst
        assert "Raised ones." in person.screen and "Soil" not in person.screen
        await person.press("backspace", "l", "enter")
        assert "Buy peas." in person.screen and "^seeds" not in person.screen
        await person.press("escape")
        main = person.app.screen
        assert (main.context.name, main.line.input.value, main.note.stem) == ("coaching", "otters", "Start")


async def test_back_and_forward_return_to_the_same_place(notes):
    async with opened(notes.vault, size=SMALL) as person:
        await person.press("escape", "enter", "G", "l")
        left = person.screen
        await person.press("enter", "pagedown", "j")
        reached = person.screen
        await person.press("alt+left")
        assert person.screen == left != reached
        await person.press("alt+right")
        assert person.screen == reached
        await person.press("backspace", "backspace")
        assert isinstance(person.app.screen, MainScreen)


async def test_a_missing_note_or_heading_is_named(notes):
    async with opened(notes.vault, size=SMALL) as person:
        await person.press("escape", "l", "l", "l", "enter")
        assert "Nothing in the vault is named “Nowhere”" in person.told
        await person.press("tab", "enter")
        assert "“Garden” has no heading or block “Roof”" in person.told and "Soil 0" in person.screen


async def test_a_click_follows_a_link_from_the_preview_and_in_the_reader(notes):
    async with opened(notes.vault) as person:
        await person.pilot.click("Page", offset=(14, 0))
        await person.sees("Raised ones.")
        await person.press("backspace")
        await person.pilot.click("Page", offset=(30, 0))
        await person.sees("Buy peas.")


async def test_a_backlink_shows_its_sentence_and_leads_to_it(notes):
    notes.write(f"{SHORT}/Start.md", filler("Step") + "First this. Then read [[Garden]] well. Not this.\n")
    async with opened(notes.vault, "blog", SMALL) as person:
        await person.press("escape", "enter", "b")
        assert "← Start  coaching" in person.screen and "  Then read Garden well.  " in person.screen
        await person.press("enter")
        assert "First this." in person.screen and "Step 0" not in person.screen


async def test_a_long_note_is_read_to_its_end_with_no_line_skipped(home):
    home.write(f"{SHORT}/a.md", "".join(f"- item {n} " + "word " * (n % 40) + "\n" for n in range(5000)))
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "enter", "G")
        end, page = person.screen, person.app.screen.page
        assert "item 4999" in end and len(page._rows) < 100
        await person.press("pageup", "k", "j", "pagedown")
        assert person.screen == end
        await person.press("п")  # g, under a Russian layout
        assert "item 0" in person.screen


async def test_the_outline_moves_by_headings_and_escape_goes_back(home):
    home.write(f"{SHORT}/a.md", "".join(f"## Part {name}\n{filler(name)}" for name in "ABC"))
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "enter", "o", "j")
        assert "B 0." in person.screen
        await person.press("escape")
        assert "A 0." in person.screen and "Part C" not in person.screen
        await person.press("o", "G", "enter")
        assert "C 0." in person.screen and "Part A" not in person.screen


async def test_find_goes_round_the_matches_whatever_their_markup_case_or_layout(home):
    home.write(f"{SHORT}/a.md", f"{filler('A')}one **Ёж** идёт\n\n{filler('B')}two еж идет\n")
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "enter", "slash")
        await person.type("t; bltn", "enter")
        assert "one Ёж" in person.screen and "1 of 2" in person.screen
        await person.press("n")
        assert "two еж" in person.screen and "2 of 2" in person.screen
        await person.press("n", "N", "N")
        assert "1 of 2" in person.screen
        await person.type("fzebra")
        assert "no match" in person.screen
        await person.press("escape")
        assert isinstance(person.app.screen, ReaderScreen) and "no match" not in person.screen


async def test_embeds_show_their_part_and_end(home):
    home.write(f"{SHORT}/a.md", "![[b#Two]]\n![[b#^x]]\n![[a]]\n![[gone]]\n![[b#Six]]\n![[c1]]\n")
    home.write(
        f"{OTHER}/b.md", "## One\nfirst\n## Two\nsecond\n![[a]]\n## Three\n- third ^x\n  - inner\n- last\n"
    )
    for number in range(1, 6):
        home.write(f"{OTHER}/c{number}.md", f"level {number}\n![[c{number + 1}]]\n")
    async with opened(home.vault) as person:
        await person.press("escape", "enter")
        for text in ("│ second", "│ • third", "◦ inner", "gone (not found)", "no such heading", "level 3"):
            assert text in person.screen
        assert person.screen.count("a (embedded in itself)") == 2 and "c4 (nested too deep" in person.screen
        assert not any(text in person.screen for text in ("first", "last", "level 4"))


async def test_org_ids_lead_to_their_headline_and_count_as_backlinks(home):
    home.write(f"{SHORT}/a.org", "#+title: A\nAs [[id:7c-1][the\nplan]] says.\n")
    home.write(f"{OTHER}/b.org", f"#+title: B\n{filler('x')}* Plan\n:PROPERTIES:\n:ID: 7C-1\n:END:\nDig.\n")
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "l", "enter")
        assert "Dig." in person.screen and "As the plan says." in person.screen


async def test_a_url_opens_only_when_agreed_to_and_only_for_the_web(home, browser):
    home.write(f"{SHORT}/a.md", "[safe](https://example.invalid/x) [run](file:///bin/sh)\n")
    async with opened(home.vault) as person:
        await person.press("escape", "l", "enter")
        assert "https://example.invalid/x" in person.screen
        await person.press("enter", "l", "enter")
        assert not browser and "Only web and mail links" in person.told
        await person.press("L", "enter", "right", "enter")
        assert browser == ["https://example.invalid/x"]


async def test_an_agent_cannot_tell_a_private_note_from_a_missing_one(home, monkeypatch):
    config = json.loads(home.config.read_text())
    config["contexts"]["coaching"]["private"] = True
    home.config.write_text(json.dumps(config))
    home.write(f"{SHORT}/Diary.md", "Otters frighten me, unlike the [[Zoo]].\n")
    home.write(f"{OTHER}/Zoo.md", "![[Diary]]\n")
    monkeypatch.setenv("CLAUDECODE", "1")
    async with opened(home.vault, "blog") as person:
        await person.press("escape", "l", "enter")
        assert "Diary (not found)" in person.screen and "Nothing in the vault" in person.told
        assert not any(text in person.screen for text in ("frighten", "backlink", "Coaching"))


async def test_only_an_edit_writes_and_the_place_is_kept(notes, tmp_path, monkeypatch):
    editor = tmp_path / "editor"
    editor.write_text(
        '#!/bin/sh\ntext=$(cat "$1"); printf "New.\\n\\n%%%% aside %%%%\\n%s\\n" "$text" > "$1"\n'
    )
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    monkeypatch.setattr(MemdeckApp, "suspend", lambda _: nullcontext())
    before = notes.files()
    async with opened(notes.vault, size=SMALL) as person:
        await person.press("escape", "enter")
        for letter in "axpdmvuiK":
            await person.press(letter, "right", "enter")
        assert notes.files() == before and isinstance(person.app.screen, ReaderScreen)
        await person.press("pagedown")
        text = person.screen.split("\n")[5:20]
        await person.press("e")
        assert notes.read(f"{SHORT}/Start.md").startswith("New.")
        assert [line[:40] for line in person.screen.split("\n")[5:20]] == [line[:40] for line in text]
        await person.press("g")
        assert "New." in person.screen and "aside" not in person.screen
        await person.press("s")
        assert "%% aside %%" in person.screen


async def test_the_review_opens_the_reader_and_goes_on_after_it(notes):
    async with opened(notes.vault, review="coaching") as person:
        await person.press("enter", "R", "l", "enter")
        assert "Raised ones." in person.screen
        await person.press("q")
        assert "Otters." in person.screen and person.app.screen.step.NAME == "notes"


async def test_the_foot_keeps_a_links_name_and_heading_where_its_folder_does_not_fit(home):
    home.write(f"{SHORT}/a.md", "See [[Planting times#Beds]].\n")
    home.write(f"{OTHER}/Vegetables and herbs/Planting times.md", "## Beds\n")
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "l")
        assert "─ Planting times.md#Beds ─" in person.screen


async def test_the_first_frame_of_the_reader_has_the_text(notes, monkeypatch):
    frames, paint = [], ReaderScreen._compositor_refresh

    def record(screen):
        frames.append("".join(strip.text for strip in screen._compositor.render_strips()))
        paint(screen)

    monkeypatch.setattr(ReaderScreen, "_compositor_refresh", record)
    async with opened(notes.vault) as person:
        await person.type("otters", "enter")
    assert "Otters. See" in frames[0] and "short-term · coaching" in frames[0]
