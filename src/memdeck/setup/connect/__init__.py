"""Connecting an agent to the memory, by editing its settings."""
