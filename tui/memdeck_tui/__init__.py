"""The terminal app. Every rule lives in the core; this only shows it and calls it."""

import os
import sys
from importlib.util import LazyLoader, find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["dialogs", "flows"]

# A change waits for the next frame, and only what has changed is painted. Textual reads this on import.
os.environ.setdefault("TEXTUAL_FPS", "1000")


def _lazy_import(name: str) -> ModuleType:
    """The module runs when one of its names is first used, so the first frame does not wait for it."""
    spec = find_spec(name)
    assert spec and spec.loader
    spec.loader = LazyLoader(spec.loader)
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from memdeck_tui import dialogs, flows
else:
    dialogs, flows = _lazy_import("memdeck_tui.dialogs"), _lazy_import("memdeck_tui.flows")
