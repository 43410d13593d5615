"""Spellings, compounds, operators, blobs, footers and periods, through a real index."""

import base64
import random
import textwrap
import unicodedata
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck import clock
from memdeck.api.note_view import query_spans
from memdeck.cards.similarity import fingerprint
from memdeck.notes.words import compounds
from memdeck.search.blobs import without_blobs
from memdeck.search.index import Index
from memdeck.search.query import parse_query
from memdeck.search.search import search
from memdeck.search.whoosh.writer import _PLAIN_WORD, _tokens

WEDNESDAY = datetime(2026, 3, 11)
BLOB = base64.b64encode(random.Random(1).randbytes(30_000)).decode() + "/s3/"


@pytest.fixture
def vault_of(plain_home):
    def vault_of(**texts):
        for name, text in texts.items():
            plain_home.write(f"Short-Term-Memory/Coaching/{name}.md", text + "\n")
        index = Index(plain_home.vault)
        index.refresh()
        return lambda text, **options: search(index, text, **options)

    return vault_of


def names(results):
    return [Path(hit.path).stem for hit in results.hits]


def lit(hit):
    return [hit.snippet.text[start:end] for start, end in hit.snippet.highlights]


SAME = [
    ("Kraków", "krakow"),
    ("Straße", "STRASSE"),
    ("Łódź", "lodz"),
    ("Søren", "soren"),
    ("œuvre", "oeuvre"),
    ("ﬁnance", "finance"),
    ("İstanbul", "istanbul"),
    ("Việt", "viet"),
    ("Αθήνας", "ΑΘΗΝΑΣ"),
    ("hy\u00adphen", "hyphen"),
    ("Кэширование", "кеширование"),
    ("Экран", "екран"),
    ("зáмок", "замок"),
    ("O’Brien", "obrien"),
    ("D\u02bcArtagnan", "d'artagnan"),
    ("e-mail", "email"),
    ("Wi\u2011Fi", "wifi"),
    ("check-in", "checkin"),
    ("веб-сайты", "вебсайты"),
    ("time-zone", "timezone"),
    ("user_name", "userName"),
    ("max-retry-count", "MaxRetryCount"),
]


def test_each_spelling_finds_excludes_and_highlights_the_other(vault_of):
    ask = vault_of(
        **{
            f"n{at}x{side}": f"Große kayak {word} trip"
            for at, pair in enumerate(SAME)
            for side, word in enumerate(pair)
        }
    )
    for at, pair in enumerate(SAME):
        both = {f"n{at}x0": pair[0], f"n{at}x1": pair[1]}
        for typed in (*pair, unicodedata.normalize("NFD", pair[0])):
            results = ask(typed)
            assert {Path(hit.path).stem: "-".join(lit(hit)) for hit in results.hits} == both, typed
            assert not results.corrected
            assert set(names(ask(f'"kayak {typed} trip"'))) == both.keys(), typed
            assert ask(f"kayak -{typed}", limit=1).total == 2 * len(SAME) - 2, typed


def test_short_i_is_a_letter_of_its_own(vault_of):
    ask = vault_of(a="Зайка", b="Заика")
    assert (names(ask("зайка")), names(ask("заика"))) == (["a"], ["b"])


def test_an_identifier_is_found_whole_and_by_its_parts(vault_of):
    ask = vault_of(
        a="Call refreshCalendars() first",
        b="See PaymentGatewayClient",
        c="An XMLHttpRequest for URLs",
        d="The payment_gateway key",
        e="We'll do it in JavaScript",
        f="We do it in Java",
    )
    for typed, found, shown in [
        ("calendars", "a", ["Calendars"]),
        ("refreshcalendars", "a", ["refreshCalendars"]),
        ("refresh_calendars", "a", ["refreshCalendars"]),
        ("payment gateway", "bd", ["Payment", "Gateway"]),
        ('"gateway client"', "b", ["GatewayClient"]),
        ("PaymentGateway", "bd", ["PaymentGatewayClient"]),
        ("xml request", "c", ["XML", "Request"]),
    ]:
        hits = sorted(ask(typed).hits)
        assert ("".join(Path(hit.path).stem for hit in hits), lit(hits[0])) == (found, shown), typed
    assert names(ask("java")) == ["f", "e"]
    assert ask("ls").total == ask("well").total == 0


