"""What a reader is told: the contents, `ask`, `recall`, `why`, routes, and what the hooks offer."""
