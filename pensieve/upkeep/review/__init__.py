"""What needs a reader, and the ways to settle it."""
