"""Python loads this into each process under test. The app and index workers keep their stderr to
themselves, so warnings and ignored exceptions are written to a file."""

import os
import sys
import warnings


def record(text):
    with open(os.environ["WARNINGS_FILE"], "a", encoding="utf-8") as file:
        file.write(f"{sys.orig_argv}: {text}\n")


warnings.showwarning = lambda *details: record(warnings.formatwarning(*details[:4]))
sys.unraisablehook = lambda ignored: record(f"{ignored.exc_value!r} in {ignored.object!r}")
