"""Which notes a query finds, and in what order."""

from datetime import date, datetime
from pathlib import Path

import pytest

from memdeck import clock
from memdeck.search.index import Index
from memdeck.search.scope import Filters
from memdeck.search.search import search
from memdeck.search.similar import similar
from memdeck.vault.layout import Tier

COACHING = "Short-Term-Memory/Coaching"
BLOG = "Long-Term-Memory/Blog"


@pytest.fixture
def ask(plain_home):
    def ask(text, *filters, **options):
        index = Index(plain_home.vault)
        index.refresh()
        return search(index, text, *filters, **options)

    return ask


@pytest.fixture
def notes(plain_home):
    def notes(folder=COACHING, **texts):
        for name, text in texts.items():
            plain_home.write(f"{folder}/{name}.md", text + "\n")

    return notes


def names(results):
    return [Path(hit.path).stem for hit in results.hits]


@pytest.mark.parametrize(
    ("text", "query", "lit"),
    [
        ("Всё сломалось после миграции", "миграция", "миграции"),
        ("Первая сессия", "СЕССИИ", "сессия"),
        ("Звонил Пётр", "Петр", "Пётр"),
        ("Звонил Петр", "Пётр", "Петр"),
        ("Новыи\u0306 за\u0301мок", "замки", "замок"),
        ("She was running late", "runs", "running"),
        ("She bought a kayak", "buy", "bought"),
        ("One child came", "children", "child"),
        ("See ADR-0042 for why", "ADR-0042", "ADR-0042"),
        ("见ADR-0042文档", "adr-0042", "ADR-0042"),
        ("Fixed in 1.0.21.", "1.0.21", "1.0.21"),
        ("Look at src/a_b.py first", "src/a_b.py", "src/a_b.py"),
        ("Written in C++ once", "C++", "C++"),
        ("Written in C# once", "c#", "C#"),
        ("Do NOT merge", "NOT", "NOT"),
        ("项目记忆系统", "记忆", "记忆"),
        ("My on-call week", "on-call", "on-call"),
        ("An idempotency key", "idempot*", "idempotency"),
        ("An unclosed kayak", '"kayak', "kayak"),
        ("---\ndescription: a: kayak\nauthor: @x\n---\nBody", "kayak", "kayak"),
        ("---\ntitle: Never closed\n\nA kayak", "kayak", "kayak"),
    ],
)
def test_finds_only_the_note_that_has_it(ask, notes, text, query, lit):
    notes(wanted=text, decoy="ADR-0043 of 0042; 1.0.210 or 21.0.1; src/b_a.py in C; call on me; 忆记")
    results = ask(query)
    assert (names(results), results.corrected) == (["wanted"], None)
    shown = results.hits[0].snippet
    assert [shown.text[start:end] for start, end in shown.highlights] == [lit]


@pytest.mark.parametrize(
    "query", ["xylophone", "???", '"', "", "-kayak", "*", "[/x]", "[b +", "tag:", "date"]
)
def test_no_match_brings_no_filler(ask, notes, query):
    notes(a="---\ndate: 2026-01-01\n---\nThe kayak is red")
    results = ask(query)
    assert (results.total, results.hits) == (0, [])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("red kayak", "abc"),
        ('"red kayak"', "a"),
        ("«red kayak»", "a"),
        ('"kayak red"', ""),
        ('bicycle "red kayak"', "a"),
        ("kayak -draft", "a"),
        ("kayak -dra*", "a"),
        ('red -"red kayak"', "bc"),
        ("tag:boats", "ab"),
        ("tag:#Boats/sea", "b"),
        ("tag:boat", ""),
        ("red -tag:boats", "c"),
        ("bicy*", "c"),
        ('Who owns the "scarlet bicycle"?', "c"),
    ],
)
def test_syntax(ask, notes, query, expected):
    notes(
        a="---\ntags: [boats]\n---\nA red kayak", b="The kayak is red: a draft #boats/sea", c="A red bicycle"
    )
    assert sorted(names(ask(query))) == list(expected)


def test_only_the_last_word_is_a_prefix_and_only_while_typing(ask, notes):
    notes(a="Boundaries", b="Promises", c="ADR-0042")
    assert names(ask("bou prom", typing=True)) == ["b"]
    assert names(ask("bou ", typing=True)) == names(ask("bou")) == []
    assert names(ask("ADR-00", typing=True)) == ["c"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("uhfybws", "границы"),
        ("лфнфл", "kayak"),
        ("boundaires", "boundaries"),
        ("bondaries", "boundaries"),
        ("kayek", "kayak"),
        ("boundarqes", "boundaries"),
        ("грпницы", "границы"),
        ("kayaak -draft", "kayak -draft"),
    ],
)
def test_a_slip_is_corrected_when_nothing_matches(ask, notes, typed, meant):
    notes(a="Границы, boundaries and a kayak", b="Nothing else")
    results = ask(typed)
    assert (results.query, results.corrected, names(results)) == (typed, meant, ["a"])


def test_what_matches_or_is_known_elsewhere_is_not_corrected(ask, notes):
    notes(a="A horse")
    notes(BLOG, b="A house")
    assert ask("horse hoarse").corrected is None
    results = ask("house", Filters(context="coaching"))
    assert (results.total, results.corrected) == (0, None)


def test_a_distant_spelling_is_only_suggested(ask, notes):
    notes(a="Boundaries")
    results = ask("bowndarees")
    assert (results.total, results.spellings) == (0, ["boundaries"])


