"""What the screens say and show with little room, much room, little in the vault, or too much."""

import json

import pytest

from memdeck.api import Memory
from memdeck_tui.themes import DARK, LIGHT
from piloting import lines_of, luminance, opened

SHORT = "Short-Term-Memory/Coaching"
SMALL = (80, 24)


def configure(home, **contexts):
    config = json.loads(home.config.read_text())
    for name, keys in contexts.items():
        config["contexts"][name] = config["contexts"].get(name, {}) | keys
    home.config.write_text(json.dumps(config))


@pytest.mark.parametrize("theme", [DARK, LIGHT], ids=["dark", "light"])
def test_every_text_colour_has_the_contrast_that_wcag_asks(theme):
    texts = [
        getattr(theme, name) for name in ("foreground", "primary", "secondary", "accent", "success", "error")
    ]
    for text in (*texts, theme.variables["text-muted"]):
        for ground in (
            theme.background,
            theme.surface,
            theme.panel,
            theme.variables["block-cursor-background"],
        ):
            darker, lighter = sorted(map(luminance, (text, ground)))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (text, ground)


async def test_any_of_textuals_themes_draws_a_note(home):
    home.write(f"{SHORT}/a.md", "## Heading\nSome `code` and [[a link]].\n")
    async with opened(home.vault) as person:
        for theme in ("nord", *(name for name in person.app.available_themes if "ansi" in name)):
            person.app.theme = theme
            await person.settle()
            assert "Some code and a link" in person.screen


async def test_empty_places_say_what_to_do(home):
    async with opened(home.vault) as person:
        for hint in ("/save writes it down", "/new adds one", "First steps"):
            assert hint in person.screen
        await person.type("/link-activities", "enter")
        assert "/activity lists a note under a new one" in person.told
        await person.type("otter")
        await person.sees("Ways to search")


async def test_a_context_with_only_long_term_notes_opens_on_them(home):
    home.write("Long-Term-Memory/Coaching/Limits.md", "How to hold boundaries.\n")
    async with opened(home.vault, size=(200, 50)) as person:
        assert "How to hold boundaries." in person.screen
        assert "Long-term 1" in person.screen


async def test_long_names_titles_and_steps_can_be_read_in_a_small_terminal(home):
    configure(home, **{f"customer-onboarding-{end}": {} for end in ("east", "west")})
    home.write(f"{SHORT}/Как договариваться с заказчиком о сроках, когда всё меняется.md", "Текст.\n")
    steps = ["Позвонить заказчику и обсудить сроки второго этапа до пятницы", "two", "three", "four"]
    home.write("Projects/coaching/state.md", "## Next step\n" + "".join(f"- {step}\n" for step in steps))
    async with opened(home.vault, size=SMALL) as person:
        for shown in ("меняется", "до пятницы", "three  +1 more"):
            assert shown in person.screen
        await person.pilot.resize_terminal(100, 24)
        for shown in ("east", "west"):
            await person.sees(shown)
        await person.pilot.resize_terminal(*SMALL)
        await person.press("ctrl+r", "enter")
        assert "Long-Term-Memory/Coaching" in person.screen


async def test_prose_keeps_a_readable_measure_and_the_queue_gets_a_preview_where_there_is_room(home):
    home.write(f"{SHORT}/a.md", "word " * 200)
    async with opened(home.vault, size=(240, 50), review="") as person:
        await person.press("enter")
        assert max(line.count("word") for line in person.screen.split("\n")) == 20
        await person.press("l")
        assert "word word" in person.screen


async def test_a_terminal_that_shrinks_keeps_the_notes_and_their_preview(home):
    home.write(f"{SHORT}/Session.md", "We spoke of boundaries.\n")
    async with opened(home.vault) as person:
        await person.pilot.resize_terminal(60, 18)
        await person.sees("We spoke of boundaries.")
        assert "Contexts" not in person.screen
        await person.pilot.resize_terminal(100, 24)
        await person.sees("Contexts")


async def test_a_match_far_along_one_huge_line_is_previewed(home):
    home.write(f"{SHORT}/a.md", "---\ntags: [x]\n---\n\n# a\n" + "hay " * 50_000 + "needle")
    async with opened(home.vault) as person:
        await person.type("needle")
        await person.until(
            lambda: any("needle" in line.text for line in lines_of(person.app.screen.preview.page))
        )


async def test_a_tick_is_told_by_its_shape(home):
    home.write(f"{SHORT}/a.md")
    async with opened(home.vault) as person:
        await person.press("escape", "p")
        assert "✓" in person.screen
        await person.press("shift+tab", "space")
        assert "✓" not in person.screen


