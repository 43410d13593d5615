"""How often the right note comes first, or among the first five, through `search --batch`."""

import json
import random
import shutil
import sys
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

from bench import Bench, Site, notes_under
from embedding import search_rows
from generated import questions_about
from table import Row

TARGETS = {
    "locomo": ((0.765, 0.95), (0.82, 0.97)),
    "xquad-ru": ((0.91, 0.98), (0.94, 0.99)),
    "xquad-en": ((0.935, 0.985), (0.96, 0.995)),
}
"""The least and the aim, as hit@1 and hit@5, by the name of the question file's folder."""
MEANING_TARGETS = {
    "locomo": ((0.80, 0.955), (0.85, 0.98)),
    **dict.fromkeys(["xquad-en", "xquad-ru"], ((0.95, 0.99), (0.97, 0.995))),
    **dict.fromkeys(["xquad-ru over xquad-en", "xquad-en over xquad-ru"], ((0.75, 0.92), (0.85, 0.97))),
    "mixed, other language": ((0.77, 0.95), (0.85, 0.98)),
    "mixed, same language": ((0.93, 0.97), (0.96, 0.99)),
}
MOST_CHARACTERS = 2000
_MADE_UP_QUESTIONS = 200
_PRINTED = 10
_UNANSWERABLE = 80
_NOTES_IN_A_LANGUAGE = 10
"""The mixed vault changes language after two of XQuAD's articles, of five notes each."""
_EMBED = """
import sys
from pathlib import Path
from memdeck.api import Memory
from memdeck.search.meaning import backlog, settings, vectors

memory = Memory.open()
settings.enable(memory.vault, Path(sys.argv[1]))
memory.refresh_index()
vectors.vectors_of(memory.vault).store.file.symlink_to(sys.argv[2])
backlog.embed_backlog(memory.index)
"""
Questions = list[dict[str, Any]]
Targets = dict[str, tuple[tuple[float, float], tuple[float, float]]]


def rows(bench: Bench) -> Iterator[Row]:
    if not bench.options.questions:
        site = bench.site
        notes = list(filter(Path.exists, site.notes))
        asked = questions_about(site.root, notes, _MADE_UP_QUESTIONS, bench.options.seed)
        yield from _rows("half-remembered lines", site, asked)
    for file in bench.options.questions:
        yield from _rows(file.parent.name, bench.site_for(_notes_of(file, bench)), _questions(file))


def meaning_rows(bench: Bench) -> Iterator[Row]:
    """With both XQuAD sets it also asks across languages, and with --folder among those notes too."""
    if not bench.options.questions:
        yield Row("Search by meaning", "not measured: it needs --questions")
        return
    model = prepared_model(bench)
    files = {file.parent.name: file for file in bench.options.questions}
    asked = {name: _questions(file) for name, file in files.items()}

    def embedded(root: Path) -> Site:
        site, kept = bench.site_for(root), bench.options.vectors or bench.scratch / "vectors"
        site.command(sys.executable, "-c", _EMBED, model, kept.absolute()).output()
        return site

    sites = {name: embedded(_notes_of(file, bench)) for name, file in files.items()}
    for name, site in sites.items():
        yield from _hit_rows(name, site, asked[name], MEANING_TARGETS)
    if not {"xquad-en", "xquad-ru"} <= files.keys():
        return
    for one, other in permutations(["xquad-ru", "xquad-en"]):
        yield from _hit_rows(f"{one} over {other}", sites[other], asked[one], MEANING_TARGETS)
    for around in dict.fromkeys([None, bench.options.folder]):
        name = "mixed among other notes" if around else "mixed"
        root = bench.scratch / name
        if around:
            shutil.copytree(around, root, ignore=shutil.ignore_patterns(".*"))
        same, across = _mix(root / "xquad", sites, asked)
        site = embedded(root)
        yield from _hit_rows(f"{name}, same language", site, same, MEANING_TARGETS)
        yield from _hit_rows(f"{name}, other language", site, across, MEANING_TARGETS)
        yield from search_rows(f"{name}, one question in the other language", site, across[0]["q"], bench)
        yield from _refusal_rows(f"{name}, random letters", site, _random_letters(bench.options.seed))
        if elsewhere := asked.get("locomo"):
            some = random.Random(bench.options.seed).sample(elsewhere, min(_UNANSWERABLE, len(elsewhere)))
            yield from _refusal_rows(f"{name}, locomo's questions", site, [{"q": one["q"]} for one in some])


