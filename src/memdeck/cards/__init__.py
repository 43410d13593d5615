"""Candidates for long-term knowledge."""
