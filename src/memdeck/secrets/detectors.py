"""The detectors: each yields the start, end and kind of what it finds in a text.

A secret is found by its shape (a provider's prefix, a key block, a password in a URL) or by the label
before it (`API_TOKEN=…`, "пароль от почты: …"). Placeholders, variables, code and plain words are skipped.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

# A token starts a word, or follows an escaped line end or "=" in pasted JSON or a URL.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\n)|(?<=%3D))"
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----|(?:(?:[\s>]|\\n)++[A-Za-z0-9+/=]{16,}+)*+)"
)

# The kind, substrings to look for first, and the pattern, which is compiled only if one is found.
_TOKENS = (
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("GitHub token", ("github_pat_",), r"github_pat_\w{20,}"),
    ("GitLab token", ("glpat-", "gldt-", "glrt-"), r"gl(?:pat|dt|rt)-[\w-]{16,}(?:\.\w\w\.\w+)?"),
    ("AWS key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("Anthropic key", ("sk-ant-",), r"sk-ant-[\w-]{16,}"),
    ("API key", ("sk-",), r"sk-(?:(?:proj|svcacct|admin|or-v1|live|test)-[\w-]{16,}|[A-Za-z0-9]{20,}[\w-]*)"),
    ("API key", ("gsk_", "xai-", "pplx-", "r8_"), r"(?:gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{32,}"),
    ("Google key", ("AIza", "GOCSPX-", "ya29."), r"(?:AIza|GOCSPX-|ya29\.)[\w-]{24,}"),
    ("Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{24,}"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{24,}"),
    ("PyPI token", ("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    ("Slack token", ("xox", "xapp-"), r"(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{12,}"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("SendGrid key", ("SG.",), r"SG\.[\w-]{16,32}\.[\w-]{30,}"),
    ("DigitalOcean token", ("_v1_",), r"do[opr]_v1_[a-f0-9]{40,}"),
    ("Docker token", ("dckr_pat_",), r"dckr_pat_[\w-]{20,}"),
    ("Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    ("Yandex token", ("y0_", "AQVN"), r"(?:y0_|AQVN)[\w-]{32,}"),
    ("age key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    ("JSON web token", (".eyJ",), r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
)
_SHORTEST_TOKEN = 18
_TOKEN_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
"""No pattern above may match a shorter text, or another character."""
_TOKEN_ALPHABET_AS_X = bytes(ord("x" if code in _TOKEN_ALPHABET else " ") for code in range(256))
# Here the secret is the group, and what surrounds it stays.
_SURROUNDED = (
    ("Telegram bot token", ":AA", r"(?<!\d)(\d{6,12}:AA[\w-]{28,})"),
    ("webhook address", "hooks.slack.com/", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})"),
    ("webhook address", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})"),
    ("password", "@", r"://[^\s:/@]{0,100}+:([^\s/\"'`]{3,200})@[\w\[]"),
    ("token", "@", r"https?://([A-Za-z0-9]{32,200}+)@\w"),
    ("password", "curl ", r" (?:-u|--user) [\"']?[\w.@-]{1,100}+:([^\s\"'`]{4,})"),
    ("password", "sshpass ", r"sshpass -p ?[\"']?([^\s\"'`]{4,})"),
    ("password", "mysql", r"mysql\w{0,5} [^\n]{0,120}?(?<= )-p[\"']?([^\s\"'`]{4,})"),
)


def shaped_spans(text: str) -> Iterator[tuple[int, int, str]]:
    if "PRIVATE KEY" in text:
        for found in re.finditer(_KEY_BLOCK, text):
            yield *found.span(), "private key"
    long_words = _long_words(text)
    for kind, cues, pattern in _TOKENS if long_words else ():
        if any(map(long_words.__contains__, cues)):
            for found in re.finditer(_START + pattern, text, re.ASCII):
                if not _is_dummy_token(found[0]):
                    yield *found.span(), kind
    for kind, cue, pattern in _SURROUNDED:
        if cue in text:
            for found in re.finditer(pattern, text):
                if not (_is_placeholder if kind == "password" else _is_dummy_token)(found[1]):
                    yield *found.span(1), kind


def _long_words(text: str) -> str:
    """The parts of a text that are long enough to be a token. Only they are searched for the many cues."""
    data = text.encode(errors="replace")
    shape, words, end = data.translate(_TOKEN_ALPHABET_AS_X) + b" ", [], 0
    while (start := shape.find(b"x" * _SHORTEST_TOKEN, end)) >= 0:
        end = shape.find(b" ", start)
        words.append(data[start:end])
    return b" ".join(words).decode()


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
    r"(?:_(?:base|prod|production|dev|test|live|staging|new|old|value|\d\d?)\b|\d\b"
    r"|(?P<suffix>_(?!(?:id|url|uri|file|path|name|hash|sha|type|endpoint|arn))[a-z]{2,20}+))?"
    r"(?P<whose> (?:for|to|of|on|от|для|к|на|у|из|в)(?: [\w.@'-]{1,40}+){1,4}?"
    r"|(?P<next_word> [\w.-]{1,30}+(?=:(?!//))))??"
    r"[\\\"'`*\]]{0,3}+"
    r"(?:[ \t]{0,20}+(?P<sign>:=|=>|::|[:=])(?:\*\*(?= ))?[ \t]{0,20}+"
    r"|(?P<markup>>| {1,20}+\| {1,20}+|:\r?\n[ \t]{0,20}+)"
    r"| (?P<verb>is now|is|was|это|теперь|такой|[—–-]):? |(?<=\w) (?=[\"'`«]?[^\s\d]{0,60}+\d))"
    r"(?:\\?[\"“](?P<double>[^\"”\n]{1,300}?)\\?[\"”]|'(?P<single>[^'\n]{1,300}+)'"
    r"|`(?P<ticked>[^`\n]{1,300}+)`|«(?P<angled>[^»\n]{1,300}+)»|[\"'`]?(?P<bare>[^\s\"'`]{1,80}+))"
)
# Only a value's start is checked, or a text made only of labels would take quadratic time.
_REST_OF_VALUE = r"[^\s\"'`]*+"


class _Label(NamedTuple):
    word: str
    kind: str
    is_variable: bool
    is_vague: bool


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
    if lowered[start:end] == "authorization":
        return _credentials(text, lowered, end)
    label = _label_at(text, lowered, kind, start, end)
    found = label and re.compile(_AFTER_LABEL).match(lowered, end)
    if not (label and found and found.lastgroup):
        return None
    first, last = found.span(found.lastgroup)
    is_quoted, in_url = found.lastgroup != "bare", _is_in_url(text, start)
    if not is_quoted:
        first, last = _trimmed(text, first, last, in_url=in_url)
    value = text[first:last]
    is_exported = "export " in lowered[max(start - 40, 0) : start] and text[first - 1] == "="
    if _is_placeholder(value) or (not is_quoted and not is_exported and _is_code(value)):
        return None
    following = text[last : last + 40].partition("\n")[0].strip(" \r.\"'")
    stands_alone = is_quoted or (bool(found["sign"]) and (not following or following[0] in "(#"))
    if not _is_secret(label, found, value, stands_alone=stands_alone):
        return None
    if not is_quoted and last > found.end() - 4 and (rest := re.compile(_REST_OF_VALUE).match(text, last)):
        return _trimmed(text, first, rest.end(), in_url=in_url)
    return first, last


def _label_at(text: str, lowered: str, kind: str, start: int, end: int) -> _Label | None:
    word = lowered[start:end]
    is_variable = text[start:end].isupper() and text[max(start - 2, 0) : start].endswith(("_", "PG"))
    before, after = lowered[max(start - 12, 0) : start].rstrip("_- "), lowered[end : end + 9].lstrip("_- ")
    if kind != "key" or before.endswith(_SECRET_KEYS) or after.startswith(("api", "доступа")):
        return _Label(word, kind, is_variable, is_vague=False)
    if before.endswith(("public", "pub")) or (word == "key" and not is_variable):
        return None
    return _Label(word, kind, is_variable, is_vague=True)


def _is_secret(label: _Label, found: re.Match[str], value: str, *, stands_alone: bool) -> bool:
    """The vaguer the label, the longer and more random the value must be."""
    sign = found["sign"]
    if label.is_vague or found["suffix"] or found["markup"]:
        return len(value) >= 16 and _looks_random(value)
    if label.is_variable and sign == "=" and label.word != "pwd" and not found["whose"]:
        if label.kind == "password":
            return len(value) >= 4 and not _is_plain_word(value)
        return len(value) >= 6 and not _is_plain_word(value) and " " not in value
    if label.kind != "password":
        shortest = 16 if not sign else 12 if found["whose"] else 8
        is_unbroken = bool(sign) and len(value) >= 24 and value.isascii() and value.isalnum()
        return len(value) >= shortest and (_looks_random(value) or is_unbroken)
    if label.word in ("pass", "pwd") or not (sign or found["verb"]):
        return (bool(sign) or label.word != "pass") and len(value) >= 6 and _looks_like_password(value)
    may_be_a_word = stands_alone and not found["next_word"] and not _is_plain_word(value)
    return len(value) >= 4 and (may_be_a_word or _looks_like_password(value))


def _credentials(text: str, lowered: str, end: int) -> tuple[int, int] | None:
    """What an Authorization header carries, after its scheme if it has one."""
    pattern = rf"[\\\"'\]]{{0,3}} ?[:=] ?[\\\"']{{0,2}}(bearer |{'|'.join(_SCHEMES)})?([\w.~+/=-]{{8,}}+)"
    found = re.compile(pattern, re.ASCII).match(lowered, end)
    if not found:
        return None
    first, last = _trimmed(text, *found.span(2), in_url=False)
    value = text[first:last]
    is_secret = _looks_random(value) or (bool(found[1]) and len(value) >= 10)
    return (first, last) if is_secret and not _is_placeholder(value) and not _is_code(value) else None


def _is_in_url(text: str, start: int) -> bool:
    name = text[max(start - 30, 0) : start].rstrip("abcdefghijklmnopqrstuvwxyz_-")
    return name.endswith(("?", "&"))


def _trimmed(text: str, first: int, last: int, *, in_url: bool) -> tuple[int, int]:
    """Without the punctuation of the sentence, the emphasis or the URL around it."""
    value = text[first:last]
    for separator in ("&", ")", "#") if in_url else ("\\n", "</"):
        value = value.partition(separator)[0]
    value = value.rstrip(".,;:\\") if not value.endswith("...") else value
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing)
    if value.startswith("**") and value.endswith("**") and value.strip("*"):
        return first + 2, first + len(value) - 2
    return first, first + len(value)


_PLACEHOLDER_WORDS = frozenset(
    "your yours example placeholder changeme redacted dummy sample todo insert replace paste here "
    "ваш ваша твой свой пример сюда скрыт скрыто".split()
)
_LABEL_WORDS = frozenset(
    "password passwd pass pwd passphrase secret token key api apikey access auth my the some new old user "
    "mypassword mysecret mytoken db value string пароль токен ключ секрет мой новый".split()
)
_PLAIN_WORDS = frozenset(
    "true false null none undefined string text number boolean bytes optional required unknown empty blank "
    "hidden changed reset rotated expired forgotten same unchanged default wrong correct invalid incorrect "
    "missing needed saved stored enabled disabled strong weak manager keychain bitwarden 1password keepass "
    "keepassxc lastpass vault below above later "
    "есть нужен пусто пустой прежний старый забыл забыла забыт изменён изменен сменил сменила сменить "
    "обязателен обязательно неизвестен неверный верный строка ниже выше".split()
)
_REFERENCE = (
    r"\$(?:[{(]|env:|[A-Z_][A-Z0-9_]*$|[A-Za-z_]+$)|%\w+%$|%[(s]|\{\{|[~.]{0,2}/[\w.-]+(?:/|$)|\w+://"
)

_TERM_OR_DATE = (
    r"(?i)\d+[-–][^\W\d]+|\d\d?[-–]\d\d|\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}|(?:19|20)\d\d"
    r"|(?:base|sha-?|md|argon|pbkdf|aes-?|utf-?|oauth)\d{1,3}(?:id)?(?:-[^\W\d]+)?"
)


def _is_dummy_token(value: str) -> bool:
    """A token's prefix followed by x's, zeros or a request to fill it in."""
    return not value[-12:].strip("xX0*_-") or _has_placeholder_word(value)


def _is_placeholder(value: str) -> bool:
    words = _words(value)
    return (
        not value.strip("xXхХ*•·#_-.?=~ ")
        or value[0] + value[-1] in ("<>", "[]", "{}", "()")
        or value.startswith(("[[", "[redacted", "<", "!["))
        or "..." in value
        or "…" in value
        or "xxxx" in value.lower()
        or "****" in value
        or re.match(_REFERENCE, value) is not None
        or _has_placeholder_word(value)
        or all(word in _LABEL_WORDS for word in words)
    )


def _is_code(value: str) -> bool:
    """A call, a subscript, an attribute or a variable's name, where an unquoted value could stand."""
    if "](" in value or re.match(r"[A-Za-z_][A-Za-z_.]*+(?:[(\[<]|(?:64|32|256)\w*+\()", value):
        return True
    if re.fullmatch(r"[A-Za-z_]++(?:\??\.[A-Za-z_]++\d?)++!?|[A-Z]++(?:_[A-Z]++\d?)++", value):
        return True
    return re.fullmatch(r"[a-z_][A-Za-z_]*", value) is not None and value.lower().endswith(
        ("password", "token", "secret", "key", "hash", "input", "field", "str")
    )


