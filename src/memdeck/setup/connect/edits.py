"""Working out, and making, the change that some parts bring to one file."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from memdeck.setup.connect.part import SETTINGS_LIMIT, NotEditableError, Part
from memdeck.setup.connect.receipts import Receipts
from memdeck.vault.paths import real
from memdeck.vault.text import UnreadableError, read_text


@dataclass(frozen=True)
class Edit:
    path: Path
    parts: Sequence[Part]
    before: str | None
    after: str | None
    """None where there is no file."""

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "edit"

    @property
    def label(self) -> str:
        return ", ".join(part.label for part in self.parts)

    def changed_lines(self) -> list[str]:
        """Without the lines around them, which may hold other servers' tokens."""
        lines = unified_diff((self.before or "").splitlines(), (self.after or "").splitlines(), n=0)
        return [line for line in list(lines)[2:] if not line.startswith("@@")]


def plan_edit(path: Path, parts: Sequence[Part], receipts: Receipts) -> Edit | None:
    try:
        before = read_text(path, SETTINGS_LIMIT) if os.path.exists(path) else None
    except UnreadableError as error:
        raise NotEditableError(error.cause) from error
    text = _edited(before or "", parts)
    if text == (before or ""):
        return None
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise NotEditableError("cannot take a path that is not UTF-8") from error
    if before is not None and not os.access(path, os.W_OK):
        raise NotEditableError("is read-only")
    if any(part.add for part in parts):
        return Edit(path, parts, before, text)
    is_needless = "".join(text.split()) in ("", "{}") and not receipts.existed(path)
    return Edit(path, parts, before, None if is_needless else receipts.restored(path, text))


def make_edit(edit: Edit, receipts: Receipts) -> None:
    target = real(edit.path)
    if edit.after is None:
        target.unlink()
        return
    adds = any(part.add for part in edit.parts)
    if edit.before is None:
        receipts.forget(target)
        receipts.note_missing_folders(target)
    elif adds and _stripped(edit.before, edit.parts) == edit.before:
        receipts.note_found(target, edit.before, _stripped(edit.after, edit.parts))
    receipts.save()
    _replace(target, edit.after.encode())
    if not adds:
        receipts.forget(target)


def _edited(text: str, parts: Iterable[Part]) -> str:
    for part in parts:
        text = (part.add or part.remove)(text)
    return text


def _stripped(text: str, parts: Iterable[Part]) -> str:
    return _edited(text, (part._replace(add=None) for part in parts))


def _replace(path: Path, data: bytes) -> None:
    """The copy is private until it has the file's own mode: settings often hold tokens."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if path.exists():
            shutil.copymode(path, temporary)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
