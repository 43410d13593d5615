"""`Memory`, the front door. Each method imports what it needs, so that opening one costs little."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from copy import copy
from datetime import date
from functools import partial, wraps
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from memdeck import api
from memdeck.errors import MemdeckError, os_errors_as_messages
from memdeck.vault import active
from memdeck.vault.caller import Caller
from memdeck.vault.config import find_config, load_vault
from memdeck.vault.context import Context
from memdeck.vault.layout import Tier
from memdeck.vault.paths import absolute, is_note
from memdeck.vault.privacy import closed_view, is_outdated, view_for
from memdeck.vault.text import read_text
from memdeck.vault.vault import MissingPathError, Vault

if TYPE_CHECKING:
    from memdeck.changes.apply import Outcome
    from memdeck.changes.plan import Plan
    from memdeck.search.index import Index
    from memdeck.vault.walk import FileListing, Problem

    P = ParamSpec("P")
    Operation = Callable[Concatenate[Vault, P], Plan]

T = TypeVar("T")
DEFAULT_HITS = 10
_is_inside_a_call = ContextVar("is_inside_a_call", default=False)
_PLUMBING = ("with_options", "reload", "apply")
Paths = str | Path | Iterable[str | Path]


def listed(paths: Paths) -> list[str]:
    return [str(paths)] if isinstance(paths, str | Path) else list(map(str, paths))


def masks_secrets(cls: type[T]) -> type[T]:
    """For an agent, every public method's result and errors are masked, so that none need remember to."""

    def masking(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(self: Any, *args: Any, **kwargs: Any) -> Any:
            if _is_inside_a_call.get() or not getattr(self, "_memory", self).caller.is_agent:
                return method(self, *args, **kwargs)
            from memdeck.secrets.masking import mask_error, masked

            outermost = _is_inside_a_call.set(True)  # methods that call each other need the real values
            try:
                result = method(self, *args, **kwargs)
            except MemdeckError as error:
                mask_error(error)
                raise
            finally:
                _is_inside_a_call.reset(outermost)
            return map(masked, result) if isinstance(result, Iterator) else masked(result)

        return call

    for name, method in list(vars(cls).items()):
        is_public = not name.startswith("_") or name in ("__iter__", "__getitem__")
        if is_public and isinstance(method, FunctionType) and name not in _PLUMBING:
            setattr(cls, name, masking(method))
    return cls


class _Loaded:
    """What a Memory has read. The copies that `with_options` makes share it."""

    config_stamp: object = None
    vault: Vault | None = None
    index: Index | None = None


@masks_secrets
class Memory:
    """A vault as one caller may see it. For an agent, nothing private comes out of any method."""

    def __init__(
        self,
        config: Path,
        caller: Caller,
        directory: Path | None = None,
        confined_to: str | None = None,
        opens_private: bool = True,
        follows_config: bool = True,
    ) -> None:
        self.config = config
        self.caller = caller
        self.directory = directory
        """Stands in for the working directory."""
        self.confined_to = confined_to
        self.opens_private = opens_private
        """False keeps every private context closed to an agent, and records nothing about it."""
        self.follows_config = follows_config
        """False reads the config only on `reload`, so that searches go on while it is being edited."""
        self.dry_run = False
        self.confirmed = False
        self._loaded = _Loaded()

    @classmethod
    def open(
        cls, config: str | Path | None = None, *, agent: bool = False, confined_to: str | None = None
    ) -> Memory:
        """In an agent's shell, the caller is that agent whatever `agent` says."""
        caller = Caller.of_this_shell()
        if agent and not caller.is_agent:
            caller = Caller.new("python", is_agent=True)
        memory = cls(find_config(config), caller, confined_to=confined_to)
        memory.reload()
        return memory

    def with_options(self, *, dry_run: bool = False, confirmed: bool = False) -> Memory:
        """`dry_run` only plans each write. `confirmed` answers a NeedsConfirmationError with yes."""
        memory = copy(self)
        memory.dry_run, memory.confirmed = dry_run, confirmed
        return memory

    @property
    def vault(self) -> Vault:
        """The caller's view. It follows the config, where a context may be made private at any time."""
        loaded = self._loaded
        is_current = not self.follows_config or loaded.config_stamp == self._config_stamp()
        return (
            loaded.vault if loaded.vault and is_current and not is_outdated(loaded.vault) else self.reload()
        )

    def reload(self) -> Vault:
        """Also notices what the person has opened to an agent since."""
        stamp, vault = self._config_stamp(), load_vault(self.config)
        if self.caller.is_agent and not self.opens_private:
            vault = closed_view(vault)
        else:
            vault = view_for(vault, self.caller, cwd=self.directory, confined_to=self.confined_to)
        self._loaded.config_stamp, self._loaded.vault = stamp, vault
        return vault

    def _config_stamp(self) -> object:
        try:
            stat = os.stat(self.config)
        except OSError:
            return None
        return stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size

    # The rarer operations, in groups.

    @property
    def contexts(self) -> api.Contexts:
        return api.Contexts(self)

    @property
    def activities(self) -> api.Activities:
        return api.Activities(self)

    @property
    def review(self) -> api.Review:
        return api.Review(self)

    @property
    def cards(self) -> api.Cards:
        return api.Cards(self)

    @property
    def capture(self) -> api.Capture:
        return api.Capture(self)

    @property
    def conversations(self) -> api.Conversations:
        return api.Conversations(self)

    @property
    def meaning(self) -> api.Meaning:
        return api.Meaning(self)

    @property
    def history(self) -> api.History:
        return api.History(self)

    @property
    def doctor(self) -> api.Doctor:
        return api.Doctor(self)

    # Where work stopped.

    def active_context(self, named: str | None = None) -> Context | None:
        """The named context, else this terminal's switch, else the working directory's."""
        return active.active_context(self.vault, self.caller, named or self.confined_to, self.directory)

    def _required_context(self, named: str | None) -> Context:
        if (named or self.confined_to or self.directory) and (context := self.active_context(named)):
            return context
        return active.required_context(self.vault, self.caller)

    def switch(self, context: str, *, enters_directory: bool = False) -> Context:
        """`-` goes back. `enters_directory` says that the shell is about to change to the context's."""
        vault, cwd = self.vault, self.directory
        name = context if context == active.BACK else self.contexts.matching(context).name
        return active.switch(vault, self.caller, name, enters_directory=enters_directory, cwd=cwd)

    def brief(self, context: str | None = None) -> api.Brief:
        """An agent's next `save` is refused if the state changes after this."""
        from memdeck.brief.brief import make_brief
        from memdeck.conversations.given import remember_brief
        from memdeck.projects.state import remember_revision

        brief = make_brief(self.vault, self._required_context(self._matching(context)))
        remember_revision(self.vault, self.caller, brief.context, brief.revision)
        remember_brief(self.vault, self.caller, brief.text)
        return brief

    def opening(self) -> str:
        """What a conversation starts with: the active context's brief, or else what holds in any folder."""
        from memdeck.brief.brief import general_brief
        from memdeck.conversations.given import remember_brief

        if context := self.active_context():
            return self.brief(context.name).text
        text = general_brief(self.vault)
        remember_brief(self.vault, self.caller, text)
        return text

    def glance(self, context: str | None = None) -> api.Glance:
        """What a person needs of the brief, with what has changed since they saved."""
        from memdeck.brief.glance import make_glance

        return make_glance(self.vault, self._required_context(self._matching(context)))

    def _matching(self, typed: str | None) -> str | None:
        return self.contexts.matching(typed).name if typed else None

    def save(
        self,
        context: str | None = None,
        *,
        now: str | None = None,
        next_steps: Sequence[str] | None = None,
        blockers: Sequence[str] | None = None,
        log: str = "",
        based_on: str | None = None,
        reason: str = "",
        allow_retry: bool = False,
    ) -> api.SaveResult:
        """None leaves a section alone; an empty value clears it.

        StaleStateError shows the newer state. With `allow_retry`, that counts as having read it.
        """
        from memdeck.projects.save import StaleStateError, save
        from memdeck.projects.state import remember_revision, seen_revision
        from memdeck.projects.unsaved import mark_saved

        project = self._required_context(context)

        def plan(vault: Vault) -> Plan:
            revision = based_on or seen_revision(vault, self.caller, project)
            return save(
                vault,
                project,
                now=now,
                next_steps=next_steps,
                blockers=blockers,
                log=log,
                based_on=revision,
                reason=reason,
            )

        try:
            result = api.SaveResult.of_save(self.apply(plan), project, dry_run=self.dry_run)
        except StaleStateError as refusal:
            if allow_retry:
                remember_revision(self.vault, self.caller, project, refusal.revision)
            raise
        remember_revision(self.vault, self.caller, project, result.revision)
        if not self.dry_run:
            mark_saved(self.vault, project)
        return result

    def backlog(
        self, text: str, *, context: str | None = None, due: date | str | None = None, reason: str = ""
    ) -> api.WriteResult:
        """`due` may be words, such as "friday" or «завтра»."""
        from memdeck.projects.backlog import add_to_backlog
        from memdeck.today.due_dates import parse_due

        day = parse_due(due) if isinstance(due, str) else due
        return self._write_beside_state(add_to_backlog, self._required_context(context), text, reason, day)

    def decide(
        self,
        title: str,
        why: str,
        *,
        rejected: Sequence[str] = (),
        context: str | None = None,
        reason: str = "",
    ) -> api.WriteResult:
        from memdeck.projects.new_adr import record_decision

        project = self._required_context(context)
        return self._write_beside_state(record_decision, project, title, why, rejected, reason)

    def _write_beside_state(
        self, operation: Operation[P], *args: P.args, **kwargs: P.kwargs
    ) -> api.WriteResult:
        """For a write that may change a state: an agent's own change must not get its next `save` refused."""
        from memdeck.projects.state import follow_own_change

        outcome = self.apply(operation, *args, **kwargs)
        if outcome.id and (context := self.vault.named(outcome.plan.context)):
            changed = {step.paths[-1]: step.contents for step in outcome.plan.steps}
            follow_own_change(self.vault, self.caller, context, changed)
        return api.WriteResult.of(outcome, dry_run=self.dry_run)

    # What is open, and what was done.

    def today(self, snapshot: api.VaultSnapshot | None = None) -> api.Today:
        """Every context's next step, and what is due. A `snapshot` spares a look at the files."""
        from memdeck.catalog.catalog import Catalog
        from memdeck.setup.detect_layout import new_folders
        from memdeck.today.today import make_today

        catalog = snapshot.overview.catalog if snapshot else Catalog.load(self.vault)
        today = make_today(catalog)
        today.new_folders = {name: folder.label for name, folder in new_folders(catalog.vault).items()}
        return today

    def tasks(self, context: str | None = None) -> list[api.OpenTask]:
        """The open ones of every context, or of one."""
        from memdeck.catalog.catalog import Catalog
        from memdeck.today.tasks import all_tasks

        only = self._matching(context)
        return [task for task in all_tasks(Catalog.load(self.vault)) if only in (None, task.context)]

    def task_warnings(self, context: str | None = None) -> list[str]:
        """The states and backlogs that `tasks` had to leave out."""
        from memdeck.today.tasks import unread_lists

        return list(unread_lists(self.vault, self._matching(context)))

    def done(self, task: str, *, context: str | None = None, reason: str = "") -> api.WriteResult:
        """Ticks a task where it stands. `task` is its id, or words that only it has."""
        from memdeck.today.finish import finish_task

        return self._write_beside_state(finish_task, task, context and self.contexts[context].name, reason)

    def make_next(self, task: str, *, context: str | None = None, reason: str = "") -> api.WriteResult:
        """Puts a task first among its context's next steps."""
        from memdeck.today.finish import make_next_step

        return self._write_beside_state(make_next_step, task, context and self.contexts[context].name, reason)

    def set_next(
        self, text: str, *, instead_of: str | None = None, context: str | None = None, reason: str = ""
    ) -> api.WriteResult:
        """A new first step, in place of the one with this id. Unlike `save`, it clears no unsaved work."""
        from memdeck.today.finish import replace_next_step

        project = self._required_context(context)
        return self._write_beside_state(replace_next_step, project, instead_of, text, reason)

    def week(
        self,
        context: str | None = None,
        *,
        since: date | None = None,
        snapshot: api.VaultSnapshot | None = None,
    ) -> api.Week:
        """The notes, logs, decisions and finished tasks of the last seven days."""
        from memdeck.catalog.catalog import Catalog
        from memdeck.today.week import make_week

        only = self._matching(context)
        return make_week(snapshot.overview.catalog if snapshot else Catalog.load(self.vault), only, since)

    # Finding and reading.

    def search(
        self,
        query: str,
        *,
        context: str | None = None,
        tiers: Iterable[str] = (),
        tags: Iterable[str] = (),
        since: date | None = None,
        as_of: date | None = None,
        archive: bool = False,
        limit: int = DEFAULT_HITS,
        prefer: str | None = None,
        typing: bool = False,
        words_only: bool = False,
        refresh: bool = True,
        on_progress: Callable[[api.Progress], None] | None = None,
    ) -> api.Results:
        """`prefer` is the context to rank higher, by default the active one. With `typing`, the last word
        may be unfinished. Without `refresh`, the index answers as `refresh_index` left it.
        `words_only` leaves out search by meaning, and loads nothing of it."""
        from memdeck.search.query import parse_query
        from memdeck.search.scope import Filters
        from memdeck.search.search import search

        only, preferred = self.vault.context(context).name if context else None, self.active_context(prefer)
        tagged = tuple(tag.lstrip("#").lower() for tag in tags)
        filters = Filters(only, tuple(map(Tier, tiers)), tagged, since=since, archive=archive, as_of=as_of)
        if refresh:
            parse_query(query)  # a bad query is refused before any indexing
            self.refresh_index(on_progress)
        favoured = preferred.name if preferred else None
        results = search(
            self.index, query, filters, limit=limit, active=favoured, typing=typing, words_only=words_only
        )
        if refresh and os.path.isdir(self.vault.state_folder / "conversations"):
            from memdeck.conversations.search import count_matching

            return results._replace(in_conversations=count_matching(self.vault, parse_query(query), only))
        return results

    def recall(self, prompt: str, *, context: str | None = None, once: bool = False) -> api.Recall:
        """What an agent in that context gets with a prompt. It never waits for the index to be built.

        With `once`, it leaves out what this conversation has had, and remembers the rest as given.
        """
        from memdeck.conversations.given import given_marks, remember_given
        from memdeck.conversations.recall import recall

        vault, here = self.vault, self.active_context(context)
        name = here.name if here else None
        view = vault if self.caller.is_agent or self.confined_to else closed_view(vault, but=name)
        recalled = recall(view, prompt, name, given_marks(vault, self.caller) if once else ())
        if once:
            remember_given(vault, self.caller, (vault.label(note.path) for note in recalled.notes))
        if self.caller.is_agent and recalled.notes:
            from memdeck.vault.use_log import RECALLED, count_use

            count_use(vault, self.caller, (note.path for note in recalled.notes), RECALLED)
        return recalled

    @property
    def index(self) -> Index:
        from memdeck.search.index import Index

        index, vault = self._loaded.index, self.vault
        if index is None or (index.vault is not vault and index.vault != vault):
            index = self._loaded.index = Index(vault)
        return index

    def refresh_index(
        self,
        on_progress: Callable[[api.Progress], None] | None = None,
        listing: FileListing | None = None,
        *,
        rebuild: bool = False,
    ) -> api.Progress:
        """How many of the notes are indexed: fewer than all only while another process is building."""
        index = self.index
        if rebuild:
            index.clear()
        index.refresh(on_progress, listing)
        total = len(index.snapshot.listing.notes)
        return api.Progress(total - len(index.snapshot.missing), total)

    def embed_in_background(self, on_progress: Callable[[api.Progress], None] | None = None) -> None:
        """For a long-lived program: a thread embeds the notes that search by meaning still lacks."""
        from memdeck.search.search import has_meaning

        if has_meaning(self.vault):
            with suppress(MemdeckError):  # the extra is missing, which a search reports
                from memdeck.search.meaning.backlog import embed_in_background

                embed_in_background(self.index, on_progress)

    def warnings(self) -> list[str]:
        """An interrupted change and, after a search, the files that could not be indexed."""
        from memdeck.changes.lock import crash_warnings

        unindexed = self.unindexed_files() if self._loaded.index else []
        return [*crash_warnings(self.vault), *(problem.describe(self.vault) for problem in unindexed)]

    def unindexed_files(self) -> list[Problem]:
        from memdeck.search.search import problems

        return problems(self.index)

    def locate(self, path: str | Path) -> Path:
        """An existing file or folder: absolute, or relative to the working directory or to the root."""
        try:
            return self.vault.locate(path)
        except MissingPathError as error:
            from memdeck.catalog.catalog import with_nearest

            raise with_nearest(self.vault, str(path), error) from None

    def find(self, name: str | Path) -> Path:
        """A path, or else a title or a file name that only one note has."""
        try:
            if not (path := self.vault.locate(name)).is_dir():
                return path
            raise MemdeckError(f"{name} is a folder.", "Name a note.")
        except MemdeckError as error:
            from memdeck.catalog.names import note_named

            return note_named(self.vault, str(name), error)

    def read(self, path: str | Path, *, notes_only: bool = False) -> api.Note:
        """`notes_only` refuses the code, hidden folders and ignored files that may lie under the root."""
        from memdeck.notes.note import parse_note
        from memdeck.review.visible_text import visible_text

        located = self._locate_note(str(path)) if notes_only else self.locate(path)
        return parse_note(located, visible_text(self.vault, located, read_text(located)))

    def count_use(self, path: str | Path) -> None:
        """Counts a note as opened by the person, or read by an agent. `read` alone counts nothing."""
        from memdeck.vault.use_log import count_use

        vault = self.vault
        if is_note(path) and not self.dry_run and vault.exists(located := absolute(path, vault.root)):
            count_use(vault, self.caller, [located])

    def _locate_note(self, typed: str) -> Path:
        from memdeck.vault.walk import walk

        vault = self.vault
        if "\0" in typed or not is_note(typed):
            raise MemdeckError(
                f"{typed} is not a note.", "Only Markdown and Org files of the memory can be read."
            )
        path = vault.locate(absolute(typed, vault.root))  # the working directory has a README.md of its own
        if str(path) not in walk(vault.whole).notes and not (
            path == vault.memory_index and os.path.isfile(path)
        ):
            raise MemdeckError(f"{typed} is not one of the memory's notes.", "`search` finds a note's path.")
        return path

    def details(self, path: str | Path) -> api.NoteDetails:
        """A note with its place, date, links and backlinks."""
        located = self.locate(path)
        return api.NoteDetails.of(self.vault, located, self.read(located))

    # Writing notes.

    def note(
        self,
        title: str,
        *,
        body: str = "",
        tags: Sequence[str] = (),
        context: str | None = None,
        reason: str = "",
    ) -> api.WriteResult:
        """Adds a short-term note to the context, else to the active one, else to shared."""
        from memdeck.notes.edits import new_note

        owner = active.context_or_shared(self.vault, self.caller, context or self.confined_to)
        return self.write(new_note, owner, title, body, tags, reason)

    def append(
        self, name: str | Path, body: str, *, context: str | None = None, reason: str = ""
    ) -> api.WriteResult:
        """Adds to the end of a short-term note, named by its path, its title or its file name."""
        from memdeck.notes.edits import append_to_note

        only, here = context and self.contexts[context].name, self.active_context()
        return self.write(append_to_note, str(name), body, only or None, here.name if here else "", reason)

    def jot(self, text: str, *, context: str | None = None, reason: str = "") -> api.WriteResult:
        """Adds a timed line to the daily note: the context's, else the active one's, else shared."""
        from memdeck.today.jot import jot

        owner = active.context_or_shared(self.vault, self.caller, context or self.confined_to)
        return self.write(jot, owner, text, reason, short_term_only=self.caller.is_agent)

    def edit(self, name: str | Path, *, reason: str = "") -> api.WriteResult:
        """Opens a note in the person's editor, and saves the edit as a change that `undo` takes back."""
        draft = self.start_edit(name)
        self.count_use(draft.note)
        draft.open_in_editor()
        return self.finish_edit(draft, reason=reason)

    def start_edit(self, name: str | Path) -> api.Draft:
        """For a face that must hand over the terminal, or may have to ask before `finish_edit`."""
        from memdeck.notes.drafts import start_draft

        if self.caller.is_agent:
            raise MemdeckError("Only the person can open an editor.", "`note --append` adds to a note.")
        with os_errors_as_messages():
            return start_draft(self.vault, self.find(name))

    def finish_edit(self, draft: api.Draft, *, reason: str = "") -> api.WriteResult:
        """If it is refused, the draft stays, and the error says where."""
        from memdeck.notes.drafts import save_draft

        with draft.kept_on_error():
            result = self.write(save_draft, draft, reason)
        if self.dry_run and draft.is_changed:
            result.notices.append(f"Your text is kept in {draft.path}.")
        else:
            draft.remove()
        return result

    def archive(self, paths: Paths, *, reason: str = "") -> api.WriteResult:
        return self.review.decide("archive", paths, reason=reason)

    def move(self, source: str | Path, target: str | Path, *, reason: str = "") -> api.WriteResult:
        """Moves or renames a note or a folder, keeping every link. A target that ends in / is a folder."""
        from memdeck.review.log import Verb
        from memdeck.review.verbs import locate_for, move

        def plan(vault: Vault) -> Plan:
            located, wanted = (
                locate_for(vault, Verb.MOVE, str(source)),
                vault.locate(target, must_exist=False),
            )
            return move(vault, located, wanted, reason, into_folder=str(target).endswith("/"))

        return self.write(plan)

    def undo(self, change: str | None = None, *, reason: str = "") -> api.WriteResult:
        """Takes back this caller's last change, or the one with this id or commit."""
        from memdeck.changes.undo import undo

        return self.write(undo, self.caller, change, reason)

    def sync(
        self,
        *,
        code: bool = False,
        reason: str = "",
        remote: str | None = None,
        repair: bool = False,
        verify: bool = True,
    ) -> api.SyncReport:
        """`code` also syncs the code repositories that hold a memory folder. The rest are `sync`'s flags."""
        from memdeck.sync.sync import sync

        return sync(
            self.vault,
            code_too=code,
            dry_run=self.dry_run,
            reason=reason,
            remote=remote,
            repair=repair,
            verify=verify,
        )

    # The write path, for the groups.

    def write(self, operation: Operation[P], *args: P.args, **kwargs: P.kwargs) -> api.WriteResult:
        return api.WriteResult.of(self.apply(operation, *args, **kwargs), dry_run=self.dry_run)

    def apply(self, operation: Operation[P], *args: P.args, **kwargs: P.kwargs) -> Outcome:
        from memdeck.changes.apply import apply

        vault = self.vault
        build = partial(operation, vault, *args, **kwargs)
        with os_errors_as_messages():
            return apply(vault, self.caller, build, dry_run=self.dry_run, confirmed=self.confirmed)
