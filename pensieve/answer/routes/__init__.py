"""MEMORY.md: its rows, which of them may be served, and slow notes."""
