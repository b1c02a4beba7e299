"""`confirm`: a reader has seen the change, and the note still holds."""

from functools import partial

from pensieve import deps
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import MODEL, WAIVER, Note
from pensieve.deps import actions, remedies, shown
from pensieve.deps.shown import Shown
from pensieve.errors import InputError
from pensieve.models import confirming, staleness
from pensieve.models import model as models
from pensieve.notes import entries, pinning
from pensieve.notes.pinning import Unpinned
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.upkeep.review import evidence
from pensieve.upkeep.review.evidence import Evidence


class Confirmed(Record):
    id: str
    accepted: list[Evidence]  # Each change that the note was confirmed against.
    pinned: list[str]  # The citations that had no pin before.
    unresolved: list[Unpinned]


def confirm(view: View, note: Note) -> Confirmed:
    """Pin all of an entry's citations to the present code. The caller holds the write lock."""
    if note.type == MODEL:
        return _confirm_model(view, models.load(view, note))
    entries.editable(view, note)
    if view.conflict(note):
        raise InputError(
            f"Nothing was confirmed: the note has a merge conflict. If that is only in its pins, "
            f"`{actions.FIX.command(view)}` resolves it."
        )
    doubts = deps.distinct(deps.doubts(view, note))
    if lost := [doubt for doubt in doubts if not doubt.can_be_confirmed]:
        told, edit = deps.messages(lost), remedies.correction(note.id, lost).command(view)
        mending = wording_of(told).mending.format(command=edit, waiver=WAIVER)
        raise InputError(f"Nothing was confirmed: {note.id} {'; it '.join(told)}. {mending}")
    _require_shown(view, note)
    done = pinning.rewrite_file(view, note, partial(pinning.Pinner(view).pin_new, note.path))
    changed = {doubt.target for doubt in doubts}
    if refused := [one for one in done.unresolved if one.citation in changed]:
        raise InputError(f"Nothing was confirmed: {refused[0].reason}.")
    accepted = evidence.of_note(view, note, doubts)
    shown.forget(view.bank, note)
    first_pins = [citation for citation in done.pinned if citation not in changed]
    return Confirmed(note.id, accepted, first_pins, done.unresolved)


def _require_shown(view: View, note: Note) -> None:
    """Raise if the reader was shown changes under a note, and the code has changed again since."""
    last, pins = Shown.last(view.bank, note), view.content(note).pins
    was_shown = any(shown.key(pin.citation, pin.digest) in last.versions for pin in pins)
    if was_shown and (doubt := deps.first_doubt(view, [last])):
        review = actions.REVIEW.command(view)
        raise InputError(f"Nothing was confirmed: {note.id} {doubt.message}. Run `{review}` again.")


def _confirm_model(view: View, model: models.Model) -> Confirmed:
    """Record a model's present evidence, if every claim passes the citation check against it."""
    freshness = staleness.of(view, model)
    if freshness.is_fresh:
        return Confirmed(model.note.id, [], [], [])
    if problem := confirming.obstacle(freshness):
        review = actions.REVIEW.command(view)
        raise InputError(f"Nothing was confirmed. {problem}. `{review}` says what to do.")
    accepted = list(evidence.of_model(freshness))
    confirming.write(freshness)
    return Confirmed(model.note.id, accepted, [], [])
