"""Answering a press of Tab: `memdeck __complete SHELL WORD...`, which the code in shells/ runs.

click finds the completions. Its own shell code is not used: it splits values at spaces or commas, expands
globs in them and puts them on the line unquoted.
"""

import re

from click.shell_completion import CompletionItem, ShellComplete

from memdeck.cli import bash_line
from memdeck.cli.app import app
from memdeck.wording import one_line, printable

_CONTROL_CODE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def print_completions(shell: str, words: list[str]) -> None:
    """A line for each: its kind, the text and its help, parted by tabs.

    The last word is the one at the cursor. bash cannot unquote words, so in place of them it passes the
    line up to the cursor, and then the end of it that a completion replaces.
    """
    if shell == "bash":
        *before, line, replaced = words
        items = _completions([*before, *bash_line.arguments(line)])
        texts = bash_line.replacements(line, replaced, [item.value for item in items])
    else:
        items = _completions(words)
        texts = [item.value for item in items]
    for item, text in zip(items, texts, strict=True):
        print(item.type, text, printable(one_line(item.help or "")), sep="\t")


def _completions(words: list[str]) -> "list[CompletionItem]":
    *complete, typed = words
    option = typed.partition("=")[0] + "=" if typed.startswith("-") and "=" in typed else ""
    found = ShellComplete(app, {}, "memdeck", "").get_completions(complete, typed)
    typable = [item for item in found if not _CONTROL_CODE.search(item.value)]
    return [CompletionItem(option + item.value, item.type, item.help) for item in typable]
