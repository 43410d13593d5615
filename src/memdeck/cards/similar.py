"""The cards to look at before accepting a candidate."""

from memdeck.cards.gist import topic
from memdeck.cards.item import Item
from memdeck.cards.library import Card, Library
from memdeck.vault.vault import Vault

_MOST_SHOWN = 5
_LEAST_ALIKE = 0.3


def similar_cards(vault: Vault, item: Item, library: Library | None = None) -> list[Card]:
    """The card that it conflicts with first, then open cards before closed ones."""
    ours = topic(item.title) | topic(item.text)
    rival = item.rival and item.rival.path

    def likeness(card: Card) -> float:
        theirs = topic(card.title) | topic(card.text)
        common = len(ours & theirs)
        return common / max(min(len(ours), len(theirs)), 3)

    near = [card for card in (library or Library(vault)).sharing_words(item.candidate) if card.path != rival]
    alike = [card for card in near if likeness(card) >= _LEAST_ALIKE]
    alike.sort(key=lambda card: (card.closed, -likeness(card), card.path))
    return [*filter(None, [item.rival]), *alike][:_MOST_SHOWN]
