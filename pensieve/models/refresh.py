"""Queueing, planning and carrying out a refresh. The old text stays unless the new one is sound."""

from collections.abc import Sequence

from pensieve import deps
from pensieve.bank.folder import Bank
from pensieve.bank.meanings import GONE
from pensieve.bank.note import CITING_TYPES, EVIDENCE_TYPES, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.deps import open_view
from pensieve.deps.sources import Source
from pensieve.engines.base import AGENT, EXTRACTIVE, EngineError
from pensieve.engines.choice import Choice
from pensieve.errors import InputError, WorkError
from pensieve.formats.claims import cited_text, ordering
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import (
    authoring,
    guards,
    inputs,
    operations,
    records,
    serving,
    staleness,
)
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.operations import RUNNING, NoEvidence, Operation
from pensieve.models.reflect import answer, checking, llm_writer
from pensieve.models.reflect.answer import Composed
from pensieve.models.reflect.dossier import Dossier
from pensieve.models.verdict import FRESH, Reason
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import count


class RefreshPlan(Record):
    id: str
    state: str
    reasons: list[Reason]
    would_refresh: bool
    blocked: str | None
    engine: str
    in_scope: int
    evidence: list[str]
    estimated_tokens: int  # Of the first request, if an LLM does the work.


def refresh(bank: Bank, operation: Operation) -> str:
    """Refresh a running operation's model, unless it is fresh and not forced. Returns a summary."""
    choice = Choice(operation.engine, operation.engine_chosen)
    with open_view(bank) as whole:
        model = models.require(whole, operation.model)
        if not operation.force and staleness.verdict(whole, model).state == FRESH:
            return "already fresh"
        guards.require_refreshable(
            whole, model, choice, force=operation.force, automatic=operation.automatic
        )
        view = inputs.evidence_view(whole, model)
        request = inputs.request_for(view, model)
        llm = choice.llm(bank, automatic=operation.automatic)
        written = answer.by_llm(view, request, llm) if llm else answer.drafted(view, request)
        if written.refused:
            left_out = count(written.refused, "claim")
            bank.warn(f"{model.id}: left out {left_out} whose source seems to hold a credential.")
        if not written.claims and not _may_say_it_has_none(view, model, choice):
            raise _nothing_to_write(whole, model, choice, written.dropped)
        sources = checking.notes_cited(view, written.claims)
        basis = records.basis(view, model, sources, written.seen)
    claims = _in_old_order(model, written.claims, sources) if llm else written.claims
    with bank.writing(), open_view(bank) as now:
        current = models.require(now, model.id)
        if (stored := operations.get(bank, operation.id)) and stored.status != RUNNING:
            return "cancelled"
        if cited_text.content_hash(current.text) != cited_text.content_hash(model.text):
            raise WorkError("Its text was changed while it was being refreshed. That text is kept.")
        if _lost_a_source(now, sources):
            raise WorkError("A source was removed while it was being refreshed. Refresh it again.")
        records.write(
            now, current, claims, basis, author=choice.name, structured=written.structured
        )
    return _summary(model, written, choice.name, llm.warnings if llm else ())


def _summary(model: Model, written: Composed, author: str, warnings: Sequence[str]) -> str:
    if not written.claims:
        return f"no note in its scope has its question's words. {records.what_would_help(model)}"
    cited = {citation.id for citation in cited_text.citations(written.claims)}
    done = f"{count(len(written.claims), 'claim')} from {count(len(cited), 'source')}"
    done += f" by {author}"
    if written.dropped:
        done += f", {written.dropped} dropped for bad citations"
    if warnings:
        done += f". {' '.join(warnings)}"
    return done


def _in_old_order(model: Model, claims: Sequence[Claim], sources: Sequence[Note]) -> list[Claim]:
    """Return a reader's claims in the model's old order, so that a diff shows only news.

    Those from a source that has changed keep the reader's order, which may be the change.
    """
    ordered = ordering.as_before(claims, cited_text.read(model.content.body))
    changed = {note.id for note in sources if (note.id, note.hash) not in model.content.draws_on}
    moving = [claim for claim in claims if changed.intersection(records.cited_ids([claim]))]
    in_turn = iter(moving)
    return [next(in_turn) if claim in moving else claim for claim in ordered]


