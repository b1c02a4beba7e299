"""`model submit`: the calling agent's claims, held to the same checks as an engine's."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.engines import fitting, schemas
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.engines.llm import claim_from
from pensieve.errors import InputError
from pensieve.models import brief, operations, reading, records, refresh
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.records import Basis
from pensieve.models.verdict import Reason
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View, open_view
from pensieve.text.escape import one_line
from pensieve.text.secrets import refuse_secret
from pensieve.text.sentences import shorten

_MOST_CLAIMS = 1000  # Far more than the largest model holds.
_FAULTS_NAMED = 20
_CITATION = {
    "type": "object",
    "properties": {"id": schemas.TEXT, "quote": schemas.TEXT},
    "required": ["id", "quote"],
}
_CLAIM = {
    "type": "object",
    "properties": {
        "text": schemas.TEXT,
        "section": {"type": ["string", "null"]},
        "citations": schemas.many(_CITATION),
    },
    "required": ["text"],
}
_SUBMISSION = {
    "type": "object",
    "properties": {
        "basis": schemas.TEXT,
        "claims": schemas.many(_CLAIM) | {"maxItems": _MOST_CLAIMS},
    },
    "required": ["basis", "claims"],
}


class LeftOut(Record):
    claim: int  # Its place in the submission, from 1.
    text: str
    reason: str

    def __str__(self) -> str:
        return f"Claim {self.claim} ({shorten(self.text, 60)}): {self.reason}"


class Submitted(Record):
    id: str
    state: str
    reasons: list[Reason]
    engine: str
    written: int
    dropped: int  # Claims that failed the citation check.
    left_out: list[LeftOut]  # Those claims, and any refused or over `max_tokens`.


def submit(reader: View, model: Model, submission: Any, *, force: bool) -> Submitted:
    """Check submitted claims and write the valid ones. The caller holds the write lock."""
    given = _claims_in(submission)
    definition = model.require_definition()
    refresh.guard_text(model, force=force)
    basis = brief.basis_named(reader, model, submission["basis"])
    view = refresh.evidence_view(reader, model)
    given = [quotes.with_comment_marks(view, claim) for claim in given]
    checked = _check(given, view, basis)
    audience = Audience.of_bank_file(view, model.note.path)
    refused = {claim: why for claim in checked.claims if (why := records.refusal(audience, claim))}
    allowed = [claim for claim in dict.fromkeys(checked.claims) if claim not in refused]
    kept = fitting.fit(allowed, definition.max_tokens, model.text)
    left_out = _left_out(given, checked, kept, refused, definition.max_tokens)
    if not kept:
        lines = map(str, left_out[:_FAULTS_NAMED])
        raise InputError("\n".join(["No claim is valid, so nothing was written.", *lines]))
    structured = _structured(submission, definition.response_schema)

    records.write(view, model, kept, basis, author=AGENT, structured=structured)
    _call_off_extractive_work(reader, model)
    with open_view(reader.bank) as now:
        written = models.require(now, model.id)
        verdict = reading.judged(now.under(reader.scope), written)
    return Submitted(
        model.id, verdict.state, verdict.reasons, AGENT, len(kept), checked.dropped, left_out
    )


def _claims_in(submission: Any) -> list[Claim]:
    if fault := schemas.misfit(submission, _SUBMISSION):
        raise InputError(
            f"The submission is malformed {one_line(fault)}. It has the form "
            '{"basis": …, "claims": [{"text": …, "citations": [{"id": …, "quote": …}]}]}.'
        )
    if not submission["claims"]:
        raise InputError("The submission has no claims, so nothing was written.")
    return [
        claim_from({"citations": [], **item, "section": item.get("section") or ""})
        for item in submission["claims"]
    ]


def _check(given: Sequence[Claim], view: View, basis: Basis) -> citations.Checked:
    """Check claims against the brief's notes as they are now, so forgotten text is refused."""
    notes = list(filter(None, map(view.get, basis.sources)))
    code = quotes.as_sources(view, cited_text.citations(given))
    checked = citations.check(given, code | {note.id: view.content(note) for note in notes})
    unchanged = {note.id for note in notes if note.hash == basis.sources[note.id]["hash"]}
    changed = basis.sources.keys() - unchanged
    faults = []
    for fault in checked.faults:
        if moved := changed.intersection(records.cited_ids([given[fault.position]])):
            fault = fault._replace(reason=f"{min(moved)} has changed or gone since the brief.")
        faults.append(fault)
    return checked._replace(faults=faults)


def _left_out(
    given: Sequence[Claim],
    checked: citations.Checked,
    kept: Sequence[Claim],
    refused: Mapping[Claim, str],
    max_tokens: int,
) -> list[LeftOut]:
    reasons = {fault.position: fault.reason for fault in checked.faults}
    valid = [position for position in range(len(given)) if position not in reasons]
    for position, claim in zip(valid, checked.claims, strict=True):
        if claim in refused:
            reasons[position] = f"A model is committed, and {refused[claim]}."
        elif claim not in kept:
            reasons[position] = f"It does not fit in {max_tokens:,} tokens with those before it."
    return [LeftOut(at + 1, one_line(given[at].text), reasons[at]) for at in sorted(reasons)]


def _structured(submission: Mapping[str, Any], schema: schemas.Schema | None) -> object:
    if not schema:
        return None
    if "structured" not in submission:
        raise InputError("This model has a response_schema, so the submission needs `structured`.")
    if fault := schemas.misfit(submission["structured"], schemas.check_own(schema)):
        raise InputError(f"`structured` does not fit the model's response_schema {fault}.")
    refuse_secret(json.dumps(submission["structured"], ensure_ascii=False, default=str))
    return submission["structured"]


def _call_off_extractive_work(view: View, model: Model) -> None:
    """Cancel the model's pending extractive refreshes, which would overwrite the agent's text."""
    for operation in operations.load_all(view.bank):
        is_extractive = (operation.model, operation.engine) == (model.id, EXTRACTIVE)
        if is_extractive and not operation.finished:
            operations.move(
                view.bank,
                operation.id,
                (operations.QUEUED, operations.RUNNING),
                status=operations.CANCELLED,
                message="An agent wrote the model.",
            )
