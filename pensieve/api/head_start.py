"""Starting the check of a large bank's files while the rest of the program loads."""

from pensieve.search.sweep import HeadStart

__all__ = ["HeadStart"]
