"""Entries: the notes that people and agents write."""