def test_a_word_being_typed_is_folded_too(vault_of):
    ask = vault_of(a="Straße", b="Кэширование", c="refreshCalendars", d="An e-mail", e="An emailing")
    for typed, found in {"strass": "a", "straß": "a", "кеши": "b", "calen": "c", "refreshCal": "c"}.items():
        assert names(ask(typed, typing=True)) == [found], typed
    assert sorted(names(ask("emai", typing=True))) == sorted(names(ask("e-mai", typing=True))) == ["d", "e"]
    assert query_spans("strasse krak")("Große Straße, Kraków") == [(6, 12), (14, 20)]


def test_an_activitys_keywords_are_folded_too(vault_of, plain_home):
    plain_home.write("memory-index.md", "### Trips\n- Keywords: Kraków, e-mail, кэш, PaymentGateway, wifi\n")
    ask = vault_of(a="Nothing")
    for typed in ("krakow", "email", "кеш", "payment gateway", "Wi-Fi"):
        assert [topic.name for topic in ask(typed).activities] == ["Trips"], typed


def test_a_cards_stored_fingerprint_does_not_depend_on_the_folding_of_search():
    assert (
        fingerprint("Кэш в Kraków: e-mail на Straße, refreshCalendars") == "aa470573c6e44b459bca0c4ad3083af1"
    )


def test_operators(vault_of):
    ask = vault_of(a="tomato basil #red", b="tomato soup #hot", c="basil pesto #green", d="mint tea")
    for typed, found in {
        "tomato NOT basil": "b",
        "tomato AND NOT basil": "b",
        "NOT basil tomato": "b",
        "tomato AND basil": "a",
        "tomato OR mint": "abd",
        "tomato НЕ basil": "b",
        "tomato И basil": "a",
        "soup ИЛИ tea": "bd",
        "tomato and basil": "abc",
        "why not tomato, not basil?": "abc",
        "tomato AND basil OR mint": "ad",
        "basil AND (pesto OR soup)": "c",
        "(tomato OR mint) NOT (basil OR tea)": "b",
        '"tomato soup" OR "mint tea"': "bd",
        '"tomato soup" OR mint': "bd",
        'tomato NOT "tomato soup"': "a",
        "tomato NOT tag:red": "b",
        "tomato NOT path:a.md": "b",
        "tag:red OR tag:green": "ac",
        "tomato AND bas*": "a",
        "tomato AND": "ab",
        "tomato NOT": "ab",
        "OR tomato AND AND ) (": "ab",
        "do NOT mint": "d",
        "tea NOT NULL": "d",
        "(" * 2000 + "mint AND tea": "d",
    }.items():
        assert "".join(sorted(names(ask(typed)))) == found, typed


def test_encoded_data_has_no_words(vault_of):
    lines = "\n".join(textwrap.wrap(BLOB, 76))
    ask = vault_of(
        wanted="Backups go to S3",
        image=f"It's 3 pm ![](data:image/png;base64,{BLOB}) by the lake",
        drawing=f"## Text Elements\nLake\n```compressed-json\n{lines}\n```\nAfter",
        plain='```json\n{\n\t"type": "excalidraw",\n"id": "s3"\n}\n```',
        mail=f"Attached:\n{lines}\nThanks",
        header=f"---\nicon: {BLOB}\n---\nText",
    )
    assert names(ask("s3")) == ["wanted"]
    assert sorted(names(ask("lake"))) == ["drawing", "image"]
    assert [hit.snippet.line for hit in ask("thanks").hits] == [lines.count("\n") + 3]
    assert names(ask("after")) == ["drawing"]


@pytest.mark.parametrize(
    "text", ["ab12" * 32, "src/Main/java-Things/" * 20, "A_LONG_NAME_" * 12, "data: 3,4"]
)
def test_hashes_paths_and_long_names_are_no_blobs(text):
    assert without_blobs(text) == text


@pytest.mark.parametrize(
    "footer", ["Parent:: [[Caching]]", "Up: [[Caching]]", "#caching #notes", "---\nFrom my caching wiki"]
)
def test_a_snippet_is_of_the_notes_own_text(vault_of, footer):
    texts = {"a": "# Caching\n\nKeep it near.", "b": "We cached it.", "c": "Evict the oldest."}
    ask = vault_of(**{name: f"{text}\n\n{footer}" for name, text in texts.items()})
    shown = {hit.snippet.text for hit in ask("caching").hits}
    assert shown == {"Keep it near.", "We cached it.", "Evict the oldest."}


