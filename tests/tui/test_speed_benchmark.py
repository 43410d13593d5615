"""The app's benchmark waits for marks and presses keys, and either may cease to fit the app."""

from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def app_speed(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    module = import_module("app_speed")
    monkeypatch.setattr(module, "BETWEEN_KEYS_SECONDS", 0)
    monkeypatch.setattr(module, "TYPING_PAUSES_SECONDS", (0, 0))
    return module


@pytest.fixture
def bench(app_speed, tmp_path):
    bench = import_module("bench")
    return bench.Bench(tmp_path, bench.Options(None, [], runs=1, builds=1, notes=30, seed=1))


def test_each_typed_key_is_timed_until_its_own_results(app_speed, bench):
    [delays] = app_speed.key_to_results(bench.site, seed=1, queries=1)
    assert len(delays) == len(" ".join(bench.site.some_words(2, seed=1)))


def test_each_key_in_a_list_paints_it(app_speed, bench):
    assert len(list(app_speed.keys_in_a_long_list(bench, 30, app_speed.LIST_KEYS))) == len(
        app_speed.LIST_KEYS
    )


def test_an_app_that_ends_is_told_at_once_with_its_last_words(app_speed, bench):
    with (
        app_speed.running(bench.site.memdeck("-c", "nowhere")) as screen,
        pytest.raises(SystemExit, match=r"(?s)did not show 'Contexts'.*nowhere"),
    ):
        screen.seconds_until("Contexts")
