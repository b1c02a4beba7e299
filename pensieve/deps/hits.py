"""The doubts about a hit. Whatever shows a hit gets its marks from here."""

from pensieve.deps import notes
from pensieve.deps.anchor import Doubt, certain, messages
from pensieve.search.ranking.hit import Hit


def doubts_about(hit: Hit) -> list[Doubt]:
    """Return the doubts that bear on a hit's words, each once."""
    if hit.is_of_a_passage:
        return notes.doubts(hit.view, hit.note, hit.passage)
    note = hit.view.get(hit.note.id)  # A claim may cite a source file, which is no note.
    return notes.doubts_at(hit.view, note, hit.text, hit.line) if note else []


def is_in_doubt(hit: Hit) -> bool:
    """Whether a doubt keeps a hit from being an answer."""
    return bool(certain(doubts_about(hit)))


def with_doubts(hit: Hit, *, only_certain: bool = False) -> Hit:
    """Return the hit with its `drift`, which also shows in its label."""
    doubts = doubts_about(hit)
    return hit._replace(drift=tuple(messages(certain(doubts) if only_certain else doubts)))
