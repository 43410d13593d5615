import json
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.errors import MemdeckError
from memdeck.vault import machine
from memdeck.vault.config import NoVaultError, load_vault, parse_vault
from memdeck.vault.paths import glob_pattern
from savings import SAVINGS

GARDEN = {
    "contexts": {
        "garden": {
            "name": "garden",
            "description": "Грядки и рассада",
            "directory": "~/src/garden",
            "memory": {
                "short_term": "~/my/notes/Short-Term-Memory/Garden",
                "long_term": "~/my/notes/Long-Term-Memory/Garden",
            },
        },
        "tools": {
            "name": "tools",
            "directory": "~/src/tools",
            "memory": {"short_term": None, "long_term": None},
        },
    }
}
TEXT = json.dumps(GARDEN, indent=2, ensure_ascii=False) + "\n"


def saved(content, name="settings/contexts.json"):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content) if isinstance(content, dict) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_home_paths_and_null_paths_load_as_they_are():
    vault, home = load_vault(saved(TEXT)), Path.home()
    garden, tools, shared = vault.contexts
    assert vault.root == home / "my/notes"
    assert (garden.description, garden.directory) == ("Грядки и рассада", home / "src/garden")
    assert garden.short_term == home / "my/notes/Short-Term-Memory/Garden"
    assert garden.project == home / "my/notes/Projects/garden"
    assert (tools.short_term, tools.long_term) == (None, None)
    assert (shared.name, shared.long_term) == ("shared", home / "my/notes/Long-Term-Memory")


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("  ", "\t"),
        json.dumps(GARDEN),
        TEXT.replace('"directory"', '"Directory"').replace('"contexts"', '"CONTEXTS"'),
        TEXT.replace('Garden"', 'Garden/ "'),
        TEXT.replace("~", "$HOME"),
        TEXT.replace("~", "${HOME}"),
        TEXT.replace("{", '{"colour": [1, {"a": null}],', 1),
        TEXT.replace("/", "\\\\"),
    ],
    ids="bom crlf tabs one-line case slash variable braces unknown-key backslashes".split(),
)
def test_an_ordinary_variant_gives_the_same_vault(variant):
    clean = load_vault(saved(TEXT))
    assert load_vault(saved(variant)) == clean


@pytest.mark.parametrize(
    ("top", "short_term", "root", "folder"),
    [
        ({}, None, "settings", None),
        ({}, "~/notes/a", "settings", "notes/a"),
        ({}, "~/n/Short-Term-Memory", "n", "n/Short-Term-Memory"),
        ({}, "n/Short-Term-Memory/A/B", "settings/n", "settings/n/Short-Term-Memory/A/B"),
        ({"root": "../n"}, "Short-Term-Memory/A", "n", "n/Short-Term-Memory/A"),
        ({"root": "~/n"}, "~/other/Short-Term-Memory/A", "n", "other/Short-Term-Memory/A"),
    ],
)
def test_the_root_is_stated_or_implied_or_the_files_own_folder(top, short_term, root, folder):
    vault = load_vault(saved(top | {"contexts": {"a": {"memory": {"short_term": short_term}}}}))
    assert vault.root == Path.home() / root
    assert vault.context("a").short_term == (folder and Path.home() / folder)


def test_relative_paths_start_at_an_implied_root():
    vault = load_vault(saved(GARDEN | {"archive": "Old"}))
    assert vault.archive == Path.home() / "my/notes/Old"


def test_the_memory_index_is_in_the_root_else_beside_the_config():
    config = saved(TEXT)
    assert load_vault(config).memory_index == Path.home() / "my/notes/memory-index.md"
    for name in ("settings/memory-index.md", "my/notes/memory-index.md"):
        index = saved("", name)
        assert load_vault(config).memory_index == index


