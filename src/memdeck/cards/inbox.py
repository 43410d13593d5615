"""The inbox: candidates for long-term memory, outside Git, search and agents' sight until accepted."""

from memdeck.cards.boxes import items
from memdeck.cards.candidate import BOXES, INBOX, OBSERVATIONS, QUARANTINE, Candidate, Quote
from memdeck.cards.deciding import accept, reject
from memdeck.cards.item import Item
from memdeck.cards.proposing import propose

__all__ = [
    "BOXES",
    "INBOX",
    "OBSERVATIONS",
    "QUARANTINE",
    "Candidate",
    "Item",
    "Quote",
    "accept",
    "items",
    "propose",
    "reject",
]
