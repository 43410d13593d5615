"""hook, as `memdeck --help` lists it. An agent's own call takes the entry point's short path."""

import click

from memdeck.cli.completions import one_of
from memdeck.cli.hooking import HELP, run_hook
from memdeck.cli.invocation import Invocation


@click.command("hook", help=HELP, add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, shell_complete=one_of(["start", "prompt", "stop"])
)
@click.pass_obj
def hook(run: Invocation, arguments: tuple[str, ...]) -> None:
    run_hook(list(arguments), run.config)
