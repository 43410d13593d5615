"""How often the right note comes first, or among the first five, through `search --batch`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import Bench, Site
from generated import questions_about
from table import Row

TARGETS = {
    "locomo": ((0.765, 0.95), (0.82, 0.97)),
    "xquad-ru": ((0.91, 0.98), (0.94, 0.99)),
    "xquad-en": ((0.935, 0.985), (0.96, 0.995)),
}
"""The least and the aim, as hit@1 and hit@5, by the name of the question file's folder."""
MOST_CHARACTERS = 2000
_MADE_UP_QUESTIONS = 200
_PRINTED = 10


def rows(bench: Bench) -> Iterator[Row]:
    if not bench.options.questions:
        site = bench.site
        notes = list(filter(Path.exists, site.notes))
        asked = questions_about(site.root, notes, _MADE_UP_QUESTIONS, bench.options.seed)
        yield from _rows("half-remembered lines", site, asked)
    for file in bench.options.questions:
        notes_folder = file.with_name("notes") if file.with_name("notes").is_dir() else bench.options.folder
        if not notes_folder:
            sys.exit(f"{file} has no notes/ beside it. Name its notes with --folder.")
        asked = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
        yield from _rows(file.parent.name, bench.site_for(notes_folder), asked)


def _rows(name: str, site: Site, questions: list[dict[str, Any]]) -> Iterator[Row]:
    lines = "".join(json.dumps({"q": one["q"], "context": one.get("context")}) + "\n" for one in questions)
    results = site.memdeck("search", "--batch", "-n", "5").output(lines).rstrip("\n").split("\n")
    right = [
        [
            str(Path(hit["path"]).relative_to(site.root)) in one["answers"]
            for hit in json.loads(result)["hits"]
        ]
        for one, result in zip(questions, results, strict=True)
    ]
    what = f"{name}, {len(questions)} questions"
    for column, k in enumerate((1, 5)):
        share = sum(any(hits[:k]) for hits in right) / len(right)
        if name in TARGETS:
            least, aim = (target[column] for target in TARGETS[name])
            target = f"at least {least}; aim {aim} ({'reached' if share >= aim else 'not reached'})"
            yield Row(f"{what}: hit@{k}", f"{share:.3f}", target, share >= least)
        else:
            yield Row(f"{what}: hit@{k}", f"{share:.3f}")
    sample = questions[:: max(len(questions) // _PRINTED, 1)]
    longest = max(len(site.memdeck("search", "-n", "5", "--", one["q"]).output()) for one in sample)
    what = f"{name}: five hits as text, longest of {len(sample)}"
    yield Row(what, f"{longest:,} characters", f"under {MOST_CHARACTERS:,}", longest < MOST_CHARACTERS)
