"""Reading past the forgotten words that a merge has brought back, until a sweep removes them."""

from pensieve.bank.note import MODEL, SLOW, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.claims import cited_text
from pensieve.models import model as models
from pensieve.models.forgotten_quotes import was_forgotten
from pensieve.routes import slow_notes, store
from pensieve.search.view import View
from pensieve.text.escape import from_inert


def body_of(view: View, note: Note) -> str:
    """Return a note's body as it may be shown."""
    if note.type == MODEL:
        return models.load(view, note).text
    body = cited_text.without_seen(view.content(note).body)
    if note.type == SLOW and (lost := lost_sources(view, note)):
        return slow_notes.without_sources(body, lost)
    return body


def lost_sources(view: View, slow_note: Note) -> set[str]:
    """Return a slow note's sources that were forgotten, or lost the words that it quotes."""
    view = view.under(EVERYTHING, retired=True)
    lines = view.content(slow_note).body.split("\n")

    def lost_a_clue(source: str) -> bool:
        ending = f" (`{source}`)"
        clues = (line.removesuffix(ending) for line in lines if line.endswith(ending))
        return any(store.was_erased(view, source, from_inert(clue[2:])) for clue in clues)

    sources = view.sources(slow_note) if view.tombstones else ()
    return {name for name in sources if was_forgotten(view, name) or lost_a_clue(name)}
