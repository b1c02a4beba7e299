"""`reflect`: answer from a fresh model that matches the question, or else with an engine."""

from collections.abc import Mapping, Sequence
from typing import Any

from pensieve import deps
from pensieve.bank.note import CODE_CHANGED, FACT_TYPES, FACTS_AND_OBSERVATIONS, MODEL
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation, Claim
from pensieve.engines import fitting, schemas, tokens
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.choice import choose
from pensieve.engines.registry import NEEDS_LLM
from pensieve.errors import InputError
from pensieve.facts import dated
from pensieve.layers import evidence
from pensieve.layers.views import holding
from pensieve.models import matching, reading, serving
from pensieve.models import model as models
from pensieve.models.verdict import StaleModel
from pensieve.record import Record
from pensieve.reflect import answer, draft
from pensieve.reflect.layers import Request, size_of
from pensieve.search.view import View
from pensieve.text.phrases import say_as
from pensieve.text.sentences import squash

_ROOM = 8192  # The token budget for gathering facts, before removing those in the model.


class Cost(Record):
    llm_calls: int = 0
    tokens: int = 0


class Reflection(Record):
    text: str
    sources: list[reading.Quote]
    engine: str
    structured: Any
    spent: Cost
    model: str | None  # The mental model that this is the text of.
    dropped: int  # Claims whose citations did not hold.
    stale_models: list[StaleModel]
    drifted: Sequence[str] = ()  # Sources whose quoted passage cites code that has changed.


def reflection(
    views: Sequence[View],
    question: str,
    max_tokens: int,
    schema: Mapping[str, Any] | None,
    engine_name: str | None,
    days: tuple[str, str] | None = None,
) -> Reflection:
    choice = choose(views[0].bank, engine_name)
    views = choice.readable(views)
    days = days or next(filter(None, (_days_asked_about(view, question) for view in views)), None)
    views = [view.dated(days) for view in views]
    view, layers = views[0], views[1:]
    request = Request(
        question,
        max_tokens,
        chunks=view.bank.config.recall_include_chunks,
        schema=None if schema is None else schemas.check_own(schema),
        models=view.notes([MODEL]),
        is_fresh=lambda note: reading.is_fresh(view, note),
    )
    note, stale = matching.for_question(view, view.question(question))
    if note and (model := models.load(view, note)).definition:
        same_shape = request.schema in (None, model.definition.response_schema)
        fits = tokens.count(cited_text.generated_part(model.text)) <= max_tokens
        if same_shape and fits and (choice.name == EXTRACTIVE or not model.is_a_draft):
            return _with_layers(views, _from_model(view, model, request), request)
    if request.schema and choice.name == EXTRACTIVE:
        raise InputError(NEEDS_LLM)
    engine = choice.make(view.bank)
    if engine.can_read:
        borrowed = list(evidence.sources(layers, request))
        result = answer.reflect(view, request._replace(borrowed=borrowed), engine)
    else:  # The layers' evidence follows the project's, and may have a third of the room.
        kept = min(max_tokens // 3, size_of(list(evidence.claims(layers, request))))
        result = answer.extracted(view, request._replace(max_tokens=max_tokens - kept))
    nothing = "No evidence in this bank answers that."
    if not engine.can_read and view.has_any(request.types):
        nothing = "No note has the words of that question. A reader may still find an answer."
    if view.days and not view.has_any(request.types):
        nothing = "No fact or entry is dated in that period."
    if result.dropped:
        nothing = "No answer: none of the engine's claims had a valid citation."
    claims, drifted = _marked(views, result.claims)
    reflected = Reflection(
        text=cited_text.render(claims) or say_as(question, nothing),
        sources=reading.quotes(result.claims),
        engine=engine.name,
        structured=result.structured,
        spent=Cost(engine.llm_calls, engine.tokens),
        model=None,
        dropped=result.dropped,
        stale_models=stale,
        drifted=drifted,
    )
    return reflected if engine.can_read else _with_layers(views, reflected, request)


def _days_asked_about(view: View, question: str) -> tuple[str, str] | None:
    """Return the period that a question names, if the facts that it asks for are dated in it."""
    asked = dated.for_question(view, view.question(question)) if view.has_any(FACT_TYPES) else None
    if asked and asked.found and all(asked.period.holds(one.date) for one in asked.found):
        return asked.period.days
    return None


def _marked(views: Sequence[View], claims: Sequence[Claim]) -> tuple[list[Claim], list[str]]:
    """Mark each claim that quotes a passage whose code has changed, and name those notes."""

    def is_in_doubt(citation: Citation) -> bool:
        view, name = holding(views, citation.id)
        note = view.get(name)
        return bool(note and deps.doubts_at(view, note, citation.quote))

    marked = []
    drifted: dict[str, None] = {}
    for claim in claims:
        doubtful = [citation.id for citation in claim.citations if is_in_doubt(citation)]
        drifted |= dict.fromkeys(doubtful)
        marked.append(
            claim._replace(text=f"**{CODE_CHANGED}:** {claim.text}") if doubtful else claim
        )
    return marked, list(drifted)


def _from_model(view: View, model: models.Model, request: Request) -> Reflection:
    """Answer with a fresh model's text, followed by the relevant facts that it leaves out."""
    text = serving.text(view, model)
    in_model = serving.served(view, model).claims
    heading = say_as(request.question, "Not in the model")
    further = [claim._replace(section=heading) for claim in _left_out(view, model, in_model)]
    further = fitting.fit(further, request.max_tokens - tokens.count(text), text)
    if further:
        text += "\n\n" + cited_text.render(further, previous=text)
    return Reflection(
        text=text,
        sources=reading.quotes([*in_model, *further]),
        engine=model.engine or EXTRACTIVE,
        structured=model.content.meta.get("structured"),
        spent=Cost(),
        model=model.id,
        dropped=0,
        stale_models=[],
    )


def _with_layers(views: Sequence[View], reflected: Reflection, request: Request) -> Reflection:
    """Add the layers' plain evidence to a model's text or a draft, as far as there is room."""
    claims, drifted = _marked(views, list(evidence.claims(views[1:], request)))
    text = reflected.text if reflected.sources else ""
    claims = fitting.fit(claims, request.max_tokens - tokens.count(text), text)
    if not claims:
        return reflected
    cited = {citation.id for citation in cited_text.citations(claims)}
    return reflected._replace(
        text=f"{text}\n\n{cited_text.render(claims, previous=text)}".lstrip(),
        sources=[*reflected.sources, *reading.quotes(claims)],
        drifted=[*reflected.drifted, *(name for name in drifted if name in cited)],
    )


def _left_out(view: View, model: models.Model, in_model: Sequence[Claim]) -> list[Claim]:
    """Return the facts that a model does not quote: those that match, and beside a draft any."""
    definition = model.require_definition()
    types = [kind for kind in FACTS_AND_OBSERVATIONS if kind in definition.evidence_types]
    request = Request(definition.source_query, _ROOM, types=types, look_for=definition.look_for)
    gather = draft.draft if model.is_a_draft else draft.matching_facts
    found = gather(view.under(definition.scope.within(view.scope)), request)
    quotes = [squash(citation.quote) for citation in cited_text.citations(in_model)]
    return [claim for claim in found if not any(quote in squash(claim.text) for quote in quotes)]
