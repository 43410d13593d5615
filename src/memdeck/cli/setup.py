"""demo, init and shell-init."""

import os
import shlex
import sys
from pathlib import Path

import click

from memdeck.cli.invocation import Invocation, command
from memdeck.cli.output import is_interactive, say, say_json, warn
from memdeck.vault import machine
from memdeck.vault.config_keys import misspelt_keys
from memdeck.vault.layout import CONFIG_NAME
from memdeck.vault.paths import absolute
from memdeck.vault.text import read_text
from memdeck.vault.vault import working_directory
from memdeck.wording import printable, with_tilde


@command("demo")
@click.argument("folder", metavar="[DIR]", required=False)
@click.option("--no-tui", is_flag=True, help="Only build it.")
def demo(run: Invocation, folder: str | None, no_tui: bool) -> None:
    """Build a sample vault and open it.

    It goes into a temporary folder unless DIR is given, and your own settings stay as they are.
    """
    from memdeck.cli.launch import open_app
    from memdeck.setup.demo import build_demo

    warn(["Building a sample vault…"] if sys.stderr.isatty() else [])
    vault = build_demo(absolute(folder, working_directory()) if folder else None)
    if run.as_json:
        say_json({"config": str(vault.config), "root": str(vault.root)})
        return
    if is_interactive() and not no_tui:
        open_app(str(vault.config))
    say(f"The sample vault is in {vault.root}. To try commands on it:")
    say(f"  export MEMDECK_CONFIG={shlex.quote(str(vault.config))}")


@command("init", writes=True)
@click.argument("folder", metavar="[DIR]", required=False)
def init(run: Invocation, folder: str | None) -> None:
    """Make a vault, or take up an existing one.

    DIR is ~/memory by default. An empty one gets a few questions, unless --yes is given; one with notes
    gets only a contexts.json. With --config FILE, an existing contexts.json becomes the default.
    """
    from memdeck.setup.init import (
        DEFAULT_FOLDER,
        adoption_plan,
        contents,
        establish,
        init_plan,
        is_empty,
        preview,
        refuse_nesting,
    )

    if run.config and folder:
        raise click.UsageError("Give DIR or --config, not both.")
    former = machine.read_settings().get("config")
    may_ask = is_interactive() and not run.yes
    if run.config:
        plan = adoption_plan(absolute(run.config, working_directory()))
    else:
        root = absolute(folder or DEFAULT_FOLDER, working_directory())
        answers = None
        if may_ask and is_empty(root):
            refuse_nesting(root)  # before the questions, not after them
            answers = _interview()
        plan = init_plan(root, run.reason, answers)
    plan.notices += misspelt_keys(plan.vault)
    if plan.steps and run.dry_run and not run.as_json:
        say("\n".join(["Nothing was changed.", *contents(plan.vault), *preview(plan)]))
        warn(plan.notices)
        return
    if plan.steps and may_ask and not run.dry_run:
        click.echo(printable("\n".join([*contents(plan.vault), *preview(plan)])), err=True)
        click.confirm("Go ahead?", default=True, abort=True, err=True)
        del plan.report[1:]  # the contexts have just been shown
    run.report(establish(plan, run.caller, dry_run=run.dry_run))
    if run.dry_run:
        return
    if former and former != str(plan.vault.config):
        warn([f"The default was {with_tilde(former)}; `memdeck init --config FILE` goes back."])
    if os.environ.get("MEMDECK_CONFIG") not in (None, "", str(plan.vault.config)):
        warn([f"$MEMDECK_CONFIG names another {CONFIG_NAME}, and wins while it is set."])
    if not plan.vault.configured:
        warn(["Next: `memdeck context add NAME --directory DIR`, or `memdeck`."])


def _interview() -> dict[str, str]:
    from memdeck.setup.wizard import ADVICE, QUESTIONS

    warn([ADVICE])
    return {
        question.key: click.prompt(
            f"{question.text} (like: {question.example})", "", show_default=False, err=True
        )
        for question in QUESTIONS
    }


@command("shell-init", reports=False)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def shell_init(run: Invocation, shell: str) -> None:
    """Print the shell code that gives you /w.

    \b
    bash:  eval "$(memdeck shell-init bash)"    in ~/.bashrc
    zsh:   eval "$(memdeck shell-init zsh)"     in ~/.zshrc
    fish:  memdeck shell-init fish | source     in config.fish
    """

    def quoted(word: str) -> str:
        return (
            "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"
            if shell == "fish"
            else shlex.quote(word)
        )

    # By its full path: /w must go on working after a virtual environment is left.
    program = [sys.executable, "-P", "-m", "memdeck"]
    program += ["--config", str(absolute(run.config, working_directory()))] if run.config else []
    script = read_text(Path(__file__).parent / "shells" / f"w.{shell}")
    sys.stdout.write(script.replace("__MEMDECK__", " ".join(map(quoted, program))))
