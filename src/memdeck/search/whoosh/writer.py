"""Writing shards: one in this process, or many in parallel worker processes.

Run as a program, this is a worker: it reads jobs on stdin, and prints a dot for each note and a line end
for each shard. It also stores its notes in the catalogue, which then need not read them again.
"""

import gc
import marshal
import os
import re
import shutil
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from memdeck.cards.card import card_header_of
from memdeck.errors import MemdeckError
from memdeck.notes.letters import JOINERS
from memdeck.notes.note import Note, read_note
from memdeck.notes.note import stem as file_stem
from memdeck.notes.words import (
    HEADING_WEIGHT,
    LONGEST_WORD,
    TAG_WEIGHT,
    TITLE_WEIGHT,
    WORD,
    camel_parts,
    compounds,
    solid,
    spelled_stem,
    stem,
)
from memdeck.search.blobs import without_blobs
from memdeck.search.passages import clean_checksum, searchable
from memdeck.search.whoosh.shard import Contents, FlatPostings, Row, indexing_cost, save_shard
from memdeck.secrets.scan import false_alarms
from memdeck.vault.paths import is_org
from memdeck.vault.text import MEGABYTE
from memdeck.vault.walk import Stamp
from memdeck.wording import with_tilde

_PART_SHARE = 0.5
"""What a part of a camelCase word counts for, so that Java ranks above JavaScript for "java"."""
_MOST_WORKERS = 4
# More shards slow every search a little, but an interrupted build loses less.
_SHARDS_PER_WORKER = 2
_LEAST_SHARD_BYTES = MEGABYTE
_MOST_BYTES_AT_ONCE = 12 * MEGABYTE
"""Of all workers together, each of which needs about twelve times its text in memory."""
_REPORT_EVERY_SECONDS = 0.1
Job = list[tuple[str, Stamp, int]]
"""Each note's path, its stamp, and the day to use if the note has no date."""
_Form = tuple[str, str, float]
"""A word, its stem and what it counts for."""
_Entry = tuple[int, Sequence[tuple[FlatPostings, float]]]
"""How many words a token is, and the postings that it adds to, each with what it counts for."""
_MARKDOWN_HEADING = re.compile(r"\n#{1,6} (.*)")
_ORG_HEADING = re.compile(r"\n\*+ (.*)")
_PLAIN_WORD = re.compile("[A-Za-zА-ЬЮЯа-ьюя]+|[0-9]+")
"""Most tokens: one word, with no letter that is folded."""
_SEPARATORS = bytes(code for code in range(128) if not (chr(code).isalnum() or chr(code) in f"{JOINERS}+#"))
_SEPARATORS_AS_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


