"""`index`. It is apart from the other set-up commands, whose imports would delay its start."""

from pensieve.api.context import Context
from pensieve.search import index


def update(context: Context, *, rebuild: bool) -> int:
    """Bring the index up to date, and return the number of notes."""
    if rebuild:
        index.discard(context.bank)
    return context.read(lambda view: len(view.notes()))
