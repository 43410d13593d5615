"""The index stays level with the files, through damage, crashes and other processes."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from made_up import TOKEN
from memdeck.changes.lock import locked
from memdeck.search.index import Index
from memdeck.search.search import problems, search
from memdeck.search.whoosh.shard import Contents, Shard, indexing_cost, save_shard
from memdeck.search.whoosh.writer import _split
from memdeck.secrets.scan import fingerprint, record_false_alarms
from memdeck.vault.text import NOTE_LIMIT
from memdeck.vault.walk import walk
from support import memdeck, memdeck_json

FOLDER = "Short-Term-Memory/Coaching"
PADDING = "." * 100_000  # weighs on a build's plan, and costs next to nothing to index
PAUSING_BUILDER = """
import sys
from memdeck.changes.lock import locked
from memdeck.search.index import Index
from memdeck.changes.lock import locked
from memdeck.vault.config import load_vault

index = Index(load_vault(None))
def pause(progress):
    if index.snapshot.shards and not sys.stdin.closed:
        print(flush=True)
        sys.stdin.read()
        sys.stdin.close()
index.refresh(pause)
"""


def fresh(home):
    index = Index(home.vault)
    index.refresh()
    return index


def found(home, text):
    return sorted(Path(hit.path).name for hit in search(fresh(home), text, limit=100).hits)


def shard_folders(home):
    return sorted(home.vault.cache_folder.glob("index-*/[0-9]*"))


def write_heavy_notes(home, count, word="kayak"):
    for number in range(count):
        home.write(f"{FOLDER}/n{number:03}.md", f"{word} {PADDING}\n")


@contextmanager
def builder_elsewhere():
    """Another process that holds the build's lock, with a shard or more done, until its stdin closes."""
    command, pipe = [sys.executable, "-c", PAUSING_BUILDER], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def freeze_with_one_shard(home, builder):
    """However fast its workers were, the build now stands with one shard done and one half-written."""
    os.killpg(builder.pid, signal.SIGSTOP)
    kept, *others = shard_folders(home)
    for folder in others:
        folder.rename(folder.with_name(f"building-{folder.name}"))
    return kept


def test_edits_renames_and_deletions_show_at_once(plain_home):
    note = plain_home.write(f"{FOLDER}/a.md", "kayak\n")
    assert found(plain_home, "kayak") == ["a.md"]
    before = note.stat()
    note.write_text("canoe\n")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and time
    assert (found(plain_home, "kayak"), found(plain_home, "canoe")) == ([], ["a.md"])
    note = note.rename(note.with_name("b.md"))
    assert found(plain_home, "canoe") == ["b.md"]
    note.unlink()
    assert found(plain_home, "canoe") == []


def test_only_what_changed_is_indexed_and_the_vault_is_not_written(home):
    for name in "abcde":
        home.write(f"{FOLDER}/{name}.md")
    fresh(home)
    (first,) = shard_folders(home)
    edited = home.write(f"{FOLDER}/a.md", "kayak")
    files = home.files()
    fresh(home)
    shards = [shard for shard, _ in fresh(home).snapshot.shards]
    assert shards[0].paths == [str(edited)]
    assert [shard.folder for shard in shards[1:]] == [first]
    assert home.files() == files


def test_odd_names_are_distinct_notes(plain_home):
    odd = ["a b.md", "a_b.md", "a-b.md", "[.md", "🐘.md"]
    for name in odd:
        plain_home.write(f"{FOLDER}/{name}", f"kayak {name}")
    hits = search(fresh(plain_home), "kayak").hits
    assert sorted(Path(hit.path).read_text() for hit in hits) == sorted(f"kayak {name}" for name in odd)


def test_notes_without_a_word_make_a_sound_shard(plain_home):
    plain_home.write(f"{FOLDER}/🐘.md", "")
    results = search(fresh(plain_home), "kayaking trip", typing=True)
    assert (results.total, results.notices) == (0, [])


def test_what_cannot_be_read_is_listed_and_the_rest_indexed(plain_home):
    folder = plain_home.write(f"{FOLDER}/good.md", "kayak").parent
    plain_home.write(f"{FOLDER}/latin.md", b"kayak caf\xe9")
    plain_home.write(f"{FOLDER}/huge.md", b"kayak" + b" " * NOTE_LIMIT)
    for skipped in (".hidden/a.md", "node_modules/a.md", "clone/a.md", "clone/.git/HEAD", "a.txt"):
        plain_home.write(f"{FOLDER}/{skipped}", "kayak")
    (folder / "dangling.md").symlink_to("nowhere.md")
    (folder / "loop").symlink_to(folder)
    (folder / "self.md").symlink_to("self.md")
    os.mkfifo(folder / "pipe.md")
    assert found(plain_home, "kayak") == ["good.md"]
    assert {Path(path).name: cause.partition(" (")[0] for path, cause in problems(fresh(plain_home))} == {
        "latin.md": "is not UTF-8",
        "huge.md": "is larger than 10 MB",
        "dangling.md": "is a symlink to nothing",
        "loop": "is a symlink loop",
        "self.md": "is a symlink that cannot be followed",
    }