def test_the_config_is_given_else_in_the_environment_else_recorded_never_in_the_directory(monkeypatch):
    passed, named, recorded = (saved(TEXT, f"{name}/contexts.json") for name in "abc")
    saved(TEXT, "contexts.json")
    with pytest.raises(NoVaultError):
        load_vault()
    machine.update_settings(config=str(recorded))
    assert load_vault().config == recorded
    monkeypatch.setenv("MEMDECK_CONFIG", str(named))
    assert load_vault().config == named
    assert load_vault(passed).config == load_vault("a").config == passed


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"contexts": {\n"a": {},\n}}', "line 2: a trailing comma"),
        ('{"contexts": {\n"a": {}\n"b": {}}}', "line 2: a comma is missing"),
        ('{"contexts": {\n"a": {}\n}', "line 3: a closing brace is missing"),
        ('{\n// mine\n"contexts": {}}', "line 2: a comment"),
        ("{'contexts': {}}", "straight double quotes"),
        ("{“contexts”: {}}", "straight double quotes"),
        ('```json\n{"contexts": {}}\n```', "line 1: a Markdown code fence"),
        ('{\n\xa0"contexts": {}}', "line 2: a non-breaking space"),
        ('{"root": "C:\\Users", "contexts": {}}', "a lone backslash"),
        ('{\r"contexts": {\r"a": {"private": True}}}', "line 3: JSON writes true, false and null"),
        ('{\n"root": "a,\n"contexts": {}}', "line 2: a closing quote is missing"),
        ('{\n<<<<<<< HEAD\n"contexts": {}}', "line 2: a Git conflict marker"),
        pytest.param(json.dumps({"root": "a/" * 10**6, "contexts": {}}), "4,096 characters", id="long-path"),
        pytest.param(json.dumps({"ignore": "[" * 10**5, "contexts": {}}), "4,096 characters", id="long-glob"),
        pytest.param(json.dumps({"contexts": {"a" * 300: {}}}), "cannot name a context", id="long-name"),
        (" \n", "is empty"),
        ("[]", "must hold a JSON object"),
        ("{}", "contexts is missing"),
        ('{"contexts": []}', "contexts is []"),
        ('{"contexts": {"a": {}, "a": {}}}', '"a" appears twice'),
        ('{"contexts": {"a": {}, "A": {}}}', '"A" appears twice'),
        ('{"contexts": {"a": "~/a"}}', 'contexts.a is "~/a"'),
        ('{"contexts": {"a/b": {}}}', "cannot name a context"),
        ('{"contexts": {"..": {}}}', "cannot name a context"),
        ('{"contexts": {"a": {"directory": 5}}}', "contexts.a.directory is 5"),
        ('{"contexts": {"a": {"memory": {"long_term": 5}}}}', "contexts.a.memory.long_term is 5"),
        ('{"contexts": {"a": {"memory": {"long_term": "$UNSET/a"}}}}', "without $UNSET"),
        ('{"contexts": {"a": {"aliases": [1]}}}', "contexts.a.aliases is [1]"),
        ('{"contexts": {"a": {"description": "\\ud83d"}}}', "half of a \\u escape pair"),
        ('{"contexts": {}, "root": "a\\u0000"}', "root is"),
        ('{"contexts": {}, "layout": "heap"}', "one of tiers"),
        ('{"contexts": {}, "stale_days": 0}', "a number of days"),
        pytest.param(TEXT.encode("cp1251"), "is not UTF-8 (line 5)", id="cp1251"),
        pytest.param(TEXT.encode("utf-16"), "is not UTF-8", id="utf-16"),
        pytest.param("[" * 100_000, "nest too deeply", id="deep"),
        pytest.param(TEXT + " " * 5 * 1024 * 1024, "larger than 5 MB", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_a_next_step(content, expected):
    with pytest.raises(MemdeckError) as caught:
        load_vault(saved(content))
    assert expected in str(caught.value)
    assert caught.value.message.startswith("~/settings/contexts.json")
    assert caught.value.hint


def test_the_shipped_example_loads():
    vault = load_vault(Path(__file__).parents[2] / "contexts.json.example")
    assert vault.context("сад").long_term == Path.home() / "memory/Long-Term-Memory/Garden"


def test_a_name_matches_in_any_case_by_alias_or_by_unique_prefix():
    vault = load_vault(saved({"contexts": {"blog": {"aliases": ["Блог"]}, "blog-en": {}, "budget": {}}}))
    assert [vault.context(typed).name for typed in ("BLOG", "бл", "blog-", " bu ", "sh")] == [
        "blog", "blog", "blog-en", "budget", "shared",
    ]  # fmt: skip
    for typed, expected in [
        ("bl", "any of: blog, blog-en"),
        ("bugdet", "Nearest: budget"),
        ("", "Known: blog"),
    ]:
        with pytest.raises(MemdeckError, match=expected):
            vault.context(typed)


def test_names_and_globs_match_however_they_are_spelled():
    name = unicodedata.normalize("NFD", "мой")
    vault = load_vault(saved({"private": f"Notes\\{name} ", "contexts": {name: {"aliases": "a1, b2"}}}))
    assert [vault.context(typed).name for typed in ("Мой", "b2")] == [name, name]
    assert glob_pattern(vault.private).match("Notes/мой/a.md")


def test_a_miss_among_thousands_of_contexts_is_a_short_message():
    vault = load_vault(saved({"contexts": {f"c{n}": {} for n in range(5000)}}))
    assert vault.context("C4999").project == Path.home() / "settings/Projects/c4999"
    with pytest.raises(MemdeckError, match=r"any of: c0, c1, .{900,1000}…"):
        vault.context("c")


@given(st.sampled_from([None, 1, "\t"]), st.booleans(), st.booleans(), SAVINGS)
def test_any_layout_of_the_json_gives_the_same_vault(indent, escaped, ordered, saving):
    config = Path.home() / "contexts.json"
    text = json.dumps(GARDEN, indent=indent, ensure_ascii=escaped, sort_keys=ordered) + "\n"
    assert parse_vault(config, saving(text)) == parse_vault(config, TEXT)


KEYS = st.sampled_from(
    "root layout private ignore name directory aliases memory short_term project a".split()
)
TEXTS = st.lists(st.sampled_from([*"a/\\~$. \0\ud800", "Short-Term-Memory", "brain", "a" * 300])).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=2)


@given(OBJECTS, TEXTS, OBJECTS, OBJECTS)
def test_any_values_load_or_are_refused_with_a_message(top, name, entry, memory):
    text = json.dumps(top | {"contexts": {name: {}, "b": {"memory": memory} | entry}})
    with suppress(MemdeckError):
        assert parse_vault(Path.home() / "contexts.json", text).named("B")


@given(st.integers(0, len(TEXT)), st.integers(0, 5), st.text('{}[],:"\\ \na1', max_size=3))
def test_any_slip_of_the_hand_loads_or_names_the_file(at, cut, typed):
    try:
        parse_vault(Path.home() / "contexts.json", TEXT[:at] + typed + TEXT[at + cut :])
    except MemdeckError as error:
        assert error.message.startswith("~/contexts.json")
