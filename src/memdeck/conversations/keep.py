"""Adding what is new in a transcript to its kept conversation, and to the record of unsaved work."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from memdeck.capture.cursors import Cursor
from memdeck.capture.following import UNKNOWN, follow
from memdeck.capture.replies import EDIT, FAILED, PROMPT, REPLY, SWITCH
from memdeck.capture.report import ReadCounts
from memdeck.capture.transcript_reader import Message
from memdeck.capture.transcripts import Transcript
from memdeck.conversations import store
from memdeck.projects import unsaved
from memdeck.projects.state import state_path
from memdeck.projects.unsaved import AGENT_TITLES, Unsaved, conversations_folder
from memdeck.secrets.scan import redact
from memdeck.vault import machine
from memdeck.vault.active import context_at, remembered_context
from memdeck.vault.context import SHARED, Context
from memdeck.vault.privacy import closed_view
from memdeck.vault.vault import Vault
from memdeck.wording import one_line, printable, shorten, with_tilde

LONGEST_MESSAGE = 20_000
HANDOFF = "Take over from"
_FULL_PART_BYTES = 48_000
_REQUEST_SHOWN, _REPLY_SHOWN, _MOST_FILES = 300, 500, 200
_FEWEST_WORDS, _LONG_REPLY, _LONG_TALK = 3, 600, 3
_INJECTED = re.compile(
    r"<(system-reminder|local-command-\w+|bash-\w+|task-notification|teammate-message|session-start-hook"
    r"|user-prompt-submit-hook|ide_\w+|tick|goal|heartbeat|environment_context|hook_context)\b[^>]*>"
    r".*?(?:</\1>|\Z)",
    re.S,
)
_COURTESY = re.compile(
    r"thanks?|thx|you|so|very|much|a|lot|ok|okay|great|perfect|nice|cool|good|looks?|that|s|it|is|all|for|now"
    r"|today|works|bye|see|tomorrow|hi|hello|спасибо|большое|тебе|вам|ок|окей|отлично|супер|хорошо|выглядит"
    r"|вс[её]|работает|на|сегодня|пока|до|завтра|привет"
)
_THREAD = re.compile(r"rollout-[\d-]{10}T[\d-]{8}-([^_]+)")


@dataclass
class _Progress:
    """Where keeping a transcript stopped. It is stored, so its field names are a format."""

    part: str = ""
    """The file being written, below the conversations' folder."""
    parts: int = 0
    context: str = ""
    private: bool = False
    switched: str = ""
    directory: str = ""
    asked_at: float = 0.0
    exchanges: int = 0
    ahead: str = ""
    """A hash of a reply that the hook was told of before the transcript had it."""


@dataclass
class _Turn:
    """A request and its answer, or only more of the answer to one that is kept already."""

    at: float
    switched: str
    cwd: str
    request: str = ""
    is_switch: bool = False
    replies: list[str] = field(default_factory=list)
    edits: list[Message] = field(default_factory=list)
    ended: float = 0.0


def keep(
    vault: Vault,
    transcripts: Iterable[Transcript],
    *,
    active: Context | None = None,
    last_reply: str = "",
    seconds: float = float("inf"),
) -> tuple[int, list[str]]:
    """Returns how many conversations grew, and the problems.

    A hook gives the `active` context and the `last_reply`. What `seconds` leave unread is read next time.
    """
    grown, problems, seen = 0, [], _Seen(conversations_folder(vault) / ".seen")
    for transcript in transcripts:
        try:
            with unsaved.keeping_lock(vault):
                grown += _Keeper(vault.whole, transcript, seen).run(active, last_reply, seconds)
        except OSError as error:
            problems.append(f"{with_tilde(transcript.path)} could not be kept: {error.strerror}.")
        seen.reset()
    return grown, problems