DAMAGE = {
    "truncated": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "one byte": lambda file: file.write_bytes(file.read_bytes()[:-3] + b"\x7f" + file.read_bytes()[-2:]),
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["notes", "words", "*.trm", "*.pst"])
def test_a_damaged_shard_is_rebuilt_with_a_notice(plain_home, name, damage):
    plain_home.write(f"{FOLDER}/a.md", "A red kayak")
    fresh(plain_home)
    (file,) = shard_folders(plain_home)[0].glob(name)
    os.utime(file, (0, 0))
    DAMAGE[damage](file)
    results = search(fresh(plain_home), "kayak")
    assert (results.total, results.notices) == (
        1,
        ["Part of the search index was damaged, and has been rebuilt."],
    )
    assert search(fresh(plain_home), "kayak").notices == []


def test_damage_to_an_open_shard_is_mended_during_the_search(plain_home):
    plain_home.write(f"{FOLDER}/a.md", "A red kayak")
    index = fresh(plain_home)
    DAMAGE["zeroed"](*shard_folders(plain_home)[0].glob("*.pst"))
    results = search(index, "kayak")
    assert (results.total, len(results.notices)) == (1, 1)


def test_the_cache_can_be_deleted_under_an_open_index(plain_home):
    plain_home.write(f"{FOLDER}/a.md", "A red kayak")
    index = fresh(plain_home)
    shutil.rmtree(plain_home.vault.cache_folder)
    assert search(index, "kayak").total == 1
    index.refresh()
    assert (search(index, "red").total, len(shard_folders(plain_home))) == (1, 1)


def test_shards_stay_few_over_many_updates(plain_home):
    index, most = Index(plain_home.vault), 0
    for number in range(150):
        plain_home.write(f"{FOLDER}/{number % 100}.md", f"kayak edit{number} " + "word " * 200)
        index.refresh()
        most = max(most, len(shard_folders(plain_home)))
    assert most <= 12
    assert search(index, "kayak").total == 100
    assert (found(plain_home, "edit149"), found(plain_home, "edit49")) == (["49.md"], [])


def test_middling_shards_are_not_merged_again_at_every_update(plain_home):
    for batch in range(4):
        for number in range(6):
            plain_home.write(f"{FOLDER}/{batch}-{number}.md", PADDING)
        fresh(plain_home)
    index, reports = Index(plain_home.vault), []
    for number in range(3):
        reports.clear()
        plain_home.write(f"{FOLDER}/small.md", f"edit {number}")
        index.refresh(reports.append)
    assert reports == []


def test_an_older_view_does_not_tidy_away_a_newer_shard(plain_home):
    plain_home.write(f"{FOLDER}/a.md", "kayak")
    older = walk(plain_home.vault)
    plain_home.write(f"{FOLDER}/a.md", "a canoe")
    fresh(plain_home)
    (newer,) = shard_folders(plain_home)
    Index(plain_home.vault).refresh(listing=older)
    assert newer.exists()


def test_a_build_reports_progress_up_to_its_total(plain_home):
    write_heavy_notes(plain_home, 10)
    index, reports = Index(plain_home.vault), []
    index.refresh(reports.append)
    assert reports == sorted(reports) and reports[-1] == (10, 10)
    assert search(index, "kayak").total == 10


@pytest.mark.parametrize("workers", [1, 2, 4])
@pytest.mark.parametrize("sizes", [[0], [9_000_000, 10, 10], [3000] * 200, [500, 6000] * 5000])
def test_each_note_goes_to_one_worker_and_their_loads_are_even(sizes, workers):
    job = [(f"{number:05}.md", (0, 0, size), 1) for number, size in enumerate(sizes)]
    shares = _split(job, workers)
    assert len(shares) <= workers and all(shares) and all(map(all, shares))
    assert sorted(item for parts in shares for part in parts for item in part) == job
    loads = [indexing_cost(stamp for part in parts for _, stamp, _ in part) for parts in shares]
    assert max(loads) - min(loads) <= indexing_cost([(0, 0, max(sizes))])


def test_a_killed_build_resumes(plain_home):
    write_heavy_notes(plain_home, 50)
    with builder_elsewhere() as builder:
        kept = freeze_with_one_shard(plain_home, builder)
    with locked(plain_home.vault, "index"):
        pass  # the killed workers take a moment to end
    index, reports = Index(plain_home.vault), []
    index.refresh(reports.append)
    results = search(index, "kayak")
    assert results.total == 50
    assert results.notices == ["The last index build was interrupted; the rest has been rebuilt."]
    assert kept.exists() and 0 < reports[-1].total < 50
    assert list(kept.parent.glob("build*")) == []


