"""Writing a shard. Run as a program, this is a worker: a job on stdin, a dot on stdout for each note."""

import marshal
import os
import re
import shutil
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from memdeck.notes.note import Note, read_note
from memdeck.notes.note import stem as file_stem
from memdeck.search.analyzer import LONGEST_WORD, stem, words
from memdeck.search.passages import searchable_text
from memdeck.search.shard import FIELD, Row, WeightedStems
from memdeck.vault import machine
from memdeck.vault.paths import is_org
from memdeck.vault.walk import Stamp

Job = list[tuple[str, Stamp, int]]
"""Each note's path, its stamp, and the day to use if it names none itself."""

TITLE_WEIGHT = 4.0
TAG_WEIGHT = 2.0
HEADING_WEIGHT = 1.0
_MARKDOWN_HEADING = re.compile(r"^#{1,6} (.*)", re.M)
_ORG_HEADING = re.compile(r"^\*+ (.*)", re.M)


def write_shard(index_folder: Path, job: Job, purpose: str, on_note: Callable[[], object]) -> None:
    """The shard appears whole or not at all. Until then its folder's name starts with `purpose`."""
    import whoosh.codec.whoosh3
    import whoosh.fields
    import whoosh.index

    name = f"{time.time_ns():020}-{os.urandom(3).hex()}"
    folder = index_folder / f"{purpose}-{name}"
    folder.mkdir(parents=True)
    try:
        index = whoosh.index.create_in(str(folder), whoosh.fields.Schema(**{FIELD: WeightedStems()}))
        writer = index.writer(limitmb=512, codec=whoosh.codec.whoosh3.W3Codec(blocklimit=4096, compression=0))
        rows, spellings = [], set[str]()
        for path, stamp, fallback_day in job:
            note = read_note(path)
            tags = tuple(note.tags)
            weights, length = _weigh(path, note, tags, spellings)
            writer.add_document(**{FIELD: weights})
            day = note.written.toordinal() if note.written else fallback_day
            problem = "" if note.readable else note.problem
            rows.append(tuple(Row(path, stamp, length, note.title, day, note.claimed_by, tags, problem)))
            on_note()
        writer.commit()
        (folder / "words").write_bytes(
            "\n".join(sorted(w for w in spellings if len(w) <= LONGEST_WORD)).encode()
        )
        machine.write_cache(
            folder / "notes", (rows, {file.name: file.stat().st_size for file in folder.iterdir()})
        )
        folder.rename(index_folder / name)
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _weigh(path: str, note: Note, tags: tuple[str, ...], spellings: set[str]) -> tuple[dict[str, float], int]:
    body = Counter(words(searchable_text(note)))
    names = set(words(" ".join([note.title, file_stem(path), *note.aliases])))
    headings = (_ORG_HEADING if is_org(path) else _MARKDOWN_HEADING).findall(note.body)
    weights: dict[str, float] = defaultdict(float)
    for word, occurrences in body.items():
        weights[stem(word)] += occurrences
    for extra, weight in (
        (names, TITLE_WEIGHT),
        (words(" ".join(tags)), TAG_WEIGHT),
        (words(" ".join(headings)), HEADING_WEIGHT),
    ):
        for extra_stem in set(map(stem, extra)):
            weights[extra_stem] += weight
    spellings.update(body, names)
    return weights, body.total()


def _work() -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    index_folder, job = marshal.loads(sys.stdin.buffer.read())
    try:
        # If the parent dies, the next dot fails, and so no worker outlives it for long.
        write_shard(Path(index_folder), job, "building", lambda: os.write(1, b"."))
    except OSError as error:
        sys.exit(error.strerror)


if __name__ == "__main__":
    _work()
