"""Cards, and the inbox in which candidates for them wait."""
