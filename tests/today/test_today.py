import json
import os
from datetime import date, timedelta

import pytest
from mcp import Client

from memdeck.mcp.server import make_server
from memdeck.wording import cells
from support import MEMDECK, git, memdeck, memdeck_json
from terminal import Terminal


def day(ahead):
    return date.today() + timedelta(ahead)


@pytest.fixture
def busy(home, written):
    written(23, "Projects/archlint/state.md", "## Next step\nTag it\n\n## Blockers\n- A review\n")
    written(5, "Projects/blog/state.md", "## Now\nThe theme is ported.\n\n## Next step\nMove the posts\n")
    written(5, "Projects/blog/backlog.md", f"- [ ] Renew 📅 {day(-2)}\n- [ ] Far off 📅 {day(40)}\n")
    written(2, "Short-Term-Memory/Coaching/a.md", f"- [ ] Invoice 📅 {day(0)}\n")
    contexts = json.loads(home.config.read_text())["contexts"]
    home.configure(contexts=contexts | {"idle": {}, "asleep": {}})
    return home


def test_today_runs_by_recency_and_folds_the_quiet(busy):
    today = memdeck_json("today")
    assert [
        (row["name"], row["last_active"][:10], row["next_steps"], row["blockers"], row["open_tasks"])
        for row in today["contexts"][:3]
    ] == [
        ("coaching", str(day(-2)), [], [], 1),
        ("blog", str(day(-5)), ["Move the posts"], [], 3),
        ("archlint", str(day(-23)), ["Tag it"], ["A review"], 1),
    ]
    assert [task["text"] for task in today["due"]] == ["Renew", "Invoice"]
    text = memdeck("today").stdout
    assert all(part in text for part in ("23d", "blocked: A review", "2 quiet", "2d late"))
    assert "idle" not in text and "Far off" not in text and "idle" in memdeck("today", "--all").stdout


def test_work_of_any_kind_brings_a_context_to_the_top(busy):
    memory, code = busy.memory(), busy.folder / "work/archlint"
    git(code, "init", "--quiet")
    git(code, "commit", "--quiet", "--allow-empty", "-m", "Code")
    assert memory.today().contexts[0].name == "archlint"
    for name in ("blog", "coaching", "idle"):
        memory.jot("A thought", context=name)
        assert memory.contexts.by_recency()[0].name == name


def test_a_parked_context_is_out_of_today_until_it_is_unparked(busy):
    before = busy.read("contexts.json")
    memdeck("context", "park", "blog")
    assert (
        memdeck_json("today")["contexts"][-1] | {"name": "blog", "parked": True}
        == memdeck_json("today")["contexts"][-1]
    )
    done = memdeck("today")
    assert "blog" not in done.stdout and "1 parked, with 1 due" in done.stdout
    assert not memdeck("contexts").stderr and "Renew" in memdeck("tasks").stdout
    memdeck("context", "unpark", "blog")
    assert busy.read("contexts.json") == before


