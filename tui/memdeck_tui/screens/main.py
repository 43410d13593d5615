"""The main screen: contexts, where you stopped, notes, a preview, and the input line."""

import asyncio
import re
import time
from collections.abc import Callable
from functools import partial, partialmethod
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from memdeck import api
from memdeck.api import BACK, Context, Tier, Vault
from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint, joined
from memdeck.wording import count
from memdeck_tui import dialogs, flows
from memdeck_tui.command_screen import CommandScreen, Footer
from memdeck_tui.commands import MAIN, Command
from memdeck_tui.external_programs import copy_text
from memdeck_tui.note_tree import ORDERS, Branch, Grouping
from memdeck_tui.screens.today import TodayView
from memdeck_tui.session import Session
from memdeck_tui.text import tab_of
from memdeck_tui.widgets.command_line import CommandLine
from memdeck_tui.widgets.context_panels import ContextList, WhereYouStopped
from memdeck_tui.widgets.note_list import MORE, NoteList
from memdeck_tui.widgets.preview import Preview
from memdeck_tui.widgets.row_list import RowList
from memdeck_tui.widgets.status_bar import StatusBar
from memdeck_tui.workers import background, flow, in_thread, is_running, with_model

_SEARCH_GUIDE = """\
- `"a phrase"` in that order
- `-word` without it
- `tag:name` by tag
- `pre*` by its start
- `context:blog`, `tier:long`, `path:drafts` by place
- `since:2w` by date

English and Russian words match in any of their forms.
"""
_LINES_AROUND_HITS = 12
_MOST_PREVIEWED_NAMES = 60
_MORE_HITS = 80
_ROOMY_COLUMNS = 100
_PREVIEW_DELAY_SECONDS = 0.22
_BACKLINKS_DELAY_SECONDS = 0.4
_MEANING_DELAY_SECONDS = 0.25
_FIRST_FRAME_SECONDS = 0.05


def _first_steps(vault: Vault) -> str:
    adding = "`/add-context` adds a project or part of life, and `/w` switches to it.\n\n"
    return f"""\
{"" if vault.configured[1:] else adding}`/new` writes a note, and any words you type search them all.

`/save` records where you stopped.

`/review`, once a week, keeps what is worth keeping.
"""


class _Columns(Horizontal):
    BLANK = True  # its panels cover it, so Textual need not paint it line by line


