import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.errors import MemdeckError
from memdeck.vault import machine
from memdeck.vault.config import load_vault
from savings import SAVINGS

SETTINGS = '{\n\t"Theme": "nord",\n\t"keys": {"a": "й", "A": "x"}\n}\n'


def written(content):
    path = machine.settings_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@given(SAVINGS, st.text("abя ", min_size=1))
def test_a_setting_changes_only_its_own_bytes(saved, theme):
    path = written(saved(SETTINGS))
    machine.update_settings(theme=theme)
    assert path.read_bytes().decode() == saved(SETTINGS.replace("nord", theme))
    assert machine.read_settings() == {"theme": theme, "keys": {"a": "й", "A": "x"}}


def test_an_empty_file_holds_no_settings_and_takes_any_path():
    written("\ufeff\n")
    assert machine.read_settings() == {}
    machine.update_settings(config=os.fsdecode(b"/caf\xe9"))
    assert machine.read_settings() == {"config": os.fsdecode(b"/caf\xe9")}


def test_a_link_into_dotfiles_stays_a_link(tmp_path):
    path, kept = written("{}"), tmp_path / "dotfile.json"
    path.rename(kept)
    path.symlink_to(kept)
    machine.update_settings(theme="nord")
    assert path.is_symlink()
    assert kept.read_text() == '{\n  "theme": "nord"\n}'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n"theme": "nord",\n}', "line 2: a trailing comma"),
        ('{"config": 5}', "config is 5"),
        ("[]", "must hold a JSON object"),
        pytest.param(SETTINGS.encode("cp1251"), "is not UTF-8", id="cp1251"),
        pytest.param("[" * 100_000, "nest too deeply", id="deep"),
    ],
)
def test_a_mistake_is_named(content, cause):
    written(content)
    with pytest.raises(MemdeckError, match=rf"settings\.json.*{cause}"):
        load_vault()
