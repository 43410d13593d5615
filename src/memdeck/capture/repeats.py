"""Noticing that the person has told an agent again what a rule in force says."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from memdeck.cards.candidate import Candidate, Quote
from memdeck.cards.card import CardType, read_card_header
from memdeck.cards.library import Card, Library
from memdeck.cards.similarity import Gist, rule_gist
from memdeck.catalog.catalog import Catalog
from memdeck.vault.context import SHARED
from memdeck.vault.text import text_or_empty
from memdeck.vault.use_log import REPEATED, mark, record
from memdeck.vault.vault import Vault


def count_repeats(vault: Vault, candidates: Sequence[Candidate], *, dry_run: bool) -> list[Candidate]:
    """Returns the candidates, each repeat in its card's words, so that "I told you, …" is not proposed.

    A repeat's occasion is the conversation and the card's text: once that is edited, the count starts anew.
    """
    if not candidates:
        return []
    catalog, rules = Catalog.load(vault), defaultdict[Gist, list[Card]](list)
    for card in Library(vault, catalog).cards.values():
        if card.type is CardType.RULE and not card.closed:
            for words in {card.text, card.title, *(quote.text for quote in card.quotes)}:
                rules[rule_gist(words)].append(card)
    rules.pop((), None)
    repeats: list[tuple[date, str, str, Path]] = []
    worded = list(candidates)
    for at, candidate in enumerate(candidates):
        for said in candidate.quotes:
            alike = (
                card for card in rules[rule_gist(said.text)] if card.context in (candidate.context, SHARED)
            )
            if said.date and (rule := next((c for c in alike if _was_in_force(catalog, c, said)), None)):
                occasion = mark(said.source) + mark(text_or_empty(rule.path))
                repeats.append((said.date, REPEATED, occasion, rule.path))
                worded[at] = replace(candidate, text=rule.text)
    if not dry_run:
        record(vault, repeats)
    return worded


def _was_in_force(catalog: Catalog, rule: Card, said: Quote) -> bool:
    """What was said on the card's first day, or in a conversation that it quotes, is what it was made of."""
    header, entry = read_card_header(rule.path), catalog.entry(rule.path)
    if not (header and entry and said.date) or said.source in {quote.source for quote in rule.quotes}:
        return False
    return (header.since or catalog.dates.of(entry)) < said.date and header.held_on(said.date)
