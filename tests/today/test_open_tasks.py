from datetime import date

import pytest

from made_up import TOKEN
from memdeck import Memory
from memdeck.errors import MemdeckError, NeedsConfirmationError
from memdeck.today.due_dates import parse_due
from support import memdeck, memdeck_json

STATE, BACKLOG, NOTE = "Projects/blog/state.md", "Projects/blog/backlog.md", "Short-Term-Memory/Blog/n.md"


def texts(home, context=None):
    return [task.text for task in home.memory().tasks(context)]


def test_a_list_that_cannot_be_read_is_named(plain_home):
    plain_home.write(STATE, "## Next step\n<<<<<<< ours\nSow\n=======\nDig\n>>>>>>> theirs\n")
    plain_home.write(BACKLOG, "").write_bytes("- Купить\n".encode("cp1251"))
    assert memdeck("tasks").stderr.splitlines() == [
        f"{STATE} has Git's conflict markers in it (line 2), so its tasks are not listed.",
        f"{BACKLOG} is not UTF-8 (line 1), so its tasks are not listed.",
    ]
    assert memdeck("tasks", "-c", "coaching").stderr == ""


def test_tasks_come_from_where_they_live_and_nowhere_else(plain_home):
    for name, text in {
        STATE: "## Next step\nPublish\n\n## Blockers\n- [ ] A review\n\n"
        "## Notes\n- plain\n- [ ] In the state\n",
        BACKLOG: "# B\n- Plain idea\n  wrapped\n- [ ] Boxed\n  - a detail\n\n"
        "## Links\n- a link\n\n## Done\n- old\n",
        NOTE: "- not a task\n- [x] did\n- [ ] In a note [due:: 2026-05-01]\n```\n- [ ] code\n```\n",
        "Short-Term-Memory/Blog/n (conflict 1234567).md": "- [ ] In a copy\n",
        "Short-Term-Memory/Coaching/o.org": "* TODO Org task\nDEADLINE: <2026-04-01 Wed>\n",
        "Short-Term-Memory/todos.md": "- Milk\n- [x] Bread\n",
        "Long-Term-Memory/Blog/Release.md": "- [ ] Tag it\n- [ ] Renew 📅 2026-03-01\n",
        "Archive/2026/01-January/blog/todos.md": "- [ ] Archived 📅 2026-03-01\n",
        "Templates/day.md": "- [ ] Template 📅 2026-03-01\n",
    }.items():
        plain_home.write(name, text)
    tasks = memdeck_json("tasks")["tasks"]
    assert [(task["context"], task["text"], task["line"], task["due"]) for task in tasks] == [
        ("coaching", "Org task", 1, "2026-04-01"),
        ("blog", "Publish", 2, None),
        ("blog", "Renew", 2, "2026-03-01"),
        ("blog", "In a note", 3, "2026-05-01"),
        ("blog", "In the state", 9, None),
        ("blog", "Plain idea wrapped", 2, None),
        ("blog", "Boxed", 4, None),
        ("shared", "Milk", 1, None),
    ]
    assert tasks[1]["path"] == str(plain_home.root / STATE) and len({task["id"] for task in tasks}) == 8
    assert texts(plain_home, "coaching") == ["Org task"]
    brief = plain_home.memory().brief("blog").text
    assert f"- Renew (due 2026-03-01, id {tasks[2]['id']})" in brief and "Tag it" not in brief