def test_a_field_is_shown_only_if_nothing_else_matches(vault_of):
    ask = vault_of(a="author:: Tolstoy\ntopic:: war\n\nA long war.")
    assert ask("war").hits[0].snippet.text == "A long war."
    assert lit(ask("tolstoy").hits[0]) == ["Tolstoy"]


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [
        ("что я делал на этой неделе?|this week|What did I work on this week?", "03-09", "03-15"),
        ("last week|на прошлой неделе|a week ago|что было неделю назад", "03-02", "03-08"),
        ("на позапрошлой неделе|two weeks ago", "02-23", "03-01"),
        ("this month|в этом месяце|what happened in March?", "03-01", "03-31"),
        ("в прошлом месяце|Last month|в феврале|notes from February 2026", "02-01", "02-28"),
        ("вчера|yesterday|Чем я занимался вчера?|on Tuesday|во вторник", "03-10", "03-10"),
        ("the day before yesterday|2 дня назад|last Monday", "03-09", "03-09"),
        ("in the past week|за последнюю неделю|last 7 days|за неделю", "03-04", "03-11"),
        ("last weekend|в прошлые выходные", "03-07", "03-08"),
        ("this year|в этом году", "01-01", "12-31"),
    ],
)
def test_a_period_alone_asks_for_its_notes(texts, first, last):
    days = date.fromisoformat(f"2026-{first}"), date.fromisoformat(f"2026-{last}")
    with clock.pinned(WEDNESDAY):
        for text in texts.split("|"):
            assert (parse_query(text).days, parse_query(text).lists_days) == (days, True), text


@pytest.mark.parametrize("text", ['"last week"', "the last day of school", "-yesterday", "log in may fail"])
def test_these_name_no_period(text):
    assert parse_query(text).days is None


def test_a_period_gives_its_notes_and_lifts_those_on_a_subject(vault_of):
    def dated(ago, text):
        return f"---\ndate: {WEDNESDAY.date() - timedelta(days=ago)}\n---\n{text}"

    ask = vault_of(
        a=dated(0, "Дела идут"),
        b=dated(2, "A deploy #work"),
        c=dated(5, "A deploy, and much else"),
        d=dated(90, "Last week a deploy, deploy. Что я делал на этой неделе"),
        e=dated(99, "# Today"),
    )
    with clock.pinned(WEDNESDAY):
        assert names(ask("что я делал на этой неделе?")) == ["a", "b"]
        assert names(ask("this week tag:work")) == ["b"]
        assert names(ask("deploy last week"))[0] == "c"
        assert names(ask("deploy last month"))[0] == "d"  # an empty period leaves only its words
        assert names(ask('"last week"')) == ["d"]
        assert names(ask("today")) == ["e", "a"]
        assert (ask("что я делал в прошлом месяце").total, ask("вчера").corrected) == (0, None)


def test_a_real_word_is_not_corrected_into_another(vault_of):
    ask = vault_of(a="A house, a plant, butter, a trial, a dessert, a form. Дела, почка, кампания. Экраны")
    for typed in "horse mouse planet batter trail desert from делал бочка компания".split():
        assert (ask(typed).total, ask(typed).corrected) == (0, None), typed
    assert ask("horse").spellings == ["house"]
    assert ask("экарны").corrected == "экраны"


def test_a_long_word_is_corrected_to_another_form_of_itself(vault_of):
    ask = vault_of(a="A schizophrenic plan is no compliment.")
    assert ask("schizophrenia").corrected == "schizophrenic"
    assert (ask("complement").corrected, ask("play").corrected) == (None, None)


@given(st.text("aZяЭёé漢1٣ \n.,:/<-_'’+#\u00a0\u00ad\u0301", max_size=12))
def test_the_index_finds_the_same_words_token_by_token_as_a_query_does(text):
    tokens = [token.decode() for token in _tokens(text)]
    words = [[token] if _PLAIN_WORD.fullmatch(token) else compounds(token) for token in tokens]
    assert [word for each in words for word in each] == compounds(text)
