"""The JSON edits that connecting an agent uses."""

from memdeck.vault.json_edit import Trail, value_at, with_value, without_member

__all__ = ["Trail", "value_at", "with_value", "without_member"]
