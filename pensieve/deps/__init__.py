"""What rests on what, and whether it still holds.

A note, a fact, an observation, a route, a mark or a model rests on *anchors*. An anchor that no
longer holds raises a *doubt*, and `bank/meanings.py` says what each means. `search/anchor.py`
defines the two. Start there.

What a person or a reader has stated is data, which anchors read: that a note is retired, that a
fact replaces another, or that something is forgotten. That is never in doubt itself.
"""

from pensieve.deps.notes import (
    anchored,
    dependents,
    doubts,
    doubts_at,
    doubts_left,
    in_doubt,
    notices,
)
from pensieve.deps.withholding import came_back, open_view
from pensieve.search.anchor import (
    LONG,
    SHORT,
    Anchor,
    Doubt,
    certain,
    distinct,
    doubts_of,
    first_doubt,
    messages,
    worded,
)

__all__ = [
    "LONG", "SHORT", "Anchor", "Doubt", "anchored", "came_back", "certain", "dependents",
    "distinct", "doubts", "doubts_at", "doubts_left", "doubts_of", "first_doubt", "in_doubt",
    "messages", "notices", "open_view", "worded",
]  # fmt: skip
