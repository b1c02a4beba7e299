"""Refreshing one model, with the guards that keep its old text unless the new one is sound."""

import json
from collections.abc import Callable, Sequence

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.bank.note import EVIDENCE_TYPES, MODEL, OBSERVATION, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.claims import cited_text, ordering
from pensieve.claims.cited_text import Claim
from pensieve.engines import registry, schemas, tokens
from pensieve.engines.base import AGENT, EXTRACTIVE, EngineError
from pensieve.engines.choice import Choice
from pensieve.engines.llm import describe
from pensieve.errors import InputError, WorkError
from pensieve.models import authoring, operations, reading, records, serving, staleness, watching
from pensieve.models import model as models
from pensieve.models.definition import FOLDER
from pensieve.models.model import Model
from pensieve.models.operations import Operation
from pensieve.models.verdict import FRESH, Reason, waits_for_notes
from pensieve.record import Record
from pensieve.reflect import answer, layers
from pensieve.reflect.code_files import CodeFiles
from pensieve.search.audience import Audience
from pensieve.search.view import View, open_view
from pensieve.text.sentences import count


class NoEvidence(WorkError):
    """Raised when there is no evidence to write a model from."""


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


def refresh(
    bank: Bank,
    model_id: str,
    choice: Choice,
    *,
    force: bool,
    automatic: bool,
    wanted: Callable[[], bool],
) -> str:
    """Refresh a model if it is not fresh or `force` is set, and return a summary message.

    `wanted` is asked once more just before writing.
    """
    with open_view(bank) as whole:
        model = models.require(whole, model_id)
        if not force and staleness.verdict(whole, model).state == FRESH:
            return "already fresh"
        guard(whole, model, choice, force=force, automatic=automatic)
        view = evidence_view(whole, model)
        engine = choice.make(bank, automatic=automatic)
        result = answer.reflect(view, request_for(view, model), engine)
        result = _without_secrets(view, model, result)
        if not result.claims and not _may_say_it_has_none(view, model, choice):
            raise _nothing_to_write(whole, model, choice, result.dropped)
        sources = [result.shown[name] for name in records.cited_ids(result.claims)]
        basis = records.basis(view, model, sources, result.seen_tags)
    claims = _in_old_order(model, result.claims, sources) if engine.can_read else result.claims
    with bank.writing(), open_view(bank) as now:
        current = models.require(now, model_id)
        if not wanted():
            return "cancelled"
        if cited_text.content_hash(current.text) != cited_text.content_hash(model.text):
            raise WorkError("Its text was changed while it was being refreshed. That text is kept.")
        if _lost_a_source(now, sources):
            raise WorkError("A source was removed while it was being refreshed. Refresh it again.")
        records.write(
            now,
            current,
            claims,
            basis,
            author=choice.name,
            structured=result.structured,
        )
    if not result.claims:
        return f"no note in its scope has its question's words. {records.what_would_help(model)}"
    cited = {citation.id for citation in cited_text.citations(result.claims)}
    done = f"{count(len(result.claims), 'claim')} from {count(len(cited), 'source')}"
    done += f" by {choice.name}"
    if result.dropped:
        done += f", {result.dropped} dropped for bad citations"
    if engine.warnings:
        done += f". {' '.join(engine.warnings)}"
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


def _without_secrets(view: View, model: Model, result: answer.Result) -> answer.Result:
    audience = Audience.of_bank_file(view, model.note.path)
    kept = [claim for claim in result.claims if not records.refusal(audience, claim)]
    if len(kept) < len(result.claims):
        left_out = count(len(result.claims) - len(kept), "claim")
        view.bank.warn(f"{model.id}: left out {left_out} whose source seems to hold a credential.")
        return result._replace(claims=kept, structured=None)
    return result


def _lost_a_source(now: View, sources: Sequence[Note]) -> bool:
    """Whether `forget` may have taken something out of these sources since they were read."""
    for source in sources if now.tombstones else ():
        present = now.under(EVERYTHING, retired=True).get(source.id)
        is_derived = source.type in (OBSERVATION, MODEL)
        if present is None or (is_derived and present.hash != source.hash):
            return True
    return False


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
    if evidence_view(whole, model).hidden:
        kept += " Notes that git ignores, and docs that it does not track, are not quoted."
    advice = f" {records.what_would_help(model)}" if authoring.in_scope(whole, definition) else ""
    return NoEvidence(authoring.why_empty(whole, definition) + kept + advice)


def guard(
    view: View, model: Model, choice: Choice, *, force: bool, automatic: bool = False
) -> None:
    """Raise if a refresh would destroy something, or cannot succeed."""
    definition = model.require_definition()
    guard_text(model, force=force)
    if not force and (waiting := _why_it_waits(view, model)):
        raise InputError(waiting)
    if not choice.toward(model.engine, asked=not automatic).may_replace(model.engine):
        raise InputError(why_kept(model))
    if definition.response_schema:
        schemas.check_own(definition.response_schema)
        if choice.name == EXTRACTIVE:
            raise InputError(f"{model.id} has a response_schema. {registry.NEEDS_LLM}")


def _why_it_waits(view: View, model: Model) -> str | None:
    reasons = reading.judged(view, model).reasons
    if not waits_for_notes(reasons):
        return None
    return (
        f"A refresh would not make {model.id} fresh: {reasons[0].message}. "
        f"Settle that note first, with `{view.command('review')}`."
    )


