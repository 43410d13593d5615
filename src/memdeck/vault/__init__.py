"""The config, the layout, who owns a path, and the active context."""
