"""The person's messages in an agent's transcript, streamed from where the last read stopped."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase, BufferedReader, FileIO
from pathlib import Path
from typing import Any, NamedTuple

from memdeck.capture.cursors import Cursor
from memdeck.capture.replies import PROMPT, REPLY, agents_part
from memdeck.capture.report import ReadCounts
from memdeck.capture.transcripts import (
    COMPRESSED,
    GEMINI_HOOK_CONTEXT,
    GEMINI_SUMMARY,
    Transcript,
    restores_gemini_chat,
)
from memdeck.vault.text import MEGABYTE

LONGEST_LINE = 2 * MEGABYTE
_TAIL_BYTES = 512
# The first characters stay, as they may end an escape.
_ENCODED_IMAGE = re.compile(rb"(?<![\w+/=])([\w+/=]{8})[\w+/=]{4096,}+")
Record = dict[str, Any]
"""Its shape is undocumented, so every field's type is checked."""
CLAUDE_TYPES = frozenset(
    """user assistant system attachment progress relocated summary custom-title ai-title last-prompt tag
    queue-operation file-history-snapshot permission-mode""".split()
)
_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "teamName")
_SWITCH = re.compile(r"<command-name>\s*/?((?:memdeck-)?w|memdeck-review)\s*</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.S)
CODEX_TYPES = frozenset("session_meta turn_context response_item event_msg compacted world_state".split())
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_TRANSCRIPT_NAME = re.compile(r"([\w-]+)\.jsonl\b")
_GEMINI_COMMAND = re.compile(r"\A/(?!(?:(?:memdeck-)?w|memdeck-review)\b)[\w:.-]+(?:\s+|\Z)")


class Message(NamedTuple):
    text: str
    timestamp: str
    cwd: str
    conversation: str
    kind: str = PROMPT
    call: str = ""


class Fork(NamedTuple):
    """A transcript that lacks the beginning of its conversation."""

    parent: str
    """The id of the conversation that has it; empty if none is named."""
    is_later: Callable[[Record], bool]
    """Whether a record of the parent was written after the fork."""
    copies_until: str = ""
    """Messages from before this time are copies of the parent's."""


class Line(NamedTuple):
    data: bytes | None
    """None if the line is over the limit."""
    is_ended: bool
    end: int
    tail: bytes


def read_messages(
    transcript: Transcript,
    cursor: Cursor,
    tally: ReadCounts,
    *,
    on_fork: Callable[[Fork], None] | None = None,
    stop_at: Callable[[Record], bool] | None = None,
    replies: bool = False,
) -> Iterator[Message]:
    """Advances the cursor, which the caller saves afterwards. `replies` adds the agent's side."""
    with _open_transcript(transcript.path) as file:
        tail = _tail_before(file, cursor.offset) if cursor.offset > 0 else b""
        if file.tell() != cursor.offset or _tail_digest(tail) != cursor.tail:
            vars(cursor).update(vars(Cursor()))
            tail = _tail_before(file, 0)
        cursor.path, is_replay = transcript.path, False
        try:
            for line in _read_lines(file, tail):
                record = _parsed(line)
                if not line.is_ended and not isinstance(record, dict):
                    break  # the agent is still writing it
                if isinstance(record, dict):
                    if stop_at and stop_at(record):
                        break
                    if on_fork and not is_replay and (fork := _fork_in(record, cursor)):
                        on_fork(fork)
                    if is_replay := cursor.conversation.startswith("gemini:") and _replays(record, is_replay):
                        continue
                for typed in filter(None, _prompts(line, record, cursor, tally)):
                    tally.messages += 1
                    conversation = cursor.conversation or transcript.name
                    yield Message(typed, _string(record, "timestamp"), cursor.cwd, conversation)
                if replies and isinstance(record, dict) and not cursor.by_machine:
                    where = _string(record, "timestamp"), cursor.cwd, cursor.conversation
                    yield from (Message(text, *where, kind, call) for kind, text, call in agents_part(record))
                cursor.offset, tail = line.end, line.tail
        finally:
            cursor.tail = _tail_digest(tail)
    cursor.stamp = transcript.stamp
    tally.transcripts += 1


def reply_before(cursor: Cursor) -> str:
    """The agent's last words before the message that is being read, which an earlier run may have passed."""
    start, reply, scratch = max(0, cursor.offset - LONGEST_LINE), "", Cursor(conversation=cursor.conversation)
    with _open_transcript(cursor.path) as file:
        file.seek(start)
        lines = file.read(cursor.offset - start).split(b"\n")
    for line in (Line(data, True, 0, b"") for data in reversed(lines)):
        if isinstance(record := _parsed(line), dict):
            reply = "\n\n".join(text for kind, text, _ in agents_part(record) if kind == REPLY)
            if reply or any(_prompts(line, record, scratch, ReadCounts())):
                break
    return reply


def _parsed(line: Line) -> Any:
    try:
        return json.loads(line.data) if line.data else None
    except (ValueError, RecursionError):
        return None


def _prompts(line: Line, record: Any, cursor: Cursor, tally: ReadCounts) -> list[str]:
    if line.data is None:
        tally.oversized_lines += 1
    elif not isinstance(record, dict):
        tally.broken_lines += bool(line.data.strip())
    elif "projectHash" in record or cursor.conversation.startswith("gemini:"):
        return _gemini_prompts(record, cursor)
    elif _string(record, "type") in CLAUDE_TYPES:
        return _claude_prompts(record, cursor)
    elif _string(record, "type") in CODEX_TYPES:
        return _codex_prompts(record, cursor)
    elif not (_string(record, "type") and (_string(record, "sessionId") or _object(record, "payload"))):
        tally.unknown_records += 1  # one in Claude Code's or Codex's envelope is new bookkeeping
    return []


def _fork_in(record: Record, cursor: Cursor) -> Fork | None:
    """A fork that repeats its whole parent, `/w` included, needs nothing from it."""
    if restores_gemini_chat(record):
        return Fork("", lambda _: True)
    if cursor.conversation:
        return None
    payload = _object(record, "payload")
    if record.get("type") == "session_meta" and isinstance(
        end := payload.get("forked_from_ordinal_exclusive"), int
    ):
        return Fork(
            _string(payload, "forked_from_id"),
            lambda other: isinstance(other.get("ordinal"), int) and other["ordinal"] >= end,
        )
    if record.get("isCompactSummary"):  # it ends by naming the transcript that it sums up
        named = _TRANSCRIPT_NAME.findall(
            " ".join(_text_blocks(_object(record, "message").get("content")))[-2000:]
        )
        parent = named[-1] if named else _string(_object(record, "forkedFrom"), "sessionId")
        moment = _string(record, "timestamp")
        return Fork(
            parent, lambda other: other.get("type") == "user" and _string(other, "timestamp") > moment, moment
        )
    return None


@contextmanager
def _open_transcript(path: str) -> Iterator[BufferedIOBase]:
    if not path.endswith(COMPRESSED):
        with BufferedReader(FileIO(path), MEGABYTE) as plain:
            yield plain
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(path) as compressed:
            yield compressed
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(0, "the compressed data is damaged or unfinished") from error


def _tail_digest(tail: bytes) -> str:
    return hashlib.sha256(tail).hexdigest()[:16]


def _tail_before(file: BufferedIOBase, offset: int) -> bytes:
    start = max(0, offset - _TAIL_BYTES)
    file.seek(start)
    return file.read(offset - start)


def _read_lines(file: BufferedIOBase, tail: bytes) -> Iterator[Line]:
    """`tail` is what comes before the file's position."""
    end = file.tell()
    while piece := file.readline(LONGEST_LINE):
        data: bytes | None = piece
        end, tail = end + len(piece), (tail + piece[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if len(piece) == LONGEST_LINE:
            data = _without_images(b"", piece)
            while not piece.endswith(b"\n") and (piece := file.readline(LONGEST_LINE)):
                end, tail = end + len(piece), (tail + piece[-_TAIL_BYTES:])[-_TAIL_BYTES:]
                data = None if data is None else _without_images(data, piece)
        yield Line(data, piece.endswith(b"\n"), end, tail)


def _without_images(start: bytes, piece: bytes) -> bytes | None:
    """Drops base64 images, so that the text beside them fits in a line. None if it is still too long."""
    data = start + _ENCODED_IMAGE.sub(rb"\1", piece)
    return data if len(data) < LONGEST_LINE else None


def _object(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def _string(record: Record, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def _blocks(content: Any) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _text_blocks(content: Any) -> list[str]:
    return [_string(block, "text") for block in _blocks(content) if block.get("type") == "text"]


def _claude_prompts(record: Record, cursor: Cursor) -> list[str]:
    """Also records the conversation's directory and id on the cursor."""
    cursor.cwd = _string(record, "relocatedCwd") or _string(record, "cwd") or cursor.cwd
    if record["type"] == "user":
        content = _object(record, "message").get("content")
        if "toolUseResult" in record or any(block.get("type") == "tool_result" for block in _blocks(content)):
            return []
    elif record["type"] == "attachment":
        queued = _object(record, "attachment")
        is_prompt = queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
        if not is_prompt or _is_generated(queued):
            return []
        content = queued.get("prompt")
    else:
        return []
    if _is_generated(record):
        return []
    if session := _string(_object(record, "forkedFrom"), "sessionId") or _string(record, "sessionId"):
        cursor.conversation = f"claude:{session}"
    return [
        _without_command(block) for block in _text_blocks(content) if not block.startswith("[Request interr")
    ]


def _is_generated(record: Record) -> bool:
    return (
        any(map(record.get, _MACHINE_FLAGS))
        or (record.get("origin") is not None and _object(record, "origin").get("kind") != "human")
        or record.get("promptSource") == "system"
    )


def _without_command(block: str) -> str:
    """Reduces a slash command to its arguments. One that can switch context keeps its name."""
    if not block.lstrip().startswith("<command-"):
        return block
    arguments = _ARGUMENTS.match(block, max(0, block.find("<command-args>")))
    if not arguments or not arguments[1].strip():
        return ""
    switch = _SWITCH.search(block, 0, arguments.start())
    return f"/{switch[1]} {arguments[1].strip()}" if switch else arguments[1]


def _codex_prompts(record: Record, cursor: Cursor) -> list[str]:
    """Only events count: a `response_item` repeats the prompt among injected text."""
    payload = _object(record, "payload")
    if record["type"] in ("session_meta", "turn_context"):
        cursor.cwd = _string(payload, "cwd") or cursor.cwd
    if record["type"] == "session_meta":
        cursor.by_machine = cursor.by_machine or isinstance(payload.get("source"), dict)
        # A fork repeats its parent, which must not look like a second conversation saying the same.
        if thread := _string(payload, "forked_from_id") or _string(payload, "id"):
            cursor.conversation = f"codex:{thread}"
    if record["type"] != "event_msg" or cursor.by_machine:
        return []
    item = _object(payload, "item")
    if payload.get("type") == "user_message":
        prompts = [_string(payload, "message")]
    elif payload.get("type") == "item_completed" and item.get("type") == "UserMessage":
        prompts = _text_blocks(item.get("content"))
    else:
        return []
    return [prompt.rpartition(_AFTER_EDITOR_CONTEXT)[2] for prompt in prompts]


def _gemini_prompts(record: Record, cursor: Cursor) -> list[str]:
    if "projectHash" in record:
        cursor.conversation = f"gemini:{_string(record, 'sessionId')}"
        cursor.by_machine = record.get("kind", "main") != "main"
        with suppress(OSError, ValueError):
            cursor.cwd = (Path(cursor.path).parent.with_name(".project_root")).read_text("utf-8").strip()
    if record.get("type") != "user" or cursor.by_machine:
        return []
    # Where a command or an @file was expanded, `displayContent` is what was typed.
    texts = _gemini_texts(record.get("displayContent") or record.get("content"))
    return [_GEMINI_COMMAND.sub("", re.sub(GEMINI_HOOK_CONTEXT, "", text).strip()) for text in texts]


def _gemini_texts(content: Any) -> list[str]:
    return [_string(block, "text") for block in _blocks(content)]


def _replays(record: Record, did_before: bool) -> bool:
    """Gemini CLI writes old messages anew after a summary or a restored chat's start, and then a patch."""
    if did_before:
        return "$patch" not in record and record.get("type") != "info"
    if restores_gemini_chat(record):
        return True
    return record.get("type") == "user" and any(
        GEMINI_SUMMARY in text for text in _gemini_texts(record.get("content"))
    )
