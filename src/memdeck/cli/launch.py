"""Opening the terminal app. This is the only module of the core that imports it."""

import gc
import os
import sys

from memdeck.cli.output import can_draw
from memdeck.errors import MemdeckError
from memdeck.vault.active import active_context
from memdeck.vault.caller import Caller
from memdeck.vault.config import NoVaultError, load_vault
from memdeck.vault.context import Context
from memdeck.vault.privacy import view_for
from memdeck.vault.vault import Vault


def open_app(config: str | None, named: str | None = None, *, review: bool = False) -> None:
    if not can_draw():
        raise MemdeckError(
            "The app needs a terminal that it can draw on.",
            "`memdeck --help` lists the commands, which do not.",
        )
    caller, vault, context = Caller.of_this_shell(), None, None
    try:
        vault = load_vault(config)
        context = active_context(view_for(vault, caller), caller, named)
    except NoVaultError:
        if review:
            raise

    # The collector's passes over a large vault would be felt as pauses, at the start and between keys.
    gc.set_threshold(100_000, 50, 100)
    # Reading the vault keeps a thread busy; this lets a key press get its turn sooner.
    sys.setswitchinterval(0.001)
    # A change waits for the next frame, and Textual paints only what has changed.
    os.environ.setdefault("TEXTUAL_FPS", "240")

    _drop_empty_no_color()
    from memdeck_tui.app import MemdeckApp

    scope = context.name if named and context else ""
    app = MemdeckApp(vault, context, review=scope if review else None)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def pick_context(vault: Vault, active: Context | None) -> str | None:
    _drop_empty_no_color()
    from memdeck_tui.picker import PickerApp

    return PickerApp(vault, active).run(inline=True)


def _drop_empty_no_color() -> None:
    """By the convention, an empty one asks for nothing. Textual would turn grey for it."""
    if os.environ.get("NO_COLOR") == "":
        del os.environ["NO_COLOR"]
