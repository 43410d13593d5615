"""The review's decisions as commands."""

from pathlib import Path

import click

from memdeck.changes.plan import Plan
from memdeck.cli.invocation import Invocation, command, text_or_stdin
from memdeck.cli.output import is_interactive, say, say_json, warn
from memdeck.errors import MemdeckError
from memdeck.notes.catalog import Catalog
from memdeck.notes.note import read_note
from memdeck.review import decisions
from memdeck.review.log import Verb
from memdeck.review.promotion import Placement

_paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)


def _located(run: Invocation, verb: Verb, paths: tuple[str, ...]) -> list[Path]:
    return [decisions.locate_for(run.vault, verb, typed) for typed in paths]


def _plain_decision(verb: Verb, summary: str) -> click.Command:
    @command(verb.value, writes=True, help=summary)
    @_paths
    def decide(run: Invocation, paths: tuple[str, ...]) -> None:
        run.write(lambda: decisions.decide(run.vault, verb, _located(run, verb, paths), run.reason))

    return decide


archive = _plain_decision(Verb.ARCHIVE, "Move notes to this month's archive.")
keep = _plain_decision(Verb.KEEP, "Keep notes in short-term until they change or go stale.")
discard = _plain_decision(Verb.DISCARD, "Move notes to the archive's discarded folder.")
restore = _plain_decision(Verb.RESTORE, "Bring archived notes back to where they were.")


@command("promote", writes=True)
@_paths
@click.option("--title", default="", help="The long-term note's title.")
@click.option(
    "--to", "folder", default="", metavar="FOLDER", help="A long-term folder, or a subfolder's name."
)
@click.option("--index", "listed", is_flag=True, help="Add a line to the context's INDEX.md.")
@click.option("--summary", default="", help="Words for that line; implies --index.")
@click.option(
    "--distil", "template", metavar="TEMPLATE", help="Draft a new note: pattern, lesson, reference, decision."
)
@click.option("--into", metavar="PATH", help="Merge into this long-term note.")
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
    vault = run.vault
    index_line = summary if listed or summary else None
    if not (template or into):
        placement = Placement(title, folder, index_line)
        run.write(
            lambda: decisions.decide(
                vault, Verb.PROMOTE, _located(run, Verb.PROMOTE, paths), run.reason, placement
            )
        )
        return

    from memdeck.review import distil

    sources = _located(run, Verb.PROMOTE, paths)
    target = decisions.locate_for(vault, Verb.MERGE, into) if into else None
    placement = Placement(title or read_note(sources[0]).title, folder, index_line)
    if body is not None:
        text = text_or_stdin(body)
    elif target:
        text = distil.merge_draft(Catalog.load(vault), sources, target)
    else:
        text = distil.draft(Catalog.load(vault), sources, str(template), placement.title)
    if assist:
        from memdeck.review.assistant import draft_note

        text = draft_note(str(template), text)
        if not edit:
            say_json({"draft": text}) if run.as_json else say(text)
            warn(["This is a draft, and nothing was written. Add --edit to work on it and keep it."])
            return

    def write(final: str) -> None:
        if target:
            run.write(lambda: distil.merge(vault, sources, target, final, run.reason))
        else:
            run.write(lambda: distil.distil(vault, sources, final, placement, run.reason))

    if not edit:
        write(text)
        return

    from memdeck.vault.editor import edited_draft

    with edited_draft(text) as final:
        write(final)


@command("move", writes=True)
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="DST")
def move(run: Invocation, source: str, target: str) -> None:
    """Move or rename a note or a folder, keeping every link."""
    vault = run.vault

    def build() -> Plan:
        located = decisions.locate_for(vault, Verb.MOVE, source)
        wanted = vault.locate(target, must_exist=False)
        return decisions.move(vault, located, wanted, run.reason, into_folder=target.endswith("/"))

    run.write(build)
