"""The `memdeck` command. Each subcommand's module is imported only when that one runs."""

from importlib import import_module
from keyword import iskeyword

import click

from memdeck import __version__
from memdeck.cli.invocation import Invocation, command

_MODULES = {
    "setup": ("demo", "init", "shell-init"),
    "contexts": ("contexts", "context", "w", "brief"),
    "search": ("search", "similar", "reindex"),
    "notes": ("show", "note"),
    "projects": ("save", "backlog", "decide"),
    "activities": ("activity",),
    "review": ("review", "health"),
    "decisions": ("promote", "archive", "keep", "discard", "restore", "move"),
    "cards": ("card", "inbox"),
    "history": ("undo", "history", "sync"),
    "secrets": ("allow",),
    "agents": ("connect", "mcp"),
    "capture": ("capture", "import"),
    "hook": ("hook",),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names:
                found: click.Command = getattr(
                    import_module(f"memdeck.cli.{module}"),
                    cmd_name.replace("-", "_") + "_" * iskeyword(cmd_name),
                )
                return found
        return None


@command("memdeck", cls=_LazyGroup, reports=False, invoke_without_command=True)
@click.version_option(__version__, "--version", message="memdeck %(version)s")
def app(run: Invocation) -> None:
    """A memory that you and your AI agents share, as Markdown in Git.

    With no command, opens the terminal app.
    """
    if click.get_current_context().invoked_subcommand is None:
        from memdeck.cli.launch import open_app

        open_app(run.config, run.context)
