"""What memdeck does when an agent starts, gets a prompt, or ends a reply."""
