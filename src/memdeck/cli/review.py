"""review, health, the review's decisions, and move."""

import shlex
from contextlib import nullcontext

import click

from memdeck import api
from memdeck.cli import completions
from memdeck.cli.invocation import Invocation, command, paths_argument, text_or_stdin
from memdeck.cli.output import can_draw, is_interactive, paint, say, say_json, warn
from memdeck.errors import MemdeckError
from memdeck.wording import count


@command(
    "review", writes=True, context="Only this context's notes.", examples=["review", "review --list -c blog"]
)
@click.option("--list", "only_list", is_flag=True, help="List the queue, with a suggestion for each note.")
@click.option("--finish", "finishes", is_flag=True, help="End this week's review, whatever still waits.")
@click.option(
    "--check-in", is_flag=True, help="List what to ask of each context: next step, unsaved work, parking."
)
def review(run: Invocation, only_list: bool, finishes: bool, check_in: bool) -> None:
    """Walk through the weekly review, or list its queue."""
    if check_in and (only_list or finishes):
        raise click.UsageError("--check-in goes without --list and --finish.")
    if check_in:
        found = run.memory.review.check_ins(run.context)
        if run.as_json:
            say_json({"contexts": [each.as_json() for each in found]})
        else:
            print(api.format_check_ins(found, paint))
        warn(run.memory.warnings())
        return
    if finishes:
        run.write(lambda memory: memory.review.finish(reason=run.reason))
        return
    if can_draw() and not (only_list or run.as_json or run.dry_run):
        from memdeck.cli.launch import open_app

        open_app(run.config, run.context, review=True)
        return
    overview = run.memory.review.overview(run.context)
    if run.as_json:
        notes = [overview.suggester.as_json(waiting) for waiting in overview.queue]
        groups = [group.as_json() for group in overview.groups]
        cards = [finding.as_json(run.memory.vault) for finding in overview.card_findings]
        listed = {"groups": groups, "notes": notes, "cards": cards}
        say_json(listed | {"inbox": overview.in_inbox, "health": overview.health.as_json()})
    else:
        if overview.in_inbox:
            say(f"{count(overview.in_inbox, 'candidate')} in the inbox; `memdeck inbox` lists them.")
        _list_groups(run, overview.groups)
        _list_notes(overview)
        _list_cards(run, overview.card_findings)
        waiting = len(overview.queue)
        say((f"{count(waiting, 'note')} to review. " if waiting else "") + overview.health.schedule)
    warn(overview.warnings)


def _list_notes(overview: "api.Overview") -> None:
    context, label = None, overview.catalog.vault.label
    for waiting in overview.queue:
        entry, (verb, why) = waiting.entry, overview.suggester.suggest(waiting)
        if context != entry.context:
            say(context := entry.context, "heading")
        lines = [
            f"  {paint(entry.title, 'title')} {paint(f'· {waiting.day}', 'detail')}",
            paint(f"    {label(entry.path)}", "detail"),
            paint(f"    {verb}: {why}"),
        ]
        if (evidence := overview.uses.of(entry.path).evidence) not in ("", why):
            lines.append(paint(f"    {evidence}", "detail"))
        print("\n".join(lines))


def _list_groups(run: Invocation, groups: "list[api.Group]") -> None:
    if groups:
        say("On one subject", "heading")
    for group in groups:
        say(f"  {group.why}", "title")
        for path in group.paths:
            say(f"    {run.label(path)}", "detail")
        for note in group.earlier:
            say(f"    earlier: {run.label(note.path)}", "detail")
        how = f"--into {shlex.quote(run.label(group.into.path))}" if group.into else "--distil pattern"
        say(f"    {group.verb}: promote PATH... {how}")


def _list_cards(run: Invocation, findings: "list[api.CardFinding]") -> None:
    if findings:
        say("Cards", "heading")
        for finding in findings:
            say(f"  {finding.cards[0].title}", "title")
            for card in finding.cards:
                say(f"    {run.label(card.path)}", "detail")
            say(f"    {finding.why}\n    {finding.advice}")
            say(f"    → {finding.command(run.memory.vault)}")
        say("  `memdeck keep PATH` passes over a card, until there is new evidence.", "detail")


