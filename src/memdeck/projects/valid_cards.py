"""A save must not be what makes a library's card invalid."""

from memdeck.changes.card_edits import check_card
from memdeck.changes.card_schema import foreign_keys, why_invalid
from memdeck.changes.plan import Plan


def with_valid_cards(plan: Plan) -> Plan:
    """A card that was invalid before is the person's to mend, and does not hold up a save."""
    for step in plan.steps if plan.vault.layout.has_cards else ():
        path, old = step.paths[-1], ((step.before and step.before.data) or b"").decode()
        was_invalid = old and (foreign_keys(old) or why_invalid(plan.vault.card_id(path), path, old))
        if not was_invalid:
            check_card(plan, path)
    return plan
