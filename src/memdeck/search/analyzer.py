"""Words and their stems, in English and Russian."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LETTER = rf"[^\W\d_{CJK}]"
WORD = re.compile(rf"{LETTER}+(?:\+\+|#(?![\w#]))?|\d+|[{CJK}]")
LONGEST_WORD = 40
_STRESS_MARK = "\u0301"

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being both but by can could d did do
    does doing during each for from had has have having he her hers him his how i if in into is it its ll m
    many me might much my no nor not of on or our re s she should so some such t than that the their them
    then there these they this those to us ve was we were what when where which while who whom whose why
    will with would you your
    а без бы был была были было быть в вам вас во вот все всех вы где да для до его ее ей ему если есть еще
    же за зачем и из или им их к как какая какие каким какими каких какого какое какой каком какому какую
    каков какова каково каковы кем ко когда кого кому которая которого которое которой котором которые
    который которых кто куда ли либо мне меня мы на над нас не нет ни но о об он она они оно от откуда по
    под почему при про с сколько со так также там то того тоже только том ты у уже чего чем чему что чтобы
    эта эти это этого этой этом этот я""".split()
)


class _Stemmers(threading.local):
    """A stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)
        self.russian = Stemmer.Stemmer("russian", 0)


_stemmers = _Stemmers()


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace(_STRESS_MARK, "")


def fold(text: str) -> str:
    """Keeps the length of a composed text, so positions carry over."""
    return text.replace("İ", "i").lower().replace("ё", "е")


def words(text: str) -> list[str]:
    return WORD.findall(fold(composed(text)))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    stemmer = _stemmers.russian if "а" <= word[0] <= "я" else _stemmers.english
    return str(stemmer.stemWord(word[:LONGEST_WORD])) or word


def meaningful(all_words: list[str]) -> list[str]:
    return [word for word in all_words if word not in STOP_WORDS] or all_words