def test_today_names_the_review_and_a_state_that_it_cannot_read(busy, written):
    assert "review" not in memdeck("today").stdout.replace("A review", "")
    written(20, "Short-Term-Memory/Blog/old.md")
    busy.write("Projects/idle/state.md", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
    text = memdeck("today").stdout
    assert "The first review is overdue." in text and "conflict markers" in text


def test_a_glance_says_what_happened_since_the_last_save(busy, written):
    written(
        5, "Projects/blog/logs/log-2026-01-01-theme.md", "# Theme\n\nPorted the header.\nAnd the footer.\n"
    )
    busy.memory().note("Font sizes", context="blog")
    git(code := busy.folder / "work/blog", "init", "--quiet")
    git(code, "commit", "--quiet", "--allow-empty", "-m", "Fix the feed")
    lines = busy.memory().glance("blog").lines()
    assert lines[1].startswith("Away 5 days")
    assert lines[2:-1] == [
        "Now      The theme is ported.",
        "Next     Move the posts",
        "Due      2d late: Renew",
        "Open     Far off",
        "Last log Ported the header.",
        "         And the footer.",
        "Since    1 note: Font sizes",
        "         1 commit: Fix the feed",
    ]
    git(code, "commit", "--quiet", "--allow-empty", "-m", "More")
    assert "2 commits: More; Fix the feed" in str(busy.memory().glance("blog").lines())


def test_a_glance_speaks_to_the_person_and_a_brief_of_them(busy):
    (busy.vault.inbox / "Idea.md").parent.mkdir(parents=True, exist_ok=True)
    (busy.vault.inbox / "Idea.md").write_text("Post on Fridays.\n")
    assert "1 candidate for you to decide on" in str(busy.memory().glance("blog").lines())
    assert "1 candidate for the person to decide on" in busy.memory().brief("blog").text


def test_a_glance_fits_however_much_there_is(busy):
    memory, many = busy.memory(), [f"Item {n} " + "длинный 漢字 " * 30 for n in range(30)]
    memory.save("blog", now=many[0], next_steps=many, blockers=many[::-1], log="\n".join(many))
    busy.write("Short-Term-Memory/Blog/due.md", "".join(f"- [ ] A {text} 📅 {day(0)}\n" for text in many))
    lines = memory.glance("blog").lines(80, 21)
    assert len(lines) <= 21 and max(map(cells, lines)) <= 80
    assert all(word in str(lines) for word in ("Now", "1. Item 0", "Blocked", "Due", "Last log", "Since"))


def test_on_a_terminal_a_switch_is_a_glance_and_offers_a_new_folder(busy):
    with Terminal([*MEMDECK, "w", "blog"], os.environ) as terminal:
        status, shown = terminal.wait_for_exit()
    assert status == 0 and "Away 5 days" in shown and "Revision" not in shown
    assert "Revision" in memdeck("w", "blog").stdout
    busy.write("Short-Term-Memory/Garden/Slugs.md")
    with Terminal([*MEMDECK, "w", "garden"], os.environ) as terminal:
        terminal.wait_for("Short-Term-Memory/Garden has no context. Add it?")
        terminal.send("y\r")
        status, shown = terminal.wait_for_exit()
    assert status == 0 and "# garden" in shown and "Slugs" in shown


def test_a_switch_takes_some_letters_of_a_name_but_a_write_does_not(busy):
    assert memdeck_json("w", "alint")["context"] == "archlint"
    assert "No context" in memdeck("context", "remove", "alint", status=1).stderr


def test_the_brief_has_what_the_decisions_rejected(home):
    memory = home.memory()
    memory.decide("Use SQLite", "One file", rejected=["Postgres: a server", "CSV"], context="blog")
    home.write("Projects/blog/decisions/ADR-002-x.md", "# Хостинг\n\n**Отвергли:** Heroku\n")
    text = memory.brief("blog").text
    assert "  Rejected: Postgres: a server; CSV" in text and "  Rejected: Heroku" in text


def test_the_week_is_told_by_context(home, written):
    written(30, "Short-Term-Memory/Blog/old.md", "- [x] Long ago\n- [ ] By hand\n- [ ] Not yet committed\n")
    written(30, "Projects/blog/state.md", "## Next step\nPublish\n")
    written(2, "Short-Term-Memory/Blog/old.md", "- [x] Long ago\n- [x] By hand\n- [ ] Not yet committed\n")
    home.write(
        "Short-Term-Memory/Blog/old.md", home.read("Short-Term-Memory/Blog/old.md").replace("[ ]", "[x]")
    )
    home.write(f"Short-Term-Memory/Coaching/{day(-1)}.md", "- [x] Of that day\n")
    home.write(f"Short-Term-Memory/Coaching/{day(-9)}.md", f"- [x] Earlier\n- [x] Late ✅ {day(-3)}\n")
    memory = home.memory()
    memory.done("publish")
    memory.backlog("Taken back", context="blog")
    memory.done("taken back")
    memory.undo()
    memory.decide("Use Hugo", "Fast", context="blog")
    memory.save("blog", log="Ported the theme")
    blog, coaching = memdeck_json("week")["contexts"]
    assert sorted(task["text"] for task in blog["done"]) == ["By hand", "Not yet committed", "Publish"]
    assert [blog[kind][0]["title"] for kind in ("decisions", "logs", "notes") if len(blog[kind]) == 1] == [
        "ADR-001: Use Hugo",
        f"{day(0)} — Ported the theme",
        "old",
    ]
    assert [(task["text"], task["date"]) for task in coaching["done"]] == [
        ("Late", str(day(-3))),
        ("Of that day", str(day(-1))),
    ]
    assert "Ported the theme" in memdeck("week", "-c", "blog").stdout


def test_a_search_with_only_since_lists_by_date(plain_home):
    for back, folder in ((3, "Blog"), (1, "Blog"), (2, "Coaching"), (20, "Blog")):
        plain_home.write(f"Short-Term-Memory/{folder}/n{back}.md", f"---\ndate: {day(-back)}\n---\nText\n")
    assert [hit["title"] for hit in memdeck_json("search", "--since", "7d")["hits"]] == ["n1", "n2", "n3"]
    text = memdeck("search", "--since", "7d").stdout
    assert text.index("n1") < text.index("n2") < text.index("n3")


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_an_agent_has_the_same_over_mcp(busy, anyio_backend):
    busy.write("Long-Term-Memory/Blog/Voice.md")
    async with Client(make_server(None, None, read_only=False)) as client:
        for tool, arguments, expected in [
            ("backlog", {"context": "blog", "text": "Ping R.", "due": "завтра"}, str(day(1))),
            ("today", {}, "Move the posts"),
            ("done", {"context": "blog", "task": "move posts"}, "Done in blog"),
            ("save", {"context": "blog", "next_steps": ["Rest"]}, "Saved blog"),
            ("tasks", {"context": "blog"}, "Ping R.  tomorrow"),
            ("week", {}, "Move the posts"),
            ("note", {"context": "coaching", "title": "a", "body": "More.", "append": True}, "Coaching/a.md"),
            ("note", {"context": "blog", "title": "Voice", "body": "x", "append": True}, "not a short-term"),
        ]:
            assert expected in (await client.call_tool(tool, arguments)).content[0].text, tool
    assert busy.read("Short-Term-Memory/Coaching/a.md").endswith("\n\nMore.\n")


def test_a_finished_step_is_not_all_done_while_tasks_are_open(home):
    tasks = f"- [ ] Купить краску\n- [ ] Оплатить свет 📅 {day(-2)}\n"
    home.write("Projects/blog/state.md", f"Дальше: [x] позвонить электрику\n\n## Задачи\n{tasks}")
    text = "\n".join(home.memory().glance("blog").lines())
    assert "Next     What is listed is done." in text
    assert "Due      2d late: Оплатить свет" in text and "Open     Купить краску" in text


def test_a_next_steps_date_is_shown_in_words(home):
    step = f"Email Olga 📅 {day(1)}"
    home.write("Projects/blog/state.md", f"## Next step\n- Draft it\n- {step}\n")
    assert "Next: Email Olga (tomorrow)" in memdeck("done", "draft").stdout
    assert "Email Olga (tomorrow)" in memdeck("today").stdout
    assert "Next     Email Olga (tomorrow)" in home.memory().glance("blog").lines()
    assert memdeck_json("today")["contexts"][0]["next_steps"] == [step]


@pytest.mark.parametrize("words", [["archive"], ["discard"], ["move", "Archive/"]])
def test_putting_a_note_away_says_that_its_dated_tasks_leave_today(home, words):
    tasks = f"- [ ] Call 📅 {day(0)}\n- [x] Pay 📅 {day(-1)}\n- [ ] Some day\n"
    dated = home.write("Short-Term-Memory/Blog/a.md", tasks)
    undated = home.write("Short-Term-Memory/Blog/b.md", "- [ ] Some day\n")
    assert f"no longer lists 1 open task, due {day(0)}." in memdeck(words[0], str(dated), *words[1:]).stderr
    assert "Today" not in memdeck(words[0], str(undated), *words[1:]).stderr
    assert memdeck_json("today")["due"] == []


def test_parking_says_that_dated_tasks_leave_today(busy):
    said = memdeck("context", "park", "blog").stderr
    assert f"Today no longer lists 2 open tasks, the first due {day(-2)}." in said
    assert "Today" not in memdeck("context", "park", "archlint").stderr


def test_context_list_lists_the_contexts(home):
    assert memdeck_json("context", "list") == memdeck_json("contexts")
