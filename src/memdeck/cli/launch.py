"""Opening the terminal app. This is the only module of the core that imports it."""

import gc
import os
import sys

from memdeck.api import Memory, NoVaultError
from memdeck.cli.output import can_draw
from memdeck.errors import MemdeckError


def open_app(config: str | None, named: str | None = None, *, review: bool = False) -> None:
    if not can_draw():
        raise MemdeckError(
            "The app needs a terminal that it can draw on.",
            "`memdeck --help` lists the commands, which do not.",
        )
    vault, context = None, None
    try:
        memory = Memory.open(config)
        vault, context = memory.vault.whole, memory.active_context(named)
    except NoVaultError:
        if review:
            raise

    # The collector's passes over a large vault would be felt as pauses, at the start and between keys.
    gc.set_threshold(100_000, 50, 100)
    # Reading the vault keeps a thread busy; this lets a key press get its turn sooner.
    sys.setswitchinterval(0.001)

    _drop_empty_no_color()
    from memdeck_tui.app import MemdeckApp

    gc.freeze()  # the modules stay, so no pass need look at them
    scope = context.name if named and context else ""
    app = MemdeckApp(vault, context, review=scope if review else None)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def pick_context(memory: Memory) -> str | None:
    _drop_empty_no_color()
    from memdeck_tui.picker import PickerApp

    return PickerApp(memory.vault, memory.active_context(), memory.contexts.by_recency()).run(inline=True)


def _drop_empty_no_color() -> None:
    """By the convention, an empty one asks for nothing. Textual would turn grey for it."""
    if os.environ.get("NO_COLOR") == "":
        del os.environ["NO_COLOR"]
