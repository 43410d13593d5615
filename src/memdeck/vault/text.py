"""Reading and editing text files: size limits, encodings and line ends."""

import os
import re
import unicodedata
from pathlib import Path

from memdeck.errors import MemdeckError
from memdeck.wording import with_tilde

MEGABYTE = 1024 * 1024
NOTE_LIMIT = 10 * MEGABYTE
CONFIG_LIMIT = 5 * MEGABYTE
BOM = "\ufeff"
_RUN_OF_MARKS = r"([^\w\x00-\x7f]{32})"


class UnreadableError(MemdeckError):
    def __init__(self, path: Path | str, cause: str, hint: str) -> None:
        super().__init__(f"{with_tilde(path)} {cause}.", hint)
        self.cause = cause


def read_bytes(path: Path | str, limit: int | None = None) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if limit is not None and file.seek(0, 2) > limit:
                raise _too_large(path, limit)
            file.seek(0)
            return file.read()
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path | str, error: OSError) -> UnreadableError:
    return UnreadableError(path, f"cannot be read ({error.strerror})", "Check the path and its permissions.")


def check_size(path: Path, limit: int) -> None:
    """Refuses to edit a file that is too large to read."""
    if os.path.isfile(path) and os.path.getsize(path) > limit:
        raise _too_large(path, limit)


def check_fits(path: Path, text: str, limit: int, hint: str = "Split it up.") -> None:
    """Before a write: the file must still be readable afterwards."""
    if len(text.encode(errors="replace")) > limit:
        raise MemdeckError(f"{with_tilde(path)} would be over {limit // MEGABYTE} MB.", hint)


def _too_large(path: Path | str, limit: int) -> UnreadableError:
    return UnreadableError(path, f"is larger than {limit // MEGABYTE} MB", "Split it up.")


def decode(data: bytes, path: Path | str) -> str:
    """Keeps the BOM and the line ends, so that an edit can write them back."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(path, f"is not UTF-8 (line {line})", "Save it as UTF-8.") from error


def read_text(path: Path | str, limit: int = NOTE_LIMIT) -> str:
    return decode(read_bytes(path, limit), path)


def plain(text: str) -> str:
    """For reading only: no BOM, and every line ends in a line feed."""
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def text_or_empty(path: Path | str) -> str:
    """A note's text as `read_note` gives it, without the parsing."""
    try:
        return plain(read_text(path))
    except UnreadableError:
        return ""


def line_end(text: str) -> str:
    """The line end that most of the text's lines have."""
    both = text.count("\r\n")
    counts = {"\r\n": both, "\n": text.count("\n") - both, "\r": text.count("\r") - both}
    return max(counts, key=lambda ending: counts[ending]) if "\r" in text else "\n"


def with_lines_added(text: str, lines: str, at: int | None = None) -> str:
    """Inserts whole lines at the start of a line (by default the end), in the file's own line ends."""
    before, after = (text, "") if at is None else (text[:at], text[at:])
    ending = line_end(text)
    if before.removeprefix(BOM) and not before.endswith(("\n", "\r")):
        before += ending
    return before + lines.replace("\n", ending) + after


def without_lines(data: bytes, lines: str) -> bytes | None:
    """Takes out the last occurrence of each line. None if one of them is not there."""
    kept = data.splitlines(keepends=True)[::-1]
    bare = [line.rstrip(b"\r\n") for line in kept]
    for line in lines.encode().splitlines():
        if line not in bare:
            return None
        at = bare.index(line)
        del kept[at], bare[at]
    return b"".join(reversed(kept))


def nfc(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return text
    # Normalizing sorts each run of marks in quadratic time, so long runs are taken in pieces.
    return "".join(unicodedata.normalize("NFC", piece) for piece in re.split(_RUN_OF_MARKS, text))
