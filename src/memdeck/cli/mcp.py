"""mcp."""

import signal

import click

from memdeck.cli.invocation import Invocation, command


@command("mcp", reports=False, context="Serve only this context.", examples=["mcp --read-only -c blog"])
@click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
def mcp(run: Invocation, read_only: bool) -> None:
    """Serve the memory to an agent over MCP, on stdin and stdout."""
    from memdeck.mcp.server import serve

    # The SDK would wait for its thread that reads stdin. The journal undoes a write that this cuts short.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        serve(run.config, run.context, read_only=read_only)
    except* BrokenPipeError:
        pass  # the agent has gone
    except* OSError as failures:
        raise failures.exceptions[0] from None
