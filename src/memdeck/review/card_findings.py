"""What the review says of cards: a rule that was said again, one that could be shared, a lost file."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from memdeck import clock
from memdeck.cards.card import CardType, card_header_of, card_statement_body, statement_in
from memdeck.catalog.catalog import Catalog, Entry
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.links import Style
from memdeck.notes.note import read_note, stem
from memdeck.review.cited_files import Citation, FileFinder, citations_in
from memdeck.review.log import Decision, ReviewLog, Verb, log_opening, log_path, read_log
from memdeck.secrets.scan import redact
from memdeck.vault.context import SHARED, common_context
from memdeck.vault.layout import Tier
from memdeck.vault.privacy import closed_view
from memdeck.vault.text import text_or_empty
from memdeck.vault.use_log import UseLog, mark
from memdeck.vault.vault import Vault
from memdeck.wording import count, shorten

_RECORDS_OF_THE_PAST = (CardType.JOURNAL, CardType.OBSERVATION, CardType.CONFLICT)
_LONGEST_STATEMENT = 2000
_MOST_FILES_NAMED = 3
_MARK_LENGTH = len(mark(""))


class CardIssue(StrEnum):
    REPEATED = "repeated"
    SHAREABLE = "shareable"
    FILE_GONE = "file-gone"


_ADVICE = {
    CardIssue.REPEATED: "Word it more firmly, or give it aliases by which recall finds it.",
    CardIssue.SHAREABLE: "Share it with every context, and close the copies.",
    CardIssue.FILE_GONE: "Correct the path, or archive the card if it went with the file.",
}


class CardFinding(NamedTuple):
    kind: CardIssue
    cards: tuple[Entry, ...]
    """The first is the one to act on."""
    why: str
    marks: tuple[str, ...]
    """A hash of each piece of evidence. The review's log has those that the person has passed over."""

    @property
    def path(self) -> Path:
        return Path(self.cards[0].path)

    @property
    def advice(self) -> str:
        return _ADVICE[self.kind]

    def command(self, vault: Vault) -> str:
        words = "card share" if self.kind is CardIssue.SHAREABLE else "edit"
        return f"memdeck {words} {shlex.quote(vault.label(self.path))}"

    def as_json(self, vault: Vault) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "title": self.cards[0].title,
            "paths": [card.path for card in self.cards],
            "contexts": [card.context for card in self.cards],
            "why": self.why,
            "advice": self.advice,
            "command": self.command(vault),
        }


class _OpenCard(NamedTuple):
    entry: Entry
    since: date
    type: str
    text: str
    gist: str
    """Empty for what is not a rule."""
    citations: list[Citation]


def card_findings(
    catalog: Catalog, log: ReviewLog, uses: UseLog, context: str | None = None
) -> list[CardFinding]:
    """Those with evidence that the person has not passed over."""
    cards = _open_cards(catalog)
    kept = (decision.fingerprint for decision in log.decisions if decision.verb is Verb.KEEP)
    passed = {marks[at : at + _MARK_LENGTH] for marks in kept for at in range(0, len(marks), _MARK_LENGTH)}
    own = [card for card in cards if context in (None, card.entry.context)]
    found = (*_repeated(own, uses), *_shareable(catalog.vault, cards), *_citing_lost_files(catalog, own))
    return [
        finding
        for finding in found
        if not passed.issuperset(finding.marks) and context in (None, *(c.context for c in finding.cards))
    ]


def _open_cards(catalog: Catalog) -> list[_OpenCard]:
    entries = [entry for entry in catalog.card_entries() if entry.searched and entry.tier is not Tier.ARCHIVE]
    today, cards = clock.today().toordinal(), []
    for entry, facts in zip(entries, catalog.memos("card", entries, _read_card).values(), strict=True):
        if facts and facts[0] <= today < facts[1]:
            since, _, card_type, text, gist, cited = facts
            day = date.fromordinal(since) if since else catalog.dates.of(entry)
            cards.append(_OpenCard(entry, day, card_type, text, gist, [Citation(*each) for each in cited]))
    return cards


def _read_card(entry: Entry) -> list[object] | None:
    from memdeck.cards.similarity import rule_gist

    note = read_note(entry.path)
    header = card_header_of(note.text)
    if header is None or header.closed or header.type in _RECORDS_OF_THE_PAST:
        return None
    body = redact(card_statement_body(note.body))
    text = statement_in(body) or note.title
    gist = mark(" ".join(stems)) if header.type == CardType.RULE and (stems := rule_gist(text)) else ""
    days = header.since.toordinal() if header.since else 0, (header.until or date.max).toordinal()
    return [*days, header.type, shorten(text, _LONGEST_STATEMENT), gist, citations_in(body)]


