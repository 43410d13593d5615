"""Capture on a generated transcript of 1 GB: its memory, and a second run with nothing new."""

import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from bench import Bench
from table import Row, duration

SIZE = 1_000_000_000
MOST_MEGABYTES = 200
_HUGE_LINE_MEGABYTES = 250
_REQUESTS = (
    "Fix the failing test in {0}.py and show me the diff.",
    "Why does {0} return nothing when {1} is empty? It worked yesterday.",
    "Looks good. Now rename {0} to {1}, and update the callers.",
    "Посмотри, почему падает {0}, и поправь {1}.",
    "Добавь в {0} проверку на пустой список. Потом запусти тесты.",
)
_RULES = ("Always run {0} before a commit.", "Никогда не меняй {0} без спроса.")
_NAMES = "parser ledger cache router mailer search queue report billing export".split()


def rows(bench: Bench) -> Iterator[Row]:
    site = bench.generated("capture-vault", 100)
    path = site.home / "claude_config_dir" / "projects" / "-work" / "long.jsonl"
    path.parent.mkdir(parents=True)
    lines = write_transcript(path, SIZE, bench.options.seed)
    command = site.memdeck("capture", "--outside")
    first = command.cost()
    second = median(command.seconds() for _ in range(bench.options.runs))
    path.unlink()
    yield Row(f"First capture, 1 GB in {lines:,} lines", duration(first.seconds))
    fits = first.megabytes < MOST_MEGABYTES if first.megabytes else None
    yield Row("Its peak memory", f"{first.megabytes:.0f} MB", f"under {MOST_MEGABYTES} MB", fits)
    share = first.seconds / second
    yield Row("Nothing new", f"{duration(second)}, 1/{share:.0f}", "under 1/50 of the first", share > 50)


def write_transcript(path: Path, size: int, seed: int) -> int:
    """Turns of a prompt and a dozen tool calls, after one line too long to hold. Returns the lines."""
    lines = 1
    with path.open("wb") as file:
        file.write(b'{"type":"user","toolUseResult":"')
        file.writelines(b"a log line " * 90_909 for _ in range(_HUGE_LINE_MEGABYTES * size // SIZE))
        file.write(b'"}\n')
        for record in _records(random.Random(seed)):
            if file.tell() >= size:
                break
            file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
            lines += 1
    return lines


def _records(chance: random.Random) -> Iterator[dict[str, Any]]:
    code = "".join(f'    {a}_{b} = load("{b}")  # проверка\n' for a in _NAMES for b in _NAMES) * 10
    moment = datetime(2026, 1, 1)

    def record(role: str, content: Any, **fields: Any) -> dict[str, Any]:
        message = {"role": role, "content": content}
        common = {"sessionId": "long", "cwd": "/work/shop", "timestamp": f"{moment.isoformat()}Z"}
        return {"type": role, "uuid": f"{chance.getrandbits(128):x}", **common, "message": message, **fields}

    while True:
        moment += timedelta(minutes=5)
        wordings = _RULES if chance.random() < 0.02 else _REQUESTS
        yield record("user", chance.choice(wordings).format(*chance.sample(_NAMES, 2)))
        for _ in range(12):
            call = {"type": "tool_use", "name": "Read", "input": {"file_path": chance.choice(_NAMES)}}
            yield record("assistant", [{"type": "text", "text": "I will look at that file."}, call])
            output = code[: int(chance.expovariate(1 / 2000))]
            yield record("user", [{"type": "tool_result", "content": output}], toolUseResult={"text": output})
