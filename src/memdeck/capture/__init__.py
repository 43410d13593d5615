"""Finding what is worth remembering in agents' transcripts and instruction files."""
