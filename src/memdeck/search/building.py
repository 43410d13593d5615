"""Indexing many notes: worker processes write shards side by side."""

import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path

from memdeck.errors import MemdeckError
from memdeck.search.shard import bulk
from memdeck.search.shard_writer import Job
from memdeck.vault.text import MEGABYTE
from memdeck.wording import with_tilde

_MOST_WORKERS = 4
# Each shard costs every search a little; each is also the most that an interruption can lose.
_SHARDS_PER_WORKER = 3
_SHARD_BYTES = (MEGABYTE, 8 * MEGABYTE)
_REPORT_EVERY_SECONDS = 0.1


def build(index_folder: Path, job: Job, on_progress: Callable[[int, bool], None]) -> None:
    """`on_progress` gets the notes read and whether a shard has just appeared. It may raise, to stop."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    parts = _split(job, workers)
    read = [0] * len(parts)
    stopping = threading.Event()

    def run(number: int) -> None:
        command = [sys.executable, "-P", "-m", "memdeck.search.shard_writer"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as worker:
            assert worker.stdin and worker.stdout and worker.stderr
            running.append(worker)
            worker.stdin.write(marshal.dumps((str(index_folder), parts[number])))
            worker.stdin.close()
            while dots := os.read(worker.stdout.fileno(), 4096):
                read[number] += len(dots)
                if stopping.is_set():
                    worker.kill()
            complaint = worker.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        if worker.returncode:
            raise MemdeckError(
                f"The index in {with_tilde(index_folder)} could not be written: "
                f"{complaint or 'a worker was stopped'}.",
                "Check the free space, then search again: the build goes on from where it stopped.",
            )

    running: list[subprocess.Popen[bytes]] = []
    with ThreadPoolExecutor(workers) as pool:
        pending = {pool.submit(run, number) for number in range(len(parts))}
        try:
            while pending:
                finished, pending = wait(pending, _REPORT_EVERY_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    future.result()
                on_progress(sum(read), bool(finished))
        finally:
            stopping.set()
            pool.shutdown(wait=False, cancel_futures=True)
            for process in running:
                process.kill()


def _split(job: Job, workers: int) -> list[Job]:
    """No part is much under a megabyte, or merging small shards would make as many again."""
    total = bulk(stamp for _, stamp, _ in job)
    size = min(max(total // (workers * _SHARDS_PER_WORKER), _SHARD_BYTES[0]), _SHARD_BYTES[1])
    count = total // size // workers * workers or max(total // size, 1)
    parts: list[Job] = [[] for _ in range(count)]
    filled = 0
    for item in job:
        parts[filled * count // total].append(item)
        filled += bulk([item[1]])
    return [part for part in parts if part]