class _Seen:
    """Hashes of the messages kept, by day. Forks and rewritten files repeat them; forgetting leaves them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.reset()

    def reset(self) -> None:
        self._known: dict[str, set[str]] = {}
        self._added: dict[str, str] = {}

    def is_new(self, message: Message) -> bool:
        if not message.timestamp:
            return True
        day, digest = str(int(_moment(message) // 86400)), _digest(message.timestamp + message.text)
        if day not in self._known:
            self._known[day] = set(store.read_part(str(self._folder / day)).split())
        if digest in self._known[day]:
            return False
        self._known[day].add(digest)
        self._added[day] = f"{self._added.get(day, '')}{digest}\n"
        return True

    def save(self) -> None:
        for day, lines in self._added.items():
            store.append(self._folder / day, lines)
        self._added.clear()


class _Keeper:
    def __init__(self, vault: Vault, transcript: Transcript, seen: _Seen) -> None:
        self._vault, self._transcript, self._seen = vault, transcript, seen
        self._folder = conversations_folder(vault)
        self._file = self._folder / ".read" / f"{_digest(transcript.key)}.json"
        self._cursor, self._progress = Cursor(), _Progress()
        with suppress(KeyError, TypeError):
            stored = machine.read_state(self._file)
            self._cursor, self._progress = Cursor(**stored["cursor"]), _Progress(**stored["progress"])
        self._is_cut_short = False

    def run(self, active: Context | None, last_reply: str, seconds: float) -> bool:
        cursor, progress = self._cursor, self._progress
        if (cursor.path, cursor.stamp) == (self._transcript.path, self._transcript.stamp):
            return False
        self._records = unsaved.read_unsaved(self._vault)
        before, written, held = dict(self._records), set[str](), None
        for turn in self._turns(time.monotonic() + seconds):
            written |= self._write(held, None) if held else set()
            held = turn
        if self._is_cut_short:
            cursor.stamp, active, last_reply = [], None, ""
        if held:
            if held.request and last_reply.strip() and cleaned(last_reply) not in "\n\n".join(held.replies):
                held.replies.append(cleaned(last_reply))
                progress.ahead = _digest(last_reply.strip())
            written |= self._write(held, active)
        if written:
            store.append(store.changed_list(self._vault), "".join(f"{part}\n" for part in written))
        if self._records != before:
            unsaved.write_unsaved(self._vault, self._records)
        self._seen.save()
        unsaved.write_private(self._file, {"cursor": vars(cursor), "progress": vars(progress)})
        return bool(written)

    def _turns(self, deadline: float) -> Iterator[_Turn]:
        def is_late(_: object) -> bool:
            self._is_cut_short = time.monotonic() > deadline
            return self._is_cut_short

        cursor, progress, turn = self._cursor, self._progress, None
        for message in follow(self._vault, self._transcript, cursor, ReadCounts(), is_late, replies=True):
            if not progress.directory:
                progress.directory = message.cwd
                self._place(_Turn(0, cursor.switched, message.cwd), None)
            if message.kind == FAILED:
                if turn:
                    turn.edits = [edit for edit in turn.edits if edit.call != message.call]
                continue
            if not self._seen.is_new(message):
                continue
            if message.kind == REPLY and _digest(message.text.strip()) == progress.ahead:
                progress.ahead = ""
                continue
            is_request = message.kind in (PROMPT, SWITCH)
            text = message.text if message.kind == EDIT else cleaned(message.text, is_request)
            text = f"/w {text}".strip() if message.kind == SWITCH else text
            if not text:
                continue
            moment = _moment(message)
            if is_request and turn and turn.request and (turn.at, turn.switched) == (moment, cursor.switched):
                turn.request += f"\n\n{text}"  # another block of the same message
            elif is_request or turn is None:
                yield from [turn] if turn else []
                turn = _Turn(moment, cursor.switched, message.cwd, text * is_request, message.kind == SWITCH)
            turn.replies += [text] * (message.kind == REPLY)
            turn.edits += [message] * (message.kind == EDIT)
            turn.ended = moment
        yield from [turn] if turn else []

    def _place(self, turn: _Turn, active: Context | None) -> Context | None:
        """Only the person's `/w` leaves a private context: an agent may change directory by itself."""
        vault, progress = self._vault, self._progress
        stays = not (turn.request or turn.switched != progress.switched) or (
            progress.private and turn.switched == progress.switched and not turn.is_switch
        )
        if progress.context and stays:
            return remembered_context(vault, progress.context)
        context = remembered_context(vault, turn.switched) if turn.switched else _context_at(vault, turn.cwd)
        is_lost = bool(turn.switched) and context is None
        if active and not (context and unsaved.is_private(vault, context)) and not is_lost:
            context = active  # the agent has called `switch`
        name = context.name if context else UNKNOWN if is_lost else SHARED
        private = is_lost or (context is not None and unsaved.is_private(vault, context))
        if (name, private) != (progress.context, progress.private):
            progress.context, progress.private, progress.part = name, private, ""
        progress.switched = turn.switched
        return context

    def _write(self, turn: _Turn, active: Context | None) -> set[str]:
        """Returns the part that it wrote to."""
        progress, agent = self._progress, self._cursor.conversation.partition(":")[0]
        if agent not in AGENT_TITLES:
            return set()
        context, session = self._place(turn, active), self._session(agent)
        files = list(dict.fromkeys(filter(None, (self._label(edit, context) for edit in turn.edits))))
        path, text = self._folder / progress.part, ""
        is_open = os.path.isfile(path)
        if not (is_open or turn.request):
            return set()  # more of an exchange that was forgotten, or that a fork's parent has
        if not is_open or (turn.request and path.stat().st_size > _FULL_PART_BYTES):
            progress.parts += 1
            name = (
                f"{date.fromtimestamp(turn.at)}-{agent}-{store.short_id(agent, session)}-{progress.parts:03}"
            )
            progress.part = f"{progress.context}/{name}{store.PRIVATE_SUFFIX if progress.private else '.md'}"
            path = self._folder / progress.part
            text = store.part_header(
                {
                    "title": store.title_of(turn.request),
                    "session": session,
                    "directory": progress.directory,
                    "transcript": self._transcript.path,
                    "first_exchange": progress.exchanges + 1,
                }
            )
        if turn.request:
            progress.asked_at, progress.exchanges = turn.at, progress.exchanges + 1
            text += store.section(store.PERSON, turn.at, turn.request)
        if turn.replies:
            text += store.section(AGENT_TITLES[agent], turn.ended, "\n\n".join(turn.replies))
        if files:
            text += store.section(store.CHANGED, turn.ended, "\n".join(f"- {name}" for name in files))
        store.append(path, text)
        os.utime(path, (turn.ended, turn.ended))
        if context and context.name != SHARED:
            self._note_unsaved(turn, context, store.short_id(agent, session), agent, files)
        return {progress.part}

    def _session(self, agent: str) -> str:
        """The id that resumes it. The cursor has a fork's parent's."""
        name = self._transcript.name
        if agent == "claude":
            return name
        thread = _THREAD.match(name)
        return thread[1] if thread else self._cursor.conversation.partition(":")[2]

    def _label(self, edit: Message, context: Context | None) -> str:
        """Empty for a private file in a part that is not private."""
        path = Path(edit.cwd, edit.text.replace("\0", ""))
        if not self._progress.private and closed_view(self._vault).hides(path, ""):
            return ""
        base = (context and context.directory) or Path(self._progress.directory)
        name = str(path.relative_to(base)) if path.is_relative_to(base) else with_tilde(path)
        return printable(one_line(redact(name)))

    def _note_unsaved(self, turn: _Turn, context: Context, id: str, agent: str, files: list[str]) -> None:
        progress, old = self._progress, self._records.get(context.name)
        saved = unsaved.saved_at(self._vault, context)
        with suppress(OSError):  # an agent may write the state file itself
            saved = max(saved, os.path.getmtime(state_path(self._vault, context) or ""))
        if old and old.at > turn.ended:
            return
        if progress.asked_at <= saved and not any(_moment(edit) > saved for edit in turn.edits):
            if saved <= turn.ended:
                self._records.pop(context.name, None)
            return
        is_own = old is not None and old.conversation == id
        reply = one_line(turn.replies[-1]) if turn.replies else ""
        is_thanks = bool(turn.request) and is_courtesy(turn.request)
        is_request = not is_thanks and len(turn.request.split()) >= _FEWEST_WORDS + turn.is_switch
        goes_on = is_own and not (is_thanks or turn.is_switch)  # as after "yes"
        if not (files or is_request or len(reply) >= _LONG_REPLY or goes_on):
            return
        if old and old.files and not (is_own or files or progress.exchanges >= _LONG_TALK):
            return  # a question in a new conversation does not displace the work that it asks about
        request = shorten(one_line(turn.request), _REQUEST_SHOWN)
        if old and is_own:
            request, reply = request if is_request else old.request, reply or old.reply * (not turn.request)
        earlier = old if old and (progress.private or not old.private) else None
        self._records[context.name] = Unsaved(
            id,
            agent,
            earlier.since if earlier else progress.asked_at,
            turn.ended,
            request,
            reply if len(reply) <= _REPLY_SHOWN else "…" + reply[-_REPLY_SHOWN:].split(" ", 1)[-1],
            list(dict.fromkeys([*files, *(earlier.files if earlier else [])]))[:_MOST_FILES],
            progress.private,
        )


def cleaned(text: str, is_request: bool = False) -> str:
    """Masked before it is cut, since half a secret is not recognised."""
    if is_request:
        text = _INJECTED.sub("", text)
        if f"{HANDOFF} " in text[:200] and unsaved.QUOTATION in text:
            text = text.strip().partition("\n")[0]
    text = printable(redact(text)).strip()
    if len(text) <= LONGEST_MESSAGE:
        return text
    half = LONGEST_MESSAGE // 2
    return f"{text[:half]}\n\n[{len(text) - LONGEST_MESSAGE:,} characters left out]\n\n{text[-half:]}"


def is_courtesy(request: str) -> bool:
    """Thanks and greetings, such as "thanks, looks good", say nothing of where the work stands."""
    return all(_COURTESY.fullmatch(word) for word in re.findall(r"\w+", request.lower()))


def _context_at(vault: Vault, cwd: str) -> Context | None:
    return context_at(vault, Path(cwd)) if os.path.isabs(cwd) and "\0" not in cwd else None


def _moment(message: Message) -> float:
    with suppress(ValueError, OverflowError, OSError):
        if 1971 < (moment := datetime.fromisoformat(message.timestamp)).year < 3000:
            return moment.timestamp()
    return time.time()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
