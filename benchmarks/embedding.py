"""The embedding model: its speed, what it adds to a search, and sentence-transformers beside it.

It downloads the model into the hub's cache. SENTENCE_TRANSFORMERS_PYTHON names a Python that has the peer.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from bench import Bench, Site, notes_under
from table import Row

_NOTES = 40
_PASSAGES = 100
_PEER = """
import json, sys, time, torch
from sentence_transformers import SentenceTransformer

torch.set_num_threads(1)
texts = json.load(sys.stdin)
model = SentenceTransformer(sys.argv[1], device="cpu", model_kwargs={"dtype": torch.float32})
model.encode(["a query"])
loaded = time.process_time()
vectors = model.encode(texts, batch_size=8).tolist()
print(json.dumps([vectors, loaded, time.process_time() - loaded]))
"""


def rows(bench: Bench) -> Iterator[Row]:
    from huggingface_hub import hf_hub_download

    from memdeck.search.meaning import prepared, settings

    source = [Path(hf_hub_download(settings.DEFAULT_MODEL, name)).parent for name in prepared.SOURCE_FILES]
    site = _some_notes(bench)
    enabled = json.loads(site.memdeck("meaning", "enable", "--model", source[0], "--json").output())
    yield from search_rows(f"{_NOTES} notes", site, " ".join(site.some_words(4, bench.options.seed)), bench)
    yield from _model_rows(Path(enabled["folder"]), _passages(site, bench.options.seed))


def _some_notes(bench: Bench) -> Site:
    notes, root = notes_under(bench.options.folder or bench.site.root), bench.scratch / "embedded"
    (root / "notes").mkdir(parents=True)
    for note in random.Random(bench.options.seed).sample(notes, min(_NOTES, len(notes))):
        shutil.copy(note, root / "notes")
    return bench.site_for(root)


def _passages(site: Site, seed: int) -> list[str]:
    """Cut as a search cuts them."""
    code = (
        "import json; from memdeck.api import Memory; from memdeck.search.meaning.vectors import passages_in;"
        "memory = Memory.open(); memory.refresh_index(); rows = memory.index.snapshot.rows;"
        "print(json.dumps([each.embedded for row in rows if row for each in passages_in(row)]))"
    )
    texts = sorted(json.loads(site.command(sys.executable, "-c", code).output()))
    return random.Random(seed).sample(texts, min(_PASSAGES, len(texts)))


def search_rows(name: str, site: Site, query: str, bench: Bench) -> Iterator[Row]:
    search = ["search", query, "--json"]
    pairs = [
        (site.memdeck(*search).cost(), site.memdeck(*search, "--words-only").cost())
        for _ in range(bench.options.runs)
    ]
    seconds = median(both.processor_seconds - words.processor_seconds for both, words in pairs)
    alone = median(words.processor_seconds for _, words in pairs)
    megabytes = max(both.megabytes for both, _ in pairs) - max(words.megabytes for _, words in pairs)
    yield Row(f"{name}: CPU time added", f"{seconds:.2f} s, to {alone:.2f}", "0.6 s", seconds <= 0.6)
    yield Row(f"{name}: memory added", f"{megabytes:.0f} MB", "150 MB", megabytes <= 150)


def _model_rows(folder: Path, texts: list[str]) -> Iterator[Row]:
    from memdeck.search.meaning.model import Model
    from memdeck.search.meaning.settings import DEFAULT_MODEL

    model = Model(folder, many_texts=True)
    model.embed(["a query"])
    start = time.process_time()
    ours = model.embed(texts)
    speed = len(texts) / (time.process_time() - start)
    what = f"Passages a CPU second ({len(texts)}, of {mean(map(len, texts)):.0f} characters)"
    yield Row(what, f"{speed:.1f}", "20", speed >= 20)
    if not (python := os.environ.get("SENTENCE_TRANSFORMERS_PYTHON")):
        yield Row("sentence-transformers", "not installed")
        return
    command = [python, "-c", _PEER, DEFAULT_MODEL]
    printed = subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
    theirs, loading, seconds = json.loads(printed.stdout)
    yield Row("sentence-transformers: passages a CPU second", f"{len(texts) / seconds:.1f}")
    yield Row("sentence-transformers: CPU time to a query's vector", f"{loading:.1f} s")
    cosines: dict[str, list[float]] = {}
    for text, cosine in zip(texts, (ours * theirs).sum(axis=1), strict=True):
        cosines.setdefault("Russian" if re.search("[а-я]{3}", text) else "English", []).append(float(cosine))
    for language, found in sorted(cosines.items()):
        measured = f"least {min(found):.4f}, mean {mean(found):.4f}"
        yield Row(f"Cosine to its vectors, {language} ({len(found)})", measured, "0.99", min(found) >= 0.99)
