"""Turning raw notes into knowledge: a new long-term note, or a section of an existing one."""

import re
from collections.abc import Sequence
from pathlib import Path

from memdeck import clock
from memdeck.cards.note_format import note_format
from memdeck.catalog.catalog import Catalog, Entry
from memdeck.changes.plan import Plan
from memdeck.changes.relink import Relinker
from memdeck.errors import MemdeckError
from memdeck.notes.edits import checked_title, note_text
from memdeck.notes.note import read_note
from memdeck.notes.tasks import read_tasks
from memdeck.review.destinations import Placement, destination, long_term_home
from memdeck.review.language import in_language_of, is_russian, with_russian_headings
from memdeck.review.log import Decision, ReviewLog, Verb, read_log
from memdeck.review.verbs import move_or_close, notes_for, plan_for, report_dated_tasks, write_log
from memdeck.vault.layout import Tier
from memdeck.vault.paths import is_note, is_org
from memdeck.vault.templates import built_in_template, filled, has_placeholder, read_template
from memdeck.vault.text import plain, text_or_empty, with_lines_added
from memdeck.vault.vault import Vault

TEMPLATES = ("pattern", "lesson", "reference", "decision")


def template_names(vault: Vault) -> list[str]:
    """The four built in, and whatever else the person keeps in the templates folder."""
    paths = vault.templates.glob("*.md")
    own = sorted(path.stem for path in paths if has_placeholder(text_or_empty(path), "notes"))
    return list(dict.fromkeys([*TEMPLATES, *own]))


def draft(catalog: Catalog, sources: Sequence[Path], template: str, title: str) -> str:
    """A draft's links are written as if it stood where the first source does."""
    vault = catalog.vault
    if template not in (known := template_names(vault)):
        raise MemdeckError(f"There is no template named {template}.", f"Choose from: {', '.join(known)}.")
    text = read_template(vault, f"{template}.md")
    notes = _joined_bodies(catalog, sources, "###" if len(sources) > 1 else "")
    is_unedited = template in TEMPLATES and text.split() == built_in_template(f"{template}.md").split()
    if is_unedited and is_russian(notes if notes.strip() else title):
        text = with_russian_headings(text)
    if not has_placeholder(text, "notes"):
        text += "\n{{notes}}\n"
    return filled(text, {"title": title, "date": str(clock.today()), "notes": notes})


def merge_draft(catalog: Catalog, sources: Sequence[Path], target: Path) -> str:
    return _joined_bodies(catalog, sources, "*" if is_org(target) else "##") + "\n"


def _joined_bodies(catalog: Catalog, sources: Sequence[Path], heading: str) -> str:
    relinker = Relinker(Plan(catalog.vault), catalog)
    parts = []
    for source in sources:
        if not is_note(source):
            raise MemdeckError(f"{catalog.vault.label(source)} is not a note.", "It can be kept or archived.")
        note = read_note(source)
        if not note.readable:
            raise MemdeckError(f"{catalog.vault.label(source)} {note.problem}.", "Promote it as it is.")
        body = re.sub(rf"\A\s*# +{re.escape(note.title)}[ \t]*(?:\n|\Z)", "", note.body).strip("\n")
        body = relinker.rewritten(body, str(source), str(sources[0]))
        parts.append(f"{heading} {note.title}\n\n{body}" if heading else body)
    return "\n\n".join(parts)


def distil(vault: Vault, sources: Sequence[Path], text: str, placement: Placement, reason: str = "") -> Plan:
    catalog, log = Catalog.load(vault), read_log(vault.whole)
    entries = notes_for(Verb.DISTIL, catalog, sources)
    context, title = entries[0].context, checked_title(placement.title)
    plan = plan_for(vault, Verb.DISTIL, entries, reason)
    home = long_term_home(vault, vault.context(context))
    result = plan.create(placement.adjust(vault, context, home / "note.md"), "")
    notes = note_format(vault)
    indexes = [] if placement.index_line is None else [notes.index_for(context, result)]
    relinker, addition = _archive_sources(plan, catalog, log, Verb.DISTIL, entries, result, text, indexes)
    plan.write(result, note_text(title, addition, dated=notes.adds_date))
    notes.make_valid(plan, result, context, stated=True)
    notes.keep_in_context(plan, result, context)
    if placement.index_line is not None:
        notes.add_to_index(plan, relinker, context, result, placement.index_line)
    return plan


def merge(vault: Vault, sources: Sequence[Path], target: Path, text: str, reason: str = "") -> Plan:
    catalog, log = Catalog.load(vault), read_log(vault.whole)
    entries = notes_for(Verb.MERGE, catalog, sources)
    check_merge_target(catalog, target, sources)
    plan = plan_for(vault, Verb.MERGE, entries, reason)
    _, addition = _archive_sources(plan, catalog, log, Verb.MERGE, entries, target, text)
    plan.write(target, with_lines_added(plan.read(target), f"\n{addition}\n"))
    note_format(vault).check(plan, target)
    return plan


def check_merge_target(catalog: Catalog, target: Path, sources: Sequence[Path]) -> Entry:
    existing = catalog.entry(target)
    if existing is None or existing.tier is not Tier.LONG_TERM or target in sources:
        raise MemdeckError(
            f"{catalog.vault.label(target)} is not another long-term note.",
            "`memdeck similar PATH` lists some that are.",
        )
    return existing


def _archive_sources(
    plan: Plan,
    catalog: Catalog,
    log: ReviewLog,
    verb: Verb,
    entries: list[Entry],
    result: Path,
    text: str,
    indexes: Sequence[Path] = (),
) -> tuple[Relinker, str]:
    """Returns the text as it must read in `result`, with links to the archived sources."""
    vault = plan.vault
    plan.action += f" into {result.stem}"
    plan.result = result
    plan.report.append(f"{verb.past.capitalize()} into {vault.label(result)}")
    wanted = {Path(entry.path): destination(vault, log, Verb.ARCHIVE, entry) for entry in entries}
    archived = {
        source: move_or_close(plan, catalog, Verb.ARCHIVE, source, to) for source, to in wanted.items()
    }
    relinker = note_format(vault).repair_references(plan, catalog, coming=indexes)
    links = [note_format(vault).cite(relinker, path, result) for path in archived.values()]
    mixed = any(map(is_org, [*archived, result]))
    body = relinker.rewritten(plain(text), entries[0].path, str(result), mixed=mixed).rstrip()
    decisions = [Decision(clock.today(), verb, *moved, result, plan.reason) for moved in archived.items()]
    report_dated_tasks(plan, entries, carried=read_tasks(body, org=is_org(result)))
    write_log(plan, catalog, log, decisions)
    label = in_language_of(body or entries[0].title, "Sources")
    return relinker, f"{body}\n\n{label}: {', '.join(links)}".lstrip("\n")
