"""Searching kept conversations, with the notes' engine and ranking over an index of their own."""

import os
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from memdeck.conversations import store
from memdeck.conversations.store import Exchange, KeptConversation
from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint, joined
from memdeck.notes.letters import fold_letters
from memdeck.notes.words import composed
from memdeck.projects.unsaved import QUOTATION, conversations_folder
from memdeck.search.index import Index, Progress, Snapshot
from memdeck.search.passages import PREFIX_STRENGTH, Finder, Snippet, Text, snippet
from memdeck.search.query import Query, Term, parse_query
from memdeck.search.ranking import Boost, rank
from memdeck.search.report import Painter, highlighted, unpainted
from memdeck.search.scope import Filters, Scope, resolved
from memdeck.search.search import ENGINE
from memdeck.search.whoosh.shard import DamagedShardError, Row, indexing_cost, remove_shard
from memdeck.vault.vault import Vault
from memdeck.vault.walk import FileListing, Stamp
from memdeck.wording import count, one_line, printable, shorten

if TYPE_CHECKING:
    from memdeck.search.whoosh.writer import Job

_MOST_UNINDEXED_BYTES = 300_000
"""A plain search reads up to this much itself, which is quicker than indexing it."""
_QUICK_BYTES = 1_000_000
_LATEST_READ = 6


class ExchangeHit(NamedTuple):
    conversation: KeptConversation
    exchange: Exchange
    snippet: Snippet
    score: float

    def as_json(self) -> dict[str, Any]:
        kept, exchange = self.conversation, self.exchange
        return {
            "conversation": kept.id,
            "agent": kept.agent,
            "context": kept.context,
            "title": kept.title,
            "exchange": exchange.number,
            "date": exchange.time[:10],
            "path": exchange.path,
            "line": exchange.line,
            "request": exchange.request,
            "reply": exchange.reply,
            "files": exchange.files,
            "snippet": self.snippet.text,
            "highlights": self.snippet.highlights,
            "score": round(self.score, 4),
        }


class ExchangeResults(NamedTuple):
    query: str
    total: int
    hits: list[ExchangeHit]
    notices: list[str]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"hits": [hit.as_json() for hit in self.hits]}

    def formatted(self, painter: Painter | None = None) -> Hint:
        def paint(text: str, role: str = "") -> str:
            return (painter or unpainted)(printable(text), role)

        if not self.hits:
            return Hint(paint(f"No match for “{shorten(self.query, 80)}” in the kept conversations."))
        lines = [paint(f"Each is {QUOTATION}.", "detail")]
        for kept, exchange, shown, _ in self.hits:
            about = f" · {kept.agent_title} · {kept.context} · {exchange.time}"
            lines.append(paint(f"{kept.id}#{exchange.number}", "title") + paint(about, "detail"))
            asked = f"{store.PERSON}: {shorten(one_line(exchange.request), 120)}"
            if not one_line(shown.text).startswith(asked):
                lines.append(paint(f"  > {asked}"))
            lines.append("  > " + one_line(highlighted(shown, paint)))
        more = Hint(f"{len(self.hits)} of {self.total:,}; ", Action.MORE_HITS, ". ")
        return joined([*lines, Hint(more if self.total > len(self.hits) else "", Action.READ_EXCHANGE, ".")])


