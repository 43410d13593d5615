"""shell-init."""

import click

from memdeck.cli.invocation import Invocation, command
from memdeck.cli.shell_code import SHELLS, print_shell_code


@command("shell-init", reports=False)
@click.argument("shell", type=click.Choice(SHELLS))
def shell_init(run: Invocation, shell: str) -> None:
    """Print the shell code that gives you /w and Tab completion.

    \b
    bash:  eval "$(memdeck shell-init bash)"    in ~/.bashrc
    zsh:   eval "$(memdeck shell-init zsh)"     in ~/.zshrc, after compinit
    fish:  memdeck shell-init fish | source     in config.fish
    """
    print_shell_code(shell, run.config)
