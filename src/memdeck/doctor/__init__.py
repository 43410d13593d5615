"""Finding drift in a vault, and mending what is safe to mend."""
