"""Answering Claude Code's hook events."""
