"""File names for new notes."""

import re
import unicodedata

_NAME_BYTES = 150
# Forbidden on some system, or in a wikilink.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|#^\[\]`]|%%')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)


def safe_name(title: str) -> str:
    name = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", title)).split())
    name = name.encode(errors="ignore")[:_NAME_BYTES].decode(errors="ignore").strip(". ").lstrip("-~ .")
    return f"_{name}" if _WINDOWS_DEVICE.fullmatch(name) else name or "note"


def folded(name: str) -> str:
    """Names that differ only in case or Unicode form are one name on macOS, and in a link."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
