"""Dialogs that lead to a write."""
