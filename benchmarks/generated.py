"""A seeded vault of made-up English and Russian words, and questions about it."""

import random
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any

_CONTEXTS = ("work", "blog", "health", "reading", "home")
_NOTES_IN_A_FOLDER = 25
_VOCABULARY = 40_000


class _Language:
    """Word frequencies follow Zipf's law, as real ones do."""

    def __init__(
        self, chance: random.Random, consonants: str, vowels: str, endings: str, common: str
    ) -> None:
        syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
        self._words = common.split()
        for _ in range(_VOCABULARY // 2):
            root = "".join(chance.choices(syllables, k=chance.randint(1, 3))) + chance.choice(consonants)
            self._words += [root + ending for ending in chance.sample(endings.split(","), 2)]
        self._weights = list(accumulate(1 / rank for rank in range(2, len(self._words) + 2)))
        self._chance = chance

    def words(self, count: int) -> list[str]:
        return self._chance.choices(self._words, cum_weights=self._weights, k=count)

    def paragraph(self) -> str:
        lengths = [self._chance.randint(6, 18) for _ in range(self._chance.randint(2, 6))]
        return " ".join(" ".join(self.words(length)).capitalize() + "." for length in lengths)


def generate(root: Path, notes: int, seed: int) -> None:
    chance = random.Random(seed)
    english = _Language(chance, "bcdfghklmnprstvw", "aeiou", ",s,ed,ing", "the of and to a in is it for with")
    russian = _Language(chance, "бвгдзклмнпрстх", "аеиоу", ",а,ы,ом,ами", "и в не на что с по как")
    earlier: list[str] = []
    for number in range(notes):
        language = russian if number % 5 == 4 else english
        title = " ".join(language.words(chance.randint(2, 5))).capitalize()
        day = date(2024, 1, 1) + timedelta(days=chance.randrange(700))
        parts = [f"---\ndate: {day}\ntags: [{', '.join(language.words(2))}]\n---", f"# {title}"]
        for section in range(1 + min(int(chance.lognormvariate(1.4, 0.9)), 200)):
            parts += [f"## {' '.join(language.words(2))}"] * (section % 3 == 2) + [language.paragraph()]
        parts += [f"See [[{name}]]." for name in chance.sample(earlier, min(len(earlier), 2))]
        shelf = number // _NOTES_IN_A_FOLDER
        folder = root / _CONTEXTS[shelf % len(_CONTEXTS)] / f"shelf-{shelf}"
        folder.mkdir(parents=True, exist_ok=True)
        earlier.append(f"{title} {number}")
        (folder / f"{earlier[-1]}.md").write_text("\n\n".join(parts) + "\n", "utf-8")


def questions_about(root: Path, notes: Sequence[Path], count: int, seed: int) -> list[dict[str, Any]]:
    """Each is a half-remembered line: a few of its words, with one from another note."""
    chance = random.Random(seed)
    questions = []
    for note in chance.sample(notes, min(count, len(notes))):
        line, other = (_longest_line(path) for path in (note, chance.choice(notes)))
        start = chance.randrange(max(len(line) - 10, 1))
        remembered = [word for word in line[start : start + 10] if chance.random() < 0.6]
        text = " ".join(remembered + other[:1])
        questions.append({"q": text, "context": None, "answers": [str(note.relative_to(root))]})
    return questions


def _longest_line(note: Path) -> list[str]:
    words = max(note.read_text("utf-8", "replace").split("\n"), key=len).split()
    return [word.strip(".,") for word in words if word.strip(".,").isalpha()]
