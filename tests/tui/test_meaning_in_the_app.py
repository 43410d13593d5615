import threading

import pytest

from memdeck import api
from memdeck.search.meaning import settings
from memdeck.search.meaning.model import Model
from piloting import opened

LONG = "Long-Term-Memory/Coaching"
FILLER = "```\n" + "".join(f"line {number} of a listing\n" for number in range(60)) + "```\n\n"


@pytest.fixture
def bilingual(home, tiny_model_folder):
    home.write(f"{LONG}/Откладывание.md", f"{FILLER}## Причина\n\nПрокрастинация идёт от страха.\n")
    home.write(f"{LONG}/Delay.md", "Procrastination is not laziness.\n")
    home.write(
        f"{LONG}/Pets.md", "The dog wants a walk. The dog and the puppy bark, out of procrastination.\n"
    )
    home.write(f"{LONG}/Cars.md", "The car needs new tyres.\n")
    home.commit()
    settings.enable(home.vault, tiny_model_folder)
    return home


@pytest.fixture
def model_gate(monkeypatch):
    """While it is cleared, the model does not answer."""
    gate, embed = threading.Event(), Model.embed

    def held(model, texts):
        assert threading.current_thread() is not threading.main_thread()
        gate.wait(60)
        return embed(model, texts)

    monkeypatch.setattr(Model, "embed", held)
    gate.set()
    return gate


async def test_words_show_at_once_and_meaning_joins_them_without_moving_the_cursor(bilingual, model_gate):
    async with opened(bilingual.vault) as person:
        rows = person.app.screen.notes.rows
        model_gate.clear()
        await person.pilot.press(*"procrastination")
        await person.until(
            lambda: len(person.app.screen._query) == 15 and "2 notes · by meaning…" in person.screen
        )
        await person.pilot.press("down")
        await person.until(lambda: rows.value.endswith("Pets.md"))
        model_gate.set()
        await person.sees("by meaning: ")
        assert rows.value.endswith("Pets.md") and "Cars" not in person.screen
        await person.press("ctrl+l")
        assert "words only" in person.screen and "Откладывание" not in person.screen


async def test_a_late_answer_to_an_earlier_query_is_dropped(bilingual, model_gate):
    async with opened(bilingual.vault) as person:
        model_gate.clear()
        await person.pilot.press(*"puppy")
        await person.sees("Pets")
        await person.pilot.press("ctrl+u", *"машина")
        await person.until(lambda: person.app.screen._query == "машина")
        model_gate.set()
        await person.settle()
        assert "Cars" in person.screen and "Pets" not in person.screen


async def test_a_hit_by_meaning_opens_at_its_passage_and_the_reader_lists_related_notes(bilingual):
    async with opened(bilingual.vault) as person:
        await person.type("procrastinate -laziness -dog")
        await person.sees("found by meaning")
        assert "line 1 of" not in person.screen and "идёт от страха" in person.screen
        await person.press("enter")
        assert "идёт от страха" in person.screen and "1 related" in person.screen
        await person.press("b")
        assert "Related by meaning" in person.screen and "is not laziness" in person.screen
        await person.press("enter")
        assert "Delay.md" in person.screen


async def test_the_backlog_is_counted_while_it_is_embedded(bilingual, model_gate):
    async with opened(bilingual.vault) as person:
        model_gate.clear()
        bilingual.write(f"{LONG}/Rest.md", "Insomnia again.\n")
        await person.sees("1 to embed")
        model_gate.set()
        await person.type("бессонница")
        assert "Insomnia again" in person.screen and "to embed" not in person.screen


async def test_with_a_lost_model_the_app_says_so_once_and_goes_by_words(bilingual, tmp_path):
    settings.enable(bilingual.vault, tmp_path / "gone")
    async with opened(bilingual.vault) as person:
        await person.type("laziness", "enter")
        assert "Procrastination is not laziness" in person.screen and "Related" not in person.screen
        assert person.told.count("damaged") == 1


def test_the_inbox_shows_a_card_on_the_same_subject_and_calls_it_no_conflict(bilingual):
    memory = bilingual.memory()
    for title in ("Use Postgres", "Walk the dog"):
        memory.cards.add(api.Candidate(title, title, "rule", context="blog"))
    memory.cards.propose(api.Candidate("Use MySQL", "Use MySQL", "rule", context="blog"))
    [item] = memory.cards.inbox()
    [[card]] = memory.cards.similar([item])
    assert (card.title, card.by_meaning, item.rival) == ("Use Postgres", True, None)
    settings.disable(bilingual.vault)
    assert memory.cards.similar([item]) == [[]]


def test_recall_brings_one_rule_by_meaning_where_words_bring_nothing(bilingual):
    for name, text in (("Отпуск", "Отпуск берём в мае."), ("Щенок", "Щенок гуляет утром.")):
        bilingual.write(f"Long-Term-Memory/Rules/{name}.md", text)
    memory, prompt = bilingual.memory(), "plan my summer vacation abroad"
    memory.meaning.enable()
    assert [(note.title, note.why) for note in memory.recall(prompt).notes] == [("Отпуск", "near in meaning")]
    for other in (
        "vacation",
        "rename the vacation variable in this function",
        "wash the old automobile well",
    ):
        assert not memory.recall(other).notes
    bilingual.configure(private=["Отпуск*"])
    assert not memory.recall(prompt).notes


async def test_the_passage_stays_in_view_if_the_note_is_shown_again_before_a_smaller_page_is(bilingual):
    async with opened(bilingual.vault) as person:
        await person.type("procrastinate -laziness -dog")
        await person.sees("found by meaning")
        screen, page = person.app.screen, person.app.screen.preview.page
        height, page.styles.max_height = page.size.height, 10
        screen.preview._clear_arrangement_cache()
        screen._compositor.reflow(screen, screen.size)  # laid out, but not painted
        assert page.size.height < height
        page.show(page.view, page.place)
        await person.settle()
        assert "идёт от страха" in person.screen