def _notes_of(file: Path, bench: Bench) -> Path:
    folder = file.with_name("notes") if file.with_name("notes").is_dir() else bench.options.folder
    if not folder:
        sys.exit(f"{file} has no notes/ beside it. Name its notes with --folder.")
    return folder


def _questions(file: Path) -> Questions:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def prepared_model(bench: Bench) -> Path:
    from huggingface_hub import hf_hub_download

    from memdeck.search.meaning import prepared, settings

    if not (source := bench.options.model):
        for name in prepared.SOURCE_FILES:
            source = Path(hf_hub_download(settings.DEFAULT_MODEL, name)).parent
    assert source
    prepared.build(source, bench.scratch / "model", settings.DEFAULT_MODEL)
    return bench.scratch / "model"


def _mix(folder: Path, sites: dict[str, Site], asked: dict[str, Questions]) -> tuple[Questions, Questions]:
    """Copies half of the notes from each language. Returns the questions in their note's, and the rest."""
    folder.mkdir(parents=True)
    language = {}
    same: Questions = []
    across: Questions = []
    for number, note in enumerate(notes_under(sites["xquad-en"].root)):
        language[note.name] = ("xquad-en", "xquad-ru")[number // _NOTES_IN_A_LANGUAGE % 2]
        shutil.copy(sites[language[note.name]].root / note.name, folder)
    for name in ("xquad-en", "xquad-ru"):
        for one in asked[name]:
            moved = one | {"answers": [f"{folder.name}/{answer}" for answer in one["answers"]]}
            (same if language[one["answers"][0]] == name else across).append(moved)
    return same, across


def _random_letters(seed: int) -> Questions:
    chance = random.Random(seed)
    alphabets = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзийклмнопрстуфхцчшщыэюя")
    return [
        {"q": " ".join("".join(chance.choices(letters, k=chance.randint(4, 9))) for _ in range(1 + n % 3))}
        for letters in alphabets
        for n in range(_UNANSWERABLE // 2)
    ]


def _answers(site: Site, questions: Questions) -> list[dict[str, Any]]:
    lines = "".join(json.dumps({"q": one["q"], "context": one.get("context")}) + "\n" for one in questions)
    printed = site.memdeck("search", "--batch", "-n", "5").output(lines)
    return list(map(json.loads, printed.rstrip("\n").split("\n")))


def _hit_rows(name: str, site: Site, questions: Questions, targets: Targets) -> Iterator[Row]:
    right = [
        [str(Path(hit["path"]).relative_to(site.root)) in one["answers"] for hit in answer["hits"]]
        for one, answer in zip(questions, _answers(site, questions), strict=True)
    ]
    what = f"{name}, {len(questions)} questions"
    for column, k in enumerate((1, 5)):
        share = sum(any(hits[:k]) for hits in right) / len(right)
        if name in targets:
            least, aim = (target[column] for target in targets[name])
            target = f"at least {least}; aim {aim} ({'reached' if share >= aim else 'not reached'})"
            yield Row(f"{what}: hit@{k}", f"{share:.3f}", target, share >= least)
        else:
            yield Row(f"{what}: hit@{k}", f"{share:.3f}")


def _refusal_rows(name: str, site: Site, questions: Questions) -> Iterator[Row]:
    """No note answers these. Hits by their words are as they would be without meaning."""
    answers = _answers(site, questions)
    filled = [any(hit["by_meaning"] for hit in one["hits"]) and not one["loose"] for one in answers]
    for what, share in (
        ("no hit", [not one["hits"] for one in answers]),
        ("hits called loose", [one["loose"] for one in answers]),
        ("a hit by meaning with no such warning", filled),
    ):
        yield Row(f"{name}, {len(answers)} queries: {what}", f"{sum(share) / len(answers):.3f}")


def _rows(name: str, site: Site, questions: Questions) -> Iterator[Row]:
    yield from _hit_rows(name, site, questions, TARGETS)
    sample = questions[:: max(len(questions) // _PRINTED, 1)]
    longest = max(len(site.memdeck("search", "-n", "5", "--", one["q"]).output()) for one in sample)
    what = f"{name}: five hits as text, longest of {len(sample)}"
    yield Row(what, f"{longest:,} characters", f"under {MOST_CHARACTERS:,}", longest < MOST_CHARACTERS)