def _is_plain_word(value: str) -> bool:
    return value.lower() in _PLAIN_WORDS or not any(map(str.isalnum, value))


def _looks_like_password(value: str) -> bool:
    """True for a typical password, false for an ordinary word."""
    if " " in value or _is_plain_word(value) or re.fullmatch(_TERM_OR_DATE, value):
        return False
    has_symbol = any(sign in value.rstrip("!?*") for sign in "!@#$%^&*+=")
    return (
        any(map(str.isdigit, value)) or (has_symbol and any(map(str.isalpha, value))) or _looks_random(value)
    )


def _looks_random(value: str) -> bool:
    """True for a generated token, false for a name or a number."""
    if not value.isascii() or " " in value or not any(map(str.isalpha, value)):
        return False
    digits = sum(map(str.isdigit, value))
    case_changes = sum(first.islower() and second.isupper() for first, second in pairwise(value))
    return digits >= 2 or (digits == 1 and len(value) >= 12) or case_changes >= max(3, len(value) // 6 + 1)


def _has_placeholder_word(value: str) -> bool:
    return not _PLACEHOLDER_WORDS.isdisjoint(_words(value)) or value.lower().startswith("your")


def _words(value: str) -> list[str]:
    return value.lower().replace("_", " ").replace("-", " ").split()


_EMAIL = r"(?<![\w.+%-])[\w.+%-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}+(?![\w-]|:[\w~/])"
_NUMBER_START = r"(?<![\w+./=-])"
_NUMBER_END = r"(?![\w-]|\.\d)"
_NAMED_NUMBER = (
    r"(?i)\b(?:phone|tel|mobile|passport|ssn|тел|телефон\w{0,2}|паспорт\w{0,2}|снилс|инн|полис|сч[её]т)\b"
    r"(?: number| no| номер| серия| is)?[ .:№#—-]{1,4}(\(?\d(?:[ ()№-]{0,3}\d){6,19})(?!\d)"
)


def _digits(number: str) -> list[int]:
    return [int(sign) for sign in number if sign.isdecimal()]


def _is_card(number: str) -> bool:
    digits = _digits(number)[::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_iban(number: str) -> bool:
    signs = number.replace(" ", "")
    return int("".join(str(int(sign, 36)) for sign in signs[4:] + signs[:4])) % 97 == 1


_NUMBERS: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("card number", r"[2-6]\d{3}(?:[ -]\d{4}){3}", bool),
    ("card number", r"[2-6]\d{14,18}|3\d{3}[ -]\d{6}[ -]\d{5}", _is_card),
    ("account number", r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?", _is_iban),
    ("phone number", r"\+[1-9](?:[ ().-]{0,2}\d){8,14}", bool),
    ("phone number", r"8[ -]?\(?[3489]\d\d\)?[ -]?\d{3}[ -]?\d\d[ -]?\d\d", bool),
    ("phone number", r"\(\d{3}\) ?\d{3}[ -]\d\d-?\d\d|\d{3}([.-])\d{3}\1\d{4}", bool),
    ("identity number", r"\d{3}-\d\d-\d{4}|\d{3}-\d{3}-\d{3}[ -]\d\d", bool),
)


def personal_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """E-mail addresses, and phone, card, account and identity numbers."""
    if "@" in text:
        for found in re.finditer(_EMAIL, text):
            if not found[0].startswith("git@") and not found[0].endswith((".png", ".jpg", ".service")):
                yield *found.span(), "e-mail address"
    if not any(digit in text for digit in "0123456789"):
        return
    for kind, pattern, is_valid in _NUMBERS:
        for found in re.finditer(f"{_NUMBER_START}(?:{pattern}){_NUMBER_END}", text):
            if is_valid(found[0]):
                yield *found.span(), kind
    for found in re.finditer(_NAMED_NUMBER, text):
        if not re.match(r"\d{4}-\d\d-\d\d\b", found[1]):
            yield *found.span(1), "personal number"
