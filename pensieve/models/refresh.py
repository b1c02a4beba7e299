"""Refreshing one model, with the guards that keep its old text whenever the new one cannot be trusted."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pensieve.bank import claims, templates
from pensieve.bank.folder import Bank
from pensieve.bank.note import MODEL, OBSERVATION, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.bank.verdict import FRESH, Reason
from pensieve.engines import schemas, tokens
from pensieve.engines.base import EXTRACTIVE, EngineError
from pensieve.engines.choice import Choice
from pensieve.engines.extractive import NEEDS_LLM
from pensieve.engines.llm import describe
from pensieve.errors import InputError, WorkError
from pensieve.models import authoring, history, reading, staleness, watch_rule
from pensieve.models import model as models
from pensieve.models.definition import FOLDER, Definition
from pensieve.models.model import Model
from pensieve.reflect import answer, layers
from pensieve.search.view import View, open_view
from pensieve.text import dates
from pensieve.text.sentences import count


class NoEvidence(WorkError):
    """There is nothing to write the model from."""


@dataclass(frozen=True)
class Plan:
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
    """Refresh a model if it needs it, and say what was done. `wanted` is asked once more just before writing."""
    with open_view(bank) as whole:
        model = models.require(whole, model_id)
        if not force and staleness.verdict(whole, model).state == FRESH:
            return "already fresh"
        guard(model, choice, force=force)
        definition = model.require_definition()
        view = whole.under(definition.scope)
        result = answer.reflect(
            view, _request(view, model, definition), choice.make(bank, automatic=automatic)
        )
        if not result.claims:
            kept = " The previous text is kept." * bool(model.refreshed_at)
            if result.dropped:
                raise EngineError(
                    f"No claim had a valid citation ({result.dropped} dropped).{kept}"
                )
            if choice.name != EXTRACTIVE and authoring.in_scope(whole, definition):
                raise EngineError(f"Claude found nothing in scope that answers the query.{kept}")
            raise NoEvidence(authoring.why_empty(whole, definition) + kept)
        sources = sorted(
            {result.shown[citation.id] for citation in claims.citations(result.claims)}
        )
        text = claims.render(result.claims, previous=model.text)
        # The hashes are those of the moment before the engine ran: a source edited since leaves the result stale.
        seen = models.seen_comment(staleness.seen_now(view, definition, sources))
        records = {
            "engine": choice.name,
            "refreshed_at": dates.now(),
            "definition_hash": definition.fingerprint(),
            "content_hash": models.content_hash(text),
            "stale_rule": watch_rule.CURRENT,
            "sources": [_source_record(view, note) for note in sources],
            "source_tags": sorted(map(list, result.seen_tags)),
            "structured": result.structured,
        }
    with bank.writing(), open_view(bank) as now:
        current = models.require(now, model_id)
        if not wanted():
            return "cancelled"
        if models.content_hash(current.text) != models.content_hash(model.text):
            raise WorkError("Its text was changed while it was being refreshed. That text is kept.")
        history.save(bank, current, text, seen, records)
    dropped = f", {result.dropped} dropped for bad citations" if result.dropped else ""
    return f"{count(len(result.claims), 'claim')} from {count(len(sources), 'source')} by {choice.name}{dropped}"


def guard(model: Model, choice: Choice, *, force: bool) -> None:
    """Raise if a refresh would destroy something, or cannot succeed."""
    definition = model.require_definition()
    if (model.fault or model.hand_edited) and not force:
        what = "has a merge conflict" if model.fault else "was edited by hand outside a keep block"
        raise InputError(
            f"{model.note.path} {what}. Refresh with --force; the present text goes to its history."
        )
    if not choice.may_replace(model.engine):
        raise InputError(
            f"{model.id} was written by {model.engine}, and no key is set. "
            "Set ANTHROPIC_API_KEY, or pass --engine extractive to replace the text."
        )
    if definition.response_schema:
        schemas.check_own(definition.response_schema)
        if choice.name == EXTRACTIVE:
            raise InputError(f"{model.id} has a response_schema. {NEEDS_LLM}")


def plan(reader: View, model: Model, choice: Choice, *, force: bool) -> Plan:
    """What a refresh would do, at no cost."""
    state, reasons = reading.judged(reader, model)
    definition = model.require_definition()
    view = reader.under(definition.scope.within(reader.scope))
    gathered = layers.gather(view, _request(view, model, definition))
    shown = json.dumps(
        [describe(source) for source in (*gathered.sources, *gathered.rules)], ensure_ascii=False
    )
    blocked = None if gathered.sources else authoring.why_empty(reader, definition)
    try:
        guard(model, choice, force=force)
    except InputError as error:
        blocked = str(error)
    return Plan(
        id=model.id,
        state=state,
        reasons=reasons,
        would_refresh=(force or state != FRESH) and not blocked,
        blocked=blocked,
        engine=choice.name,
        in_scope=view.size(definition.evidence_types)[0],
        evidence=[source.note.id for source in gathered.sources],
        estimated_tokens=tokens.count(
            shown + templates.render("prompts/reflect.md") + templates.render("prompts/common.md")
        ),
    )


def in_dependency_order(view: View, ids: Sequence[str]) -> list[str]:
    """Models that are cited come before those that cite them."""
    return sorted(ids, key=lambda name: len(upstream(view, FOLDER + name)))


def upstream(view: View, note_id: str) -> set[str]:
    """Every model that a model draws on, at any remove."""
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


def _request(view: View, model: Model, definition: Definition) -> layers.Request:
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
    return layers.Request(
        question=definition.source_query,
        max_tokens=definition.max_tokens,
        recall_tokens=definition.recall_max_tokens,
        generated_tokens=definition.recall_generated_max_tokens,
        types=definition.evidence_types,
        chunks=view.bank.config.recall_include_chunks if chunks is None else chunks,
        schema=definition.response_schema,
        models=[other.note for other in inputs],
        is_fresh=lambda note: reading.is_fresh(view, note),
        background=definition.scope.filters and definition.stale_on_any,
        previous=claims.read(model.text) if same_question else (),
        previous_text=model.text,
    )


def _source_record(view: View, note: Note) -> dict[str, object]:
    facts = {"facts": len(view.sources(note))} if note.type == OBSERVATION else {}
    return {"id": note.id, "hash": note.hash, **facts}