@pytest.mark.parametrize(
    "name, before, after",
    [
        (NOTE, "\ufeff* [ ] sow 📅 2026-03-01\r\n* [ ] dig", "\ufeff* [x] sow 📅 2026-03-01\r\n* [ ] dig"),
        (NOTE, "- LATER sow\n", "- DONE sow\n"),
        (NOTE, f"- [ ] sow {TOKEN}\n", f"- [x] sow {TOKEN}\n"),
        (NOTE[:-2] + "org", "#+TODO: OPEN | SHUT\n* OPEN sow\n", "#+TODO: OPEN | SHUT\n* SHUT sow\n"),
        (BACKLOG, "1. sow\n2. dig\n", "1. [x] sow\n2. dig\n"),
        (
            STATE,
            "## Следующий шаг\nsow\n\n## Блокеры\nНет.\n",
            "## Следующий шаг\n- [x] sow\n\n## Блокеры\nНет.\n",
        ),
        (STATE, "- active_track: a\n- next_step: sow\n", "- active_track: a\n- next_step: [x] sow\n"),
        (STATE, "## Next\nsow\n\ndig\n", "## Next\n[x] sow\n\ndig\n"),
        (STATE, "**Next:** sow\n", "**Next:** [x] sow\n"),
        (STATE, "## Next steps\n- dig\n- sow\n", "## Next steps\n- dig\n- [x] sow\n"),
        (STATE, "---\nnext_step: sow\n---\n", "---\nnext_step: ✅ sow\n---\n"),
        (STATE, "---\nnext_steps: [dig, 'sow']\n---\n", "---\nnext_steps: [dig, '✅ sow']\n---\n"),
        (STATE, "---\nt: sow\nnext_steps:\n  - sow\n---\n", "---\nt: sow\nnext_steps:\n  - ✅ sow\n---\n"),
    ],
    ids=lambda value: value[:14],
)
def test_done_changes_only_the_mark(plain_home, name, before, after):
    plain_home.write(name, before)
    memory = plain_home.memory()
    memory.done("sow")
    assert plain_home.read(name) == after
    assert "sow" not in str(texts(plain_home) + memory.brief("blog").next_steps)
    memory.undo()
    assert plain_home.read(name) == before
    if name == STATE:
        memory.done("sow")
        memory.save("blog", next_steps=["reap"])
        assert texts(plain_home) == ["reap"]


@pytest.mark.parametrize(
    "line, following",
    [
        ("🔁 every week 📅 2026-03-02", "🔁 every week 📅 2026-03-09"),
        ("🔁 every month ⏳ 2026-01-30 📅 2026-01-31", "🔁 every month ⏳ 2026-02-27 📅 2026-02-28"),
        ("🔁 every 3 days when done 📅 2026-01-01", "🔁 every 3 days when done 📅 2026-03-07"),
        ("🔁 every week on Monday, Friday 📅 2026-03-02", "🔁 every week on Monday, Friday 📅 2026-03-06"),
        ("[repeat:: every weekday] [due:: 2026-03-06]", "[repeat:: every weekday] [due:: 2026-03-09]"),
    ],
)
def test_a_recurring_task_comes_back(plain_home, wednesday, line, following):
    plain_home.write(NOTE, f"- [ ] Water {line}\n")
    plain_home.memory().done("water")
    assert plain_home.read(NOTE) == f"- [ ] Water {following}\n- [x] Water {line}\n"


def test_an_org_repeater_moves_and_an_unknown_rule_is_named(plain_home, wednesday):
    org = plain_home.write(NOTE[:-2] + "org", "* TODO Water\nSCHEDULED: <2026-02-02 Mon ++1w>\n* TODO b\n")
    plain_home.write(NOTE, "- [ ] Rent 🔁 every month on the last Friday 📅 2026-02-27\n")
    plain_home.memory().done("water")
    assert org.read_text() == "* TODO Water\nSCHEDULED: <2026-03-09 Mon ++1w>\n* TODO b\n"
    assert "add the next one by hand" in plain_home.memory().done("rent").notices[0]


def test_an_id_follows_its_line_and_never_passes_to_another(plain_home):
    plain_home.write(NOTE, "- [ ] Call Ann\n- [ ] Call Bob\n- [ ] same\n- [ ] same\n")
    memory = plain_home.memory()
    ann, bob, first, second = (task.id for task in memory.tasks())
    plain_home.write(NOTE, "- [ ] New\n- [ ] Call Anna\n- [ ] Call Bob\n- [ ] same\n- [ ] same\n")
    for stale in (ann, first, second):
        assert "has changed" in memdeck("done", stale, status=1).stderr
    memory.done(bob)
    first = memory.tasks()[2].id
    memory.done(first)
    with pytest.raises(MemdeckError, match="has changed"):
        memory.done(first)
    assert plain_home.read(NOTE) == "- [ ] New\n- [ ] Call Anna\n- [x] Call Bob\n- [x] same\n- [ ] same\n"


