"""A timed line in a context's daily note, named and placed as the vault's other daily notes are."""

import json
import re
import uuid
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memdeck import clock
from memdeck.cards.note_format import note_format
from memdeck.catalog.catalog import Catalog
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.dates import MONTH_NAMES, AmbiguousDateError, parse_date, parse_path_date
from memdeck.notes.file_names import name_for
from memdeck.notes.links import link_name
from memdeck.notes.note import read_note, stem
from memdeck.notes.tasks import read_mark
from memdeck.vault.context import SHARED, Context
from memdeck.vault.layout import TIERS, Tier
from memdeck.vault.paths import absolute, is_org
from memdeck.vault.text import NOTE_LIMIT, check_fits, check_size, plain, text_or_empty
from memdeck.vault.vault import Vault
from memdeck.vault.walk import walk
from memdeck.wording import one_line, shorten

# Formats are written as Obsidian's settings write them.
_USUAL_NAME = "YYYY-MM-DD"
_NAMES = (
    *(f"YYYY{mark}MM{mark}DD" for mark in ("-", "_", ".", "")),
    *(f"DD{mark}MM{mark}YYYY" for mark in ".-"),
    *(f"YYYY-MM-DD{mark}{weekday}" for mark in (" ", "-", "_", ", ") for weekday in ("dddd", "ddd")),
    *(
        "MM-DD-YYYY",
        "MMMM Do, YYYY",
        "MMM Do, YYYY",
        "MMMM DD, YYYY",
        "MMMM D, YYYY",
        "D MMMM YYYY",
        "MM-DD",
        "DD",
    ),
)
_FOLDERS = ("YYYY", "YYYY-MM", "MM", "MM-MMMM", "MM MMMM", "MM-MMM", "MMMM", "YYYY-MM-DD")
_TOKEN = re.compile(r"\[([^\]]*)\]|YYYY|YY|M{1,4}|Do|DD?|dddd?|HH|mm|WW|ww")
_PLACEHOLDER = re.compile(r"\{\{ *(date|time|title)(?::([^{}]+))? *\}\}", re.I)
_DAILY_FOLDER = re.compile(r"(?i)dail|journal|diary|ежеднев|дневник")
_NEWEST_COMPARED = 20


class Habit(NamedTuple):
    folder: Path
    format: str = _USUAL_NAME
    """Of the path below the folder."""
    suffix: str = ".md"
    template: Path | None = None


class DayNote(NamedTuple):
    path: Path
    day: date
    template: Path | None
    has_namesake: bool


def jot(
    vault: Vault, context: Context, text: str, reason: str = "", *, short_term_only: bool = False
) -> Plan:
    lines = plain(text).strip().split("\n")
    if not lines[0]:
        raise MemdeckError("There is nothing to jot down.", "Give a few words.")
    day = note_of_the_day(vault, context, clock.today(), short_term_only=short_term_only)
    path = day.path
    # The vault's daily notes may lie in a context's folder, and then they are that context's.
    owner = vault.place(path.with_name("_.md")).context if context.name == SHARED else context.name
    plan = Plan(vault, f"jot: {shorten(one_line(text), 60)}", owner, reason or "a thought", result=path)
    # The time goes after a task's mark, or the line would be no task.
    marked = read_mark(lines[0])
    at = (
        len(lines[0]) - len(marked.text)
        if marked and not marked.column and lines[0].endswith(marked.text)
        else 0
    )
    bullet = "*" if is_org(path) and not lines[0].startswith("[") else "-"
    entry = f"{bullet} {lines[0][:at]}{clock.now():%H:%M} {lines[0][at:]}\n"
    entry += "".join(f"  {line}".rstrip() + "\n" for line in lines[1:])
    add_to_day(plan, context, day, entry)
    why = "" if owner == context.name else ", which holds the daily notes"
    plan.report.append(f"Jotted in {owner}{why}: {vault.label(path)}")
    return plan


def add_to_day(plan: Plan, context: Context, day: DayNote, entry: str) -> None:
    """Appends whole lines, and starts the note if there is none."""
    vault, path = plan.vault, day.path
    check_size(path, NOTE_LIMIT)
    if plan.exists(path):
        last = plain(plan.read(path)).removesuffix("\n").rpartition("\n")[2]
        follows_prose = last.strip() and not re.match(r"\s|[-*+](?: |$)", last) and not is_org(path)
        plan.append(path, "\n" + entry if follows_prose else entry)
        if not read_note(path).claimed_by:
            note_format(vault).keep_in_context(plan, path, context.name)
    else:
        plan.write(path, _opening(vault, path, day.template, day.day) + entry)
        formats = note_format(vault)
        formats.make_valid(plan, path, context.name, stated=False)
        formats.keep_in_context(plan, path, context.name)
        if day.has_namesake:  # it may capture a namesake's links
            formats.repair_references(plan, Catalog.load(vault))
    check_fits(path, plan.read(path), NOTE_LIMIT)


