"""Each layout from `init` to `undo`, through the real program."""

from pathlib import Path

from memdeck import clock
from memdeck.notes.dates import MONTH_NAMES
from support import memdeck, memdeck_json

TODAY = clock.today()
MONTH = f"{TODAY.year}/{TODAY.month:02}-{MONTH_NAMES[TODAY.month - 1]}"


def label(path):
    return str(Path(path).relative_to(Path.home() / "notes"))


def hits(*arguments):
    return {label(h["path"]): (h["context"], h["tier"]) for h in memdeck_json("search", *arguments)["hits"]}


def queue():
    return {label(note["path"]): note["context"] for note in memdeck_json("review", "--list")["notes"]}


def written(*arguments):
    return label(memdeck_json(*arguments)["path"])


def undo_to(home, files, times):
    for _ in range(times):
        memdeck("undo")
    assert home.files() == files
    assert home.git("status", "--porcelain") == ""


def test_tiers(found, init):
    home = found("tiers")
    assert init(home, "tiers") == ["garden", "shed", "shared"]
    before = home.files()
    assert memdeck_json("w", "garden")["next_steps"] == ["Sow the beans"]
    assert hits("lettuce") == {"Short-Term-Memory/Garden/Slugs.md": ("garden", "short_term")}
    assert written("note", "Фасоль: сорта") == "Short-Term-Memory/Garden/Фасоль сорта.md"
    assert len(queue()) == 3
    assert written("promote", "Short-Term-Memory/Garden/Slugs.md") == "Long-Term-Memory/Garden/Slugs.md"
    undo_to(home, before, 2)


def test_projects(found, init):
    home = found("projects")
    assert init(home, "projects") == ["site", "own-site", "tides", "shared"]
    before, tides = home.files(), home.vault.context("tides")
    assert (tides.group, tides.description) == ("own", "Tide tables for sailors")
    brief = memdeck_json("w", "tides")
    assert brief["next_steps"] == ["Нарисовать график приливов"]
    assert brief["directory"] == str(home.folder / "code/tides")
    assert "Store metres" in brief["text"]
    log, prompt = (
        "own/tides/logs/log-2026-03-02-parser.md",
        "own/tides/prompts/implementation/2026-03-03-chart.md",
    )
    assert hits("harbour") == {
        log: ("tides", "short_term"),
        prompt: ("tides", "short_term"),
        "own/tides/decisions/ADR-001-metres.md": ("tides", "long_term"),
        "own/tides/specs/format.md": ("tides", "long_term"),
    }
    assert written("note", "Neap tides") == "own/tides/logs/Neap tides.md"
    assert queue() == dict.fromkeys([log, prompt, "own/tides/logs/Neap tides.md"], "tides")
    assert written("promote", "own/tides/logs/Neap tides.md") == "own/tides/decisions/Neap tides.md"
    assert written("archive", log) == f"Archive/{MONTH}/tides/log-2026-03-02-parser.md"
    assert f"](../../../Archive/{MONTH}/tides/log-" in home.read("own/tides/logs/index.md")
    undo_to(home, before, 3)


def test_workspace(found, init):
    home = found("workspace")
    assert init(home, "workspace") == ["bakery", "shared"]
    before = home.files()
    brief = memdeck_json("w", "bakery")
    assert brief["next_steps"] == ["Снять хлеб для витрины"]
    assert brief["directory"] == str(home.root / "projects/bakery/app")
    assert hits("rye", "--archive") == {
        "_inbox/old-prices.md": ("shared", "short_term"),
        "knowledge-base/bread/main.md": ("shared", "long_term"),
        "knowledge-base/bread/rye.md": ("shared", "long_term"),
        "knowledge-base/bread/raw/miller.md": ("shared", "long_term"),
        "projects/bakery/docs/menu.md": ("bakery", "long_term"),
        "projects/archive/stall/memory.md": ("shared", "archive"),
    }
    note = written("note", "Щедрый каравай: цена?")
    assert note == "_inbox/shchedryy-karavay-tsena.md"
    assert 'title: "Щедрый каравай: цена?"\n' in home.read(note)
    assert written("archive", "_inbox/old-prices.md") == "_inbox/archive/old-prices.md"
    assert queue() == {note: "bakery", "_inbox/Идея про закваску.md": "shared"}
    assert written("promote", note) == "projects/bakery/docs/shchedryy-karavay-tsena.md"
    assert [name for name in home.files() if "-W" in name] == [f"_meta/reviews/{TODAY:%G-W%V}.md"]
    undo_to(home, before, 3)