@command("health", context="Only this context's notes.", examples=["health -c blog"])
def health(run: Invocation) -> None:
    """Show the memory's figures against their targets."""
    overview = run.memory.review.overview(run.context)
    figures = overview.health
    if run.as_json:
        say_json(figures.as_json())
    else:
        for figure in figures.figures:
            verdict = paint(figure.verdict, "added" if figure.healthy else "match")
            print(f"{figure.label:22}{figure.value:>6,}   target: {figure.target:10} {verdict}")
        say(f"\nThe last {len(figures.weeks)} weeks, from {figures.weeks[0].start}", "title")
        for label, values in figures.series.items():
            bars = " ".join(api.bars(values))
            say(f"{label:14}{bars}  {sum(values):,} in all, at most {max(values):,} a week")
        say(f"\n{count(figures.waiting, 'note')} to review. {figures.schedule}")
    warn(overview.warnings)


@command(
    "promote",
    writes=True,
    examples=[
        "promote Short-Term-Memory/Blog/Draft.md --index",
        "promote Draft.md Trial.md --distil lesson --edit",
        "promote Draft.md --into Long-Term-Memory/Blog/Voice.md",
    ],
)
@paths_argument
@click.option("--title", default="", help="The long-term note's title.")
@click.option(
    "--to",
    "folder",
    default="",
    metavar="FOLDER",
    shell_complete=completions.note_paths,
    help="A long-term folder, or a subfolder's name.",
)
@click.option("--index", "listed", is_flag=True, help="Add a line to the context's INDEX.md.")
@click.option("--summary", default="", help="Words for that line; implies --index.")
@click.option(
    "--distil",
    "template",
    metavar="TEMPLATE",
    shell_complete=completions.template_names,
    help="Draft a new note: pattern, lesson, reference, decision.",
)
@click.option(
    "--into", metavar="PATH", shell_complete=completions.note_paths, help="Merge into this long-term note."
)
@click.option(
    "--body", metavar="TEXT", help="The distilled or merged text, in place of the draft; - is stdin."
)
@click.option("--edit", is_flag=True, help="Open the draft in $VISUAL or $EDITOR first.")
@click.option(
    "--assist", is_flag=True, help="Have your assistant write the draft; without --edit it is only printed."
)
def promote(
    run: Invocation,
    paths: tuple[str, ...],
    title: str,
    folder: str,
    listed: bool,
    summary: str,
    template: str | None,
    into: str | None,
    body: str | None,
    edit: bool,
    assist: bool,
) -> None:
    """Make notes long-term: as they are, distilled, or merged.

    Distilled and merged notes are archived, and linked from the result.
    """
    if into and (template or title or folder or listed or summary):
        raise click.UsageError("--into adds to a note that has its title and place already.")
    if (body is not None or edit) and not (template or into):
        raise click.UsageError("--body and --edit go with --distil or --into.")
    if assist and not template:
        raise click.UsageError("--assist goes with --distil.")
    if edit and not is_interactive():
        raise MemdeckError("--edit needs a terminal.", "Pass the text with --body.")
    placement, review = (
        api.Placement(title, folder, summary if listed or summary else None),
        run.memory.review,
    )
    if not (template or into):
        run.write(
            lambda memory: memory.review.decide("promote", paths, placement=placement, reason=run.reason)
        )
        return
    placement = api.Placement(title or review.title_for(paths[0]), folder, placement.index_line)
    if body is not None:
        text = text_or_stdin(body)
    else:
        text = (
            review.merge_draft(paths, into) if into else review.draft(paths, str(template), placement.title)
        )
    if assist:
        text = api.draft_note(str(template), text)
        if not edit:
            say_json({"draft": text}) if run.as_json else say(text)
            warn(["This is a draft, and nothing was written. Add --edit to work on it and keep it."])
            return

    from memdeck.editor import edited_draft

    with edited_draft(text) if edit else nullcontext(text) as final:
        if into:
            run.write(lambda memory: memory.review.merge(paths, into, final, reason=run.reason))
        else:
            run.write(lambda memory: memory.review.distil(paths, final, placement, reason=run.reason))