def test_during_a_long_build_others_answer_from_what_exists_and_see_new_edits(plain_home):
    write_heavy_notes(plain_home, 50)
    with builder_elsewhere() as builder:
        freeze_with_one_shard(plain_home, builder)
        partial = memdeck_json("search", "kayak")
        assert partial["total"] and partial["unindexed"] == 50 - partial["total"] > 0
        assert partial["notices"] == [
            f"The index is still being built: {partial['unindexed']} notes not searched yet."
        ]
        assert "Another memdeck" in memdeck("reindex", status=1).stderr
        assert found(plain_home, "kayak")
        plain_home.write(f"{FOLDER}/n049.md", "canoe " + PADDING * 6)
        assert found(plain_home, "canoe") == ["n049.md"]


def test_a_large_edit_waits_for_a_brief_build_elsewhere(plain_home):
    write_heavy_notes(plain_home, 6)
    with builder_elsewhere() as builder:
        write_heavy_notes(plain_home, 45, "canoe")
        index = Index(plain_home.vault)
        index.refresh(lambda _: builder.stdin.close())
    results = search(index, "canoe")
    assert (results.total, results.notices, search(index, "kayak").total) == (45, [], 0)


def test_threads_search_while_another_refreshes(plain_home):
    for number in range(20):
        plain_home.write(f"{FOLDER}/{number}.md", f"kayak kayaking paddle{number}")
    index, seen, stop = fresh(plain_home), [], threading.Event()

    def type_on():
        while not stop.is_set():
            results = search(index, "kaya", typing=True)
            seen.append(results.total + results.unindexed)
            assert not any("damaged" in notice for notice in results.notices)

    threads = [threading.Thread(target=type_on) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        for number in range(8):
            plain_home.write(f"{FOLDER}/{number}.md", "kayak again")
            index.refresh()
        assert all(thread.is_alive() for thread in threads)
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert set(seen) == {20}


def snippets(index, text):
    return [hit.snippet.text for hit in search(index, text).hits]


def test_a_secret_written_after_the_note_was_indexed_as_clean_is_not_shown(home):
    home.write(f"{FOLDER}/boat.md", "The kayak is red.\n")
    index = fresh(home)
    assert all(row.clean_checksum for row in index.snapshot.rows)
    home.write(f"{FOLDER}/boat.md", f"The kayak is {TOKEN}\n")
    assert snippets(index, "kayak") == ["The kayak is [redacted]"]


def test_an_open_index_hides_a_value_as_soon_as_it_is_a_secret_again(home):
    home.write(f"{FOLDER}/boat.md", f"The kayak is {TOKEN}\n")
    record_false_alarms([fingerprint(TOKEN)])
    index = fresh(home)
    assert snippets(index, "kayak") == [f"The kayak is {TOKEN}"]
    record_false_alarms([])
    assert snippets(index, "kayak") == ["The kayak is [redacted]"]


def test_a_value_is_found_only_while_it_is_allowed(home):
    home.write(f"{FOLDER}/boat.md", "The kayak's password: Xkvtqmlpz7\n")
    home.write(f"{FOLDER}/canoe.md", "A canoe.\n")
    home.write(f"{FOLDER}/raft.md", "A raft.\n")
    assert found(home, "Xkvtqmlpz7") == []
    record_false_alarms([fingerprint("Xkvtqmlpz7")])
    assert found(home, "Xkvtqmlpz7") == ["boat.md"]
    assert [Path(path).name for path in Shard(shard_folders(home)[-1]).paths] == ["boat.md"]
    record_false_alarms([])
    assert (found(home, "Xkvtqmlpz7"), found(home, "kayak")) == ([], ["boat.md"])


@pytest.mark.filterwarnings("ignore")  # Whoosh's old syntax
def test_whooshs_own_codec_reads_a_shard_as_we_do(tmp_path):
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.filedb.filestore import FileStorage
    from whoosh.formats import Existence

    postings = {"kayak": {0: 1.0, 2: 5.0, 9000: 2.5}, "red": {2: 1.0}, "лодк": {2: 1.0}}
    (folder := tmp_path / "shard").mkdir()
    flat = {stem: [*sum(found.items(), ())] for stem, found in postings.items()}
    save_shard(folder, Contents([], flat, [], set()))
    codec, ours = W3Codec(), Shard(folder)
    with closing(codec.terms_reader(FileStorage(str(folder)), W3Segment(codec, "stems", segid="0"))) as terms:
        for stem, weights in postings.items():
            matcher = terms.matcher("text", stem.encode(), Existence())
            assert {document: matcher.weight() for document in matcher.all_ids()} == weights
            assert ours.postings(stem, 0) == weights
    assert ours.postings("red", 10) == {12: 1.0}
    assert (ours.postings("re", 0), ours.stems_from("я")) == ({}, {})
    [(stem, entry)] = ours.stems_from("ло").items()
    assert (stem, ours.postings(stem, 0, entry)) == ("лодк", {2: 1.0})
