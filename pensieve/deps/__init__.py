"""What rests on what, and whether it still holds.

A note, a route, a mark or a model rests on *anchors*. An anchor that no longer holds raises a
*doubt*, and one table says what each doubt means. Start with `anchor.py`, which lists every kind.

An outdated observation must be hidden before any search, so the index compares its facts' hashes
itself: see `search/settle.py`. What a writer has retired, replaced or forgotten is no matter of
doubt: see `formats/note_status.py`, `facts/histories.py` and `search/forgotten.py`.
"""

from pensieve.deps.anchor import (
    LONG,
    SHORT,
    Anchor,
    Doubt,
    certain,
    distinct,
    doubts_of,
    messages,
)
from pensieve.deps.notes import anchored, dependents, doubts, doubts_at, in_doubt, notices

__all__ = [
    "LONG", "SHORT", "Anchor", "Doubt", "anchored", "certain", "dependents", "distinct",
    "doubts", "doubts_at", "doubts_of", "in_doubt", "messages", "notices",
]  # fmt: skip
