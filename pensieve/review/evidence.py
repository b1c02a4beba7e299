"""The evidence for one doubt: what the note says, beside what became of the code."""

from pensieve.bank.note import Note
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import diffs, verdicts
from pensieve.code.verdicts import Doubt
from pensieve.models import staleness
from pensieve.models.model import Model
from pensieve.record import Record
from pensieve.reflect import layers
from pensieve.search.view import View

_PASSAGES_SHOWN = 12
_NO_LONGER_SAID = "has a claim that its source no longer bears out"


class Evidence(Record):
    text: str  # What a note says, or why a model is stale.
    path: str  # Of the note or model, from the project's root.
    line: int = 1
    citation: str = ""
    why: str = ""  # What became of the cited code.
    diff: str = ""
    code: str = ""  # The present code, where git does not have the old text.


def of_doubt(view: View, note: Note, doubt: Doubt) -> Evidence:
    statements = verdicts.citing(view, note).at_stake(doubt.ref.citation)
    text = "\n\n".join(dict.fromkeys(statement.text for statement in statements))
    change = diffs.change(view, note, doubt, diffs.LONG)
    path = view.bank.project_path(note.path)
    return Evidence(
        text or note.lead, path, doubt.ref.line, doubt.ref.citation, doubt.message, **vars(change)
    )


def of_model(view: View, model: Model) -> list[Evidence]:
    """What changed under a stale model: the claims that lost their quote, and the new passages."""
    if model.definition is None or not model.refreshed_at:
        return []
    path = view.bank.project_path(model.note.path)
    found = [
        Evidence(claim.text, path, why=_NO_LONGER_SAID) for claim in broken_claims(view, model)
    ]
    changed = staleness.changed_passages(view, model)
    for note, at in changed[:_PASSAGES_SHOWN]:
        passage, path = view.content(note).passages[at], view.bank.project_path(note.path)
        found.append(Evidence(passage.text, path, passage.line, why="is new or changed"))
    if changed[_PASSAGES_SHOWN:]:
        more = f"And {len(changed) - _PASSAGES_SHOWN} more, which `model brief` has."
        found.append(Evidence(more, view.bank.project_path(model.note.path)))
    return found


def broken_claims(view: View, model: Model) -> list[Claim]:
    """The claims that no longer pass the citation check."""
    scoped = view.under(model.require_definition().scope)
    changed = {reason.id for reason in staleness.verdict(view, model).reasons}
    claims = cited_text.read(model.content.body)
    touched = (claim for claim in claims if any(one.id in changed for one in claim.citations))
    return [claim for claim in touched if not layers.still_holding(scoped, [claim])]
