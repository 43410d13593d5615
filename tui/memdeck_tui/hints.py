"""The core's hints name the CLI's commands. Where the app has its own way, they are told with that."""

import re

_SAME_NAME = "archive|discard|doctor|inbox|move|restore|review|save|sync|undo"
_OWN_WAYS = (
    (rf"`memdeck ({_SAME_NAME})`", r"/\1"),
    (r"`memdeck move OLD NEW`", "/move"),
    (r"`memdeck discard ([^`\n]+)`", r"/discard on \1"),
    (r"`memdeck context add NAME`", "/add-context"),
    (r"`memdeck activity add NAME`", "/activity"),
    (r"`memdeck activity link`", "/link-activities"),
    (r"`memdeck doctor --fix`", "/doctor"),
    (r"`memdeck search WORDS`", "/search"),
    (r"`search --archive` finds those", "The Archive tab lists those"),
    (r"`memdeck history` lists changes; `undo ID` takes any", "/changes lists them all, and can undo any"),
    (r"`memdeck history(?: '[^`\n]+'| [^\s`]+)`", "/history"),
    (r"`memdeck inbox accept` or `inbox reject`", "/inbox"),
    (r"`memdeck inbox accept PATH` replaces.*leaves both open", "Accept it again to replace that card"),
    (r"(?<=/save or )`note`", "/new"),
    (r"(?m)^Name a (short-term )?note\.$", r"Put the cursor on a \1note of your own."),
)


def in_app_terms(message: str) -> str:
    """A command that the app lacks, or one with a flag that it lacks, stays as it is."""
    for cli, own in _OWN_WAYS:
        message = re.sub(cli, own, message)
    return message
