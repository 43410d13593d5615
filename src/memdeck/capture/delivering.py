"""Handing candidates to the inbox, less those that a note holds already."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memdeck.capture.known import not_yet_held
from memdeck.capture.report import Delivery
from memdeck.cards.inbox import BOXES, INBOX, Candidate, propose
from memdeck.changes.apply import apply
from memdeck.changes.plan import Plan
from memdeck.vault.caller import Caller
from memdeck.vault.paths import is_note
from memdeck.vault.vault import Vault


def deliver(
    vault: Vault,
    caller: Caller,
    candidates: Sequence[Candidate],
    *,
    dry_run: bool = False,
    reason: str = "",
    unasked: bool = False,
) -> Delivery:
    """An `unasked` change is kept out of the way of the person's next `undo`."""
    vault = vault.whole
    fresh = not_yet_held(vault, candidates)
    delivery = Delivery(len(candidates), len(candidates) - len(fresh))
    if delivery.already_in_notes:
        delivery.lines.append(f"{delivery.already_in_notes:,} already in your notes.")
    if not fresh:
        return delivery

    def build() -> Plan:
        plan = propose(vault, fresh)
        plan.reason = reason or plan.reason
        return plan

    writer = Caller("capture", is_agent=True) if unasked else caller
    outcome = apply(vault, writer, build, dry_run=dry_run)
    plan = outcome.plan
    arrived = (step.target for step in plan.steps if step.target and step.target != step.source)
    folders = (path.parent.name for path in arrived if is_note(path))
    delivery.boxes = Counter(name if name in BOXES else INBOX for name in folders)
    delivery.lines.append(plan.report[0])
    delivery = replace(delivery, id=outcome.id, commits=outcome.commits, notices=outcome.notices)
    if caller.is_agent:
        return delivery
    paths = outcome.as_json()
    return replace(delivery, changed=paths["changed"], moved=paths["moved"])
