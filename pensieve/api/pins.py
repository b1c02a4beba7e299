"""`Pensieve.pin`: pinning notes' citations of code, and reporting whether that code has changed."""

from collections.abc import Sequence
from functools import partial

from pensieve import deps
from pensieve.api.context import Context
from pensieve.api.notes import named
from pensieve.code import resolving
from pensieve.errors import InputError
from pensieve.notes import entries, pinning, targets
from pensieve.notes.pinning import Pinning
from pensieve.search.view import View
from pensieve.upkeep.review import fix
from pensieve.upkeep.review.cases import Repair


class PinnedNote(Pinning):
    id: str
    drift: list[str]  # How the code has changed since the note was written, if it has.


def pin(context: Context, ids: Sequence[str]) -> list[PinnedNote]:
    """Pin the named notes, or all. Return those with a new pin or a citation that failed."""
    done = context.write(lambda view: _pin_all(view, ids))
    for moved in context.write(lambda view: _follow_moves(view, ids)):
        result = done.get(moved.id, Pinning([], []))
        others = [citation for citation in result.pinned if citation != moved.old]
        done[moved.id] = result._replace(pinned=[*others, moved.new])

    def read_back(view: View) -> list[PinnedNote]:
        found = []
        for name, result in done.items():
            drift = deps.messages(deps.doubts(view, view.require(name)))
            found.append(PinnedNote(**vars(result), id=name, drift=drift))
        return found

    return context.read(read_back)


def _follow_moves(view: View, ids: Sequence[str]) -> list[Repair]:
    notes = [targets.named(view, name) for name in ids] or fix.editable_notes(view)
    return list(fix.follow_moves(view, notes, dry_run=False))


def _pin_all(view: View, ids: Sequence[str]) -> dict[str, Pinning]:
    asked = [named(view, name, "pin") for name in ids]
    for note in asked:
        entries.editable(view, note)
    pinner, done = pinning.Pinner(view), {}
    for note in asked or filter(resolving.is_pinnable, view.citing_code()):
        try:
            result = pinning.rewrite_file(view, note, partial(pinner.pin_missing, note.path))
        except InputError as error:  # One note that cannot be written does not hold up the rest.
            view.bank.warn(f"{note.id} was not pinned. {error}")
            continue
        if result.pinned or result.unresolved:
            done[note.id] = result
    return done
