"""The real model, downloaded from the hub as a person would: `make check-meaning`."""

import json
import os
import random
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import tokenizers
from huggingface_hub import hf_hub_download

from memdeck.search.meaning import prepared
from memdeck.search.meaning.model import Model
from memdeck.search.meaning.settings import DEFAULT_MODEL
from memdeck.search.meaning.tokenizer import TOKEN_LIMIT, Tokenizer
from memdeck.vault.caller import AGENT_VARIABLES
from support import MEMDECK, Home

TOP = Path(__file__).parents[2]
NOTES = {
    "Откладывание": "Прокрастинация растёт, когда задача кажется огромной. Помогает начать с пяти минут.",
    "Рассада": "Томаты сеем в марте, а в теплицу высаживаем после майских заморозков.",
    "Кошка": "Кошка плохо ест сухой корм, в субботу везём её к ветеринару.",
    "Backups": "Every night the database is dumped and copied to a second disk in another building.",
    "Bicycle": "The chain needs oil every two hundred kilometres, and the brake pads wear out by autumn.",
    "Handles": "qwzx77 jkvlad mrfxk zbrgn-dev wvlkq hjkrts nvxpl0 tkzmq gfxwd",
}
# The example on the model's card, and the cosines that it prints.
CARD_QUERIES = [
    "What is the tallest mountain in Japan?",
    "Wer hat das Lied Achy Breaky Heart geschrieben?",
    "ドイツの首都はどこですか？",
]
CARD_PASSAGES = [
    "富士山は、静岡県と山梨県にまたがる活火山で、標高3776.12 mで日本最高峰の独立峰である。",
    "Achy Breaky Heart is a country song written by Don Von Tress. Originally titled Don't Tell My Heart "
    "and performed by The Marcy Brothers in 1991.",
    "Berlin ist die Hauptstadt und ein Land der Bundesrepublik Deutschland. Die Stadt ist mit rund "
    "3,7 Millionen Einwohnern die bevölkerungsreichste Kommune Deutschlands.",
]
CARD_COSINES = [[0.8869, 0.6658, 0.7213], [0.6792, 0.9577, 0.6420], [0.7534, 0.6771, 0.9112]]
FRAGMENTS = [
    *"Ёлка ЁЖИК и\u0306 é ß İ ǅ naïve DON'T we’ll it's 'S HTTPServer camelCase x_y 3.14159 ١٢٣ ½".split(),
    *"🙂 👩‍👩‍👧 🇩🇪 東京 ภาษาไทย हिन्दी שלום 한국어 [[link]] https://a.example/b?c=1 `x` — … // ###".split(),
    *"[MASK] <|return|> <|endoftext|> <|reserved_200020|> <|".split(),
    *[" ", " ", " ", "   ", "\n", "\r\n", "\n\n", "\t", "\xa0", "\u2028", "\u200b", "\ufeff", "\x00", "\x1c"],
]


class Enabled(NamedTuple):
    home: Home
    environment: dict[str, str]
    folder: Path


@pytest.fixture(scope="module")
def enabled(tmp_path_factory):
    home = Home.make(tmp_path_factory.mktemp("person"))
    for title, text in NOTES.items():
        home.write(f"Short-Term-Memory/Blog/{title}.md", text + "\n")
    # The hub's variables and the certificates' pass through.
    dropped = ("MEMDECK_", "XDG_", "GIT_", "HF_HOME", *AGENT_VARIABLES)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    environment |= {"HOME": str(home.folder), "MEMDECK_CONFIG": str(home.config)}
    for name in ("MEMDECK_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        environment[name] = str(home.folder / name.lower())
    status = answer(environment, *MEMDECK, "meaning", "enable", "--yes")
    assert status["model"] == DEFAULT_MODEL and status["embedded"] == status["notes"] == len(NOTES)
    return Enabled(home, environment, Path(status["folder"]))


def answer(environment, *command):
    done = subprocess.run([*command, "--json"], env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_cosines_are_those_of_the_model_card(enabled):
    model = Model(enabled.folder)
    assert np.allclose(model.embed(CARD_QUERIES) @ model.embed(CARD_PASSAGES).T, CARD_COSINES, atol=0.012)


def test_the_ids_are_those_of_the_stock_tokenizer(enabled, tmp_path):
    stock = tokenizers.Tokenizer.from_file(
        hf_hub_download(DEFAULT_MODEL, prepared.TOKENIZER, cache_dir=tmp_path, token=False)
    ).compile()
    ours, chance = Tokenizer(enabled.folder / prepared.VOCABULARY), random.Random(1)
    texts = [*NOTES.values(), *CARD_PASSAGES, "", "я" * 3000, "=" * 1000, "word " * 2000]
    texts += ["".join(chance.choices(FRAGMENTS, k=12)) for _ in range(1500)]
    for path in [TOP / "README.md", *(TOP / "src/memdeck/capture").glob("*.py")]:
        texts += path.read_text("utf-8").split("\n\n")
    for text in texts:
        start, *inner, end = stock.encode(text).ids
        assert ours.ids(text) == [start, *inner[: TOKEN_LIMIT - 2], end], text


def test_without_a_network_each_language_finds_the_other(enabled):
    def offline(*arguments):
        return answer(enabled.environment, TOP / "tests/agents/isolated", *MEMDECK, *arguments)

    offline("meaning", "disable")
    assert not offline("meaning", "enable")["problem"]
    for query, title in (("procrastination", "Откладывание"), ("резервные копии базы данных", "Backups")):
        assert Path(offline("search", query)["hits"][0]["path"]).stem == title
        assert offline("search", query, "--words-only")["hits"] == []
    assert offline("search", "cat")["hits"][0]["title"] == "Кошка"
    assert offline("search", "xkcvq")["hits"] == []


@pytest.mark.parametrize(
    ("query", "is_answered"),
    [
        ("как часто смазывать цепь велосипеда", True),
        ("when are tomatoes sown", True),
        ("zbvkq mwfxj tkgrn", False),
        ("hvlkz", False),
        ("the night migration of owls, by database", False),
        ("Which building won the prize?", False),
    ],
)
def test_only_a_fair_answer_comes_without_a_warning(enabled, query, is_answered):
    found = answer(enabled.environment, *MEMDECK, "search", query)
    assert (bool(found["hits"]) and not found["loose"]) == is_answered
