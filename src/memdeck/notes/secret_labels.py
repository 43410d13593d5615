"""Secrets that are known by what stands before them: `API_TOKEN=…`, `Bearer …`, "пароль от почты: …"."""

import re
from collections.abc import Iterator

from memdeck.notes.secret_values import is_code, is_placeholder, is_plain_word, looks_made_up, looks_random

_LABELS = {
    "password": ("pass", "pwd", "парол"),
    "token": ("token", "bearer", "authorization", "токен"),
    "secret": ("secret", "credential", "секрет"),
    "key": ("key", "ключ"),
}
_ENDINGS = {
    "pass": ("", "word", "wd", "phrase", "code"),
    "парол": ("ь", "ем"),
    "credential": ("", "s"),
    "токен": ("", "ом"),
    "ключ": ("", "ом"),
}
# A bare "key" is as often a dictionary's, a keyboard's or a public one.
_SECRET_KEYS = tuple(
    "api secret access private auth account master signing encryption license licence service admin "
    "апи секретный приватный доступа".split()
)
_SCHEMES = ("basic ", "token ", "oauth ", "apikey ", "api-key ", "bot ")
_AFTER_LABEL = (
    r"(?P<suffix>_(?:base|prod|production|dev|test|live|staging|new|old|value|\d\d?)\b|\d\b)?"
    r"(?P<whose> (?:for|to|of|on|от|для|к|на|у|из|в)(?: [\w.@'-]{1,40}+){1,4}?"
    r"|(?P<next_word> [\w.-]{1,30}+(?=:(?!//))))??"
    r"[\\\"'`*\]]{0,3}+"
    r"(?:[ \t]{0,20}+(?P<sign>:=|=>|::|[:=])(?:\*\*(?= ))?[ \t]{0,20}+"
    r"| (?P<verb>is now|is|was|это|теперь|такой|[—–-]):? |(?<=\w) (?=[\"'`«]?[^\s\d]{0,60}+\d))"
    r"(?:\\?[\"“](?P<double>[^\"”\n]{1,300}?)\\?[\"”]|'(?P<single>[^'\n]{1,300}+)'"
    r"|`(?P<ticked>[^`\n]{1,300}+)`|«(?P<angled>[^»\n]{1,300}+)»|[\"'`]?(?P<bare>[^\s\"'`]{1,80}+))"
)
# A value is judged by its start, or a text of nothing but labels would be read over and over.
_REST_OF_VALUE = r"[^\s\"'`]*+"


def labelled_spans(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    for kind, cues in _LABELS.items():
        for cue in cues:
            start = lowered.find(cue)
            while start >= 0:
                end = start + len(cue)
                if (label_end := _label_end(lowered, cue, start)) and (
                    span := _value_after(text, lowered, kind, start, label_end)
                ):
                    yield *span, kind
                    end = span[1]
                start = lowered.find(cue, end)


def _label_end(lowered: str, cue: str, start: int) -> int | None:
    """None where the cue is part of another word, as in "passage" and "bypass"."""
    before = lowered[max(start - 1, 0) : start]
    for ending in _ENDINGS.get(cue, ("",)):
        end = start + len(cue + ending)
        if lowered.startswith(cue + ending, start) and not lowered[end : end + 1].isalpha():
            return None if cue + ending in ("pass", "ключ") and before.isalpha() else end
    return None


def _value_after(text: str, lowered: str, kind: str, start: int, end: int) -> tuple[int, int] | None:
    label = lowered[start:end]
    in_capitals = text[start:end].isupper() and text[start - 1 : start] == "_"
    around = lowered[max(start - 12, 0) : start].rstrip("_- "), lowered[end : end + 9].lstrip("_- ")
    is_named = kind != "key" or around[0].endswith(_SECRET_KEYS) or around[1].startswith(("api", "доступа"))
    if not is_named and (around[0].endswith(("public", "pub")) or not (in_capitals or label != "key")):
        return None
    if label == "authorization":
        return _credentials(text, lowered, end)
    found = re.compile(_AFTER_LABEL).match(lowered, end)
    if not found or not found.lastgroup:
        return None
    first, last = found.span(found.lastgroup)
    is_quoted = found.lastgroup != "bare"
    in_address = _is_in_address(text, start)
    if not is_quoted:
        first, last = _trimmed(text, first, last, in_address=in_address)
    value = text[first:last]
    if is_placeholder(value) or (not is_quoted and is_code(value)):
        return None
    is_assigned = bool(found["sign"]) and not found["whose"]
    if not is_named:
        is_secret = len(value) >= 20 and looks_random(value)
    elif in_capitals and is_assigned and found["sign"] == "=" and label != "pwd":
        is_secret = len(value) >= 6 and not is_plain_word(value) and (kind == "password" or " " not in value)
    elif kind != "password":
        is_secret = len(value) >= (8 if is_assigned else 16) and looks_random(value)
    elif label in ("pass", "pwd") or not (found["sign"] or found["verb"]):
        is_secret = (bool(found["sign"]) or label != "pass") and len(value) >= 6 and looks_made_up(value)
    else:
        ends_line = not text[last : last + 40].partition("\n")[0].strip(" \r.\"'")
        stands_alone = not found["next_word"] and (is_quoted or (bool(found["sign"]) and ends_line))
        is_secret = len(value) >= 4 and (looks_made_up(value) or (stands_alone and not is_plain_word(value)))
    if not is_secret:
        return None
    if not is_quoted and last > found.end() - 4 and (rest := re.compile(_REST_OF_VALUE).match(text, last)):
        return _trimmed(text, first, rest.end(), in_address=in_address)
    return first, last


def _credentials(text: str, lowered: str, end: int) -> tuple[int, int] | None:
    """What an Authorization header carries, after its scheme if it has one."""
    pattern = rf"[\\\"'\]]{{0,3}} ?[:=] ?[\\\"']{{0,2}}(bearer |{'|'.join(_SCHEMES)})?([\w.~+/=-]{{8,}}+)"
    found = re.compile(pattern, re.ASCII).match(lowered, end)
    if not found:
        return None
    first, last = _trimmed(text, *found.span(2), in_address=False)
    value = text[first:last]
    is_secret = looks_random(value) or (bool(found[1]) and len(value) >= 16)
    return (first, last) if is_secret and not is_placeholder(value) and not is_code(value) else None


def _is_in_address(text: str, start: int) -> bool:
    name = text[max(start - 30, 0) : start].rstrip("abcdefghijklmnopqrstuvwxyz_-")
    return name.endswith(("?", "&"))


def _trimmed(text: str, first: int, last: int, *, in_address: bool) -> tuple[int, int]:
    """Without the punctuation of the sentence, the emphasis or the address around it."""
    value = text[first:last]
    for separator in ("&", ")", "#") if in_address else ("\\n",):
        value = value.partition(separator)[0]
    value = value.rstrip(".,;:\\") if not value.endswith("...") else value
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing)
    if value.startswith("**") and value.endswith("**") and value.strip("*"):
        return first + 2, first + len(value) - 2
    return first, first + len(value)
