"""Confirming a stale model: its text stays, and it rests on the evidence as that is now.

`check` asks about every stale model, so what writes is imported only when it is needed.
"""

from pensieve.deps import open_view
from pensieve.models import model as models
from pensieve.models.staleness import Freshness
from pensieve.models.states import PENDING
from pensieve.text.sentences import shorten

_QUOTED_CHARS = 80


def obstacle(freshness: Freshness) -> str:
    """Return why a reader cannot say that a model still holds, or "" if one can.

    Every claim must pass the citation check, with its changed code quoted anew.
    """
    if lost := freshness.lost_quotes():
        from pensieve.models import amending

        changes = amending.all_requoted(freshness.view, lost)
        if problem := amending.obstacle(freshness.view, freshness.model, changes):
            return problem.removesuffix(".")
    others = [doubt for doubt in freshness.doubts if doubt not in freshness.of_code]
    rest = freshness._replace(doubts=others)
    if rest.state == PENDING or not all(doubt.can_be_confirmed for doubt in rest.doubts):
        return str(rest)
    if claim := next(iter(rest.broken_claims()), None):
        return f"Its source no longer bears out “{shorten(claim.text, _QUOTED_CHARS)}”"
    return ""


def is_advised(freshness: Freshness) -> bool:
    """Whether to offer a confirmation. A draft is better quoted again."""
    return not (freshness.is_fresh or freshness.model.is_a_draft or obstacle(freshness))


def write(freshness: Freshness) -> None:
    """Confirm a model that has no `obstacle`. The caller holds the write lock."""
    from pensieve.models import amending, records

    view, model = freshness.view, freshness.model
    if changes := amending.all_requoted(view, freshness.lost_quotes()):
        amending.write(view, model, changes)
    with open_view(view.bank) as now:
        records.renew(now.under(model.require_definition().scope), models.require(now, model.id))