def _plain_decision(verb: str, summary: str, example: str) -> click.Command:
    @command(verb, writes=True, help=summary, examples=[f"{verb} {example}"])
    @paths_argument
    def decide(run: Invocation, paths: tuple[str, ...]) -> None:
        run.write(lambda memory: memory.review.decide(verb, paths, reason=run.reason))

    return decide


archive = _plain_decision(
    "archive", "Move notes to this month's archive.", 'Short-Term-Memory/Blog/Trial.md --reason "done"'
)
keep = _plain_decision(
    "keep", "Keep notes in short-term until they change or go stale.", "Short-Term-Memory/Blog/Draft.md"
)
discard = _plain_decision(
    "discard", "Move notes to the archive's discarded folder.", "Short-Term-Memory/Blog/Untitled.md"
)
restore = _plain_decision(
    "restore", "Bring archived notes back to where they were.", "Short-Term-Memory/Blog/Trial.md"
)


@command(
    "move",
    writes=True,
    examples=[
        "move Short-Term-Memory/Blog/Draft.md Short-Term-Memory/Coaching/",
        "move Draft.md Trial.md --to coaching --keep",
        "move Invoice.md --task --due friday",
        "move 2026-03-12.md --line 4 --line 7 --into Long-Term-Memory/Blog/Voice.md",
    ],
)
@click.argument(
    "paths", metavar="SRC... [DST]", nargs=-1, required=True, shell_complete=completions.note_paths
)
@click.option(
    "--to", "context", metavar="CONTEXT", shell_complete=completions.context_names, help="To this context."
)
@click.option("--keep", is_flag=True, help="With --to: also keep the notes, so that they wait no longer.")
@click.option("--task", is_flag=True, help="Make a task of each. A whole note is archived, and linked to.")
@click.option("--due", metavar="DATE", help="When the task is due: 2026-03-01, friday, завтра, 3d.")
@click.option(
    "--line",
    "lines",
    type=int,
    multiple=True,
    metavar="N",
    help="Only this line, with what it holds. Repeatable.",
)
@click.option("--note", is_flag=True, help="Make a short-term note of the lines.")
@click.option(
    "--into",
    metavar="PATH",
    shell_complete=completions.note_paths,
    help="Add the lines to this long-term note.",
)
@click.option("--title", default="", help="The task's text, or the new note's title.")
def move(
    run: Invocation,
    paths: tuple[str, ...],
    context: str | None,
    keep: bool,
    task: bool,
    due: str | None,
    lines: tuple[int, ...],
    note: bool,
    into: str | None,
    title: str,
) -> None:
    """Move a note, a folder or single lines, keeping every link.

    SRC DST moves or renames. With an option in place of DST, notes go to another context or become tasks,
    and lines go to a context, a task, a new note or a long-term one.
    """
    has_place = bool(context or task or note or into)
    mistakes = {
        "Give one of --task, --note and --into.": task + note + bool(into) > 1 or bool(into and context),
        "--note and --into go with --line; `promote --into` merges a whole note.": not lines
        and (note or into),
        "--line takes one note, and one of --to, --task, --note and --into.": lines
        and (paths[1:] or not has_place),
        "--due goes with --task.": due is not None and not task,
        "--title goes with --task or --note.": title and not (task or note),
        "--keep goes with --to, for whole notes.": keep and (task or lines or not context),
        "Give SRC and DST, or --to CONTEXT, or --task.": not has_place and len(paths) != 2,
    }
    for message in filter(mistakes.get, mistakes):
        raise click.UsageError(message)

    def write(memory: api.Memory) -> api.WriteResult:
        review, first, reason = memory.review, paths[0], run.reason
        if task and lines:
            return review.lines_to_tasks(first, lines, title, context=context, due=due, reason=reason)
        if task:
            return review.to_task(paths, title, context=context, due=due, reason=reason)
        if note:
            return review.lines_to_note(first, lines, title, context=context, reason=reason)
        if into:
            return review.lines_into_note(first, lines, into, reason=reason)
        if context and lines:
            return review.lines_to_context(first, lines, context, reason=reason)
        if context:
            return review.move_to_context(paths, context, keep=keep, reason=reason)
        return memory.move(first, paths[1], reason=reason)

    run.write(write)