class MainScreen(CommandScreen):
    SCREEN = MAIN
    AUTO_FOCUS = "Input"

    def __init__(
        self, session: Session, context: Context, review: str | None = None, in_today: bool = False
    ) -> None:
        super().__init__(session)
        self._in_today, self.today = in_today, TodayView(session)
        self.context = context
        self._review_scope = review
        self._previous_context: str | None = None
        self._tier: Tier | None = None
        """None until the notes are read, and it is known which tier has any."""
        self._query, self._with_archive, self._more_hits = "", False, 0
        self._results: api.Results | None = None
        self._has_new_results = self._is_on_more = False
        self._words_only = self._shows_meaning = False
        self._note_to_reveal: Path | None = None
        self._status, self._contexts, self._stopped = StatusBar(session), ContextList(), WhereYouStopped()
        self.notes, self.preview, self.line = NoteList(), Preview(session), CommandLine(session)

    def compose(self) -> ComposeResult:
        yield self._status
        yield self.today
        with _Columns(id="body") as body:
            body.display, self.today.display = not self._in_today, self._in_today
            yield self._contexts
            with Vertical():
                yield self._stopped
                yield _Columns(self.notes, self.preview)
        yield self.line
        yield Footer()

    def on_mount(self) -> None:
        self.session.reloaded.subscribe(self, lambda _: self._show_context(keep_place=True))
        self.session.indexed.subscribe(self, lambda _: self._search(is_update=True))
        self.session.index_progressed.subscribe(self, lambda _: self._search_if_more_is_indexed())
        ways = ((self.key_of("search"), "to search"), (self.key_of("command"), "for a command"))
        self.line.input.blurred_placeholder = ", ".join(f"{key} {what}" for key, what in ways if key)
        self._show_context()
        self.call_after_refresh(self.set_timer, _FIRST_FRAME_SECONDS, self.session.start)
        if self._review_scope is not None:
            self.app.call_later(self.action_review, self._review_scope)

    @property
    def note(self) -> Path | None:
        if self.today.display:
            return None
        value = self.notes.rows.value
        return Path(value) if isinstance(value, str) else None

    def _show_context(self, *, keep_place: bool = False) -> None:
        contexts = self.session.vault.contexts
        self.context = next((c for c in contexts if c.name == self.context.name), contexts[0])
        self._status.show("today" if self._in_today else self.context.name)
        self._make_room_for_results()
        if not self._in_today:
            self._contexts.show_contexts(self.session, self.context)
            self._stopped.show_context(self.session, self.context)
            self._show_notes(keep_place=keep_place)

    def _show_notes(self, *, keep_place: bool = False) -> None:
        snapshot = self.session.snapshot
        if snapshot and not self._tier:
            self._tier = snapshot.opening_tier(self.context.name)
        if not self._query:
            tier = self._tier or Tier.SHORT_TERM
            self.notes.show_tier(
                snapshot, self.context.name, tier, self._note_to_reveal, keep_place=keep_place
            )
            if self.note == self._note_to_reveal or not keep_place:
                self._note_to_reveal = None

    def reveal(self, path: Path, context: str) -> None:
        """Shows a note in its list, now or as soon as the vault has been read again."""
        self.line.input.value = self._query = ""
        if context != self.context.name or self._in_today:
            self.action_w(context)
        self._tier, self._note_to_reveal = tab_of(self.session.vault.place(path).tier), path
        self._show_context(keep_place=True)

    @on(CommandLine.QueryChanged)
    def _query_changed(self, event: CommandLine.QueryChanged) -> None:
        words = event.words if event.words.strip() else ""
        if not words:
            self._show_today_if(self._in_today)
        if is_new := words != self._query:
            if not (self.today.display or (words and self._query)):
                self.query_one(Footer).refresh()
            self._query, self._results, self._more_hits = words, None, 0
            self._make_room_for_results()
            if self.zoomed not in (None, self.notes):
                self.zoom(None)
            self.preview.stop_loading()
            if words:
                self._search()
            else:
                self._show_context()
        if event.submitted or self.session.index is None:
            self._leave_today_for_search()
        if event.submitted and self.today.display:
            self.today.contexts.action_choose()
        elif event.submitted and not is_new and self.notes.rows.value is MORE:
            self._show_more()
            return
        elif event.submitted and (self.notes.rows.value or is_new):
            self.notes.rows.focus()
        if event.submitted and words:
            self._read()

    def _leave_today_for_search(self) -> None:
        """Today stays until there are results, so that the screen is not painted empty first."""
        if self._query and self.today.display:
            self._show_today_if(False)

    def _make_room_for_results(self) -> None:
        """A search from Today is in no context. Elsewhere panels stay if they can, as a layout is slow."""
        is_cramped = bool(self._query) and self.size.width < _ROOMY_COLUMNS
        self._stopped.set_class(self._in_today or is_cramped, "-hidden")
        self._contexts.set_class(self._in_today, "-hidden")

    def on_resize(self) -> None:
        self._make_room_for_results()

    @property
    def _wants_meaning(self) -> bool:
        return self.session.has_meaning and not self._words_only

    def _searcher(self, *, words_only: bool) -> Callable[[], "api.Results"]:
        # Hits are grouped by context, so with more than fit, weak ones would push good ones out of sight.
        fitting = max((self.size.height - _LINES_AROUND_HITS) // 2, api.DEFAULT_HITS)
        # With nothing typed, a trial search loads what the first key would have to wait for.
        return partial(
            self.session.memory.search,
            self._query or ("a" if words_only else "notes"),
            archive=self._with_archive,
            limit=fitting + self._more_hits,
            prefer=self.context.name,
            typing=True,
            words_only=words_only,
            refresh=False,
        )

    @background("search")
    async def _search(self, *, is_update: bool = False) -> None:
        """An update refreshes the results on screen, and leaves the cursor where it is."""
        query = self._query
        if self.session.index is None:
            return
        self.workers.cancel_group(self, "meaning")
        if not (is_update and self._results and self._shows_meaning and self._wants_meaning):
            results = await in_thread(self._searcher(words_only=True))
            if query and query == self._query:
                self._show_results(results, by_meaning=False, is_update=is_update)
        if self._wants_meaning and query == self._query:
            self._search_by_meaning(0 if is_update and query else _MEANING_DELAY_SECONDS)

    @background("meaning")
    async def _search_by_meaning(self, delay: float) -> None:
        """In a thread of its own, and after a pause in the typing, so that no key waits for the model."""
        query = self._query
        await asyncio.sleep(delay)
        results = await with_model(self._searcher(words_only=False))
        if query and query == self._query:
            self._show_results(results, by_meaning=True, is_update=True)

    def _show_results(self, results: "api.Results", *, by_meaning: bool, is_update: bool) -> None:
        old = self._results
        # The best of the few notes indexed so far is no place that the person chose.
        is_provisional = old and old.unindexed and old.hits and self.notes.rows.value == old.hits[0].path
        keep_place = is_update and old is not None and old.total > 0 and not is_provisional
        key = self.key_of("search-archive")
        self._leave_today_for_search()
        self._results = self.notes.show_results(
            results,
            archive=self._with_archive,
            archive_key=key if len(key) > 1 else "",  # in the input line, a letter is typed
            keep_place=keep_place,
            by_meaning=by_meaning,
            remark="words only" * self._words_only
            or "by meaning…" * (self._wants_meaning and not by_meaning),
        )
        self._has_new_results, self._shows_meaning = not by_meaning, by_meaning
        is_told_in_the_list = results.unindexed or results.unembedded or not results.total
        self.session.warn([] if is_told_in_the_list else list(results.notices))

    def _search_if_more_is_indexed(self) -> None:
        index, results = self.session.index, self._results
        if index and self._query and (results is None or results.unindexed != len(index.snapshot.missing)):
            self._search(is_update=True)

    @on(RowList.Highlighted, "#notes")
    @background("preview")
    async def _preview_highlighted(self) -> None:
        query, is_typing, self._has_new_results = self._query, self._has_new_results, False
        was_on_more, self._is_on_more = self._is_on_more, self.notes.rows.value is MORE
        if not self.is_typing or self._is_on_more != was_on_more:
            self.query_one(Footer).refresh()
        if is_typing:  # laying out a note would delay the next key
            await asyncio.sleep(_PREVIEW_DELAY_SECONDS)
        if query == self._query:
            self._show_preview(_BACKLINKS_DELAY_SECONDS * is_typing)

    def _show_preview(self, backlinks_delay: float) -> None:
        results, value = self._results if self._query else None, self.notes.rows.value
        if note := self.note:
            self.preview.show_note(note, *self._hit(), backlinks_delay=backlinks_delay)
        elif isinstance(value, Branch):
            self._show_branch(value)
        elif value and value is not MORE:
            self.preview.show_note(value.name)
        elif results:
            self.preview.show_text("Ways to search", _SEARCH_GUIDE)
        elif self.session.snapshot:
            self.preview.show_text("First steps", _first_steps(self.session.vault))

    def _show_branch(self, branch: Branch) -> None:
        names = [*branch.branches, *(note.entry.title for note in branch.notes[:_MOST_PREVIEWED_NAMES])]
        listed = (re.sub(r"([!-/:-@\[-^`{-~])", r"\\\1", name) for name in names[:_MOST_PREVIEWED_NAMES])
        self.preview.show_text(
            f"{branch.key[-1]} · {count(branch.size, 'note')}", "".join(f"- {name}\n" for name in listed)
        )

    @on(Preview.LinkClicked)
    @flow
    async def _follow(self, event: Preview.LinkClicked) -> None:
        from memdeck_tui.screens.reader import open_reader

        await (await open_reader(self, event.subject)).follow(event.link)

    @flow
    async def _read(self, subject: Path | str | None = None, *, choose_link: bool = False) -> None:
        """Opens the reader on what is under the cursor, unless something else is given."""
        from memdeck_tui.screens.reader import open_reader

        while is_running(self, "search") or (not subject and self._awaits_first_hit):
            await in_thread(time.sleep, 0.005)  # in a thread, so that the next keys wait for the reader
        value = self.notes.rows.value
        if subject := subject or self.note or (value.name if isinstance(value, api.Topic) else None):
            reader = await open_reader(self, subject, *(self._hit() if subject == self.note else ("", None)))
            if choose_link:
                reader.action_links()

    @property
    def _awaits_first_hit(self) -> bool:
        return bool(self._query) and is_running(self, "meaning") and not self.notes.rows.value

    def _hit(self) -> tuple[str, "api.Snippet | None"]:
        """The search that found the note under the cursor, and its best passage there.

        A hit by meaning has only the passage, as it has none of the words.
        """
        if not (self._query and (results := self._results)):
            return "", None
        hit = next((hit for hit in results.hits if hit.path == self.notes.rows.value), None)
        return "" if hit and hit.by_meaning else results.corrected or results.query, hit and hit.snippet

    @on(CommandLine.CursorMoved)
    def _move_cursor(self, event: CommandLine.CursorMoved) -> None:
        self._leave_today_for_search()
        (self.today.contexts if self.today.display else self.notes.rows).action_step(event.rows)

    # Today.

    def _show_today_if(self, is_shown: bool) -> None:
        if is_shown != self.today.display:
            self.zoom(None)
            self.today.display, self.query_one("#body").display = is_shown, not is_shown
            if not self.is_typing:
                self.set_focus(self.today.contexts if is_shown else self.notes.rows)
            self.refresh_bindings()

    def action_today(self) -> None:
        if not self._in_today:
            self._in_today, self._previous_context = True, self.context.name
        self.line.input.value = ""
        self._show_today_if(True)
        self.today.show(at=self.context.name)
        self._show_context()

    def on_today_view_loaded(self) -> None:
        if not self._in_today:
            self._stopped.show_tasks(self.session, self.context)

    def on_today_view_pointed(self, event: TodayView.Pointed) -> None:
        if self._in_today and event.context.name != self.context.name:
            self.context, self._tier = event.context, None

    def on_today_view_chosen(self, event: TodayView.Chosen) -> None:
        if event.task:
            self.reveal(event.task.path, event.context)
        else:
            self.action_w(event.context)

    @flow
    async def on_today_view_folder_chosen(self, event: TodayView.FolderChosen) -> None:
        self.announce(await flows.new_context(self, event.name))

    def _required_task(self) -> "api.OpenTask":
        if not (task := self.today.open_task):
            raise MemdeckError("No task is under the cursor.", "/today lists them, and Tab goes to the list.")
        return task

    @flow
    async def action_done(self, words: str = "") -> None:
        named = words or self._required_task().id
        self.announce(await self.write(lambda memory: memory.done(named)))

    @flow
    async def action_do_next(self) -> None:
        task = self._required_task()
        self.announce(await self.write(lambda memory: memory.make_next(task.id)))

    @flow
    async def action_jot(self, text: str = "") -> None:
        context = self.context.name
        if not text:
            self.line.start("/jot ")
            return
        try:
            self.announce(await self.write(lambda memory: memory.jot(text, context=context)))
        except MemdeckError:
            self.line.start(f"/jot {text}")  # so that it need not be typed again
            raise

    @flow
    async def action_park(self) -> None:
        name = self.context.name
        self.announce(
            await self.write(
                lambda memory: memory.contexts.park(name, parked=not memory.contexts[name].parked)
            )
        )

    def action_week(self) -> None:
        flows.show_week(self)

    @on(CommandLine.CommandSubmitted)
    def _run_typed_command(self, event: CommandLine.CommandSubmitted) -> None:
        self.run_command(event.command, event.argument)

    @on(RowList.Chosen, "#contexts")
    def _context_chosen(self, event: RowList.Chosen) -> None:
        self.action_w(event.value)
        self.notes.rows.focus()

    @on(RowList.Chosen, "#notes")
    def _note_chosen(self, event: RowList.Chosen) -> None:
        if event.value is MORE:
            self._show_more()
        elif isinstance(event.value, Branch):
            self.notes.toggle(event.value)
        else:
            self._read()

    def _show_more(self) -> None:
        self._more_hits += _MORE_HITS
        self._search(is_update=True)

    def action_w(self, name: str = "") -> None:
        if not name:
            self.line.start("/w ")
            return
        try:
            if name == BACK and self._previous_context is None:
                raise MemdeckError("There is no earlier context to go back to.")
            context = self.session.memory.contexts.matching(
                self._previous_context or "" if name == BACK else name
            )
            self.session.memory.contexts.set_last_used(context)
        except MemdeckError as error:
            self.notify(error.text, severity="error")
            return
        if context != self.context:
            self._previous_context, self.context, self._tier = self.context.name, context, None
        self.line.input.value, self._in_today = "", False
        self._show_today_if(False)
        self._show_context()

    def action_command(self) -> None:
        self.line.start("/")

    def action_search(self, words: str = "") -> None:
        self.line.start(words or self._query)

    def action_search_archive(self) -> None:
        archive = self._with_archive = not self._with_archive
        self.notify(f"Searches {'include' if archive else 'leave out'} the archive.", timeout=2)
        self._search()

    def action_words_only(self) -> None:
        if not self.session.has_meaning:
            self.notify(Hint("Search by meaning is off. ", Action.ENABLE_MEANING, " turns it on."))
            return
        self._words_only = not self._words_only
        self.notify(f"Searches go by words {'only' if self._words_only else 'and by meaning'}.", timeout=2)
        self._search(is_update=True)

    def action_links(self) -> None:
        self._read(choose_link=True)

    def action_show_tier(self, tier: str) -> None:
        if not self._query:
            self._tier = Tier(tier)
            self._show_notes()

    def action_next_tier(self, step: int = 1) -> None:
        if self.today.display:
            self.today.step_sideways(step)
            return
        tiers = self.notes.tiers
        self.action_show_tier(tiers[(tiers.index(self._tier or Tier.SHORT_TERM) + step) % len(tiers)])

    def action_previous_tier(self) -> None:
        self.action_next_tier(-1)

    def _arrange(self, grouping: Grouping | None = None, order: str = "") -> None:
        if not self._query:
            self.notes.grouping, self.notes.order = grouping or self.notes.grouping, order or self.notes.order
            self._note_to_reveal = self.note if grouping is Grouping.FOLDERS else None
            self._show_notes(keep_place=not order and grouping is not Grouping.TAGS)

    def action_folders(self) -> None:
        self._arrange(Grouping.FLAT if self.notes.grouping is Grouping.FOLDERS else Grouping.FOLDERS)

    def action_tags(self) -> None:
        self._arrange(Grouping.FOLDERS if self.notes.grouping is Grouping.TAGS else Grouping.TAGS)

    def action_sort(self) -> None:
        orders = list(ORDERS)
        self._arrange(order=orders[(orders.index(self.notes.order) + 1) % len(orders)])

    @flow
    async def action_open(self) -> None:
        self._read(await flows.choose_note(self))

    @flow
    async def action_card(self, title: str = "") -> None:
        self.announce(await flows.new_card(self, self.context, title))

    def focus_hints(self) -> list[tuple[str, str]]:
        value = self.notes.rows.value
        opens = "More" if value is MORE else "Read"
        if self.today.display and not self.line.is_completing:
            chooses = [("enter", self.today.enter_does)] if self.today.enter_does else []
            moves = [("↑↓", "Choose")] if self.is_typing else [("→", "Tasks")] * self.today.contexts.has_focus
            return [*moves, *chooses] if self.is_typing else [*chooses, *moves, *super().focus_hints()]
        if self.is_typing:
            completes = [("tab", "Complete")] if self.line.is_completing else []
            return (
                [("enter", "Run"), *completes]
                if self.line.is_command
                else completes or [("↑↓", "Choose"), ("enter", opens if self._query else "To the list")]
            )
        does = {"contexts": "Switch", "notes": opens if value else ""}
        if isinstance(value, Branch):
            does["notes"] = "Fold" if self.notes.is_unfolded(value) else "Unfold"
        enter = does.get(self.focused.id or "") if self.focused else ""
        return [*([("enter", enter)] if enter else []), *super().focus_hints()]

    def footer_title(self, command: Command) -> str:
        if self.today.display and command.name in ("today", "back") and not self.is_typing:
            return ""
        if command.name == "back" and self.is_typing:
            return "Keys"
        if command.name == "back" and self.notes.rows.has_focus:
            return "End search" if self._query and not self.zoomed else ""
        if command.name == "edit" and not self.note:
            return ""
        return super().footer_title(command)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_for_browsing = action in ("folders", "tags", "sort")
        if action in ("done", "do_next"):
            return self.today.open_task is not None
        if self.today.display and (is_for_browsing or action == "links"):
            return False
        return not (is_for_browsing and self._query) and super().check_action(action, parameters)

    def action_back(self) -> None:
        self._leave_today_for_search()
        if self.notes.rows.has_focus and self._query:
            self.line.input.value = ""
        else:
            self.set_focus(self.today.contexts if self.today.display else self.notes.rows)

    def _required_note(self) -> Path:
        """Ends the calling flow if there is none."""
        if self.note is None:
            self.notify("No note is under the cursor.", severity="warning", timeout=3)
            raise asyncio.CancelledError
        return self.note

    @flow
    async def _decide(self, verb: str) -> None:
        self.announce(await flows.Decision(self, verb, [self._required_note()], self.write, asks=True).make())

    action_promote = partialmethod(_decide, "promote")
    action_distil = partialmethod(_decide, "distil")
    action_merge = partialmethod(_decide, "merge")
    action_archive = partialmethod(_decide, "archive")
    action_discard = partialmethod(_decide, "discard")
    action_make_task = partialmethod(_decide, "task")
    action_move_to_context = partialmethod(_decide, "move")
    action_restore = partialmethod(_decide, "restore")

    @flow
    async def action_new(self, title: str = "") -> None:
        result = await flows.new_note(self, self.context, title)
        self.announce(result)
        if result.path:
            self.reveal(result.path, self.context.name)

    @flow
    async def action_move(self) -> None:
        self.announce(await flows.move_note(self, self._required_note()))

    @flow
    async def action_add_context(self, name: str = "") -> None:
        self.announce(await flows.new_context(self, name))

    @flow
    async def action_save(self) -> None:
        self.notify(joined((await flows.save_state(self, self.context)).report))

    @flow
    async def action_backlog(self, text: str = "") -> None:
        self.announce(await flows.add_task(self, self.context, text))

    @flow
    async def action_decide(self, title: str = "") -> None:
        self.announce(await flows.new_decision(self, self.context, title))

    @flow
    async def action_activity(self) -> None:
        self.announce(await flows.list_under_activity(self, self._required_note()))

    @flow
    async def action_link_activities(self) -> None:
        self.announce(await flows.link_two_activities(self))

    @flow
    async def action_edit(self) -> None:
        self.edit(task.path if (task := self.today.open_task) else self._required_note())

    def action_sync(self) -> None:
        self.notify("Syncing…", timeout=1.5)
        if not is_running(self, "sync"):
            self._sync()

    @background("sync")
    async def _sync(self) -> None:
        report = await in_thread(self.session.memory.sync)
        self.session.reload()
        message = joined([*report.lines, *report.notices, *report.errors]) or "Nothing to sync."
        if report.errors or any(synced.conflicts for synced in report.repositories):
            self.notify(message, severity="error" if report.errors else "warning", timeout=30)
        else:
            self.notify(message)

    def _brief(self) -> str:
        return self.session.memory.brief(self.context.name).text

    def action_brief(self) -> None:
        self.app.push_screen(dialogs.BriefScreen(self._brief))

    @background("brief")
    async def action_copy_brief(self) -> None:
        copy_text(self.app, await in_thread(self._brief), "The brief")

    # The other screens are imported when they open, to keep the first frame quick.

    @flow
    async def action_review(self, context: str = "") -> None:
        from memdeck_tui.screens.review import ReviewScreen

        scope = self.session.vault.context(context).name if context else None
        self.app.push_screen(ReviewScreen(self.session, scope))

    def action_inbox(self) -> None:
        from memdeck_tui.screens.inbox import InboxScreen

        self.app.push_screen(InboxScreen(self.session))

    @flow
    async def action_history(self) -> None:
        from memdeck_tui.screens.history import HistoryScreen

        self.app.push_screen(HistoryScreen(self.session, self._required_note()))

    @flow
    async def action_lines(self) -> None:
        from memdeck_tui.screens.lines import LinesScreen

        self.app.push_screen(LinesScreen(self.session, self._required_note(), self))

    def action_changes(self) -> None:
        from memdeck_tui.screens.history import HistoryScreen

        self.app.push_screen(HistoryScreen(self.session))

    def action_conversations(self, words: str = "") -> None:
        from memdeck_tui.screens.conversations import ConversationsScreen

        self.app.push_screen(ConversationsScreen(self.session, words.strip()))

    def action_health(self) -> None:
        from memdeck_tui.screens.health import HealthScreen

        self.app.push_screen(HealthScreen(self.session))

    def action_doctor(self) -> None:
        from memdeck_tui.screens.doctor import DoctorScreen

        self.app.push_screen(DoctorScreen(self.session, self.action_command))
