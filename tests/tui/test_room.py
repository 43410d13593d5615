"""Nothing that matters is cut off in a small terminal, and no room is wasted in a large one."""

import re

from memdeck_tui.dialogs import Dialog
from piloting import opened

SHORT, LONG = "Short-Term-Memory/Coaching", "Long-Term-Memory/Coaching"
SMALL, LARGE = (80, 24), (200, 50)


async def test_images_wrap_and_a_callouts_title_has_its_own_line(home):
    images = "![The first of the badges](a.png) ![](pictures/last.png)"
    home.write(f"{SHORT}/a.md", f"{images}\n\n> [!tip] Rest\n> Sleep.\n")
    async with opened(home.vault, size=SMALL) as person:
        for shown in ("last.png", "Tip: Rest", "┃ Sleep."):
            assert shown in person.screen


async def test_notes_to_merge_into_can_be_told_apart(home):
    home.write(f"{SHORT}/a.md", "Otters.\n")
    for path in ("East/Plan", "West/Plan", "A very long title " * 4 + "indeed"):
        home.write(f"{LONG}/{path}.md", "Beavers.\n")
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "m")
        assert "(East/Plan.md)" in person.screen and "(West/Plan.md)" in person.screen


async def test_a_choices_description_is_not_cut_for_one_long_label(home):
    home.write(f"{SHORT}/a.md")
    keywords = "boundaries, limits, refusals"
    home.write("memory-index.md", f"### {'Long name ' * 7}\n\n### Saying no\n- Keywords: {keywords}\n")
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "i")
        assert keywords in person.screen


async def test_empty_charts_say_what_fills_them(home):
    async with opened(home.vault, size=SMALL) as person:
        await person.press("escape", "H")
        assert "New notes count here" in person.screen and "Archive in the review" in person.screen


async def test_a_fix_that_many_files_share_is_told_once(home):
    for name in "abc":
        home.write(f"{SHORT}/{name}.md", "---\nabout: a: b\n---\n")
    async with opened(home.vault, size=LARGE) as person:
        await person.type("/doctor", "enter", "a")
        dialog = person.app.screen.query_one(Dialog)
        assert person.screen.count("in quotes") == 1
        assert dialog.outer_size.height < 15


async def test_a_tall_terminal_gets_more_completions_and_no_taller_dialogs_than_needed(home):
    async with opened(home.vault, size=LARGE) as person:
        await person.type("/")
        assert "/move" in person.screen
        await person.type("brief", "enter")
        assert person.app.screen.query_one(Dialog).outer_size.height < 25
        await person.press("escape")
        await person.type("/decide", "enter")
        assert person.app.screen.query_one(Dialog).outer_size.height < 40


async def test_a_long_brief_scrolls_to_its_end(home):
    steps = "".join(f"- step {number}\n" for number in range(25))
    home.write("Projects/coaching/state.md", f"## Next step\n{steps}\n## Blockers\n- the last blocker\n")
    async with opened(home.vault, size=(80, 14)) as person:
        await person.press("escape", "o", "end")
        page = person.app.screen.query_one("Page")
        assert page.place.top > (0, 0) and page.is_at_end
        assert "esc close" in person.screen


async def test_up_next_names_only_another_context(home):
    for path in (f"{SHORT}/First.md", f"{SHORT}/Second.md"):
        home.write(path)
    async with opened(home.vault, size=LARGE, review="") as person:
        await person.press("enter")
        assert str(person.app.screen.query_one("#next").content) in ("First", "Second")


async def test_long_paths_keep_their_last_folder_and_their_indent_in_the_doctor(home):
    folder = f"{SHORT}/{'A long name of a folder ' * 2}here/docker"
    home.write(f"{SHORT}/0 middling folder/x.md", "---\nabout: a: b\n---\n")
    for number in range(30):
        home.write(f"{folder}/{number:02}.md", "---\nabout: a: b\n---\n")
    async with opened(home.vault, size=SMALL) as person:
        await person.type("/doctor", "enter")
        assert " docker/00.md" in person.screen
        assert "x.md  has frontmatter that is not valid YAML at `about`" in person.screen
        await person.press("a")
        assert re.search(r"│ {5}(folder )?here/docker/00.md", person.screen)
        await person.press("end")
        await person.sees("docker/29.md")


async def test_a_message_stays_clear_of_the_input_line(home):
    async with opened(home.vault, size=LARGE, notifications=True) as person:
        await person.type("/w nowhere", "enter")
        await person.sees("No context is named")
        assert not person.app.screen.query_one("Toast").region.overlaps(person.app.screen.line.region)


async def test_tabs_keep_their_counts_in_a_small_terminal(home):
    for path in (f"{SHORT}/a.md", f"{SHORT}/b.md", f"{LONG}/c.md"):
        home.write(path)
    async with opened(home.vault, size=SMALL) as person:
        assert "Short 2  Long 1  Archive  State" in person.screen
    async with opened(home.vault, size=(60, 24)) as person:
        assert "Short 2 Long Archive State" in person.screen
