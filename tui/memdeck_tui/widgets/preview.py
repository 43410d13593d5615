"""A note in a panel, below its date, tier and tags."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message

from memdeck import api
from memdeck.wording import count, shorten
from memdeck_tui.session import Session
from memdeck_tui.text import MUTED, TIER_STYLES, dotted, lines, plain
from memdeck_tui.widgets.labels import FittedText
from memdeck_tui.widgets.page import Page, Place
from memdeck_tui.workers import background, in_thread

_BORDER_TITLE_MARGIN = 2
_LONGEST_TITLE = 160
_PREVIEWED_SENTENCES = 5


class _About(FittedText):
    """A note's date, tier and tags, as many as fit, and what is wrong with it."""

    def __init__(self, session: Session) -> None:
        super().__init__(id="about")
        self._session, self.display = session, False
        self._view: api.NoteView | None = None
        self._lines: dict[int, list[Content]] = {}

    def show(self, view: api.NoteView) -> None:
        self._view, self._lines, self.display = view, {}, view.note is not None
        self.refresh(layout=not self.size or len(self.lines_for(self.size.width)) != self.size.height)

    def lines_for(self, width: int) -> list[Content]:
        if not ((view := self._view) and (note := view.note)):
            return []
        if width not in self._lines:
            about = self._facts(view, note, width)
            if note.problem:
                about = lines(about, plain(f"This note {note.problem}. /doctor says what to do.", "$warning"))
            elif not view.blocks or view.blocks[0].kind is api.BlockKind.BLANK:
                about = lines(about, plain("This note has no text.", MUTED))
            self._lines[width] = about.wrap(max(width, 1))
        return self._lines[width]

    def _facts(self, view: api.NoteView, note: api.Note, width: int) -> Content:
        path = Path(note.path)
        snapshot, place = self._session.snapshot, self._session.vault.place(path, note.claimed_by)
        entry = snapshot.overview.catalog.entry(path) if snapshot else None
        day = snapshot.overview.catalog.dates.of(entry) if snapshot and entry else note.written
        facts = [plain(day or "", MUTED), plain(place.tier.label, TIER_STYLES.get(place.tier, MUTED))]
        use, context = view.use, plain(place.context, MUTED)
        used, evidence = (plain(told if use.times else "") for told in (f"used {use.times}×", use.evidence))
        forms = [dotted(*facts, context, evidence), dotted(*facts, context, used), dotted(*facts, used)]
        about = next((form for form in forms if form.cell_length <= width), dotted(*facts))
        for number, tag in enumerate(view.tags):
            longer = about + plain(" " if number else " · ", MUTED) + plain(f"#{tag}", "$secondary")
            if longer.cell_length > width:
                break
            about = longer
        if plain(note.title).cell_length > width - _BORDER_TITLE_MARGIN:
            about = lines(plain(shorten(note.title, _LONGEST_TITLE), "bold"), about)
        return about


class NotePanel(Vertical):
    """What the preview and the reader have in common."""

    def __init__(self, session: Session) -> None:
        super().__init__(classes="panel")
        self._session, self._about, self.page = session, _About(session), Page()

    def compose(self) -> ComposeResult:
        yield from (self._about, self.page)

    def show(self, view: api.NoteView, place: Place | None = None) -> None:
        self.border_title = plain(view.title)
        self.page.show(view, place)
        self._about.show(view)


def finished(view: api.NoteView, sentences: int) -> api.NoteView:
    """What can wait until a note is on screen. Call it in a thread."""
    from memdeck_tui.widgets.markdown_lines import load_lexers

    load_lexers(view.blocks)
    return view.with_backlinks(sentences).with_use()


class Preview(NotePanel):
    @dataclass
    class LinkClicked(Message):
        subject: Path | str
        link: api.Ref

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._key: object = None
        """The place in the page is kept while this stays the same."""

    def show_note(
        self,
        subject: Path | str,
        query: str | api.SharedWords = "",
        match: api.Snippet | None = None,
        *,
        backlinks_delay: float = 0,
    ) -> None:
        """A path, or an activity's name. A `match` without a `query` is a passage found by meaning.

        Backlinks take reading other notes, which would slow any key typed meanwhile.
        """
        if snapshot := self._session.snapshot:
            read = partial(api.NoteView.load, snapshot, subject, properties=False)
        else:  # a search can be quicker than the first reading of the vault
            read = partial(api.NoteView.alone, self._session.vault, subject)
        self._load(read, query, match, backlinks_delay)

    def stop_loading(self) -> None:
        self.workers.cancel_group(self, "preview")

    def show_text(self, title: str, markdown: str) -> None:
        self._load(lambda: api.NoteView.of_text(title, markdown))

    @background("preview")
    async def _load(
        self,
        read: Callable[[], api.NoteView],
        query: str | api.SharedWords = "",
        match: api.Snippet | None = None,
        backlinks_delay: float = 0,
    ) -> None:
        view = await in_thread(read)
        await in_thread(import_module, "memdeck_tui.widgets.markdown_lines")
        key, old_key = (view.subject or view.title, query or match), self._key
        if key != old_key:
            self._key, self.border_subtitle = key, ""
            self.show(view)
            find = query and (api.query_spans(query) if isinstance(query, str) else query.spans)
            self.page.highlight(find or None)
            if match:
                (self.page.reveal_best_match if query else self.page.land)(view.block_of(match))
        await asyncio.sleep(backlinks_delay)
        view = await in_thread(finished, view, _PREVIEWED_SENTENCES)
        self.show(view, self.page.place)
        self.border_subtitle = dotted(
            plain("found by meaning" if match and not query else "", "$secondary"),
            plain(count(view.backlinks, "backlink") if view.backlinks else ""),
        )

    def on_page_link_chosen(self, event: Page.LinkChosen) -> None:
        event.stop()
        if self.page.view and (subject := self.page.view.subject):
            self.screen.post_message(self.LinkClicked(subject, event.link))
