"""The index, the scoped view of it, the link graph and passage vectors."""