def test_brain(found, init):
    home = found("brain")
    assert init(home, "brain") == ["atlas", "shared"]
    before = home.files()
    assert memdeck_json("w", "atlas")["next_steps"] == ["Proof the delta sheet"]
    assert hits("printer") == {
        "projects/atlas/paper.md": ("atlas", "long_term"),
        "rules/proof-twice.md": ("shared", "long_term"),
        "inbox/Звонок в типографию.md": ("shared", "short_term"),
    }
    note = written("note", "Цвет рек", "--body", "Blue, on [[paper|matte]].", "--tag", "ink")
    assert home.read(note) == (
        f"---\ntitle: Цвет рек\ntags: [ink]\ntype: observation\ncreated: {TODAY}\norigin: observation\n"
        'project: "projects/atlas"\n---\n\nBlue, on [[projects/atlas/paper|matte]].\n'
    )
    assert written("archive", "inferred/mornings.md") == "inferred/mornings.md"
    assert f"valid_to: {TODAY}\nclosed_at: {TODAY}\n---" in home.read("inferred/mornings.md")
    assert hits("free", "--archive") == {"inferred/mornings.md": ("shared", "archive")}
    assert queue() == {"inbox/tsvet-rek.md": "atlas", "inbox/Звонок в типографию.md": "shared"}
    assert written("promote", note) == "projects/atlas/tsvet-rek.md"
    assert home.files().keys() - before.keys() == {
        "projects/atlas/tsvet-rek.md",
        f"work/memdeck/reviews/{TODAY:%G-W%V}.md",
    }
    undo_to(home, before, 3)


def test_obsidian(found, init):
    home = found("obsidian")
    assert init(home, "plain") == ["cooking", "diary", "physics", "shared"]
    before = home.files()
    assert memdeck_json("w", "cook")["long_term"] == str(home.root / "10 - Cooking")
    assert hits("water") == {
        "00 Inbox/Flour.md": ("shared", "short_term"),
        "Diary/Days/2026-03-02.md": ("shared", "short_term"),
        "10 - Cooking/Bread.md": ("cooking", "long_term"),
        "Physics/state.md": ("physics", "long_term"),
    }
    assert written("note", "Salt") == "00 Inbox/Salt.md"
    assert queue() == {
        "00 Inbox/Salt.md": "cooking",
        "00 Inbox/Flour.md": "shared",
        "Diary/Days/2026-03-02.md": "shared",
    }
    assert written("promote", "00 Inbox/Salt.md") == "10 - Cooking/Salt.md"
    assert written("archive", "00 Inbox/Flour.md") == f"99 Archive/{MONTH}/shared/Flour.md"
    undo_to(home, before, 3)


def test_org_roam(found, init):
    home = found("org-roam")
    assert init(home, "plain") == ["shared"]
    before = home.files()
    assert memdeck_json("w", "shared")["context"] == "shared"
    assert hits("wind") == {
        "20260301090000-kites.org": ("shared", "long_term"),
        "daily/2026-03-02.org": ("shared", "short_term"),
    }
    assert written("note", "Line length") == "Inbox/Line length.md"
    assert queue().keys() == {"Inbox/Line length.md", "daily/2026-03-02.org"}
    assert written("promote", "daily/2026-03-02.org") == "2026-03-02.org"
    assert "[[file:2026-03-02.org][here]]" in home.read("20260301090000-kites.org")
    undo_to(home, before, 2)
