"""The catalogue answers as a fresh reading of the files would, whatever has happened to them or to it."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from memdeck import clock
from memdeck.catalog.catalog import Catalog
from memdeck.catalog.database import Database, database_file
from memdeck.catalog.level import MANY_NOTES
from memdeck.doctor.checks import run_checks
from memdeck.review.overview import Overview
from memdeck.search.index import Index
from memdeck.secrets.scan import fingerprint, record_false_alarms
from memdeck.vault.layout import Tier
from memdeck.vault.privacy import closed_view
from memdeck.vault.walk import walk
from support import files_under, memdeck, memdeck_json, unprivileged_memdeck

BLOG = "Short-Term-Memory/Blog"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def everything(catalog):
    notes = catalog.entries()
    overview = Overview.load(catalog.vault)
    return {
        "notes": [(entry, catalog.dates.of(entry), catalog.dates.is_inherited(entry)) for entry in notes],
        "files": (sorted(catalog.files), sorted(catalog.listing.problems)),
        "links": [(list(catalog.links(e.path)), catalog.backlinks(e.path)) for e in notes],
        "broken": sorted(catalog.broken_links()),
        "tags": catalog.tags(),
        "tasks": catalog.tasks(),
        "review": [overview.suggester.as_json(waiting) for waiting in overview.queue],
    }


def afresh(vault, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("MEMDECK_HOME", str(tmp_path / "afresh"))
        shutil.rmtree(tmp_path / "afresh", ignore_errors=True)
        return everything(Catalog.load(vault))


def names(entries):
    return [os.path.basename(entry.path) for entry in entries]


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_it_equals_a_new_one(home, seed, monkeypatch, tmp_path):
    chance, vault = random.Random(seed), home.vault
    folders = [BLOG, f"{BLOG}/a", f"{BLOG}/a/b", "Long-Term-Memory/Blog", "Archive", f"{BLOG}/.hidden"]
    links = [
        "[[a]]",
        "[[b]]",
        "[[C]]",
        "[x](a)",
        "[x](b.md)",
        "[x](../c.md)",
        "[x](C.md)",
        "![[p.png]]",
        "#t",
    ]
    words = [f"word{number}" for number in range(30)]

    def any_path():
        return home.root / chance.choice(folders) / chance.choice(["a.md", "b.md", "c.md", "d.md", "p.png"])

    catalog = Catalog.load(vault)
    for step in range(30):
        path, other, kind = any_path(), any_path(), chance.random()
        if kind < 0.7 or not path.exists():
            home.write(path, " ".join(words[: chance.randrange(20, 30)] + chance.sample(links, 3)))
        elif kind < 0.8:
            path.unlink()
        elif kind < 0.9:
            other.parent.mkdir(parents=True, exist_ok=True)
            path.replace(other)
        else:
            shutil.rmtree(path := path.parent)
        if step % 7 == 3:
            home.git("add", "--all")
            home.git("commit", "--allow-empty", "-m", "More", "--date", f"2025-01-{step:02}T12:00")
        catalog = catalog.update([path, other]) if seed % 2 else Catalog.load(vault)
        assert everything(catalog) == afresh(vault, monkeypatch, tmp_path), step


def test_only_what_changed_is_read(plain_home):
    for name in "abc":
        plain_home.write(f"{name}.md")
    read = []
    Catalog.load(plain_home.vault, lambda: read.append("first"))
    plain_home.write("b.md", "# Bees\n")
    catalog = Catalog.load(plain_home.vault, lambda: read.append("second"))
    assert read == ["first"] * 3 + ["second"]
    assert [entry.title for entry in catalog.entries()] == ["a", "Bees", "c"]


def test_an_update_looks_only_at_its_paths(plain_home):
    catalog = Catalog.load(plain_home.vault)
    named, _ = plain_home.write(f"{BLOG}/named.md"), plain_home.write(f"{BLOG}/other.md")
    catalog = catalog.update([named])
    assert (names(catalog.entries()), list(catalog.listing.notes)) == (["named.md"], [str(named)])


def test_an_older_walk_does_not_take_away_a_newer_note(plain_home, monkeypatch):
    older = walk(plain_home.vault)
    plain_home.write("new.md")
    newer = Catalog.load(plain_home.vault)
    monkeypatch.setattr("memdeck.catalog.catalog.walk", lambda _: older)
    Catalog.load(plain_home.vault)
    assert names(newer.entries()) == ["new.md"]


def test_a_link_follows_a_folder_or_a_file_that_no_walk_lists(plain_home):
    plain_home.write("a.md", "[in](empty/) [out](~/paper.pdf)")

    def broken():
        return [each.link.target for each in Catalog.load(plain_home.vault).broken_links()]

    assert broken() == broken() == ["empty/", "~/paper.pdf"]
    (plain_home.root / "empty").mkdir()
    (plain_home.folder / "paper.pdf").touch()
    assert broken() == broken() == []
    (plain_home.root / "empty").rmdir()
    (plain_home.folder / "paper.pdf").unlink()
    assert broken() == ["empty/", "~/paper.pdf"]


def test_queries(home):
    home.write(f"{BLOG}/dated.md", "---\ndate: 2024-03-01\ntags: [bees/hives]\n---\n")
    home.write(f"{BLOG}/deep/committed.md", "#bees\n")
    home.git("add", "--all")
    home.git("commit", "-m", "Notes", "--date", "2024-03-05T23:30")
    home.write(f"{BLOG}/deeper.md", "#beeswax\n")
    home.write("Long-Term-Memory/Coaching/new.md", "#bees\n")
    catalog = Catalog.load(home.vault)
    assert names(catalog.entries("blog")) == ["dated.md", "committed.md", "deeper.md"]
    assert names(catalog.entries(tier=Tier.LONG_TERM)) == ["new.md"]
    assert names(catalog.entries(folder=home.root / BLOG / "deep")) == ["committed.md"]
    assert names(catalog.entries("blog", tag="#Bees")) == ["dated.md", "committed.md"]
    assert names(catalog.entries(since=date(2024, 3, 2), until=date(2024, 3, 5))) == ["committed.md"]
    assert names(catalog.entries(since=date(2024, 3, 6), until=date.max)) == ["new.md", "deeper.md"]
    assert names(catalog.entries(since=date.min, until=date(2024, 3, 1))) == ["dated.md"]
    assert catalog.tags() == {"bees": 2, "bees/hives": 1, "beeswax": 1}


def test_tasks(plain_home):
    plain_home.write(f"{BLOG}/a.md", f"- [ ] Call\n- [x] Write\n- [ ] Pay with {TOKEN} 📅 2026-03-01\n")
    plain_home.write("Long-Term-Memory/Blog/b.org", "* TODO Read\n")

    def tasks(*arguments, **options):
        found = Catalog.load(plain_home.vault).tasks(*arguments, **options)
        return [(entry.title, task.line, task.text, task.due) for entry, task in found]

    pay = ("a", 3, "Pay with [redacted]", date(2026, 3, 1))
    assert tasks("blog", Tier.SHORT_TERM) == [("a", 1, "Call", None), pay]
    assert (tasks(dated=True), tasks(finished=True)) == ([pay], [("a", 2, "Write", None)])
    plain_home.write(f"{BLOG}/a.md", "- [x] Call\n")
    assert tasks() == [("b", 1, "Read", None)]


def test_git_is_not_run_while_nothing_changes(home, monkeypatch):
    home.write("a.md")
    home.git("add", "--all")
    home.git("commit", "-m", "A", "--date", "2024-03-05T12:00")
    for _ in ("with Git", "without"):
        catalog = Catalog.load(home.vault)
        assert list(map(catalog.dates.of, catalog.entries())) == [date(2024, 3, 5)]
        monkeypatch.setenv("PATH", "")


def test_a_name_that_is_not_utf_8(plain_home):
    odd = str(plain_home.write(os.fsdecode(b"caf\xe9/n\xe9.md"), "[[b]]"))
    b = str(plain_home.write("b.md"))
    catalog = Catalog.load(plain_home.vault)
    assert [entry.path for entry in catalog.entries(folder=os.path.dirname(odd))] == [odd]
    assert (catalog.backlinks(b), list(catalog.links(odd))) == ([odd], [b])


def test_the_config_moves_notes_between_contexts(plain_home):
    plain_home.write("Garden/a.md")
    assert Catalog.load(plain_home.vault).entries()[0].context == "shared"
    plain_home.configure(contexts={"garden": {"memory": {"short_term": "Garden", "long_term": None}}})
    assert Catalog.load(plain_home.vault).entries()[0][2:4] == ("garden", Tier.SHORT_TERM)


def test_an_agent_gets_nothing_private_from_what_the_person_left(plain_home):
    plain_home.configure(private=["**/zebra*"])
    words = " ".join(f"word{number}" for number in range(40))
    plain_home.write(f"{BLOG}/open.md", f"{words} [[zebra]]")
    plain_home.write(f"{BLOG}/zebra.md", f"{words} more [[open]] [[zebra gone]] #zebra\n\n- [ ] zebra\n")
    for name, value in everything(Catalog.load(plain_home.vault)).items():
        assert "zebra" in repr(value), name
    seen = everything(Catalog.load(closed_view(plain_home.vault)))
    assert "zebra" not in repr(seen)
    assert seen["review"][0]["why"] == "written today"


def test_no_secret_is_stored(plain_home):
    text = f"# {TOKEN}\n\n#{TOKEN} [[{TOKEN}]] [x](a/{TOKEN}.md) `{TOKEN}`\n\n- [ ] use {TOKEN}\n"
    plain_home.write(f"{BLOG}/index.md", text)
    plain_home.write(f"{BLOG}/a.md", text)
    plain_home.write("Long-Term-Memory/Blog/b.md", f"---\ndate: {TOKEN}\ncontext: {TOKEN}\n---\n")
    everything(Catalog.load(plain_home.vault))
    found = run_checks(plain_home.vault)
    assert "links to [redacted], which is not there" in [finding.message for finding in found]
    assert TOKEN.lower().encode() not in database_file(plain_home.vault).read_bytes().lower()


def test_titles_and_findings_follow_the_allowlist(plain_home):
    plain_home.write("a.md", f"# Key {TOKEN}\n")

    def seen():
        is_reported = "secret" in [finding.kind.code for finding in run_checks(plain_home.vault)]
        return Catalog.load(plain_home.vault).entries()[0].title, is_reported

    assert seen() == ("Key [redacted]", True)
    record_false_alarms([fingerprint(TOKEN)])
    assert seen() == (f"Key {TOKEN}", False)
    record_false_alarms([])
    assert seen() == ("Key [redacted]", True)
    assert TOKEN.encode() not in database_file(plain_home.vault).read_bytes()


def test_findings_follow_the_day(plain_home):
    plain_home.write(f"{BLOG}/a.md", f"---\nvolatile: true\nas_of: {date.today()}\n---\nA price.\n")
    assert "stale-card" not in [finding.kind.code for finding in run_checks(plain_home.vault)]
    with clock.pinned(datetime.now() + timedelta(days=100)):
        assert "stale-card" in [finding.kind.code for finding in run_checks(plain_home.vault)]


@pytest.fixture
def linked(plain_home):
    for number in range(60):
        plain_home.write(f"{BLOG}/n{number}.md", f"Note {number} cites [[n{(number + 1) % 60}]]. #tag\n")
    return plain_home


def another_version(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("PRAGMA user_version = 7; UPDATE notes SET title = 'wrong'")


DAMAGE = {
    "noise": lambda file: file.write_bytes(b"noise" * 1000),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:30_000]),
    "empty": lambda file: file.write_bytes(b""),
    "later pages": lambda file: file.write_bytes(file.read_bytes()[:40_960].ljust(file.stat().st_size, b"x")),
    "another version": another_version,
    "deleted": lambda file: shutil.rmtree(file.parent),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_one_is_replaced(linked, damage):
    before, file = everything(Catalog.load(linked.vault)), database_file(linked.vault)
    DAMAGE[damage](file)
    assert everything(Catalog.load(linked.vault)) == before
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("SELECT count(*) FROM notes WHERE title LIKE 'n%'").fetchone() == (60,)


def test_it_answers_where_its_file_cannot_be_made(linked):
    database_file(linked.vault).mkdir(parents=True)
    assert len(everything(Catalog.load(linked.vault))["review"]) == 60


@pytest.mark.parametrize("damage", ["noise", "deleted"])
def test_an_open_one_survives_damage(linked, damage):
    catalog = Catalog.load(linked.vault)
    DAMAGE[damage](database_file(linked.vault))
    assert catalog.backlinks(str(linked.root / BLOG / "n1.md")) == [str(linked.root / BLOG / "n0.md")]


@pytest.mark.parametrize("exists", [True, False])
def test_commands_answer_with_a_read_only_cache(linked, exists):
    def answer(*arguments):
        done = subprocess.run([*unprivileged_memdeck(), *arguments, "--json"], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    folder = linked.vault.cache_folder
    memdeck("health") if exists else folder.mkdir(parents=True)
    linked.write(f"{BLOG}/new.md", "[[n1]]")
    for path in (*folder.iterdir(), folder):
        path.chmod(0o500)
    before = files_under(folder)
    assert len(answer("show", f"{BLOG}/n1.md")["backlinks"]) == 2
    assert len(answer("review", "--list")["notes"]) == 61
    assert files_under(folder) == before
    folder.chmod(0o700)


@pytest.mark.parametrize("exists", [True, False])
def test_commands_answer_on_a_full_disk(linked, exists):
    if exists:
        memdeck("health")
    linked.write(f"{BLOG}/new.md", "[[n1]]")
    command = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", sys.executable, "-B", "-m", "memdeck"]
    shown = subprocess.run([*command, "show", f"{BLOG}/n1.md", "--json"], capture_output=True, text=True)
    assert (shown.stderr, "new.md" in shown.stdout) == ("", True)


def test_processes_and_threads_share_it(linked):
    def in_a_process(number):
        linked.write(f"{BLOG}/p{number}.md", f"[[n{number}]]")
        return memdeck_json("show", f"{BLOG}/n{number}.md")["backlinks"]

    def in_a_thread(number):
        path = linked.write(f"{BLOG}/p{number}.md", f"[[n{number}]]")
        return catalog.update([path]).backlinks(str(linked.root / BLOG / f"n{number}.md"))

    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(in_a_process, range(1, 7)))
        catalog = Catalog.load(linked.vault)
        found += pool.map(in_a_thread, range(7, 31))
    for number, backlinks in enumerate(found, 1):
        assert list(map(os.path.basename, backlinks)) == [f"n{number - 1}.md", f"p{number}.md"]


def test_building_the_index_fills_it(plain_home, monkeypatch):
    for number in range(5):
        plain_home.write(f"{BLOG}/n{number}.md", f"[[n0]] #tag {number} " + "word " * 20_000)
    monkeypatch.setattr("memdeck.catalog.note_rows.read_note", None)  # only the workers read
    Index(plain_home.vault).refresh()
    filled = everything(Catalog.load(plain_home.vault))
    assert filled["tags"] == {"tag": 5}
    assert len(filled["links"][0][1]) == 4


def test_another_process_keeps_what_the_catalogue_has_worked_out(home):
    home.write(f"{BLOG}/a.md", "[[b]]\n")
    remembered = Catalog.load(home.vault)
    remembered.memos("size", remembered.entries(), lambda entry: 1)
    memdeck("show", f"{BLOG}/a.md", "--json", fresh=True)
    again = Catalog.load(home.vault)
    assert again.memos("size", again.entries(), lambda entry: 2) == {str(home.root / BLOG / "a.md"): 1}


def test_links_are_resolved_in_batches_of_names(home, monkeypatch):
    monkeypatch.setattr("memdeck.catalog.links._NAMES_AT_ONCE", 2)
    there = [str(home.write(f"{BLOG}/{name}.md")) for name in "abc"]
    source = str(home.write(f"{BLOG}/source.md", "[[a]] [[x]] [[b]] [[y]] [[c]]\n"))
    catalog = Catalog.load(home.vault)
    assert [each.link.target for each in catalog.broken_links() if each.source == source] == ["x", "y"]
    assert list(catalog.links(source)) == there


def test_the_process_may_end_while_a_thread_asks(tmp_path):
    code = """
import sys, threading
from pathlib import Path
from memdeck.catalog.database import Database

database, started = Database(Path(sys.argv[1])), threading.Event()

def ask():
    with database.transaction():
        started.set()
        for number in range(5000):
            database.put(str(number), number)

threading.Thread(target=ask, daemon=True).start()
started.wait()
"""
    file = tmp_path / "catalog.sqlite3"
    done = subprocess.run([sys.executable, "-c", code, file], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert Database(file).get("4999") == 4999


def test_a_long_first_reading_is_announced_once_and_not_on_stdout(plain_home):
    for number in range(MANY_NOTES):
        plain_home.write(f"{BLOG}/{number}.md", "- [ ] Write\n")
    first, second = (memdeck("tasks", "--json", fresh=True) for _ in range(2))
    assert (first.stderr.count("Reading many notes"), second.stderr) == (1, "")
    assert json.loads(first.stdout) == json.loads(second.stdout)
