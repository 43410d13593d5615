"""Following the person's `/w` through a transcript, and into a fork from the transcript of its parent."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memdeck.capture.cursors import Cursor
from memdeck.capture.replies import PROMPT, SWITCH
from memdeck.capture.report import ReadCounts
from memdeck.capture.switches import after_switch, context_meant, goes_back
from memdeck.capture.transcript_reader import Fork, Message, Record, read_messages
from memdeck.capture.transcripts import ASSISTANT_FOLDER, Transcript, find_transcripts, usual_folders
from memdeck.vault.active import remembered_context
from memdeck.vault.privacy import has_private
from memdeck.vault.vault import Vault

UNKNOWN = "(unknown)"
"""In place of a context's name, where a fork's parent is gone and may have been private."""


def follow(
    vault: Vault,
    transcript: Transcript,
    cursor: Cursor,
    tally: ReadCounts,
    stop_at: Callable[[Record], bool] | None = None,
    descendants: tuple[str, ...] = (),
    replies: bool = False,
) -> Iterator[Message]:
    """The messages without their `/w`. As each is yielded, `cursor.switched` is the context that it is in."""
    inherited_until = ""

    def inherit(fork: Fork) -> None:
        nonlocal inherited_until
        inherited_until, seen = fork.copies_until, (*descendants, transcript.path)
        parent = _find_parent(transcript, fork.parent, seen)
        if has_private(vault):
            cursor.switched = UNKNOWN
        with suppress(OSError):
            if parent:
                last = cursor_after(vault, parent, fork.is_later, seen)
                cursor.switched, cursor.switched_before = last.switched, last.switched_before

    for message in read_messages(
        transcript, cursor, tally, on_fork=inherit, stop_at=stop_at, replies=replies
    ):
        is_inherited = message.timestamp and message.timestamp < inherited_until
        if not (is_inherited or os.path.basename(message.cwd).startswith(ASSISTANT_FOLDER)):
            yield _follow_switch(vault, message, cursor)


def cursor_after(
    vault: Vault,
    transcript: Transcript,
    stop_at: Callable[[Record], bool] | None = None,
    descendants: tuple[str, ...] = (),
) -> Cursor:
    cursor = Cursor()
    for _ in follow(vault, transcript, cursor, ReadCounts(), stop_at, descendants):
        pass
    return cursor


def _find_parent(child: Transcript, session_id: str, seen: tuple[str, ...]) -> Transcript | None:
    for places in ([Path(os.path.dirname(child.path))], usual_folders()) if session_id else ():
        for transcript in reversed(find_transcripts(places)):
            if session_id in transcript.name and transcript.path not in seen:
                return transcript
    return None


def _follow_switch(vault: Vault, message: Message, cursor: Cursor) -> Message:
    words = after_switch(vault, message.text) if message.kind == PROMPT else None
    if words is None:
        return message
    if goes_back(words):
        cursor.switched, cursor.switched_before = cursor.switched_before, cursor.switched
    else:
        context = context_meant(vault, words) or remembered_context(vault, next(iter(words.split()), None))
        if context and context.name != cursor.switched:
            cursor.switched, cursor.switched_before = context.name, cursor.switched
    return message._replace(text=words, kind=SWITCH)
