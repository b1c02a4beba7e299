"""The index, the scoped view of it, ranking and the link graph."""
