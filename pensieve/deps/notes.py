"""A note's anchors and doubts, and the notes that rest on it. Doubts are kept for the snapshot."""

from collections.abc import Collection, Iterator

from pensieve.bank.note import Note, Passage
from pensieve.deps.anchor import INFORMS, Anchor, Doubt, distinct, doubts_of
from pensieve.search.view import View
from pensieve.text.sentences import squash


def anchors(view: View, note: Note) -> Iterator[Anchor]:
    """Yield all that a note's own words rest on."""
    if view.content(note).code_refs:
        from pensieve.deps import citations  # A hook whose notes cite no code need not load it.

        yield from citations.anchors(view, note)


def anchored(view: View) -> list[Note]:
    """Return the notes for which `anchors` may yield something, in order of id."""
    return view.citing_code()


def doubts(view: View, note: Note, passage: Passage | None = None) -> list[Doubt]:
    """Return the doubts about a note, line by line, or those that bear on one passage, each once."""
    found = [doubt for doubt in _raised(view, note) if doubt.meaning.effect != INFORMS]
    if passage is None:
        return found
    return [doubt for doubt in distinct(found) if doubt.anchor.bears_on(view, passage)]


def doubts_at(view: View, note: Note, words: str, line: int = 0) -> list[Doubt]:
    """Return the doubts of the passages that contain `words`, or else of the one at `line`."""
    if not doubts(view, note):
        return []
    passages, wanted = view.content(note).passages, squash(words.removesuffix("…"))
    holding = [passage for passage in passages if wanted and wanted in squash(passage.text)]
    starts = max((passage.line for passage in passages if passage.line <= line), default=0)
    at_the_line = [passage for passage in holding or passages if passage.line == starts]
    meant = at_the_line or holding or passages
    return distinct(doubt for passage in meant for doubt in doubts(view, note, passage))


def notices(view: View, note: Note) -> list[Doubt]:
    """Return what has changed under a note and does not put it in doubt, such as a renamed file."""
    return distinct(doubt for doubt in _raised(view, note) if doubt.meaning.effect == INFORMS)


def dependents(view: View, ids: Collection[str]) -> list[Note]:
    """Return the derived notes that rest on any of these, at any remove. Some may be withheld."""
    found: dict[Note, None] = {}
    while new := [note for note in view.drawing_on(ids) if note not in found]:
        found.update(dict.fromkeys(new))
        ids = [note.id for note in new]
    return list(found)


def _raised(view: View, note: Note) -> list[Doubt]:
    def work_out() -> list[Doubt]:
        found = doubts_of(view, anchors(view, note))
        if found and view.successors(note.id):  # A fact that was replaced speaks of the past.
            return []
        return found

    return view.moment.once(("doubts", note.row), work_out)
