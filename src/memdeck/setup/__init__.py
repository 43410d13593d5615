"""Making vaults and editing contexts."""
