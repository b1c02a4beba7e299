"""Checking the code that notes cite: definitions, pins, quotes, diffs and git history."""
