import threading
from datetime import date

import pytest

from memdeck.api import Memory
from piloting import opened

BACKLOG = "Projects/blog/backlog.md"
TASKS = f"- [ ] Renew [the] domain 📅 {date.today()}\n- [ ] Proofread\n"


@pytest.fixture
def vault(home):
    home.memory().save("coaching", next_steps=["Call M."], blockers=["No room"])
    home.write(BACKLOG, TASKS)
    home.memory().save("blog", next_steps=["Move the posts"])
    return home.vault


async def test_the_app_opens_on_today_and_enter_goes_to_a_context(vault):
    async with opened(vault, None, size=(80, 24)) as person:
        screen = person.screen
        assert screen.index("Move the posts") < screen.index("Call M.") < screen.index("blocked: No room")
        assert "1 quiet" in screen and "Renew [the] domain" in screen and person.app.screen.is_typing
        await person.type("posts")
        assert "Call M." not in person.screen
        await person.press(*["backspace"] * 5, "down", "enter")
        assert "memdeck · coaching" in person.screen and "Where you stopped" in person.screen
        await person.type("/w ")
        assert person.screen.index("blog      Move the posts") < person.screen.index("coaching  Call M.")
        await person.type("alint\r")
        assert "memdeck · archlint" in person.screen
        await person.press("escape", "T")
        assert "memdeck · today" in person.screen


async def test_a_state_that_cannot_be_read_is_not_said_to_have_nothing_open(home):
    home.write("Projects/blog/state.md", "<<<<<<< ours\nSow\n=======\nDig\n>>>>>>> theirs\n")
    async with opened(home.vault, None, size=(80, 24)) as person:
        assert "markers out." in person.screen and "Nothing is open" not in person.screen


async def test_space_ticks_a_key_makes_the_next_step_and_u_takes_either_back(vault, home):
    async with opened(vault, None, size=(80, 24)) as person:
        await person.press("escape", "space", "N")
        assert home.read(BACKLOG) == TASKS
        await person.press("down", "down", "down", "space")
        assert home.read(BACKLOG) == TASKS.replace("[ ]", "[x]", 1) and "Due" not in person.screen
        await person.press("u")
        assert home.read(BACKLOG) == TASKS
        await person.press("home", "right", "end", "N")
        assert home.memory().brief("blog").next_steps == ["Proofread", "Move the posts"]
        await person.press("u")
        assert home.memory().brief("blog").next_steps == ["Move the posts"]


async def test_commands_act_on_the_context_under_the_cursor(vault, home):
    home.write("Short-Term-Memory/Garden/a.md")
    async with opened(vault, None) as person:
        assert "Short-Term-Memory/Garden has no context" in person.screen
        await person.press("down", "down")
        await person.type("/jot A [thought]\r")
        assert "A [thought]" in home.read(f"Short-Term-Memory/Coaching/{date.today()}.md")
        await person.type("/park\r")
        assert home.vault.context("coaching").parked and "1 parked" in person.screen
        await person.type("/week\r")
        assert f"note     {date.today():%a}  {date.today()}" in person.screen


@pytest.mark.parametrize("words", ["just a thought", "и вот так", "Pay Nina"])
async def test_a_sentence_typed_into_the_tasks_writes_nothing(vault, home, words):
    async with opened(vault, None, size=(80, 24)) as person:
        await person.press("escape", "right", "end", "space")
        before = home.subjects()
        assert "[x] Proofread" in home.read(BACKLOG)
        await person.type(words)
    assert home.subjects() == before


async def test_backlog_takes_a_due_day_as_the_cli_does(vault, home):
    async with opened(vault, "blog") as person:
        await person.type("/backlog Book a room --due 2031-05-04\r")
        assert "- [ ] Book a room 📅 2031-05-04\n" in home.read(BACKLOG)
        await person.type("/backlog Pay --due some time\r")
        assert "Backlog of blog" in person.screen and "Pay" not in home.read(BACKLOG)


async def test_archiving_a_note_says_that_its_dated_task_leaves_today(vault, home):
    home.write("Short-Term-Memory/Coaching/a.md", "- [ ] Call back 📅 2031-05-04\n- [x] Ask 📅 2031-05-01\n")
    async with opened(vault, review="coaching") as person:
        await person.press("enter", "a")
        assert "Today no longer lists 1 open task, due 2031-05-04." in person.told


async def test_a_context_with_no_step_left_shows_its_tasks_and_a_steps_day_is_worded(vault, home):
    tasks = f"## Задачи\n- [ ] Покрасить\n- [ ] Полить 📅 {date.today()}\n"
    home.write("Projects/coaching/state.md", f"Дальше: [x] позвонить\n\n{tasks}")
    home.memory().save("blog", next_steps=[f"Write to Olga 📅 {date.today()}"])
    async with opened(vault, size=(80, 24)) as person:
        assert "Полить (today)  +1 more" in person.screen and "All done" not in person.screen
        await person.press("escape", "T")
        assert "Write to Olga (today)" in person.screen


async def test_today_stays_until_a_search_has_results(vault, monkeypatch):
    async with opened(vault, None) as person:
        may_answer, search = threading.Event(), Memory.search
        monkeypatch.setattr(Memory, "search", lambda *a, **k: may_answer.wait() and search(*a, **k))
        await person.pilot.press("p")
        await person.sees("❯ p")
        assert "Call M." in person.screen
        may_answer.set()
        await person.sees("Search")
        assert "Call M." not in person.screen


async def test_a_search_from_today_has_the_whole_screen_and_one_in_a_context_does_not(vault):
    async with opened(vault, None, size=(120, 40)) as person:
        await person.type("posts")
        assert "Search" in person.screen
        assert "Contexts" not in person.screen and "Where you stopped" not in person.screen
        await person.press("ctrl+u")
        await person.type("/w coaching\rposts")
        assert all(title in person.screen for title in ("Search", "Contexts", "Where you stopped"))