def _repeated(cards: list[_OpenCard], uses: UseLog) -> Iterator[CardFinding]:
    for card in cards:
        if repeats := uses.repeats(card.entry.path):
            wording = mark(text_or_empty(card.entry.path))
            if repeats := [line for line in repeats if line.occasion.endswith(wording)]:
                why = f"you said it again in {count(len(repeats), 'conversation')}, last on {repeats[-1].day}"
                marks = (mark(f"{len(repeats)} {repeats[-1].occasion}"),)
                yield CardFinding(CardIssue.REPEATED, (card.entry,), why, marks)


def _shareable(vault: Vault, cards: list[_OpenCard]) -> Iterator[CardFinding]:
    """Not where a rule of another context may disagree. Private contexts take no part."""
    public, alike = closed_view(vault), defaultdict(list)
    rules = [card for card in cards if card.gist and not public.hides(card.entry.path)]
    for rule in sorted(rules, key=lambda rule: rule.since):
        alike[rule.gist].append(rule)
    for gist, twins in alike.items():
        contexts = list(dict.fromkeys(twin.entry.context for twin in twins))
        if len(contexts) > 1 and SHARED not in contexts and not _is_disputed(twins[0], contexts, cards):
            why = f"the same rule stands in {', '.join(contexts[:-1])} and {contexts[-1]}"
            marks = tuple(mark(f"{gist} {number}") for number in range(1, len(contexts)))
            yield CardFinding(CardIssue.SHAREABLE, tuple(twin.entry for twin in twins), why, marks)


def _is_disputed(rule: _OpenCard, contexts: list[str], cards: list[_OpenCard]) -> bool:
    from memdeck.cards.similarity import disagree, subject

    return any(
        disagree(rule.text, other.text)
        or (other.entry.context == SHARED and subject(other.entry.title) == subject(rule.entry.title))
        for other in cards
        if other.type in (CardType.RULE, CardType.DECISION)
        and other.gist != rule.gist
        and other.entry.context not in contexts
    )


def _citing_lost_files(catalog: Catalog, cards: list[_OpenCard]) -> Iterator[CardFinding]:
    by_context, dead_links = defaultdict(list), defaultdict(list)
    for card in cards:
        by_context[card.entry.context].append(card)
    for broken in catalog.broken_links(cards_only=True) if cards else ():
        if not (broken.in_another_case or broken.may_be_secret or broken.link.style is Style.LISTED):
            dead_links[broken.source].append(broken.link)
    for context, own in by_context.items():
        names = {cited.name for card in own for cited in card.citations}
        finder = FileFinder(catalog, context, names, min(card.since for card in own))
        for card in own:
            path = Path(card.entry.path)
            lost = {cited.name: finder.why_gone(cited, path, card.since) for cited in card.citations}
            for link in dead_links[card.entry.path]:
                if finder.is_dead_link(link.target, path, to_note=link.style is Style.WIKI):
                    lost[link.target] = "is not there"
            if gone := [name for name in lost if lost[name]]:
                told = [f"{shorten(name, 200)}, which {lost[name]}" for name in gone[:_MOST_FILES_NAMED]]
                rest = [f"{len(gone) - len(told)} more"] if len(gone) > len(told) else []
                marks = tuple(mark(f"{name} {card.entry.title}") for name in gone)
                yield CardFinding(
                    CardIssue.FILE_GONE, (card.entry,), f"cites {'; '.join(told + rest)}", marks
                )


def findings_on(vault: Vault, paths: Sequence[Path]) -> list[CardFinding]:
    """For `keep`. Empty unless every path is a card outside short-term that has a finding."""
    if any(vault.place(path).tier is Tier.SHORT_TERM for path in paths):
        return []
    named, found = set(map(str, paths)), card_findings(Catalog.load(vault), read_log(vault), UseLog(vault))
    found = [finding for finding in found if not named.isdisjoint(card.path for card in finding.cards)]
    return found if named <= {card.path for finding in found for card in finding.cards} else []


def pass_over(vault: Vault, findings: Sequence[CardFinding], reason: str = "") -> Plan:
    """A `keep` line in the review's log, so that the vault's other machines know of it too."""
    if not findings:
        raise MemdeckError("No finding was named.")
    cards, today = {finding.cards[0].path: finding.cards[0] for finding in findings}, clock.today()
    what = stem(findings[0].path) if len(cards) == 1 else count(len(cards), "card")
    context = common_context(card.context for card in cards.values())
    plan = Plan(vault, f"keep {what}", context, reason.strip() or "it stands as it is")
    for finding in findings:
        why = reason.strip() or f"passed over: {finding.kind}"
        made = Decision(today, Verb.KEEP, finding.path, reason=why, fingerprint="".join(finding.marks))
        plan.append(log_path(vault, today), made.line(vault), opening=log_opening(today))
    plan.report += [f"Kept as it is, until there is new evidence: {vault.label(path)}" for path in cards]
    return plan
