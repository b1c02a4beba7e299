"""Accepting a reader's claims as a model's text, whether an LLM or the calling agent wrote them."""

from collections.abc import Callable, Sequence

from pensieve.deps.sources import since
from pensieve.errors import InputError
from pensieve.formats.claims import cited_text, ordering
from pensieve.formats.claims.citations import Fault
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import records, staleness
from pensieve.models.model import Model
from pensieve.models.records import Basis, NewText
from pensieve.models.reflect import checking
from pensieve.models.reflect.checking import Accepted
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View


class Submission(Record):
    """A reader's answer to a brief, for one model."""

    author: str
    basis: Basis
    claims: Sequence[Claim]  # An empty list says that nothing answers the question.
    restate: Callable[[Sequence[Claim]], object]  # Gives the valid ones in the model's schema.
    code: set[str] | None = None  # The source files that they may quote, if not all.
    keeps_old_order: bool = False  # An agent's does not, since it can put steps in a new order.


class NoValidClaim(InputError):
    """Raised when a submission has claims, and all are left out."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("No claim is valid, so nothing was written.")
        self.faults = faults


def accept(view: View, model: Model, given: Submission) -> NewText:
    """Return what may be written of a submission. `view` is the model's `evidence_view`."""
    accepted = _checked(view, model, given)
    if given.claims and not accepted.claims:
        raise NoValidClaim(accepted.left_out)
    structured = given.restate(accepted.claims) if accepted.claims else None
    if given.keeps_old_order:
        accepted = accepted._replace(claims=_in_old_order(view, model, accepted.claims))
    return NewText(accepted, given.author, given.basis, structured)


def _checked(view: View, model: Model, given: Submission) -> Accepted:
    """Check the claims against the basis's notes as those are now, so forgotten text is refused."""
    checked = checking.check(view, given.claims, view.each(given.basis.sources), given.code)
    changed = given.basis.changed(view)
    faults = []
    for fault in checked.faults:
        if moved := changed.intersection(records.cited_ids([given.claims[fault.position]])):
            fault = fault._replace(reason=f"{min(moved)} has changed or gone since the brief.")
        faults.append(fault)
    room = model.require_definition().max_tokens
    audience = Audience.of_bank_file(view, model.note.path)
    return checking.accept(checked._replace(faults=faults), room, model.text, audience)


def _in_old_order(view: View, model: Model, claims: Sequence[Claim]) -> list[Claim]:
    """Return the claims in the model's old order, so that a diff shows only news.

    Their own order stays where that may be the change: for a new question, among the claims from a
    source that has changed, and among those from code, whose order is not watched.
    """
    if not staleness.settings(model).holds(view):
        return list(claims)
    recorded = dict(model.content.draws_on)
    as_recorded = ((name, recorded.get(name, "")) for name in records.cited_ids(claims))
    changed = {doubt.target for doubt in since(view, as_recorded)}

    def may_have_moved(claim: Claim) -> bool:
        return any(one.is_of_code or one.id in changed for one in claim.citations)

    moving = filter(may_have_moved, claims)
    ordered = ordering.as_before(claims, cited_text.read(model.content.body))
    return [next(moving) if may_have_moved(claim) else claim for claim in ordered]