def _lost_a_source(now: View, sources: Sequence[Note]) -> bool:
    """Whether `forget` may have taken something out of these sources since they were read."""
    anchors = [Source(note.id, frozenset([note.hash])) for note in sources if now.tombstones]
    derived = {note.id for note in sources if note.type in CITING_TYPES}
    doubts = deps.doubts_of(now.under(EVERYTHING, retired=True), anchors)
    return any(doubt.state == GONE or doubt.target in derived for doubt in doubts)


def _may_say_it_has_none(view: View, model: Model, choice: Choice) -> bool:
    """Whether a refresh that finds no evidence may record that and leave the model fresh.

    This is for extractive models that wait for evidence: those that watch a whole scope or have
    `look_for` words. It is never allowed if the model already has claims.
    """
    definition = model.require_definition()
    if choice.name != EXTRACTIVE or serving.has_evidence(model):
        return False
    if definition.look_for:
        return view.has_any(EVIDENCE_TYPES)
    watches_a_scope = definition.scope.filters and definition.stale_on_any
    return watches_a_scope and view.has_any(definition.evidence_types)


def _nothing_to_write(whole: View, model: Model, choice: Choice, dropped: int) -> WorkError:
    definition = model.require_definition()
    kept = " The previous text is kept." if model.refreshed_at else ""
    if dropped:
        return EngineError(f"No claim had a valid citation ({dropped} dropped).{kept}")
    if choice.name != EXTRACTIVE and (definition.paths or authoring.in_scope(whole, definition)):
        return EngineError(f"The LLM found nothing in scope that answers the query.{kept}")
    if definition.paths and choice.name == EXTRACTIVE:
        kept += " Its source files are read only by an LLM engine, or through `model brief`."
    if inputs.evidence_view(whole, model).hidden:
        kept += " Notes that git ignores, and docs that it does not track, are not quoted."
    advice = f" {records.what_would_help(model)}" if authoring.in_scope(whole, definition) else ""
    return NoEvidence(authoring.why_empty(whole, definition) + kept + advice)


def queue(
    view: View, due: Sequence[Model], choice: Choice, *, asked: bool, force: bool, sweep: bool
) -> list[Operation]:
    """Queue refreshes. In a `sweep` of all stale models, one refusal does not hold up the rest."""
    choices = {}
    for model in due:
        own = choice.toward(model.engine, asked=asked)
        if not sweep:
            guards.require_refreshable(view, model, own, force=force)
        elif not force and (waiting := guards.why_it_waits(view, model)):
            view.bank.warn(waiting)
            continue
        elif model.engine == AGENT and not own.may_replace(AGENT):
            view.bank.warn(guards.why_kept(model))  # It waits for its agent, which is no failure.
            continue
        choices[model.id] = own
    order = inputs.in_dependency_order(view, list(choices))
    return [operations.enqueue(view.bank, name, choices[name], force=force) for name in order]


def plan(reader: View, model: Model, choice: Choice, *, force: bool) -> RefreshPlan:
    """Return what a refresh would do, without calling an LLM or writing the model."""
    verdict = staleness.verdict(reader, model)
    definition = model.require_definition()
    view = inputs.evidence_view(reader, model)
    request = inputs.request_for(view, model)
    dossier = Dossier(view, request)
    notes = [hit.note for hit in dossier.given]
    if choice.name == EXTRACTIVE:
        notes = answer.drafted(view, request).seen
    evidence = list(dict.fromkeys(note.id for note in notes))
    is_writable = evidence or _may_say_it_has_none(view, model, choice)
    blocked = None if is_writable else authoring.why_empty(reader, definition)
    try:
        guards.require_refreshable(reader, model, choice, force=force)
    except InputError as error:
        blocked = str(error)
    return RefreshPlan(
        id=model.id,
        state=verdict.state,
        reasons=verdict.reasons,
        would_refresh=(force or verdict.state != FRESH) and not blocked,
        blocked=blocked,
        engine=choice.name,
        in_scope=view.size(definition.evidence_types).notes,
        evidence=evidence,
        estimated_tokens=llm_writer.estimated_tokens(dossier),
    )
