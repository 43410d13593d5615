"""The terminal app. Every rule lives in the core; this only shows it and calls it."""