async def test_an_agents_environment_gets_the_agents_view(home, monkeypatch):
    configure(home, coaching={"private": True})
    home.write(f"{SHORT}/Therapy.md", "Otters frighten me.\n")
    home.write("Short-Term-Memory/Blog/Zoo.md", "Otters swim. See [[Therapy]].\n")
    home.write("memory-index.md", f"### Fears\n- Keywords: otters\n- Files:\n  - One: {SHORT}/Therapy.md\n")
    home.commit()
    monkeypatch.setenv("CLAUDECODE", "1")
    async with opened(home.vault, context=None) as person:
        assert "agent's view" in person.screen
        seen = [person.screen]
        await person.type("otters")
        await person.sees("1 note")
        seen.append(person.screen)
        await person.press("ctrl+u")
        await person.type("/w ")
        seen.append(person.screen)
        await person.type("coaching", "enter")
        assert "is private" in person.told
        await person.type("/w shared", "enter", "escape", "left")
        assert person.app.screen.note == home.root / "memory-index.md"
        seen.append(person.screen)
        await person.press("c")
        seen.append(person.screen)
        await person.press("escape", "r", "l")
        seen.append(person.screen)
    for hidden in ("coaching", "frighten", "Fears", "→ Therapy"):
        assert hidden not in "\n".join(seen)


@pytest.mark.parametrize(("size", "hits"), [((80, 24), 10), ((120, 40), 14), ((120, 60), 24)])
async def test_a_search_shows_a_screenful_and_more_on_request(home, size, hits):
    for number in range(25):
        home.write(f"{SHORT}/{number}.md", f"Otter number {number}.\n")
    async with opened(home.vault, size=size) as person:
        await person.type("otter", "escape")
        first = {item.value for item in person.app.screen.notes.rows.items}
        assert f"{hits} of 25 notes" in person.screen
        await person.press("end", "enter")
        assert "│ 25 notes" in person.screen
        assert str(person.app.screen.note) not in first


@pytest.mark.parametrize("command", ["/save", "/backlog", "/decide"])
async def test_shared_refuses_a_projects_form_before_anything_is_typed(home, command):
    async with opened(home.vault, "shared") as person:
        await person.type(command, "enter")
        assert "shared has no state" in person.told
        assert "esc cancel" not in person.screen


async def test_org_links_show_their_words_and_an_empty_note_says_so(home):
    home.write(f"{SHORT}/a.org", "* Plan\nRead [[https://example.com/x][the guide]] and [[other]].\n")
    home.write(f"{SHORT}/b.md", "---\ntags: [x]\n---\n")
    async with opened(home.vault) as person:
        assert "Read the guide and other." in person.screen
        await person.press("down")
        assert "This note has no text." in person.screen


async def test_a_note_that_opens_with_two_headings_is_not_called_empty(home):
    home.write(f"{SHORT}/a.md", "# Probe\n\n## Part\n\nSome text here.\n")
    async with opened(home.vault) as person:
        assert "Some text here." in person.screen and "no text" not in person.screen


async def test_an_earlier_error_does_not_cover_a_dialog(home):
    async with opened(home.vault, size=SMALL, notifications=True) as person:
        await person.type("/nonsense", "enter")
        await person.sees("There is no command")
        await person.press("ctrl+n")
        assert "esc cancel" in person.screen
        assert "There is no command" not in person.screen + person.told


async def test_enter_in_the_input_line_shows_more_hits_too(home):
    for number in range(25):
        home.write(f"{SHORT}/{number}.md", f"Otter number {number}.\n")
    async with opened(home.vault, size=(80, 24)) as person:
        await person.type("otter", "pagedown")
        assert "enter More" in person.screen
        await person.press("enter")
        assert "│ 25 notes" in person.screen and "enter Read" in person.screen


async def test_a_folders_preview_gives_names_as_they_are(home):
    names = ["🗂️ Plans «a»", "*not* [bold] `x`"]
    for number in range(32):
        home.write(f"{SHORT}/{'ab'[number % 2]}/{number}.md", f"# {names[number // 2 % 2]}\n")
    async with opened(home.vault, size=(120, 40)) as person:
        assert all(name in person.screen for name in names) and "\\" not in person.screen


async def test_the_cursor_ends_on_the_best_hit_when_indexing_does(home, monkeypatch):
    best = home.write(f"{SHORT}/Otter.md", "An otter.\n")
    home.write(f"{SHORT}/Zoo.md", "An otter, among others.\n")
    search = Memory.search

    def before_the_best_is_indexed(*arguments, **options):
        results = search(*arguments, **options)
        return results._replace(hits=results.hits[1:], total=1, unindexed=1)

    async with opened(home.vault) as person:
        monkeypatch.setattr(Memory, "search", before_the_best_is_indexed)
        await person.type("otter")
        assert person.app.screen.note.name == "Zoo.md"
        monkeypatch.setattr(Memory, "search", search)
        home.write(f"{SHORT}/Other.md", "Nothing.\n")
        await person.sees("2 notes")
        assert person.app.screen.note == best