def test_ambiguous_words_list_the_choices(plain_home):
    plain_home.write(NOTE, "- [ ] Отправить счёт Анне\n")
    plain_home.write("Short-Term-Memory/Coaching/n.md", "- [ ] Оплатить счёт\n")
    before, refusal = plain_home.files(), memdeck("done", "счет", status=1).stderr
    assert all(task.id in refusal and task.text in refusal for task in plain_home.memory().tasks())
    assert plain_home.files() == before
    memdeck("done", "счета", "-c", "blog")
    assert texts(plain_home) == ["Оплатить счёт"]


def test_a_task_made_the_next_step_is_listed_once_and_ticked_in_both_places(plain_home):
    plain_home.write(STATE, "## Next step\nPublish\n")
    plain_home.write(BACKLOG, "- [ ] Proofread 📅 2026-03-01\n")
    memory = plain_home.memory()
    memory.make_next("proofread")
    assert memory.brief("blog").next_steps == texts(plain_home) == ["Proofread", "Publish"]
    assert memory.tasks()[0].due == date(2026, 3, 1)
    memory.make_next("publish")
    assert texts(plain_home) == ["Publish", "Proofread"]
    memory.done("proofread")
    assert texts(plain_home) == ["Publish"] and "[x]" in plain_home.read(BACKLOG)


def test_an_agent_may_save_after_its_own_done(plain_home):
    plain_home.write(STATE, "## Next step\nPublish\n")
    agent = Memory.open(plain_home.config, agent=True)
    agent.brief("blog")
    agent.done("publish")
    agent.save("blog", next_steps=["Rest"])
    assert texts(plain_home) == ["Rest"]


def test_due_dates_are_read_as_people_say_them(wednesday):
    for day, spellings in {
        "2026-03-04": ["today", "Сегодня", "4 March"],
        "2026-03-05": ["завтра", "tomorrow", "до завтра", "5 марта", "05.03", "2026-03-05"],
        "2026-03-06": ["friday", "Fri", "в пятницу", "к пятнице", "послезавтра", "2d", "in 2 days"],
        "2026-03-11": ["wednesday", "через неделю", "+1w", "next week"],
        "2026-03-13": ["next friday", "в следующую пятницу"],
        "2027-01-05": ["Jan 5", "5 января"],
    }.items():
        assert {typed: str(parse_due(typed)) for typed in spellings} == dict.fromkeys(spellings, day)
    for typed in ("", "5", "may", "soon", "2026-02-30", "03/04/2026", "45 March", "31 February"):
        with pytest.raises(MemdeckError):
            parse_due(typed)


def test_a_due_date_is_written_in_the_backlogs_style(plain_home, wednesday):
    memory = plain_home.memory()
    plain_home.write(BACKLOG, "- [ ] a [due:: 2026-01-01]\n- [ ] b ^id\n")
    for text in ("b", "c", "c"):
        memory.backlog(text, context="blog", due="friday")
    assert plain_home.read(BACKLOG).endswith("b [due:: 2026-03-06] ^id\n- [ ] c [due:: 2026-03-06]\n")
    memdeck("backlog", "Invoice", "--due", "2026-04-01", "-c", "coaching")
    assert plain_home.read("Projects/coaching/backlog.md").endswith("- [ ] Invoice 📅 2026-04-01\n")


def test_making_a_private_task_a_public_next_step_needs_a_yes(plain_home):
    plain_home.write(NOTE, "- [ ] Ask for a rise\n")
    plain_home.configure(private=["n.md"])
    with pytest.raises(NeedsConfirmationError):
        plain_home.memory().make_next("rise")
