"""The weekly review: its queue, decisions, log and health."""
