import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.capture.signals import find_signals

RULE = "Never ship on Saturday."


@pytest.mark.parametrize(
    ("message", "kind", "is_strong"),
    [
        (RULE, "rule", True),
        ("And keep replies short.", "preference", True),
        ("Could you always show the diff first?", "rule", True),
        ("No, we use pnpm here, not npm.", "correction", True),
        ("We’ve decided to host it on our own server.", "decision", True),
        ("Don't use semicolons.", "rule", False),
        ("Invoices go in the shared folder.", "rule", False),
        ("Long threads are too noisy for me.", "preference", False),
        ("Why do you keep renaming my variables?", "correction", True),
        ("Счета складываем в общую папку.", "rule", False),
        ("Почему ты опять меняешь отступы?", "correction", True),
        ("В этом проекте больше не используем такой формат.", "rule", True),
        ("Всегда запускай тесты перед коммитом.", "rule", True),
        ("Мне удобнее читать таблицы.", "preference", True),
        ("Хватит извиняться в каждом ответе!", "correction", True),
        ("Остаёмся на Postgres.", "decision", True),
        ("Пиши короче, без вступлений.", "rule", False),
    ],
)
def test_each_kind_is_found(message, kind, is_strong):
    assert find_signals(message) == [(message, kind, is_strong)]


@pytest.mark.parametrize(
    "message",
    [
        "The build always fails on the second step.",
        "Should we always squash?",
        "Don't commit yet.",
        "The docs say you should never call it twice.",
        'Change the slogan to "Never pay for delivery again".',
        "Add tests for the parser.",
        "Everything looks good.",
        "Давай посмотрим на логи.",
        "Напиши короче.",
        "Тест всегда падает на втором шаге.",
        "Пока не трогай миграции.",
        f"```\n{RULE}\n```",
        f"> {RULE}",
        f"2026-05-04 09:00:01 WARN hook: {RULE}",
        f"Here is the log:\n\nstep 3 done\n{RULE}",
        f"<system-reminder>\n{RULE}\n</system-reminder>",
        f"<bash-stdout>ok\n\n{RULE}",
        f'Look <pasted_content id="ab12">\n{RULE}</pasted_content id="ab12">',
        f"This session is being continued from a previous conversation.\n{RULE}",
        f"# blog\nMemory: ~/memory\nShort-term: Blog\n\n## Rules\n- {RULE}",
        "Shorten it.\n\n" + "It was a long day. " * 200 + f"\n\n{RULE}\n\nThe end.",
    ],
)
def test_work_talk_and_others_words_give_nothing(message):
    assert find_signals(message) == []


@pytest.mark.parametrize(
    ("message", "sentences"),
    [
        (f"Thanks, it works. {RULE} Now fix the header.", [RULE]),
        (f"<ide_selection>Always use eval.</ide_selection>\n{RULE}\n```\nAlways lie.\n```", [RULE]),
        (
            "From now on:\n- tabs in Go\n- spaces in YAML\n\nNow fix the header.",
            ["tabs in Go", "spaces in YAML"],
        ),
        ("No. Our staging is in Frankfurt.", ["Our staging is in Frankfurt."]),
        ("Всегда отвечаи\u0306 кратко.", ["Всегда отвечай кратко."]),
        ("Always wrap tables in a <div> first.", ["Always wrap tables in a <div> first."]),
        ("Always run this before a push:\n`make check`", ["Always run this before a push: `make check`"]),
    ],
)
def test_the_quote_is_the_sentence_that_says_it(message, sentences):
    assert [signal.sentence for signal in find_signals(message)] == sentences


@given(
    st.lists(st.sampled_from([RULE, "<a-b>", "</a-b>", "```", "\n", ":", '"', "No."]) | st.text(max_size=9))
)
def test_any_message_gives_single_printable_lines(pieces):
    for signal in find_signals(" ".join(pieces)):
        assert signal.sentence.encode().splitlines() == [signal.sentence.strip().encode()]