@pytest.mark.parametrize(
    "marked", ["# Kayak", "---\naliases: [kayak]\n---", "---\ntags: [kayak]\n---", "Intro\n\n## Kayak"]
)
def test_a_word_in_a_prominent_place_counts_for_more(ask, notes, marked):
    notes(a="Intro: kayak. Words to fill it.", z=f"{marked}\n\nWords to fill it.", other="Nothing")
    assert names(ask("kayak")) == ["z", "a"]


def test_the_note_with_the_title_beats_many_that_repeat_it(ask, notes):
    notes(**{f"n{n}": f"# Retry storm, part {n}\n\n" + "A retry storm. " * 30 for n in range(30)})
    notes(wanted="# Retry storms\n\n" + "Clients back off with jitter. " * 60)
    assert names(ask("retry storm"))[0] == names(ask("storm retry"))[0] == "wanted"


def test_the_title_as_typed_beats_its_other_forms(ask, notes):
    notes(a="# Lyrics\n\n" + "Lyrics. " * 9, z="# Lyric\n\nA long story of a poem, and what came of it.")
    assert names(ask("lyric")) == ["z", "a"]


def test_a_question_finds_the_note_where_its_words_meet(ask, notes):
    filler = "Nothing much happened after lunch. " * 20
    notes(
        apart=f"Maria called. {filler} He sold it. {filler} A red car. {filler} Some kayak.",
        together=f"{filler} Maria sold her red kayak to Tom. {filler} {filler} {filler}",
    )
    assert names(ask("To whom did Maria sell the red kayak?")) == ["together", "apart"]


@pytest.mark.parametrize("when", ["on 3 March 2026", "in March 2026", "3 марта 2026", "yesterday"])
def test_a_date_in_the_question_helps_notes_of_that_date(ask, notes, when):
    days = {"before": "2026-01-03", "then": "2026-03-03", "after": "2026-05-03"}
    notes(**{name: f"---\ndate: {day}\n---\nThe deploy failed" for name, day in days.items()})
    with clock.pinned(datetime(2026, 3, 4)):
        assert names(ask(f"why did the deploy fail {when}"))[0] == "then"
    assert names(ask("why did the deploy fail"))[0] == "after"


def test_the_active_context_wins_ties_and_only_ties(ask, notes):
    notes(a="A kayak")
    notes(BLOG, b="A kayak", c="A kayak and a paddle")
    assert names(ask("kayak -paddle", active="coaching")) == ["a", "b"]
    assert names(ask("kayak -paddle", active="blog")) == ["b", "a"]
    grouped = ask("kayak paddle", active="coaching").by_context()
    assert [(name, len(hits)) for name, hits in grouped.items()] == [("blog", 2), ("coaching", 1)]


def test_filters(ask, notes):
    notes(a="---\ndate: 2026-01-01\n---\nkayak")
    notes(BLOG, b="---\ndate: 2026-02-01\n---\nkayak")
    notes("Short-Term-Memory", c="---\ndate: 2025-01-01\ncontext: archlint\n---\nkayak")
    notes("Archive/2026/01-January/blog", old="kayak canoe")
    notes("Templates", template="kayak")
    assert {(hit.context, hit.tier, hit.date) for hit in ask("kayak").hits} == {
        ("coaching", Tier.SHORT_TERM, date(2026, 1, 1)),
        ("blog", Tier.LONG_TERM, date(2026, 2, 1)),
        ("archlint", Tier.SHORT_TERM, date(2025, 1, 1)),
    }
    assert names(ask("kayak", Filters(context="archlint"))) == ["c"]
    assert names(ask("kayak", Filters(tiers=(Tier.LONG_TERM,)))) == ["b"]
    assert names(ask("kayak", Filters(since=date(2026, 2, 1)))) == ["b"]
    assert sorted(names(ask("kayak", Filters(context="blog", archive=True)))) == ["b", "old"]
    assert (ask("canoe").total, ask("canoe").in_archive) == (0, 1)
    assert (ask("kayak", limit=1).total, len(ask("kayak", limit=1).hits)) == (3, 1)


@pytest.mark.parametrize("labels", [("Files", "Related activities"), ("Файлы", "Связанные активности")])
def test_activities_come_first_and_lift_their_files(ask, notes, plain_home, labels):
    notes(a="Сессия прошла", z="Сессия прошла")
    plain_home.write(
        "memory-index.md",
        f"### Практика\n- Keywords: сессия, client\n- {labels[0]}: {COACHING}/z.md\n- {labels[1]}: Blog\n\n"
        "### Blog\n- Keywords: draft\n\n## Cross-links\n\n"
        "| A | B | Link |\n|---|---|---|\n| Практика | Sport | Breath |\n",
    )
    results = ask("СЕССИИ")
    assert [topic.as_json() for topic in results.activities] == [
        {
            "name": "Практика",
            "keywords": ["сессия", "client"],
            "paths": [str(plain_home.root / COACHING / "z.md")],
            "related": ["Blog", "Sport"],
            "cross_links": [{"a": "Практика", "b": "Sport", "note": "Breath"}],
        }
    ]
    assert names(results) == ["z", "a"]
    assert ask("drafty").nearest_activities == ["Blog", "Практика"]


def test_similar_lists_long_term_notes_on_the_subject(notes, plain_home):
    notes(new="Paddling a kayak upstream", other="Paddling a kayak")
    notes(BLOG, boats="How to paddle a kayak", bread="Sourdough", INDEX="kayak")
    index = Index(plain_home.vault)
    index.refresh()
    assert [hit.title for hit in similar(index, [plain_home.root / COACHING / "new.md"])] == ["boats"]
