"""capture and import."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memdeck.cli.invocation import Invocation, command
from memdeck.cli.output import is_interactive, say, say_json, warn
from memdeck.errors import MemdeckError, NeedsConfirmationError
from memdeck.vault.config import load_vault
from memdeck.wording import count, printable, with_tilde

if TYPE_CHECKING:
    from memdeck.capture.report import Delivery
    from memdeck.capture.survey import Survey


@command("capture", writes=True)
@click.option(
    "--from",
    "places",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Read this folder or file, not the agents' own folders.",
)
@click.option("--outside", is_flag=True, help="Take conversations outside every context too, as shared.")
@click.option("--again", is_flag=True, help="Read everything from its start.")
@click.option("--enable/--disable", "enabled", default=None, help="Whether it runs when the review opens.")
@click.option("--schedule", is_flag=True, help="Add a weekly line to your crontab.")
@click.option("--remove", is_flag=True, help="With --schedule: take that line out.")
@click.option("--notify", is_flag=True, help="Send a desktop notification if something new waits.")
def capture(
    run: Invocation,
    places: tuple[Path, ...],
    outside: bool,
    again: bool,
    enabled: bool | None,
    schedule: bool,
    remove: bool,
    notify: bool,
) -> None:
    """Find rules, preferences and decisions in what you told your agents, for the inbox."""
    from memdeck.capture.run import capture

    if remove and not schedule:
        raise click.UsageError("--remove goes with --schedule.")
    if enabled is not None and (places or outside or again or schedule):
        raise click.UsageError("--enable and --disable take no other option of capture.")
    if run.caller.is_agent and (schedule or enabled is not None):
        raise MemdeckError(
            "Only the person decides whether capture runs by itself, so nothing was changed.",
            "Ask them to run this command in a terminal of their own.",
        )
    if enabled is not None:
        return _enable(run, enabled)
    if schedule:
        options = [word for place in places for word in ("--from", str(place.absolute()))]
        return _schedule(run, None if remove else [*options, *(["--outside"] if outside else [])])
    report = capture(
        run.vault,
        run.caller,
        places=places,
        outside=outside,
        again=again,
        dry_run=run.dry_run,
        reason=run.reason,
        unasked=notify,
    )
    if notify and report.news and not run.dry_run:
        from memdeck.capture import schedule as weekly

        weekly.notify(f"{report.news} Run memdeck review.")
    return _tell(run, report.as_json(), report.lines, report.delivery)


def _enable(run: Invocation, enabled: bool) -> None:
    from memdeck.capture.setting import set_enabled

    vault = run.vault
    if not run.dry_run:
        set_enabled(vault, enabled=enabled)
    runs = "runs" if enabled else "does not run"
    _tell(run, {"enabled": enabled}, [f"Capture {runs} when the review opens."])


def _schedule(run: Invocation, options: list[str] | None) -> None:
    from memdeck.capture.schedule import set_line, weekly_line
    from memdeck.setup.connect.launcher import Launcher

    line = None
    if options is not None:
        launcher = Launcher.of(run.vault)
        line = weekly_line(
            run.vault, [*launcher.words, "capture", "--notify", *options], launcher.environment
        )
    changed = run.dry_run or set_line(run.vault, line)
    if line:
        told = [f"Capture runs on Fridays at noon, by this line of your crontab:\n  {line}"]
    else:
        told = [f"Capture is {'no longer' if changed else 'not'} in your crontab."]
    _tell(run, {"line": line}, told)


@command("import", writes=True)
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--no-contexts", is_flag=True, help="Add no context; what has none is proposed as shared.")
def import_(run: Invocation, folder: Path, no_contexts: bool) -> None:
    """Propose contexts and cards from the agents' instruction files in your working folders."""
    from memdeck.capture.importing import import_files
    from memdeck.capture.survey import survey_folder

    survey = survey_folder(run.vault, folder)
    if no_contexts:
        survey.new_contexts.clear()
    if not run.as_json:
        _list(survey)
    warn(survey.notices)
    if not survey.files and not survey.new_contexts:
        return _tell(run, survey.as_json(), [f"There is nothing to import in {with_tilde(folder)}."])
    if run.dry_run and not run.yes:
        return _tell(run, survey.as_json(), ["No file was read."])
    if not run.yes:
        _ask(run, survey)
    added = [] if run.dry_run else _add_contexts(run, survey)
    delivery = import_files(
        load_vault(run.config), run.caller, survey, dry_run=run.dry_run, reason=run.reason
    )
    lines = [*added, *(delivery.lines or ["Found nothing to propose."])]
    return _tell(run, survey.as_json() | delivery.as_json(), lines, delivery)


def _list(survey: "Survey") -> None:
    if survey.files:
        say("Files to read", "heading")
    for path in survey.files:
        say(f"  {with_tilde(path)}")
    if survey.new_contexts:
        say("Contexts to add", "heading")
    for name, directory in survey.new_contexts.items():
        say(f"  {name}  {with_tilde(directory)}")


def _ask(run: Invocation, survey: "Survey") -> None:
    files, contexts = count(len(survey.files), "file"), count(len(survey.new_contexts), "context")
    if run.as_json or not is_interactive():
        raise NeedsConfirmationError(
            f"This would read {files} and add {contexts}. Nothing was read.",
            "Add --yes to go ahead, or --dry-run to list them.",
        )
    if survey.files:
        click.confirm(f"Read {files}?", abort=True, err=True)
    for name in list(survey.new_contexts):
        if not click.confirm(f"Add the context {printable(name)}?", default=True, err=True):
            del survey.new_contexts[name]


def _add_contexts(run: Invocation, survey: "Survey") -> list[str]:
    from memdeck.changes.apply import apply
    from memdeck.setup.contexts import add_context

    lines = []
    for name, directory in list(survey.new_contexts.items()):
        build = partial(add_context, run.vault, name, directory=directory, reason=run.reason or "imported")
        try:
            outcome = apply(run.vault, run.caller, build)
        except MemdeckError as error:
            del survey.new_contexts[name]
            warn([f"The context {name} was not added: {error.message}"])
        else:
            lines += outcome.plan.report
            warn(outcome.notices)
    return lines


def _tell(
    run: Invocation, result: dict[str, object], lines: list[str], delivery: "Delivery | None" = None
) -> None:
    if run.as_json:
        say_json(result | {"dry_run": run.dry_run})
    else:
        say("\n".join(["Nothing was changed. This is what would be:", *lines] if run.dry_run else lines))
        if delivery and run.dry_run:
            for path in delivery.changed:
                say(f"  write {run.vault.label(path)}")
        elif delivery and delivery.boxes:
            say("`memdeck inbox` lists what waits.")
    warn(delivery.notices if delivery else [])
