"""`model submit`: reading the calling agent's answer to a brief, and telling it the outcome."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.deps import open_view
from pensieve.engines import schemas
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.engines.schemas import TEXT, many, record
from pensieve.errors import InputError, PensieveError
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.citations import Fault
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import agent_briefs, guards, inputs, operations, records, staleness
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.states import Reason
from pensieve.models.submission import NoValidClaim, Submission, accept
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.secrets import refuse_secret
from pensieve.text.sentences import shorten

_MOST_CLAIMS = 1000  # Far more than the largest model holds.
_FAULTS_NAMED = 20
_OPEN = {"additionalProperties": True}  # An agent's further keys are ignored.
_CITATION = record(id=TEXT, quote=TEXT) | _OPEN
_CLAIM = record(text=TEXT, section={"type": ["string", "null"]}, citations=many(_CITATION))
_CLAIMS = many(_CLAIM | _OPEN | {"required": ["text"]}) | {"maxItems": _MOST_CLAIMS}
_ONE = record(basis=TEXT, claims=_CLAIMS) | _OPEN
_ONE_FORM = '{"basis": …, "claims": [{"text": …, "citations": [{"id": …, "quote": …}]}]}'
_ALL = record(basis=TEXT, models=many(record(id=TEXT) | _OPEN)) | _OPEN
_ALL_FORM = '{"basis": …, "models": [{"id": …, "claims": […]}]}'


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
    advice: str  # The command to go on with, or "" if the model is fresh.


class SubmittedAll(Record):
    written: list[Submitted]
    failed: dict[str, str]  # Why each of the other models was not written, by its id.


def submit_all(reader: View, submission: Any, *, force: bool) -> SubmittedAll:
    """Like `submit`, for each model of a submission. One that fails does not hold up the rest."""
    _require_form(submission, _ALL, _ALL_FORM)
    done = SubmittedAll([], {})
    for part in submission["models"]:
        try:
            model, own = models.require(reader, part["id"]), {**part, "basis": submission["basis"]}
            done.written.append(submit(reader, model, own, force=force))
        except PensieveError as error:
            done.failed[part["id"]] = str(error)
    return done


def submit(reader: View, model: Model, submission: Any, *, force: bool) -> Submitted:
    """Write the valid claims of a submission. The caller holds the write lock."""
    _require_form(submission, _ONE, _ONE_FORM)
    claims = list(map(cited_text.from_data, submission["claims"]))
    schema = model.require_definition().response_schema
    guards.require_no_edits(model, force=force)
    basis = agent_briefs.basis_named(reader, model, submission["basis"])
    given = Submission(AGENT, basis, claims, restate=lambda _: _structured(submission, schema))
    view = inputs.evidence_view(reader, model)
    try:
        text = accept(view, model, given)
    except NoValidClaim as refusal:
        lines = map(str, _left_out(claims, refusal.faults[:_FAULTS_NAMED]))
        raise InputError("\n".join([str(refusal), *lines])) from None
    records.write(view, model, text)
    _call_off_extractive_work(reader.bank, model)
    with open_view(reader.bank) as now:
        freshness = staleness.of(now.under(reader.scope), models.require(now, model.id))
        advice = "" if freshness.is_fresh else freshness.advice()
    return Submitted(
        id=model.id,
        state=freshness.state,
        reasons=freshness.reasons,
        engine=AGENT,
        written=len(text.accepted.claims),
        dropped=text.accepted.dropped,
        left_out=_left_out(claims, text.accepted.left_out),
        advice=advice,
    )


def _left_out(claims: Sequence[Claim], faults: Sequence[Fault]) -> list[LeftOut]:
    return [
        LeftOut(one.position + 1, one_line(claims[one.position].text), one.reason) for one in faults
    ]


def _require_form(submission: object, schema: schemas.Schema, form: str) -> None:
    if fault := schemas.misfit(submission, schema):
        raise InputError(f"The submission is malformed {one_line(fault)}. It has the form {form}.")


def _structured(submission: Mapping[str, Any], schema: schemas.Schema | None) -> object:
    if not schema:
        return None
    if "structured" not in submission:
        raise InputError("This model has a response_schema, so the submission needs `structured`.")
    if fault := schemas.misfit(submission["structured"], schemas.check_own(schema)):
        raise InputError(f"`structured` does not fit the model's response_schema {fault}.")
    refuse_secret(json.dumps(submission["structured"], ensure_ascii=False, default=str))
    return submission["structured"]


def _call_off_extractive_work(bank: Bank, model: Model) -> None:
    """Cancel the model's pending extractive refreshes, which would overwrite the agent's text."""
    for operation in operations.unfinished(bank):
        if (operation.model, operation.engine) == (model.id, EXTRACTIVE):
            operations.cancel(bank, operation.id, "An agent wrote the model.")
