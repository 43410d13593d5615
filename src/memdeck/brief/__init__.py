"""What a switch prints."""
