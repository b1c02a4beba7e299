"""Putting knowledge in and drawing it together: entries, facts, observations and reflection."""
