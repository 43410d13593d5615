from datetime import datetime

import pytest

from memdeck import clock
from memdeck.changes.lock import locked
from memdeck_tui.screens.main import MainScreen
from piloting import opened
from support import memdeck

SHORT, LONG = "Short-Term-Memory/Coaching", "Long-Term-Memory/Coaching"
ARCHIVE = "Archive/2026/03-March"
NAMES = ("boundaries", "invoice", "plan", "scrap")


@pytest.fixture
def week(home):
    for age, name in enumerate(NAMES):
        home.write(
            f"{SHORT}/{name}.md", f"---\ndate: 2026-03-{10 - age:02}\n---\nAll on the {name} matter.\n"
        )
    home.write("Short-Term-Memory/todos.md", "- [ ] never reviewed\n")
    home.commit()
    with clock.pinned(datetime(2026, 3, 12, 10)):
        yield home


async def test_a_whole_review_is_a_commit_for_each_decision(week):
    async with opened(week.vault) as person:
        await person.press("ctrl+r")
        assert "4 notes to review" in person.screen
        await person.press("enter", "4", "1")
        assert f"{ARCHIVE}/coaching" in person.screen
        await person.press("p", "enter", "a", "K", "x")
        assert "1 promoted, 1 archived, 1 kept, 1 discarded" in person.screen
        assert "Reviews/2026-W11.md" in person.screen
        await person.press("enter")
        assert isinstance(person.app.screen, MainScreen)
    assert week.subjects() == [
        "memory(coaching): discard scrap — reason: not needed",
        "memory(coaching): keep plan — reason: written 4 days ago",
        "memory(coaching): archive invoice — reason: processed",
        "memory(coaching): promote boundaries — reason: reusable, pattern",
        "By hand",
        "By hand",
    ]
    for path in (
        f"{LONG}/boundaries.md",
        f"{ARCHIVE}/coaching/invoice.md",
        f"{ARCHIVE}/discarded/coaching/scrap.md",
    ):
        assert path in week.files()
    assert "[[boundaries]]" in week.read(f"{LONG}/INDEX.md")
    assert " finish " in week.read("Reviews/2026-W11.md")
    assert week.git("status", "--porcelain") == ""


async def test_the_summary_waits_for_the_last_decision(week):
    async with opened(week.vault, review="") as person:
        await person.press("l", "ctrl+a")
        with locked(week.vault):
            await person.pilot.press("a")
            await person.sees("Adding up…")
        await person.sees("4 archived")


async def test_keys_pressed_faster_than_git_all_land_in_order(week):
    async with opened(week.vault, review="") as person:
        await person.press("enter")
        await person.type("aaKxu")
        assert person.app.screen.review.current.waiting.entry.title == "scrap"
    verbs = [subject.split()[1] for subject in week.subjects()[:5]]
    assert verbs == ["undo", "discard", "keep", "archive", "archive"]


async def test_the_next_note_does_not_wait_for_a_write_and_a_failed_one_comes_back(week):
    week.write("Archive", "A file where the folder should be.\n")
    async with opened(week.vault, review="") as person:
        await person.press("enter")
        with locked(week.vault):
            await person.pilot.press(*"KaK")
            await person.sees("on the scrap matter")
        await person.settle()
        assert "on the invoice matter" in person.screen and person.told
    assert [subject.split()[2] for subject in week.subjects()[:2]] == ["plan", "boundaries"]


async def test_queued_writes_finish_before_the_app_exits(week):
    async with opened(week.vault, review="") as person:
        await person.press("enter")
        with locked(week.vault):
            await person.pilot.press(*"aKx")
            await person.until(lambda: person.app.session.pending_writes == 3)
    assert [subject.split()[1] for subject in week.subjects()[:3]] == ["discard", "keep", "archive"]


async def test_quitting_half_way_resumes_and_undo_survives_the_restart(week):
    async with opened(week.vault, review="") as person:
        await person.press("enter", "K", "a")
    async with opened(week.vault, review="") as person:
        assert "Resuming: 1 archived, 1 kept so far." in person.screen
        await person.press("enter")
        assert "on the plan matter" in person.screen
        await person.press("u", "right", "enter")
        assert "0 of 3" in person.screen
    assert f"{SHORT}/invoice.md" in week.files()