class ConversationIndex(Index):
    """Nothing of it enters the catalogue of notes."""

    lock_name = "conversations-index"

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, vault.cache_folder / "conversations")

    def level(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        with suppress(OSError):  # first, so that a part written meanwhile is listed again
            store.changed_list(self.vault).unlink()
        self.refresh(on_progress, FileListing(store.all_parts(self.vault)))

    def level_if_quick(self) -> bool:
        self._load_snapshot(FileListing(store.all_parts(self.vault)))
        if is_quick := indexing_cost(self.snapshot.missing.values()) <= _QUICK_BYTES:
            self.level()
        return is_quick

    def as_left(self) -> Snapshot:
        """Without a look at the files, so no document has a row."""
        self._load_snapshot(FileListing())
        return self.snapshot

    def forget(self, paths: set[str]) -> None:
        """A shard keeps the words of every part that it ever had."""
        shards = self.as_left().shards
        clean = {shard.folder for shard, _ in shards if paths.isdisjoint(shard.paths)}
        for folder in self._folder.parent.glob("*/*"):
            if folder not in clean:
                remove_shard(folder)
                shutil.rmtree(folder, ignore_errors=True)

    def _job(self, missing: dict[str, Stamp], merged: list[Row]) -> "Job":
        stamps = missing | {row.path: row.stamp for row in merged}
        return sorted(
            (path, at, date.fromtimestamp(at[0] // 10**9).toordinal()) for path, at in stamps.items()
        )

    def _write_shards(self, job: "Job", report: Callable[[int, bool], None]) -> None:
        from memdeck.search.whoosh.writer import build

        build(self._folder, None, job, report)


class _Parts(Scope):
    def __init__(self, index: Index, only: str | None, since: date | None) -> None:
        self.vault, self.snapshot, self.filters = index.vault, index.snapshot, Filters(only, since=since)
        context_of, first = store.context_finder(index.vault, only), since.toordinal() if since else 0
        rows = enumerate(self.snapshot.rows)
        self.rows = {number: row for number, row in rows if row and row.day >= first and context_of(row.path)}
        self.average_length = max(sum(row.length for row in self.rows.values()), 1) / max(len(self.rows), 1)

    def text(self, document: int) -> Text:
        """It was masked when it was kept."""
        row = self.rows[document]
        return self.snapshot.cached(
            ("text", document), lambda: Text(store.read_part(row.path), row.body_start)
        )


def search(
    vault: Vault,
    text: str,
    only: str | None,
    since: date | None,
    limit: int,
    on_progress: Callable[[Progress], None] | None = None,
) -> ExchangeResults:
    query, index = parse_query(text), ConversationIndex(vault)
    for key, value, is_excluding, _ in (resolved(vault, each) for each in query.conditions):
        if is_excluding or key not in ("context", "since"):
            raise MemdeckError("Conversations are filtered only by context: and since:.")
        only, since = (value, since) if key == "context" else (only, date.fromisoformat(value))
    while True:
        index.level(on_progress)
        scope = _Parts(index, only, since)
        try:
            ranking = rank(ENGINE, scope, query, limit, Boost(scope, [], None))
            break
        except DamagedShardError as error:
            index.discard(error.folder)
            if error.folder.exists():
                raise OSError(0, "the index is damaged, and cannot be replaced", str(error.folder)) from error
    ids = {store.id_of(scope.rows[document].path) for _, document in ranking.best}
    parts = {path: at for path, at in index.snapshot.listing.notes.items() if store.id_of(path) in ids}
    owners = {path: each for each in store.kept(vault, only, parts) for path in each.parts}
    hits = []
    for score, document in ranking.best:
        path, kept = scope.rows[document].path, owners[scope.rows[document].path].with_header()
        line = snippet(scope.text(document), "", ranking.finder, ranking.weights).line
        earlier = kept._replace(parts=kept.parts[: kept.parts.index(path) + 1]).exchanges()
        if own := [each for each in earlier if each.path == path]:
            exchange = next((each for each in reversed(own) if each.line <= line), own[0])
            said = Text(exchange.as_text(kept.agent_title), 0)
            hits.append(
                ExchangeHit(kept, exchange, snippet(said, "", ranking.finder, ranking.weights), score)
            )
    left = [f"The index is still being built: {count(len(index.snapshot.missing), 'file')} not searched yet."]
    return ExchangeResults(
        text, len(ranking.found), hits, index.notices + left * bool(index.snapshot.missing)
    )


def count_matching(vault: Vault, query: Query, only: str | None) -> int:
    """For a search of the notes: the conversations with two thirds of its words. It lists no folder."""
    terms = [Term((word,), also=term.also) for term in query.terms for word in term.words]
    terms = list({term.stem: term for term in terms}.values())
    folder, index, needed = conversations_folder(vault), ConversationIndex(vault), (2 * len(terms) + 2) // 3
    names = set(store.read_part(str(store.changed_list(vault))).splitlines())
    changed = [path for name in names if os.path.isfile(path := str(folder / name))]
    if sum(map(os.path.getsize, changed)) > _MOST_UNINDEXED_BYTES:
        with suppress(MemdeckError, OSError):  # the notes must be searched all the same
            changed = [] if index.level_if_quick() else sorted(changed, key=os.path.getmtime)[-_LATEST_READ:]
    found = set()
    with suppress(DamagedShardError):  # a search of the conversations mends it
        snapshot = index.as_left()
        spellings = ([term, *(other for other in term.also if not other.is_phrase)] for term in terms)
        holders = ({d for other in each for d in snapshot.postings(other.stem)} for each in spellings)
        held = Counter(document for documents in holders for document in documents)
        paths = [path for shard, _ in snapshot.shards for path in shard.paths]
        found = {paths[document] for document, number in held.items() if number >= needed}
    finder = Finder(terms)
    for path in set(changed) - found:
        text = composed(store.read_part(path))
        closed_up = fold_letters(text).replace("-", "")
        is_likely = sum(term.stem[:4] in closed_up for term in terms) >= needed > 0
        if is_likely and len({m.term for m in finder.find(text) if m.strength > PREFIX_STRENGTH}) >= needed:
            found.add(path)
    return len(set(map(store.id_of, filter(store.context_finder(vault, only), found))))