def build(
    index_folder: Path, catalog: Path | None, job: Job, on_progress: Callable[[int, bool], None]
) -> None:
    """`on_progress` gets the notes read and whether a shard has just appeared. It may raise, to stop."""
    import subprocess
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    shares = _split(job, min(os.cpu_count() or 1, _MOST_WORKERS))
    read, written = [0] * len(shares), [0] * len(shares)
    stopping = threading.Event()

    def run(number: int) -> None:
        command = [sys.executable, "-P", "-m", "memdeck.search.whoosh.writer"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as worker:
            assert worker.stdin and worker.stdout and worker.stderr
            running.append(worker)
            jobs = map(marshal.dumps, shares[number])  # each stays packed until its turn, to save memory
            worker.stdin.write(marshal.dumps((str(index_folder), str(catalog or ""), list(jobs))))
            worker.stdin.close()
            while report := os.read(worker.stdout.fileno(), 4096):
                read[number] += report.count(b".")
                written[number] += report.count(b"\n")
                if stopping.is_set():
                    worker.kill()
            stderr = worker.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        if worker.returncode:
            raise MemdeckError(
                f"The index in {with_tilde(index_folder)} could not be written: "
                f"{stderr or 'a worker was stopped'}.",
                "Check the free space, then search again: the build goes on from where it stopped.",
            )

    running: list[subprocess.Popen[bytes]] = []
    with ThreadPoolExecutor(len(shares)) as pool:
        pending, shards = {pool.submit(run, number) for number in range(len(shares))}, 0
        try:
            while pending:
                finished, pending = wait(pending, _REPORT_EVERY_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    future.result()
                before, shards = shards, sum(written)
                on_progress(sum(read), shards > before)
        finally:
            stopping.set()
            for process in running:
                process.kill()


def _split(job: Job, most_workers: int) -> list[list[Job]]:
    """Each worker's shards. None is much under a megabyte, or merging small ones would make as many again.

    Notes are dealt out in turn, so that every worker gets the same mix and they end together.
    """
    total = indexing_cost(stamp for _, stamp, _ in job)
    size = max(min(total // _SHARDS_PER_WORKER, _MOST_BYTES_AT_ONCE) // most_workers, _LEAST_SHARD_BYTES)
    workers = max(min(total // size, most_workers), 1)
    rounds = max(total // size // workers, 1)
    shares: list[list[Job]] = [[[] for _ in range(rounds)] for _ in range(workers)]
    loads = [0] * workers
    for item in job:
        idlest = loads.index(min(loads))
        shares[idlest][sum(loads) * rounds // total].append(item)
        loads[idlest] += indexing_cost([item[1]])
    return [[part for part in parts if part] for parts in shares if any(parts)]


def write_shard(
    index_folder: Path, job: Job, purpose: str, on_note: Callable[[Row, Note], object] = lambda *_: None
) -> None:
    """Atomic: the shard is written in a folder whose name starts with `purpose`, and then renamed."""
    name = f"{time.time_ns():020}-{os.urandom(3).hex()}"
    folder = index_folder / f"{purpose}-{name}"
    folder.mkdir(parents=True, mode=0o700)
    try:
        save_shard(folder, read_notes(job, on_note))
        folder.rename(index_folder / name)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def read_notes(job: Job, on_note: Callable[[Row, Note], object]) -> Contents:
    rows, inverted, allowed = [], _InvertedIndex(), false_alarms()
    for number, (path, stamp, fallback_day) in enumerate(job):
        note = read_note(path)
        tags, body_start = tuple(note.tags), note.header.body_start
        clean = clean_checksum(note.text, body_start)
        length = inverted.add(number, note, searchable(note.text, body_start, clean).text, tags)
        day = note.written.toordinal() if note.written else fallback_day
        problem = "" if note.readable else note.problem
        row = Row(path, stamp, length, note.title, day, note.claimed_by, tags, problem, body_start, clean)
        rows.append(_with_card_fields(row, note))
        on_note(row, note)
    words = [word for word in inverted.spellings if len(word) <= LONGEST_WORD]
    return Contents(rows, inverted.postings, words, allowed)


def _with_card_fields(row: Row, note: Note) -> Row:
    if not (marks := note.header.text("origin") and card_header_of(note.text)):
        return row
    first, end = (day.toordinal() if day else 0 for day in (marks.since, marks.until))
    return row._replace(origin=marks.origin, closed=marks.closed, valid_from=first, valid_until=end)


class _InvertedIndex:
    """Words are found, folded and stemmed once for each distinct token, not at each occurrence."""

    def __init__(self) -> None:
        self.postings: dict[str, FlatPostings] = defaultdict(list)
        self.spellings = set[str]()
        self._known: dict[bytes, _Entry] = {}
        self._forms_of_boosted = cache(_indexed_forms)

    def add(self, number: int, note: Note, text: str, tags: tuple[str, ...]) -> int:
        """Returns the note's length in words."""
        counts = Counter(_tokens(text))
        entries = [self._known.get(token) or self._learn(token) for token in counts]
        headings = (_ORG_HEADING if is_org(note.path) else _MARKDOWN_HEADING).findall(f"\n{note.body}")
        titles = [note.title, file_stem(note.path), *note.aliases]
        boosts = [
            (self._boosted(titles, is_title=True), TITLE_WEIGHT),
            (self._boosted(tags), TAG_WEIGHT),
            (self._boosted(headings), HEADING_WEIGHT),
        ]
        length = 0.0
        for (size, targets), times in chain(zip(entries, counts.values(), strict=True), boosts):
            length += size * times
            for flat, share in targets:
                if flat and flat[-2] == number:
                    flat[-1] += times * share
                else:
                    flat += number, times * share
        return int(length)

    def _learn(self, token: bytes) -> _Entry:
        size, forms = _indexed_forms(token)
        targets = []
        for word, root, share in forms:
            self.spellings.add(word)
            targets.append((self.postings[root], share))
        entry = self._known[token] = size, tuple(targets)
        return entry

    def _boosted(self, texts: Sequence[str], *, is_title: bool = False) -> _Entry:
        """Each stem once. These words add nothing to the note's length."""
        shares: dict[str, float] = {}
        for token in set(_tokens(without_blobs(" ".join(texts)))) if texts else ():
            for word, root, share in self._forms_of_boosted(token)[1]:
                if share > shares.get(root, 0):
                    shares[root] = share
                if is_title:  # the others are in the text, unless they are secrets
                    self.spellings.add(word)
        return 0, [(self.postings[root], share) for root, share in shares.items()]


def _tokens(text: str) -> list[bytes]:
    """Cut at each ASCII character that no word holds. Bytes are cut several times quicker than text."""
    return text.encode(errors="surrogatepass").translate(_SEPARATORS_AS_SPACES).split()


def _indexed_forms(token: bytes) -> tuple[int, list[_Form]]:
    """How many words it is, and each word that finds it."""
    text = token.decode(errors="surrogatepass")
    if _PLAIN_WORD.fullmatch(text):
        return 1, _word_forms(text)
    size, forms = 0, []
    for compound in compounds(text):
        written = [compound] if compound.isalpha() else WORD.findall(compound)
        size += len(written)
        for word in written:
            forms += _word_forms(word)
        if len(written) > 1 and (joined := solid(compound.removesuffix("'s"))):
            forms.append((joined, stem(joined), 1))
        if len(written) > 2 and len(written[0]) <= 2 and (joined := solid("-".join(written[:2]))):
            forms.append((joined, stem(joined), 1))  # the e-mail of e-mail-address
    return size, forms


def _word_forms(word: str) -> list[_Form]:
    lowered = word.lower()
    forms: list[_Form] = [(lowered, stem(lowered), 1)]
    if lowered != word and len(parts := camel_parts(word)) > 1:
        forms += [(part, stem(part), _PART_SHARE) for part in parts]
    return forms


def _work(index_folder: str, catalog: str, job: Job) -> None:
    from memdeck.catalog.note_rows import rows_of, store_if_possible

    for_catalog, reported = [], 0.0

    def on_note(row: Row, note: Note) -> None:
        nonlocal reported
        if catalog:
            for_catalog.append(rows_of(row.path, row.stamp, note, row.tags))
        print(end=".")
        if time.monotonic() > reported + _REPORT_EVERY_SECONDS:
            sys.stdout.flush()  # if the parent has died this fails, which ends the worker
            reported = time.monotonic()

    write_shard(Path(index_folder), job, "building", on_note)
    if catalog:
        store_if_possible(Path(catalog), for_catalog)


def _main() -> None:
    if hasattr(os, "nice"):
        os.nice(2)  # the TUI comes first, but a busy machine must not starve the build
    gc.disable()  # a shard makes many objects and few cycles
    index_folder, catalog, jobs = marshal.loads(sys.stdin.buffer.read())
    try:
        for job in jobs:
            _work(index_folder, catalog, marshal.loads(job))
            print(flush=True)
            for cached in (stem, spelled_stem):  # or they would hold the whole vault's words
                cached.cache_clear()
            gc.collect()
    except OSError as error:
        sys.exit(error.strerror)


if __name__ == "__main__":
    _main()
