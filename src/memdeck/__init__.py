"""A memory that a person and their AI agents share, as Markdown in Git."""

__version__ = "0.1.0"
