"""Opening the terminal app. This is the only module of the core that imports it."""

import gc
import os
import sys

from memdeck.cli.invocation import Invocation
from memdeck.cli.output import is_interactive
from memdeck.errors import MemdeckError
from memdeck.vault.config import NoVaultError
from memdeck.vault.context import Context
from memdeck.vault.vault import Vault


def open_app(run: Invocation, vault: Vault | None = None, *, review: bool = False) -> None:
    if not is_interactive():
        raise MemdeckError("The app needs a terminal.", "`memdeck --help` lists the commands, which do not.")
    context = None
    if vault is None:
        try:
            vault, context = run.vault, run.active
        except NoVaultError:
            if review:
                raise

    # The collector's passes over a large vault would be felt as pauses, at the start and between keys.
    gc.set_threshold(100_000, 50, 100)
    # Reading the vault keeps a thread busy; this lets a key press get its turn sooner.
    sys.setswitchinterval(0.001)
    # A change waits for the next frame, and Textual paints only what has changed.
    os.environ.setdefault("TEXTUAL_FPS", "240")

    from memdeck_tui.app import MemdeckApp

    app = MemdeckApp(vault, context, review=(run.named_context or "") if review else None)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def pick_context(vault: Vault, active: Context | None) -> str | None:
    from memdeck_tui.picker import PickerApp

    return PickerApp(vault, active).run(inline=True)
