import pytest

from support import memdeck


def command(words):
    name = "<command-message>w</command-message>\n<command-name>/w</command-name>"
    return f"{name}\n<command-args>{words}</command-args>"


def filed(talks):
    return {item.text: item.context for item in talks.items()}


def test_capture_follows_the_persons_switch_across_runs(talks):
    talks.say("Never ship on Saturday.", command("coach"))
    talks.capture()
    talks.say(command("typo"), "Never book two clients in a row.", command("-"), "Always use rem units.")
    talks.say("Always write alt text.", session="s2")
    talks.capture()
    assert filed(talks) == {
        "Never ship on Saturday.": "blog",
        "Never book two clients in a row.": "coaching",
        "Always use rem units.": "blog",
        "Always write alt text.": "blog",
    }


@pytest.mark.parametrize("typed", ["$w blog", "$memdeck-w blog and go on", "[$w](/skills/w/SKILL.md) blog"])
def test_a_switch_in_codex_is_followed_through_a_rename(talks, typed):
    talks.rollout(typed)
    talks.capture()
    memdeck("context", "rename", "blog", "site")
    talks.rollout("Never ship on Saturday.")
    talks.capture()
    assert filed(talks) == {"Never ship on Saturday.": "site"}


def test_a_switch_counts_outside_every_context(talks):
    talks.say(command("coaching"), "Never ship on Saturday.", where="elsewhere")
    talks.capture()
    assert filed(talks) == {"Never ship on Saturday.": "coaching"}
