import re
import string
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from made_up import KEY_LINES, PASSWORD, TOKEN, key_block, noise
from memdeck.secrets.detectors import _TOKENS, _long_words, personal_spans
from memdeck.secrets.scan import Secret, find_secrets, redact, redact_diff, redact_personal

SHAPED = [
    (TOKEN, "GitHub token"),
    ("github" + f"_pat_{noise(22)}_{noise(59)}", "GitHub token"),
    ("gl" + "pat-" + noise(20), "GitLab token"),
    ("AK" + "IA" + noise(16, string.ascii_uppercase + "234567"), "AWS key"),
    ("sk" + f"-proj-{noise(20)}_{noise(40)}", "API key"),
    ("sk" + "-" + noise(48), "API key"),
    ("sk" + f"-ant-api03-{noise(40)}-{noise(50)}", "Anthropic key"),
    ("AI" + "za" + noise(35), "Google key"),
    ("h" + "f_" + noise(34), "Hugging Face token"),
    ("np" + "m_" + noise(36), "npm token"),
    ("123456789" + ":AA" + noise(33), "Telegram bot token"),
    ("xo" + "xb-1234567890-" + noise(24), "Slack token"),
    ("sk" + "_live_" + noise(24), "Stripe key"),
    (f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}", "JSON web token"),
    (key_block(), "private key"),
    (key_block().partition("\n")[0], "private key"),
    (key_block().rpartition("\n")[0], "private key"),
    (key_block().replace("\n", "\\n"), "private key"),
]
MIXED = "Qw3" + "rty!9"
LABELLED = [
    ("export API_TOKEN={}", noise(8, string.ascii_lowercase)),
    ('export API_TOKEN="{}"', noise(24)),
    ("AWS_SECRET_ACCESS_KEY={} make deploy", noise(20) + "/+" + noise(18)),
    ("STRIPE_KEY={}", noise(24)),
    ("DB_PASS={}", PASSWORD),
    ("PGPASSWORD={} psql", PASSWORD),
    ("API_TOKEN_GITHUB={}", noise(24)),
    ("| password | {} |", noise(24)),
    ("<password>{}</password>", noise(24)),
    ("Authorization: Bearer {}", noise(300)),
    ("curl -H 'Authorization: Bearer {}' localhost", noise(12, string.hexdigits)),
    ('{{"Authorization": "Basic {}"}}', noise(22) + "=="),
    ('password = "{}"', "correct horse " + PASSWORD),
    ("password: {}", PASSWORD),
    ("password: {}\r\nuser: ann", PASSWORD),
    ("**Password:** `{}`", PASSWORD),
    ("The Wi-Fi password is {}.", MIXED),
    ("The password for the staging box is {}, I think", MIXED),
    ("пароль: {}", "рома" + "шка"),
    ("Мой пароль от почты — {}, запомни", MIXED),
    ("логин ann, пароль {}", MIXED),
    ("Токен бота: {}", noise(30)),
    ("ключ API: {}", noise(14)),
    ('{{"apiKey": "{}", "region": "eu"}}', noise(32)),
    ('{{\\"client_secret\\": \\"{}\\"}}', noise(32)),
    ("İİİ token: {}", noise(200)),
    ("postgres://ann:{}@db.internal/app", "p@" + PASSWORD),
    ("[feed](https://host/feed?access_token={}&page=2)", noise(32)),
    ("login --password {} --verbose", MIXED),
    ("mysql -u root -p{} shop", MIXED),
]
HARMLESS = [
    "export API_TOKEN=$TOKEN",
    'export API_TOKEN="${VAULT_TOKEN}"',
    "export API_TOKEN=$(pass show api)",
    "export API_TOKEN=…",
    "API_KEY=your_api_key_here",
    "API_KEY=<paste it>",
    "GITHUB_TOKEN=" + "gh" + "p_" + "x" * 36,
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "Authorization: Bearer <token>",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    'password = os.environ["DB_PASSWORD"]',
    "password = settings.db_password",
    "password: string;",
    "PASSWORD_MIN_LENGTH=128 TOKEN_URL=https://host/v2/oauth2",
    "password: ********",
    "Password: see the family vault",
    "Password: 1Password",
    "Password policy: strict",
    "The password is stored in the keychain.",
    "The password is base64-encoded.",
    "Пароль: в менеджере паролей",
    "Пароль должен быть не короче 12 символов.",
    "Ключ: понять, чего хочет клиент",
    "The secret: practise every day.",
    "max_tokens = 4096, token: 12",
    "Second pass: done. PWD=/srv/app",
    "postgres://user:password@localhost/db and https://host:8080/@ann",
    "proxy_pass https://host/site1;",
    '<input type="password" pattern="[0-9]{4}">',
    "[Password Protection](https://host/user3962/plugin)",
    "task-management-for-very-busy-people, npm_config_registry, hf_hub_download",
    f"commit {noise(40, '0123456789abcdef')}, public key: {noise(44)}",
]


@pytest.mark.parametrize("number", range(len(SHAPED)))
def test_a_token_is_found_exactly_by_its_shape(number):
    value, kind = SHAPED[number]
    assert find_secrets(f"Вот\nон: ({value}).") == [Secret(9, 9 + len(value), 2, kind)]


