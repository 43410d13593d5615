"""The inbox: candidates for long-term memory, outside Git, search and agents' sight until accepted."""

from collections.abc import Iterable
from typing import Literal

from memdeck.cards import proposing
from memdeck.cards.boxes import items
from memdeck.cards.candidate import BOXES, INBOX, OBSERVATIONS, QUARANTINE, Candidate, Quote
from memdeck.cards.deciding import accept, reject
from memdeck.cards.item import Item
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.vault.context import Context
from memdeck.vault.vault import Vault

__all__ = [
    "BOXES",
    "INBOX",
    "OBSERVATIONS",
    "QUARANTINE",
    "Candidate",
    "Item",
    "Origin",
    "Quote",
    "accept",
    "items",
    "propose",
    "reject",
    "waiting",
]

Origin = Literal["stated", "inferred", "observation"]
waiting = items


def propose(
    vault: Vault,
    candidates: Iterable[Candidate] | Context,
    title: str = "",
    body: str = "",
    origin: Origin = "inferred",
) -> Plan:
    """Takes candidates or, from an agent's tool, the context, title, text and origin of one."""
    if isinstance(candidates, Context):
        if not body.strip():
            raise MemdeckError("A proposal needs a text.", "Say what should be remembered, and why.")
        card_type = "observation" if origin == "observation" else "rule"
        candidates = [Candidate(title, body, card_type, origin, candidates.name)]
    return proposing.propose(vault, candidates)
