"""`confirm`: a reader has seen the change, and the note still holds."""

from pensieve.bank.note import MODEL, WAIVER, Note
from pensieve.code import verdicts
from pensieve.code.pin_check import CHANGED
from pensieve.errors import InputError
from pensieve.notes import entries, pinning
from pensieve.notes.pinning import Unpinned
from pensieve.record import Record
from pensieve.review import evidence
from pensieve.review.evidence import Evidence
from pensieve.search.view import View


class Confirmed(Record):
    id: str
    accepted: list[Evidence]  # Each change that the note was confirmed against.
    pinned: list[str]  # The citations that had no pin before.
    unresolved: list[Unpinned]


def confirm(view: View, note: Note) -> Confirmed:
    """Pin all of an entry's citations to the present code. The caller holds the write lock."""
    if note.type == MODEL:
        refresh = view.command("model", "refresh", note.id.removeprefix("models/"))
        raise InputError(
            f"{note.id} is a model. Confirm the notes that it cites, or run `{refresh}`."
        )
    entries.editable(view, note)
    doubts = verdicts.distinct(verdicts.of_note(view, note))
    if lost := [doubt for doubt in doubts if not doubt.now or doubt.now.state != CHANGED]:
        raise InputError(
            f"Nothing was confirmed: {note.id} {'; it '.join(verdicts.messages(lost))}. "
            f"Correct the citation with `{view.bank.command('note', 'edit', note.id)}`, "
            f"or end its line with {WAIVER} if it is meant as it stands."
        )
    accepted = [evidence.of_doubt(view, note, doubt) for doubt in doubts]
    done = pinning.rewrite_file(view, note, pinning.Pinner(view).pin_new)
    changed = {one.citation for one in accepted}
    if refused := [one for one in done.unresolved if one.citation in changed]:
        raise InputError(f"Nothing was confirmed: {refused[0].reason}.")
    first_pins = [citation for citation in done.pinned if citation not in changed]
    return Confirmed(note.id, accepted, first_pins, done.unresolved)
