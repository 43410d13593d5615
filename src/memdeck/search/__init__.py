"""The analyzer, the Whoosh index and ranking."""