def why_kept(model: Model) -> str:
    """Return a message on why the extractive engine will not overwrite a model, with advice."""
    advice = "Choose an LLM engine"
    if model.engine == AGENT:
        advice = f"Have an agent renew it with `pensieve model brief {model.id}`"
    return (
        f"{model.id} was written by {model.engine}, and no LLM is at hand. {advice}, "
        "or refresh it with --engine extractive to replace the text."
    )


def queue(
    view: View, due: Sequence[Model], choice: Choice, *, asked: bool, force: bool, sweep: bool
) -> list[Operation]:
    """Queue refreshes. In a `sweep` of all stale models, one refusal does not hold up the rest."""
    choices = {}
    for model in due:
        own = choice.toward(model.engine, asked=asked)
        if not sweep:
            guard(view, model, own, force=force)
        elif not force and (waiting := _why_it_waits(view, model)):
            view.bank.warn(waiting)
            continue
        elif model.engine == AGENT and not own.may_replace(AGENT):
            view.bank.warn(why_kept(model))  # It waits for its agent, which is no failure.
            continue
        choices[model.id] = own
    order = in_dependency_order(view, list(choices))
    return [operations.enqueue(view.bank, name, choices[name], force=force) for name in order]


def guard_text(model: Model, *, force: bool) -> None:
    """Raise if new text would replace what a person wrote."""
    if (problem := obstacle(model)) and not force:
        raise InputError(f"{problem} Pass --force; the present text goes to its history.")


def obstacle(model: Model) -> str | None:
    if model.fault:
        return f"{model.note.path} has a merge conflict."
    if model.hand_edited:
        return f"{model.note.path} was edited by hand outside a keep block."
    return None


def evidence_view(reader: View, model: Model) -> View:
    """Return a view of the notes that the model may quote, within its scope and the reader's."""
    shareable = Audience.of_bank_file(reader, model.note.path).view
    return shareable.under(model.require_definition().scope.within(reader.scope))


def plan(reader: View, model: Model, choice: Choice, *, force: bool) -> RefreshPlan:
    """Return what a refresh would do, without calling an LLM or writing the model."""
    verdict = reading.judged(reader, model)
    definition = model.require_definition()
    view = evidence_view(reader, model)
    request = request_for(view, model)
    gathered = layers.gather(view, request)
    code = CodeFiles(view, request.paths, request.recall_tokens)
    sources = [*gathered.sources, *code.search(request.question)]
    shown = json.dumps(list(map(describe, (*sources, *gathered.rules))), ensure_ascii=False)
    evidence = [source.note.id for source in sources]
    if choice.name == EXTRACTIVE:
        evidence = list(answer.extracted(view, request).shown)
    is_writable = evidence or _may_say_it_has_none(view, model, choice)
    blocked = None if is_writable else authoring.why_empty(reader, definition)
    try:
        guard(reader, model, choice, force=force)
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
        estimated_tokens=tokens.count(
            shown + templates.render("prompts/reflect.md") + templates.render("prompts/common.md")
        ),
    )


def in_dependency_order(view: View, ids: Sequence[str]) -> list[str]:
    """Sort model ids so that each model comes after the models that it cites."""
    return sorted(ids, key=lambda name: len(upstream(view, FOLDER + name)))


def upstream(view: View, note_id: str) -> set[str]:
    """Return the ids of all the models that a model cites, directly or indirectly."""
    view = view.under(EVERYTHING, retired=True)
    found: set[str] = set()
    waiting = [note_id]
    while waiting:
        note = view.get(waiting.pop())
        cited = (view.get(name) for name in (view.sources(note) if note else ()))
        new = {other.id for other in cited if other and other.type == MODEL} - found
        found |= new
        waiting += new
    return found


def request_for(view: View, model: Model, search: str | None = None) -> layers.Request:
    """Build a model's evidence request, for any author. `search` replaces its question."""
    definition = model.require_definition()
    inputs = (
        other
        for other in models.load_all(view)
        if other.id != model.id
        and definition.accepts_model(other.id)
        and model.note.id not in upstream(view, other.note.id)
    )
    same_question = (
        model.content.meta.get("definition_hash") == definition.fingerprint()
        and not model.hand_edited
    )
    chunks = definition.include_chunks
    # No reader chose a draft's claims, so they are nothing to build on.
    previous = serving.served(view, model).claims if same_question and not model.is_a_draft else []
    previous = [
        claim
        for claim in previous
        if not any(watching.code_fault(view, model, one) for one in claim.citations)
    ]
    changes = staleness.changed_passages(view, model) if previous else []
    return layers.Request(
        question=search or definition.source_query,
        max_tokens=definition.max_tokens,
        recall_tokens=definition.recall_max_tokens,
        generated_tokens=definition.recall_generated_max_tokens,
        types=definition.evidence_types,
        chunks=view.bank.config.recall_include_chunks if chunks is None else chunks,
        schema=definition.response_schema,
        models=[other.note for other in inputs],
        is_fresh=lambda note: reading.is_fresh(view, note),
        background=definition.scope.filters and definition.stale_on_any,
        previous=previous,
        changes=changes if changes and search is None else None,
        previous_text=model.text,
        look_for=definition.look_for,
        paths=definition.paths,
        urgent=_what_made_it_stale(view, model),
    )


def _what_made_it_stale(view: View, model: Model) -> list[str]:
    reasons = staleness.verdict(view, model).reasons
    return [r.id for r in reasons if r.id and r.kind in ("new_evidence", "source_changed")]