@pytest.mark.parametrize(("line", "value"), LABELLED, ids=[line for line, _ in LABELLED])
def test_a_value_is_found_exactly_by_its_label(line, value):
    masked = redact(line.format(value))
    assert masked == line.format("[redacted]")
    assert find_secrets(masked) == []


@pytest.mark.parametrize("line", HARMLESS)
def test_placeholders_references_and_prose_are_left_alone(line):
    assert find_secrets(line) == []


def test_lines_keep_their_numbers():
    text = f"one\n{key_block()}\nexport GH_TOKEN={TOKEN}\n"
    assert [(s.line, s.kind) for s in find_secrets(text)] == [(2, "private key"), (16, "GitHub token")]
    assert redact(text).split("\n")[15] == "export GH_TOKEN=[redacted]"


def test_a_diff_shows_no_part_of_a_key():
    removed = "\n".join(f"-{line}" for line in key_block().split("\n"))
    masked = redact_diff(f"@@ -1 +1 @@\n{removed}\n@@ -9 +9 @@\n {KEY_LINES[3]}\n+kept")
    assert (
        masked.split()
        == "@@ -1 +1 @@ -[redacted] - - - - - - - - - - - - - @@ -9 +9 @@ [redacted] +kept".split()
    )


@pytest.mark.parametrize(
    "value",
    [
        "ann.lee+work@mail.example.org",
        "иван@почта.рф",
        "+7 (916) 123-45-67",
        "8 916 123 45 67",
        "+44 20 7946 0958",
        "(415) 555-0132",
        "4111 1111 1111 1111",
        "4111" + "1111" * 3,
        "DE89 3704 0044 0532 0130 00",
        "112-233-445 95",
    ],
)
def test_personal_data_is_taken_out(value):
    assert redact_personal(f"Write it down: {value}.") == "Write it down: [redacted]."


def test_dates_versions_and_remotes_are_not_personal():
    text = "2026-03-02 14:30, 1.22.333, 192.168.100.200, 20260301090000, 1 000 000, git@host.org:a/b, x@1.2.3"
    assert redact_personal(text) == text
    assert redact_personal("паспорт 4509 123456") == "паспорт [redacted]"


PIECES = [
    "password",
    "TOKEN",
    "пароль",
    "_",
    ": ",
    "=",
    " ",
    "\n",
    '"',
    "'",
    "**",
    "İ",
    ".",
    ")",
    "\\n",
    MIXED,
]


@given(st.lists(st.sampled_from([*PIECES, TOKEN, "://a:", "@b", "?"]), max_size=12).map("".join))
def test_findings_are_in_order_and_never_empty(text):
    edges = [edge for secret in find_secrets(text) for edge in secret[:2]]
    assert edges == sorted(edges)
    assert all(secret.start < secret.end <= len(text) for secret in find_secrets(text))
    assert redact(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "unit", ["token=", "password for ", "eyJ-.eyJ", "://a:", "a@", "1 ", "authorization:", key_block([])[:32]]
)
def test_a_secret_and_an_address_are_found_after_a_flood(unit):
    text = f"{unit * (200_000 // len(unit))}\n\n.\n{TOKEN} of ann@example.com"
    assert redact_personal(redact(text)).endswith(".\n[redacted] of [redacted]")


@given(
    st.lists(st.sampled_from([*PIECES[:3], " ", "\n", ". "]), max_size=6).map("".join),
    st.sampled_from(["\r\n", "\r"]),
)
def test_a_token_is_found_exactly_whatever_surrounds_it(words, line_end):
    text = f"{words}\n\n{TOKEN}\n\n{words}".replace("\n", line_end)
    assert [text[secret.start : secret.end] for secret in find_secrets(text)] == [TOKEN]


PERSONAL = ["ann@example.com", "+7 912 345-67-89", "4111 1111 1111 1111", "DE89 3704 0044 0532 0130 00"]


@given(st.lists(st.sampled_from([*"0189+-.() @aZ\n٣", "DE", "phone ", "инн ", *PERSONAL])).map("".join))
def test_personal_spans_lie_within_any_text(text):
    assert all(0 <= start < end <= len(text) for start, end, _ in personal_spans(text))
    assert redact_personal(text).count("\n") == text.count("\n")


@given(st.lists(st.sampled_from([*PERSONAL, "call", "звонок", "2026-12-25", "1.0.21"])))
def test_personal_data_goes_and_the_words_around_it_stay(words):
    expected = ["[redacted]" if word in PERSONAL else word for word in words]
    assert redact_personal(", ".join(words)) == ", ".join(expected)


def test_plain_text_costs_no_compiled_pattern():
    program = (
        "import re, memdeck.vault.machine, hashlib; re.purge()\n"
        "from memdeck.secrets.scan import redact\n"
        "redact('Call M. about the guide. Позвонить М.'); print(len(re._cache))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "0\n"


@pytest.mark.parametrize("pattern", [pattern for _, _, pattern in _TOKENS])
@settings(max_examples=5)
@given(data=st.data())
def test_the_quick_check_for_long_words_lets_every_token_through(pattern, data):
    token = data.draw(st.from_regex(re.compile(pattern, re.ASCII), fullmatch=True))
    assert _long_words(f"ключ «{token}»") == token
