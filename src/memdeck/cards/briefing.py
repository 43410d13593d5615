"""The brief's sections on rules and the inbox. It reads a few folders, and imports nothing heavy."""

import heapq
import re
from datetime import date
from pathlib import Path

from memdeck import clock
from memdeck.cards.card import ORIGINS, CardType, card_folder_for, read_card_header, statement_in
from memdeck.notes.note import is_standing, read_note
from memdeck.secrets.scan import redact
from memdeck.vault import machine
from memdeck.vault.context import SHARED, Context
from memdeck.vault.fast_header import parse_fast_header
from memdeck.vault.layout import Tier
from memdeck.vault.text import UnreadableError, read_bytes
from memdeck.vault.vault import Vault
from memdeck.vault.walk import Stamp, walk_folders
from memdeck.wording import count, one_line, shorten

_RULES_SHOWN = 20
_LONGEST_RULE = 200
_LONGEST_LEAD = 60
_MOST_PER_FOLDER = 1000
_MOST_ELSEWHERE = 100
_LARGEST_READ = 200_000
REJECTED = "rejected"


def rules(vault: Vault, context: Context) -> str:
    """The rules valid today: the context's own before shared ones, then by origin, then newest first."""
    today, stamps, ranked = clock.today().toordinal(), _possible_rules(vault, context), []
    for path, (strength, since, until) in _open_rules(vault, context, stamps).items():
        if since <= today < until and (owner := _owner_if_shown(vault, path)) in (context.name, SHARED):
            ranked.append((owner != context.name, strength, today - since, path))
    shown = heapq.nsmallest(_RULES_SHOWN, ranked)
    wordings = _rule_summaries(vault, context, [(path, stamps[path]) for *_, path in shown])
    lines = [
        f"- {wording} ({vault.label(path)})" + (f", {ORIGINS[strength]}" if strength else "")
        for (_, strength, _, path), wording in zip(shown, wordings, strict=True)
    ]
    if len(ranked) > len(lines):
        lines.append(f"(and {len(ranked) - len(lines):,} more, which a search finds)")
    return "\n".join(lines)


def _open_rules(vault: Vault, context: Context, stamps: dict[str, Stamp]) -> dict[str, tuple[int, int, int]]:
    """Each one's strength, first day and end, as ordinals. Cached, as a rare date imports a date library."""

    def read(path: str) -> tuple[int, int, int] | None:
        card = read_card_header(path)
        if not card or card.type != CardType.RULE or card.closed:
            return None
        since, until = card.since or date.min, card.until or date.max
        return ORIGINS.index(card.origin), since.toordinal(), until.toordinal()

    cache = vault.cache_folder / f"rule-terms-{context.name}"
    known = machine.read_cache(cache) or {}
    terms = {version: known[version] if version in known else read(version[0]) for version in stamps.items()}
    if terms != known:
        machine.write_cache(cache, terms)
    return {path: found for (path, _), found in terms.items() if found}


def _rule_summaries(vault: Vault, context: Context, versions: list[tuple[str, Stamp]]) -> list[str]:
    """Cached, as reading one imports a YAML parser."""
    cache = vault.cache_folder / f"rule-wordings-{context.name}"
    known = machine.read_cache(cache) or {}
    wordings = {version: known.get(version) or _rule_summary(version[0]) for version in versions}
    if wordings != known:
        machine.write_cache(cache, wordings)
    return list(wordings.values())


def _rule_summary(path: str) -> str:
    """A title may only name the subject: "Friday deploys" reads as the opposite of its rule."""
    note = read_note(path)
    said = one_line(statement_in(redact(note.body)))
    title_words, said_words = (re.findall(r"\w+", text.casefold()) for text in (note.title, said))
    if not said or said_words == title_words:
        return shorten(note.title, _LONGEST_RULE)
    repeats_title = said_words[: len(title_words)] == title_words
    lead = "" if repeats_title else f"{shorten(note.title, _LONGEST_LEAD)}: "
    return lead + shorten(said, _LONGEST_RULE)


def _possible_rules(vault: Vault, context: Context) -> dict[str, Stamp]:
    owners = (context, vault.whole.named(SHARED) or vault.shared)
    shelves = {card_folder_for(vault, owner, CardType.RULE, clock.today()) for owner in owners}
    found = walk_folders(vault.whole, shelves, _MOST_PER_FOLDER).notes
    for owner in owners:  # for a rule that was written by hand, or moved
        found.update(walk_folders(vault.whole, owner.folders(Tier.LONG_TERM), _MOST_ELSEWHERE).notes)
    return found


def _owner_if_shown(vault: Vault, path: Path | str) -> str | None:
    try:
        claimed_by = parse_fast_header(read_bytes(path, _LARGEST_READ)).context
    except UnreadableError:
        return None
    place = vault.place(path, claimed_by)
    return None if place.tier is Tier.ARCHIVE or vault.hides(path, claimed_by) else place.context


def waiting_in_inbox(vault: Vault, context: Context, person: str) -> str:
    """Only a count, as an agent may not read the inbox."""
    paths = waiting_paths(vault.whole, _MOST_PER_FOLDER)
    waiting = sum(_owner_if_shown(vault, path) in (context.name, SHARED) for path in paths)
    if not waiting:
        return ""
    return f"{count(waiting, 'candidate')} for {person} to decide on in {vault.label(vault.inbox)}."


def waiting_paths(vault: Vault, most: int | None = None) -> list[Path]:
    paths = map(Path, sorted(walk_folders(vault, [vault.inbox], most).notes))
    return [
        path
        for path in paths
        if not (path.is_relative_to(vault.inbox / REJECTED) or is_standing(vault, path, pinned=False))
    ]