def note_of_the_day(vault: Vault, context: Context, day: date, *, short_term_only: bool = False) -> DayNote:
    """A context never shares the note, so what is private to it stays so."""
    notes, short_term_only = walk(vault).notes, short_term_only or vault.layout.has_cards

    def is_usable(habit: Habit) -> bool:
        place = vault.place(habit.folder / "_.md")
        tiers = (Tier.SHORT_TERM,) if short_term_only else (Tier.SHORT_TERM, Tier.LONG_TERM, Tier.OTHER)
        return place.tier in tiers and not vault.hides(habit.folder) and not vault.is_read_only(habit.folder)

    def owner(habit: Habit) -> str:
        return vault.place(habit.folder / "_.md").context

    def is_common(habit: Habit) -> bool:
        is_daily = habit in stated or _DAILY_FOLDER.search(vault.label(habit.folder))
        keeper = vault.named(owner(habit))
        return bool(
            keeper and (keeper.name == SHARED or (is_daily and not (keeper.private or keeper.short_term)))
        )

    stated = _obsidian_habit(vault)
    habits = list(filter(is_usable, [*stated, *_habits_seen(vault, notes)]))
    own = next((habit for habit in habits if owner(habit) == context.name), None)
    common = next(filter(is_common, habits), None)
    folder, ending = vault.folder_for(context, Tier.SHORT_TERM), ""
    if context.name == SHARED:
        habit = common or Habit(folder / vault.layout.daily if vault.layout is TIERS else folder)
    elif own:
        habit = own
    else:
        model = common or Habit(folder)
        name = model.format.rpartition("/")[2]
        habit = Habit(folder, name if "YY" in name else _USUAL_NAME, model.suffix)
        if not context.short_term:
            if owner(model) == SHARED and vault.place(model.folder / "_.md").tier is Tier.SHORT_TERM:
                habit = model._replace(template=None)
            ending = ("-" if vault.layout.latin_names else " ") + name_for(vault.layout, context.name)
    path = absolute(f"./{_spelled(habit.format, day)}{ending}{habit.suffix}", habit.folder)
    return DayNote(path, day, habit.template, link_name(path.name) in map(link_name, notes))


def _obsidian_habit(vault: Vault) -> list[Habit]:
    with suppress(ValueError, TypeError, AttributeError):
        settings = json.loads(text_or_empty(vault.root / ".obsidian" / "daily-notes.json"))
        folder, template = (settings.get(key, "").strip("/ ") for key in ("folder", "template"))
        path = absolute(f"./{template.removesuffix('.md')}.md", vault.root) if template else None
        return [
            Habit(
                absolute(f"./{folder}", vault.root),
                settings.get("format", "").strip() or _USUAL_NAME,
                ".md",
                path,
            )
        ]
    return []


def _habits_seen(vault: Vault, notes: Iterable[str]) -> list[Habit]:
    """The most used of late first. One note that is named by its day makes a habit only in short-term."""
    dated = []
    for path in notes:
        with suppress(AmbiguousDateError):
            day = len(stem(path)) < 30 and (parse_date(stem(path)) or parse_path_date(vault.label(path)))
            if day and day <= clock.today() and (habit := _habit_of(vault, Path(path), day)):
                dated.append((day, habit))
    days: dict[Habit, list[date]] = {}
    for day, habit in sorted(dated, key=lambda pair: pair[0], reverse=True):
        days.setdefault(habit, []).append(day)
    recent = Counter(habit for _, habit in sorted(dated, key=lambda pair: pair[0])[-_NEWEST_COMPARED:])
    return [
        habit
        for habit in sorted(days, key=lambda habit: -recent[habit])
        if _DAILY_FOLDER.search(vault.label(habit.folder))
        or len(days[habit]) > 2
        or vault.place(habit.folder / "_.md").tier is Tier.SHORT_TERM
    ]


def _habit_of(vault: Vault, path: Path, day: date) -> Habit | None:
    parts, folder = [name for name in _NAMES if _spelled(name, day) == path.stem][:1], path.parent
    while parts and str(folder) not in vault.places:
        if not (above := [name for name in _FOLDERS if _spelled(name, day) == folder.name]):
            break
        parts, folder = [above[0], *parts], folder.parent
    return Habit(folder, "/".join(parts), path.suffix) if parts else None


def _spelled(format: str, day: date) -> str:
    month, now = MONTH_NAMES[day.month - 1], clock.now()
    ending = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    own = {"MMMM": month, "MMM": month[:3], "M": day.month, "D": day.day, "Do": f"{day.day}{ending}"}
    own |= {"HH": f"{now:%H}", "mm": f"{now:%M}"}
    codes = {
        "YYYY": "%Y",
        "YY": "%y",
        "MM": "%m",
        "DD": "%d",
        "dddd": "%A",
        "ddd": "%a",
        "WW": "%V",
        "ww": "%V",
    }
    return _TOKEN.sub(
        lambda token: (
            token[1] if token[1] is not None else str(own.get(token[0]) or day.strftime(codes[token[0]]))
        ),
        format,
    )


def _opening(vault: Vault, path: Path, template: Path | None, today: date) -> str:
    if is_org(path):  # org-roam knows a note by its id
        return f":PROPERTIES:\n:ID:       {uuid.uuid4()}\n:END:\n#+title: {today}\n"
    text = text_or_empty(template) if template and vault.inside(template) and vault.exists(template) else ""
    if text.strip() and "<%" not in text:  # only the Templater plugin can run that
        usual = {"date": _USUAL_NAME, "time": "HH:mm", "title": f"[{path.stem}]"}
        return (
            _PLACEHOLDER.sub(
                lambda found: _spelled(found[2] or usual[found[1].lower()], today), text
            ).rstrip()
            + "\n\n"
        )
    return "" if (vault.root / "logseq").is_dir() else f"# {today}\n\n"
