"""The one write path: plans, the journal, link repair, Git, undo and sync."""
