"""The command line: a file for each group of commands, loaded on demand."""
