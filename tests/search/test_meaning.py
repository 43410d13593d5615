"""Search by meaning, with the tiny model, for which texts on one of its topics are near."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import timedelta

import pytest

from memdeck import clock
from memdeck.api import Candidate, Memory
from memdeck.changes.lock import BusyError, locked
from memdeck.mcp.tools import Tools
from memdeck.search.meaning import VECTOR_FILES, backlog, fusion, neighbours, settings
from memdeck.search.meaning.borrowed_words import sounds
from memdeck.search.meaning.model import Model
from memdeck.search.meaning.store import KEPT_UNUSED_DAYS
from memdeck.search.scope import Filters
from support import memdeck, memdeck_json

SHORT, LONG = "Short-Term-Memory/Coaching", "Long-Term-Memory/Blog"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def vault(plain_home, tiny_model_folder):
    plain_home.write(f"{SHORT}/Вечер.md", "---\ntags: [habit]\n---\n# Вечер\n\nОпять прокрастинация.\n")
    plain_home.write(f"{SHORT}/Rex.md", "The puppy chewed a shoe.\n")
    plain_home.write(f"{LONG}/Storage.md", "We use MySQL here.\n")
    settings.enable(plain_home.vault, tiny_model_folder)
    return plain_home


@pytest.fixture
def embedded(monkeypatch):
    """Every text that the model is given."""
    texts, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda self, some: (texts.extend(some), embed(self, some))[1])
    return texts


def titles(vault, query, **options):
    return [hit.title for hit in vault.memory().search(query, **options).hits]


def embed_all(vault, on_progress=None):
    memory = vault.memory()
    memory.refresh_index()
    return backlog.embed_backlog(memory.index, on_progress)


def write_many(vault, number, folder=SHORT):
    for n in range(number):
        vault.write(f"{folder}/Plot {n}.md", f"The garden needs {n} buckets.\n")


def test_a_hit_by_meaning_says_so_and_shows_its_passage(vault):
    lines = memdeck("search", "procrastination").stdout.splitlines()
    assert lines[1].startswith("  Вечер · short-term") and lines[1].endswith(" · by meaning")
    assert lines[2:] == [f"    {SHORT}/Вечер.md:6", "    Опять прокрастинация."]
    answer = memdeck_json("search", "procrastination")
    assert [(hit["by_meaning"], hit["line"]) for hit in answer["hits"]] == [(True, 6)]
    assert (answer["total"], answer["unembedded"], answer["loose"]) == (1, 0, False)
    batch = memdeck("search", "--batch", stdin='{"q": "собака"}\n').stdout
    assert [hit["title"] for hit in json.loads(batch)["hits"]] == ["Rex"]


def test_a_note_with_the_words_comes_before_one_with_only_the_meaning(vault):
    vault.write(f"{LONG}/Walks.md", "Take the dog out.\n")
    hits = vault.memory().search("dog").hits
    assert [(hit.title, hit.by_meaning) for hit in hits] == [("Walks", False), ("Rex", True)]


@pytest.mark.parametrize("is_enabled", [True, False])
def test_words_alone_load_nothing_of_meaning(vault, is_enabled):
    if not is_enabled:
        settings.disable(vault.vault)
    flags = ["--words-only"] * is_enabled
    command = [sys.executable, "-X", "importtime", "-m", "memdeck", "search", "procrastination", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("No match")
    assert "numpy" not in done.stderr and "search.meaning" not in done.stderr


@pytest.mark.parametrize("query", ["xqzvw kjhgf", "salary", "зарплата"])
def test_what_no_note_is_about_finds_nothing(vault, query):
    assert titles(vault, query) == []


@pytest.mark.parametrize(("typed", "meant"), [("pupyp", "puppy"), ("згззн", "puppy")])
def test_typos_and_the_keyboard_layout_are_still_corrected(vault, typed, meant):
    results = vault.memory().search(typed)
    assert (results.corrected, [hit.title for hit in results.hits]) == (meant, ["Rex"])


def test_a_word_that_looks_like_a_typo_is_still_found_in_the_other_language(vault):
    vault.write(f"{LONG}/Farm.md", "A trip to Postgrez.\n")
    vault.write(f"{LONG}/База.md", "Берём MySQL.\n")
    assert set(titles(vault, "postgres")) == {"Farm", "База", "Storage"}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("procrastination tag:habit", ["Вечер"]),
        ("procrastination -tag:habit", []),
        ("procrastination -опять", []),
        ("procrastination -dog", ["Вечер"]),
        ("procrastination NOT (dog OR car)", ["Вечер"]),
        ("procrastination НЕ опять", []),
        ("procrastination context:blog", []),
        ("procrastination tier:long", []),
        ('procrastination "a shoe"', ["Rex"]),
        ('"procrastination"', []),
        ("procrastination*", []),
        ("procrastination_2", []),
    ],
)
def test_operators_and_filters_hold(vault, query, found):
    assert titles(vault, query) == found


def test_the_archive_is_searched_only_when_asked(vault):
    vault.write("Archive/2026/01-January/blog/Trip.md", "A vacation by the sea.\n")
    assert (titles(vault, "отпуск"), titles(vault, "отпуск", archive=True)) == ([], ["Trip"])
    vault.write("Archive/2026/01-January/blog/Walks.md", "Take the dog out.\n")
    printed = memdeck("search", "dog").stdout
    assert "Rex" in printed and "1 archived note would match" in printed


def test_a_closed_card_ranks_below_its_successor_and_as_of_holds(vault):
    cards = vault.memory().cards
    old = cards.add(Candidate("Old car", "Take the car.", "rule", "stated", "blog")).path
    cards.supersede(old, title="New plan", text="Sell the automobile, and walk to work instead.")
    hits = vault.memory().search("машина", archive=True).hits
    assert [(hit.title, hit.closed) for hit in hits] == [("New plan", False), ("Old car", True)]
    assert titles(vault, "машина", as_of=clock.today() - timedelta(days=9)) == []


def test_an_agent_learns_nothing_of_private_notes(vault):
    write_many(vault, 30, f"{LONG}/diary")
    vault.write(f"{LONG}/diary/Night.md", "Insomnia again.\n")
    vault.configure(private=[f"{LONG}/diary"])
    agent = Memory.open(vault.config, agent=True)
    before = agent.search("собака")
    assert (before.total, before.unembedded, before.notices) == (1, 0, [])
    embed_all(vault)
    assert titles(vault, "сон") == ["Night"]
    assert (agent.search("сон").total, agent.search("собака")) == (0, before)
    assert backlog.coverage(agent.index)[:3] == (3, 3, 3)
    assert neighbours.note_vectors(agent.index, [vault.root / LONG / "diary/Night.md"]) == {}
    nearest = neighbours.near_notes(agent.index, [before.hits[0].path], Filters(), 99)
    assert len(nearest) == 2 and "Night" not in [near.row.title for near in nearest]


def test_a_secret_is_neither_embedded_nor_shown_nor_cached(vault, embedded):
    vault.write(f"{SHORT}/Keys.md", f"The credentials are {TOKEN} for now.\n")
    [hit] = vault.memory().search("пароль").hits
    assert hit.snippet.text == "The credentials are [redacted] for now."
    assert not any(TOKEN in text for text in embedded)
    assert not any(
        b"credentials" in file.read_bytes() for file in vault.vault.cache_folder.glob(VECTOR_FILES)
    )


def test_a_search_embeds_little_of_a_backlog_and_says_what_is_left(vault, embedded):
    write_many(vault, 40)
    os.utime(vault.write(f"{SHORT}/Night.md", "Insomnia again.\n"), (2e9, 2e9))
    results = vault.memory().search("сон")
    assert [hit.title for hit in results.hits] == ["Night"]
    assert len(embedded) <= 1 + backlog.PASSAGES_IN_A_SEARCH
    assert results.notices == [
        "41 notes can be found only by words until embedded; `memdeck meaning enable` finishes that."
    ]
    assert titles(vault, "shoe") == ["Rex"]


def test_the_mcp_server_works_off_a_backlog_in_the_background(vault):
    write_many(vault, 40)
    tools = Tools(Memory.open(vault.config, agent=True))
    assert "until embedded" in tools.search("собака")
    for thread in threading.enumerate():
        if thread.name == "embedding":
            thread.join()
    assert "Rex" in (answer := tools.search("собака")) and "until embedded" not in answer
    assert tools.search("собака", words_only=True).startswith("No match")


def test_a_move_embeds_nothing_and_an_edit_little(vault, embedded):
    paragraphs = [f"Paragraph {n} is about the garden and what grows there in spring." for n in range(100)]
    note = vault.write(f"{SHORT}/Long.md", "\n\n".join(paragraphs))
    assert embed_all(vault).passages > 12
    embedded.clear()
    note = note.rename(vault.root / LONG / note.name)
    assert (embed_all(vault).embedded, embedded) == (4, [])
    note.write_text("\n\n".join([*paragraphs[:9], "Call the dentist.", *paragraphs[9:]]))
    embed_all(vault)
    assert 1 <= len(embedded) <= 3


def test_an_interrupted_run_goes_on_and_two_do_not_run_at_once(vault, embedded):
    write_many(vault, 120)

    def stop(progress):
        if progress.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embed_all(vault, stop)
    assert 0 < len(embedded) < 123
    with locked(vault.vault, "vectors"), pytest.raises(BusyError, match="embedding"):
        embed_all(vault)
    assert embed_all(vault)[:2] == (123, 123)
    assert len(embedded) == 123


def test_vectors_that_no_note_uses_are_cleared_after_a_month(vault, monkeypatch):
    embed_all(vault)
    (vault.root / SHORT / "Rex.md").unlink()
    today, stored = clock.today(), []
    for days in (1, KEPT_UNUSED_DAYS + 2):
        monkeypatch.setattr(clock, "today", lambda days=days: today + timedelta(days=days))
        os.utime(vault.root / LONG / "Storage.md", (days, days))
        embed_all(vault)
        with closing(sqlite3.connect(*vault.vault.cache_folder.glob(VECTOR_FILES))) as database:
            stored += database.execute("SELECT count(*) FROM passages").fetchone()
    assert stored == [3, 2]


def test_a_damaged_cache_is_rebuilt(vault):
    embed_all(vault)
    [file] = vault.vault.cache_folder.glob(VECTOR_FILES)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE notes SET records = zeroblob(length(records))")
    assert "Rex" in memdeck("search", "собака").stdout
    file.write_bytes(b"not a database" * 500)
    done = memdeck("search", "собака")
    assert "Rex" in done.stdout and "damaged" in done.stderr


def test_words_go_on_without_the_cache(vault):
    embed_all(vault)
    [file] = vault.vault.cache_folder.glob(VECTOR_FILES)
    file.unlink()
    file.mkdir()
    done = memdeck("search", "puppy")
    assert "Rex" in done.stdout and "Searched by words only" in done.stderr and "free space" in done.stderr


def test_words_go_on_without_the_model(vault, tiny_model_folder, tmp_path):
    settings.enable(vault.vault, shutil.copytree(tiny_model_folder, tmp_path / "model"))
    (tmp_path / "model" / "graph.onnx").write_bytes(b"")
    done = memdeck("search", "pupyp")
    assert "Rex" in done.stdout and done.stderr.count("is damaged") == 1


def test_similar_and_neighbours_find_the_subject_in_other_words(vault, embedded):
    note = vault.write(f"{SHORT}/Choice.md", "Switch to Postgres.\n")
    embed_all(vault)
    embedded.clear()
    memory = vault.memory()
    [hit] = memory.review.similar(note)
    assert (hit.title, hit.by_meaning, hit.snippet.text) == ("Storage", True, "We use MySQL here.")
    [near] = neighbours.near_notes(memory.index, [note], Filters(), 1)
    vectors = neighbours.note_vectors(memory.index, [note, near.row.path])
    assert near.cosine == pytest.approx(vectors[str(note)] @ vectors[hit.path], abs=1e-4)
    assert embedded == []


@pytest.mark.parametrize(
    ("english", "russian"),
    [
        ("docker", "докером"),
        ("philadelphia", "филадельфии"),
        ("jared", "джареда"),
        ("python", "питоне"),
        ("alexander", "александра"),
        ("center", "центр"),
    ],
)
def test_a_borrowed_word_sounds_as_its_source_does(english, russian):
    assert sounds(english) == sounds(russian)


def test_a_name_in_the_other_alphabet_tells_near_notes_apart(vault):
    for title, name in (("One", "Alexander"), ("Two", "Jared")):
        vault.write(f"{LONG}/{title}.md", f"The dentist is {name}.\n")
    assert titles(vault, "врач Александра") == ["One", "Two"]
    assert titles(vault, "врач Джареда") == ["Two", "One"]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("докер", "Docker"),
        ("краков", "Kraków"),
        ("паспорта", "passport"),
        ("microphone", "микрофоном"),
        ("фишинг", "phishing"),
        ("метод", "method"),
    ],
)
def test_a_word_in_the_other_alphabet_is_found_though_the_model_does_not_know_it(vault, typed, written):
    vault.write(f"{LONG}/Errands.md", f"{'The puppy is fed. ' * 50}\n\nThen {written} again.\n")
    vault.write(f"{LONG}/Near misses.md", "Доктор, a dagger and a decree.\n")
    results = vault.memory().search(typed)
    [hit] = results.hits
    assert (hit.title, results.loose, results.corrected) == ("Errands", False, None)
    assert [hit.snippet.text[start:end] for start, end in hit.snippet.highlights] == [written]
    assert titles(vault, f"{typed} -puppy") == []


def test_a_short_word_that_is_spelled_alike_by_chance_is_not_found(vault):
    vault.write(f"{LONG}/Errands.md", "The puppy has a list.\n")
    assert titles(vault, "лист") == []


def test_notes_that_are_only_the_nearest_do_not_follow_one_with_all_the_words(vault, monkeypatch):
    monkeypatch.setattr(fusion, "FARTHEST", 0)  # as with Granite, for which some note is always that near
    monkeypatch.setattr(fusion, "_SHARE_OF_BEST", 0)
    vault.write(f"{LONG}/Walks.md", "Take the dog out.\n")
    assert len(titles(vault, "собака")) > 2
    results = vault.memory().search("dog")
    assert ([hit.title for hit in results.hits], results.total) == (["Walks", "Rex"], 2)


def test_similar_leaves_out_a_note_that_shares_only_a_stray_word(vault):
    note = vault.write(f"{SHORT}/Choice.md", "Switch to Postgres tomorrow.\n")
    vault.write(f"{LONG}/Teeth.md", "The dentist is tomorrow.\n")
    assert [hit.title for hit in vault.memory().review.similar(note)] == ["Storage"]
    moved = note.rename(note.with_name("Moved.md"))
    assert [hit.title for hit in vault.memory().review.similar(moved)] == ["Storage"]
    settings.disable(vault.vault)
    assert [hit.title for hit in vault.memory().review.similar(moved)] == ["Teeth"]


def test_a_borrowed_word_is_found_where_every_note_is_in_one_language(plain_home, tiny_model_folder):
    for title, tool in (("Один", "Docker"), ("Два", "Decree")):
        plain_home.write(f"{LONG}/{title}.md", f"Наш врач давно и охотно запускает {tool}.\n")
    settings.enable(plain_home.vault, tiny_model_folder)
    assert titles(plain_home, "докер") == ["Один"]