async def test_undo_takes_the_reviews_decision_and_not_an_agents_write(week):
    async with opened(week.vault, review="") as person:
        await person.press("enter", "a")
        memdeck("note", "By the agent", "-c", "blog", env={"CLAUDE_CODE_SESSION_ID": "s1"})
        await person.press("u")
        assert "on the boundaries matter" in person.screen
    assert {f"{SHORT}/boundaries.md", "Short-Term-Memory/Blog/By the agent.md"} <= set(week.files())


async def test_a_line_added_from_a_shell_goes_with_the_note(week):
    async with opened(week.vault, review="") as person:
        await person.press("enter")
        week.write(f"{SHORT}/boundaries.md", week.read(f"{SHORT}/boundaries.md") + "A late line.\n")
        await person.press("a")
    assert week.read(f"{ARCHIVE}/coaching/boundaries.md").endswith("A late line.\n")


async def test_skipped_notes_come_back_and_the_summary_finishes(week):
    async with opened(week.vault, review="") as person:
        await person.press("enter", "s", "s", "left")
        assert "on the invoice matter" in person.screen
        await person.press("y")
        await person.type("paid", "enter", "a", "s", "s")
        assert "3 notes skipped" in person.screen
        await person.press("enter")
    assert week.subjects()[:2] == [
        "memory(shared): finish the review — reason: 1 archived",
        "memory(coaching): archive invoice — reason: paid",
    ]


async def test_promotion_takes_a_title_and_a_folder_then_offers_an_activity(week):
    week.write("memory-index.md", "### Money\n- Keywords: fee\n\n### Saying no\n- Keywords: boundaries\n")
    async with opened(week.vault, review="") as person:
        await person.press("enter", "p")
        await person.type("Границы", "tab")
        await person.type("../x", "enter")
        assert "is not a long-term folder" in person.screen
        await person.press("tab")
        await person.type("Methods", "enter")
        assert "lists it under an activity" in person.screen
        await person.press("i", "enter")
    assert f"{LONG}/Methods/Границы.md" in week.read("memory-index.md").partition("Saying no")[2]


async def test_two_notes_are_distilled_into_one(week):
    async with opened(week.vault, review="") as person:
        await person.press("l", "space", "space", "d", "down", "enter")
        await person.type("Say it early", "enter", "ctrl+s")
        assert "2 of 4" in person.screen
    lesson = week.read(f"{LONG}/Say it early.md")
    for part in (
        "## The lesson",
        "on the boundaries matter",
        "on the invoice matter",
        "[[boundaries]], [[invoice]]",
    ):
        assert part in lesson
    assert f"{ARCHIVE}/coaching/invoice.md" in week.files()


async def test_merge_offers_the_similar_note_first(week):
    week.write(f"{LONG}/Accounts.md", "Send bills monthly.\n")
    week.write(f"{LONG}/Limits.md", "How to hold boundaries.\n")
    async with opened(week.vault, review="") as person:
        await person.press("enter", "m", "enter", "ctrl+s")
    merged = week.read(f"{LONG}/Limits.md")
    assert merged.startswith("How to hold boundaries.\n")
    assert "on the boundaries matter" in merged


async def test_five_hundred_notes_are_one_act_and_one_undo(week):
    for number in range(500):
        week.write(
            f"Short-Term-Memory/Blog/old {number}.md",
            f"---\ndate: 2025-01-05\n---\nOld note number {number}.\n",
        )
    week.commit()
    before = week.files()
    async with opened(week.vault, review="") as person:
        await person.press("l", "end", "equals_sign")
        assert "500 selected" in person.screen
        await person.press("a")
        assert week.subjects()[0].startswith("memory(blog): archive 500 notes")
        assert "4 notes to review" in person.screen
        await person.press("u")
        assert "504 notes to review" in person.screen
    assert week.files() == before


async def test_one_context_is_reviewed_in_a_vault_outside_git(plain_home):
    plain_home.write(f"{SHORT}/a.md")
    plain_home.write("Short-Term-Memory/Blog/b.md")
    before = plain_home.files()
    async with opened(plain_home.vault) as person:
        await person.type("/review blog", "enter")
        assert "1 note to review" in person.screen
        await person.press("enter", "x")
        assert "Short-Term-Memory/Blog/b.md" not in plain_home.files()
        await person.press("u")
    assert plain_home.files() == before
