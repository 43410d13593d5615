"""The main screen's tabs."""

from memdeck.vault.layout import Tier

TABS = {
    Tier.SHORT_TERM: "Short-term",
    Tier.LONG_TERM: "Long-term",
    Tier.ARCHIVE: "Archive",
    Tier.OTHER: "Other",
}
TIER_STYLES = {Tier.SHORT_TERM: "$accent", Tier.LONG_TERM: "$success", Tier.PROJECT: "$secondary"}


def tab_of(tier: Tier) -> Tier:
    return tier if tier in TABS else Tier.OTHER
